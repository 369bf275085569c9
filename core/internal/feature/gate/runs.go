package gate

import (
	"maps"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/shell"
	"github.com/vtcode-go/vtcode/core/tool"
)

// A run is a command with verifiers in it, from its call to its exit.
type run struct {
	// checks have absolute folders.
	checks []shell.Check
	// proves says that its exit code is its checks'. hides says that it is not.
	proves, hides bool
	required      bool
	// stale says that something else changed code after it started.
	stale bool
	// doubtful says that its pass settles no project: it may not have been the
	// real program, or it rewrote code although it claims only to check.
	doubtful, onlyChecks bool
}

// runs follows them by the call that reports on each, or between calls by session.
type runs struct {
	byCall, bySession map[string]*run
	// own is the call that vtcode is making by itself.
	own event.Verifying
}

func (g *Gate) observeRuns(r event.Record) {
	switch r := r.(type) {
	case event.Reply:
		g.runs.own = event.Verifying{}
	case event.Verifying:
		g.runs.own = r
	case event.SessionEnded:
		g.runs = runs{}
	case event.CallAdmitted:
		if run := g.runOf(r); run != nil {
			put(&g.runs.byCall, r.CallID, run)
		}
	case event.FilesChanged:
		for _, run := range g.runs.bySession {
			run.stale = run.stale || r.Code && run != g.runs.byCall[r.CallID]
		}
		for id, run := range g.runs.byCall {
			run.stale = run.stale || r.Code && r.CallID != id && event.Delegated(r.CallID)
			run.doubtful = run.doubtful || r.CallID == id && run.onlyChecks && rewritesCode(r)
		}
	case event.JobEnded:
		g.judgeJob(r.Job)
	case event.CallFinished:
		run := g.runs.byCall[r.CallID]
		delete(g.runs.byCall, r.CallID)
		outcome := refused
		if run != nil {
			outcome = g.judge(run, r)
		}
		if r.CallID == g.runs.own.CallID {
			g.noteOwnRun(outcome, r.Result)
		}
	}
}

// runOf returns the run that a call starts or continues, or nil.
func (g *Gate) runOf(call event.CallAdmitted) *run {
	e := call.Effect
	if e.Session != "" {
		run := g.runs.bySession[e.Session]
		// What is typed into a verifier can decide its exit code.
		if run != nil && e.Input != "" {
			run.stale = true
		}
		return run
	}
	if e.Command == "" {
		return nil
	}
	own := g.runs.own.Checks
	if g.isRequired(e) {
		own = g.required()
	} else if call.CallID != g.runs.own.CallID {
		own = nil
	}
	if own != nil {
		r := &run{proves: true, required: g.Settings.Required != "", onlyChecks: call.CallID != g.runs.own.CallID}
		for _, c := range own {
			r.checks = union(r.checks, g.parse(c)...)
		}
		return r
	}
	if e.Class == event.Inspection {
		return nil
	}

	command := g.analyze(e.Command)
	r := &run{checks: locate(command.Checks, e.Dir), proves: command.Clears, hides: command.Hides}
	r.checks = slices.DeleteFunc(r.checks, func(c shell.Check) bool { return !g.Root.Contains(c.Dir) })
	if len(r.checks) == 0 {
		return nil
	}
	r.doubtful, r.onlyChecks = g.steered(command, r.checks), command.Class == event.Verifier
	if required := g.required(); required != nil {
		r.required = !slices.ContainsFunc(g.parse(required[0]), func(c shell.Check) bool { return !slices.Contains(r.checks, c) })
	}
	return r
}

func (g *Gate) isRequired(e event.Effect) bool {
	required := strings.TrimSpace(g.Settings.Required)
	return required != "" && strings.TrimSpace(e.Command) == required && e.Dir == string(g.Workspace)
}

// analyze classifies a command, taking the project's own verifiers for such.
func (g *Gate) analyze(command string) shell.Command {
	extra := []string{g.Settings.Required}
	for _, known := range g.known {
		extra = union(extra, known.Command)
	}
	return shell.Analyze(command, "", slices.DeleteFunc(extra, func(s string) bool { return s == "" })...)
}

