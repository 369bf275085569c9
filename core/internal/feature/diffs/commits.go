package diffs

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/changes"
	"github.com/vtcode-go/vtcode/core/internal/system/crash"
	"github.com/vtcode-go/vtcode/core/internal/system/git"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
)

//go:embed tracked.sh
var trackedScript string

const (
	untrackedScript = `git ls-files -z --others --exclude-standard 2>/dev/null`
	// earlierScript prints the mode of the file $2 in the commit $1, and then its
	// content as a checkout would write it.
	earlierScript = `entry=$(git --literal-pathspecs ls-tree "$1" -- "$2") && echo "${entry%% *}" && git cat-file --filters "$1:./$2" 2>/dev/null`
)

// sinceCommit compares with the last commit, or with the start of the branch.
func (c Comparer) sinceCommit(ctx context.Context, scope Scope) (found comparison, err error) {
	if !git.IsRoot(git.Root(string(c.Tracker.Workspace))) {
		return found, errors.New("this folder is not in a Git repository")
	}
	var untracked []event.FileChange
	var untrackedErr error
	var listing sync.WaitGroup
	listing.Go(func() {
		defer crash.Recover(ctx)
		untracked, untrackedErr = c.untracked(ctx)
	})
	printed, err := c.Git(ctx, trackedScript, string(scope))
	listing.Wait()

	commit, patch, _ := strings.Cut(printed, "\n")
	if err == nil && commit == "" {
		return found, errors.New("there is no main branch or origin to compare this branch with")
	}
	for _, file := range git.SplitDiff(patch) {
		found.changes = append(found.changes, fromGit(file))
	}
	found.changes = append(found.changes, untracked...)
	slices.SortStableFunc(found.changes, func(a, b event.FileChange) int { return strings.Compare(a.Path, b.Path) })
	found.earlier = func(name string) (changes.Content, error) { return c.committed(ctx, commit, name) }
	return found, cmp.Or(err, untrackedErr)
}

func (c Comparer) untracked(ctx context.Context) (added []event.FileChange, err error) {
	names, err := c.Git(ctx, untrackedScript)
	for name := range strings.SplitSeq(names, "\x00") {
		if name != "" && ctx.Err() == nil {
			added = append(added, c.describe(changes.Original{Path: c.Tracker.Workspace.Abs(name), Kind: event.FileAdded}))
		}
	}
	return added, cmp.Or(err, ctx.Err())
}

// fromGit keeps a file's hunks, or if it has none, what Git says in their place.
func fromGit(file git.FileDiff) event.FileChange {
	change := event.FileChange{Path: file.Path, From: file.From, Kind: event.FileUpdated}
	headers, hunks := "\n"+file.Body, ""
	if start := strings.Index(headers, "\n@@ "); start >= 0 {
		headers, hunks = headers[:start], file.Body[start:]
	}
	switch {
	case strings.Contains(headers, "\nnew file mode "):
		change.Kind = event.FileAdded
	case strings.Contains(headers, "\ndeleted file mode "):
		change.Kind = event.FileDeleted
	}
	change.Diff, change.Added, change.Removed = hunks, strings.Count(hunks, "\n+"), strings.Count(hunks, "\n-")
	if hunks == "" {
		change.Diff = file.Body
	}
	return change
}

// committed returns a file as it is in a commit.
func (c Comparer) committed(ctx context.Context, commit, name string) (changes.Content, error) {
	printed, err := c.Git(ctx, earlierScript, commit, name)
	mode, data, _ := strings.Cut(printed, "\n")
	switch {
	case err != nil:
		return changes.Content{}, err
	case strings.Contains(data, secret.Marker):
		return changes.Content{}, errors.New("it held a key")
	case mode == "120000":
		return changes.Content{Data: []byte(data), Mode: fs.ModeSymlink | fs.ModePerm}, nil
	}
	// Git knows only whether a file is executable, so the rest of its mode stays.
	permissions := fs.FileMode(0o644)
	if present, err := changes.Present(c.Tracker.Workspace.Abs(name)); err == nil && present.Exists() && present.Mode.IsRegular() {
		permissions = present.Mode &^ 0o111
	}
	if mode == "100755" {
		permissions |= permissions & 0o444 >> 2
	}
	return changes.Content{Data: []byte(data), Mode: permissions}, nil
}
