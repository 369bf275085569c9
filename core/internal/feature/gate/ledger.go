package gate

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/verifier"
	"github.com/vtcode-go/vtcode/core/internal/system/shell"
)

// ledger is how the work stands. It outlives turns and processes.
type ledger struct {
	// unchecked counts the batches that changed code since the last pass, and
	// counted says that the current one is among them.
	unchecked int
	counted   bool
	// pending refuses changes, but for fixEdits more batches of them.
	pending, announced bool
	fixEdits           int
	// due are the project verifiers of the unchecked changes, and known those of
	// every change so far.
	due, known []event.Check
	// outstanding failed after a change and have not passed since.
	outstanding []shell.Check
	// satisfied says that the required command has passed since the last change.
	satisfied bool
}

func (g *Gate) noteChanges(r event.FilesChanged) {
	for _, change := range r.Changes {
		if !g.restoring {
			put(&g.changed, change.Path, true)
			g.rescripted = g.rescripted || change.Kind != event.FileAdded && verifier.IsMarker(change.Path)
		}
	}
	g.restoring = false
	if !r.Code {
		return
	}
	g.turn.mutated, g.turn.freshFailure, g.episode.mutated, g.satisfied = true, false, true, false
	g.due = slices.DeleteFunc(g.due, func(due event.Check) bool { return g.supersedes(r, due) })
	g.due, g.known = union(g.due, r.Checks...), union(g.known, r.Checks...)
	if !g.counted {
		g.counted = true
		g.unchecked++
		g.fixEdits = max(g.fixEdits-1, 0)
	}
	g.pending = g.pending || g.dirty() && g.unchecked >= g.Settings.MaxUnverifiedMutations
}

// supersedes reports whether changes name a folder's verifier afresh, or take its project away.
func (g *Gate) supersedes(r event.FilesChanged, due event.Check) bool {
	return slices.ContainsFunc(r.Checks, func(c event.Check) bool { return c.Dir == due.Dir }) ||
		slices.ContainsFunc(r.Changes, func(c event.FileChange) bool {
			return c.Kind == event.FileDeleted && verifier.IsMarker(c.Path) && filepath.Dir(g.Workspace.Abs(c.Path)) == due.Dir
		})
}

// gutted reports whether the session has emptied the script of a verifier that is due.
func (g *Gate) gutted() bool {
	return slices.ContainsFunc(g.due, func(c event.Check) bool { return c.Gutted })
}

// dirty reports whether work stands that a verifier could check and has not passed.
func (g *Gate) dirty() bool {
	if g.Settings.Required != "" {
		return !g.satisfied
	}
	return len(g.outstanding) > 0 || g.unchecked > 0 && len(g.due) > 0
}

// pass credits a run whose checks all passed after the last change. It opens the
// gate, but the projects that it says nothing about stay due.
func (g *Gate) pass(r *run) {
	if g.Settings.Required != "" && !r.required {
		return
	}
	for _, passed := range r.checks {
		whole := g.isProjectCheck(passed)
		g.outstanding = slices.DeleteFunc(g.outstanding, func(failed shell.Check) bool {
			return r.required || repeats(passed, failed) || whole && g.covers(passed, failed)
		})
	}
	due := slices.DeleteFunc(g.due, func(due event.Check) bool {
		return !r.doubtful && !due.Gutted && (r.required || slices.ContainsFunc(r.checks, func(c shell.Check) bool {
			return reaches(c, due) || slices.Contains(g.parse(due), c)
		}))
	})
	g.ledger = ledger{known: g.known, outstanding: g.outstanding, due: due, unchecked: min(len(due), 1)}
	g.satisfied = r.required && !r.doubtful && len(due) == 0
	if g.turn.passed = g.spell(asChecks(r.checks)); len(due) == 0 {
		g.episode.failures = 0
	}
}

// fail opens the fix window, unless nothing has changed since the last pass.
func (g *Gate) fail(r *run) {
	if g.unchecked == 0 && !g.episode.mutated {
		g.episode.failedBefore = union(g.episode.failedBefore, r.checks...)
	}
	if r.required || g.Settings.Required == "" && (g.unchecked > 0 || g.episode.mutated) {
		g.outstanding, g.satisfied, g.turn.freshFailure = union(g.outstanding, r.checks...), false, !r.stale
	}
	if g.unchecked > 0 && (len(g.due) > 0 || g.Settings.Required != "") || g.pending {
		g.openFixWindow()
	}
}

func (g *Gate) openFixWindow() {
	g.pending, g.announced, g.closed, g.counted = true, true, false, false
	g.fixEdits, g.turn.mayExplain = g.Settings.FixEdits, true
}

func (g *Gate) isProjectCheck(c shell.Check) bool {
	return slices.ContainsFunc(slices.Concat(g.required(), g.known), func(known event.Check) bool {
		return slices.ContainsFunc(g.parse(known), func(project shell.Check) bool { return repeats(c, project) })
	})
}

// failedBefore reports whether all that fails also did before the episode's changes.
func (g *Gate) failedBefore() bool {
	return g.episode.mutated && len(g.outstanding) > 0 &&
		!slices.ContainsFunc(g.outstanding, func(c shell.Check) bool {
			return !slices.ContainsFunc(g.episode.failedBefore, func(before shell.Check) bool { return repeats(before, c) })
		})
}

// required returns the one check that the user will accept, if they named one.
func (g *Gate) required() []event.Check {
	if g.Settings.Required == "" {
		return nil
	}
	return []event.Check{{Command: g.Settings.Required, Dir: string(g.Workspace)}}
}

// needed returns what must pass for the work to stand checked.
func (g *Gate) needed() []event.Check {
	if required := g.required(); required != nil {
		return required
	}
	checks := slices.Clone(g.due)
	for _, failed := range g.outstanding {
		i := slices.IndexFunc(g.known, func(known event.Check) bool {
			return slices.ContainsFunc(g.parse(known), func(project shell.Check) bool { return g.covers(project, failed) })
		})
		if i >= 0 {
			checks = union(checks, g.known[i])
		} else {
			checks = union(checks, event.Check{Command: failed.Text, Dir: failed.Dir})
		}
	}
	return checks
}

// advice is the command that would clear the gate.
func (g *Gate) advice() string { return g.spell(g.needed()) }

// spell joins checks into one command that starts in the workspace.
func (g *Gate) spell(checks []event.Check) string {
	var steps []string
	at := string(g.Workspace)
	for _, c := range checks {
		if rel, err := filepath.Rel(at, c.Dir); err == nil && rel != "." {
			if strings.HasPrefix(rel, "-") {
				rel = "./" + rel
			}
			quoted, _ := syntax.Quote(filepath.ToSlash(rel), syntax.LangBash) // fails only for a NUL, which no path has
			steps, at = append(steps, "cd "+quoted), c.Dir
		}
		steps = append(steps, c.Command)
	}
	return strings.Join(steps, " && ")
}

func asChecks(runs []shell.Check) (checks []event.Check) {
	for _, c := range runs {
		checks = append(checks, event.Check{Command: c.Text, Dir: c.Dir})
	}
	return checks
}

// union returns set with those of more that it lacks.
func union[T comparable](set []T, more ...T) []T {
	for _, item := range more {
		if !slices.Contains(set, item) {
			set = append(set, item)
		}
	}
	return set
}

func put[V any](m *map[string]V, key string, value V) {
	if *m == nil {
		*m = map[string]V{}
	}
	(*m)[key] = value
}
