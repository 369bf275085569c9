package transcript

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/planning"
	"github.com/vtcode-go/vtcode/ui/pager"
	"github.com/vtcode-go/vtcode/ui/styled"
	"github.com/vtcode-go/vtcode/ui/theme"
)

// observeTurn adds the rows that say where the work stands.
func (t *Transcript) observeTurn(record event.Record) {
	switch r := record.(type) {
	case event.TurnStarted:
		t.inTurn = true
		if !r.Auto || t.began.IsZero() {
			t.began = t.now
		}
	case event.QuestionAsked:
		t.questions = r.Questions
	case event.QuestionAnswered:
		t.answered(r)
	case event.PlanProposed:
		t.keepStream()
		t.add(t.gap, heading{tone: theme.Primary, verb: "Proposed plan"}.block())
		t.reply.Write(planning.Readable(r.Text))
		t.keepStream()
	case event.PlanResolved:
		if r.Decision.Approves() {
			t.say("✓", theme.Success, "Plan approved")
		}
	case event.TrackerUpdated:
		t.standIn()
		t.tracked(r)
	case event.ToolsStopped:
		t.say("!", theme.Warning, "Wrapping up: "+r.Cause)
	case event.HandoffWritten:
		t.add(pager.Indented(theme.Muted, "Notes for carrying on are in "+r.Path)...)
	case event.Receipt:
		t.receipt = &r
		if !t.inTurn {
			t.showReceipt("")
		}
	case event.TurnEnded:
		t.ended(r)
	case event.ContextReset:
		t.divide(fmt.Sprintf("Context cleared; it was %d%% full", r.PreviousPercent))
	case event.Compacted:
		t.divide(fmt.Sprintf("Compacted from %s to %s tokens", styled.Quantity(int64(r.Before.Estimate())), styled.Quantity(int64(r.After.Estimate()))))
	case event.Rewound:
		// The turns that were undone keep their rows, as a later rewind may return to them.
		t.passages, t.previews = slices.Clip(t.passages), slices.Clip(t.previews)
		t.divide("Rewound to here")
	}
}

func (t *Transcript) answered(r event.QuestionAnswered) {
	for _, q := range t.questions {
		if choice, ok := r.Answers[q.ID]; ok {
			t.standIn()
			t.addCall(heading{tone: theme.Primary, verb: cmp.Or(q.Header, "Answered") + ":", subject: cmp.Or(choice.Other, choice.Selected)}.whole())
		}
	}
}

func (t *Transcript) ended(end event.TurnEnded) {
	t.running, t.inTurn = nil, false
	if end.Fallback {
		t.keepStream()
		t.reply.Write(end.Final)
	}
	t.keepStream()
	t.sumUp(end)
	switch end.Outcome {
	case event.Blocked:
		t.say("■", theme.Warning, "Blocked: "+cmp.Or(end.Reason, "the task is unfinished"))
		if !end.Continues {
			t.add(pager.Indented(theme.Muted, `Say "continue" to go on, or give new instructions.`)...)
		}
	case event.Failed:
		t.say("■", theme.Failure, "Failed: "+cmp.Or(end.Reason, "no reason was given"))
	case event.Cancelled:
		t.say("■", theme.Muted, "Cancelled")
	}
}

// sumUp adds a turn's receipt, if it has anything to tell, and how long the turn took.
func (t *Transcript) sumUp(end event.TurnEnded) {
	took := ""
	if !end.Continues {
		if !t.began.IsZero() && t.now.After(t.began) {
			took = styled.Duration(t.now.Sub(t.began))
		}
		t.began = time.Time{}
	}
	if !t.showReceipt(took) && took != "" && end.Outcome == event.Completed {
		t.say(" ", theme.Muted, "Took "+took)
	}
}

// showReceipt reports whether there was a receipt with anything to tell.
func (t *Transcript) showReceipt(took string) bool {
	receipt := t.receipt
	t.receipt = nil
	if receipt == nil || receipt.Empty() {
		return false
	}
	mark, style := verdict(*receipt)
	t.say(mark, style, strings.TrimSuffix(receipt.String()+" · "+took, " · "))
	return true
}

// verdict returns a mark for a receipt, so that colour is not all that tells them apart.
func verdict(r event.Receipt) (mark string, style theme.Style) {
	switch r.Verification {
	case event.VerificationPassed:
		return "✓", theme.Success
	case event.VerificationFailed:
		return "✗", theme.Failure
	case event.FailedBefore, event.TestsChanged, event.Unverified, event.NoVerifier:
		return "!", theme.Warning
	}
	return " ", theme.Muted
}

// divide adds a rule across the screen.
func (t *Transcript) divide(label string) {
	t.add(t.gap, &pager.Block{Text: "── " + label + "\n", Rows: func(width int) []styled.Line {
		return []styled.Line{styled.Rule(styled.Text(label, theme.Muted), width)}
	}})
}
