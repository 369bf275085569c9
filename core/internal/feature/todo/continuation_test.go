package todo

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/policy"
	"github.com/vtcode-go/vtcode/core/tool"
)

type records = []event.Record

// listWith returns a list with this many steps completed, and one open.
func listWith(completed int) event.TrackerUpdated {
	steps := slices.Repeat([]event.Step{{Status: event.StepCompleted}}, completed)
	return event.TrackerUpdated{Steps: append(steps, event.Step{Text: "last", Status: event.StepPending})}
}

func said(text string) event.Reply {
	return event.Reply{Stop: event.StopEnd, Parts: []event.Part{{Kind: event.PartText, Text: text}}}
}

func observe(p policy.Policy, rs ...event.Record) policy.Policy {
	for _, r := range rs {
		p.Observe(r)
	}
	return p
}

// A rule is the continuation, with the state that it reads.
type rule struct {
	policy.Policy
	fold event.Fold
}

func newRule(settings *config.Continuation) policy.Policy {
	r := &rule{}
	r.Policy = Continuation(settings, r.fold.State)
	return r
}

func (r *rule) Observe(record event.Record) {
	r.fold.Observe(record)
	r.Policy.Observe(record)
}

func started(turns int, rs ...event.Record) policy.Policy {
	p := newRule(&config.Continuation{AutoContinueTracker: true, CrossTurnTurns: turns})
	return observe(observe(p, event.TurnStarted{}, listWith(0)), rs...)
}

func TestWhichRepliesArePromptedToGoOn(t *testing.T) {
	prompted, denied := event.Notice{Rule: promptRule}, event.CallFinished{Result: event.Result{Status: event.StatusRejected}}
	for name, c := range map[string]struct {
		before records
		reply  string
		want   policy.Action
	}{
		"open steps":             {nil, "Next I will test.", policy.Continue},
		"twice in a row":         {records{prompted, denied}, "Soon.", policy.Block},
		"a call in between":      {records{prompted, event.CallAdmitted{}}, "Soon.", policy.Continue},
		"a question":             {nil, "Which one?", policy.Pass},
		"a denial":               {records{denied}, "The push was denied.", policy.Pass},
		"talk of permissions":    {nil, "I added the permission check.", policy.Continue},
		"only blocked steps":     {records{event.TrackerUpdated{Steps: []event.Step{{Status: event.StepBlocked}}}}, "Stuck.", policy.Pass},
		"plan mode":              {records{event.AgentChanged{Agent: event.AgentPlan}}, "Notes.", policy.Pass},
		"an earlier list":        {records{event.TurnStarted{}, event.UserMessage{Text: "what is x"}}, "A flag.", policy.Pass},
		"a turn of vtcode's":     {records{prompted, event.TurnStarted{Auto: true}}, "Soon.", policy.Continue},
		"across a compaction":    {records{prompted, event.Compacted{}}, "Soon.", policy.Block},
		"an earlier continue":    {records{event.UserMessage{Text: "continue"}, event.TurnStarted{}}, "A flag.", policy.Pass},
		"that list and continue": {records{event.TurnStarted{}, event.UserMessage{Text: "continue"}}, "Right.", policy.Continue},
	} {
		reply := said(c.reply)
		if v := started(32, append(c.before, reply)...).Decide(policy.TextReply{Reply: reply}); v.Action != c.want {
			t.Errorf("%s: %+v", name, v)
		}
	}
	off := observe(newRule(&config.Continuation{CrossTurnTurns: 32}), event.TurnStarted{}, listWith(0))
	if v := off.Decide(policy.TextReply{Reply: said("Soon.")}); v.Action != policy.Pass {
		t.Errorf("switched off: %+v", v)
	}
}

