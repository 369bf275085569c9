package planning

import (
	"cmp"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/tools/question"
	"github.com/vtcode-go/vtcode/core/policy"
)

const interviewRule = "plan_interview"

type interview struct {
	progress
	ban question.Ban
	// These three hold since plan mode began. owed says that a failed request
	// for a plan took the interview's place.
	researched, answered, owed bool
	// asked holds until the user's next message, and silent for the turn.
	asked, silent bool
	// answer is the user's, until the model has heard it.
	answer string
}

// Interview returns the rule that research which leads nowhere earns the user
// one fixed question. It is for sessions in which a question can be shown.
func Interview(state func() event.State) policy.Policy {
	return &interview{progress: progress{state: state}}
}

func (i *interview) Observe(r event.Record) {
	i.progress.Observe(r)
	i.ban.Observe(r)
	switch r := r.(type) {
	case event.AgentChanged:
		i.researched, i.answered, i.owed, i.answer = false, false, false, ""
	case event.TurnStarted:
		i.asked, i.silent = i.asked && r.Auto, false
	case event.CallAdmitted:
		i.researched = i.researched || r.Effect.Command != "" || len(r.Effect.Reads) > 0
	case event.ToolsStopped:
		i.silent = r.Cause == silence
	case event.TurnEnded:
		i.owed = i.owed || i.silent && r.Outcome == event.Blocked
	case event.QuestionAnswered:
		i.answered = i.answered || len(r.Answers) > 0 && (r.Rule == interviewRule || r.Rule == question.Name)
		if choice := r.Answers[interviewRule]; r.Rule == interviewRule {
			i.asked, i.owed, i.answer = true, false, cmp.Or(choice.Other, choice.Selected)
		}
	case event.Notice:
		if r.Rule == interviewRule {
			i.answer = ""
		}
	}
}

func (i *interview) Decide(at policy.Point) policy.Verdict {
	text, replied := policy.Whole(at)
	_, requesting := at.(policy.BeforeRequest)
	_, ready := i.ready()
	switch {
	case !i.Planning || !replied && !requesting:
	case i.answer != "":
		v := policy.Notify(interviewRule, prompts.Text("plan_interview_answer", i.answer))
		v.Action = policy.Continue
		return v
	case ready || !i.researched || i.asked || i.ToolsOff || i.ban.Banned:
	case requesting && i.owed && !i.answered, replied && i.stuck(text):
		return policy.Verdict{Action: policy.Ask, Question: event.QuestionAsked{Rule: interviewRule, Questions: []event.Question{{
			ID: interviewRule, Header: "Steps", Text: "How should the plan's steps be split?",
			Options: []event.Option{
				{Label: "By dependency", Description: "Recommended: each step builds on those before it"},
				{Label: "By user flow", Description: "Each step delivers something that a user can do"},
				{Label: "By risk", Description: "The least certain parts come first"},
			},
		}}}}
	}
	return policy.Verdict{}
}

// stuck reports whether a reply leaves planning with no way forward.
func (i *interview) stuck(text string) bool {
	return openDecision(text) != "" || !i.answered && findBlock(text).whole == "" && !question.Ends(text)
}
