package planning

import (
	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/policy"
)

const (
	retryRule = "plan_go_on"
	silence   = "the model gave two empty replies in a row"
	// maxBarren turns in a row with no draft end the retries.
	maxBarren = 2
)

type retry struct {
	progress
	settings *config.Continuation
	turns    policy.Allowance
	// barren counts the turns in a row with no draft, this one included, and
	// empty the empty replies in a row.
	barren, empty int
}

// Retry returns the rule that a planning turn which is blocked with no plan is
// followed by another. Two empty replies stop the tools and ask for the plan.
func Retry(state func() event.State, settings *config.Continuation) policy.Policy {
	return &retry{progress: progress{state: state}, settings: settings}
}

func (p *retry) Observe(r event.Record) {
	p.progress.Observe(r)
	p.turns.Observe(r)
	switch r := r.(type) {
	case event.TurnStarted:
		if !r.Auto {
			p.turns, p.barren = policy.Allowance{Rule: retryRule}, 0
		}
		p.barren, p.empty = p.barren+1, 0
	case event.Reply:
		p.empty++
		if !r.Empty() {
			p.empty = 0
		}
		if r.Hidden != "" {
			p.barren = 0
		}
	}
}

func (p *retry) Decide(at policy.Point) policy.Verdict {
	if _, ok := at.(policy.BeforeRequest); ok && p.Planning && p.empty > 1 && !p.ToolsOff {
		stop := event.ToolsStopped{Cause: silence, Instruction: prompts.Text("plan_synthesis", silence)}
		return policy.Verdict{Action: policy.WrapUp, Records: []event.Record{stop}}
	}
	ending, ok := at.(policy.TurnEnding)
	_, ready := p.ready()
	switch {
	case !ok || !p.Planning || ending.End.Outcome != event.Blocked || ending.End.Limit != "" || p.empty > 1:
	case !ready && p.barren < maxBarren && p.settings.AutoContinueTracker:
		turns := p.turns
		turns.Limit = p.settings.CrossTurnTurns
		return turns.Prompt(prompts.Text("plan_go_on"), policy.Verdict{})
	}
	return policy.Verdict{}
}
