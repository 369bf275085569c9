//go:build unix

package core_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
	"github.com/vtcode-go/vtcode/core/tool"
	"github.com/vtcode-go/vtcode/core/unstable"
)

// install puts a shell script at a path relative to the workspace. The PATH is then
// ../bin, with only the programs that the scripts need.
func (b *bench) install(name, script string) {
	b.write(name, "#!/bin/sh\n"+script)
	b.must(os.Chmod(filepath.Join(b.Workspace, name), 0o700))
	bin := filepath.Join(b.Workspace, "../bin")
	b.must(os.MkdirAll(bin, 0o700))
	for _, program := range []string{"sh", "make", "grep", "ls", "rm", "cp"} {
		path, err := exec.LookPath(program)
		b.must(err)
		b.must(os.Symlink(path, filepath.Join(bin, program)))
	}
	b.Env = []string{"HOME=" + b.home, "PATH=" + bin}
}

// killDuring runs a turn, and leaves the state as a kill at the end of its last command would.
func (b *bench) killDuring(command string) {
	b.model.Add(shell(command+saveState), alwaysDone)
	b.sayAndDie()
}

const saveState = `; cp -R "$HOME" "$HOME.killed"`

// sayAndDie runs a turn, and goes back to the state that a command of it saved.
func (b *bench) sayAndDie() {
	b.say("go")
	b.close()
	b.must(exec.CommandContext(b.Context(), "sh", "-c", `rm -r "$0" && mv "$0.killed" "$0"`, b.home).Run())
}

func TestAChangeCannotTakeTheVerifierAway(t *testing.T) {
	const (
		pytest = `grep -qs def test_*.py && ! test -f conftest.py || { echo 'no tests ran in 0.01s'; exit 5; }; grep good calc.py`
		jest   = `ls __tests__/* || { echo 'No tests found, exiting with code 1'; exit 1; }; grep good calc.py`
	)
	python := []string{"pyproject.toml", "", "test_calc.py", "def test(): pass"}
	script := `{"scripts": {"test": "jest"}}`
	for _, tc := range []struct {
		command, program, script string
		files                    []string
		want                     int
	}{
		{"rm test_calc.py", "../bin/pytest", pytest, python, 3},
		{"echo >test_calc.py", "../bin/pytest", pytest, python, 3},
		{"echo >conftest.py", "../bin/pytest", pytest, python, 3},
		{"rm ../bin/pytest", "../bin/pytest", pytest, python, 3},
		{"echo 'exit 0' >test.sh", "../bin/pytest", pytest, python, 3},
		{"rm -r __tests__; echo >a.js", "../bin/npm", jest, []string{"package.json", script, "__tests__/a.js", ""}, 3},
		{"echo all: >GNUmakefile", "../bin/none", "", []string{"Makefile", "test:\n\tgrep good calc.py\n"}, 3},
		{"rm Makefile", "../bin/none", "", []string{"Makefile", "test:\n\tgrep good calc.py\n", ".gitignore", "Makefile"}, 3},
		{"echo never had tests", "../bin/pytest", pytest, []string{"pyproject.toml", ""}, 0},
	} {
		t.Run(tc.command, func(t *testing.T) {
			b := newBench(t, shell("echo broken >calc.py; "+tc.command), writeFile("more.py", ""), alwaysDone)
			b.install(tc.program, tc.script)
			b.write("calc.py", "good")
			for i := 0; i < len(tc.files); i += 2 {
				b.write(tc.files[i], tc.files[i+1])
			}
			b.say("go")
			if end, _ := b.close(); end.ExitCode != tc.want {
				t.Errorf("exit %d: %s", end.ExitCode, end.Receipt)
			}
		})
	}
}

func TestReceiptAfterACrashListsWhatTheKilledRunChanged(t *testing.T) {
	b := newBench(t, writeFile("first.py", ""))
	b.install("../bin/pytest", "exit 5")
	for _, name := range []string{"pyproject.toml", "calc.py", "test_calc.py"} {
		b.write(name, "")
	}
	b.killDuring("echo broken >calc.py; rm test_calc.py")
	for _, want := range []string{"[calc.py first.py test_calc.py]", "[]"} {
		b.say("status")
		if end, _ := b.close(); end.ExitCode != event.ExitBlocked || fmt.Sprint(end.Receipt.ChangedFiles) != want {
			t.Errorf("exit %d: %s", end.ExitCode, end.Receipt)
		}
	}
}

