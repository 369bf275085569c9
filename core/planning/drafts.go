package planning

import (
	"errors"
	"fmt"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/policy"
)

const besideCallsRule = "plan_beside_calls"

type drafts struct {
	progress
	repairs, shortenings policy.Allowance
	// cause is why the turn's tools have stopped.
	cause string
	// besideCalls says that the model has yet to hear that a plan went unread.
	besideCalls bool
}

// Drafts returns the rule that a ready plan ends the turn, and that one which
// is invalid or cut off is asked for again. It must come before the other
// policies, so that its account of a turn's end is the one that stands.
func Drafts(state func() event.State) policy.Policy { return &drafts{progress: progress{state: state}} }

func (d *drafts) Observe(r event.Record) {
	d.progress.Observe(r)
	d.repairs.Observe(r)
	d.shortenings.Observe(r)
	switch r := r.(type) {
	case event.TurnStarted:
		d.repairs, d.shortenings = policy.Allowance{Rule: "plan_repair", Limit: 2}, policy.Allowance{Rule: "plan_cut_off", Limit: 1}
	case event.ToolsStopped:
		d.cause = r.Cause
	case event.Reply:
		d.besideCalls = r.Hidden != "" && len(r.Calls()) > 0
	case event.Notice:
		d.besideCalls = d.besideCalls && r.Rule != besideCallsRule
	}
}

func (d *drafts) Decide(at policy.Point) policy.Verdict {
	if !d.Planning {
		return policy.Verdict{}
	}
	switch at := at.(type) {
	case policy.BeforeRequest:
		if d.besideCalls {
			return policy.Notify(besideCallsRule, prompts.Text("plan_beside_calls"))
		}
	case policy.RequestFailed:
		if d.ToolsOff {
			return d.noPlan("the request for a plan failed: " + strings.TrimSuffix(at.Err.Error(), "."))
		}
	case policy.TextReply:
		return d.judge(at.Reply)
	}
	return policy.Verdict{}
}

func (d *drafts) judge(reply event.Reply) policy.Verdict {
	if ready, _ := d.ready(); d.justProposed {
		return policy.Verdict{Action: policy.WrapUp, Final: ready.Text}
	}
	b := findBlock(reply.Text())
	plan, err := b.plan()
	faults, _ := errors.AsType[faultList](err)
	switch {
	case reply.Stop == event.StopRefusal:
		return policy.Verdict{}
	case reply.Stop == event.StopEnd && err == nil:
		return d.waitForUser("The plan could not be saved, so it cannot be approved.\n\n" + plan.Text)
	case d.ToolsOff:
		return d.noPlan("the model then gave no valid plan")
	case b.whole == "" || err == nil:
		return policy.Verdict{}
	case reply.Stop == event.StopLength:
		return d.shortenings.Prompt(prompts.Text("plan_cut_off"), d.waitForUser("The plan was cut off at the model's output limit twice."))
	}
	list := "- " + strings.Join(faults, "\n- ")
	return d.repairs.Prompt(prompts.Text("plan_repair", list), d.waitForUser("The model's plan is still not valid:\n"+list))
}

// noPlan blocks a turn whose last request, with tools off, brought no plan.
func (d *drafts) noPlan(what string) policy.Verdict {
	return policy.Verdict{Action: policy.Halt, Reason: fmt.Sprintf("Planning was stopped because %s, and %s. %s", d.cause, what, d.options())}
}

func (d *drafts) waitForUser(problem string) policy.Verdict {
	return policy.Verdict{Action: policy.Halt, Limit: event.LimitUser, Reason: problem + "\n\n" + d.options()}
}

func (d *drafts) options() string {
	const goOn = `Type "keep planning" to go on from the research so far`
	if plan, ok := d.ready(); ok {
		return fmt.Sprintf(`%s, or "implement" to approve the earlier plan, %q.`, goOn, plan.Title)
	}
	return goOn + "."
}
