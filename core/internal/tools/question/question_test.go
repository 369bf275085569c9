package question

import (
	"context"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
)

const one = `{"id": "a", "header": "H", "question": "Which?", "closed": true, "options": [{"label": "A"}, {"label": "B"}]}`

func TestABadQuestionSaysWhatItLacks(t *testing.T) {
	for questions, want := range map[string]string{
		strings.Repeat(one+",", 3) + one:                                "1 to 3 questions",
		strings.Replace(one, `"H"`, `" "`, 1):                           `"header"`,
		strings.Replace(one, `"B"`, `""`, 1):                            `"label"`,
		strings.Replace(one, `[`, `[{"label": "C"},{"label": "D"},`, 1): "2 or 3 options",
	} {
		if _, err := new(Tool).Prepare([]byte(`{"questions": [` + questions + `]}`)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", questions, err, want)
		}
	}
}

func TestTheUserMayAlwaysAnswerInTheirOwnWords(t *testing.T) {
	tool := Tool{Ask: func(_ context.Context, q event.QuestionAsked) event.QuestionAnswered {
		if q.Questions[0].Closed {
			t.Error("the model closed its question")
		}
		return event.QuestionAnswered{Answers: map[string]event.Choice{"a": {Other: "neither"}}}
	}}
	action, err := tool.Prepare([]byte(`{"questions": [` + one + `]}`))
	if err != nil {
		t.Fatal(err)
	}
	if got := action.Run(t.Context(), nil).Output; got != `{"answers":{"a":{"other":"neither"}}}` || !action.Effect.Waits {
		t.Errorf("got %s from %+v", got, action.Effect)
	}
}
