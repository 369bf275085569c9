package verify

import (
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/system/shell"
	"github.com/vtcode-go/vtcode/core/policy"
)

const pausedRule = "edits_paused"

// pacing keeps a model from editing blind: after some batches of changes with no
// test, build or lint run, it must try one. This has no say in the outcome.
type pacing struct {
	verifier *Verifier
	policy.Standing
	// batches counts those with changes since the last run that did not fail.
	batches int
	// failedAt is that count at the last run that failed, or -1.
	failedAt int
	// counted says that the current batch is among them, and paused that it began
	// with none left. told says that the model knows that.
	counted, paused, told bool
	// restoring says that the next changes are those of the user's rewind.
	restoring bool
	// attempts are the calls that are running a check.
	attempts map[string]bool
}

// newPacing returns the policy that paces one agent's changes.
func (v *Verifier) newPacing() *pacing { return &pacing{verifier: v, failedAt: -1} }

func (p *pacing) Observe(record event.Record) {
	p.Standing.Observe(record)
	switch r := record.(type) {
	case event.Reply:
		p.counted = false
		p.paused = p.isSpent()
	case event.FilesRestored:
		p.restoring = true
	case event.TurnStarted:
		p.restoring = false
	case event.FilesChanged:
		isEdit := !p.restoring && !p.attempts[r.CallID] && slices.ContainsFunc(r.Changes, func(c event.FileChange) bool { return p.isPaced(c.Path) })
		if isEdit && !p.counted {
			p.batches++
			p.counted = true
		}
		p.restoring = false
	case event.CallAdmitted:
		if event.IsCheckCall(r.CallID) || p.isAttempt(r.Effect) {
			put(&p.attempts, r.CallID, true)
		}
	case event.CallFinished:
		if p.attempts[r.CallID] {
			delete(p.attempts, r.CallID)
			p.reopen(r.Result.Failed())
		}
	case event.Notice:
		p.told = p.told || r.Rule == pausedRule
	}
}

func (p *pacing) reopen(failed bool) {
	p.counted, p.paused, p.told = false, false, false
	if failed {
		p.failedAt = p.batches
		return
	}
	p.batches, p.failedAt = 0, -1
}

// isSpent reports whether the model has made all the batches that it may.
func (p *pacing) isSpent() bool {
	if p.batches == 0 {
		return false
	}
	settings := p.verifier.Settings()
	allowed := settings.MaxUnverifiedMutations
	if p.failedAt >= 0 {
		allowed = max(allowed, p.failedAt+settings.FixEdits)
	}
	return p.batches >= allowed
}

func (p *pacing) isPaced(file string) bool { return !isProse(file) && p.verifier.files().isCode(file) }

// isAttempt reports whether a call tries a test, build or lint run.
func (p *pacing) isAttempt(effect event.Effect) bool {
	if effect.Command == "" {
		return false
	}
	if suite, _ := p.verifier.Suite(); effect.Class == event.Verifier || suite != "" && strings.Contains(effect.Command, suite) {
		return true
	}
	return effect.Class == event.Mutation && shell.Analyze(effect.Command, "").Checks
}

// changes reports whether a call could add to the changes.
func (p *pacing) changes(effect event.Effect) bool {
	switch {
	case effect.Class != event.Mutation:
		return false
	case effect.Session != "":
		return effect.Input != ""
	case effect.Command != "":
		return !p.isAttempt(effect)
	case len(effect.Writes) > 0:
		return slices.ContainsFunc(effect.Writes, p.isPaced)
	}
	return true
}

func (p *pacing) Decide(at policy.Point) policy.Verdict {
	if !p.isSpent() || p.Planning || !p.verifier.On() {
		return policy.Verdict{}
	}
	suite, _ := p.verifier.Suite()
	if suite == "" {
		return policy.Verdict{} // there may be nothing to run
	}
	switch at := at.(type) {
	case policy.BeforeCall:
		if p.paused && !event.IsCheckCall(at.Call.ID) && p.changes(at.Effect) {
			return policy.Verdict{Action: policy.Deny, Reason: prompts.Text("edits_refused", suite)}
		}
	case policy.BeforeRequest:
		if !p.told {
			notice := event.Notice{Rule: pausedRule, Text: prompts.Text(pausedRule, suite)}
			return policy.Verdict{Records: withRow(notice, "Edits are paused until the model runs a check", p.verifier.Unattended)}
		}
	}
	return policy.Verdict{}
}
