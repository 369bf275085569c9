package transcript

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/spool"
	"github.com/vtcode-go/vtcode/ui/pager"
	"github.com/vtcode-go/vtcode/ui/theme"
)

func shown(expanded bool, records ...event.Record) string {
	t := New(theme.New(theme.Mono, 0), nil)
	if expanded {
		t.Toggle()
	}
	for _, r := range records {
		t.Observe(event.Entry{Record: r})
	}
	return text(t)
}

func text(source pager.Source) string {
	var rows []string
	for i := range source.Len() {
		for _, row := range source.At(i).Rows(60) {
			rows = append(rows, strings.TrimRight(row.String(), " "))
		}
	}
	return strings.TrimPrefix(strings.Join(rows, "\n"), "\n")
}

func command(status event.Status, exit *int, output string) event.CallFinished {
	return event.CallFinished{Result: event.Result{Status: status, Output: output, Process: &event.Process{Command: "make", ExitCode: exit}}}
}

func TestOnlyAdjacentSuccessfulCommandsMerge(t *testing.T) {
	ok := command(event.StatusSuccess, new(0), "")
	for _, c := range []struct {
		between event.Record
		want    string
	}{
		{ok, "• Ran 4 commands: make · make · make · make"},
		{event.Reply{}, "• Ran 3 commands: make · make · make"},
		{event.Notice{Text: "go on"}, "• Ran 3 commands: make · make · make"},
		{event.Note{Text: "careful", Warning: true}, "• Ran 2 commands: make · make\n\n! careful\n\n• Ran make"},
		{command(event.StatusError, new(2), ""), "• Ran 2 commands: make · make\n• Ran make · exit 2\n• Ran make"},
		{command(event.StatusSuccess, nil, ""), "• Ran 2 commands: make · make\n• Started make · left running\n• Ran make"},
	} {
		if got := shown(false, ok, ok, c.between, ok); got != c.want {
			t.Errorf("%T gave\n%s", c.between, got)
		}
	}
}

func TestCompactModeClipsWhatExpandedModeShows(t *testing.T) {
	created := event.FileChange{Path: "a", Kind: event.FileAdded, Diff: "@@ -0,0 +1,100 @@\n" + strings.Repeat("+text\n", 100)}
	for mark, record := range map[string]event.Record{
		"… 94 earlier lines": command(event.StatusError, new(1), strings.Repeat("text\n", 100)),
		"… 60 more lines":    event.CallFinished{Result: event.Result{Status: event.StatusSuccess, Changes: []event.FileChange{created}}},
	} {
		if compact, expanded := shown(false, record), shown(true, record); !strings.Contains(compact, mark) || strings.Count(expanded, "text") != 100 {
			t.Errorf("compact:\n%s\nexpanded:\n%s", compact, expanded)
		}
	}
}

