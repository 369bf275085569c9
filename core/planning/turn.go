package planning

import (
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/policy"
)

// progress is what the rules of plan mode know of the session.
type progress struct {
	policy.Standing
	state func() event.State
	// justProposed says that the turn's newest reply made a plan ready.
	justProposed bool
}

func (p *progress) Observe(r event.Record) {
	p.Standing.Observe(r)
	switch r.(type) {
	case event.AgentChanged:
		p.justProposed = p.justProposed && p.Planning
	case event.TurnStarted, event.Reply:
		p.justProposed = false
	case event.PlanProposed:
		p.justProposed = true
	}
}

// ready returns the plan that the user can approve, if there is one.
func (p *progress) ready() (event.PlanProposed, bool) {
	if plan := p.state().Plan; plan != nil {
		return *plan, true
	}
	return event.PlanProposed{}, false
}
