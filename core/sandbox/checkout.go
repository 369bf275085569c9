package sandbox

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
	"github.com/vtcode-go/vtcode/core/internal/system/git"
)

// gitTimeout bounds a look at an index, which a command may have swapped for a pipe.
const gitTimeout = 10 * time.Second

// checkouts follow up on Git's attempts to replace protected files that it tracks.
// Git takes its failure for a mere warning, and the next commit would then put the
// old file in the place of the branch's.
type checkouts struct {
	mu sync.Mutex
	// tried has the files that Git has tried to remove or create since the last look.
	tried map[string]bool
	// unfinished says that a file has been held back since the last exit.
	unfinished bool
}

// GitRemoves implements part of [jail.Owner].
func (o owner) GitRemoves(path string) {
	s := o.sandbox
	if protected := s.protected.Load(); protected == nil || deepest(*protected, path) == 0 || s.limits.overlay != nil {
		return
	}
	s.checkouts.add(path)
}

func (c *checkouts) add(path string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tried == nil {
		c.tried = map[string]bool{}
	}
	c.tried[path] = true
}

// findUnwritten looks in a new index for the hooks that Git could not create. It
// has recorded no time for those.
func (c *checkouts) findUnwritten(b baseline, index string) {
	if len(b.hookFolders) == 0 {
		return
	}
	dotGit, gitDir := findGit(fspath.Resolver{}, b.limits.workspace)
	if filepath.Dir(index) != gitDir {
		return
	}
	_ = git.ReadIndex(strings.NewReader(readSmall(index)), func(entry git.IndexEntry) { // what it cannot read is missed
		if entry.Plain && entry.Mtime == 0 {
			if path := filepath.Join(filepath.Dir(dotGit), string(entry.Path)); deepest(b.hookFolders, path) > 0 && !fspath.Exists(path) {
				c.add(path)
			}
		}
	})
}

