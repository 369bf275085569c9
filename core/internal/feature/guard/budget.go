package guard

import (
	"fmt"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/policy"
)

// costBudget is the rule that a session and its subagents make no request once
// they have spent the budget.
type costBudget struct {
	settings *config.Settings
	state    func() event.State
}

func (costBudget) Observe(event.Record) {}

func (b costBudget) Decide(at policy.Point) policy.Verdict {
	if _, ok := at.(policy.BeforeRequest); !ok {
		return policy.Verdict{}
	}
	harness, cost := b.settings.Agent.Harness, b.state().Cost
	if !harness.OverBudget(cost) {
		return policy.Verdict{}
	}
	return policy.Verdict{Action: policy.Halt, Limit: event.LimitCost, Reason: fmt.Sprintf(
		"This session has cost $%.4f, and its budget is $%g. Raise agent.harness.max_budget_usd to go on.", cost, harness.MaxBudgetUSD)}
}

type turnBudget struct {
	settings *config.Settings
	turns    int
}

// TurnBudget returns the rule that an unattended run has only so many turns.
func TurnBudget(s *config.Settings) policy.Policy { return &turnBudget{settings: s} }

func (b *turnBudget) Observe(r event.Record) {
	switch r.(type) {
	case event.TurnStarted:
		b.turns++
	case event.SessionEnded:
		b.turns = 0
	}
}

func (b *turnBudget) Decide(at policy.Point) policy.Verdict {
	limit := b.settings.Automation.FullAuto.MaxTurns
	if _, ok := at.(policy.BeforeRequest); !ok || limit <= 0 || b.turns <= limit {
		return policy.Verdict{}
	}
	return policy.Verdict{Action: policy.Halt, Limit: event.LimitTurns, Reason: fmt.Sprintf(
		"This run has used its %d turns. Raise automation.full_auto.max_turns to allow more.", limit)}
}
