package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/vtcode-go/vtcode/core/unstable"
)

// worktree is the state of --worktree. The Worktree is nil until it is made.
type worktree struct {
	wanted bool
	*unstable.Worktree
}

var errWorktreeIsNew = usageError{errors.New("--worktree is for a new session with tools; to go back to a worktree, name it with --workspace")}

// open opens a session: in the workspace, or with --worktree in the one worktree
// that this run makes.
func (p *program) open(ctx context.Context, setup *unstable.Setup) (*unstable.Session, error) {
	switch {
	case !p.worktree.wanted:
		return unstable.Open(ctx, setup)
	case p.worktree.Worktree != nil:
		setup.Keys = p.worktree.Setup.Keys
		return unstable.Open(ctx, setup)
	case setup.Options.Resume != "" || setup.Options.AnswerOnly:
		return nil, errWorktreeIsNew
	}
	made, err := unstable.NewWorktree(ctx, setup)
	if err != nil {
		return nil, err
	}
	session, err := unstable.Open(ctx, made.Setup)
	if err != nil {
		return nil, errors.Join(err, made.Discard(ctx))
	}
	if p.worktree.Worktree = made; len(made.Ignored) > 0 {
		printf(p.stderr, "warning: the worktree's files did not go through this repository's own filters (%s)\n", strings.Join(made.Ignored, ", "))
	}
	return session, nil
}

// nameWorktree says where the work is, if it is in a worktree.
func (p *program) nameWorktree() {
	if w := p.worktree.Worktree; w != nil {
		printf(p.stderr, "The work is on branch %s, in the worktree %s\n", w.Branch, w.Path)
	}
}

// leaveWorktree ends an unattended run that had a worktree, whose session the
// workspace does not list.
func (p *program) leaveWorktree(session *unstable.Session) {
	if p.worktree.Worktree != nil {
		p.nameSession(session)
		p.nameWorktree()
	}
}
