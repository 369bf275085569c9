//go:build unix

package core_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/unstable"
)

// fifo makes a FIFO, and returns the function that lets its reader go on.
func (b *bench) fifo(name string) (open func()) {
	path := filepath.Join(b.Workspace, name)
	b.must(syscall.Mkfifo(path, 0o600))
	return func() { b.must(os.WriteFile(path, []byte("through\n"), 0o600)) }
}

// process waits for a file to hold a process's ID, and returns a check that it has gone.
func (b *bench) process(name string) (gone func()) {
	for ; ; runtime.Gosched() {
		if pid, err := strconv.Atoi(strings.TrimSpace(b.read(name))); err == nil {
			return func() {
				if syscall.Kill(pid, 0) == nil {
					b.Errorf("process %d lives on", pid)
				}
			}
		}
	}
}

func (b *bench) awaitJob(id string) event.Job {
	return awaitRecord(b, func(j event.JobEnded) bool { return j.ID == id }).Job
}

func (b *bench) awaitFinal(final string) {
	await(b, func(end event.TurnEnded) bool { return end.Final == final })
}

// turns spells a log's turns: u for the user's, and a for those that vtcode started.
func turns(log []event.Record) (spelt string) {
	for _, turn := range only[event.TurnStarted](log) {
		spelt += map[bool]string{false: "u", true: "a"}[turn.Auto]
	}
	return spelt
}

func jobBench(t *testing.T) *bench {
	b := newBench(t).attended()
	b.respond(approve)
	return b
}

func TestNoticesWaitForQueuedInputAndShareATurn(t *testing.T) {
	b, l := jobBench(t), newLatch()
	open := b.fifo("../gate")
	b.play(cast{
		"go":   {started("cat ../gate; exit 3"), spawn("work", "background", "true"), l.hold(fine)},
		"work": {agenttest.Say("Found it.")},
		"next": {
			b.told(fine, "!Background work"),
			b.told(agenttest.Say("Noted."), "Command 1 failed with exit code 3: cat ../gate; exit 3\nthrough", "Subagent agent_1 completed", "Found it."),
		},
	})
	b.must(b.session.Submit(core.Prompt{Text: "go"}))
	<-l.reached
	open()
	b.awaitJob("1")
	b.awaitJob("agent_1")
	b.must(b.session.Submit(core.Prompt{Text: "next"}))
	close(l.open)
	b.awaitFinal("Noted.")
	if _, log := b.close(); turns(log) != "uua" {
		t.Error(turns(log))
	}
}

func TestBackgroundWorkWakesAnIdleSessionAndReachesTheReceipt(t *testing.T) {
	b, l := jobBench(t), newLatch()
	b.makeProject("test -f a.c")
	b.play(cast{
		"go":   {spawn("edit", "background", "true"), fine, agenttest.Say("Noted.")},
		"edit": {l.hold(writeFile("a.c", "")), fine},
	}).say("go")
	close(l.open)
	b.awaitFinal("Noted.")
	_, log := b.close()
	want := "[No files changed · no check needed Changed a.c · make test passed (Makefile)]"
	if got := fmt.Sprint(only[event.Receipt](log)); got != want || turns(log) != "ua" {
		t.Error(got, turns(log))
	}
}

func TestRewindWaitsForASubagentButNotForAServer(t *testing.T) {
	b, l := jobBench(t), newLatch()
	b.fifo("../gate")
	b.play(cast{"go": {started("cat ../gate"), spawn("work", "background", "true"), l.behind(fine)}, "work": {l.hold(fine)}}).say("go")
	if err := b.try("/rewind"); !strings.Contains(fmt.Sprint(err), "/jobs stop agent_1") {
		t.Fatalf("with a subagent running: %v", err)
	}
	b.must(b.session.Submit(core.StopJob{ID: "agent_1", Kill: true}))
	b.awaitJob("agent_1")
	_, err := b.session.Rewind(unstable.Rewind{Turn: 1, Conversation: true})
	b.must(err)
	b.close()
}

