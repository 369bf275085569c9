package sessions

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/setup"
	"github.com/vtcode-go/vtcode/core/internal/system/git"
)

// Workspace returns the folder that the archive's sessions worked in.
func (a Archive) Workspace() string { return a.setup.Sources.Workspace }

// otherWorktrees returns the archives of the workspace's counterparts in the other
// checkouts of its repository.
func (a Archive) otherWorktrees() (archives []Archive) {
	root := git.Root(a.Workspace())
	if !git.IsRoot(root) {
		return nil
	}
	for _, tree := range (git.Repo{Dir: root, Env: a.setup.CommandEnv()}).Worktrees(context.Background()) {
		other := *a.setup
		other.Sources.Workspace = filepath.Join(tree.Path, a.Workspace()[len(root):])
		if other.Sources.Workspace != a.Workspace() {
			archives = append(archives, ArchiveOf(&other))
		}
	}
	return archives
}

// ListRepository is [Archive.List] with the sessions of the repository's other worktrees.
func (a Archive) ListRepository() ([]store.Summary, error) {
	list, err := a.List()
	for _, other := range a.otherWorktrees() {
		more, otherErr := other.List()
		list, err = append(list, more...), errors.Join(err, otherErr)
	}
	slices.SortStableFunc(list, store.NewestFirst)
	return list, err
}

// Elsewhere names the other worktree that a listed session is in, if it is in one.
func (a Archive) Elsewhere(s store.Summary) string {
	if s.Workspace == a.Workspace() {
		return ""
	}
	return "in " + filepath.Base(git.Root(s.Workspace))
}

// Holding returns the archive of the repository's worktree that has a session. It
// is a itself if that has the session, or if none does.
func (a Archive) Holding(name string) Archive {
	has := func(a Archive) bool {
		_, err := a.folder.Find(name)
		return !errors.Is(err, store.ErrNoSession) || a.named(name) != ""
	}
	if name == "" || name == setup.Latest || has(a) {
		return a
	}
	others := a.otherWorktrees()
	if i := slices.IndexFunc(others, has); i >= 0 {
		return others[i]
	}
	return a
}
