package core_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/unstable"
)

func (b *bench) loaded() *unstable.Setup {
	b.Helper()
	setup, err := unstable.Load(b.Options)
	b.must(err)
	return setup
}

// saved runs a new session of one turn, and returns its ID.
func (b *bench) saved(message string, replies ...agenttest.Reply) string {
	b.Helper()
	b.model.Add(append(replies, agenttest.Say("Done."))...)
	b.Resume = ""
	b.say(message)
	b.close()
	return b.Resume
}

// stateOf returns the path of a session's entry in one of the state's folders.
func (b *bench) stateOf(folder, id string) string {
	return filepath.Join(string(b.loaded().StateDir()), folder, id)
}

func (b *bench) keeps(folder, id string) bool {
	_, err := os.Stat(b.stateOf(folder, id))
	return err == nil
}

func noted(records []event.Record, text string) bool {
	return slices.ContainsFunc(only[event.Note](records), func(n event.Note) bool { return strings.Contains(n.Text, text) })
}

// successor types a command, and returns the successor of the session that it ends.
func (b *bench) successor(command string) string {
	b.Helper()
	b.say(command)
	next, ok := b.session.Successor()
	if err := b.session.Submit(core.Prompt{Text: "too late"}); !ok || !errors.Is(err, store.ErrClosed) {
		b.Fatalf("after %s: successor %v, and a message got %v", command, ok, err)
	}
	b.close()
	return next
}

func TestSlashCommandsNameTheSuccessor(t *testing.T) {
	b := newBench(t).attended()
	first, second := b.saved("same title"), b.saved("same title")
	if next := b.successor("/new"); next != "" {
		t.Errorf("/new led to %q", next)
	}
	if next := b.successor("/resume " + first[:len(first)-2]); next != first {
		t.Errorf("/resume with a prefix led to %q", next)
	}
	b.Resume = ""
	b.picks(event.Choice{Selected: "same title (" + first + ")"})
	if next := b.successor("/resume"); next != first {
		t.Errorf("the picker led to %q", next)
	}

	b.Resume = second
	b.Resume = b.successor("/fork")
	b.model.Add(agenttest.Say("Forked."))
	b.say("more")
	b.close()
	if requests := b.model.Requests(); b.Resume == second || !requests[2].Extends(requests[1]) {
		t.Errorf("the fork %s of %s sent %+v", b.Resume, second, requests[2].Messages)
	}
}

func TestSessionStaysIfItsSuccessorCannotOpen(t *testing.T) {
	b := newBench(t).attended()
	held := b.saved("held")
	b.open()
	b.Resume = ""
	b.open()
	refused := func(command, want string) {
		if err := b.try(command); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", command, err, want)
		}
	}
	refused("/resume nonesuch", "no session")
	refused("/resume "+held, "open in another")
	refused("/fork", "nothing saved")
	b.picks()
	b.say("/resume")
	b.model.Add(agenttest.Reply{Text: "Still here.", Hook: func(context.Context) {
		if b.session.HandOver("") == nil {
			t.Error("the session was handed over during a turn")
		}
	}})
	b.say("work")
	if b.close(); len(b.model.Requests()) != 2 {
		t.Error("the session did not go on")
	}
}

func TestOnlySayingSomethingMakesASessionTheNewest(t *testing.T) {
	b := newBench(t)
	older, newer := b.saved("older"), b.saved("newer")
	for _, id := range []string{older, ""} {
		b.Resume = id
		b.say("/status")
		b.close()
	}
	if id, err := unstable.ArchiveOf(b.loaded()).Find(core.Latest); id != newer {
		t.Errorf("the newest is %q, %v; want %s", id, err, newer)
	}
}

