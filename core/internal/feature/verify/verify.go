// Package verify makes "done" mean "checked". When a reply would end a turn that
// changed code, it runs the project's own suite and reports one outcome in the
// turn's receipt. It weighs neither the model's commands nor its words.
//
// The steps of a check are in check.go. The suite is chosen in suites.go, and
// runs.go remembers its runs so that it is not run twice on the same files.
package verify

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/changes"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/system/shell"
	"github.com/vtcode-go/vtcode/core/internal/system/sidecopy"
	"github.com/vtcode-go/vtcode/core/internal/system/toolchain"
	"github.com/vtcode-go/vtcode/core/policy"
	"github.com/vtcode-go/vtcode/core/spool"
	"github.com/vtcode-go/vtcode/core/tool"
)

// Config joins a verifier to its session.
type Config struct {
	Workspace tool.Workspace
	// StateDir is the workspace's state folder.
	StateDir   string
	Unattended bool
	Dialect    shell.Dialect
	Log        *store.Log
	Changes    *changes.Tracker
	// EditTools names the tools that edit files.
	EditTools []string
	// Settings returns them as they now stand. It is called from any goroutine.
	Settings func() Settings
	// Call sends a call down the session's pipeline.
	Call func(context.Context, event.Call) event.Result
	// Explain says what the sandbox stopped, given a failed command's output, or returns "".
	Explain func(output string) string
	// SideCopy returns how commands are confined. Its Root and Scratch are left unset.
	SideCopy func() sidecopy.Config
}

// Settings are what can change while a session is open.
type Settings struct {
	config.Verification
	// Saved is the suite that the user saved for this workspace, if any.
	Saved string
	// Path is the PATH of commands.
	Path string
	// MaxWait is the longest that a suite may take.
	MaxWait time.Duration
	Spools  spool.Folder
}

// A Verifier checks the work of one session.
type Verifier struct {
	Config
	root          tool.Workspace
	runs          runs
	sessionPacing sessionPacing
	// mainChecks are found once, so that the prompt stays the same.
	mainChecks func() []toolchain.Check

	// These belong to whichever goroutine runs the turn.
	work     work
	observed int64
	latest   *result
	// startingRuns are the runs on the starting files of the unchecked work.
	startingRuns map[startingKey]sidecopy.Result
	// neverStarted are the commands that could not run on those files either.
	neverStarted map[startingKey]bool
	// runnersProven says when each command last showed that it can fail.
	runnersProven map[string]time.Time

	mu sync.Mutex
	// interrupt ends the running check, if a person may do that.
	interrupt context.CancelCauseFunc
}

// New returns a verifier, which touches nothing until it is asked for something.
func New(c Config) *Verifier {
	v := &Verifier{Config: c, root: rootOf(c.Workspace), startingRuns: map[startingKey]sidecopy.Result{}}
	v.work = work{files: v.files(), editTools: c.EditTools}
	v.mainChecks = sync.OnceValue(func() []toolchain.Check { return v.presentProject().Main() })
	return v
}

func (v *Verifier) files() classifier { return classifier{workspace: v.Workspace, root: v.root} }

// CatchUp reads what is new in the log. The other methods call it by themselves.
func (v *Verifier) CatchUp() { v.Log.CatchUp(&v.observed, v.work.Observe) }

// On reports whether the check is on. It may be called from any goroutine.
func (v *Verifier) On() bool {
	switched, at := store.Last[event.VerificationSet](v.Log)
	if _, ended := store.Last[event.SessionEnded](v.Log); at > ended {
		return switched.On
	}
	return v.Settings().Enabled
}

// Check judges the work before a reply ends the turn, and adds the receipt as
// the turn ends. It must be after any check that may change files.
func (v *Verifier) Check(ctx context.Context, at policy.Point, verdict policy.Verdict) policy.Verdict {
	switch at := at.(type) {
	case policy.TextReply:
		if verdict.Action == policy.Pass || verdict.Action == policy.WrapUp {
			return v.beforeEnding(ctx, cmp.Or(verdict.Final, at.Reply.Text()), verdict)
		}
	case policy.TurnEnding:
		verdict.Records = append(verdict.Records, v.receipt(context.WithoutCancel(ctx)))
	}
	return verdict
}

func (v *Verifier) beforeEnding(ctx context.Context, reply string, verdict policy.Verdict) policy.Verdict {
	v.CatchUp()
	if !v.isDue() {
		return verdict
	}
	found := v.check(ctx, whenQuick)
	v.CatchUp()
	verdict.Final = v.work.finalAnswer(reply)
	if notice := v.noticeFor(found); notice != nil && verdict.Action == policy.Pass {
		return policy.Verdict{Action: policy.Continue, Records: append(verdict.Records, notice...)}
	}
	if v.Unattended && !v.accepts(found.outcome) {
		return policy.Verdict{Action: policy.Halt, Limit: event.LimitUser, Reason: v.handoff(found), Final: verdict.Final, Records: verdict.Records}
	}
	return verdict
}

// isDue reports whether this turn must answer for the work. One in which the
// user only asked a question need not.
func (v *Verifier) isDue() bool {
	w := &v.work
	if !v.On() || w.Planning {
		return false
	}
	return v.Settings().Required != "" || w.episode.changedCode || w.episode.onlyTried() || w.Resumed && w.unchecked
}

// accepts reports whether an outcome is a success to the user.
func (v *Verifier) accepts(outcome event.Verification) bool {
	return outcome.Succeeded() || slices.Contains(v.Settings().Accept, string(outcome))
}

// Now checks the present files at the user's request, while no turn runs. It
// returns the opening of a turn if the model should hear of the outcome.
func (v *Verifier) Now(ctx context.Context) []event.Record {
	v.CatchUp()
	v.latest = nil
	v.runs.forget()
	found := v.check(ctx, onRequest)
	_ = v.Log.Append(v.receipt(context.WithoutCancel(ctx))) // the next turn meets the same error
	if notice := v.noticeFor(found); notice != nil && v.work.unchecked && found.outcome == event.VerificationFailed {
		return append([]event.Record{event.TurnStarted{Auto: true}}, notice...)
	}
	return nil
}

// Interrupt ends the running check and leaves the turn to end by itself. It
// reports whether there was such a check.
func (v *Verifier) Interrupt() bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.interrupt == nil {
		return false
	}
	v.interrupt(errCancelled)
	v.interrupt = nil
	return true
}

// Close takes back a pass if code has changed since, as by a hook or a command
// that was left running. It first stops such commands.
func (v *Verifier) Close(ctx context.Context) error {
	if !v.Unattended || v.latest == nil || v.latest.outcome != event.VerificationPassed {
		return nil
	}
	v.Changes.Stop(ctx, 0)
	late := v.changedSince(ctx, v.latest)
	if len(late) == 0 {
		return nil
	}
	v.CatchUp()
	return v.Log.Append(event.Receipt{
		Verification: event.Unverified, Verifier: v.latest.command, Reason: late[0].Path + " changed after it passed",
		ChangedFiles: v.work.unlistedFiles(), LostFiles: v.work.lostFiles(), Waived: !v.On(), Accepted: v.accepts(event.Unverified),
	})
}