func TestSomeEndsStartNoTurn(t *testing.T) {
	t.Run("seen by the model", func(t *testing.T) {
		b := jobBench(t)
		b.play(cast{"work": {fine}, "go": {
			started("cat ../gate"), after(b.fifo("../gate"), call("write_stdin", "session_id", "1", "action", "wait")),
			spawn("work", "background", "true"), call("agent", "action", "wait", "id", "agent_1"), after(func() { b.awaitJob("1") }, fine),
		}}).say("go")
		b.close()
	})
	t.Run("unattended", func(t *testing.T) {
		b := newBench(t)
		open := b.fifo("../gate")
		b.model.Add(started("cat ../gate"), after(func() { open(); b.awaitJob("1") }, fine))
		b.say("go")
		b.close()
	})
	t.Run("run by the user", func(t *testing.T) {
		b := jobBench(t)
		open := b.fifo("../gate")
		b.must(b.session.Submit(core.Typed{Text: "!cat ../gate"}))
		awaitRecord[event.CallAdmitted](b, nil)
		b.must(b.session.Submit(core.Background{}))
		open()
		b.model.Add(b.told(fine, "!Background work"))
		await(b, func(event.CallFinished) bool { return true })
		b.say("go")
		if _, log := b.close(); turns(log) != "u" {
			t.Error(turns(log))
		}
	})
}

func TestCommandsMoveToTheBackgroundAndCanBeEnded(t *testing.T) {
	b := jobBench(t)
	if b.session.Submit(core.Background{}) == nil || b.session.Submit(core.StopJob{ID: "1"}) == nil {
		t.Error("nothing is running")
	}
	scripts := []string{`trap "exit 0" TERM; echo one; echo $$ >../pid1; sleep 600 & wait`, `trap "" TERM; echo $$ >../pid2; sleep 600`, "sleep 600", "sleep 601"}
	b.model.Add(shell(scripts[0]), b.told(shell(scripts[1]), "session_id: 1", "moved it"), shell(scripts[2]), shell(scripts[3]))
	b.must(b.session.Submit(core.Prompt{Text: "go"}))
	for i, script := range scripts {
		await(b, func(c event.CallAdmitted) bool { return c.Effect.Command == script })
		if err := b.session.Submit(core.Background{}); (err != nil) != (i == 3) {
			t.Fatalf("moving command %d: %v", i+1, err)
		}
	}
	b.say("/stop")
	gone := []func(){b.process("../pid1"), b.process("../pid2")}
	for b.session.Jobs()[0].Output != "one" {
		runtime.Gosched()
	}
	b.must(b.session.Submit(core.StopJob{ID: "1"}))
	b.say("/jobs kill 2")
	if one, two := b.awaitJob("1"), b.awaitJob("2"); *one.ExitCode != 0 || !strings.HasPrefix(one.Output, "one") || *two.ExitCode != 137 {
		t.Errorf("%#v, %#v", one, two)
	}
	gone[0]()
	gone[1]()
	b.say("/jobs")
	if _, log := b.close(); !noted(log, "Command 2 stopped") || !noted(log, "Command 3 running: sleep 600") || turns(log) != "u" {
		t.Error(only[event.Note](log), turns(log))
	}
}

func TestASilentDaemonsChangesCountAndTheUsersLaterOnesDoNot(t *testing.T) {
	for _, mode := range []string{"off", "workspace-write"} {
		t.Run(mode, func(t *testing.T) {
			b := newBench(t).attended().set("sandbox.mode=" + mode)
			b.write("daemon", "(cat gate; touch late.c) >/dev/null 2>&1 &\n")
			open := b.fifo("gate")
			b.model.Add(shell("sh daemon"), fine, shell("mkdir d"), fine)
			b.respond(approve)
			b.say("go")
			open()
			awaitRecord[event.FilesChanged](b, nil)
			b.write("mine.c", "")
			b.say("again")
			_, log := b.close()
			b.expectChanges(log, ": add late.c")
		})
	}
}

func TestAResumedSessionSaysWhichSubagentsAreGone(t *testing.T) {
	b, l := newBench(t).attended(), newLatch()
	b.play(cast{
		"go": {spawn("work", "background", "true"), l.behind(fine)}, "work": {l.hold(fine)},
		"next": {b.told(fine, `gone: subagent agent_1 ("work")`)},
	}).say("go")
	b.close()
	b.say("next")
	if _, log := b.close(); !strings.Contains(fmt.Sprint(only[event.Note](log)), "No longer running") {
		t.Errorf("the notes are %v", only[event.Note](log))
	}
}
