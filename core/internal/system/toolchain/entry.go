package toolchain

import (
	"path"
	"slices"
	"strings"
)

// entryScripts are the usual names of a script that runs a project's tests.
const entryScripts = `test.sh tests.sh run_tests.sh run-tests.sh runtests.sh run_tests run-tests runtests runtests.py run_tests.py
	script/test script/test.sh scripts/test scripts/test.sh scripts/tests.sh scripts/run_tests.sh scripts/run-tests.sh bin/test
	test/run tests/run test/run.sh tests/run.sh test/run_tests.sh tests/run_tests.sh test/run-tests.sh tests/run-tests.sh tests/runtests.sh tests/runtests.py
	check.sh scripts/check scripts/check.sh`

// watchers are commands that wait for changes.
const watchers = "* --watch,* --watchAll,cargo watch,nodemon,ptw,watchexec,entr"

// An entry is a project's own way to run its checks: a task or a script.
type entry struct {
	suite Suite
	*trace
}

// entryPoints returns the folder's entries, best first.
func (f folder) entryPoints() []entry {
	entries, known := f.entries[f.dir]
	if known {
		return entries
	}
	add := func(s Suite, source string) {
		t := f.trace(s.Command)
		if !t.mayTest() && !t.checks || t.has(watchers) {
			return // it is a placeholder, or would never end
		}
		s.Source = source
		s.StandIn = !t.mayTest()
		s.opaque = t.unknown > 0 && t.tested != nil
		s.needs = strings.Join(t.programs(), " ")
		entries = append(entries, entry{s, t})
	}
	for _, name := range []string{"test", "tests", "check"} {
		for _, runner := range f.taskRunners() {
			list := f.tasksOf(runner)
			if task, found := list.tasks[name]; found && !task.needsArguments {
				add(f.suite(runner+" "+name), list.files[0])
			}
		}
	}
	for _, name := range f.all(entryScripts) {
		if command := f.scriptCommand(name); command != "" {
			add(f.suite(command), name)
		}
	}
	// An instruction may name a part of the tests, so it counts only if nothing else does.
	if entries == nil && !f.isProject() {
		for _, name := range f.all("AGENTS.md CLAUDE.md") {
			for _, command := range f.commandsNamedIn(name) {
				add(f.suite(command), name)
			}
		}
	}
	// An entry that is known to run tests comes before one that only might.
	slices.SortStableFunc(entries, func(a, b entry) int { return a.rank() - b.rank() })
	f.entries[f.dir] = entries
	return entries
}

// commandsNamedIn returns the commands between backticks in a document that run
// one of the project's own scripts or tasks, if that is named like a test run.
func (f folder) commandsNamedIn(document string) (commands []string) {
	const testNames = "test* *[_\\-]test* unit* check* verify* ci ci.*"
	for span := range strings.FieldsFuncSeq(f.read(document), func(r rune) bool { return r == '`' || r == '\n' }) {
		words := strings.Fields(span)
		if len(words) == 0 || len(words) > 2 || quote(words[len(words)-1]) != words[len(words)-1] {
			continue
		}
		name := path.Clean(words[len(words)-1])
		if !matches(testNames, path.Base(name)) {
			continue
		}
		if _, isTask := f.tasksOf(words[0]).tasks[name]; isTask {
			commands = append(commands, words[0]+" "+name)
		} else if command := f.scriptCommand(name); command != "" && (strings.HasPrefix(words[0], "./") || matches(interpreters, words[0])) {
			commands = append(commands, command)
		}
	}
	return commands
}

func (e entry) rank() int {
	if e.tested == nil && strings.Contains(e.suite.Command, "check") {
		return 1
	}
	return 0
}

func (f folder) taskRunners() []string {
	if f.has("Makefile.am Makefile.in Makefile.PL CMakeCache.txt") {
		return []string{"just", "task"} // the Makefile is generated
	}
	return []string{"make", "just", "task"}
}

// scriptCommand returns the command that runs a script, or nothing if it is not one.
func (f folder) scriptCommand(name string) string {
	text := f.read(name)
	switch {
	case text == "":
		return ""
	case strings.HasPrefix(text, "#!") && f.stat(name).Mode()&0o100 != 0:
		if path.Dir(name) == "." {
			return "./" + name
		}
		return name
	case isShellScript(name, text):
		return "bash " + name
	case path.Ext(name) == ".py":
		return pythonProgram(f) + " " + name
	}
	return ""
}

// entryCheck returns the folder's entries that can speak for a file of the owners.
// With no owners, it returns them all.
func (f folder) entryCheck(owners []*toolchain) (check Check) {
	for _, e := range f.entryPoints() {
		if owners == nil || e.covers(f, owners) {
			check.Candidates = append(check.Candidates, f.withNeeds(e.suite))
			check.HasTests = check.HasTests || !e.suite.StandIn
		}
	}
	return merge([]Check{check})
}

// covers reports whether the entry may test the owners' files in its own folder.
// One that evidently runs the tests of other toolchains or other projects does not.
func (e entry) covers(f folder, owners []*toolchain) bool {
	if e.tested == nil {
		return !e.seemsUnrelated(f)
	}
	return slices.ContainsFunc(e.tested, func(run testRun) bool {
		if !run.toolchain.buildsAny && !slices.ContainsFunc(owners, run.toolchain.sharesLanguage) {
			return false
		}
		project, found := f.folder(run.dir).as(run.toolchain).nearest(run.toolchain.markers)
		return !found || project.isAtOrAbove(f) || project.workspaceTop().dir == f.dir
	})
}

// seemsUnrelated reports whether an entry that runs no known runner is probably not
// the way to a toolchain's tests: it is a lint task, or the test script of a project
// in another language. C and shell have no usual runner, so theirs can look like anything.
func (e entry) seemsUnrelated(f folder) bool {
	if f.toolchain == nil || matches(".c .sh", f.toolchain.language()) || !f.showsTests() {
		return false
	}
	if e.rank() > 0 && e.checks {
		return true
	}
	runsScriptOf := func(t *toolchain) bool {
		return t.language() != ".sh" && slices.ContainsFunc(e.calls, func(call []string) bool { return slices.ContainsFunc(call, t.hasSource) })
	}
	return !runsScriptOf(f.toolchain) && slices.ContainsFunc(table(), func(t *toolchain) bool { return f.has(t.markers) && runsScriptOf(t) })
}

func (t *toolchain) sharesLanguage(other *toolchain) bool {
	return t.language() == other.language()
}

// language returns the toolchain's main extension.
func (t *toolchain) language() string {
	extension, _, _ := strings.Cut(t.sources, " ")
	return extension
}

// entriesAbove returns the entries of higher folders that run this project's tests.
func (f folder) entriesAbove() (suites []Suite) {
	for up := range f.upward {
		if up.dir == f.dir {
			continue
		}
		var here []Suite
		for _, e := range up.entryPoints() {
			if slices.ContainsFunc(e.tested, func(run testRun) bool { return run.dir == f.dir && run.toolchain.sharesLanguage(f.toolchain) }) {
				here = append(here, f.withNeeds(e.suite))
			}
		}
		suites = append(here, suites...)
	}
	return suites
}

// withNeeds adds what the toolchain's project depends on to an entry's suite.
func (f folder) withNeeds(s Suite) Suite {
	if f.toolchain == nil {
		return s
	}
	if defaults := f.defaultSuites(); defaults != nil {
		s.needs += " " + defaults[0].needs
		s.install = defaults[0].install
	}
	return s
}
