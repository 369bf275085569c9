//go:build unix

package core_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/unstable"
)

func (b *bench) rewind(r unstable.Rewind) {
	b.Helper()
	_, err := b.session.Rewind(r)
	b.must(err)
}

// twoTurns returns a closed session whose turns made a.c 1 and then 2.
func twoTurns(t *testing.T, settings ...string) *bench {
	b := newBench(t, shell("printf 1 >a.c"), agenttest.Say("One."),
		shell("printf 2 >a.c; mkdir d; echo >d/b.c"), writeFile("x.log", "x"), agenttest.Say("Two.")).set(settings...)
	b.write("a.c", "0")
	b.write(".gitignore", "*.log")
	b.say("first")
	b.say("second")
	b.close()
	return b
}

func TestRewindRestoresFilesAfterARestart(t *testing.T) {
	b := twoTurns(t)
	b.write("mine.c", "mine")
	points := b.open().Checkpoints()
	if len(points) != 2 || points[1].Message != "second" || fmt.Sprint(points[1].Files) != "[a.c d/b.c x.log]" || !points[0].Restorable {
		t.Errorf("checkpoints: %+v", points)
	}
	preview, err := b.session.PreviewRewind(2)
	if err != nil || len(preview.Changes) != 3 || !strings.Contains(preview.Changes[0].Diff, "+1") || preview.Conflicts != nil {
		t.Errorf("preview: %+v, %v", preview, err)
	}
	b.rewind(unstable.Rewind{Turn: 2, Files: true})
	b.holds("a.c", "1", "x.log", "(missing)", "mine.c", "mine")
	if _, err := os.Stat(filepath.Join(b.Workspace, "d")); err == nil {
		t.Error("the agent's folder is still there")
	}
	b.rewind(unstable.Rewind{Turn: unstable.UndoRestore, Files: true})
	b.holds("a.c", "2", "x.log", "x", "d/b.c", "\n")
	b.rewind(unstable.Rewind{Turn: 1, Files: true, Conversation: true})
	b.holds("a.c", "0")
	if points = b.session.Checkpoints(); !points[0].Rewound || len(points[1].Files) != 3 {
		t.Errorf("checkpoints: %+v", points)
	}
	_, records := b.close()
	if changes := only[event.FilesChanged](records); len(changes) != 6 {
		t.Errorf("a restore was not recorded: %+v", changes)
	}
}

func TestRewindThatCannotBeDoneChangesNothing(t *testing.T) {
	for name, tc := range map[string]struct {
		setting string
		turn    int
		spoil   func(*bench)
	}{
		"unknown turn": {gateOff, 3, func(*bench) {}},
		"conflict":     {gateOff, 1, func(b *bench) { b.write("d/b.c", "mine") }},
		"removed":      {gateOff, 1, func(b *bench) { b.must(os.RemoveAll(filepath.Join(string(b.setup().StateDir()), "snapshots"))) }},
		"pruned":       {"agent.checkpointing.max_snapshots=1", 1, func(*bench) {}},
		"off":          {"agent.checkpointing.enabled=false", 2, func(*bench) {}},
	} {
		t.Run(name, func(t *testing.T) {
			b := twoTurns(t, tc.setting)
			tc.spoil(b)
			if _, err := b.open().Rewind(unstable.Rewind{Turn: tc.turn, Files: true, Conversation: true}); err == nil {
				t.Error("no error")
			}
			b.holds("a.c", "2", "x.log", "x")
			if _, records := b.close(); only[event.Rewound](records) != nil {
				t.Error("the conversation was rewound")
			}
		})
	}
}

func TestModelSeesWhatARewindLeaves(t *testing.T) {
	for _, conversation := range []bool{true, false} {
		b := twoTurns(t)
		b.model.Add(agenttest.Say("Three."))
		b.open()
		b.rewind(unstable.Rewind{Turn: 2, Files: true, Conversation: conversation})
		b.say("third")
		requests := b.model.Requests()
		sent := fmt.Sprint(requests[len(requests)-1].Messages)
		if !strings.Contains(sent, "One.") || strings.Contains(sent, "Two.") == conversation || strings.Contains(sent, "put these files back") == conversation {
			t.Errorf("conversation %v: sent %s", conversation, sent)
		}
		b.close()
	}
}

