package export_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/log/export"
)

func log(records ...event.Record) (entries []event.Entry) {
	for _, r := range records {
		entries = append(entries, event.Entry{Record: r})
	}
	return entries
}

func says(text string, more ...event.Part) event.Reply {
	return event.Reply{Parts: append(more, event.Part{Kind: event.PartText, Text: text}), Usage: event.Usage{Input: 10}}
}

func rewoundSession() []event.Entry {
	return log(
		event.TurnStarted{}, event.UserMessage{Text: "ask\n```"}, says("Looking.", event.Part{Kind: event.PartCall}),
		event.CallFinished{Tool: "run", Title: "Run `x`", Result: event.Result{Status: event.StatusError, Output: "```\nout\n"}},
		says("Answer."), says(" "), says("Again.", event.Part{Kind: event.PartCall}),
		event.TurnStarted{}, event.UserMessage{Text: "regret"}, says("Undone."), event.Rewound{Turn: 2},
	)
}

func TestLastAnswerSkipsAsidesAndUndoneTurns(t *testing.T) {
	if got := export.LastAnswer(slices.Values(rewoundSession())); got != "Answer." {
		t.Errorf("got %q", got)
	}
}

func TestMarkdownKeepsTextInsideItsFences(t *testing.T) {
	want := "## You\n\n> ask\n> ```\n\n## vtcode\n\nLooking.\n\n**error:** `` Run `x` ``\n\n````text\n```\nout\n````\n\nAnswer.\n\nAgain.\n"
	if got := export.Markdown(slices.Values(rewoundSession())); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestLongDialogueKeepsItsEnds(t *testing.T) {
	got := export.Dialogue(slices.Values(log(event.UserMessage{Text: "first " + strings.Repeat("é", 500)}, says("last"))), 60)
	if !strings.HasPrefix(got, "User: first") || !strings.HasSuffix(got, "Agent: last") || len([]rune(got)) > 70 {
		t.Errorf("got %q", got)
	}
}

func TestTrajectoryCountsUndoneTurns(t *testing.T) {
	got := export.Trace(slices.Values(rewoundSession()))
	if got.Turns != 2 || got.Replies != 5 || got.Usage.Input != 50 || len(got.Tools) != 1 || got.Tools[0].Results[event.StatusError] != 1 {
		t.Errorf("got %+v", got)
	}
}