func TestResumeAfterAKillEndsWhatWasOpen(t *testing.T) {
	b := newBench(t)
	b.saved("start", call("exec_command", "cmd", "sleep 600", "yield_time_ms", "1"))
	b.model.Add(agenttest.Say("One."), agenttest.Say("Two."))
	path := filepath.Join(b.stateOf("sessions", b.Resume), "events.jsonl")
	data, err := os.ReadFile(path)
	b.must(err)
	b.must(os.WriteFile(path, data[:strings.LastIndex(string(data), `"type":"reply"`)], 0o600))

	b.say("again")
	if sent := b.lastSent(); !strings.Contains(sent, `gone: session 1 ("sleep 600")`) || !strings.Contains(sent, "interrupted") {
		t.Errorf("sent %q", sent)
	}
	_, _ = b.session.Close()
	b.session = nil
	b.say("once more")
	_, records := b.close()
	if b.lastSent() != "once more" || len(only[event.Note](records)) != 2 || !noted(records, "damaged") || !noted(records, "No longer running") || len(only[event.SessionEnded](records)) != 3 {
		t.Errorf("sent %q, with the notes %v and the ends %v", b.lastSent(), only[event.Note](records), only[event.SessionEnded](records))
	}
}

func TestForkKeepsWhatItSharesUntilItIsDeletedToo(t *testing.T) {
	b := newBench(t)
	source, archive := b.saved("flood", shell("seq 100000; touch notes.md")), unstable.ArchiveOf(b.loaded())
	fork, err := archive.Fork(source)
	b.must(err)
	_, err = archive.Delete(source)
	b.must(err)
	if b.keeps("sessions", source) || !b.keeps("tool_outputs", source) || !b.keeps("snapshots", source) {
		t.Error("deleting the source should take its log, and leave what the fork needs")
	}

	b.Resume = fork
	b.model.Add(agenttest.Say("Here."))
	b.say("still there?")
	if _, err := archive.Delete(fork); !errors.Is(err, store.ErrInUse) {
		t.Errorf("deleting an open session: %v", err)
	}
	b.close()
	_, err = archive.Delete(fork)
	b.must(err)
	if b.keeps("sessions", fork) || b.keeps("tool_outputs", source) || b.keeps("snapshots", source) {
		t.Error("deleting the fork left something")
	}
}

func TestOldSpoolsGoButConversationsStay(t *testing.T) {
	const day = 24 * time.Hour
	b := newBench(t)
	spooled := func(age time.Duration, size int64) string {
		id := b.saved("task")
		file, then := filepath.Join(b.stateOf("tool_outputs", id), "out"), time.Now().Add(-age)
		b.must(errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, nil, 0o600), os.Truncate(file, size),
			os.Chtimes(file, then, then), os.Chtimes(filepath.Dir(file), then, then)))
		return id
	}
	recent, beyondRoom, old, open := spooled(2*day, 1), spooled(3*day, 1<<30), spooled(15*day, 1), spooled(15*day, 1)
	b.open()
	b.session = nil
	b.must(os.Remove(filepath.Join(b.loaded().Sources.Dirs.State, "spools-pruned")))
	b.saved("a day later")
	for id, want := range map[string]bool{recent: true, beyondRoom: false, old: false, open: true} {
		if b.keeps("tool_outputs", id) != want || !b.keeps("sessions", id) {
			t.Errorf("of %v, %s should keep its log, and its spools: %v", []string{recent, beyondRoom, old, open}, id, want)
		}
	}
}

func TestDeletingASessionTakesItsPlansAndTypedLines(t *testing.T) {
	b := newBench(t).attended()
	planned := func(line string) string {
		b.model.Add(proposal(planText))
		b.Resume = ""
		b.say(line)
		b.close()
		return b.Resume
	}
	kept, deleted := planned("/plan the first"), planned("/plan the second")
	_, err := unstable.ArchiveOf(b.loaded()).Delete(deleted)
	b.must(err)
	b.Resume = ""
	plans, _ := filepath.Glob(b.stateOf("plans", "*"))
	if typed := b.open().PastPrompts(); !slices.Equal(plans, []string{b.stateOf("plans", kept)}) || !slices.Equal(typed, []string{"/plan the first"}) {
		t.Errorf("left the plans %q and the lines %q", plans, typed)
	}
}

