// Package diffs compares the workspace with an earlier state for the user to review,
// and takes a single hunk or file back to that state.
package diffs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/changes"
)

// A Scope says which earlier state the workspace is compared with.
type Scope string

// The scopes.
const (
	Uncommitted Scope = "uncommitted" // the last commit
	Turn        Scope = "turn"        // the start of the user's latest turn, for the files that the agent changed
	Session     Scope = "session"     // the start of the session, likewise
	Branch      Scope = "branch"      // where the branch left the main one
)

// WholeFile takes the place of a hunk's index.
const WholeFile = -1

// A Comparer compares one session's workspace.
type Comparer struct {
	Tracker *changes.Tracker
	// Git runs a shell script that only reads the repository, and returns what it
	// printed, with keys masked.
	Git func(ctx context.Context, script string, args ...string) (string, error)
	// Hides reports whether an absolute path may hold secrets.
	Hides func(path string) bool
}

// A comparison is the changes since an earlier state.
type comparison struct {
	changes []event.FileChange
	// earlier returns what a path of changes held then.
	earlier func(path string) (changes.Content, error)
}

func (c Comparer) compare(ctx context.Context, scope Scope) (comparison, error) {
	switch scope {
	case Turn:
		return c.sinceTurn(ctx, c.Tracker.Turns())
	case Session:
		return c.sinceTurn(ctx, min(c.Tracker.Turns(), 1))
	case Uncommitted, Branch:
		return c.sinceCommit(ctx, scope)
	}
	return comparison{}, fmt.Errorf("there is no scope %q; use uncommitted, turn, session or branch", scope)
}

// Changes returns the files that differ, in order of path.
func (c Comparer) Changes(ctx context.Context, scope Scope) ([]event.FileChange, error) {
	found, err := c.compare(ctx, scope)
	return found.changes, err
}

var errStale = errors.New("the file has changed since it was shown, so nothing was reverted")

// Revert takes back one hunk of a change that [Comparer.Changes] returned, counted
// from 0, or the [WholeFile]. It changes nothing if the file differs in another way by now.
func (c Comparer) Revert(ctx context.Context, scope Scope, shown event.FileChange, hunk int) error {
	path := c.Tracker.Workspace.Abs(shown.Path)
	present, err := changes.Present(path)
	if err != nil {
		return err
	}
	now, err := c.compare(ctx, scope)
	if err != nil {
		return err
	}
	if !slices.Contains(now.changes, shown) {
		return errStale
	}
	var earlier changes.Content
	if shown.Kind != event.FileAdded {
		if earlier, err = now.earlier(cmp.Or(shown.From, shown.Path)); err != nil {
			return fmt.Errorf("cannot revert %s: %w", shown.Path, err)
		}
	}

	switch {
	case hunk != WholeFile && shown.Kind == event.FileUpdated:
		reverted, err := revertHunk(shown.Diff, hunk, string(earlier.Data), string(present.Data))
		if err != nil {
			return fmt.Errorf("cannot revert that hunk of %s: %w", shown.Path, err)
		}
		return c.Tracker.Replace(ctx, changes.Replacement{Path: path, Old: present, New: changes.Content{Data: []byte(reverted), Mode: present.Mode}})
	case shown.From != "":
		return c.Tracker.Replace(ctx, changes.Replacement{Path: path, Old: present}, changes.Replacement{Path: c.Tracker.Workspace.Abs(shown.From), New: earlier})
	}
	return c.Tracker.Replace(ctx, changes.Replacement{Path: path, Old: present, New: earlier})
}