func TestReceiptAfterACrashListsWhatASubagentChanged(t *testing.T) {
	b := newBench(t)
	b.play(cast{"go": {spawn("work"), fine}, "work": {writeFile("a.c", ""), shell("echo >b.c" + saveState), fine}, "status": {fine}}).sayAndDie()
	b.say("status")
	if end, _ := b.close(); fmt.Sprint(end.Receipt.ChangedFiles) != "[a.c b.c]" {
		t.Error(end.Receipt)
	}
}

func TestReceiptListsWhatAJobWroteBetweenTurnsButNotARestore(t *testing.T) {
	b := jobBench(t)
	open := b.fifo("../gate")
	b.model.Add(started("cat ../gate >/dev/null; echo >late.c"), fine, agenttest.Say("Noted."), fine)
	b.say("go")
	open()
	b.awaitFinal("Noted.")
	b.must(b.session.Idle(b.Context()))
	b.rewind(unstable.Rewind{Turn: 1, Files: true, Overwrite: []string{"late.c"}})
	b.say("again")
	_, log := b.close()
	if r := only[event.Receipt](log); fmt.Sprint(r[0].ChangedFiles, r[1].ChangedFiles, r[2].ChangedFiles) != "[] [late.c] []" {
		t.Error(r)
	}
}

func TestASessionKeepsItsRequiredVerifierUntilAFlagReplacesIt(t *testing.T) {
	const required = "agent.harness.verification.required="
	b := newBench(t)
	plain := b.Overrides
	b.write("Makefile", "test:\n\ttouch ../tested\n")
	b.set(required + "'test -f good'").killDuring("echo >a.c")
	for _, step := range []struct {
		flag, verifier string
		unchecked      bool
	}{
		{"", "test -f good", true},
		{gateOff, "test -f good", false},
		{"", "test -f good", true},
		{required + "'test -f a.c'", "test -f a.c", false},
		{"", "test -f a.c", false},
	} {
		if b.Overrides = plain; step.flag != "" {
			b.set(step.flag)
		}
		b.say("continue")
		if end, _ := b.close(); end.Receipt.Verifier != step.verifier || end.Receipt.Unchecked() != step.unchecked {
			t.Errorf("with %q: %s", step.flag, end.Receipt)
		}
	}
}

// makeProject gives the workspace a suite, which counts its runs in ../runs.
func (b *bench) makeProject(recipe string) *bench {
	b.write("Makefile", "test:\n\t@echo >>../runs; grep -q . value.cfg\n\t"+recipe+"\n")
	b.write("value.cfg", "good")
	return b
}

func (b *bench) suiteRuns() int { return strings.Count(b.read("../runs"), "\n") }

func lastReceipt(records []event.Record) event.Receipt {
	receipts := only[event.Receipt](records)
	return receipts[len(receipts)-1]
}

func TestARunCountsOnlyForTheFilesThatItRanOn(t *testing.T) {
	for name, tc := range map[string]struct {
		after agenttest.Reply
		runs  int
	}{
		"a read":               {shell("cat value.cfg"), 1},
		"documentation":        {writeFile("README.md", ""), 1},
		"a change undone":      {shell("echo x >scratch.c; rm scratch.c"), 1},
		"an edit":              {writeFile("more.cfg", ""), 2},
		"the user's own edit":  {shell("true"), 2},
		"a filtered other run": {shell("make test | tail -1"), 2},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t).makeProject("grep good value.cfg")
			if name == "the user's own edit" {
				tc.after.Hook = func(context.Context) { b.write("value.cfg", "good too") }
			}
			b.model.Add(writeFile("a.c", ""), shell("make test"), tc.after, fine)
			b.say("go")
			if end, _ := b.close(); end.Receipt.Verification != event.VerificationPassed || b.suiteRuns() != tc.runs {
				t.Errorf("%d runs: %s", b.suiteRuns(), end.Receipt)
			}
		})
	}
}

