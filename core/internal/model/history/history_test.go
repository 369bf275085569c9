package history_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
)

// spelt returns what the next request says, with a bar between its messages.
func (s *session) spelt() string {
	var messages []string
	for _, m := range s.Request().Messages {
		var pieces []string
		for _, r := range m.Results {
			pieces = append(pieces, r.Text)
		}
		for _, p := range m.Parts {
			pieces = append(pieces, p.Text+p.Call.ID)
		}
		messages = append(messages, strings.Join(pieces, ","))
	}
	return strings.Join(messages, "|")
}

func TestWhatARequestHolds(t *testing.T) {
	type records = []event.Record
	var (
		thought  = event.Part{Kind: event.PartReasoning, Text: "hm", Wire: []byte(`"signed"`)}
		calls    = event.Reply{Parts: []event.Part{{Kind: event.PartCall, Call: event.Call{ID: "a"}}, {Kind: event.PartCall, Call: event.Call{ID: "b"}}}}
		stop     = event.ToolsStopped{Instruction: "answer"}
		next     = event.UserMessage{Text: "next"}
		framed   = func(notice string) string { return prompts.Text("frame", notice) }
		finished = func(id string) event.Record {
			return event.CallFinished{CallID: id, Result: event.Result{Output: "saw " + id}}
		}
		thinks = func(s event.Source) event.Record {
			return event.Reply{Source: s, Parts: append([]event.Part{thought}, text("so")...)}
		}
	)
	for name, c := range map[string]struct {
		log  records
		want string
	}{
		"results in order, notices, and the stop last": {
			records{calls, stop, event.Notice{Text: "note"}, finished("b"), finished("a")}, "go|a,b|saw a,saw b," + framed("note") + "," + framed("answer"),
		},
		"a result for a call that has none":  {records{calls, finished("b"), finished("stray")}, "go|a,b|" + prompts.Text("call_lost") + ",saw b"},
		"no old stop":                        {records{stop, thinks(second), event.TurnEnded{}, next}, "go|hm,so|next"},
		"unless a signature covers it":       {records{stop, thinks(first), event.TurnEnded{}, next}, "go," + framed("answer") + "|hm,so|next"},
		"no stop that was never answered":    {records{stop, event.TurnEnded{}, next}, "go,next"},
		"thinking under another effort":      {records{thinks(first), event.SegmentStarted{Effort: "high"}, next}, "go|hm,so|next"},
		"none once the tools have changed":   {records{thinks(first), event.SegmentStarted{Tools: []event.ToolSpec{{Name: "t"}}}, next}, "go|so|next"},
		"nor once the prompt is back":        {records{thinks(first), event.SegmentStarted{System: "new"}, event.SegmentStarted{}, next}, "go|so|next"},
		"but that which no prefix has bound": {records{thinks(second), event.SegmentStarted{System: "new"}, next}, "go|hm,so|next"},
	} {
		s := newSession()
		if s.record(slices.Insert(c.log, 0, event.Record(event.UserMessage{Text: "go"}))...); s.spelt() != c.want {
			t.Errorf("%s:\n got %q\nwant %q", name, s.spelt(), c.want)
		}
	}
}

func TestImagesAndARefusalCountTowardsTheSize(t *testing.T) {
	s := newSession()
	s.record(event.UserMessage{Images: []event.Image{{}}})
	before := s.Budget().Total
	if s.record(event.WindowLearnt{Refused: 3000}); before != 1500 || s.Budget().Total != 3000 {
		t.Errorf("got %d, and then %d", before, s.Budget().Total)
	}
}

func TestAnyChangeOfModelPromptOrToolsStartsASegment(t *testing.T) {
	with := func(spec event.ToolSpec) []event.ToolSpec { return []event.ToolSpec{spec} }
	s, same := newSession(), with(event.ToolSpec{})
	s.record(event.SegmentStarted{Tools: same})
	for i, next := range []event.SegmentStarted{
		{Tools: same}, {Tools: same, Source: first}, {Tools: same, Effort: "high"}, {Tools: same, System: "new"}, {},
		{Tools: with(event.ToolSpec{Name: "new"})}, {Tools: with(event.ToolSpec{Description: "new"})},
		{Tools: with(event.ToolSpec{Grammar: "new"})}, {Tools: with(event.ToolSpec{Schema: []byte("{}")})},
	} {
		if s.InSegment(next) != (i == 0) {
			t.Errorf("%+v is the same segment: %v", next, i != 0)
		}
	}
}
