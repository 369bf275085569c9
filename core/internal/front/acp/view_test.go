package acp

import (
	"io"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/coder/acp-go-sdk"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/text/diff"
)

func TestAReplyEndsWithItsWholeText(t *testing.T) {
	delta := func(text string) event.Record { return event.Delta{Text: text} }
	retry := event.AttemptFailed{Cause: "cut", Attempt: 1, Retries: 5, Wait: 2 * time.Second}
	for name, c := range map[string]struct {
		before []event.Record
		want   []string
	}{
		"every delta":     {[]event.Record{delta("One "), delta("two three")}, []string{"One two three"}},
		"no delta":        {nil, []string{"One two three"}},
		"the last missed": {[]event.Record{delta("One ")}, []string{"One two three"}},
		"one missed":      {[]event.Record{delta("One "), delta("three")}, []string{"One three", "\n\nOne two three"}},
		"a note within":   {[]event.Record{delta("One "), event.Note{Text: "Note."}}, []string{"One two three", "\n\nNote."}},
		"a retry": {
			[]event.Record{delta("One t"), retry, delta("One ")},
			[]string{"One t", "\n\nWarning: cut. The reply starts again (retry 1 of 5 in 2s).", "\n\nOne two three"},
		},
	} {
		var messages []string
		var last acp.MessageId
		v := view{send: func(u acp.SessionUpdate) {
			if id := *u.AgentMessageChunk.MessageId; id != last {
				last, messages = id, append(messages, "")
			}
			messages[len(messages)-1] += u.AgentMessageChunk.Content.Text.Text
		}}
		for _, r := range append(c.before, event.Reply{Parts: []event.Part{{Kind: event.PartText, Text: "One two three"}}}) {
			v.show(r)
		}
		if !slices.Equal(messages, c.want) {
			t.Errorf("%s: got %q", name, messages)
		}
	}
}

func FuzzHunksRebuildTheNewText(f *testing.F) {
	f.Add("", "new")
	f.Add("a\n", "")
	f.Add("@@\r\n\\\n-x", "@@\r\n\n+y\n")
	f.Add("a\n"+strings.Repeat("same\n", 20)+"z", "b\nc\n"+strings.Repeat("same\n", 20)+"y")
	f.Fuzz(func(t *testing.T, before, after string) {
		hunks(before)
		if !utf8.ValidString(before) || !utf8.ValidString(after) || strings.Contains(before+after, "\x00") {
			return
		}
		unified, _, _ := diff.Unified(before, after)
		text := before
		for _, h := range hunks(unified) {
			lines := diff.Lines(text)
			head := strings.Join(lines[:min(int(h.line)-1, len(lines))], "")
			tail, ok := strings.CutPrefix(text[len(head):], string(h.before))
			if text = head + string(h.after) + tail; !ok {
				t.Fatalf("%q is not at line %d", h.before, h.line)
			}
		}
		if text != after {
			t.Errorf("rebuilt %q from %q", text, unified)
		}
	})
}

func BenchmarkShowingACall(b *testing.B) {
	w := newWire(io.Discard, nil)
	v := view{send: func(u acp.SessionUpdate) { w.update("s", u) }, calls: map[string]*call{}}
	result := event.Result{Status: event.StatusSuccess, Output: strings.Repeat("a line of output\n", 100)}
	for b.Loop() {
		v.show(event.CallAdmitted{CallID: "c", Effect: event.Effect{Command: "make test"}})
		v.show(event.CallFinished{CallID: "c", Result: result})
	}
}
