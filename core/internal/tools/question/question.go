// Package question is how a model asks the user something: with the tool
// request_user_input, or by ending its reply in a question.
package question

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/policy"
	"github.com/vtcode-go/vtcode/core/tool"
)

// Name is the tool's name, and the rule of the questions that it asks.
const Name = "request_user_input"

const maxQuestions, minOptions, maxOptions = 3, 2, 3

// Ends reports whether text ends in a question.
func Ends(text string) bool {
	text = strings.TrimRight(text, " \t\r\n*_)\"”")
	return strings.HasSuffix(text, "?") || strings.HasSuffix(text, "？")
}

// A Ban folds whether a rule or the user has refused the tool, which holds for
// the rest of the session.
type Ban struct {
	standing policy.Standing
	Banned   bool
}

// Observe implements [event.Observer].
func (b *Ban) Observe(r event.Record) {
	b.standing.Observe(r)
	// A limit refuses every call alike, which says nothing about this tool.
	if call, ok := r.(event.CallFinished); ok && call.Tool == Name && !b.standing.ToolsOff {
		b.Banned = b.Banned || call.Result.Status == event.StatusRejected
	}
}

// Tool is request_user_input.
type Tool struct {
	// Ask shows questions and waits for the answers.
	Ask func(context.Context, event.QuestionAsked) event.QuestionAnswered
	// Withdraw is called once, when the tool is banned.
	Withdraw func()
	Ban
}

// Observe implements [event.Observer].
func (t *Tool) Observe(r event.Record) {
	before := t.Banned
	t.Ban.Observe(r)
	if t.Banned != before {
		t.Withdraw()
	}
}

// Spec implements [tool.Tool].
func (*Tool) Spec() event.ToolSpec { return prompts.Tool(Name) }

// Prepare implements [tool.Tool].
func (t *Tool) Prepare(raw json.RawMessage) (tool.Action, error) {
	var args struct {
		Questions []event.Question `json:"questions" required:"true"`
	}
	if err := tool.Decode(raw, &args); err != nil {
		return tool.Action{}, err
	}
	if err := check(args.Questions); err != nil {
		return tool.Action{}, err
	}
	for i := range args.Questions {
		args.Questions[i].Closed = false
	}
	return tool.Action{
		Effect: event.Effect{Class: event.Inspection, Title: "Ask the user", Waits: true},
		Run: func(ctx context.Context, _ func(string)) event.Result {
			return result(ctx, t.Ask(ctx, event.QuestionAsked{Rule: Name, Questions: args.Questions}).Answers)
		},
	}, nil
}

func check(questions []event.Question) error {
	if len(questions) == 0 || len(questions) > maxQuestions {
		return fmt.Errorf(`the argument "questions" must hold 1 to %d questions, not %d`, maxQuestions, len(questions))
	}
	blank := func(text string) bool { return strings.TrimSpace(text) == "" }
	for i, q := range questions {
		switch n := len(q.Options); {
		case blank(q.ID) || blank(q.Header) || blank(q.Text):
			return errors.New(`each question needs "id", "header" and "question"`)
		case slices.ContainsFunc(questions[:i], func(earlier event.Question) bool { return earlier.ID == q.ID }):
			return fmt.Errorf("two questions have the id %.60q", q.ID)
		case n > 0 && n < minOptions || n > maxOptions:
			return fmt.Errorf("the question %.60q must have %d or %d options, not %d", q.ID, minOptions, maxOptions, n)
		case slices.ContainsFunc(q.Options, func(o event.Option) bool { return blank(o.Label) }):
			return fmt.Errorf(`each option of the question %.60q needs a "label"`, q.ID)
		}
	}
	return nil
}

func result(ctx context.Context, answers map[string]event.Choice) event.Result {
	const cancelled = `{"cancelled":true}`
	switch {
	case len(answers) > 0:
		encoded, _ := json.Marshal(answers) // strings always encode
		return tool.Success(fmt.Sprintf(`{"answers":%s}`, encoded))
	case ctx.Err() != nil:
		return event.Result{Status: event.StatusCancelled, Output: cancelled}
	}
	return tool.Success(cancelled + "\n" + prompts.Text("question_dismissed"))
}
