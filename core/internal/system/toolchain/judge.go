package toolchain

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// A Run says how a suite ended.
type Run int

// The ways in which a suite can end.
const (
	Passed Run = iota
	Failed
	// CannotStart means that the runner or the project's dependencies are absent.
	CannotStart
	// NoTests means that the runner found nothing to run.
	NoTests
)

// Regular expressions for the output of any runner, one on each line.
const (
	// testsRan matches the report of at least one test.
	testsRan = `\b[1-9]\d* (passed|passing|pass|examples?|runs|(doc)?tests?|specs?)\b
		\b(Tests run|Tests|Passed|Ok|PASS|Total tests)[:=] *[1-9]
		^(#|ℹ) pass [1-9]
		^ok\s+\S+\s+(\(cached\)|[\d.]+s)(\s+coverage:.*)?$
		^ok [1-9]|^\s*--- PASS|"Action":"pass".*"Test":
		tests passed, \d+ tests failed out of [1-9]
		^(> Task )?\S*:\w*[tT]est( UP-TO-DATE| FROM-CACHE)?$`
	// testsFailed matches the report of a test that ran and failed.
	testsFailed = `\b[1-9]\d* (failed|failing|failures?)\b
		\bFailures: [1-9]|^\s*--- FAIL|^FAILED \(failures=|AssertionError`
	// programAbsent matches a shell's or make's complaint, and captures the program.
	programAbsent = `([^\s:]+): (?:[cC]ommand )?not found$
		command not found: (\S+)
		^(?:make(?:\[\d+\])?|\S*env): ['‘]?([^\s:'’]+)['’]?: No such file or directory`
	// packageAbsent matches a failed import, and captures the package.
	packageAbsent = `No module named '?([\w-]+)'?$
		Cannot find (?:module|package) '((?:@[\w.-]+/)?\w[\w.-]*)
		Can't locate \S+ in @INC \(you may need to install the (\S+) module
		cannot load such file -- (minitest|rspec|bundler|test/unit)`
	// dockerAbsent matches the complaint of a suite that runs in a container.
	dockerAbsent = `(?i:(cannot|trying to|failed to) connect to the docker (daemon|api))`
)

// Judge reads a finished run of the suite, of whose output it may be given only the
// start and the end. For CannotStart and NoTests it also says why, for a person.
// Only an exit code of 0 can give Passed.
func (s Suite) Judge(exitCode int, output string) (run Run, why string) {
	output = plainOutput(output)
	if exitCode == 0 {
		if !s.StandIn && !s.opaque && ranNoTests(output) {
			return NoTests, "it found no tests"
		}
		return Passed, ""
	}
	if find(testsFailed, output) != nil {
		return Failed, ""
	}
	if why := s.whyNotStarted(exitCode, output); why != "" {
		return CannotStart, why
	}
	if failedForNoTests(output) {
		return NoTests, "it found no tests"
	}
	return Failed, ""
}

// CountsTests reports whether output says that some test passed or failed.
func CountsTests(output string) bool {
	return find(testsRan+"\n"+testsFailed, plainOutput(output)) != nil
}

func plainOutput(output string) string {
	return strings.ReplaceAll(ansi.Strip(output), "\r\n", "\n")
}

func ranNoTests(output string) bool {
	saysNone := slices.ContainsFunc(table(), func(t *toolchain) bool { return find(t.noTests, output) != nil })
	return saysNone && find(testsRan, output) == nil
}

// failedForNoTests reports whether finding no tests is the only error in the output.
func failedForNoTests(output string) bool {
	return slices.ContainsFunc(table(), func(t *toolchain) bool {
		if find(t.noTestsError, output) == nil {
			return false
		}
		rest := compile(t.noTestsError).ReplaceAllString(output, "")
		return find(testsRan, rest) == nil && find(`(?i:error)[:\[]|^FAIL|^Traceback`, rest) == nil
	})
}

// whyNotStarted returns nothing unless what is absent is a runner or something that
// the project already needed. A change can also name a thing that does not exist.
func (s Suite) whyNotStarted(exitCode int, output string) string {
	calls := parseCalls(s.Command)
	isOwn := func(program string) bool {
		return slices.ContainsFunc(calls, func(call []string) bool { return call[0] == program })
	}
	// A run can complain of an absent program and go on, to fail for another reason.
	endedThere := exitCode == 127 || find(`\b127\b|ENOENT|ELIFECYCLE`, output) != nil
	if found := find(programAbsent, output); found != nil && endedThere {
		if program := cmp.Or(found[1:]...); isOwn(program) || isRunner(program) || strings.Contains(program, "vendor/bin/") || s.needed(program) {
			return notInstalled(program, s.installFor(program))
		}
	}
	if found := find(`(\S+): (No such file or directory|Permission denied|cannot execute.*)$`, output); found != nil && exitCode >= 126 && isOwn(found[1]) {
		if install := s.installFor(found[1]); install != "" {
			return notInstalled(found[1], install)
		}
		return found[1] + " cannot be run: " + strings.ToLower(found[2])
	}
	if found := find(packageAbsent, output); found != nil {
		if name := cmp.Or(found[1:]...); s.needed(name) {
			return notInstalled(name, s.install)
		} else if isRunner(name) || matches("minitest bundler test/unit", name) {
			return notInstalled(name, "")
		}
	}
	if find(dockerAbsent, output) != nil {
		return "it needs Docker, which cannot be reached"
	}
	for _, t := range table() {
		if found := find(t.notInstalled, output); found != nil {
			_, after, _ := strings.Cut(output, found[0])
			line, _, _ := strings.Cut(strings.TrimSpace(found[0]+after), "\n")
			why := "its dependencies are not installed or cannot be fetched (" + ansi.Truncate(line, 120, "…") + ")"
			if install := cmp.Or(s.install, t.install); install != "" {
				why += ": run " + install
			}
			return why
		}
	}
	return ""
}

func notInstalled(name, install string) string {
	if install == "" {
		return name + " is not installed"
	}
	return name + " is not installed: run " + install
}

// installFor returns the command that installs a program, if that comes with the
// project's dependencies.
func (s Suite) installFor(program string) string {
	ofToolchain := slices.ContainsFunc(table(), func(t *toolchain) bool { return matches(t.programs+" make", program) })
	if ofToolchain || !s.needed(program) && !strings.Contains(program, "vendor/bin/") {
		return ""
	}
	return s.install
}

func (s Suite) needed(name string) bool {
	spelling := strings.NewReplacer("_", "-", "python-", "")
	name = spelling.Replace(strings.ToLower(name))
	return slices.ContainsFunc(strings.Fields(spelling.Replace(s.needs)), func(need string) bool {
		return need == name || need == "py"+name
	})
}

// isRunner reports whether a program is one of those that the table knows.
func isRunner(program string) bool {
	program = path.Base(program)
	return slices.ContainsFunc(table(), func(t *toolchain) bool {
		return matches(t.programs, program) ||
			slices.ContainsFunc(strings.Split(t.runners, ","), func(runner string) bool {
				return strings.HasPrefix(strings.TrimSpace(runner)+" ", program+" ")
			})
	})
}

// find returns the first match of any of a list of expressions, with its groups.
func find(expressions, output string) []string {
	if expressions == "" {
		return nil
	}
	return compile(expressions).FindStringSubmatch(output)
}

func compile(expressions string) *regexp.Regexp {
	var alternatives []string
	for line := range strings.Lines(expressions) {
		alternatives = append(alternatives, strings.TrimSpace(line))
	}
	return regexp.MustCompile("(?m)" + strings.Join(alternatives, "|"))
}
