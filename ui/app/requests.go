package app

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/unstable"
	"github.com/vtcode-go/vtcode/ui/dialog"
	"github.com/vtcode-go/vtcode/ui/pager"
)

func (u *ui) requestDialog(record event.Record) *dialog.Dialog {
	switch r := record.(type) {
	case event.ApprovalRequested:
		return u.approvalDialog(r)
	case event.QuestionAsked:
		return u.questionDialog(r, map[string]event.Choice{}, 0)
	default:
		return u.planDialog(r.(event.PlanProposed))
	}
}

// newRequest returns a dialog that writes in the composer's draft. So a sentence
// goes on unbroken when the dialog opens or closes in the middle of it.
func (u *ui) newRequest(title string, body pager.Blocks, decline func()) *dialog.Dialog {
	d := dialog.New(u.term.Theme, title, body, decline)
	d.Draft = &u.draft
	return d
}

// answer closes the request, unless the session refuses the answer.
func (u *ui) answer(in core.Input) {
	if u.submit(in) {
		u.request = nil
	}
}

// spend takes the text of an answer out of the draft. Up brings it back.
func (u *ui) spend(text string) {
	if text != "" && text == u.draft.Text() {
		u.draft.Clear()
		u.draft.Remember(text)
	}
}

// questionDialog asks question n, and then the rest.
func (u *ui) questionDialog(asked event.QuestionAsked, answers map[string]event.Choice, n int) *dialog.Dialog {
	q := asked.Questions[n]
	choose := func(c event.Choice) {
		if answers[q.ID] = c; n+1 < len(asked.Questions) {
			u.request = u.questionDialog(asked, answers, n+1)
		} else {
			u.answer(core.Choices{ID: asked.ID, Rule: asked.Rule, Answers: answers})
		}
	}
	title := cmp.Or(q.Header, "Question")
	if len(asked.Questions) > 1 {
		title += fmt.Sprintf(" (%d of %d)", n+1, len(asked.Questions))
	}
	body := append(prose(q.Text), changeBlocks(asked.Changes, *u.transcript.Diffs)...)
	d := u.newRequest(title, body, func() { u.answer(core.Choices{ID: asked.ID, Rule: asked.Rule}) })
	other := func(text string) {
		if strings.TrimSpace(text) != "" {
			u.spend(text)
			choose(event.Choice{Other: text})
		}
	}
	write := func() { d.Ask("Type your answer", other) }

	var list []dialog.Choice
	for _, o := range q.Options {
		if hasNumber(o.Label) {
			d.Searchable()
		}
		pick := func() { choose(event.Choice{Selected: o.Label}) }
		list = append(list, withYesOrNo(dialog.Choice{Label: o.Label, Detail: o.Description, Pick: pick}))
	}
	switch {
	case q.Closed:
	case len(list) == 0:
		write()
	default:
		d.Unmatched = other
		list = append(list, dialog.Choice{Label: "Something else", Detail: "Type your own answer", Pick: write})
	}
	return d.Offer(list...)
}

// hasNumber reports whether a label starts like "3: ". Typing 3 must then find
// it, and not pick whatever is third.
func hasNumber(label string) bool {
	number, _, found := strings.Cut(label, ": ")
	_, err := strconv.Atoi(number)
	return found && err == nil
}

func (u *ui) decidingPlan() bool {
	_, isPlan := u.asked.Record.(event.PlanProposed)
	return isPlan && u.request != nil && u.dialog() == u.request
}

// planDialog has no body, since the plan is just above it in the transcript.
func (u *ui) planDialog(plan event.PlanProposed) *dialog.Dialog {
	deciding := func(decision event.PlanDecision) func() {
		return func() { u.answer(core.PlanChoice{Decision: decision}) }
	}
	d := u.newRequest("Implement this plan?", nil, deciding(event.PlanRevise))
	d.File = plan.Path
	d.Unmatched = func(text string) {
		// A command leaves the question open.
		if u.send(true) && !strings.HasPrefix(text, "/") {
			u.request = nil
		}
	}
	list := []dialog.Choice{
		{Label: "Implement", Detail: "Keep the conversation", Pick: deciding(event.PlanExecute)},
		{Label: "Clear context and implement", Detail: "Start from the plan alone", Pick: deciding(event.PlanFreshContext)},
	}
	if u.session.Setup().Trust.Level == unstable.TrustFullAuto {
		list = append(list, dialog.Choice{Label: "Implement in Auto", Detail: "Do all that the sandbox permits", Pick: deciding(event.PlanSwitchAuto)})
	}
	return d.Offer(append(list, dialog.Choice{Label: "Stay in plan mode", Detail: "Say what to change", Pick: d.Decline})...)
}
