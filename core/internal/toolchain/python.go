package toolchain

import (
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

const pythonManifests = "pyproject.toml setup.py setup.cfg Pipfile requirements*.txt"

func pythonDeclaresTests(f folder) bool {
	return f.has("pytest.ini .pytest.ini pytest.toml") || containsAny(f.text("pyproject.toml setup.cfg tox.ini"), "[tool.pytest", "[tool:pytest]", "[pytest]", "--doctest")
}

func uvWorkspaceHas(top, member folder) bool {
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
	if !f.hasTests() && !pythonDeclaresTests(f) && !(isDjango && f.shallow) {
		return nil
	}
	if isDjango && !pythonDeclaresTests(f) && !strings.Contains(f.text(pythonManifests), "pytest-django") {
		return withPythonNeeds(f, []Suite{f.suite(pythonProgram(f) + " manage.py test")})
	}
	tox := toxCommands(f)
	pytest := pytestSuites(f, tox)
	managers := environmentManagers(f, tox)
	switch {
	case tox != nil && !tox.has("pytest,py.test,unittest"):
		// The tests have a runner of their own, for which pytest cannot speak.
		suites = managers
	case tox != nil && f.installed("tox"):
		suites = slices.Concat(managers[:1], pytest, managers[1:])
	default:
		suites = slices.Concat(pytest, managers)
	}
	if args := unittestArguments(f); args != "" && (tox == nil || tox.has("pytest,py.test,unittest")) && pytestFlags(tox) == "" {
		suites = append(suites, f.suite(pythonProgram(f)+" "+args))
	}
	return withPythonNeeds(f, suites)
}

func withPythonNeeds(f folder, suites []Suite) []Suite {
	install := ""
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
	words = slices.DeleteFunc(words, func(word string) bool { return f.has(word + " " + word + ".py") })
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

// pythonProgram returns the command that starts the project's Python.
func pythonProgram(f folder) string {
	if bin, _ := virtualEnvironment(f); bin != "" {
		return bin + "/python"
	}
	if manager := lockManager(f); manager != "" && f.installed(manager) {
		return manager + " run python"
	}
	if !f.installed("python3") && f.installed("python") {
		return "python"
	}
	return "python3"
}

func pytestSuites(f folder, tox *trace) (suites []Suite) {
	flags := " -q" + pytestFlags(tox)
	if bin, hasPytest := virtualEnvironment(f); hasPytest {
		return []Suite{f.suite(bin + "/python -m pytest" + flags)}
	}
	if manager := lockManager(f); manager != "" && f.installed(manager) && strings.Contains(f.text(pythonManifests), "pytest") {
		suites = append(suites, f.suite(manager+" run pytest"+flags))
	}
	// Only "python -m" puts the folder on the import path, which tests in a
	// subfolder need unless the project's settings do that.
	module := f.suite(pythonProgram(f) + " -m pytest" + flags)
	program := f.suite("pytest" + flags)
	if f.has("conftest.py tests/__init__.py src") || strings.Contains(f.text("pyproject.toml pytest.ini setup.cfg tox.ini"), "pythonpath") {
		return append(suites, program, module)
	}
	return append(suites, module, f.suite("PYTHONPATH=. pytest"+flags, "pytest"))
}

// pytestFlags returns the flags with which tox makes pytest collect more tests.
func pytestFlags(tox *trace) (flags string) {
	if tox != nil && tox.has("pytest --doctest-modules") {
		return " --doctest-modules"
	}
	return ""
}

// toxCommands returns what tox runs in its default environment, or nil.
func toxCommands(f folder) *trace {
	_, section, found := strings.Cut(f.text("tox.ini"), "[testenv]")
	if !found {
		return nil
	}
	section, _, _ = strings.Cut(section, "\n[")
	var script strings.Builder
	inCommands := false
	for line := range strings.Lines(section) {
		if line[0] != ' ' && line[0] != '\t' && line[0] != '\n' {
			var key string
			key, line, _ = strings.Cut(line, "=")
			inCommands = strings.TrimSpace(key) == "commands"
		}
		if inCommands {
			script.WriteString(line)
		}
	}
	if t := f.trace(script.String()); t.mayTest() {
		return t
	}
	return nil
}

// environmentManagers returns the suites of tools that build an environment of their own.
func environmentManagers(f folder, tox *trace) (suites []Suite) {
	add := func(command, source string) {
		s := f.suite(command)
		s.Source = source
		suites = append(suites, s)
	}
	project := f.text("pyproject.toml hatch.toml")
	if tox != nil || f.has("tox.toml") || strings.Contains(project, "[tool.tox") {
		add("tox -e py", f.first("tox.ini tox.toml pyproject.toml"))
	}
	for _, session := range []string{"tests", "test"} {
		if strings.Contains(f.text("noxfile.py"), "\ndef "+session+"(") {
			add("nox -s "+session, "noxfile.py")
		}
	}
	if containsAny(project, "[tool.hatch.envs", "[envs.") {
		add("hatch test", f.first("hatch.toml pyproject.toml"))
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
