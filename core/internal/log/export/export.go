// Package export looks back on a session's log: what was said, and where the
// calls and the tokens went.
package export

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
)

// standing returns what pick makes of the entries that no rewind has undone,
// where it makes anything.
func standing[T any](entries iter.Seq[event.Entry], pick func(event.Entry) (T, bool)) []T {
	// A chain, unlike a slice, can be copied for each turn at no cost.
	type link struct {
		item   T
		before *link
	}
	var last *link
	var marks event.Marks[*link]
	for e := range entries {
		marks.Observe(e.Record, &last)
		if item, ok := pick(e); ok {
			last = &link{item, last}
		}
	}
	var kept []T
	for ; last != nil; last = last.before {
		kept = append(kept, last.item)
	}
	slices.Reverse(kept)
	return kept
}

// answer returns the text of a reply that calls no tool, or else "".
func answer(r event.Record) string {
	if reply, ok := r.(event.Reply); ok && len(reply.Calls()) == 0 {
		return strings.TrimSpace(reply.Shown())
	}
	return ""
}

// LastAnswer returns the model's newest answer that is not empty, or "". What it
// says along with a call is not an answer.
func LastAnswer(entries iter.Seq[event.Entry]) (last string) {
	var marks event.Marks[string]
	for e := range entries {
		marks.Observe(e.Record, &last)
		last = cmp.Or(answer(e.Record), last)
	}
	return last
}

// Dialogue returns the user's messages and the model's answers as plain text.
// Past limit characters it leaves out the middle.
func Dialogue(entries iter.Seq[event.Entry], limit int) string {
	said := standing(entries, func(e event.Entry) (string, bool) {
		if m, ok := e.Record.(event.UserMessage); ok {
			return "User: " + m.Text, true
		}
		text := answer(e.Record)
		return "Agent: " + text, text != ""
	})
	text := []rune(strings.Join(said, "\n\n"))
	if len(text) > limit {
		text = slices.Concat(text[:limit/3], []rune("\n[…]\n"), text[len(text)-limit*2/3:])
	}
	return string(text)
}
