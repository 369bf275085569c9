package sidecopy

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/git"
	"github.com/vtcode-go/vtcode/core/internal/system/ignore"
)

// copySettings end the settings of a copied repository. They tie it to the copy,
// whose files have their old times but new inodes.
const copySettings = `
[core]
	bare = false
	worktree = ..
	checkStat = minimal
	trustctime = false
	fsmonitor = false
`

// notCopied are the entries of a Git directory that are large, or that tie it to
// other checkouts.
const notCopied = "objects lfs annex modules worktrees commondir gitdir locked index.lock"

// copyRepository gives the copy of a checkout a Git directory of its own, which
// borrows the original's objects. That goes for a submodule or a linked worktree
// too, so that Git in the copy never writes to the user's index or branches.
func (c *copier) copyRepository(ctx context.Context, from, to string) error {
	own, common := ignore.GitDirs(from)
	own, ownErr := filepath.EvalSymlinks(own)
	common, commonErr := filepath.EvalSymlinks(common)
	if ownErr != nil || commonErr != nil || !isFolder(filepath.Join(common, "objects")) {
		return nil // Git would not take it for a repository either
	}
	gitDir := filepath.Join(to, ".git")
	if err := os.MkdirAll(filepath.Join(gitDir, "objects", "info"), 0o755); err != nil {
		return err
	}
	for _, source := range slices.Compact([]string{own, common}) {
		if err := c.copyGitDir(ctx, source, gitDir); err != nil {
			return err
		}
	}
	alternates := filepath.Join(common, "objects") + "\n"
	if err := os.WriteFile(filepath.Join(gitDir, "objects", "info", "alternates"), []byte(alternates), 0o644); err != nil {
		return err
	}
	err := appendSettings(filepath.Join(gitDir, "config"))
	if holds(gitDir, "config.worktree") {
		err = errors.Join(err, appendSettings(filepath.Join(gitDir, "config.worktree")))
	}
	return err
}

// copyGitDir copies the files that the target does not have yet.
func (c *copier) copyGitDir(ctx context.Context, from, to string) error {
	return filepath.WalkDir(from, func(source string, entry fs.DirEntry, err error) error {
		if err != nil || ctx.Err() != nil {
			return errors.Join(unlessUnreadable(err), ctx.Err())
		}
		name := strings.TrimPrefix(source[len(from):], string(filepath.Separator))
		leftOut := slices.Contains(strings.Fields(notCopied), name) || c.hidden(source)
		switch {
		case leftOut && entry.IsDir():
			return fs.SkipDir
		case leftOut:
			return nil
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(to, name), 0o755)
		case entry.Type() == fs.ModeSymlink:
			return nil // through it, Git could write to the user's files
		}
		if err := c.copyEntry(entry, source, filepath.Join(to, name)); !errors.Is(err, fs.ErrExist) {
			return err
		}
		return nil
	})
}

func appendSettings(path string) error {
	_ = os.Chmod(path, 0o644) // the user's may be read-only
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(copySettings)
	return errors.Join(err, file.Close())
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// ignoredFolders returns the topmost folders that Git ignores and that hold no
// tracked file. Outside a repository there are none.
func (p *project) ignoredFolders(ctx context.Context) map[string]bool {
	listing, _ := git.Repo{Dir: p.root, Env: p.env}.Output(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	folders := map[string]bool{}
	for name := range strings.SplitSeq(string(listing), "\x00") {
		if strings.HasSuffix(name, "/") {
			folders[filepath.Join(p.root, name)] = true
		}
	}
	return folders
}
