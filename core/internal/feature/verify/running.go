package verify

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/crash"
	"github.com/vtcode-go/vtcode/core/internal/system/sidecopy"
	"github.com/vtcode-go/vtcode/core/internal/system/toolchain"
)

// The reasons for a check to be cut short, as the receipt gives them.
var (
	errNotRun    = errors.New("") // the receipt needs no reason for a check that was not asked for
	errCancelled = errors.New("the check was cancelled; /verify runs it")
	errSlow      = errors.New("it takes over two minutes, so it waits for /verify")
	errRunning   = errors.New("it is still running; timeouts.long_running_command_ceiling_seconds says how long vtcode waits")
)

// interruptible returns the context of a check. While a person waits, their next
// message or [Verifier.Interrupt] ends it.
func (v *Verifier) interruptible(ctx context.Context) (_ context.Context, done func()) {
	if v.Unattended {
		return ctx, func() {}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	v.mu.Lock()
	defer v.mu.Unlock()
	v.interrupt = cancel
	entries := v.Log.Follow(ctx, v.observed)
	go func() {
		defer crash.Recover(ctx)
		for e := range entries {
			if _, ok := e.Record.(event.MessageQueued); ok {
				cancel(errCancelled)
			}
		}
	}()
	return ctx, func() { v.Interrupt(); cancel(nil) }
}

// mayStart returns an error if the check may not start a command.
func (c *check) mayStart(ctx context.Context, command string) error {
	switch {
	case c.mode == never:
		return errNotRun
	case ctx.Err() != nil:
		return errCancelled
	case c.mode == whenQuick && !c.Unattended && c.isSlow(command):
		return errSlow
	}
	return nil
}

// runSuite returns a run of a suite on the present files: an earlier one if
// there is one, or else a new one.
func (c *check) runSuite(ctx context.Context, suite toolchain.Suite) (suiteRun, error) {
	command := c.commandLine(suite)
	if err := c.awaitRunning(ctx, command); err != nil {
		return suiteRun{}, err
	}
	earlier := c.runsOnTheseFiles(command)
	if len(earlier) == 0 {
		return c.runAfresh(ctx, command)
	}
	// What kept it from starting may since have been installed.
	last := earlier[0]
	if verdict, _ := suite.Judge(*last.exitCode, last.output); verdict == toolchain.CannotStart && last.actionsAtEnd != c.runs.actionCount() {
		return c.runAfresh(ctx, command)
	}
	return last, nil
}

// runsOnTheseFiles returns the finished runs of a command on the present code, the newest first.
func (c *check) runsOnTheseFiles(command string) (found []suiteRun) {
	for _, one := range c.runs.of(command) {
		if c.changesKnown && one.ended && c.speaksFor(one, c.version) {
			found = append(found, one)
		}
	}
	return found
}

// awaitRunning waits for a run that the model started on the present code, if there is one.
func (c *check) awaitRunning(ctx context.Context, command string) error {
	for _, one := range c.runs.of(command) {
		if one.ended || one.session == "" || event.Delegated(one.session) || one.actionsAtStart != c.runs.actionCount() {
			continue
		}
		if err := c.mayStart(ctx, command); err != nil {
			return err
		}
		err := c.call(ctx, "write_stdin", struct {
			Session string `json:"session_id"`
			Action  string `json:"action"`
		}{one.session, "wait"})
		c.look(ctx)
		return err
	}
	return nil
}

// runAfresh runs a command through the session's pipeline.
func (c *check) runAfresh(ctx context.Context, command string) (suiteRun, error) {
	if err := c.mayStart(ctx, command); err != nil {
		return suiteRun{}, err
	}
	const longestWait = 1 << 31 // milliseconds, which the tool cuts down to its ceiling
	c.runs.update(func() { c.runs.ownCommand = command })
	defer c.runs.update(func() { c.runs.ownCommand = "" })
	err := c.call(ctx, "exec_command", struct {
		Command string `json:"cmd"`
		Wait    int64  `json:"yield_time_ms"`
	}{command, longestWait})
	if err != nil {
		return suiteRun{}, err
	}
	if runs := c.runs.of(command); len(runs) > 0 && runs[0].own && runs[0].exitCode != nil {
		c.duringRuns = append(c.duringRuns, c.codeChanges(runs[0].startVersion, runs[0].endVersion)...)
		return runs[0], nil
	}
	return suiteRun{}, errors.New("it was stopped before it ended")
}

// call makes a call of vtcode's own, and fails unless its command has ended.
func (c *check) call(ctx context.Context, tool string, args any) error {
	c.CatchUp()
	id := fmt.Sprint(event.CheckCall, c.work.ownCalls+1)
	if err := c.Log.Append(event.Verifying{CallID: id}); err != nil {
		return err
	}
	encoded, _ := json.Marshal(args) // strings and numbers always encode
	result := c.Call(ctx, event.Call{ID: id, Name: tool, Args: string(encoded)})
	switch {
	case ctx.Err() != nil || result.Status == event.StatusCancelled:
		return errCancelled
	case result.Process == nil:
		why, _, _ := strings.Cut(result.Output, "\n")
		return fmt.Errorf("vtcode could not run it (%.200s)", strings.TrimSuffix(why, "."))
	case result.Process.ExitCode == nil:
		return errRunning
	}
	return nil
}

// runAside runs a command on a side copy of the project in which files are replaced.
// what describes that copy to the user.
func (c *check) runAside(ctx context.Context, command, what string, files []sidecopy.File) (sidecopy.Result, error) {
	if err := c.mayStart(ctx, command); err != nil {
		return sidecopy.Result{}, err
	}
	_ = c.Log.Append(event.Note{Text: fmt.Sprintf("Running %s on a copy with %s", command, what)}) // the loop meets the same error
	config := c.SideCopy()
	config.Root, config.Scratch = string(c.root), filepath.Join(c.StateDir, "copies")
	limited, cancel := context.WithTimeout(ctx, c.Settings().MaxWait)
	defer cancel()
	result, err := sidecopy.Run(limited, config, files, string(c.Workspace), command)
	switch {
	case ctx.Err() != nil:
		return result, errCancelled
	case limited.Err() != nil:
		return result, fmt.Errorf("it did not end in time with %s", what)
	}
	return result, err
}
