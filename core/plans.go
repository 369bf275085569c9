package core

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/system/crash"
	"github.com/vtcode-go/vtcode/core/planning"
)

// planFiles saves each valid plan, and only then records it as proposed.
type planFiles struct{ *Session }

func (s planFiles) Observe(r event.Record) {
	reply, ok := r.(event.Reply)
	if !ok || s.rig.current().agent != event.AgentPlan {
		return
	}
	plan, ok := planning.Proposed(reply)
	if !ok {
		return
	}
	c := s.rig.current()
	proposed, err := plan.Save(filepath.Join(c.StateDir(), plansFolder, s.id))
	if err != nil {
		s.warn("Cannot save the plan: " + err.Error())
		return
	}
	_ = s.log.Append(proposed) // the loop's next record meets the same error
}

// choosePlan takes the user's decision on the ready plan. The caller holds s.mu.
func (s *Session) choosePlan(decision event.PlanDecision) error {
	plan, ready := s.overview().plan.Ready()
	switch {
	case !ready:
		return errors.New("no plan is waiting")
	case !decision.Approves() && decision != event.PlanRevise && decision != event.PlanCancel:
		return fmt.Errorf("%q is not a decision on a plan", decision)
	case decision == event.PlanSwitchAuto:
		if err := s.rig.current().allow(event.AgentAuto); err != nil {
			return err
		}
	}
	s.beginWhenIdle(event.PlanResolved{Path: plan.Path, Decision: decision})
	return nil
}

// beginWhenIdle waits out the running episode, since a plan is shown before its
// turn has quite ended. Cancelling that episode drops the choice.
func (s *Session) beginWhenIdle(choice event.PlanResolved) {
	running := s.episode
	if running == nil {
		s.begin(choice)
		return
	}
	go func() {
		defer crash.Recover(s.ctx)
		<-running.done
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.ctx.Err() == nil && running.end.Outcome != event.Cancelled {
			s.beginWhenIdle(choice)
		}
	}()
}

// planIntake acts on an opening that enters plan mode or answers a plan.
func (s *Session) planIntake(_ context.Context, opening []event.Record) []event.Record {
	c := s.rig.current()
	switch first := opening[0].(type) {
	case event.PlanResolved:
		return s.takeChoice(first, opening[1:])
	case event.UserMessage:
		if first.Origin != "" {
			return opening
		}
		if c.agent == event.AgentPlan {
			return s.takeReply(first, opening)
		}
		if c.Options.Interactive && planning.Requested(first.Text) {
			return append(opening, event.AgentChanged{Agent: event.AgentPlan}, event.Note{Text: "The agent is plan. /plan off leaves it."})
		}
	}
	return opening
}

// takeChoice acts on a decision. Whatever else was due to open the episode
// joins an approval, and otherwise is still due.
func (s *Session) takeChoice(choice event.PlanResolved, due []event.Record) []event.Record {
	// An error from the log is kept, and the next turn meets it.
	switch plan, _ := s.overview().plan.Ready(); {
	case plan.Path != choice.Path:
		s.warn("That plan is no longer the one waiting, so the choice was dropped.")
	case choice.Decision == event.PlanRevise:
		_ = s.log.Append(choice, event.Note{Text: `Still in plan mode. Say what to change, or type "implement".`})
	case choice.Decision == event.PlanCancel:
		_ = s.switchAgent(s.earlierAgent())
	default:
		return append(s.approve(choice), due...)
	}
	return nil
}

// takeReply acts on a message sent in plan mode.
func (s *Session) takeReply(message event.UserMessage, opening []event.Record) []event.Record {
	state := s.overview().plan
	plan, ready := state.Ready()
	switch state.Intent(message) {
	case planning.Approve:
		return append(opening, s.approve(event.PlanResolved{Path: plan.Path, Decision: event.PlanExecute})...)
	case planning.Stay:
		return append(opening, event.PlanResolved{Path: plan.Path, Decision: event.PlanRevise})
	case planning.Cancel:
		_ = s.log.Append(message, event.Notice{Rule: "plan_left", Text: prompts.Text("plan_left")})
		_ = s.switchAgent(s.earlierAgent()) // the next turn meets the same error
		return nil
	}
	if ready && planning.Interpret(message.Text) == planning.Approve {
		return append(opening, event.Note{Text: `That was not taken as approval of the plan. Type "implement" to approve it.`})
	}
	return opening
}

// approve returns the records that open the implementation turn.
func (s *Session) approve(choice event.PlanResolved) []event.Record {
	c, agent := s.rig.current(), event.AgentBuild
	if choice.Decision == event.PlanSwitchAuto || c.fullAuto() {
		agent = event.AgentAuto
	}
	last, _ := store.Last[event.Reply](s.log)
	window := int64(max(c.model.Info().Window, 1))
	return planning.Handover(choice, agent, int(100*min(last.Usage.Input+last.Usage.Output, window)/window))
}
