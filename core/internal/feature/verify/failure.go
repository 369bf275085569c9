package verify

import (
	"context"
	"errors"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/sidecopy"
	"github.com/vtcode-go/vtcode/core/internal/system/toolchain"
)

// A startingKey names a run of a command on the files from before a turn.
type startingKey struct {
	command string
	turn    int
}

// judgeFailure tells a new failure from an old one and from a flaky one.
func (c *check) judgeFailure(ctx context.Context, t target, suite toolchain.Suite, run suiteRun, found result) result {
	found.outcome = event.VerificationFailed
	// With no change to the files, the failure can only be old.
	isOld := !t.required && c.hasStart && len(c.start.originals) == 0
	if c.canCompare(t) {
		before, err := c.runOnStartingFiles(ctx, found.command)
		if errors.Is(err, errCancelled) {
			found.unfinished = true
			return found
		}
		isOld = err == nil && before.ExitCode != 0 && !hasNewFailure(before.Output, run.output)
	}

	// A new failure may be a flaky test, and what the model has done since any
	// failure, such as starting a server, may have mended it.
	mayBeFlaky := !isOld && !t.required
	outdated := run.actionsAtEnd != c.runs.actionCount()
	if (mayBeFlaky || outdated) && len(c.runsOnTheseFiles(found.command)) < 2 {
		if again, err := c.runAfresh(ctx, found.command); err == nil {
			if verdict, _ := c.read(t, suite, again); verdict == toolchain.Passed {
				found.reason = "it failed once on these same files, so a test may be flaky"
				return c.judgePass(ctx, t, suite, found)
			}
		}
	}
	if !isOld {
		return found
	}
	found.outcome = event.FailedBefore
	if explanation := c.Explain(run.output); explanation != "" {
		found.outcome, found.reason = event.Unverified, sandboxAdvice(explanation)
	}
	return found
}

// canCompare reports whether a target is to be compared with other, starting files.
func (c *check) canCompare(t target) bool {
	return !t.required && !t.added && c.hasStart && len(c.start.originals) > 0
}

// startedBefore reports whether a suite that cannot run its tests could do so
// without the changes. No other candidate may then speak for it.
func (c *check) startedBefore(ctx context.Context, t target, suite toolchain.Suite) (bool, error) {
	key := startingKey{c.commandLine(suite), c.work.startTurn}
	if !c.canCompare(t) || !t.HasTests || c.neverStarted[key] {
		return false, nil
	}
	before, err := c.runOnStartingFiles(ctx, key.command)
	if err != nil {
		return false, err
	}
	if verdict, _ := suite.Judge(before.ExitCode, before.Output); verdict == toolchain.Passed || verdict == toolchain.Failed {
		return true, nil
	}
	delete(c.startingRuns, key) // what it lacks may yet be installed
	put(&c.neverStarted, key, true)
	return false, nil
}

// runOnStartingFiles returns how a command ends without the unchecked changes.
func (c *check) runOnStartingFiles(ctx context.Context, command string) (sidecopy.Result, error) {
	key := startingKey{command, c.work.startTurn}
	if earlier, ok := c.startingRuns[key]; ok {
		return earlier, nil
	}
	files, err := c.start.restored(c.start.names())
	if err != nil {
		return sidecopy.Result{}, err
	}
	ended, err := c.runAside(ctx, command, "the starting files", files)
	if err == nil {
		c.startingRuns[key] = ended
	}
	return ended, err
}

// sandboxAdvice turns what the model is told of the sandbox into words for a person.
func sandboxAdvice(explanation string) string {
	cause, _, _ := strings.Cut(explanation, ". ")
	flag := "--sandbox off"
	switch {
	case strings.Contains(explanation, "sandbox.network"):
		flag = "-c sandbox.network=true"
	case strings.Contains(explanation, "--add-dir"):
		flag = "--add-dir FOLDER"
	}
	return "it fails with or without the changes. " + cause + "; " + flag + " would allow that"
}
