package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/environ"
)

// AddWorktree checks the last commit out in a new folder, on a new branch. It
// returns the settings that it ignored because they name programs to filter
// files with. A failure leaves neither the folder nor the branch.
func (r Repo) AddWorktree(ctx context.Context, dir, branch string) (ignored []string, err error) {
	r = r.unpinned()
	if _, err := r.Output(ctx, "rev-parse", "--git-dir"); err != nil {
		return nil, fmt.Errorf("a worktree needs a Git repository: %w", err)
	}
	if _, err := r.Output(ctx, "rev-parse", "--verify", "HEAD"); err != nil {
		return nil, errors.New("a worktree starts from the last commit, and there is none; commit something first")
	}
	if _, err := r.Output(ctx, "worktree", "add", "--no-checkout", "-b", branch, "--", dir, "HEAD"); err != nil {
		return nil, err
	}
	// Settings can depend on the branch and the folder, so they are read there.
	tree := Repo{Dir: dir, Env: r.Env}
	if tree.Unset, err = tree.ownFilters(ctx); err == nil {
		_, err = tree.Output(ctx, "read-tree", "--no-recurse-submodules", "-m", "-u", "HEAD")
	}
	if err != nil {
		return nil, errors.Join(err, r.RemoveWorktree(context.WithoutCancel(ctx), dir, branch))
	}
	return tree.Unset, nil
}

// A Worktree is one checkout of a repository. Branch is empty if it is on none.
type Worktree struct{ Path, Branch string }

// Worktrees lists the repository's checkouts, the main one included, or none if Git cannot.
func (r Repo) Worktrees(ctx context.Context) (trees []Worktree) {
	out, _ := r.unpinned().Output(ctx, "worktree", "list", "--porcelain")
	for entry := range strings.SplitSeq(string(out), "\n\n") {
		var tree Worktree
		for line := range strings.SplitSeq(entry, "\n") {
			if path, ok := strings.CutPrefix(line, "worktree "); ok {
				tree.Path = filepath.Clean(path)
			} else if branch, ok := strings.CutPrefix(line, "branch refs/heads/"); ok {
				tree.Branch = branch
			}
		}
		if _, err := os.Stat(tree.Path); err == nil {
			trees = append(trees, tree)
		}
	}
	return trees
}

// RemoveWorktree removes a worktree and its branch, with any work in them.
func (r Repo) RemoveWorktree(ctx context.Context, dir, branch string) error {
	r = r.unpinned()
	if _, err := r.Output(ctx, "worktree", "remove", "--force", "--", dir); err != nil {
		return err
	}
	_, err := r.Output(ctx, "branch", "-D", "--", branch)
	return err
}

// ownFilters lists the filter settings that the repository itself makes.
func (r Repo) ownFilters(ctx context.Context) (names []string, err error) {
	out, err := r.Output(ctx, "config", "--list", "--show-scope", "--name-only", "-z")
	for pair := range slices.Chunk(strings.Split(string(out), "\x00"), 2) {
		if scope, name := pair[0], pair[len(pair)-1]; (scope == "local" || scope == "worktree") && strings.HasPrefix(name, "filter.") {
			if strings.Contains(name, "=") {
				return nil, fmt.Errorf("the Git setting %q cannot be turned off; remove it first", name)
			}
			names = append(names, name)
		}
	}
	return names, err
}

func (r Repo) unpinned() Repo {
	r.Env = Unpin(r.Env)
	return r
}

// Unpin returns env without the variables that tie Git to one checkout whatever
// folder it runs in. Git sets them for its hooks.
func Unpin(env []string) []string {
	return environ.Without(env, "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
}
