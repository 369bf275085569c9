//go:build unix

package core_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
	"github.com/vtcode-go/vtcode/core/sandbox"
	"github.com/vtcode-go/vtcode/core/unstable"
)

// expectChanges compares each FilesChanged, spelt as "CALL: KIND PATH, ... [unknown]".
func (b *bench) expectChanges(records []event.Record, want ...string) {
	b.Helper()
	var got []string
	for _, r := range only[event.FilesChanged](records) {
		words := []string{r.CallID + ":"}
		for _, c := range r.Changes {
			words = append(words, string(c.Kind), c.Path)
		}
		if r.Unknown {
			words = append(words, "[unknown]")
		}
		got = append(got, strings.Join(words, " "))
	}
	if !slices.Equal(got, want) {
		b.Errorf("changes:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func (b *bench) setup() *unstable.Setup {
	setup, err := unstable.Load(b.Options)
	b.must(err)
	return setup
}

func TestChangesAreJudgedByWhatHappenedOnDisk(t *testing.T) {
	b := newBench(t).set(gateOff)
	b.write("Makefile", "test:\n\ttouch report\nlint:\n\techo >>a.c\n")
	b.write(".gitignore", "*.log\n")
	b.write("a.c", "")
	b.model.Add(
		shell("echo x >>a.c; exit 1"), shell("touch a.c"), shell("echo >README.md; echo >a.log"),
		writeFile("b.log", "x"), writeFile("d/b.c", "x"),
		after(func() { b.write("mine.c", "") }, shell("make test")), shell("make lint"),
		shell("rm Makefile"), writeFile("c.c", "y"), agenttest.Say("Done."))
	b.say("go")
	_, records := b.close()
	b.expectChanges(records,
		"call_1: update a.c", "call_3: add README.md", "call_4: add b.log", "call_5: add d/b.c",
		"call_6: add report", "call_7: update a.c",
		"call_8: delete Makefile", "call_9: add c.c")
}

func TestIgnoringAFileDoesNotHideItsChanges(t *testing.T) {
	for _, ignore := range []agenttest.Reply{writeFile(".gitignore", "*.c\n"), shell("echo '*.c' >.gitignore")} {
		b := newBench(t).set(gateOff)
		b.write("Makefile", "test:\n\techo >>a.c\n")
		b.model.Add(writeFile("a.c", "good"), ignore, call("edit_file", "path", "a.c", "old_string", "good", "new_string", "bad"),
			shell("echo worse >a.c"), shell("make test"), agenttest.Say("Done."))
		b.say("go")
		_, records := b.close()
		b.expectChanges(records, "call_1: add a.c", "call_2: add .gitignore",
			"call_3: update a.c", "call_4: update a.c")
	}
}

func TestInspectionsLeaveNoCopies(t *testing.T) {
	b := newBench(t, shell("ls"), call("read_file", "path", "a.c"), agenttest.Say("Done."))
	b.write("a.c", "")
	b.say("go")
	b.close()
	if _, err := os.Stat(filepath.Join(string(b.setup().StateDir()), "snapshots")); err == nil {
		t.Error("the store of snapshots remains")
	}
}

func TestLateChangesAreFoundBeforeTheTurnEnds(t *testing.T) {
	for _, tc := range []struct {
		name     string
		attended bool
		command  agenttest.Reply
		want     []string
	}{
		{"unattended", false, shell("sh -c true; mkdir d"), []string{": add late.c"}},
		{"attended, with nothing left running", true, shell("mkdir d & wait"), nil},
		{"attended, with a detached process", true, shell(`sh -c "sleep 600 >/dev/null 2>&1 &"`), []string{": add late.c"}},
		{"attended, with a session", true, call("exec_command", "cmd", "sh -c 'exec sleep 600'", "yield_time_ms", "1"), []string{": add late.c"}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			b := newBench(t).set(gateOff)
			if tc.attended {
				b.attended().respond(approve)
			}
			b.model.Add(tc.command, after(func() { b.write("late.c", "") }, agenttest.Say("Done.")))
			b.say("go")
			if preview, err := b.session.PreviewRewind(1); err != nil || len(preview.Conflicts) != len(tc.want) {
				t.Errorf("a late change needs confirming: %+v, %v", preview, err)
			}
			end, records := b.close()
			b.expectChanges(records, tc.want...)
			if len(end.Receipt.ChangedFiles) != len(tc.want) {
				t.Errorf("receipt: %s", end.Receipt)
			}
		})
	}
}

func approve(r event.Record) core.Input {
	if asked, ok := r.(event.ApprovalRequested); ok {
		return core.Answer{CallID: asked.CallID, Decision: event.AllowOnce}
	}
	return nil
}

func TestTypingIntoACommandIsWatched(t *testing.T) {
	b := newBench(t, call("exec_command", "cmd", "read name; echo >$name", "tty", "true", "yield_time_ms", "1"),
		call("write_stdin", "session_id", "1", "chars", "a.c\n", "action", "wait"), agenttest.Say("Done.")).set(gateOff)
	b.say("go")
	_, records := b.close()
	b.expectChanges(records, "call_2: add a.c")
}

// The state folder, copied while a command runs, is what a kill would leave.
func TestACallWhoseResultWasNeverSavedStillNeedsACheck(t *testing.T) {
	for _, change := range []agenttest.Reply{shell("echo bad >a.c"), call("edit_file", "path", "a.c", "old_string", "good", "new_string", "bad")} {
		b := newBench(t, change, alwaysDone).set(gateOff)
		b.write("a.c", "good")
		b.write("Makefile", "test:\n\tgrep good a.c\n")
		b.say("go")
		path := b.session.Thread().LogPath
		b.close()
		// The log ends as a full disk would leave it.
		log, err := os.ReadFile(path)
		b.must(err)
		admitted := bytes.Index(log, []byte(`"call_admitted"`))
		b.must(os.Truncate(path, int64(admitted+bytes.IndexByte(log[admitted:], '\n')+1)))

		b.set("agent.harness.verification.enabled=true").say("continue")
		if end, _ := b.close(); end.ExitCode != event.ExitBlocked || end.Receipt.Verification != event.VerificationFailed {
			t.Errorf("after %s: %+v", change.Calls[0].Name, end)
		}
	}
}

func TestResumeFindsWhatAKilledCommandChanged(t *testing.T) {
	b := newBench(t).set(gateOff)
	b.write("a.c", "old")
	b.killDuring("echo new >a.c")

	b.open()
	b.rewind(unstable.Rewind{Turn: 1, Files: true, Overwrite: []string{"a.c"}})
	_, records := b.close()
	b.expectChanges(records, ": update a.c", ": update a.c")
	b.holds("a.c", "old")
}

func TestWhatTheSandboxFindsDuringAGitCallIsTold(t *testing.T) {
	b := newBench(t, shell("sleep 600 >/dev/null 2>&1 &"), agenttest.Say("Done.")).attended().set("sandbox.mode=workspace-write")
	b.needSandbox()
	b.say("go")
	b.write("vtcode.toml", "")
	b.session.Repo(t.Context())
	if _, records := b.close(); !strings.Contains(fmt.Sprint(only[event.Note](records)), "vtcode.toml, which is protected") {
		t.Errorf("the notes are %v", only[event.Note](records))
	}
}

func TestASandboxedCommandSeesOnlyTheTokensThatArePassed(t *testing.T) {
	b := newBench(t, shell(`echo "${#GH_TOKEN} ${#NPM_TOKEN} $NPM_TOKEN"`), fine).attended().set("sandbox.mode=workspace-write", `sandbox.pass_env=["NPM_TOKEN"]`)
	b.needSandbox()
	b.Env = append(b.Env, "GH_TOKEN=withheld-value", "NPM_TOKEN=passed-value")
	b.say("go")
	if sent := b.lastSent(); !strings.Contains(sent, "0 12 [redacted key]") {
		t.Errorf("sent %s", sent)
	}
	if system := b.model.Requests()[0].System; !strings.Contains(system, "find them empty: GH_TOKEN.") {
		t.Errorf("the system prompt is %s", system)
	}
}

func (b *bench) needSandbox() {
	box := sandbox.New(sandbox.NewLimits(b.setup().SandboxConfig()))
	if b.must(box.Close()); !box.Report().Enforced {
		testenv.Missing(b.T, "a sandbox")
	}
}
