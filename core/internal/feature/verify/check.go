package verify

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/changes"
	"github.com/vtcode-go/vtcode/core/internal/system/toolchain"
)

// maxRounds is how often a check starts again because code changed while it ran.
const maxRounds = 3

// A mode says which commands a check may start.
type mode int

const (
	never     mode = iota // it goes by the runs that there have been
	whenQuick             // any, except a slow one while a person waits
	onRequest             // any, even if nothing has changed
)

// A result is what a check found.
type result struct {
	outcome event.Verification
	// command is the suite, and source is where it came from.
	command, source string
	// reason is for a person.
	reason string
	// output is that of the run which failed.
	output       string
	changedTests []string
	// needsSuite says that there are tests, and that no known command runs them.
	needsSuite bool
	// unfinished says that the suite was not run to its end, which no change can mend.
	unfinished bool

	// version is that of the files that it is about, and actions the count of
	// [runs.actions] by then.
	version changes.Version
	actions int
	turn    int
	// outputs are the files, other than sources, that changed while the suite ran.
	outputs []string
}

// A check is one judgement of the present files.
type check struct {
	*Verifier
	mode mode
	// start has the files from before the unchecked work, if hasStart is set.
	start    startingFiles
	hasStart bool
	// version is that of the present files, if changesKnown is set.
	version      changes.Version
	changesKnown bool
	// duringRuns are the changes that came while vtcode ran a suite.
	duringRuns []event.FileChange
}

// check judges the present files, unless that has just been done.
func (v *Verifier) check(ctx context.Context, m mode) *result {
	if last := v.standing(ctx); last != nil && last.actions == v.runs.actionCount() {
		if hasNewSuite := last.needsSuite && v.work.naming.command != ""; !hasNewSuite {
			return last
		}
	}
	ctx, done := v.interruptible(ctx)
	defer done()
	found := v.judge(ctx, m)
	found.actions, found.turn = v.runs.actionCount(), v.work.turn
	v.latest = &found
	return v.latest
}

// standing returns the result of this turn's last check, if no code has changed since.
func (v *Verifier) standing(ctx context.Context) *result {
	if last := v.latest; last != nil && last.turn == v.work.turn && len(v.changedSince(ctx, last)) == 0 {
		return last
	}
	return nil
}

// changedSince returns the changes to code since a check, less those to files
// that keep being rewritten, such as a log.
func (v *Verifier) changedSince(ctx context.Context, found *result) []event.FileChange {
	changes := v.codeChanges(found.version, v.Changes.Version(ctx))
	if found.actions != v.runs.actionCount() {
		return changes
	}
	return slices.DeleteFunc(changes, func(c event.FileChange) bool { return slices.Contains(found.outputs, c.Path) })
}

// judge runs what must pass. A pass counts only if the code stayed as it was
// meanwhile, apart from the suite's own output: what a run adds, and any file
// other than a source that it changes in two rounds running.
func (v *Verifier) judge(ctx context.Context, m mode) result {
	c := &check{Verifier: v, mode: m}
	c.look(ctx)
	var outputs []string
	for round := 1; ; round++ {
		before := c.version
		c.duringRuns = nil
		found := c.judgeWork(ctx)
		if found.outcome != event.NotNeeded && m != never {
			c.look(ctx)
		}
		unexpected := slices.DeleteFunc(v.codeChanges(before, c.version), func(change event.FileChange) bool {
			return slices.Contains(outputs, change.Path) || isLeftover(change) && slices.Contains(c.duringRuns, change)
		})
		for _, change := range c.duringRuns {
			if !toolchain.IsSource(change.Path) {
				outputs = append(outputs, change.Path)
			}
		}
		found.version, found.outputs = c.version, outputs
		if len(unexpected) == 0 || found.outcome != event.VerificationPassed {
			return found
		}
		if round == maxRounds {
			found.outcome, found.reason = event.Unverified, unexpected[0].Path+" changes each time that the suite runs"
			return found
		}
	}
}

// look finds the version of the present files with a full scan.
func (c *check) look(ctx context.Context) {
	version, err := c.Changes.Confirm(context.WithoutCancel(ctx))
	c.version, c.changesKnown = version, err == nil
	c.CatchUp()
}

// judgeWork judges every target of the unchecked work, and returns the worst result.
func (c *check) judgeWork(ctx context.Context) result {
	changed := c.findChanges(ctx)
	w := &c.work
	wanted := c.mode == onRequest || c.Settings().Required != "" || w.unknown || w.episode.onlyTried()
	if len(changed) == 0 && !wanted {
		return result{outcome: event.NotNeeded}
	}
	if c.mode != never {
		c.touchBackdated()
	}
	var results []result
	for _, t := range c.targets(c.sessionStart(ctx), changed) {
		found := c.judgeTarget(ctx, t)
		results = append(results, found)
		if found.unfinished || found.outcome == event.VerificationFailed && !c.accepts(found.outcome) {
			break
		}
	}
	return c.worstOf(results)
}

