// Package guard holds the rules that keep a turn in bounds. Each is a small
// [policy.Policy]. A rule reads its settings through a pointer each time it
// decides, so a reload takes effect without losing what the rule has observed.
package guard

import (
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/policy"
)

// usableReply keeps a reply that is empty, cut off, a failed call or refused from
// completing a turn. All but the last get one more try.
type usableReply struct {
	policy.Standing
	empty, cutOff, failedCall policy.Allowance
}

// UsableReply returns the rule that only a whole reply completes a turn.
func UsableReply() policy.Policy {
	return &usableReply{
		empty:  policy.Allowance{Rule: "empty_reply", Limit: 1},
		cutOff: policy.Allowance{Rule: "reply_cut_off", Limit: 1},

		failedCall: policy.Allowance{Rule: "failed_call", Limit: 1},
	}
}

func (u *usableReply) Observe(r event.Record) {
	u.Standing.Observe(r)
	u.empty.Observe(r)
	u.cutOff.Observe(r)
	u.failedCall.Observe(r)
	switch r.(type) {
	case event.TurnStarted, event.CallAdmitted:
		u.empty.Refill()
		u.cutOff.Refill()
		u.failedCall.Refill()
	}
}

func (u *usableReply) Decide(at policy.Point) policy.Verdict {
	text, ok := at.(policy.TextReply)
	if !ok {
		return policy.Verdict{}
	}
	halt := func(reason string) policy.Verdict {
		return policy.Verdict{Action: policy.Halt, Reason: reason, Final: strings.TrimSpace(text.Reply.Text())}
	}
	switch {
	case text.Reply.Stop == event.StopRefusal:
		why := ""
		if detail := strings.TrimSuffix(text.Reply.StopDetail, "."); detail != "" {
			why = " (" + detail + ")"
		}
		v := halt("The model declined to answer" + why + ". Rephrase the request, or try another model.")
		v.Limit = event.LimitUser
		return v
	case text.Reply.Stop == event.StopLength:
		return u.cutOff.Prompt(prompts.Text("reply_cut_off"),
			halt("The model's reply was cut off at its output limit twice. Ask for less at a time, or lower the reasoning effort."))
	case text.Reply.FailedCall:
		return u.failedCall.Prompt(prompts.Text("failed_call"),
			halt("The model twice wrote a tool call as text that cannot be run. Check that its server parses tool calls, or try another model."))
	case text.Reply.Empty():
		tries := u.empty
		if u.Planning {
			tries.Limit++ // for the request that stops the tools and asks for the plan
		}
		return tries.Prompt("", halt("The model gave two empty replies in a row. Try again, or try another model."))
	}
	return policy.Verdict{}
}
