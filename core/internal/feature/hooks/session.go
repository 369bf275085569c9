package hooks

import (
	"cmp"
	"context"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/policy"
)

// endTimeout is how long the hooks of a session's end may take in all.
const endTimeout = 10 * time.Second

// backgroundGrace is how long the end of a session waits for hooks in the background.
const backgroundGrace = time.Second

// BeforeTurn runs the hooks that come before a turn, and returns the records to
// open it with. If they refuse its message, the turn is blocked before any request.
func (h *Hooks) BeforeTurn(ctx context.Context, opening []event.Record) []event.Record {
	var start answer
	if !h.started.Swap(true) {
		source := "startup"
		if h.Resumed {
			source = "resume"
		}
		start = h.fire(ctx, sessionStart, source, input{Source: source})
		h.postpone(start.halted())
	}
	kept, a := screen(opening, func(text string) answer { return h.fire(ctx, promptSubmit, text, input{Prompt: &text}) })
	h.postpone(a.halted())
	if a.refusal != "" {
		h.postpone(halt("a hook refused the message: " + a.refusal))
	}
	h.postpone(policy.Verdict{Records: notices(start.and(a).context)})
	if len(kept) == 0 { // a turn opens with something, and the model sees nothing of this
		kept = append(kept, event.Notice{Rule: "message_refused"})
	}
	return kept
}

// steer puts the messages that a verdict delivers to the prompt hooks.
func (h *Hooks) steer(ctx context.Context, v policy.Verdict) policy.Verdict {
	var a answer
	v.Records, a = screen(v.Records, func(text string) answer {
		return h.fireWatched(ctx, promptSubmit, text, input{Prompt: &text})
	})
	if ctx.Err() != nil && a.refusal != "" {
		return policy.Verdict{} // the messages stay queued
	}
	v.Records = append(v.Records, notices(a.context)...)
	if a.refusal != "" {
		v.Records = append(v.Records, event.Note{Text: "A hook refused the message: " + a.refusal, Warning: true})
	}
	if a.halt != "" {
		records := v.Records
		v = a.halted()
		v.Records = records
	}
	return v
}

// screen returns records without the messages that judge refuses, and all that
// it answered.
func screen(records []event.Record, judge func(text string) answer) (kept []event.Record, all answer) {
	for _, r := range records {
		message, ok := r.(event.UserMessage)
		if !ok {
			kept = append(kept, r)
			continue
		}
		a := judge(message.Text)
		all = all.and(a)
		if cmp.Or(a.refusal, a.halt) == "" {
			kept = append(kept, r)
		} else if message.QueueID != "" {
			kept = append(kept, event.MessageWithdrawn{QueueID: message.QueueID})
		}
	}
	return kept, all
}

// End runs the hooks of the session's end, if it ever started.
func (h *Hooks) End(ctx context.Context) error {
	defer h.endBackground()
	if !h.started.Load() {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), endTimeout)
	defer cancel()
	h.fireWatched(ctx, sessionEnd, "exit", input{Reason: "exit"})
	return nil
}
