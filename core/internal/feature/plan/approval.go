package plan

import (
	"context"
	"errors"
	"fmt"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/planning"
)

// Choose takes the user's decision on the ready plan. A plan is shown before its turn
// has quite ended, so the decision waits for that. Cancelling the turn drops it.
func Choose(h *feature.Host, decision event.PlanDecision) error {
	plan := h.State().Plan
	switch {
	case plan == nil:
		return errors.New("no plan is waiting")
	case !decision.Approves() && decision != event.PlanRevise && decision != event.PlanCancel:
		return fmt.Errorf("%q is not a decision on a plan", decision)
	case decision == event.PlanSwitchAuto:
		if err := h.Env().CheckAgent(event.AgentAuto); err != nil {
			return err
		}
	}
	return h.Enqueue(func(ctx context.Context) []event.Record {
		if ctx.Err() != nil {
			return nil
		}
		return []event.Record{event.PlanResolved{Path: plan.Path, Decision: decision}}
	})
}

// beforeTurn acts on an opening that enters plan mode or answers a plan.
func (m *mode) beforeTurn(_ context.Context, opening []event.Record) []event.Record {
	switch first := opening[0].(type) {
	case event.PlanResolved:
		return m.takeChoice(first, opening[1:])
	case event.UserMessage:
		if first.Origin != "" {
			return opening
		}
		if m.host.Env().Agent == event.AgentPlan {
			return m.takeReply(first, opening)
		}
		if m.host.Attended() && planning.Requested(first.Text) {
			return append(opening, event.AgentChanged{Agent: event.AgentPlan}, event.Note{Text: "The mode is plan. /plan off leaves it."})
		}
	}
	return opening
}

// takeChoice acts on a decision. Whatever else was due to open the turn joins an
// approval, and otherwise is still due.
func (m *mode) takeChoice(choice event.PlanResolved, due []event.Record) []event.Record {
	h := m.host
	switch plan := h.State().Plan; {
	case plan == nil || plan.Path != choice.Path:
		h.Warn("That plan is no longer the one waiting, so the choice was dropped.")
	case choice.Decision == event.PlanRevise:
		h.Record(choice, event.Note{Text: `Still in plan mode. Say what to change, or type "implement".`})
	case choice.Decision == event.PlanCancel:
		m.leave()
	default:
		return append(m.approve(choice), due...)
	}
	return nil
}

// takeReply acts on a message sent in plan mode.
func (m *mode) takeReply(message event.UserMessage, opening []event.Record) []event.Record {
	state := m.host.State()
	switch m.listener.Intent(state, message) {
	case planning.Approve:
		return append(opening, m.approve(event.PlanResolved{Path: state.Plan.Path, Decision: event.PlanExecute})...)
	case planning.Stay:
		return append(opening, event.PlanResolved{Path: state.Plan.Path, Decision: event.PlanRevise})
	case planning.Cancel:
		m.host.Record(message, event.Notice{Rule: "plan_left", Text: prompts.Text("plan_left")})
		m.leave()
		return nil
	}
	if state.Plan != nil && planning.Interpret(message.Text) == planning.Approve {
		return append(opening, event.Note{Text: `That was not taken as approval of the plan. Type "implement" to approve it.`})
	}
	return opening
}

func (m *mode) leave() {
	_ = SwitchAgent(m.host, agentBeforePlan(m.host)) // the log keeps the error for the next turn
}

// approve returns the records that open the implementation turn.
func (m *mode) approve(choice event.PlanResolved) []event.Record {
	env := m.host.Env()
	agent := event.AgentBuild
	if choice.Decision == event.PlanSwitchAuto || env.FullAuto() {
		agent = event.AgentAuto
	}
	last, _ := store.Last[event.Reply](m.host.Log)
	window := int64(max(env.Model.Info().Window, 1))
	used := min(last.Usage.Input+last.Usage.Output, window)
	return planning.Handover(choice, agent, int(100*used/window))
}
