package gate

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/system/shell"
	"github.com/vtcode-go/vtcode/core/policy"
)

// The rules of the notices that lead from a reply to a check, in order.
const (
	nudgeRule   = "check_your_work"
	explainRule = "failure_explained"
	promptRule  = "run_a_verifier"
	insistRule  = "run_this_verifier"
	reportRule  = "verifier_report"
	beforeRule  = "failed_before"
	resumeRule  = "verify_first"
)

// handoffOutput is how many characters of a failure the user is shown.
const handoffOutput = 2000

// claims are words with which a reply says that the work is finished.
var claims = []string{"done", "complete", "finished", "fixed", "implemented", "verified", "pass", "succe", "green", "works now"}

// turn is the gate's state within one turn.
type turn struct {
	mutated bool
	passed  string
	// freshFailure says that a verifier has failed since the last change.
	freshFailure             bool
	hidden, lost, mayExplain bool
	told                     map[string]bool // the rules of the notices sent
	prompted                 bool            // since the last call or insistence
	insisted                 int
	// ranOwn says that vtcode has run the verifier, and report is that run
	// until the model has heard of it.
	ranOwn, waited bool
	report         *report
}

type report struct {
	outcome outcome
	command string
	result  event.Result
}

// episode is the gate's state from one user message to the next.
type episode struct {
	mutated      bool
	failedBefore []shell.Check
	toldOfBefore bool
	// failures counts vtcode's own runs that failed in a row, and output is the last's.
	failures int
	output   string
	// turns counts those that the gate started, and stepsDone refills it.
	turns, stepsDone int
	ownCalls         int
}

func (g *Gate) observeRecovery(r event.Record) {
	t, e := &g.turn, &g.episode
	switch r := r.(type) {
	case event.TurnStarted:
		if *t, g.latePass = (turn{passed: g.latePass}), ""; !r.Auto {
			*e = episode{stepsDone: e.stepsDone, ownCalls: e.ownCalls}
		}
	case event.CallAdmitted:
		t.prompted = false
	case event.Verifying:
		e.ownCalls++
		t.ranOwn, t.waited = t.ranOwn || len(r.Checks) > 0, t.waited || len(r.Checks) == 0
		g.pending = g.pending || g.unchecked > 0
	case event.TrackerUpdated:
		if done := r.Completed(); done > e.stepsDone {
			e.turns, e.stepsDone = 0, done
		}
	case event.Notice:
		put(&t.told, r.Rule, true)
		switch r.Rule {
		case explainRule:
			t.mayExplain = false
		case promptRule:
			t.prompted = true
		case insistRule:
			t.prompted = false
			t.insisted++
		case reportRule:
			t.report = nil
		case beforeRule:
			t.report, e.toldOfBefore = nil, true
		case resumeRule:
			e.turns++
		}
	}
}

func (g *Gate) noteOwnRun(o outcome, result event.Result) {
	g.turn.report = &report{o, g.spell(g.runs.own.Checks), result}
	if proc := result.Process; proc != nil {
		g.turn.report.command = proc.Command
	}
	g.turn.lost = false
	switch hadTests := slices.ContainsFunc(g.due, func(c event.Check) bool { return c.HadTests }); {
	case o == failed || o == lost || o == noTests && hadTests:
		g.episode.failures++
		g.episode.output = result.Output
	case o == noTests && len(g.runs.own.Checks) == 1 && len(g.outstanding) == 0:
		// The project has no verifier after all, though what has failed still stands.
		g.due, g.pending = nil, false
	}
}

// engaged reports whether this turn must answer for the unchecked work. One in
// which the user only asked a question need not.
func (g *Gate) engaged() bool {
	return g.dirty() && (g.episode.mutated || g.Resumed || g.Settings.Required != "")
}

func prompt(rule, text string) policy.Verdict {
	v := policy.Notify(rule, text)
	v.Action = policy.Continue
	return v
}

// beforeFinishing decides on a reply that would end the turn.
func (g *Gate) beforeFinishing(text string) policy.Verdict {
	t := &g.turn
	switch {
	case t.report != nil && !g.ToolsOff:
		return g.afterOwnRun(*t.report, text)
	case !g.engaged():
		return policy.Verdict{}
	case g.ToolsOff && (g.pending || g.Unattended):
		return g.halt(text, "", "the turn was cut short with its changes unverified")
	case g.ToolsOff:
		return policy.Verdict{}
	case t.freshFailure && g.failedBefore() && g.episode.toldOfBefore:
		return g.halt(text, event.LimitUser, "it fails, as it did before the changes")
	case t.freshFailure && g.failedBefore():
		return prompt(beforeRule, prompts.Text("failed_before"))
	case !g.pending && g.episode.mutated && !t.told[nudgeRule]:
		return prompt(nudgeRule, prompts.Text("check_your_work", g.advice()))
	case !g.pending && !g.Unattended && !g.Resumed:
		return policy.Verdict{}
	case !g.pending || claimsDone(text):
	case t.mayExplain:
		return prompt(explainRule, prompts.Text("run_a_verifier"))
	case !t.prompted:
		return prompt(promptRule, prompts.Text("run_a_verifier"))
	case t.insisted < g.Settings.InTurnAttempts:
		return prompt(insistRule, prompts.Text("run_this_verifier", g.advice()))
	}
	return g.runOwn(text)
}