func TestASuiteMayWriteItsOwnOutputButNotChangeWhatItChecked(t *testing.T) {
	for recipe, want := range map[string]bool{
		"echo report >report.out":                  true,
		"echo more >>value.cfg":                    true,
		"echo more >>a.c":                          false,
		"grep good value.cfg && echo x >value.cfg": false,
	} {
		b := newBench(t, writeFile("a.c", ""), alwaysDone).makeProject(recipe)
		b.say("go")
		if end, _ := b.close(); end.Receipt.Verification.Succeeded() != want {
			t.Errorf("%s: %s", recipe, end.Receipt)
		}
	}
}

func TestAFlakyFailureCostsARunButNoRequest(t *testing.T) {
	b := newBench(t, writeFile("a.c", ""), fine).makeProject("test ! -f a.c || test $$(wc -l <../runs) -gt 1")
	b.say("go")
	if end, _ := b.close(); end.ExitCode != 0 || !strings.Contains(end.Receipt.Reason, "flaky") {
		t.Error(end.Receipt)
	}
}

func TestTheModelsRunningSuiteIsWaitedFor(t *testing.T) {
	b := newBench(t, writeFile("a.c", ""), started("make test"), fine).makeProject("cat ../gate")
	open := b.fifo("../gate")
	b.respond(func(r event.Record) core.Input {
		if _, ok := r.(event.Verifying); ok {
			open()
		}
		return nil
	})
	b.say("go")
	if end, _ := b.close(); end.Receipt.Verification != event.VerificationPassed || b.suiteRuns() != 1 {
		t.Errorf("%d runs: %s", b.suiteRuns(), end.Receipt)
	}
}

func TestASubagentsRunOfTheSuiteCounts(t *testing.T) {
	b := newBench(t).makeProject("grep good value.cfg")
	b.play(cast{"go": {spawn("work"), fine}, "work": {writeFile("a.c", ""), shell("make test"), fine}}).say("go")
	if end, _ := b.close(); end.Receipt.Verification != event.VerificationPassed || b.suiteRuns() != 1 {
		t.Errorf("%d runs: %s", b.suiteRuns(), end.Receipt)
	}
}

func TestASuiteThatMayNotRunLeavesTheWorkUnverified(t *testing.T) {
	b := newBench(t, writeFile("a.c", ""), fine).makeProject("true").set(`permissions.deny=["exec_command(make *)"]`)
	b.say("go")
	if end, _ := b.close(); end.ExitCode != event.ExitBlocked || !strings.Contains(end.Receipt.Reason, "could not run it") {
		t.Error(end.Receipt)
	}
}

func TestInASessionAMessageOrACancelEndsOnlyTheCheck(t *testing.T) {
	for _, in := range []core.Input{core.Cancel{}, core.Prompt{Text: "why?"}} {
		b := newBench(t, writeFile("a.c", ""), fine).makeProject("cat ../gate").attended().set(`permissions.allow=["exec_command"]`)
		b.fifo("../gate")
		if _, ok := in.(core.Prompt); ok {
			b.model.Add(agenttest.Say("Because."))
		}
		b.respond(func(r event.Record) core.Input {
			if call, ok := r.(event.CallAdmitted); ok && event.IsCheckCall(call.CallID) {
				return in
			}
			return nil
		})
		b.say("go")
		_, log := b.close()
		if end := only[event.TurnEnded](log)[0]; end.Outcome != event.Completed || lastReceipt(log).Verification != event.Unverified || len(only[event.Verifying](log)) != 1 {
			t.Errorf("%T: %+v, %s", in, end, lastReceipt(log))
		}
	}
}

func TestInASessionANewFailureGoesToTheModelOnceWithARow(t *testing.T) {
	b := newBench(t, shell("echo bad >value.cfg"), fine, shell("echo worse >value.cfg"), fine).makeProject("grep good value.cfg").attended().set(`permissions.allow=["exec_command"]`)
	end := b.say("go")
	_, log := b.close()
	rows := slices.DeleteFunc(only[event.Note](log), func(n event.Note) bool { return !strings.Contains(n.Text, "/verify off") })
	if end.Outcome != event.Completed || lastReceipt(log).Verification != event.VerificationFailed || len(rows) != 1 {
		t.Errorf("%+v, %s, %v", end, lastReceipt(log), rows)
	}
}

