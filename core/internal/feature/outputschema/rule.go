package outputschema

import (
	"context"
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/policy"
)

const (
	schemaRule, misfitRule = "answer_schema", "answer_misfit"
	// retries is how often the model is asked again for one task's answer.
	retries = 3
)

// A Rule tells the model of a schema, and lets no turn complete with an answer
// that does not fit it. It leaves plan mode alone, where the answer is a plan.
type Rule struct {
	policy.Standing
	schema *Schema
	told   bool
	again  policy.Allowance
}

// NewRule returns the rule for a schema. The loop needs it as a policy, and its
// [Rule.Check] too.
func NewRule(s *Schema) *Rule {
	return &Rule{schema: s, again: policy.Allowance{Rule: misfitRule, Limit: retries}}
}

// Observe implements [policy.Policy].
func (r *Rule) Observe(record event.Record) {
	r.Standing.Observe(record)
	r.again.Observe(record)
	if policy.StartsUserTurn(record) {
		r.told = false
		r.again.Refill()
	}
	switch record := record.(type) {
	case event.Notice:
		r.told = r.told || record.Rule == schemaRule
	case event.Compacted, event.ContextReset:
		r.told = false
	}
}

// Decide implements [policy.Policy].
func (r *Rule) Decide(at policy.Point) policy.Verdict {
	if _, ok := at.(policy.BeforeRequest); ok && !r.told && !r.Planning {
		return policy.Notify(schemaRule, prompts.Text(schemaRule, r.schema.text))
	}
	return policy.Verdict{}
}

// Check judges a reply only once the other rules would let it end the turn. So
// a reply that another rule sends back costs no retry, and the model
// is never told two things at once.
func (r *Rule) Check(_ context.Context, at policy.Point, v policy.Verdict) policy.Verdict {
	text, ok := at.(policy.TextReply)
	if !ok || r.Planning || v.Action != policy.Pass && v.Action != policy.WrapUp {
		return v
	}
	err := r.schema.check(text.Reply.Text())
	if err == nil {
		return v
	}
	verdict := policy.Verdict{
		Action: policy.Halt, Limit: event.LimitUser, Final: text.Reply.Text(),
		Reason: "The model's answer cannot be used: " + err.Error() + ". Simplify the schema, or try another model.",
	}
	if v.Action == policy.Pass {
		verdict = r.again.Prompt(prompts.Text(misfitRule, err), verdict)
	}
	verdict.Records = slices.Concat(v.Records, verdict.Records)
	return verdict
}

// Unfenced returns a model whose answers have lost any code fence around them,
// so that the log and all that reads it hold plain JSON.
func (s *Schema) Unfenced(m llm.Model) llm.Model { return unfenced{m, s} }

type unfenced struct {
	llm.Model
	schema *Schema
}

func (u unfenced) Stream(ctx context.Context, req llm.Request, emit func(event.Delta)) (event.Reply, error) {
	reply, err := u.Model.Stream(ctx, req, emit)
	if text, ok := u.schema.unfence(reply.Text()); ok {
		isText := func(p event.Part) bool { return p.Kind == event.PartText }
		first := slices.IndexFunc(reply.Parts, isText)
		reply.Parts[first].Text = text
		reply.Parts = append(reply.Parts[:first+1], slices.DeleteFunc(reply.Parts[first+1:], isText)...)
	}
	return reply, err
}
