package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/pflag"

	"github.com/vtcode-go/vtcode/core/unstable"
)

// worktree is the state of --worktree. The Worktree is nil until it is made.
type worktree struct {
	wanted bool
	name   string
	*unstable.Worktree
}

func (w *worktree) declare(flags *pflag.FlagSet) {
	flags.BoolVar(&w.wanted, "worktree", false, "work in a new Git worktree, which is named at exit")
	flags.FuncP("worktree-name", "w", "work in the Git worktree with this `NAME`, which is made if need be", func(name string) error {
		if blank(name) {
			return errors.New("it is empty")
		}
		w.wanted, w.name = true, name
		return nil
	})
}

var errWorktreeIsNew = usageError{errors.New("--worktree is for a new session with tools; to go back to one in a worktree, resume it without that flag")}

// open opens a session. The first of a run gets the name that --name gives.
func (p *program) open(ctx context.Context, setup *unstable.Setup) (*unstable.Session, error) {
	session, err := p.openInPlace(ctx, setup)
	name := p.flags.name
	if p.flags.name = ""; err != nil || name == "" {
		return session, err
	}
	if err := session.Rename(name); err != nil {
		_, _ = session.Close() // nothing has been said in it
		return nil, usageError{err}
	}
	return session, nil
}

// openInPlace opens a session in the workspace, or with --worktree in the one worktree of this run.
func (p *program) openInPlace(ctx context.Context, setup *unstable.Setup) (*unstable.Session, error) {
	switch {
	case !p.worktree.wanted:
		return unstable.Open(ctx, setup)
	case p.worktree.Worktree != nil:
		setup.Keys = p.worktree.Setup.Keys
		return unstable.Open(ctx, setup)
	case setup.Options.Resume != "" || setup.Options.AnswerOnly:
		return nil, errWorktreeIsNew
	}
	made, err := unstable.NewWorktree(ctx, setup, p.worktree.name)
	if err != nil {
		return nil, err
	}
	if p.worktree.Worktree = made; len(made.Ignored) > 0 {
		printf(p.stderr, "warning: the worktree's files did not go through this repository's own filters (%s)\n", strings.Join(made.Ignored, ", "))
	}
	return unstable.Open(ctx, made.Setup)
}

// leaveWorktree removes the run's worktree if it was never used, and otherwise says where it is.
func (p *program) leaveWorktree(ctx context.Context) {
	if w := p.worktree.Worktree; w != nil && !w.RemoveIfUnused(ctx) {
		printf(p.stderr, "The work is on branch %s, in the worktree %s\n", w.Branch, w.Path)
	}
}