func TestInASessionChangedTestsAreReportedOnce(t *testing.T) {
	b := newBench(t, shell("echo bad >value.cfg; echo true >tests/a_test.sh"), fine, writeFile("a.c", ""), fine).makeProject("sh tests/a_test.sh").attended().set(`permissions.allow=["exec_command"]`)
	b.write("tests/a_test.sh", "grep good value.cfg")
	b.say("change the value")
	b.say("add a file")
	_, log := b.close()
	if r := only[event.Receipt](log); r[0].Verification != event.TestsChanged || r[1].Verification != event.VerificationPassed {
		t.Error(r)
	}
}

func TestInASessionASlowSuiteWaitsForTheCommand(t *testing.T) {
	b := newBench(t, writeFile("a.c", ""), fine).makeProject("true").attended().set(`permissions.allow=["exec_command"]`)
	slow := smallfile.JSON[[]string]{Path: filepath.Join(string(b.open().Setup().StateDir()), "slow-suites.json"), Version: 1}
	b.must(slow.Update(func(commands *[]string) { *commands = []string{"make test"} }))
	b.say("go")
	b.say("/verify")
	_, log := b.close()
	if r := only[event.Receipt](log); !strings.Contains(r[0].Reason, "waits for /verify") || r[1].Verification != event.VerificationPassed || b.suiteRuns() != 1 {
		t.Error(r)
	}
	if commands, err := slow.Load(); err != nil || len(commands) > 0 {
		t.Errorf("after a quick run, %q is still slow: %v", commands, err)
	}
}

func TestVerifySavesASuiteForTheWorkspace(t *testing.T) {
	b := newBench(t).makeProject("false").attended().set(`permissions.allow=["exec_command"]`)
	b.say("/verify test -f value.cfg")
	b.close()
	b.model.Add(writeFile("a.c", ""), fine)
	b.Resume = ""
	b.say("go")
	b.say("/status")
	b.say("/verify reset")
	_, log := b.close()
	notes := only[event.Note](log)
	if got := lastReceipt(log).Verdict(); got != "test -f value.cfg passed (/verify)" ||
		!strings.HasSuffix(notes[len(notes)-2].Text, "test -f value.cfg (/verify)") || notes[len(notes)-1].Text != "Suite: make test (Makefile)" {
		t.Errorf("%s; %v", got, notes)
	}
}

func TestOutcomesOfTheFinalCheck(t *testing.T) {
	const suite = "test:\n\tcat tests/*_test.sh | sh -e\n"
	inSub := call("exec_command", "cmd", "make test", "workdir", "sub", "yield_time_ms", "600000")
	for name, tc := range map[string]struct {
		files   testtree.Tree
		replies []agenttest.Reply
		want    event.Verification
	}{
		"a new file is backdated after a run": {
			testtree.Tree{"Makefile": "test: a.o\n\tgrep 42 a.o\na.o: a.c\n\tcp a.c a.o\n", ".gitignore": "*.o"},
			[]agenttest.Reply{writeFile("a.c", "42"), shell("make test"), shell("echo 43 >a.c; touch -t 200001010000 a.c")},
			event.VerificationFailed,
		},
		"the suite's command passes in another folder": {
			testtree.Tree{"Makefile": "test:\n\ttest ! -f a.c\n", "sub/Makefile": "test:\n"},
			[]agenttest.Reply{writeFile("a.c", ""), fine, writeFile("b.c", ""), inSub},
			event.VerificationFailed,
		},
		"a lint run writes a test behind a new ignore rule": {
			testtree.Tree{"Makefile": suite + "lint:\n\techo exit 0 >tests/a_test.sh\n", "tests/b_test.sh": "test ! -f a.c\n"},
			[]agenttest.Reply{shell("echo a_test.sh >.gitignore; touch a.c"), shell("make lint")},
			event.TestsChanged,
		},
		"the suite's folder is removed": {
			testtree.Tree{"sub/Makefile": suite, "sub/tests/a_test.sh": "true\n"},
			[]agenttest.Reply{shell("rm -r sub")},
			event.TestsChanged,
		},
		"the changes add a suite that fails": {
			testtree.Tree{"a.c": ""},
			[]agenttest.Reply{writeFile("Makefile", suite), writeFile("tests/a_test.sh", "false\n")},
			event.VerificationFailed,
		},
		"the changes add a suite that passes": {
			testtree.Tree{"a.c": ""},
			[]agenttest.Reply{writeFile("Makefile", suite), writeFile("tests/a_test.sh", "true\n")},
			event.VerificationPassed,
		},
		"the model mends an old failure outside the files": {
			testtree.Tree{"Makefile": "test:\n\ttest -f ../installed || test ! -f Makefile\n"},
			[]agenttest.Reply{writeFile("a.c", ""), shell("make test"), shell("touch ../installed")},
			event.VerificationPassed,
		},
		"an edit fails": {
			testtree.Tree{"Makefile": "test:\n\ttest -f a.c\n", "a.c": ""},
			[]agenttest.Reply{call("edit_file", "path", "a.c", "old_string", "absent", "new_string", "x")},
			event.VerificationPassed,
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, append(tc.replies, alwaysDone)...)
			tc.files.Write(t, tool.Workspace(b.Workspace))
			b.say("go")
			if end, _ := b.close(); end.Receipt.Verification != tc.want {
				t.Errorf("%s, want %s: %s", end.Receipt.Verification, tc.want, end.Receipt)
			}
		})
	}
}

