package todo

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/guard"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/tools/question"
	"github.com/vtcode-go/vtcode/core/policy"
	"github.com/vtcode-go/vtcode/core/tool"
)

const (
	promptRule, turnRule, noProgressRule = "steps_open", "steps_open_turn", "no_progress"
	// This many turns in a row that get nowhere end the continuing, and as many
	// of vtcode's own that only read earn a notice.
	maxStalledTurns = 3
	// namedSteps is how many open steps a notice lists.
	namedSteps = 10
)

// denials are words with which a reply reports a call that it was not allowed.
var denials = []string{"denied", "refused", "declined", "permission", "approval", "not allowed", "not permitted", "forbid", "sandbox"}

// continuation keeps the model working while its list has open steps.
type continuation struct {
	settings *config.Continuation
	policy.Standing
	state func() event.State
	task  task
	turn  turn
}

// A task is the turns that follow from one message of the user's.
type task struct {
	// changed says that the list is the work of this task, not one left lying.
	changed bool
	turns   policy.Allowance
	// high is the most steps that have stood completed.
	high int
	seen guard.Evidence
	// stalled and idle count the turns in a row, this one included, that made
	// no progress, and that vtcode started and that neither edited nor ran anything.
	stalled, idle int
}

type turn struct {
	prompts    policy.Allowance
	callFailed bool
	// usersMove says that the turn has put something in the user's hands.
	usersMove, declined bool
}

// Continuation returns the rule that open steps earn a prompt to go on, and
// then further turns for as long as those get somewhere.
func Continuation(settings *config.Continuation, state func() event.State) policy.Policy {
	return &continuation{settings: settings, state: state}
}

func (c *continuation) Observe(r event.Record) {
	c.Standing.Observe(r)
	e, t := &c.task, &c.turn
	e.turns.Observe(r)
	t.prompts.Observe(r)
	switch r := r.(type) {
	case event.TurnStarted:
		*t = turn{prompts: policy.Allowance{Rule: promptRule, Limit: 1}}
		if r.Auto {
			e.stalled, e.idle = e.stalled+1, e.idle+1
		} else {
			*e = task{turns: policy.Allowance{Rule: turnRule}, stalled: 1}
		}
	case event.TrackerUpdated:
		e.changed = true
		if done := r.Completed(); done > e.high {
			e.high, e.stalled = done, 0
			e.turns.Refill()
		}
	case event.Reply:
		text := r.Text()
		t.usersMove = len(r.Calls()) == 0 && (question.Ends(text) || t.callFailed && reportsDenial(text))
	case event.ToolsStopped:
		t.declined = t.declined || r.Declined
	case event.CallAdmitted:
		t.prompts.Refill()
	case event.FilesChanged:
		e.stalled, e.idle = 0, 0
	case event.Compacted, event.ContextReset:
		e.seen = guard.Evidence{}
	case event.CallFinished:
		c.weigh(r)
	}
}

// weigh notes what a call did for the work.
func (c *continuation) weigh(call event.CallFinished) {
	e, result := &c.task, call.Result
	c.turn.callFailed = c.turn.callFailed || result.Failed()
	ran := result.Process != nil
	if ran {
		e.idle = 0
	}
	// Only the lines count, so that the same failure twice is nothing new.
	if c.driven() && call.Tool != toolName && (ran || !result.Failed()) && e.seen.Add(tool.Success(result.Output)) {
		e.stalled = 0
	}
}

func reportsDenial(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(denials, func(word string) bool { return strings.Contains(text, word) })
}

func (c *continuation) driven() bool { return !c.Planning && (c.task.changed || c.Resumed) }

func (c *continuation) Decide(at policy.Point) policy.Verdict {
	text, replied := policy.Whole(at)
	ending, ends := at.(policy.TurnEnding)
	if !replied && !ends || !c.driven() || !c.settings.AutoContinueTracker || c.turn.usersMove {
		return policy.Verdict{}
	}
	list := List{c.state().Todo}
	open := list.Open()
	if len(open) == 0 {
		return policy.Verdict{}
	}
	notice := prompts.Text("steps_open", strings.Join(open[:min(len(open), namedSteps)], "\n"))
	if ends {
		return c.afterTurn(ending.End, notice)
	}
	return c.turn.prompts.Prompt(notice, policy.Verdict{
		Action: policy.Block, Final: text, Reason: fmt.Sprintf("The model stopped with steps still open (%s).", heading(list.TrackerUpdated)),
	})
}

func (c *continuation) afterTurn(end event.TurnEnded, notice string) policy.Verdict {
	if end.Outcome == event.Cancelled || end.Outcome == event.Failed || end.Limit != "" || c.turn.declined {
		return policy.Verdict{}
	}
	stop := func(why string) policy.Verdict {
		return policy.Verdict{Records: []event.Record{event.Note{Text: fmt.Sprintf("Paused, as %s. Type \"continue\" to go on.", why)}}}
	}
	if c.task.stalled >= maxStalledTurns {
		return stop(fmt.Sprintf("%d turns in a row made no progress", maxStalledTurns))
	}
	turns := c.task.turns
	turns.Limit = c.settings.CrossTurnTurns
	v := turns.Prompt(notice, stop(fmt.Sprintf("%d more turns completed no step (agent.harness.continuation.cross_turn_turns)", turns.Limit)))
	if v.Action == policy.Continue && c.task.idle == maxStalledTurns {
		v.Records = append(v.Records, event.Notice{Rule: noProgressRule, Text: prompts.Text("no_progress")})
	}
	return v
}
