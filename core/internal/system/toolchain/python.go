package toolchain

import (
	"cmp"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

const pythonManifests = "pyproject.toml setup.py setup.cfg Pipfile requirements*.txt"

func pythonDeclaresTests(f folder) bool {
	return f.has("pytest.ini .pytest.ini pytest.toml") || containsAny(f.text("pyproject.toml setup.cfg tox.ini"), "[tool.pytest", "[tool:pytest]", "[pytest]", "--doctest") ||
		toxCommands(f).tested != nil || noxSession(f) != ""
}

// pythonIncludes reports whether the member is a folder of the top's tests, with
// requirements of its own, or a member of its uv workspace.
func pythonIncludes(top, member folder) bool {
	if inFolder(top.pathTo(member)+"/", testFolders) {
		return top.has(top.toolchain.markers) || !member.has("pyproject.toml setup.py") && path.Dir(member.dir) == top.dir
	}
	text := top.text("pyproject.toml")
	if !strings.Contains(text, "workspace") {
		return false
	}
	var project struct {
		Tool struct {
			UV struct {
				Workspace struct{ Members, Exclude []string }
			}
		}
	}
	_ = toml.Unmarshal([]byte(text), &project) // a broken one has no members
	workspace, dir := project.Tool.UV.Workspace, top.pathTo(member)
	// Where the top names its own test folders, they may leave the member out.
	if strings.Contains(text, "testpaths") && member.hasTests() {
		return false
	}
	return globsInclude(workspace.Members, dir) && !globsInclude(workspace.Exclude, dir)
}

// pythonSuites puts the project's own runner first, and then the environments
// that are likeliest to have its dependencies.
func pythonSuites(f folder) (suites []Suite) {
	isDjango := f.has("manage.py")
	if !f.showsTests() && (!isDjango || !f.shallow) {
		return nil
	}
	if isDjango && !pythonDeclaresTests(f) && !strings.Contains(f.text(pythonManifests), "pytest-django") {
		return withPythonNeeds(f, []Suite{pythonSuite(f, "manage.py test")})
	}
	direct := pytestSuites(f)
	if args := unittestArguments(f); args != "" && pytestFlags(f) == "" {
		direct = append(direct, pythonSuite(f, args))
	}
	managers := environmentManagers(f)
	switch recipe := toxSection(f) + noxSession(f); {
	case recipe != "" && !containsAny(recipe, "pytest", "py.test", "unittest") && managers != nil:
		// The tests have a runner of their own, for which pytest cannot speak.
		suites = managers
	case containsAny(recipe, "setenv", "set_env", "changedir", "env=", "--doctest") || len(toxCommands(f).tested) > 1:
		suites = slices.Concat(managers, direct)
	default:
		// These would only run the same tests, after an install that needs the network.
		suites = slices.Concat(direct, managers)
	}
	return withPythonNeeds(f, suites)
}

func withPythonNeeds(f folder, suites []Suite) []Suite {
	install := f.toolchain.install
	if manager := lockManager(f); manager == "uv" {
		install = "uv sync"
	} else if manager != "" {
		install = manager + " install"
	} else if name := f.first("requirements-dev.txt requirements.txt"); name != "" {
		install = "pip install -r " + name
	}
	// Any word of a manifest may be the name of a dependency, or of the project
	// itself when it must be installed.
	words := strings.FieldsFunc(strings.ToLower(f.text(pythonManifests)), func(r rune) bool { return !isNameLetter(r) })
	own := map[string]bool{}
	for _, entry := range f.list() {
		own[strings.TrimSuffix(entry.Name(), ".py")] = true
	}
	words = slices.DeleteFunc(words, func(word string) bool { return own[word] })
	for i := range suites {
		suites[i].install, suites[i].needs = install, strings.Join(words, " ")
	}
	return suites
}

func isNameLetter(r rune) bool {
	return 'a' <= r && r <= 'z' || '0' <= r && r <= '9' || r == '_' || r == '-'
}

// virtualEnvironment returns the path from the folder to the bin folder of the
// nearest virtual environment, or nothing.
func virtualEnvironment(f folder) (bin string, hasPytest bool) {
	for up := range f.upward {
		for _, name := range up.all(".venv venv env") {
			// Its python is a link to a file outside the project, so it is not followed.
			if programs := up.sub(name).sub("bin"); programs.has("python") {
				return path.Join(f.pathUpTo(up), name, "bin"), programs.has("pytest")
			}
			if programs := up.sub(name).sub("Scripts"); programs.has("python.exe") { // as on Windows
				return path.Join(f.pathUpTo(up), name, "Scripts"), programs.has("pytest.exe")
			}
		}
	}
	return "", false
}

// lockManager returns the tool whose lock file is at or above the folder, or nothing.
func lockManager(f folder) string {
	const locks = "uv.lock poetry.lock pdm.lock Pipfile.lock"
	up, _ := f.nearest(locks)
	return strings.Replace(strings.TrimSuffix(up.first(locks), ".lock"), "Pipfile", "pipenv", 1)
}

// runWith returns the start of a command that runs in a manager's environment.
func runWith(manager string) string {
	if manager == "uv" {
		return "uv run --frozen " // or it may rewrite the lock file
	}
	return manager + " run "
}

// pythonProgram returns the command that starts the project's Python.
func pythonProgram(f folder) string {
	if bin, _ := virtualEnvironment(f); bin != "" {
		return bin + "/python"
	}
	if manager := lockManager(f); manager != "" && f.installed(manager) {
		return runWith(manager) + "python"
	}
	// On Windows, python3 is most often a stub that offers to install Python.
	if f.installed("python") && (runtime.GOOS == "windows" || !f.installed("python3")) {
		return "python"
	}
	return "python3"
}

func pythonSuite(f folder, args string) Suite {
	python := pythonProgram(f)
	program, _, _ := strings.Cut(python, " ")
	return f.suite(sourcePath(f)+python+" "+args, program)
}

func pytestSuites(f folder) (suites []Suite) {
	flags := " -q" + pytestFlags(f)
	bin, hasPytest := virtualEnvironment(f)
	if hasPytest {
		return []Suite{f.suite(bin + "/python -m pytest" + flags)}
	}
	if manager := lockManager(f); manager != "" && f.installed(manager) && strings.Contains(f.text(pythonManifests), "pytest") {
		suites = append(suites, f.suite(runWith(manager)+"pytest"+flags))
	}
	prefix, module := sourcePath(f), pythonSuite(f, "-m pytest"+flags)
	if bin == "" && (prefix != "" || f.has("conftest.py tests/__init__.py") || setsImportPath(f)) {
		return append(suites, f.suite(prefix+"pytest"+flags, "pytest"), module)
	}
	// Only "python -m" puts the folder on the import path.
	return append(suites, module, f.suite(cmp.Or(prefix, "PYTHONPATH=. ")+"pytest"+flags, "pytest"))
}

func setsImportPath(f folder) bool {
	return strings.Contains(f.text("pyproject.toml pytest.ini setup.cfg tox.ini"), "pythonpath")
}

// sourcePath returns the assignment that makes a shared Python import from src.
// Without it the tests would find nothing, or an installed copy of older code.
func sourcePath(f folder) string {
	isCompiled := f.has("Cargo.toml meson.build CMakeLists.txt") || strings.Contains(f.text("setup.py"), "ext_modules")
	if !f.has("src") || f.has("src/__init__.py") || isCompiled || setsImportPath(f) {
		return ""
	}
	return "PYTHONPATH=src:. "
}

// pytestFlags returns the flag with which the project makes pytest collect more tests.
func pytestFlags(f folder) string {
	if strings.Contains(toxSection(f)+noxSession(f)+f.text("pyproject.toml hatch.toml"), "--doctest-modules") {
		return " --doctest-modules"
	}
	return ""
}

// toxSection returns the settings of tox's default environment, if that runs anything.
func toxSection(f folder) string {
	_, section, _ := strings.Cut(f.text("tox.ini"), "[testenv]")
	if section, _, _ = strings.Cut(section, "\n["); strings.Contains(section, "commands") {
		return section
	}
	return ""
}

// toxCommands returns what tox runs in its default environment.
func toxCommands(f folder) *trace {
	var script strings.Builder
	inCommands := false
	for line := range strings.Lines(toxSection(f)) {
		if line[0] != ' ' && line[0] != '\t' && line[0] != '\n' {
			var key string
			key, line, _ = strings.Cut(line, "=")
			inCommands = strings.TrimSpace(key) == "commands"
		}
		if inCommands {
			script.WriteString(line)
		}
	}
	return f.trace(script.String())
}

// noxSession returns the function of the noxfile that runs the tests, from its name on.
func noxSession(f folder) string {
	for function := range strings.SplitSeq(f.text("noxfile.py"), "\ndef ") {
		if name, _, _ := strings.Cut(function, "("); matches("test tests unit pytest", name) {
			return function
		}
	}
	return ""
}

// environmentManagers returns the suites of tools that build an environment of their own.
func environmentManagers(f folder) (suites []Suite) {
	add := func(command, sources string) {
		s := f.suite(command)
		s.Source = f.first(sources)
		suites = append(suites, s)
	}
	project := f.text("pyproject.toml hatch.toml")
	if toxCommands(f).mayTest() || f.has("tox.toml") || strings.Contains(project, "[tool.tox") {
		add("tox -e py", "tox.ini tox.toml pyproject.toml")
	}
	if name, _, found := strings.Cut(noxSession(f), "("); found {
		add("nox -s "+name, "noxfile.py")
	}
	_, scripts, _ := strings.Cut(project, "envs.default.scripts]")
	if scripts, _, _ = strings.Cut(scripts, "\n["); strings.Contains(scripts, "\ntest =") {
		add("hatch run test", "hatch.toml pyproject.toml")
	} else if containsAny(project, "[tool.hatch.envs", "[envs.") {
		add("hatch test", "hatch.toml pyproject.toml")
	}
	return suites
}

// unittestArguments returns the arguments with which unittest runs all the tests,
// or nothing if it would miss some.
func unittestArguments(f folder) string {
	start := ""
	for _, file := range f.testFiles() {
		if !matches(f.toolchain.tests, path.Base(file)) {
			continue
		}
		text := f.read(file)
		if !strings.HasPrefix(path.Base(file), "test") || !strings.Contains(text, "TestCase") || containsAny("\n"+text, "\ndef test", "pytest") {
			return ""
		}
		// It looks only in folders that are packages.
		dir := path.Dir(file)
		for dir != "." && f.sub(dir).has("__init__.py") {
			dir = path.Dir(dir)
		}
		if start != "" && start != dir {
			return ""
		}
		start = dir
	}
	switch start {
	case "":
		return ""
	case ".":
		return "-m unittest"
	}
	return "-m unittest discover -s " + quote(start)
}
