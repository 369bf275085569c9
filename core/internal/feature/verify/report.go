package verify

import (
	"context"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
	"github.com/vtcode-go/vtcode/core/spool"
)

const (
	// outcomeRule starts the rule of a notice that tells the model an outcome.
	outcomeRule = "check_"
	// maxNotices is how often an unattended model hears of a failure in one task.
	maxNotices = 3
	// The model and the user are shown this many bytes of a failure.
	noticeOutput, handoffOutput = 8192, 2000
)

func outcomeOfRule(rule string) (event.Verification, bool) {
	if rule == nameRule {
		return event.Unverified, true
	}
	outcome, ok := strings.CutPrefix(rule, outcomeRule)
	return event.Verification(outcome), ok
}

// noticeFor returns the records that tell the model of a result, or nil if it has
// nothing to gain from hearing it.
func (v *Verifier) noticeFor(found *result) []event.Record {
	episode := v.work.episode
	switch {
	case found.outcome.Succeeded() || found.unfinished || v.work.ToolsOff:
		return nil
	case len(episode.told) > 0 && !episode.changedSinceTold && !v.justNamed(found):
		return nil
	case found.needsSuite && !v.work.naming.asked:
		return v.tell(nameRule, prompts.Text(nameRule, found.reason, v.excerpt(found.output)), "Asked the model to name the suite")
	case !v.isWorthTelling(found.outcome):
		return nil
	}
	var text string
	switch rule := outcomeRule + string(found.outcome); found.outcome {
	case event.TestsChanged:
		text = prompts.Text(rule, found.command, strings.Join(found.changedTests[:min(len(found.changedTests), 20)], ", "))
	case event.Unverified:
		text = prompts.Text(rule, found.reason)
	default:
		text = prompts.Text(rule, found.command)
		if found.reason != "" {
			text += "\n" + prompts.Text("check_reason", found.reason)
		}
	}
	return v.tell(outcomeRule+string(found.outcome), text+v.excerpt(found.output), "Told the model that "+found.command+" failed")
}

// justNamed reports whether the suite that the model has just named shows a new failure.
func (v *Verifier) justNamed(found *result) bool {
	return v.work.naming.listening && found.outcome == event.VerificationFailed && !slices.Contains(v.work.episode.told, found.outcome)
}

// isWorthTelling reports whether a request is spent on an outcome. A person
// decides on all but a new failure, which goes to the model once.
func (v *Verifier) isWorthTelling(outcome event.Verification) bool {
	told := v.work.episode.told
	isNew := !slices.Contains(told, outcome)
	if !v.Unattended {
		return outcome == event.VerificationFailed && isNew
	}
	return len(told) < maxNotices && (outcome == event.VerificationFailed || isNew && !v.accepts(outcome))
}

// tell returns a notice to the model, with the row that shows it to a person.
func (v *Verifier) tell(rule, text, row string) []event.Record {
	return withRow(event.Notice{Rule: rule, Text: text}, row, v.Unattended)
}

func withRow(notice event.Notice, row string, unattended bool) []event.Record {
	if unattended {
		return []event.Record{notice}
	}
	return []event.Record{notice, event.Note{Text: row + ". /verify off turns checks off."}}
}

// excerpt returns a run's output as the model is shown it.
func (v *Verifier) excerpt(output string) string {
	if strings.TrimSpace(output) == "" {
		return ""
	}
	file := v.Settings().Spools.New()
	_, _ = file.Write([]byte(output)) // it never fails
	preview := file.Finish(spool.Shape{Limit: noticeOutput})
	text := strings.TrimSpace(preview.Header() + "\n" + preview.Text)
	// A long output's failures are often in the middle, which the preview leaves out.
	leftOut := slices.DeleteFunc(failedTests(output), func(line string) bool { return strings.Contains(text, line) })
	if len(leftOut) > 0 && len(output) > noticeOutput {
		text += "\n" + prompts.Text("check_left_out", v.Settings().Spools.Bound(strings.Join(leftOut, "\n"), noticeOutput).Text)
	}
	return "\n" + prompts.Text("check_output", text)
}

// receipt says what has changed since the last receipt, and how the work now stands.
func (v *Verifier) receipt(ctx context.Context) event.Receipt {
	v.CatchUp()
	w := &v.work
	var r event.Receipt
	switch found := v.standing(ctx); {
	case found != nil && (w.unchecked || w.receipt.Verification == "" || found.outcome != event.NotNeeded):
		r = found.receipt()
	case !w.unchecked && !v.isDue():
		r.Verification = event.NotNeeded
	case w.unchecked && !w.receipt.Verification.Succeeded() && w.receipt.Verification != event.Unverified:
		r = w.receipt
	default:
		r = v.judge(ctx, never).receipt()
	}
	if r.Verification == event.NotNeeded {
		r.Verifier = w.episode.failedRun
	}
	r.ChangedFiles, r.LostFiles = w.unlistedFiles(), w.lostFiles()
	r.Waived = !v.On()
	// A person who is shown an old failure or changed tests, and goes on, has decided.
	shown := !v.Unattended && (r.Verification == event.FailedBefore || r.Verification == event.TestsChanged)
	r.Accepted = !r.Verification.Succeeded() && (shown || v.accepts(r.Verification))
	return r
}

func (r result) receipt() event.Receipt {
	return event.Receipt{Verification: r.outcome, Verifier: r.command, Source: r.source, Reason: r.reason, ChangedTests: r.changedTests}
}

// handoff says why a run is blocked: the suite, and the end of its output.
func (v *Verifier) handoff(r *result) string {
	text := r.receipt().Verdict()
	if r.outcome == event.FailedBefore || r.outcome == event.TestsChanged {
		text += "; --accept " + string(r.outcome) + " takes that as a success"
	}
	// Keys go before the cut, which could leave a part of one.
	output := secret.NewMask(v.Settings().Spools.Keys...).Hide(strings.TrimSpace(textfile.Valid(ansi.Strip(r.output))))
	return strings.TrimSpace(text + "\n" + textfile.Clip(output, len(output), handoffOutput))
}
