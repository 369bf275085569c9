package toolchain

import (
	"path"
	"slices"
	"strings"
)

const (
	shells       = "sh bash dash zsh ksh source ."
	interpreters = shells + " python python3 node ruby perl php"
	// folderFlags are followed by the folder in which a program works.
	folderFlags = "-C --directory --prefix --dir --cwd --working-dir"
	// dependencyFolders may hold the programs that a project has installed.
	dependencyFolders = "node_modules .venv venv env vendor"
	// maxTraced bounds the tasks and scripts that are followed from one command.
	maxTraced = 200
)

// A trace is what a command would run, as far as reading its tasks and scripts tells.
type trace struct {
	// tested are its runs of known test runners.
	tested []testRun
	// checks says that it builds or lints.
	checks bool
	// unknown counts its calls of other programs, which may be tests.
	unknown int
	// calls are all the simple commands that it reaches.
	calls [][]string
	// files are the task files and scripts that define it.
	files []string

	followed map[string]bool
}

// A testRun is a run of a toolchain's tests in a folder.
type testRun struct {
	toolchain *toolchain
	dir       string
}

// Defines lists the files that define the suite's command: its script or task file,
// and the scripts that those run. The paths are within [Project.Files].
func (p Project) Defines(s Suite) []string {
	return p.newReader().folder(s.Dir).trace(s.Command).files
}

// Summarizes reports whether the suite consists of runners that count the tests
// at their end, unless they are told to be quiet.
func (p Project) Summarizes(s Suite) bool {
	t := p.newReader().folder(s.Dir).trace(s.Command)
	return t.unknown == 0 && slices.ContainsFunc(t.tested, func(run testRun) bool { return run.toolchain.summarizes })
}

// InstalledPrograms lists the programs of the suite that come from a folder of
// dependencies in the project. The paths are within [Project.Files].
func (p Project) InstalledPrograms(s Suite) (files []string) {
	f := p.newReader().folder(s.Dir)
	for _, call := range f.trace(s.Command).calls {
		for _, word := range call {
			if file := path.Join(f.dir, word); inFolder(file, dependencyFolders) {
				files = append(files, file)
			}
			for up := range f.upward {
				for _, bin := range []string{"node_modules/.bin", "vendor/bin", ".venv/bin"} {
					if programs := up.sub(bin); !hasWildcard(word) && programs.has(word) {
						files = append(files, path.Join(programs.dir, word))
					}
				}
			}
		}
	}
	return files
}

func (f folder) trace(script string) *trace {
	key := f.dir + "\x00" + script
	t, known := f.traces[key]
	if !known {
		t = &trace{followed: map[string]bool{}}
		t.script(f, script)
		f.traces[key] = t
	}
	return t
}

// mayTest reports whether the command runs tests, or might.
func (t *trace) mayTest() bool {
	return t.tested != nil || t.unknown > 0
}

// has reports whether one of the calls runs one of a list of commands.
func (t *trace) has(commands string) bool {
	return slices.ContainsFunc(t.calls, func(call []string) bool { return runsOneOf(commands, call) })
}

// programs returns the programs that the command takes from the PATH.
func (t *trace) programs() (names []string) {
	for _, call := range t.calls {
		if !strings.Contains(call[0], "/") && !isIdle(call) {
			names = append(names, call[0])
		}
	}
	return names
}

// firstVisit reports whether something has not been followed yet, and notes it.
func (t *trace) firstVisit(key string) bool {
	if t.followed[key] || len(t.followed) >= maxTraced {
		return false
	}
	t.followed[key] = true
	return true
}

func (t *trace) define(f folder, names ...string) {
	for _, name := range names {
		if file := path.Join(f.dir, name); !slices.Contains(t.files, file) {
			t.files = append(t.files, file)
		}
	}
}

func (t *trace) script(f folder, script string) {
	for _, call := range parseCalls(script) {
		t.calls = append(t.calls, call)
		if call[0] == "cd" && len(call) == 2 && !path.IsAbs(call[1]) && f.stat(call[1]) != nil {
			f = f.sub(call[1])
		}
		if !isIdle(call) {
			t.call(f, call)
		}
	}
}