func TestUndoBringsTheConversationBackAfterARestart(t *testing.T) {
	b := twoTurns(t)
	undo := unstable.Rewind{Turn: unstable.UndoRestore, Files: true, Conversation: true}
	if _, err := b.open().Rewind(undo); err == nil {
		t.Error("there was nothing to undo, and no error")
	}
	b.rewind(unstable.Rewind{Turn: 2, Files: true, Conversation: true})
	b.model.Add(agenttest.Say("Astray."))
	b.say("by mistake")
	b.close()
	b.open()
	b.rewind(undo)
	b.holds("a.c", "2")
	b.model.Add(agenttest.Say("Three."))
	b.say("third")
	requests := b.model.Requests()
	if last := requests[len(requests)-1]; !last.Extends(requests[len(requests)-3]) || !strings.Contains(fmt.Sprint(last.Messages), "Two.") {
		t.Errorf("sent %v", last.Messages)
	}
	if points := b.session.Checkpoints(); points[1].Rewound || !points[2].Rewound {
		t.Errorf("checkpoints: %+v", points)
	}
}

func TestRewindIsRefusedDuringATurn(t *testing.T) {
	b := newBench(t)
	b.model.Add(after(func() {
		if _, err := b.session.Rewind(unstable.Rewind{Turn: 1, Conversation: true}); err == nil {
			t.Error("no error")
		}
	}, agenttest.Say("Done.")))
	b.say("go")
}

func TestRestoreIsNotPutDownToARunningCommand(t *testing.T) {
	b := newBench(t, started("sh -c 'exec sleep 600'"), fine, shell("echo >a.c"), fine, fine)
	b.say("first")
	b.say("second")
	b.rewind(unstable.Rewind{Turn: 2, Files: true})
	b.say("third")
	_, records := b.close()
	b.expectChanges(records, "call_2: add a.c", ": delete a.c")
}

// answering returns a responder that approves calls, and makes choices by question ID.
func answering(choices map[string]string) func(event.Record) core.Input {
	return func(r event.Record) core.Input {
		if asked, ok := r.(event.QuestionAsked); ok {
			id := asked.Questions[0].ID
			return core.Choices{ID: asked.ID, Answers: map[string]event.Choice{id: {Selected: choices[id]}}}
		}
		return approve(r)
	}
}

func TestRewindStopsWhatTheRewoundTurnsLeftRunning(t *testing.T) {
	for _, typed := range []bool{true, false} {
		b := newBench(t, started("sleep 600"), fine,
			started("trap 'echo last >a.c; exit' TERM; echo >a.c; echo $$ >../job; sleep 600 & wait"),
			shell("exec 3<>../held; sleep 600 >/dev/null 2>&1 &"), started("tail -f /dev/null"), fine).attended()
		b.fifo("../held")
		b.respond(answering(map[string]string{"scope": "Conversation and files", "conflicts": "Overwrite them"}))
		b.say("first")
		b.say("second")
		jobGone := b.process("../job")
		if typed {
			b.say("/rewind 2")
		} else {
			b.rewind(unstable.Rewind{Turn: 2, Files: true, Conversation: true, Overwrite: []string{"a.c"}})
		}
		jobGone()
		if _, err := os.OpenFile(filepath.Join(b.Workspace, "../held"), os.O_WRONLY|syscall.O_NONBLOCK, 0); err == nil {
			t.Error("the daemon still reads its pipe")
		}
		b.holds("a.c", "(missing)")
		if jobs := b.session.Jobs(); jobs[0].Status != event.JobRunning || jobs[1].Status != event.JobStopped || jobs[2].Status != event.JobStopped {
			t.Errorf("jobs: %v", jobs)
		}
		_, log := b.close()
		_, listed, _ := strings.Cut(fmt.Sprint(only[event.QuestionAsked](log)), "will be stopped")
		if turns(log) != "uu" || typed && (strings.Contains(listed, "job 1") || !strings.Contains(listed, "job 3: tail -f /dev/null\nprocesses")) {
			t.Errorf("turns %s, and listed %s", turns(log), listed)
		}
	}
}

func TestRewindSaysWhatBecameOfEachFile(t *testing.T) {
	b := newBench(t, shell("echo >a.c; echo >b.c; echo >c.c; rm d.c"), fine).attended()
	b.write("a.c", "")
	b.write("d.c", "")
	b.respond(answering(map[string]string{"scope": "Files only", "conflicts": "Keep them"}))
	b.say("first")
	b.write("b.c", "mine")
	b.say("/rewind 1")
	if _, log := b.close(); !strings.Contains(fmt.Sprint(only[event.Note](log)), "Restored a.c, d.c. Removed c.c. Kept b.c.") {
		t.Error(only[event.Note](log))
	}
}

