package guard

import (
	"fmt"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/policy"
)

const (
	loopsRule = "loop_limit"
	// extraLoops is what the user, or an approved plan, adds to the limit.
	extraLoops = 50
	// hardCap is the multiple of the limit that nothing extends.
	hardCap                            = 3
	minPlanningLoops, maxPlanningLoops = 40, 240
	extendLabel                        = "Go on"
)

// loops bounds the batches of a turn.
type loops struct {
	*scope
	batches, extra int
	declined       bool
}

func (l *loops) Observe(r event.Record) {
	switch r := r.(type) {
	case event.Reply:
		if len(l.batch.calls) > 0 {
			l.batches++
		}
	case event.PlanResolved:
		if r.Decision.Approves() {
			l.extra += extraLoops
		}
	case event.QuestionAnswered:
		if r.Rule == loopsRule && r.Answers[loopsRule].Selected == extendLabel {
			l.extra += extraLoops
		} else if r.Rule == loopsRule {
			l.declined = true
		}
	}
}

func (l *loops) read(at policy.Point) policy.Verdict {
	base := l.settings.Tools.MaxToolLoops
	if l.Planning && base == 0 {
		base = maxPlanningLoops
	} else if l.Planning {
		base = min(max(base, minPlanningLoops), maxPlanningLoops)
	}
	limit := min(base+l.extra, hardCap*base)
	_, request := at.(policy.BeforeRequest)
	_, call := at.(policy.BeforeCall)
	if base == 0 || l.batches < limit || !request && !call {
		return policy.Verdict{}
	}

	stop := tripped("it reached its limit of %d batches of calls (tools.max_tool_loops)", limit)
	switch {
	case request && limit == hardCap*base:
		return policy.Verdict{Action: policy.Halt, Limit: event.LimitUser, Reason: fmt.Sprintf(
			"The turn reached the hard cap of %d batches of calls, %d times tools.max_tool_loops. Type \"continue\" to go on.", limit, hardCap)}
	case l.declined:
		stop.Limit = event.LimitUser
		return stop
	case l.batches > limit:
		return stop
	case request && !l.unattended && !l.Planning:
		return offerMore(limit, min(extraLoops, hardCap*base-limit))
	}
	return policy.Verdict{} // the next reply may well be the answer
}

func offerMore(limit, more int) policy.Verdict {
	return policy.Verdict{Action: policy.Ask, Question: event.QuestionAsked{Rule: loopsRule, Questions: []event.Question{{
		ID: loopsRule, Header: "Loop limit", Closed: true,
		Text: fmt.Sprintf("This turn has run %d batches of calls. Let it go on?", limit),
		Options: []event.Option{
			{Label: extendLabel, Description: fmt.Sprintf("Allow %d more", more)},
			{Label: "Wrap up", Description: "Ask for an answer from what is known so far"},
		},
	}}}}
}