func TestTheUserSeesTheFactAndNotTheAdvice(t *testing.T) {
	undone := command(event.StatusSuccess, new(0), "")
	undone.Result.Process.Notes = []string{"The sandbox undid a change. Rerun with escalate."}
	failure := func(status event.Status, output string) event.CallFinished {
		return event.CallFinished{Title: "Read a", Result: event.Result{Status: status, Output: output}}
	}
	for want, call := range map[string]event.CallFinished{
		"• Ran make\n  The sandbox undid a change.":       undone,
		"• Read a · failed\n  │ a: there is no such file": failure(event.StatusError, "error: a: there is no such file; look for it with code_search"),
		"• Read a · denied\n  │ a rule forbids it.":       failure(event.StatusRejected, "a rule forbids it. Go on without it."),
		"• Ran make · ok cart 0.1s":                       command(event.StatusSuccess, new(0), "ok  \tcart\t0.1s\n"),
	} {
		if got := shown(false, call); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestGitsDiffIsDrawnAsADiff(t *testing.T) {
	got := shown(true, command(event.StatusSuccess, new(0), "diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -7 +7 @@\n-old\n+new\n"))
	if !strings.HasSuffix(got, "7 - old\n   7 + new") {
		t.Errorf("got\n%s", got)
	}
}

func TestCancelledReplyStaysOnScreen(t *testing.T) {
	if got := shown(false, event.Delta{Text: "Half a"}, event.TurnEnded{Outcome: event.Cancelled}); got != "  Half a\n\n■ Cancelled" {
		t.Errorf("got\n%s", got)
	}
}

func TestTrackerStandsInForItsCallAndAnUnchangedOneAddsNothing(t *testing.T) {
	update := []event.Record{
		event.CallAdmitted{CallID: "c"},
		event.TrackerUpdated{Title: "Release", Steps: []event.Step{{Text: "Tag", Status: event.StepPending}}},
		event.CallFinished{CallID: "c", Title: "Track Release", Result: event.Result{Status: event.StatusSuccess}},
	}
	if got := shown(false, append(update, update...)...); got != "• Release 0/1\n  ▶ Tag" {
		t.Errorf("got\n%s", got)
	}
}

func TestRewindCanReturnToTurnsThatAnEarlierOneUndid(t *testing.T) {
	var records []event.Record
	for _, text := range []string{"a", "b", "c", "d"} {
		records = append(records, event.TurnStarted{}, event.UserMessage{Text: text})
	}
	records = append(records, event.Rewound{Turn: 4}, event.TurnStarted{}, event.UserMessage{Text: "x"}, event.Rewound{Turn: 2}, event.Note{Text: "y"}, event.Rewound{Turn: 4})
	if got := shown(false, records...); !strings.HasPrefix(got, "› a\n\n› b\n\n› c\n\n─ Rewound") {
		t.Errorf("got\n%s", got)
	}
}

func TestFloodSaysOnceHowMuchThereWas(t *testing.T) {
	for _, status := range []event.Status{event.StatusSuccess, event.StatusError} {
		flood := command(status, new(0), strings.Repeat("text\n", 100))
		flood.Result.Header = "exit_code: 0\n" + spool.Preview{Path: "out", Size: 200_000_000}.Header()
		for _, expanded := range []bool{false, true} {
			if got := shown(expanded, flood); strings.Count(got, "200 MB") != 1 || strings.Contains(got, "line") {
				t.Errorf("got\n%s", got)
			}
		}
	}
}

// call returns the records of a command that succeeds, with what it changed on disk.
func call(text string, class event.Class, changes ...event.FileChange) []event.Record {
	end := command(event.StatusSuccess, new(0), "")
	end.CallID, end.Result.Process.Command = text, text
	return []event.Record{
		event.CallAdmitted{CallID: text, Effect: event.Effect{Class: class, Command: text}},
		event.FilesChanged{CallID: text, Changes: changes}, end,
	}
}

func edit(path string) event.FileChange {
	return event.FileChange{Path: path, Kind: event.FileUpdated, Added: 1, Removed: 1, Diff: "@@ -1 +1 @@\n-a\n+b\n"}
}

func TestCommandThatMayChangeThingsKeepsItsRowAndShowsItsChanges(t *testing.T) {
	got := shown(false, slices.Concat(
		call("ls", event.Inspection), call("pwd", event.Inspection), call("git push", event.Mutation),
		call("rm -rf old", event.Mutation, event.FileChange{Path: "old/a", Kind: event.FileDeleted, Removed: 1, Diff: "@@ -1 +0,0 @@\n-a\n"}),
		call("sed", event.Mutation, edit("notes")), call("ls", event.Inspection),
	)...)
	const want = `• Ran 2 commands: ls · pwd
• Ran git push
• Ran rm -rf old
• Deleted old/a (-1)
• Ran sed

• Edited notes (+1 -1)
   1 - a
   1 + b

• Ran ls`
	if got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestEachChangeIsShownOnce(t *testing.T) {
	reported := event.CallFinished{CallID: "c", Result: event.Result{Status: event.StatusSuccess, Changes: []event.FileChange{edit("notes")}}}
	found := func(callID string) event.Record {
		return event.FilesChanged{CallID: callID, Changes: []event.FileChange{edit("notes")}}
	}
	for name, records := range map[string][]event.Record{
		"an edit tool's":    {event.CallAdmitted{CallID: "c"}, found("c"), reported},
		"another program's": {reported, found("")},
		"a subagent's":      {found("agent_1/c")},
		"a rewound one":     {found(""), event.FilesRestored{}, found("")},
	} {
		if got := shown(false, records...); strings.Count(got, "Edited notes") != 1 || !strings.Contains(got, "1 + b") {
			t.Errorf("%s gave\n%s", name, got)
		}
	}
}

func TestManyDeletionsAreListedAsDeletions(t *testing.T) {
	changes := slices.Repeat([]event.FileChange{{Path: "old", Kind: event.FileDeleted}}, 2000)
	got := shown(false, call("rm", event.Mutation, changes...)...)
	if !strings.Contains(got, "• Deleted 2000 files\n") || !strings.HasSuffix(got, "… 1990 more files (Ctrl+T)") {
		t.Errorf("got\n%s", got)
	}
}

func TestAdviceForTheModelStaysOffTheScreen(t *testing.T) {
	for advise, want := range map[bool]string{true: "• Ran make · exit 1\n  The sandbox has no network.", false: "• Ran make · exit 1"} {
		failure := command(event.StatusError, new(1), "")
		failure.Result.Diagnosis, failure.Result.Advise = "The sandbox has no network. Rerun with escalate.", advise
		if got := shown(true, failure); got != want {
			t.Errorf("got\n%s", got)
		}
	}
}

func TestReasoningFoldsToALine(t *testing.T) {
	const thought = "**Reading the cart**\n\nIt subtracts."
	for _, record := range []event.Record{
		event.Delta{Reasoning: true, Text: thought}, event.Reply{Parts: []event.Part{{Kind: event.PartReasoning, Text: thought}}},
	} {
		if compact, expanded := shown(false, record), shown(true, record); compact != "• Thought: Reading the cart …" || !strings.Contains(expanded, "It subtracts.") {
			t.Errorf("compact:\n%s\nexpanded:\n%s", compact, expanded)
		}
	}
}

func TestTurnsAndSubagentsShowWhatTheyTook(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		transcript := New(theme.New(theme.Mono, 0), nil)
		after := func(d time.Duration, want string, records ...event.Record) {
			t.Helper()
			time.Sleep(d)
			for _, r := range records {
				transcript.Observe(event.Entry{Time: time.Now(), Record: r})
			}
			if got := text(transcript); got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
		}
		job := event.Job{ID: "agent_1", Title: "explore: find it", Foreground: true, Subagent: event.Subagent{Type: "explore"}}
		after(0, "• Subagent explore: find it", event.TurnStarted{},
			event.CallAdmitted{CallID: "c", Effect: event.Effect{Title: "Delegate to explore: find it"}}, event.JobStarted{Job: job})
		after(3*time.Second, "• Subagent explore: find it · 3s · 1.5K tokens\n  │ Read b",
			event.Spent{Purpose: "subagent agent_1", Usage: event.Usage{Input: 1400, Output: 100}}, event.CallProgress{CallID: "c", Tail: "Read a\nRead b"})
		job.Status = event.JobCompleted
		after(time.Second, "• Subagent explore: find it · completed · 4s · 1.5K tokens\n\n  Took 4s",
			event.JobEnded{Job: job}, event.CallFinished{CallID: "c", Title: "Delegate to explore: find it"},
			event.Receipt{Verification: event.NotNeeded}, event.TurnEnded{Outcome: event.Completed})
	})
}
