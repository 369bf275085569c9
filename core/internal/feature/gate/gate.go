// Package gate is the rule that done means checked: changes to code do not pile
// up unchecked, and a task does not end in success until a verifier has passed
// after the last of them.
//
// It believes only the log: what was found changed on disk, and the exit codes
// of commands. What the model says can hasten a check, and never stand for one.
package gate

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/policy"
	"github.com/vtcode-go/vtcode/core/tool"
)

// Config says what a gate guards.
type Config struct {
	// Settings are read afresh at each decision.
	Settings  *config.Verification
	Workspace tool.Workspace
	// Root is the repository's top folder. A run outside it gives no verdict.
	Root tool.Workspace
	// Unattended makes the gate insist on a check that a person could do without.
	Unattended bool
}

// A Gate is a [policy.Policy].
type Gate struct {
	Config
	policy.Standing
	switched *bool // by the user, for this session

	ledger
	runs    runs
	turn    turn
	episode episode
	// changed are the files that no receipt has listed yet, whether a turn changed
	// them, a job between turns, or a process that was killed.
	changed map[string]bool
	// rescripted says that a file which names scripts or targets has changed.
	rescripted bool
	// restoring says that the next changes are those of the user's rewind.
	restoring bool
	// latePass is a check that has passed in the background since the last receipt.
	latePass string
	// closed says that the current batch began with the gate shut.
	closed bool
}

// New returns a gate that is clear.
func New(c Config) *Gate { return &Gate{Config: c} }

// Observe implements [policy.Policy].
func (g *Gate) Observe(r event.Record) {
	g.Standing.Observe(r)
	switch r := r.(type) {
	case event.VerificationSet:
		g.switched = &r.On
	case event.SessionEnded:
		g.switched, g.satisfied = nil, false
	case event.Reply:
		g.counted, g.closed = false, g.pending && g.fixEdits == 0
	case event.FilesChanged:
		g.noteChanges(r)
	case event.Receipt:
		g.changed, g.latePass = nil, ""
	case event.FilesRestored:
		g.restoring = true
	case event.TurnStarted:
		g.restoring = false
	case event.Notice:
		g.announced = g.announced || r.Rule == piledUpRule
	}
	g.observeRuns(r)
	g.observeRecovery(r)
}

// Decide implements [policy.Policy].
func (g *Gate) Decide(at policy.Point) policy.Verdict {
	if end, ok := at.(policy.TurnEnding); ok {
		v := g.afterTurn(end.End)
		v.Records = append(v.Records, g.receipt())
		return v
	}
	if !g.on() || g.Planning {
		return policy.Verdict{}
	}
	switch at := at.(type) {
	case policy.BeforeCall:
		if g.closed && g.pending && g.mutates(at.Effect) {
			return policy.Verdict{Action: policy.Deny, Reason: prompts.Text("gate_closed", g.advice())}
		}
	case policy.BeforeRequest:
		return g.remind()
	case policy.TextReply:
		if text, whole := policy.Whole(at); whole {
			return g.beforeFinishing(text)
		}
	}
	return policy.Verdict{}
}

func (g *Gate) on() bool {
	if g.switched != nil {
		return *g.switched
	}
	return g.Settings.Enabled
}

// mutates reports whether a call could add to the unchecked changes. Checks,
// installs and stopping a command are the ways out of a shut gate.
func (g *Gate) mutates(e event.Effect) bool {
	switch {
	case e.Class != event.Mutation:
		return false
	case e.Session != "":
		return e.Input != ""
	case e.Command != "":
		command := g.analyze(e.Command)
		return command.Class == event.Mutation && !command.Install && !g.isRequired(e)
	case len(e.Writes) > 0:
		return slices.ContainsFunc(e.Writes, func(path string) bool { return !IsProse(g.Workspace.Show(path)) })
	}
	return true
}

// IsProse reports whether a file, named as [tool.Workspace.Show] does, is
// documentation that no verifier needs to cover.
func IsProse(path string) bool {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".md", ".mdx", ".rst", ".adoc":
		return true
	case ".txt":
		base := strings.ToLower(filepath.Base(path))
		return strings.Contains("/"+path, "/docs/") && !strings.HasPrefix(base, "requirements") && base != "cmakelists.txt"
	}
	return false
}

const (
	piledUpRule   = "changes_piled_up"
	hiddenRule    = "status_hidden"
	lostRule      = "verifier_lost"
	continuedRule = "continued_unchecked"
)

// remind gives the notices that follow a batch.
func (g *Gate) remind() (v policy.Verdict) {
	notice := func(rule, text string) { v.Records = append(v.Records, event.Notice{Rule: rule, Text: text}) }
	if g.unchecked >= g.Settings.MaxUnverifiedMutations && !g.announced && g.turn.mutated {
		if g.pending {
			notice(piledUpRule, prompts.Text("gate_pending", g.advice()))
			v.Records = append(v.Records, event.Note{Text: fmt.Sprintf("Changes have piled up unchecked; more are held until a check runs (%s).", g.advice())})
		} else {
			notice(piledUpRule, prompts.Text("gate_reminder"))
		}
	}
	if g.Resumed && !g.Auto && g.dirty() && !g.turn.told[continuedRule] {
		notice(continuedRule, prompts.Text("verify_first", g.advice()))
	}
	if g.turn.hidden && !g.turn.told[hiddenRule] {
		notice(hiddenRule, prompts.Text("status_hidden"))
	}
	if g.turn.lost && g.pending && !g.turn.told[lostRule] {
		notice(lostRule, prompts.Text("verifier_lost", g.advice()))
	}
	return v
}

// receipt says what has changed since the last one, and how the work now stands.
func (g *Gate) receipt() event.Receipt {
	r := event.Receipt{Verification: event.NotNeeded, ChangedFiles: slices.Sorted(maps.Keys(g.changed)), Waived: !g.on()}
	switch {
	case len(g.outstanding) > 0:
		r.Verification, r.Verifier, r.FailedBefore = event.VerificationFailed, g.spell(asChecks(g.outstanding)), g.failedBefore()
	case g.dirty():
		r.Verification, r.Verifier = event.Unverified, g.advice()
	case g.unchecked > 0:
		r.Verification = event.NoVerifier
	case g.turn.passed != "":
		r.Verification, r.Verifier = event.VerificationPassed, g.turn.passed
	}
	return r
}