func TestRewindCommandAsks(t *testing.T) {
	for _, tc := range []struct {
		line    string
		answers []string
		a, b    string
		rewound int
	}{
		{"/rewind", []string{"2: second", "Conversation and files", "Keep them"}, "1", "mine", 1},
		{"/rewind 1", []string{"Files only", "Overwrite them"}, "0", "(missing)", 0},
		{"/rewind 1", []string{"Conversation only"}, "2", "mine", 1},
		{"/rewind 1", []string{"Conversation and files", ""}, "2", "mine", 0},
		{"/rewind 1", []string{"Cancel"}, "2", "mine", 0},
		{"/rewind 9", nil, "2", "mine", 0},
		{"/rewind undo", nil, "2", "mine", 0},
	} {
		t.Run(fmt.Sprint(tc.line, tc.answers), func(t *testing.T) {
			b, answers := twoTurns(t).attended(), tc.answers
			b.write("d/b.c", "mine")
			b.respond(func(r event.Record) core.Input {
				asked, ok := r.(event.QuestionAsked)
				if !ok {
					return nil
				}
				q, answer := asked.Questions[0], answers[0]
				if answers = answers[1:]; answer != "" && !slices.ContainsFunc(q.Options, func(o event.Option) bool { return o.Label == answer }) {
					t.Errorf("%q is not on offer in %+v", answer, q)
				}
				return core.Choices{ID: asked.ID, Answers: map[string]event.Choice{q.ID: {Selected: answer}}}
			})
			b.say(tc.line)
			b.holds("a.c", tc.a, "d/b.c", tc.b)
			if _, records := b.close(); len(only[event.Rewound](records)) != tc.rewound || len(only[event.QuestionAsked](records)) != len(tc.answers) {
				t.Errorf("records: %+v", records)
			}
		})
	}
}

func TestUnsavedSessionLeavesNoSnapshots(t *testing.T) {
	b := twoTurns(t, "history.persistence=none")
	if left, _ := os.ReadDir(filepath.Join(string(b.setup().StateDir()), "snapshots")); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestAnEditDuringACheckNeedsConfirming(t *testing.T) {
	b := newBench(t, shell("make test"), agenttest.Say("It passes."))
	b.write("Makefile", "test:\n\techo mine >notes.md\n")
	b.say("run the tests")
	if preview, err := b.session.PreviewRewind(1); err != nil || !slices.Equal(preview.Conflicts, []string{"notes.md"}) {
		t.Errorf("preview: %+v, %v", preview, err)
	}
}

func TestRewindQuestionShowsTheDiffsThatFit(t *testing.T) {
	b := newBench(t, shell("echo 1 >a.c; seq 100000 >b.c; echo 1 >c.c"), agenttest.Say("One."))
	b.say("first")
	b.close()
	b.attended().respond(func(r event.Record) core.Input {
		if asked, ok := r.(event.QuestionAsked); ok {
			return core.Choices{ID: asked.ID}
		}
		return nil
	})
	b.say("/rewind 1")
	_, records := b.close()
	changes := only[event.QuestionAsked](records)[0].Changes
	if len(changes) != 3 || !strings.Contains(changes[0].Diff, "-1") || changes[1].Diff != "" || changes[1].Removed != 100000 || changes[2].Diff == "" {
		t.Errorf("the question shows %.500s", fmt.Sprint(changes))
	}
}

func TestRewindSaysWhatIsTooLargeToRestore(t *testing.T) {
	b := newBench(t, shell("rm data; echo >a.c"), agenttest.Say("One.")).attended().set(gateOff)
	b.write("data", "")
	b.must(os.Truncate(filepath.Join(b.Workspace, "data"), 65<<20))
	b.respond(answering(map[string]string{"scope": "Files only"}))
	b.say("first")
	b.say("/rewind 1")
	b.holds("a.c", "(missing)")
	_, records := b.close()
	if said := fmt.Sprint(records); !strings.Contains(said, "data  (no copy was kept: over 64 MiB") || !strings.Contains(said, "could not be restored: data") {
		t.Errorf("said %s", said)
	}
	b.mentions(only[event.Receipt](records)[0].String(), "Changed a.c, data · No undo for data · ")
}