// parse returns the checks that a project verifier is made of. One that the
// shell table knows nothing of is a test.
func (g *Gate) parse(c event.Check) []shell.Check {
	if command := g.analyze(c.Command); command.Clears && command.Chain {
		return locate(command.Checks, c.Dir)
	}
	return []shell.Check{{Kind: shell.Test, Text: c.Command, Dir: c.Dir}}
}

// locate makes the folders of checks absolute, dropping any that are unknown.
func locate(checks []shell.Check, from string) (located []shell.Check) {
	for _, c := range checks {
		if c.Dir != "" && !strings.HasPrefix(c.Dir, "~") {
			c.Dir = tool.Workspace(from).Abs(c.Dir)
			located = append(located, c)
		}
	}
	return located
}

// An outcome is what a call showed of its run.
type outcome int

const (
	none    outcome = iota // nothing that bears on the gate
	refused                // it never ran
	running                // it has not ended
	noTests                // it found no tests
	lost                   // it could not start, was killed or timed out
	passed
	failed
)

// noVerdict are the exit codes of timeout(1), of a program that cannot be run
// or found, and of one ended by SIGKILL or SIGTERM.
var noVerdict = []int{124, 126, 127, 137, 143}

// judge reads a call's result, and enters any verdict in the ledger.
func (g *Gate) judge(r *run, call event.CallFinished) outcome {
	result := call.Result
	proc := result.Process
	if proc != nil && proc.ExitCode == nil && proc.Session != "" {
		put(&g.runs.bySession, proc.Session, r)
		return running
	}
	if proc == nil && result.Code != event.CodeSessionNotFound && slices.Contains(slices.Collect(maps.Values(g.runs.bySession)), r) {
		return running // the call went wrong, not the run
	}
	maps.DeleteFunc(g.runs.bySession, func(_ string, other *run) bool { return other == r })
	g.turn.hidden = g.turn.hidden || r.hides

	outcome := lost
	switch {
	case !r.proves || result.Status == event.StatusCancelled:
		return none
	case proc == nil || proc.ExitCode == nil:
	case *proc.ExitCode == 0 && r.stale:
		return none
	case *proc.ExitCode == 0:
		g.pass(r)
		return passed
	case !r.required && foundNoTests(r, *proc.ExitCode, result.Output):
		outcome = noTests
	case !r.required && g.guessed(r, result.Output):
	case r.required || !slices.Contains(noVerdict, *proc.ExitCode):
		g.fail(r)
		return failed
	}
	if g.turn.lost = true; g.pending {
		g.openFixWindow()
	}
	return outcome
}

// judgeJob takes a run's verdict from its end in the background, unless a call
// is waiting to report it.
func (g *Gate) judgeJob(job event.Job) {
	r := g.runs.bySession[job.ID]
	if r == nil || slices.Contains(slices.Collect(maps.Values(g.runs.byCall)), r) {
		return
	}
	result := event.Result{Output: job.Output, Process: &event.Process{ExitCode: job.ExitCode}}
	if job.Status == event.JobStopped {
		result.Status = event.StatusCancelled
	}
	if g.judge(r, event.CallFinished{Result: result}) == passed {
		g.latePass = g.turn.passed
	}
}

func foundNoTests(r *run, code int, output string) bool {
	const pytestFoundNone = 5
	last := r.checks[len(r.checks)-1].Text
	python := strings.Contains(last, "pytest") || strings.Contains(last, "unittest")
	return python && code == pytestFoundNone ||
		strings.Contains(output, "No tests found, exiting with code 1") || strings.Contains(output, "No test files found, exiting with code 1")
}

// guessed reports whether a run asked for a script or target that the project
// never had. No change to the code could make it pass.
func (g *Gate) guessed(r *run, output string) bool {
	words := strings.Fields(r.checks[0].Text)
	name := words[len(words)-1]
	complaints := []string{`Missing script: "` + name + `"`, "Missing script: " + name + "\n", "make: *** No rule to make target '" + name + "'.  Stop."}
	return len(r.checks) == 1 && !g.rescripted && slices.ContainsFunc(complaints, func(text string) bool { return strings.Contains(output, text) }) &&
		!g.isProjectCheck(r.checks[0])
}