func claimsDone(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(claims, func(claim string) bool { return strings.Contains(text, claim) })
}

// runOwn has vtcode wait for the verifier that is running, or run one itself.
func (g *Gate) runOwn(text string) policy.Verdict {
	const longest = 1 << 31 // milliseconds, which the tool cuts down to its ceiling
	own := event.Verifying{CallID: fmt.Sprintf("vtcode_check_%d", g.episode.ownCalls+1)}
	call := func(name string, args any) policy.Verdict {
		encoded, _ := json.Marshal(args) // strings and numbers always encode
		return policy.Verdict{Action: policy.Run, Call: event.Call{ID: own.CallID, Name: name, Args: string(encoded)}, Records: []event.Record{own}}
	}
	for _, session := range slices.Sorted(maps.Keys(g.runs.bySession)) {
		if r := g.runs.bySession[session]; r.proves && !r.stale && !g.turn.waited {
			return call("write_stdin", struct {
				Session string `json:"session_id"`
				Action  string `json:"action"`
			}{session, "wait"})
		}
	}
	switch {
	case g.gutted():
		return g.halt(text, event.LimitUser, "the changes emptied its script or its tests, so put them back first")
	case g.turn.ranOwn || g.episode.failures >= g.Settings.MaxConsecutiveFailures:
		return g.halt(text, "", "it has not passed since the last change")
	case !g.Settings.AutoExecute:
		return g.halt(text, "", "the model did not run it, and auto_execute is off")
	}
	own.Checks = g.needed()
	return call("exec_command", struct {
		Cmd   string `json:"cmd"`
		Yield int64  `json:"yield_time_ms"`
	}{g.spell(own.Checks), longest})
}

// afterOwnRun tells the model what vtcode's own run showed.
func (g *Gate) afterOwnRun(r report, text string) policy.Verdict {
	switch {
	case r.outcome == refused:
		return g.halt(text, event.LimitUser, "vtcode was not allowed to run it")
	case r.outcome == running:
		return g.halt(text, event.LimitUser, "it did not end within the time limit")
	case !g.dirty() && (r.outcome != passed || !g.episode.mutated && !g.Resumed):
		return policy.Verdict{} // there is nothing that the answer could add
	case r.outcome == passed:
		return prompt(reportRule, prompts.Text("verifier_passed", r.command))
	case r.outcome == failed && g.failedBefore():
		return prompt(beforeRule, prompts.Text("verifier_failed", r.command, r.result.Text())+"\n"+prompts.Text("failed_before"))
	}
	return prompt(reportRule, prompts.Text("verifier_failed", r.command, r.result.Text()))
}

// halt blocks the turn, leading with the command for the user to run.
func (g *Gate) halt(final string, limit event.Limit, why string) policy.Verdict {
	reason := fmt.Sprintf("Run `%s`: %s (attempts: %d/%d). Type \"continue\" to have it checked first.",
		g.advice(), why, g.episode.failures, g.Settings.MaxConsecutiveFailures)
	if g.episode.failures >= g.Settings.MaxConsecutiveFailures {
		output := []rune(strings.TrimSpace(g.episode.output))
		limit, reason = event.LimitUser, reason+"\n"+string(output[max(len(output)-handoffOutput, 0):])
	}
	return policy.Verdict{Action: policy.Halt, Reason: reason, Final: final, Limit: limit}
}

// afterTurn starts another turn for work that was blocked unchecked. Once the
// gate has none left to start, no other rule may either.
func (g *Gate) afterTurn(end event.TurnEnded) policy.Verdict {
	if !g.on() || g.Planning || end.Outcome != event.Blocked || !g.engaged() {
		return policy.Verdict{}
	}
	if end.Limit != "" || g.episode.turns >= g.Settings.CrossTurnTurns {
		return policy.Verdict{Action: policy.Halt}
	}
	return prompt(resumeRule, prompts.Text("verify_first", g.advice()))
}