// finish brings each such file in line with the index if that is harmless. If not,
// the file stays as it was, and Git is told to leave it out of commits. Files that
// the system does not guard have really been replaced, and wait until ended is set.
func (c *checkouts) finish(b baseline, ended bool) (notes []string) {
	settle := func(path string, old *node, replaced bool) {
		if note := c.settle(b, path, old, replaced); note != "" {
			notes = append(notes, note)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, path := range slices.Sorted(maps.Keys(c.tried)) {
		if !b.recorded(path) {
			settle(path, b.read(path), false)
			delete(c.tried, path)
		}
	}
	if !ended {
		return notes
	}
	c.tried = nil
	for _, top := range slices.Sorted(maps.Keys(b.nodes)) {
		eachDifference(top, b.nodes[top], b.read(top), func(path string, old *node) { settle(path, old, true) })
	}
	return notes
}

// failed reports whether a checkout has been left unfinished since the last call.
func (c *checkouts) failed() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	failed := c.unfinished
	c.unfinished = false
	return failed
}

// settle deals with one file, which was old, and returns a note or "". replaced
// says that something has changed it, which need not have been a checkout.
func (c *checkouts) settle(b baseline, path string, old *node, replaced bool) string {
	l := b.limits
	if deepest(l.projects, path) == 0 || deepest(b.gitDirs, path) > 0 || !l.granted(path).Writable() {
		return ""
	}
	ctx, cancel := context.WithTimeout(context.Background(), gitTimeout)
	defer cancel()
	top := git.Root(l.workspace)
	if !fspath.Within(path, top) || !b.trustsGit() {
		return ""
	}
	repo := git.Repo{Dir: top, Env: append(git.NoFetching(l.given), "GIT_LITERAL_PATHSPECS=1")}
	staged, entry, err := stagedFile(ctx, repo, path)
	switch {
	case err != nil || sameContent(staged, old) || replaced && !sameContent(staged, b.read(path)):
		return ""
	case staged == nil && !stored(ctx, repo, old):
		return ""
	}
	shown := l.show(path)
	if path == l.settingsFile && !config.Loosens(old.text(), staged.text()) && b.accept(path, staged, replaced) == nil {
		if replaced {
			return ""
		}
		return "Git could not replace " + shown + ", which is protected. The change is harmless, so the sandbox made it: the checkout is complete."
	}
	c.unfinished = true
	quoted, _ := syntax.Quote(path, syntax.LangBash)
	note := "The checkout is NOT complete: " + shown + " is protected, since it decides what runs outside the sandbox, and Git's change to it needs the user's approval. "
	if staged == nil {
		return note + fmt.Sprintf("The old file stays, untracked; do not add it. To finish: `rm %s`. %s", quoted, l.wayOut(""))
	}
	// Writing the entry anew drops the size and time of the branch's file. Git would take
	// an old file of that size, put back within the second, for it, and never replace it.
	if _, err := repo.Output(ctx, "update-index", "--cacheinfo", entry, "--skip-worktree", "--", path); err != nil {
		return note + fmt.Sprintf("Do not commit it. To finish: `git checkout -- %s`. %s", quoted, l.wayOut(""))
	}
	return note + fmt.Sprintf("Until then the file stays as it was, and commits leave it out. To finish: "+
		"`git update-index --no-skip-worktree %s && git checkout -- %[1]s`. %s", quoted, l.wayOut(""))
}

// stagedFile returns what the index holds for a path, or nil, and its entry in the
// form that update-index takes.
func stagedFile(ctx context.Context, repo git.Repo, path string) (file *node, entry string, err error) {
	listed, err := repo.Output(ctx, "ls-files", "--stage", "-z", "--", path)
	if err != nil || len(listed) == 0 {
		return nil, "", err
	}
	modes := map[string]fs.FileMode{"100644": 0o644, "100755": 0o755, "120000": fs.ModeSymlink}
	head, name, _ := strings.Cut(strings.TrimSuffix(string(listed), "\x00"), "\t")
	fields := strings.Fields(head)
	if len(fields) != 3 || modes[fields[0]] == 0 || fields[2] != "0" {
		return nil, "", fmt.Errorf("%s is not one file in the index", path)
	}
	mode, id := fields[0], fields[1]
	data, err := repo.Output(ctx, "cat-file", "blob", id)
	return &node{mode: modes[mode], data: string(data)}, mode + "," + id + "," + name, err
}

// stored reports whether Git has a copy of a file, which tells one that another
// branch tracks from one of the user's own.
func stored(ctx context.Context, repo git.Repo, file *node) bool {
	blob := fmt.Appendf(nil, "blob %d\x00%s", len(file.data), file.data)
	return slices.ContainsFunc([]string{fmt.Sprintf("%x", sha1.Sum(blob)), fmt.Sprintf("%x", sha256.Sum256(blob))}, func(id string) bool {
		_, err := repo.Output(ctx, "cat-file", "-e", id)
		return err == nil
	})
}

// sameContent compares two files as Git would, which may convert line ends.
func sameContent(a, b *node) bool {
	if a == nil || b == nil {
		return a == b
	}
	unix := func(n *node) string { return strings.ReplaceAll(n.data, "\r\n", "\n") }
	return a.mode.Type() == b.mode.Type() && unix(a) == unix(b)
}

// eachDifference calls visit for each file at or below path that differs.
func eachDifference(path string, old, now *node, visit func(path string, old *node)) {
	if !old.isDir() && !now.isDir() {
		if !old.equal(now) {
			visit(path, old)
		}
		return
	}
	names := slices.Concat(old.names(), now.names())
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		eachDifference(filepath.Join(path, name), old.child(name), now.child(name), visit)
	}
}

// recorded reports whether the baseline holds a path, or a folder that it lies in.
func (b baseline) recorded(path string) bool {
	return deepest(slices.Collect(maps.Keys(b.nodes)), path) > 0
}

// trustsGit reports whether Git can be run unconfined, which it cannot while a
// command's change to its controls stands.
func (b baseline) trustsGit() bool {
	for path := range b.changes() {
		if deepest(b.gitDirs, path) > 0 || filepath.Base(path) == ".git" || slices.Contains(b.includes, path) {
			return false
		}
	}
	return true
}

// accept makes a harmless file the one that belongs at path, unless it is there.
func (b baseline) accept(path string, file *node, there bool) error {
	if file != nil && !file.mode.IsRegular() {
		return fs.ErrInvalid
	}
	if !there {
		if err := b.limits.put(path, file); err != nil {
			return err
		}
	}
	if _, recorded := b.nodes[path]; recorded || file == nil {
		b.nodes[path] = b.read(path)
	}
	return nil
}

// put gives an existing file new content, or removes it.
func (l Limits) put(path string, file *node) error {
	dir, err := l.openFolder(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	if file == nil {
		return dir.Remove(filepath.Base(path))
	}
	return rewrite(dir, filepath.Base(path), file.data)
}
