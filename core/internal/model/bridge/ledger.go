package bridge

import (
	"fmt"
	"iter"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/history"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/policy"
)

// What a new thread is told of an older conversation is bounded in bytes, both
// as a whole and for each call or result.
const maxRecap, maxRecapped = 200_000, 2000

// A ledger folds the log into what the program has yet to hear.
type ledger struct {
	policy.Standing
	segment event.SegmentStarted
	// thread is zero unless it holds the conversation as the log does, but for unsent.
	thread event.Bridged
	unsent []event.Part
	// owed counts the parts of unsent up to the last that the user wrote, and
	// pressing up to the last that should change the model's next step.
	owed, pressing int
}

func (l *ledger) Observe(r event.Record) {
	l.Standing.Observe(r)
	switch r := r.(type) {
	case event.SegmentStarted:
		l.segment = r
	case event.Bridged:
		sent := min(max(r.Parts, 0), len(l.unsent))
		l.thread, l.unsent, l.owed, l.pressing = r, l.unsent[sent:], l.owed-sent, l.pressing-sent
	case event.UserMessage:
		l.unsent = append(l.unsent, history.UserParts(r)...)
		l.owed, l.pressing = len(l.unsent), len(l.unsent)
	case event.Notice:
		l.tell(r.Text, !r.Advice)
	case event.ToolsStopped:
		l.tell(r.Instruction, true)
	case event.Reply:
		if r.Source.Provider != l.thread.Provider {
			l.forget()
		}
	case event.Rewound, event.ContextReset:
		l.forget()
	}
}

func (l *ledger) tell(notice string, pressing bool) {
	if strings.TrimSpace(notice) == "" {
		return
	}
	l.unsent = append(l.unsent, Notice(notice))
	if pressing {
		l.pressing = len(l.unsent)
	}
}

func (l *ledger) forget() { l.thread, l.unsent, l.owed, l.pressing = event.Bridged{}, nil, 0, 0 }

// opening returns the first input of a new thread: a record of what another
// model was told and did, if there was one, and then what is new.
func opening(entries iter.Seq[event.Entry]) []event.Part {
	var h history.History
	for e := range entries {
		h.Observe(e.Record)
	}
	messages := h.Request().Messages
	var lines []string
	for i, m := range messages {
		for _, r := range m.Results {
			lines = append(lines, fmt.Sprintf("call: %s %.*s\nresult: %.*s", r.Call.Name, maxRecapped, r.Call.Args, maxRecapped, r.Text))
		}
		if said := Text(m.Parts); said != "" && i < len(messages)-1 {
			lines = append(lines, string(m.Role)+": "+said)
		}
	}
	recap, newest := strings.Join(lines, "\n\n"), messages[len(messages)-1].Parts
	if recap == "" {
		return newest
	}
	if over := len(recap) - maxRecap; over > 0 { // the start has the task, and the end its state
		recap = strings.ToValidUTF8(recap[:maxRecap/4]+"\n[…]\n"+recap[maxRecap/4+over:], "")
	}
	// Results must not pass for vtcode's own words, so the recap has no frame.
	return append([]event.Part{text(prompts.Text("bridge_recap", recap))}, newest...)
}

func text(s string) event.Part { return event.Part{Kind: event.PartText, Text: s} }

// Notice returns words of vtcode's as a part of the user's input.
func Notice(s string) event.Part { return text(prompts.Text("frame", s)) }

// Text joins the texts among parts.
func Text(parts []event.Part) string {
	var texts []string
	for _, p := range parts {
		if p.Kind == event.PartText {
			texts = append(texts, p.Text)
		}
	}
	return strings.Join(texts, "\n\n")
}
