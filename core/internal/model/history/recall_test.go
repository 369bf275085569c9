package history_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"testing"
	"weak"

	"pgregory.net/rapid"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/history"
	"github.com/vtcode-go/vtcode/core/llm"
)

var (
	first  = event.Source{Provider: "a", Model: "m", Format: event.FormatMessages}
	second = event.Source{Provider: "b", Model: "n", Format: event.FormatResponses}
	sealed = event.Sealed{Items: []json.RawMessage{[]byte(`{}`)}}
)

// A session has a history that forgets, and the log that it recalls from.
type session struct {
	history.History
	log []event.Entry
}

func newSession() *session {
	s := &session{}
	s.RecallFrom(func(yield func(event.Entry) bool) { slices.Values(s.log)(yield) })
	return s
}

// record has the log run ahead of the history, as a real one does.
func (s *session) record(records ...event.Record) {
	for _, r := range records {
		s.log = append(s.log, event.Entry{Record: r})
	}
	for _, r := range records {
		s.Observe(r)
	}
}

func text(s string) []event.Part { return []event.Part{{Kind: event.PartText, Text: s}} }

func turn(id string) []event.Record {
	thought := event.Part{Kind: event.PartReasoning, Text: "hm", Wire: []byte(`"signed"`)}
	call := event.Part{Kind: event.PartCall, Call: event.Call{ID: id, Name: "look", Args: "{}"}}
	return []event.Record{
		event.TurnStarted{}, event.UserMessage{Text: "task " + id},
		event.Reply{Source: first, Parts: []event.Part{thought, call}},
		event.CallFinished{CallID: id, Result: event.Result{Output: "seen " + id}},
		event.Reply{Source: first, Parts: text("done " + id)}, event.TurnEnded{},
	}
}

func TestForgettingChangesNoRequest(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		s, keepsAll := newSession(), &history.History{}
		for i := range rapid.IntRange(1, 30).Draw(t, "length") {
			id, n := fmt.Sprint(i), rapid.IntRange(0, 4).Draw(t, "n")
			records := rapid.SampledFrom([][]event.Record{
				turn(id),
				append(turn(id), event.Compacted{Opening: text(id), Kept: n}),
				append(turn(id), event.Compacted{Opening: text(id), Kept: n, Sealed: sealed}),
				{event.Compacted{Masked: map[string]string{fmt.Sprint(n): "masked"}}},
				{event.SegmentStarted{Source: first}}, {event.SegmentStarted{Source: second}, event.Notice{Text: id}},
				{event.Rewound{Turn: n}, event.Notice{Text: id}}, {event.ReasoningDropped{}}, {event.ContextReset{}},
			}).Draw(t, "records")
			s.record(records...)
			for _, r := range records {
				keepsAll.Observe(r)
			}
			if !reflect.DeepEqual(s.Request(), keepsAll.Request()) || !reflect.DeepEqual(s.Readable(), keepsAll.Readable()) ||
				s.Budget() != keepsAll.Budget() || s.HasCall("0") != keepsAll.HasCall("0") {
				t.Fatalf("got  %+v\nwant %+v", s.Budget(), keepsAll.Budget())
			}
		}
	})
}

func TestWhatWasGivenUpLeavesMemory(t *testing.T) {
	for _, r := range []event.Record{
		event.Compacted{Opening: text("summary")}, event.Compacted{Opening: text("envelope"), Sealed: sealed}, event.ContextReset{},
	} {
		s := newSession()
		s.record(slices.Concat(turn("a"), turn("b"))...)
		var old []weak.Pointer[llm.Message]
		for _, m := range s.Request().Messages {
			old = append(old, weak.Make(m))
		}
		s.record(r)
		runtime.GC()
		if i := slices.IndexFunc(old, func(m weak.Pointer[llm.Message]) bool { return m.Value() != nil }); i >= 0 || !s.HasCall("a") {
			t.Errorf("after %+v, message %d is held, or its call's ID is free again", r, i)
		}
	}
}
