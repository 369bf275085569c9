package review

import (
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/policy"
)

// openingRule names the notice that makes an episode a review.
const openingRule = "review"

// An Episode folds whether the episode in hand is a review.
type Episode struct{ Reviewing bool }

// Observe implements [event.Observer].
func (e *Episode) Observe(record event.Record) {
	notice, _ := record.(event.Notice)
	e.Reviewing = notice.Rule == openingRule || e.Reviewing && !policy.NewEpisode(record)
}

type rule struct {
	policy.Standing
	episode Episode
	repair  policy.Allowance
}

// Rule returns the policy that admits only inspections during a review, and
// lets only an answer that [Parse] reads complete one.
func Rule() policy.Policy { return &rule{repair: policy.Allowance{Rule: "review_form", Limit: 1}} }

func (r *rule) Observe(record event.Record) {
	r.Standing.Observe(record)
	r.repair.Observe(record)
	r.episode.Observe(record)
	if policy.NewEpisode(record) {
		r.repair.Refill()
	}
}

func (r *rule) Decide(at policy.Point) policy.Verdict {
	if !r.episode.Reviewing {
		return policy.Verdict{}
	}
	if call, ok := at.(policy.BeforeCall); ok && call.Effect.Class != event.Inspection {
		return policy.Verdict{Action: policy.Deny, Reason: prompts.Text("review_read_only")}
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
