package planning

import (
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/tools/question"
)

// A Listener works out whether a message answers the plan that is ready.
type Listener struct {
	since sincePlan
	marks event.Marks[sincePlan]
}

// sincePlan is what has happened since the last plan was shown.
type sincePlan struct {
	// queued holds the IDs of the messages sent during a turn.
	queued []string
	// asked says that the model's last word was a question of its own.
	asked bool
}

// Observe implements [event.Observer].
func (l *Listener) Observe(record event.Record) {
	l.marks.Observe(record, &l.since)
	switch r := record.(type) {
	case event.Reply:
		l.since.asked = question.Ends(r.Shown())
	case event.PlanProposed:
		l.since = sincePlan{}
	case event.MessageQueued:
		l.since.queued = append(slices.Clip(l.since.queued), r.Message.QueueID)
	}
}

// Intent returns what a message means in a state. It can answer only a plan that
// was shown before it was sent, and a "yes" that answers a later question of
// the model's is not about the plan.
func (l *Listener) Intent(state event.State, m event.UserMessage) Intent {
	intent := Interpret(m.Text)
	explicit, _ := agreement(statement(m.Text))
	switch {
	case state.Agent == event.AgentPlan && intent == Cancel:
	case state.Plan == nil, m.QueueID != "" && !slices.Contains(l.since.queued, m.QueueID):
		return Feedback
	case intent == Approve && l.since.asked && !explicit:
		return Feedback
	}
	return intent
}
