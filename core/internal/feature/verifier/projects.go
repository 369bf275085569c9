package verifier

import (
	"cmp"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A project is a kind of folder that has a verifier.
type project struct {
	// markers are the files that make a folder one.
	markers string
	// command returns the verifier, or nothing if it could not run.
	command func(folder) string
}

const (
	makefiles = "GNUmakefile makefile Makefile"
	justfiles = "justfile Justfile .justfile"

	pythonTests = "test*.py *_test.py"
	scriptTests = "*.test.* *_test.[cmjt]* *.spec.* *_spec.* __tests__/"
	// runnerFiles say which program runs the tests, or where it looks for them.
	runnerFiles = "uv.lock poetry.lock pdm.lock conftest.py *pytest.* jest.config.* vite*.config.*"
)

// projects are in order of precedence.
var projects = []project{
	{"Cargo.toml", func(d folder) string { return d.with("cargo", "test") }},
	{"go.mod", goModule},
	{"go.work", goWorkspace},
	{"deno.json deno.jsonc", func(d folder) string { return d.with("deno", "test") }},
	{"package.json bun.lock bun.lockb", node},
	{"pytest.ini pyproject.toml setup.cfg tox.ini setup.py requirements.txt", python},
	{makefiles, func(d folder) string { return testTarget(d, "make") }},
	{justfiles, func(d folder) string { return testTarget(d, "just") }},
}

// IsMarker reports whether the file at path can make its folder a project.
func IsMarker(path string) bool {
	name := filepath.Base(path)
	for _, p := range projects {
		for marker := range strings.FieldsSeq(p.markers) {
			if marker == name {
				return true
			}
		}
	}
	return false
}

// Decides reports whether a change to the file at path can take a verifier away,
// or leave it with no tests to run.
func Decides(path string) bool {
	return IsMarker(path) || named(path, pythonTests+" "+scriptTests+" "+runnerFiles)
}

func (d folder) command() string {
	for _, p := range projects {
		if d.has(strings.Fields(p.markers)...) {
			if command := p.command(d); command != "" {
				return command
			}
		}
	}
	return ""
}

func runnable(path string) bool {
	_, err := exec.LookPath(path)
	return err == nil
}

// goModule steps out of a go.work that does not list the module, where the go
// command would refuse to run. A module under testdata is a fixture.
func goModule(d folder) string {
	command := d.with("go", "test ./...")
	if command == "" || strings.Contains("/"+d.Root.Show(d.dir)+"/", "/testdata/") {
		return ""
	}
	for up := range d.upward {
		if !up.has("go.work") {
			continue
		}
		if !slices.ContainsFunc(goModules(up), func(module string) bool { return filepath.Join(up.dir, module) == d.dir }) {
			return "GOWORK=off " + command
		}
		break
	}
	return command
}

// goWorkspace names each module, since ./... matches none from outside them.
func goWorkspace(d folder) string {
	var patterns []string
	for _, module := range goModules(d) {
		if filepath.IsLocal(module) && d.has(filepath.Join(module, "go.mod")) {
			patterns = append(patterns, quote("./"+filepath.ToSlash(filepath.Clean(module))+"/..."))
		}
	}
	if patterns == nil {
		return ""
	}
	return d.with("go", "test "+strings.Join(patterns, " "))
}

// goModules returns the folders that a go.work uses.
func goModules(d folder) (modules []string) {
	inBlock := false
	for line := range strings.Lines(d.text("go.work")) {
		line, _, _ = strings.Cut(line, "//")
		line, use := strings.CutPrefix(strings.TrimSpace(line), "use")
		switch line = strings.TrimSpace(line); {
		case use && line == "(":
			inBlock = true
		case line == ")":
			inBlock = false
		case line != "" && (use || inBlock):
			modules = append(modules, strings.Trim(line, "\"`"))
		}
	}
	return modules
}

type packageFile struct {
	Scripts        map[string]string
	PackageManager string
}

func readPackage(d folder) (p packageFile) {
	_ = json.Unmarshal([]byte(d.text("package.json")), &p) // a broken one has no scripts
	return p
}

func node(d folder) string {
	runner, scripts := packageManager(d), readPackage(d).Scripts
	if runner == "bun" && placeholder(scripts["test"]) && d.hasTests(scriptTests) {
		return d.with("bun", "test")
	}
	for _, name := range []string{"test", "check", "lint", "build"} {
		if !placeholder(scripts[name]) {
			// Any manager can run a script, and npm comes with Node.
			return cmp.Or(d.with(runner, "run "+name), d.with("npm", "run "+name))
		}
	}
	return ""
}

// packageManager returns the one that the nearest lockfile or package.json names.
func packageManager(d folder) string {
	for up := range d.upward {
		if name, _, _ := strings.Cut(readPackage(up).PackageManager, "@"); slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, name) {
			return name
		}
		switch {
		case up.has("bun.lock", "bun.lockb"):
			return "bun"
		case up.has("pnpm-lock.yaml", "pnpm-workspace.yaml"):
			return "pnpm"
		case up.has("yarn.lock"):
			return "yarn"
		case up.has("package-lock.json"):
			return "npm"
		}
	}
	return "npm"
}

// placeholder reports whether a script checks nothing, like the one of npm init.
func placeholder(script string) bool {
	for command := range strings.FieldsFuncSeq(script, func(r rune) bool { return strings.ContainsRune("&|;\n", r) }) {
		if words := strings.Fields(command); len(words) > 0 && !slices.Contains([]string{"echo", "exit", "true", "false", ":"}, strings.TrimLeft(words[0], "@-")) {
			return false
		}
	}
	return true
}

// hollow reports whether a verifier runs a script of the folder's that checks nothing.
func (d folder) hollow(command string) bool {
	var script string
	var found bool
	if _, name, isScript := strings.Cut(command, " run "); isScript {
		script, found = readPackage(d).Scripts[name]
	} else if program, isRule := strings.CutSuffix(command, " test"); isRule && (program == "make" || program == "just") {
		script, found = testRule(d, program)
	}
	return found && placeholder(script)
}

// testTarget returns the command for a rule or recipe named test.
func testTarget(d folder, program string) string {
	if _, found := testRule(d, program); found {
		return d.with(program, "test")
	}
	return ""
}

// testRule returns its prerequisites and commands, a line each. Of several
// rules with commands, make takes the last.
func testRule(d folder, program string) (script string, found bool) {
	files := makefiles
	if program == "just" {
		files = justfiles
	}
	var needs, commands string
	inside, first := false, false
	for line := range strings.Lines(d.text(strings.Fields(files)...)) {
		switch text := strings.TrimSpace(line); {
		case text == "" || text[0] == '#':
		case line[0] != ' ' && line[0] != '\t':
			var rest string
			if rest, inside = testHead(line, program); inside {
				needs, found, first = needs+rest, true, true
			}
		case inside && first:
			commands, first = line, false
		case inside:
			commands += line
		}
	}
	return needs + "\n" + commands, found
}

// testHead returns what follows the colon, if line starts a rule named test.
func testHead(line, program string) (rest string, ok bool) {
	head, rest, isRule := strings.Cut(line, ":")
	names, rest := strings.Fields(strings.TrimPrefix(head, "@")), strings.TrimLeft(rest, ":")
	if !isRule || len(names) == 0 || strings.HasPrefix(rest, "=") {
		return "", false
	}
	rest, _, _ = strings.Cut(rest, "#")
	return rest, program == "just" && names[0] == "test" || program == "make" && slices.Contains(names, "test") && !strings.ContainsAny(head, "=#")
}
