package planning

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/policy"
)

type records = []event.Record

var (
	planningTurn = records{event.AgentChanged{Agent: event.AgentPlan}, event.TurnStarted{}}
	proposed     = event.PlanProposed{Title: "First", Text: "text", Path: "first.md"}
)

// stateAfter returns the state of a planning turn that has these records.
func stateAfter(rs ...event.Record) event.State { return observed(&event.Fold{}, rs...).State() }

func observed[O event.Observer](o O, rs ...event.Record) O {
	for _, r := range slices.Concat(planningTurn, rs) {
		o.Observe(r)
	}
	return o
}

// after returns a rule that has seen a planning turn with these records.
func after(rule func(func() event.State) policy.Policy, rs ...event.Record) policy.Policy {
	return observed(rule(func() event.State { return stateAfter(rs...) }), rs...)
}

func TestCallsAreJudgedByTheirEffect(t *testing.T) {
	run := func(class event.Class, command string) event.Effect {
		return event.Effect{Class: class, Command: command}
	}
	for _, c := range []struct {
		effect               event.Effect
		confined, unconfined bool
	}{
		{run(event.Inspection, "ls"), true, true},
		{run(event.Verifier, "go vet ./... && go test ./..."), true, false},
		{run(event.Verifier, "go test ./... && go build"), true, false},
		{run(event.Mutation, "go doc fmt"), true, false},
		{event.Effect{Class: event.Mutation, Session: "1", Input: "rm a\n"}, false, false},
		{event.Effect{Class: event.Verifier, Command: "go test", Escalate: "network"}, false, false},
		{event.Effect{Class: event.Inspection, Command: "ls", Escalate: "hidden"}, false, false},
		{event.Effect{Class: event.Inspection, Writes: []string{"/a"}}, false, false},
		{event.Effect{}, false, false},
	} {
		for confined, want := range map[bool]bool{true: c.confined, false: c.unconfined} {
			if v := JudgeCall(c.effect, confined); (v.Action == policy.Pass) != want {
				t.Errorf("%+v, confined %v: %+v", c.effect, confined, v)
			}
		}
	}
}

