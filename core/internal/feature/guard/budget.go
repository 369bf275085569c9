package guard

import (
	"fmt"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/policy"
)

// Cost folds what a session has spent, in US dollars.
type Cost float64

// Observe implements [event.Observer].
func (c *Cost) Observe(r event.Record) {
	_, cost := event.Spending(r)
	*c += Cost(cost)
}

// Exhausts reports whether the budget allows no further request.
func (c *Cost) Exhausts(s *config.Settings) bool {
	limit := s.Agent.Harness.MaxBudgetUSD
	return limit > 0 && float64(*c) >= limit
}

type costBudget struct {
	settings *config.Settings
	Cost
}

// CostBudget returns the rule that a session makes no request once it has
// spent its budget.
func CostBudget(s *config.Settings) policy.Policy { return &costBudget{settings: s} }

func (b *costBudget) Decide(at policy.Point) policy.Verdict {
	if _, ok := at.(policy.BeforeRequest); !ok || !b.Exhausts(b.settings) {
		return policy.Verdict{}
	}
	return policy.Verdict{Action: policy.Halt, Limit: event.LimitCost, Reason: fmt.Sprintf(
		"This session has cost $%.4f, and its budget is $%g. Raise agent.harness.max_budget_usd to go on.", b.Cost, b.settings.Agent.Harness.MaxBudgetUSD)}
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
