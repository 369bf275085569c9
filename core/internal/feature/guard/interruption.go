package guard

import (
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/policy"
)

const interruptionRule = "interrupted"

// Interruption tells the model, once, that the turn before was cancelled, so
// that it neither resumes that work unasked nor repeats its effects.
type Interruption struct{ untold bool }

// Observe implements [policy.Policy].
func (i *Interruption) Observe(r event.Record) {
	switch r := r.(type) {
	case event.TurnEnded:
		i.untold = i.untold || r.Outcome == event.Cancelled
	case event.Notice:
		i.untold = i.untold && r.Rule != interruptionRule
	}
}

// Decide implements [policy.Policy].
func (i *Interruption) Decide(at policy.Point) policy.Verdict {
	if _, ok := at.(policy.BeforeRequest); !ok || !i.untold {
		return policy.Verdict{}
	}
	return policy.Notify(interruptionRule, prompts.Text("interrupted"))
}