func TestAMessageAnswersOnlyAPlanThatWasShown(t *testing.T) {
	lgtm, queued := event.UserMessage{Text: "lgtm"}, event.UserMessage{Text: "lgtm", QueueID: "q"}
	build, turn := event.AgentChanged{Agent: event.AgentBuild}, event.TurnStarted{}
	for name, c := range map[string]struct {
		before  records
		message event.UserMessage
		want    Intent
	}{
		"no plan":                  {nil, lgtm, Feedback},
		"cancel with no plan":      {nil, event.UserMessage{Text: "cancel"}, Cancel},
		"ready":                    {records{proposed}, lgtm, Approve},
		"queued before the plan":   {records{event.MessageQueued{Message: queued}, proposed}, queued, Feedback},
		"queued after it":          {records{proposed, event.MessageQueued{Message: queued}}, queued, Approve},
		"queued before a revision": {records{proposed, event.MessageQueued{Message: queued}, proposed}, queued, Feedback},
		"yes to a later question":  {records{proposed, turn, said("Use Redis?")}, event.UserMessage{Text: "Yes please"}, Feedback},
		"lgtm after that question": {records{proposed, turn, said("Use Redis?")}, lgtm, Approve},
		"yes to the plan":          {records{said("Shall I?"), proposed}, event.UserMessage{Text: "yes"}, Approve},
		"mode left and entered":    {records{proposed, build, planningTurn[0]}, lgtm, Feedback},
		"rewound to before it":     {records{proposed, event.Rewound{Turn: 1}}, lgtm, Feedback},
	} {
		if got := observed(&Listener{}, c.before...).Intent(stateAfter(c.before...), c.message); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

func TestARewindBringsBackTheEarlierPlan(t *testing.T) {
	s := stateAfter(proposed, event.TurnStarted{}, event.PlanProposed{Path: "second.md"}, event.Rewound{Turn: 2})
	if plan := *s.Plan; plan != proposed {
		t.Errorf("the ready plan is %+v", plan)
	}
}

func TestAFailedSynthesisOffersOnlyWhatCanBeDone(t *testing.T) {
	stop := event.ToolsStopped{Cause: "it ran out of time"}
	for _, at := range []policy.Point{policy.TextReply{Reply: said("Some notes.")}, policy.RequestFailed{Err: errors.New("overloaded")}} {
		for ready, before := range map[bool]records{false: {stop}, true: {proposed, event.TurnStarted{}, stop}} {
			v := after(Drafts, before...).Decide(at)
			if v.Action != policy.Halt || !strings.Contains(v.Reason, stop.Cause) || !strings.Contains(v.Reason, "keep planning") ||
				strings.Contains(v.Reason, "implement") != ready {
				t.Errorf("%T with a ready plan %v: %+v", at, ready, v)
			}
		}
	}
}

func TestWhenTheFixedQuestionIsAsked(t *testing.T) {
	read := event.CallAdmitted{Effect: event.Effect{Reads: []string{"/a"}}}
	dismissed := event.QuestionAnswered{Rule: interviewRule}
	answered := event.QuestionAnswered{Rule: "request_user_input", Answers: map[string]event.Choice{"a": {Other: "b"}}}
	refused := event.CallFinished{Tool: "request_user_input", Result: event.Result{Status: event.StatusRejected}}
	for name, c := range map[string]struct {
		before records
		reply  string
		want   bool
	}{
		"research and notes":     {records{read}, "Notes.", true},
		"no research":            {nil, "Notes.", false},
		"a question":             {records{read}, "**Which one?**", false},
		"a draft":                {records{read}, tagged("x"), false},
		"interviewed":            {records{read, answered}, "Notes.", false},
		"an open decision":       {records{read, answered}, "Next open decision: the order", true},
		"dismissed":              {records{read, dismissed, event.TurnStarted{Auto: true}}, "Notes.", false},
		"dismissed earlier":      {records{read, dismissed, event.TurnStarted{}}, "Notes.", true},
		"synthesis":              {records{read, event.ToolsStopped{}}, "Notes.", false},
		"questions denied":       {records{read, refused, event.TurnStarted{}}, "Notes.", false},
		"refused by a limit":     {records{read, event.ToolsStopped{}, refused, event.TurnStarted{}}, "Notes.", true},
		"talk about a ready one": {records{read, proposed, event.TurnStarted{}}, "Notes.", false},
	} {
		if v := after(Interview, c.before...).Decide(policy.TextReply{Reply: said(c.reply)}); (v.Action == policy.Ask) != c.want {
			t.Errorf("%s: %+v", name, v)
		}
	}
	for cause, want := range map[string]bool{silence: true, "it ran out of time": false} {
		p := after(Interview, read, event.ToolsStopped{Cause: cause}, event.TurnEnded{Outcome: event.Blocked}, event.TurnStarted{})
		if v := p.Decide(policy.BeforeRequest{}); (v.Action == policy.Ask) != want {
			t.Errorf("the turn after %q: %+v", cause, v)
		}
	}
}

func TestAPlanBesideCallsIsAskedForAgainOnce(t *testing.T) {
	p := after(Drafts, event.Reply{Hidden: "<plan></plan>", Parts: []event.Part{{Kind: event.PartCall}}})
	notices := p.Decide(policy.BeforeRequest{}).Records
	if len(notices) != 1 {
		t.Fatalf("got %+v", notices)
	}
	if p.Observe(notices[0]); len(p.Decide(policy.BeforeRequest{}).Records) > 0 {
		t.Error("the notice came twice")
	}
}

func TestOnlyABlockedTurnWithNoPlanIsFollowedByAnother(t *testing.T) {
	on, blocked := config.Defaults().Agent.Harness.Continuation, event.TurnEnded{Outcome: event.Blocked}
	for name, c := range map[string]struct {
		settings config.Continuation
		before   records
		end      event.TurnEnded
	}{
		"followed":         {on, nil, blocked},
		"completed":        {on, nil, event.TurnEnded{Outcome: event.Completed}},
		"left to the user": {on, nil, event.TurnEnded{Outcome: event.Blocked, Limit: event.LimitUser}},
		"a ready plan":     {on, records{proposed}, blocked},
		"turned off":       {config.Continuation{CrossTurnTurns: 32}, nil, blocked},
		"no turns":         {config.Continuation{AutoContinueTracker: true}, nil, blocked},
	} {
		rule := func(state func() event.State) policy.Policy { return Retry(state, &c.settings) }
		if v := after(rule, c.before...).Decide(policy.TurnEnding{End: c.end}); (v.Action == policy.Continue) != (name == "followed") {
			t.Errorf("%s: %+v", name, v)
		}
	}
}
