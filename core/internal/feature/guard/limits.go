package guard

import (
	"fmt"
	"strings"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/policy"
)

const toolsBackRule = "tools_back"

// A gauge measures one way for a turn to run away. Each turn gets new ones.
type gauge interface {
	event.Observer
	// read returns a verdict whose action is WrapUp, with the cause as its
	// reason, if the limit has tripped. Any other verdict stands as it is.
	read(at policy.Point) policy.Verdict
}

func tripped(format string, args ...any) policy.Verdict {
	return policy.Verdict{Action: policy.WrapUp, Reason: fmt.Sprintf(format, args...)}
}

// scope is what the gauges know of the session.
type scope struct {
	policy.Standing
	settings   *config.Settings
	unattended bool
	batch      batch
}

// limits gives every gauge the same ending: tools stop, and one request asks
// for an answer from the evidence so far.
type limits struct {
	scope
	gauges []gauge
	// cause is that of the last stop, until the model hears that tools are back.
	cause string
}

// Limits returns the rule that a turn which runs away ends in an answer.
func Limits(s *config.Settings, unattended bool) policy.Policy {
	return &limits{scope: scope{settings: s, unattended: unattended}}
}

func (l *limits) Observe(r event.Record) {
	stopped := l.ToolsOff
	l.Standing.Observe(r)
	l.batch.Observe(r)
	switch r := r.(type) {
	case event.TurnStarted:
		s := &l.scope
		l.gauges = []gauge{&fuse{scope: s}, &repetition{scope: s}, &progress{scope: s}, &loops{scope: s}, &usage{scope: s}}
	case event.ToolsStopped:
		if !stopped {
			l.cause = r.Cause
		}
	case event.Notice:
		if r.Rule == toolsBackRule {
			l.cause = ""
		}
	}
	for _, g := range l.gauges {
		g.Observe(r)
	}
}

func (l *limits) Decide(at policy.Point) (v policy.Verdict) {
	if call, ok := at.(policy.BeforeCall); ok && event.IsCheckCall(call.Call.ID) {
		return policy.Verdict{} // the limits are the model's
	}
	if _, ending := at.(policy.TurnEnding); l.ToolsOff && !ending {
		return l.synthesis(at)
	}
	var records []event.Record
	if _, ok := at.(policy.BeforeRequest); ok && l.cause != "" {
		records = append(records, event.Notice{Rule: toolsBackRule, Text: prompts.Text("tools_back")})
	}
	for _, g := range l.gauges {
		switch v := g.read(at); v.Action {
		case policy.Pass:
			records = append(records, v.Records...)
		case policy.WrapUp:
			return l.stop(v)
		default:
			return v
		}
	}
	return policy.Verdict{Records: records}
}

func (l *limits) stop(v policy.Verdict) policy.Verdict {
	instruction := "synthesis"
	if l.Planning {
		instruction = "plan_synthesis"
	}
	stop := event.ToolsStopped{Cause: v.Reason, Instruction: prompts.Text(instruction, v.Reason), Declined: v.Limit == event.LimitUser}
	return policy.Verdict{Action: policy.WrapUp, Reason: v.Reason + ".", Records: []event.Record{stop}}
}

// synthesis decides the rest of a turn whose tools have stopped.
func (l *limits) synthesis(at policy.Point) policy.Verdict {
	halt := func(what string) policy.Verdict {
		return policy.Verdict{Action: policy.Halt, Reason: fmt.Sprintf(
			"The turn was stopped because %s, and %s. Type \"continue\" to go on.", l.cause, what)}
	}
	switch at := at.(type) {
	case policy.BeforeCall:
		return policy.Verdict{Action: policy.WrapUp, Reason: prompts.Text("tools_stopped")}
	case policy.RequestFailed:
		v := halt("the request for an answer failed: " + strings.TrimSuffix(at.Err.Error(), "."))
		v.Action = policy.Block // a compaction may yet mend it
		return v
	case policy.TextReply:
		if at.Reply.Empty() {
			return halt("the model then gave no answer")
		}
		return policy.Verdict{Action: policy.WrapUp}
	case policy.BeforeRequest:
		return policy.Verdict{Action: policy.WrapUp}
	}
	return policy.Verdict{}
}