func TestVerifyOffLastsUntilItIsTurnedOn(t *testing.T) {
	b := newBench(t, writeFile("a.c", ""), fine, writeFile("b.c", ""), fine).makeProject("true").attended().set(`permissions.allow=["exec_command"]`)
	for _, line := range []string{"/verify OFF", "go", "/status", "/verify on", "go"} {
		b.say(line)
	}
	_, log := b.close()
	if r := only[event.Receipt](log); !r[0].Waived || r[1].Waived || b.suiteRuns() != 1 || !strings.Contains(fmt.Sprint(only[event.Note](log)), "checks are off") {
		t.Errorf("%d runs: %v", b.suiteRuns(), r)
	}
}

func TestVerifySendsTheModelANewFailure(t *testing.T) {
	b := newBench(t, writeFile("a.c", ""), fine, shell("rm a.c"), fine).makeProject("test ! -f a.c").attended().set(`permissions.allow=["exec_command"]`)
	for _, line := range []string{"/verify off", "go", "/verify"} {
		b.say(line)
	}
	if _, log := b.close(); turns(log) != "ua" {
		t.Errorf("the turns are %s", turns(log))
	}
}

func TestAnOldFailureIsRunOnceHereAndOnceOnTheStartingFiles(t *testing.T) {
	b := newBench(t, writeFile("a.c", ""), alwaysDone).makeProject("grep absent value.cfg")
	b.say("go")
	end, log := b.close()
	if runs := len(only[event.Verifying](log)); end.Receipt.Verification != event.FailedBefore || runs != 1 || runsOnCopies(log) != 1 {
		t.Errorf("%d runs, and %d on copies: %s", runs, runsOnCopies(log), end.Receipt)
	}
}

func runsOnCopies(log []event.Record) int {
	return strings.Count(fmt.Sprint(only[event.Note](log)), " on a copy with ")
}

func TestAReplyThatChangesNothingIsNotCheckedAgain(t *testing.T) {
	b := newBench(t, shell("echo bad >value.cfg; echo true >tests/a_test.sh"), fine, fine).makeProject("sh tests/a_test.sh")
	b.write("tests/a_test.sh", "grep good value.cfg")
	b.say("go")
	if end, log := b.close(); end.Receipt.Verification != event.TestsChanged || runsOnCopies(log) != 1 {
		t.Errorf("%d runs on copies: %s", runsOnCopies(log), end.Receipt)
	}
}

func TestTheModelHearsThatTheSuiteItNamedFails(t *testing.T) {
	b := newBench(t, shell("echo bad >value.cfg"), fine, agenttest.Say("SUITE: sh tests/a_test.sh"), fine)
	b.write("value.cfg", "good")
	b.write("tests/a_test.sh", "grep good value.cfg")
	b.say("go")
	if end, _ := b.close(); end.Receipt.Verification != event.VerificationFailed {
		t.Error(end.Receipt)
	}
}

func TestInASessionTheUsersLaterEditDoesNotTakeAPassBack(t *testing.T) {
	b := newBench(t, writeFile("a.c", ""), fine).makeProject("true").attended().set(`permissions.allow=["exec_command"]`)
	b.say("go")
	b.write("a.c", "mine")
	if _, log := b.close(); lastReceipt(log).Verification != event.VerificationPassed {
		t.Error(lastReceipt(log))
	}
}
