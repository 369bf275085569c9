package planning

import (
	"cmp"
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/tools/question"
	"github.com/vtcode-go/vtcode/core/policy"
)

// State folds where a session stands with plan mode. The ready plan follows a
// rewind, and the mode is left to the caller: see [State.Agent].
type State struct {
	policy.Standing
	earlier event.Agent
	offer   offer
	marks   event.Marks[offer]
	agent   event.Agent
	agents  event.Marks[event.Agent]
	// justProposed says that the turn's newest reply made a plan ready.
	justProposed bool
}

// An offer is a ready plan, and what has happened since it was shown.
type offer struct {
	plan *event.PlanProposed
	// queued holds the IDs of the messages sent during a turn.
	queued []string
	// asked says that the model's last word was a question of its own.
	asked bool
}

// Observe implements [event.Observer].
func (s *State) Observe(r event.Record) {
	s.Standing.Observe(r)
	s.marks.Observe(r, &s.offer)
	s.agents.Observe(r, &s.agent)
	switch r := r.(type) {
	case event.AgentChanged:
		if s.agent = r.Agent; !s.Planning {
			s.earlier, s.offer, s.justProposed = r.Agent, offer{}, false
		}
	case event.TurnStarted:
		s.justProposed = false
	case event.Reply:
		s.justProposed, s.offer.asked = false, question.Ends(r.Shown())
	case event.PlanProposed:
		s.justProposed, s.offer = true, offer{plan: &r}
	case event.MessageQueued:
		if s.offer.plan != nil {
			s.offer.queued = append(slices.Clip(s.offer.queued), r.Message.QueueID)
		}
	}
}

// Ready returns the plan that the user can approve, if there is one.
func (s *State) Ready() (event.PlanProposed, bool) {
	if !s.Planning || s.offer.plan == nil {
		return event.PlanProposed{}, false
	}
	return *s.offer.plan, true
}

// Agent returns the agent of the conversation, which after a rewind is the one
// that was in use at that point.
func (s *State) Agent() event.Agent { return cmp.Or(s.agent, event.AgentBuild) }

// Earlier returns the agent that was in use before plan mode.
func (s *State) Earlier() event.Agent { return cmp.Or(s.earlier, event.AgentBuild) }

// Intent returns what a message means just now. It can answer only a plan that
// was shown before it was sent, and a "yes" that answers a later question of
// the model's is not about the plan.
func (s *State) Intent(m event.UserMessage) Intent {
	intent := Interpret(m.Text)
	explicit, _ := agreement(statement(m.Text))
	_, ready := s.Ready()
	switch {
	case s.Planning && intent == Cancel:
	case !ready, m.QueueID != "" && !slices.Contains(s.offer.queued, m.QueueID):
		return Feedback
	case intent == Approve && s.offer.asked && !explicit:
		return Feedback
	}
	return intent
}