func TestWhichEndingsStartAnotherTurn(t *testing.T) {
	for name, c := range map[string]struct {
		before records
		end    event.TurnEnded
		want   bool
	}{
		"blocked":            {nil, event.TurnEnded{Outcome: event.Blocked}, true},
		"cut short":          {records{event.ToolsStopped{}}, event.TurnEnded{Outcome: event.Completed}, true},
		"declined extension": {records{event.ToolsStopped{Declined: true}}, event.TurnEnded{Outcome: event.Completed}, false},
		"a question":         {records{said("Which?")}, event.TurnEnded{Outcome: event.Completed}, false},
		"a refusal":          {nil, event.TurnEnded{Outcome: event.Blocked, Limit: event.LimitUser}, false},
		"cancelled":          {nil, event.TurnEnded{Outcome: event.Cancelled}, false},
		"failed":             {nil, event.TurnEnded{Outcome: event.Failed}, false},
	} {
		if v := started(32, c.before...).Decide(policy.TurnEnding{End: c.end}); (v.Action == policy.Continue) != c.want {
			t.Errorf("%s: %+v", name, v)
		}
	}
}

func TestContinuingLastsOnlyAsLongAsProgress(t *testing.T) {
	const limit, most = 5, 20
	output := func(text string, p *event.Process) event.Record {
		return event.CallFinished{Result: event.Result{Status: event.StatusSuccess, Output: text, Process: p}}
	}
	for name, c := range map[string]struct {
		work           func(turn int) event.Record
		turns, notices int
	}{
		"talk":            {func(int) event.Record { return said("Soon.") }, 3, 0},
		"the same output": {func(int) event.Record { return output("same", &event.Process{}) }, 4, 0},
		"only listing steps": {func(n int) event.Record {
			return event.CallFinished{Tool: toolName, Result: tool.Success(fmt.Sprint(n))}
		}, 3, 0},
		"only refusals": {func(n int) event.Record {
			return event.CallFinished{Result: event.Result{Status: event.StatusRejected, Output: fmt.Sprint(n)}}
		}, 3, 0},
		"only reading":     {func(n int) event.Record { return output(fmt.Sprint(n), nil) }, 1 + limit, 1},
		"new output":       {func(n int) event.Record { return output(fmt.Sprint(n), &event.Process{}) }, 1 + limit, 0},
		"edits":            {func(int) event.Record { return event.FilesChanged{} }, 1 + limit, 0},
		"reopening a step": {func(n int) event.Record { return listWith(n % 2) }, 4, 0},
		"completing steps": {func(n int) event.Record { return listWith(n) }, most, 1},
	} {
		p, turns, notices := started(limit), 1, 0
		for ; turns < most; turns++ {
			v := observe(p, c.work(turns)).Decide(policy.TurnEnding{End: event.TurnEnded{Outcome: event.Blocked}})
			if v.Action != policy.Continue {
				if !strings.Contains(fmt.Sprint(v.Records), `Type "continue"`) {
					t.Errorf("%s: it stopped with %+v", name, v)
				}
				break
			}
			notices += len(v.Records) - 1
			observe(p, append(v.Records, event.TurnStarted{Auto: true})...)
		}
		if turns != c.turns || notices != c.notices {
			t.Errorf("%s: %d turns and %d notices, want %d and %d", name, turns, notices, c.turns, c.notices)
		}
	}
}

func TestCompactionForgetsWhatWasSeen(t *testing.T) {
	read := event.CallFinished{Result: event.Result{Status: event.StatusSuccess, Output: "a line"}}
	auto := event.TurnStarted{Auto: true}
	for between, want := range map[string]policy.Action{"nothing": policy.Pass, "compaction": policy.Continue} {
		p := started(32, read, auto, auto, auto)
		if between == "compaction" {
			p.Observe(event.Compacted{})
		}
		if v := observe(p, read).Decide(policy.TurnEnding{End: event.TurnEnded{Outcome: event.Blocked}}); v.Action != want {
			t.Errorf("a second read after %s gave %+v", between, v)
		}
	}
}
