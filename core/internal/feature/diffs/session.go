package diffs

import (
	"cmp"
	"context"
	"errors"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/feature/changes"
	"github.com/vtcode-go/vtcode/core/internal/system/git"
)

// Scopes returns those that make sense in a session's workspace, the usual one first.
func Scopes(h *feature.Host) []Scope {
	if git.IsRoot(git.Root(h.Env().Sources.Workspace)) {
		return []Scope{Uncommitted, Turn, Session, Branch}
	}
	return []Scope{Session, Turn}
}

func comparerOf(h *feature.Host) (Comparer, error) {
	tracker, ok := feature.Find[*changes.Tracker](h)
	if !ok {
		return Comparer{}, errors.New("this session has no workspace to compare")
	}
	run := func(ctx context.Context, script string, args ...string) (string, error) {
		printed, err := h.GitScript(ctx, script, args...)
		// Masking keys moves the length a little either way.
		if len(printed) > feature.MaxScriptOutput-1<<20 {
			return "", errors.New("Git printed over 31 MiB; use Git itself for this") //nolint:staticcheck // it is a name
		}
		return printed, err
	}
	return Comparer{Tracker: tracker, Git: run, Hides: h.Hides}, nil
}

// Changes is [Comparer.Changes] for a session.
func Changes(ctx context.Context, h *feature.Host, scope Scope) ([]event.FileChange, error) {
	c, err := comparerOf(h)
	if err != nil {
		return nil, err
	}
	return c.Changes(ctx, scope)
}

// Revert is [Comparer.Revert] for a session, which must be idle. It runs as the
// session's work, so that no turn starts meanwhile.
func Revert(h *feature.Host, scope Scope, shown event.FileChange, hunk int) error {
	c, err := comparerOf(h)
	if err != nil {
		return err
	}
	if h.Working() {
		return errors.New("nothing can be reverted during a turn; wait, or cancel it")
	}
	what := shown.Path
	if hunk != WholeFile {
		what = "a hunk of " + what
	}
	refused := h.Await(func(ctx context.Context) {
		if err = c.Revert(ctx, scope, shown, hunk); err == nil {
			err = h.Say("Reverted %s. /rewind undo reverses that.", what)
		}
	})
	return cmp.Or(refused, err)
}
