package verifier

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// python prefers the project's own environment, which has its dependencies, and
// falls back on unittest where pytest is missing.
func python(d folder) string {
	if !d.hasTests(pythonTests) && !d.has("pytest.ini") && !strings.Contains(d.text("pyproject.toml"), "[tool.pytest") {
		return ""
	}
	for up := range d.upward {
		for _, env := range []string{".venv", "venv"} {
			bin := filepath.Join(up.dir, env, "bin")
			rel, _ := filepath.Rel(d.dir, filepath.Join(bin, "python")) // both are absolute
			if runnable(filepath.Join(bin, "pytest")) {
				return quote(rel) + " -m pytest -q"
			}
			if args := unittest(d); args != "" && runnable(filepath.Join(bin, "python")) {
				return quote(rel) + " " + args
			}
		}
		for _, runner := range []string{"uv", "poetry", "pdm"} {
			if command := d.with(runner, "run pytest -q"); command != "" && strings.Contains(up.text(runner+".lock"), `name = "pytest"`) {
				return command
			}
		}
	}
	command := d.with("pytest", "-q")
	if args := unittest(d); args != "" {
		command = cmp.Or(command, d.with("python3", args), d.with("python", args))
	}
	return command
}

// unittest returns the arguments with which unittest finds the tests, or nothing.
// It passes when it finds none, and looks only in folders that are packages.
func unittest(d folder) string {
	for _, dir := range []string{"tests", "test", "."} {
		switch {
		case !slices.ContainsFunc(d.glob(path.Join(dir, "test*.py")), func(name string) bool { return strings.Contains(d.text(name), "TestCase") }):
		case dir == "." || d.has(filepath.Join(dir, "__init__.py")):
			return "-m unittest"
		default:
			return "-m unittest discover -s " + dir
		}
	}
	return ""
}

func quote(word string) string {
	quoted, _ := syntax.Quote(word, syntax.LangBash) // fails only for a NUL, which no path has
	return quoted
}