// findChanges finds the starting files, and returns the paths from the top of the
// project at which the code now differs from them.
func (c *check) findChanges(ctx context.Context) (changed []string) {
	files, w := c.files(), &c.work
	c.start, c.hasStart = newStartingFiles(files, nil), !w.unknown
	if !w.unchecked {
		return nil
	}
	originals, err := c.Changes.Originals(ctx, w.startTurn)
	if err != nil {
		c.hasStart = false
		for _, file := range slices.Sorted(maps.Keys(w.changed)) {
			changed = append(changed, files.fromRoot(file))
		}
		return changed
	}
	originals = append(originals, c.hiddenTests(originals)...)
	c.start = newStartingFiles(files, originals)
	for _, original := range originals {
		if files.isCode(original.Path) && !w.leftovers[c.Workspace.Show(original.Path)] {
			changed = append(changed, files.fromRoot(original.Path))
		}
	}
	return changed
}

// sessionStart returns the files from before the session's first change, or else
// the earliest that are still known.
func (c *check) sessionStart(ctx context.Context) fs.FS {
	if c.work.turn > 1 {
		if originals, err := c.Changes.Originals(ctx, 1); err == nil {
			return newStartingFiles(c.files(), originals)
		}
	}
	return c.start
}

// worstOf returns the result that matters most. If all passed, it names every suite.
func (c *check) worstOf(results []result) result {
	if len(results) == 0 {
		return result{outcome: event.NoVerifier}
	}
	order := []event.Verification{
		event.NoVerifier, event.VerificationPassed, event.FailedBefore, event.Unverified, event.TestsChanged, event.VerificationFailed,
	}
	rank := func(r result) int {
		if c.accepts(r.outcome) {
			return slices.Index(order, r.outcome)
		}
		return slices.Index(order, r.outcome) + len(order)
	}
	worst := slices.MaxFunc(results, func(a, b result) int { return cmp.Compare(rank(a), rank(b)) })
	if worst.outcome != event.VerificationPassed {
		return worst
	}
	var commands, sources []string
	for _, r := range results {
		if r.outcome == event.VerificationPassed && !slices.Contains(commands, r.command) {
			commands, sources = append(commands, r.command), append(sources, r.source)
			worst.reason = cmp.Or(worst.reason, r.reason)
		}
	}
	worst.command, worst.source = c.Dialect.Join(commands), strings.Join(slices.Compact(sources), ", ")
	return worst
}

// judgeTarget judges the first candidate that starts and finds tests.
func (c *check) judgeTarget(ctx context.Context, t target) result {
	var skipped []result
	foundNoTests := false
	for _, suite := range t.Candidates {
		found := result{outcome: event.Unverified, command: c.commandLine(suite), source: suite.Source, reason: suite.Missing}
		if _, err := os.Stat(c.root.Abs(suite.Dir)); errors.Is(err, fs.ErrNotExist) {
			return c.testsGone(t, suite, found)
		}
		if suite.Missing != "" && !c.mayHaveBeenInstalled() {
			skipped = append(skipped, found)
			continue
		}
		run, err := c.runSuite(ctx, suite)
		if err != nil {
			return found.cutShort(err)
		}
		found.output = run.output
		switch verdict, why := c.read(t, suite, run); verdict {
		case toolchain.Passed:
			return c.judgePass(ctx, t, suite, found)
		case toolchain.Failed:
			return c.judgeFailure(ctx, t, suite, run, found)
		case toolchain.NoTests:
			if gone := c.testsGone(t, suite, found); gone.outcome == event.TestsChanged {
				return gone
			}
			foundNoTests, found.reason = true, why
		case toolchain.CannotStart:
			found.reason = cmp.Or(suite.Missing, why)
		}
		if started, err := c.startedBefore(ctx, t, suite); err != nil {
			return found.cutShort(err)
		} else if started {
			found.reason = "it could run before the changes, and now " + found.reason
			return found
		}
		skipped = append(skipped, found)
	}
	if !t.HasTests && (foundNoTests || len(skipped) == 0 || t.Candidates[0].StandIn) {
		return result{outcome: event.NoVerifier}
	}
	return c.judgeWithoutSuite(ctx, t, skipped)
}

// mayHaveBeenInstalled reports whether what the starting files lacked may be there by now.
func (c *check) mayHaveBeenInstalled() bool { return len(c.work.episode.told) > 0 }

// read says how a run went. A suite that the user requires passes by its exit code alone.
func (c *check) read(t target, suite toolchain.Suite, run suiteRun) (verdict toolchain.Run, why string) {
	verdict, why = suite.Judge(*run.exitCode, run.output)
	switch {
	case t.required && *run.exitCode == 0:
		return toolchain.Passed, ""
	case t.required && verdict == toolchain.NoTests:
		return toolchain.Failed, ""
	}
	return verdict, why
}

// cutShort returns the result of a check that could not be finished.
func (r result) cutShort(err error) result {
	r.outcome, r.reason, r.unfinished = event.Unverified, err.Error(), true
	return r
}
