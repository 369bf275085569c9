package guard

import (
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
)

// batch folds the calls of the newest reply, with what became of them.
type batch struct {
	calls []outcome
	open  int
	// ended is true while the record that finished the last call is observed.
	ended bool
}

type outcome struct {
	event.Call
	admitted bool
	effect   event.Effect
	result   event.Result
}

func (b *batch) Observe(r event.Record) {
	b.ended = false
	switch r := r.(type) {
	case event.Reply:
		b.calls = nil
		for _, c := range r.Calls() {
			b.calls = append(b.calls, outcome{Call: c})
		}
		b.open = len(b.calls)
	case event.CallAdmitted:
		if c := b.find(r.CallID); c != nil {
			c.admitted, c.effect = true, r.Effect
		}
	case event.CallFinished:
		if c := b.find(r.CallID); c != nil {
			c.result = r.Result
			b.open--
			b.ended = b.open == 0
		}
	}
}

// find returns the model's call with this ID, or nil.
func (b *batch) find(id string) *outcome {
	if i := slices.IndexFunc(b.calls, func(c outcome) bool { return c.ID == id }); i >= 0 {
		return &b.calls[i]
	}
	return nil
}

// waits reports whether an effect only waits, on the user, a subagent or a command.
func waits(e event.Effect) bool { return e.Waits || e.Session != "" && e.Class == event.Inspection }
