package event

import (
	"cmp"
	"slices"
)

// State is where a session stands: the facts that features and front ends share.
// Its slices are never changed in place, so a copy stays as it is.
type State struct {
	// Agent is the one in use, and AgentBeforePlan the last one other than plan.
	Agent, AgentBeforePlan Agent
	// ConversationAgent differs from Agent after a rewind to a turn of another agent.
	ConversationAgent Agent

	// InTurn says that a turn has started and not ended.
	InTurn bool
	// Blocked says that the last turn ended blocked, and waits for the user.
	Blocked bool
	// Calls are those that are running, oldest first.
	Calls []CallAdmitted
	// Approvals and Questions wait for the user's answer, oldest first.
	Approvals []ApprovalRequested
	Questions []QuestionAsked

	// Queue has the messages and commands that wait, oldest first.
	Queue []MessageQueued
	// Plan is the one that the user can approve, or nil. PlanOffered says that they
	// have neither answered it nor moved on.
	Plan        *PlanProposed
	PlanOffered bool
	// Todo is the task list.
	Todo TrackerUpdated
	// Jobs are those since the session was opened, the latest to start last.
	Jobs []Job

	// Usage and Cost cover the whole session. Cost is in US dollars.
	Usage Usage
	Cost  float64
}

// RunningJobs returns the jobs that have not ended.
func (s State) RunningJobs() []Job {
	return without(s.Jobs, func(job Job) bool { return job.Status != JobRunning })
}

// A Fold works out the [State] from a log's records. The zero Fold is ready for use.
type Fold struct {
	state        State
	conversation conversation
	marks        Marks[conversation]
}

// conversation is the part of the state that a rewind takes back.
type conversation struct {
	agent       Agent
	plan        *PlanProposed
	planOffered bool
	todo        TrackerUpdated
}

// State returns where the records so far leave the session.
func (f *Fold) State() State {
	s := f.state
	s.Agent = cmp.Or(s.Agent, AgentBuild)
	s.AgentBeforePlan = cmp.Or(s.AgentBeforePlan, AgentBuild)
	s.ConversationAgent = cmp.Or(f.conversation.agent, AgentBuild)
	s.Todo = f.conversation.todo
	if s.Agent == AgentPlan && f.conversation.plan != nil {
		s.Plan = f.conversation.plan
		s.PlanOffered = f.conversation.planOffered
	}
	return s
}

// Observe implements [Observer].
func (f *Fold) Observe(r Record) {
	f.marks.Observe(r, &f.conversation)
	f.conversation.observe(r)
	f.state.observeTurn(r)
	f.state.observeWaiting(r)

	usage, cost := Spending(r)
	f.state.Usage = f.state.Usage.Add(usage)
	f.state.Cost += cost
}

func (c *conversation) observe(record Record) {
	switch r := record.(type) {
	case AgentChanged:
		c.agent = r.Agent
		if r.Agent != AgentPlan {
			c.plan = nil
		}
	case TurnStarted:
		c.planOffered = c.planOffered && r.Auto
	case PlanProposed:
		c.plan = &r
		c.planOffered = true
	case PlanResolved:
		c.planOffered = false
	case TrackerUpdated:
		c.todo = r
	}
}

func (s *State) observeTurn(record Record) {
	switch r := record.(type) {
	case AgentChanged:
		s.Agent = r.Agent
		if r.Agent != AgentPlan {
			s.AgentBeforePlan = r.Agent
		}
	case TurnStarted:
		s.InTurn = true
		s.Blocked = false
	case TurnEnded:
		s.InTurn = false
		s.Blocked = r.Outcome == Blocked && !r.Continues
		s.Calls = nil
	case Rewound:
		s.Blocked = false
	case CallAdmitted:
		s.Calls = with(s.Calls, r)
	case CallFinished:
		s.Calls = without(s.Calls, func(call CallAdmitted) bool { return call.CallID == r.CallID })
	case JobStarted:
		s.Jobs = with(without(s.Jobs, func(job Job) bool { return job.ID == r.ID }), r.Job)
	case JobEnded:
		if i := slices.IndexFunc(s.Jobs, func(job Job) bool { return job.ID == r.ID }); i >= 0 {
			s.Jobs = slices.Clone(s.Jobs)
			s.Jobs[i] = r.Job
		}
	case SessionEnded:
		s.InTurn = false
		s.Calls, s.Jobs, s.Approvals, s.Questions = nil, nil, nil, nil
	}
}

func (s *State) observeWaiting(record Record) {
	switch r := record.(type) {
	case MessageQueued:
		s.Queue = with(s.Queue, r)
	case UserMessage:
		s.dequeue(r.QueueID)
	case MessageWithdrawn:
		s.dequeue(r.QueueID)
	case ApprovalRequested:
		s.Approvals = with(s.Approvals, r)
	case ApprovalResolved:
		s.Approvals = without(s.Approvals, func(a ApprovalRequested) bool { return a.CallID == r.CallID })
	case QuestionAsked:
		s.Questions = with(s.Questions, r)
	case QuestionAnswered:
		s.Questions = without(s.Questions, func(q QuestionAsked) bool { return q.ID == r.ID })
	}
}

func (s *State) dequeue(id string) {
	s.Queue = without(s.Queue, func(q MessageQueued) bool { return q.Message.QueueID == id })
}

// with and without return a new list, and leave the one that they are given as it is.
func with[T any](list []T, item T) []T { return append(slices.Clip(list), item) }

func without[T any](list []T, drop func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), drop)
}

// TurnTitle returns what to call a turn that opens with r, and reports whether r
// can open one. A turn is named by the first such record, never by a later message.
func TurnTitle(r Record) (title string, opens bool) {
	switch r := r.(type) {
	case UserMessage:
		return r.Text, true
	case PlanResolved:
		return "Implement the plan", true
	case Notice:
		return "", true
	}
	return "", false
}