func TestOldSnapshotsOfAWorkspaceThatIsGoneArePruned(t *testing.T) {
	b, then := newBench(t), time.Now().AddDate(0, 0, -31)
	aged := func() (snapshot string) {
		b.Workspace = t.TempDir()
		found, _ := filepath.Glob(b.stateOf("snapshots", b.saved("task", shell("touch notes.md"))+"/*"))
		b.must(os.Chtimes(found[0], then, then))
		return found[0]
	}
	idle, orphaned := aged(), aged()
	b.must(os.RemoveAll(b.Workspace))
	b.Workspace = t.TempDir()
	b.must(os.Remove(filepath.Join(b.loaded().Sources.Dirs.State, "spools-pruned")))
	b.saved("a day later")
	for path, want := range map[string]bool{idle: true, orphaned: false} {
		if _, err := os.Stat(path); (err == nil) != want {
			t.Errorf("%s should be kept: %v", path, want)
		}
	}
}

// BenchmarkResume times a resume up to its first request. Each step has 1 KB of output.
func BenchmarkResume(b *testing.B) {
	for _, steps := range []int{200, 2000, 20_000} {
		b.Run(fmt.Sprint(steps), func(b *testing.B) {
			model := &timedModel{Model: agenttest.NewModel(), stop: b.StopTimer}
			model.About.Window = 1 << 30
			o := core.Options{Workspace: b.TempDir(), Env: []string{"HOME=" + b.TempDir()}, Model: model, Overrides: []string{"sandbox.mode=off"}}
			setup, err := unstable.Load(o)
			if err != nil {
				b.Fatal(err)
			}
			long := longSession(b, setup, steps)
			for b.Loop() {
				b.StopTimer()
				o.Resume, _ = unstable.ArchiveOf(setup).Fork(long)
				b.StartTimer()
				s, err := core.Open(b.Context(), o)
				if err != nil {
					b.Fatal(err)
				}
				end, _ := s.Run(b.Context(), core.Prompt{Text: "go on"})
				if _, err := s.Close(); err != nil || end.Final != "Done." {
					b.Fatal(end, err)
				}
				_, _ = unstable.ArchiveOf(setup).Delete(o.Resume)
				b.StartTimer()
			}
		})
	}
}

type timedModel struct {
	*agenttest.Model
	stop func()
}

func (m *timedModel) Stream(context.Context, llm.Request, func(event.Delta)) (event.Reply, error) {
	m.stop()
	return event.Reply{Stop: event.StopEnd, Parts: []event.Part{{Kind: event.PartText, Text: "Done."}}}, nil
}

func longSession(b *testing.B, setup *unstable.Setup, steps int) string {
	id := store.NewID()
	log, err := store.Folder(filepath.Join(string(setup.StateDir()), "sessions")).Create(id)
	if err != nil {
		b.Fatal(err)
	}
	_ = log.Append(event.SessionStarted{Format: event.FormatVersion, ID: id}, event.TurnStarted{}, event.UserMessage{Text: "work"})
	for i := range steps {
		command := fmt.Sprint("cat file", i)
		c := event.Call{ID: fmt.Sprint("call_", i), Name: "exec_command", Args: `{"cmd":"` + command + `"}`}
		_ = log.Append(event.TokenBudget{}, event.Reply{Parts: []event.Part{{Kind: event.PartCall, Call: c}}},
			event.CallAdmitted{CallID: c.ID, Tool: c.Name, Effect: event.Effect{Class: event.Inspection, Command: command}},
			event.CallFinished{CallID: c.ID, Tool: c.Name, Result: event.Result{
				Status: event.StatusSuccess, Output: strings.Repeat(fmt.Sprintf("\tif err := step(\"%05d\"); err != nil { return }\n", i), 21),
				Process: &event.Process{Command: command, ExitCode: new(0)},
			}})
	}
	if err := errors.Join(log.Append(event.TurnEnded{Outcome: event.Completed}, event.SessionEnded{}), log.Close()); err != nil {
		b.Fatal(err)
	}
	return id
}
