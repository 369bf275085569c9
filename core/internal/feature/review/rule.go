package review

import (
	"sync/atomic"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/policy"
)

// openingRule names the notice that makes the user's turn a review.
const openingRule = "review"

type rule struct {
	policy.Standing
	// reviewing holds until the user's next turn. Subagents read it too.
	reviewing atomic.Bool
	repair    policy.Allowance
}

// Rule returns the policy that admits only inspections during a review, and
// lets only an answer that [Parse] reads complete one.
func Rule() policy.Policy { return &rule{repair: policy.Allowance{Rule: "review_form", Limit: 1}} }

func (r *rule) Observe(record event.Record) {
	r.Standing.Observe(record)
	r.repair.Observe(record)
	if notice, ok := record.(event.Notice); ok && notice.Rule == openingRule {
		r.reviewing.Store(true)
	}
	if policy.StartsUserTurn(record) {
		r.repair.Refill()
		r.reviewing.Store(false)
	}
}

func (r *rule) Decide(at policy.Point) policy.Verdict {
	if !r.reviewing.Load() {
		return policy.Verdict{}
	}
	if call, ok := at.(policy.BeforeCall); ok {
		return judgeCall(call)
	}
	text, whole := policy.Whole(at)
	if !whole {
		return policy.Verdict{}
	}
	_, err := Parse(text)
	if err == nil {
		return policy.Verdict{}
	}
	unread := policy.Verdict{Action: policy.Halt, Reason: "the review cannot be read: " + err.Error(), Final: text, Limit: event.LimitUser}
	if r.ToolsOff {
		return unread
	}
	return r.repair.Prompt("That answer cannot be read: "+err.Error()+"\n"+prompts.Text("review_form"), unread)
}

func judgeCall(call policy.BeforeCall) policy.Verdict {
	if call.Effect.Class == event.Inspection {
		return policy.Verdict{}
	}
	return policy.Verdict{Action: policy.Deny, Reason: prompts.Text("review_read_only")}
}
