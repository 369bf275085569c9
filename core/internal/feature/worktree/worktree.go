// Package worktree gives a session a checkout of its own.
package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/setup"
	"github.com/vtcode-go/vtcode/core/internal/system/git"
	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
	"github.com/vtcode-go/vtcode/core/internal/system/trust"
	"github.com/vtcode-go/vtcode/core/tool"
)

// A Worktree is a second checkout of a workspace's repository, in which a
// session can work without meeting anybody else's changes.
type Worktree struct {
	// Path is the top of the checkout.
	Path, Branch string
	// Setup is that of the workspace's counterpart in the checkout.
	Setup *setup.Setup
	// Ignored lists the repository's own settings that were not followed, as
	// they would have run a program on the files.
	Ignored []string

	repo git.Repo
	// start is the commit that it was made from, or "" if it was there already.
	start string
}

// New checks the repository's last commit out on a new branch, and runs
// none of its hooks. The checkout starts with the workspace's trust, obeys its
// restrictions and shares its memory. A name may be empty. One that is in use gives
// that worktree as it is.
func New(ctx context.Context, s *setup.Setup, name string) (*Worktree, error) {
	if strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' }) {
		return nil, fmt.Errorf("a worktree cannot be named %q; use letters, digits, hyphens and underscores", name)
	}
	root, name := git.Root(s.Sources.Workspace), cmp.Or(name, store.NewID())
	w := &Worktree{
		Path: filepath.Join(s.DataDir(), "worktrees", filepath.Base(root)+"-"+name), Branch: "vtcode/" + name,
		repo: git.Repo{Dir: root, Env: s.CommandEnv()},
	}
	for _, tree := range w.repo.Worktrees(ctx) {
		if tree.Branch == w.Branch {
			var err error
			w.Path = tree.Path
			w.Setup, err = movedTo(s, filepath.Join(w.Path, s.Sources.Workspace[len(root):]))
			return w, err
		}
	}
	if _, err := os.Lstat(w.Path); err == nil { // another repository's folder has the same name
		w.Path += "-" + store.NewID()
	}
	if !filepath.IsAbs(w.Path) || tool.Workspace(s.Sources.Workspace).Contains(w.Path) {
		return nil, errors.New("there is no place for a worktree; set XDG_DATA_HOME to a folder outside the workspace")
	}
	// Git can stumble over a worktree that another process is half way through adding.
	err := smallfile.Locked(s.StateDir().Join("worktree.lock"), func() (err error) {
		w.Ignored, err = w.repo.AddWorktree(ctx, w.Path, w.Branch)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot make a worktree of %s: %w", root, err)
	}
	if w.Setup, err = movedTo(s, filepath.Join(w.Path, s.Sources.Workspace[len(root):])); err != nil {
		return nil, errors.Join(err, w.discard(ctx))
	}
	w.start = w.head(ctx)
	return w, nil
}

// movedTo returns the setup of a new folder that stands in for the workspace.
func movedTo(s *setup.Setup, workspace string) (*setup.Setup, error) {
	// The last commit may not have the folder, or may have a link in its place.
	if tool.Workspace("").Resolve(workspace) != workspace || os.MkdirAll(workspace, 0o777) != nil {
		return nil, fmt.Errorf("%s is not a folder in the last commit; commit it first", s.Sources.Workspace)
	}
	recorded, err := trust.Load(s.Sources.Dirs, s.Sources.Workspace)
	if err != nil {
		return nil, err
	}
	if err := trust.Update(s.Sources.Dirs, workspace, func(r *trust.Record) {
		if r.Level == trust.Unset {
			*r = recorded
		}
		r.Origin = cmp.Or(recorded.Origin, s.Sources.Workspace)
	}); err != nil {
		return nil, err
	}
	o := s.Options
	o.Workspace, o.Env = workspace, git.Unpin(o.Env)
	moved, err := setup.Load(o)
	if err != nil {
		return nil, err
	}
	moved.Keys = s.Keys // a .env file is seldom committed
	if os.MkdirAll(s.StateDir().Memory(), 0o700) == nil {
		_ = os.Symlink(s.StateDir().Memory(), moved.StateDir().Memory()) // without links, it has a memory of its own
	}
	return moved, nil
}

func (w *Worktree) checkout() git.Repo {
	return git.Repo{Dir: w.Path, Env: git.Unpin(w.repo.Env), Unset: w.Ignored}
}

// head returns the commit that is checked out, or "" if that cannot be told.
func (w *Worktree) head(ctx context.Context) string {
	commit, _ := w.checkout().Output(ctx, "rev-parse", "HEAD", w.Branch)
	return string(commit)
}

// RemoveIfUnused removes a worktree that [New] made, if it has no saved or open session,
// no commit and no file that differs. It reports whether it did.
func (w *Worktree) RemoveIfUnused(ctx context.Context) bool {
	ctx = context.WithoutCancel(ctx)
	sessions, _ := os.ReadDir(string(w.Setup.StateDir().Sessions()))
	if w.start == "" || len(sessions) > 0 || w.head(ctx) != w.start {
		return false
	}
	changes, err := w.checkout().Output(ctx, "status", "--porcelain", "--ignored", "--untracked-files=normal", "--ignore-submodules=dirty")
	if err != nil || len(changes) > 0 || w.discard(ctx) != nil {
		return false
	}
	_ = os.RemoveAll(string(w.Setup.StateDir())) // it holds only a copy of the trust and a link to the memory
	return true
}

// discard removes the worktree and its branch, with any work in them.
func (w *Worktree) discard(ctx context.Context) error {
	return w.repo.RemoveWorktree(context.WithoutCancel(ctx), w.Path, w.Branch)
}