func (t *trace) call(f folder, call []string) {
	for len(call) > 1 && (matches("exec env time nice cross-env", call[0]) || strings.Contains(call[0], "=")) {
		call = call[1:]
	}
	if i := slices.IndexFunc(call, func(arg string) bool { return matches(folderFlags, arg) }); i >= 0 && i+1 < len(call) && f.stat(call[i+1]) != nil {
		f = f.sub(call[i+1])
	}
	toolchain := testedBy(call)
	unknownBefore := t.unknown
	switch {
	case t.tasks(f, call) || t.scriptFile(f, call):
		// Whatever unknown program "npm test" runs, it is the tests of a Node project.
		if toolchain == nil || t.unknown == unknownBefore {
			return
		}
	case toolchain != nil:
	case onlyChecks(call):
		t.checks = true
		return
	default:
		t.unknown++
		return
	}
	t.tested = append(t.tested, testRun{toolchain, f.dir})
}

// tasks follows a call of a task runner, and reports whether it names a known task.
func (t *trace) tasks(f folder, call []string) (found bool) {
	args := call[1:]
	if slices.ContainsFunc(args, func(arg string) bool { return matches(fanOutWords, arg) }) {
		return false // the tasks are those of a workspace's members
	}
	list := f.tasksOf(call[0])
	for _, arg := range args {
		for _, name := range list.named(arg) {
			found = true
			t.define(f, list.files...)
			t.task(f, list, name)
		}
	}
	return found
}

func (t *trace) task(f folder, list *taskList, name string) {
	task, found := list.tasks[name]
	if !found && matches(makefiles, list.files[0]) && f.stat(name) == nil && name != "|" {
		t.unknown++ // a pattern rule makes it
	}
	if !found || !t.firstVisit(path.Join(f.dir, list.files[0])+" "+name) {
		return
	}
	for _, need := range task.needs {
		t.task(f, list, need)
	}
	if path.Ext(list.files[0]) == ".json" {
		t.script(f, task.script)
		return
	}
	// Each line of a recipe has a shell of its own.
	for line := range strings.Lines(strings.ReplaceAll(list.expand(task.script, 0), "$$", "$")) {
		t.script(f, strings.TrimLeft(line, "@ "))
	}
}

// scriptFile follows a call of one of the project's scripts. It reports whether
// that is a shell script, whose own calls say what it does.
func (t *trace) scriptFile(f folder, call []string) bool {
	name := call[0]
	if matches(interpreters, path.Base(name)) {
		i := slices.IndexFunc(call[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") })
		if i < 0 || matches("--check -m", call[i]) {
			return false
		}
		name = call[i+1]
		if call[i] == "-c" && matches(shells, call[0]) && t.firstVisit(name) {
			t.script(f, name)
			return true
		}
	} else if !strings.Contains(name, "/") {
		return false
	}
	// A variable before the slash, which is usually the top folder, has been dropped.
	name = strings.TrimPrefix(name, "/")
	if !f.isFile(name) || !definesTests(f, name, len(t.calls) == 1) {
		return false
	}
	t.define(f, name)
	text := f.read(name)
	if matches("gradlew mvnw", path.Base(name)) || !isShellScript(name, text) {
		return false
	}
	if t.firstVisit(path.Join(f.dir, name)) {
		t.script(f, text)
	}
	return true
}

// definesTests tells a script that runs tests from the program under test, which
// a test script also runs. The command's own script always counts.
func definesTests(f folder, name string, isOwnScript bool) bool {
	file := path.Join(f.dir, name)
	if inFolder(file, dependencyFolders) {
		return false
	}
	return isOwnScript || IsTest(file) || matches(checkNames+" gradlew mvnw manage.py", path.Base(file)) ||
		inFolder(file, "ci .ci .github hack") || isShellScript(name, f.read(name)) && namesRunner(f.read(name))
}

func namesRunner(script string) bool {
	return slices.ContainsFunc(parseCalls(script), func(call []string) bool { return testedBy(call) != nil })
}

func isShellScript(name, text string) bool {
	firstLine, _, _ := strings.Cut(text, "\n")
	if !strings.HasPrefix(firstLine, "#!") {
		return matches(".sh .bash", path.Ext(name))
	}
	return slices.ContainsFunc(strings.Fields(firstLine), func(word string) bool { return matches(shells, path.Base(word)) })
}
