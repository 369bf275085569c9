package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vtcode-go/vtcode/core/internal/system/crash"
	"github.com/vtcode-go/vtcode/core/internal/system/git"
	"github.com/vtcode-go/vtcode/core/internal/system/ignore"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/tool"
)

// Reading a file costs its size and perFile. A first scan that would cost more
// than borrowAt turns to Git's copies, and no scan spends more than maxRead.
const (
	perFile  = 8 << 10
	borrowAt = 16 << 20
	maxRead  = 256 << 20
)

// ErrTooLarge says that changes to the workspace cannot be known.
var ErrTooLarge = errors.New("the workspace has too many files to watch")

// Config says what a tree watches.
type Config struct {
	Workspace tool.Workspace
	// Dir takes the tree's own files while it is open. It is made on first use.
	Dir string
	// Skip, if set, lists the files and folders never to look at. It is called often.
	Skip func() []string
	// Env is Git's environment.
	Env []string
	// Mask has the keys. No copy is made of a file that holds one.
	Mask secret.Mask
	// Copies says whether a scan may copy a file. It is called concurrently.
	Copies func(path string) bool
	// Warn tells the user what cannot be seen or undone. It is called concurrently,
	// and may be given the same text again.
	Warn func(string)
}

// A Tree remembers a workspace's files as it last saw them. It is not safe for
// concurrent use, and has the earlier content of the changes that it returns only
// until the next [Tree.Refresh] or [Tree.Edit].
type Tree struct {
	Config
	limit, borrowAt, maxRead, slack int64

	root entry
	// next is how the rules are to be taken when they may next be refreshed.
	next     pass
	tooLarge bool
	scanned  time.Time // when the last scan began
	// edited are the files that edits have left since the last scan.
	edited map[string]version
	baseline

	reposMu sync.Mutex
	repos   map[string]*repo
}

// NewTree returns a tree that has seen nothing, and touches nothing until it is used.
func NewTree(c Config) *Tree {
	return &Tree{
		Config: c, limit: maxEntries, borrowAt: borrowAt, maxRead: maxRead, slack: slack, next: rejudged,
		edited: map[string]version{}, repos: map[string]*repo{}, baseline: baseline{dir: c.Dir},
	}
}

// Refresh is [Tree.Scan] for when no command is at work: it also takes up any new
// ignore rules. The first call finds no changes.
func (t *Tree) Refresh(ctx context.Context) (changes []Change, err error) {
	if t.tidy(); t.next == frozen {
		if changes, err = t.Scan(ctx); err != nil || t.next == frozen {
			return changes, err
		}
	}
	more, err := t.scan(ctx, rejudged)
	t.next = frozen
	return append(changes, more...), err
}

// Scan returns what has changed since the last scan, in order of path, under the
// ignore rules of the last [Tree.Refresh]. It fails only with [ErrTooLarge].
func (t *Tree) Scan(ctx context.Context) ([]Change, error) { return t.scan(ctx, frozen) }

func (t *Tree) scan(ctx context.Context, p pass) (changes []Change, err error) {
	if t.tooLarge {
		return nil, ErrTooLarge
	}
	t.checkRepos(ctx)
	first, earlier := t.root.folder == nil, t.scanned.Add(-coarsestTick)
	t.scanned = time.Now()
	found, whole := t.walk(ctx, p, first)
	if !whole {
		t.tooLarge, t.root = true, entry{}
		return nil, ErrTooLarge
	}
	t.read(ctx, found, first)
	if t.warnOf(t.journal(found)); first {
		t.tidied = t.size()
	}
	for _, f := range found {
		if IsRules(f.path) && f.differs() {
			t.next = rejudged
		}
		c := Change{Path: f.path, Veiled: f.veiled, before: f.before}
		if edited, ok := t.edited[f.path]; ok {
			c.before = edited
		}
		if f.entry != nil {
			c.after = f.entry.State
			c.moved = c.after.Sum != c.before.Sum && time.Unix(0, f.entry.Stamp.Mtime).Before(earlier)
		}
		if !f.quiet && c.before.State != c.after {
			changes = append(changes, c)
		}
	}
	clear(t.edited)
	return sorted(changes), nil
}

// read gives the files that a scan found their content, the smallest first for
// as long as that is quick.
func (t *Tree) read(ctx context.Context, found []*finding, first bool) {
	done := func(f *finding) bool { return f.entry == nil || f.entry.Ignored || f.entry.State != State{} }
	files := slices.DeleteFunc(slices.Clone(found), done)
	if top := t.outerRepo(); first && top != nil && affordable(files, t.borrowAt) < len(files) {
		top.lend(ctx, files)
		files = slices.DeleteFunc(files, done)
	}
	slices.SortFunc(files, func(a, b *finding) int { return cmp.Compare(a.entry.Stamp.Size, b.entry.Stamp.Size) })
	n := affordable(files, t.maxRead)
	for _, f := range files[n:] {
		f.entry.State, f.entry.Racy = f.entry.Stamp.unread(), false
	}
	if n < len(files) {
		t.Warn("The workspace is too large to copy whole, so /rewind may not be able to undo what commands do to its larger files.")
	}
	workers := min(runtime.GOMAXPROCS(0), maxHelpers, n/alone+1)
	share := func(start int) {
		var buffer []byte
		for i := n - 1 - start; i >= 0; i -= workers { // largest first, so that one buffer serves
			if size := files[i].entry.Stamp.Size; buffer == nil && size <= maxFile {
				buffer = make([]byte, 0, size)
			}
			t.readOne(files[i], buffer)
		}
	}
	var helpers sync.WaitGroup
	for start := 1; start < workers; start++ {
		helpers.Go(func() {
			defer crash.Recover(ctx)
			share(start)
		})
	}
	share(0)
	helpers.Wait()
}

// affordable returns how many of files can be read within a budget.
func affordable(files []*finding, budget int64) int {
	for i, f := range files {
		if size := f.entry.Stamp.Size; size <= maxFile {
			if budget -= size + perFile; budget < 0 {
				return i
			}
		}
	}
	return len(files)
}

func (t *Tree) readOne(f *finding, buffer []byte) {
	v := f.entry.Stamp.readInto(f.path, buffer)
	if v.Sum == f.before.Sum {
		v.At, v.Lent, v.held = f.before.At, f.before.Lent, nil
	}
	f.entry.version = t.shelve(f.path, v)
}

// shelve moves the content that a version holds to the pack, if it may be kept.
func (t *Tree) shelve(path string, v version) version {
	if v.held != nil && t.Copies(path) && !t.Mask.Finds(v.held) {
		var err error
		v.At, err = t.pack(v.held)
		t.warnOf(err)
	}
	v.held = nil
	return v
}

func (t *Tree) warnOf(err error) {
	if err != nil {
		t.Warn(fmt.Sprintf("Files cannot be saved, so /rewind will not undo every change: %v.", err))
	}
}

// Edit calls edit, and returns what it did to the given files and the folders
// above them. It scans nothing, and a later scan does not find the same again.
func (t *Tree) Edit(paths []string, edit func()) (changes []Change) {
	t.tidy()
	before := map[string]version{}
	for _, path := range paths {
		for at := path; ; at = filepath.Dir(at) {
			if before[at] = look(at); before[at].Mode.IsDir() || at == filepath.Dir(at) {
				break
			}
		}
	}
	edit()
	for path, was := range before {
		if now := look(path); now.State != was.State {
			changes = append(changes, Change{Path: path, before: was, after: now.State})
			t.Accept(path)
		}
	}
	return sorted(changes)
}

// Accept takes the present state of a path as known, so that no scan reports it.
func (t *Tree) Accept(path string) {
	if t.root.folder != nil {
		t.edited[path] = t.shelve(path, look(path))
	}
}

func sorted(changes []Change) []Change {
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return changes
}

// Before calls found with the earlier content of each change that has any left.
func (t *Tree) Before(ctx context.Context, changes []Change, found func(Change, []byte)) {
	var lent []Change
	var sums []string
	for _, c := range changes {
		switch v := c.before; {
		case v.held != nil:
			found(c, v.held)
		case v.Lent:
			lent, sums = append(lent, c), append(sums, v.Sum)
		case v.At > 0:
			if data, err := unpack(t.copies, v.At); err == nil && sum(data) == v.Sum {
				found(c, data)
			}
		}
	}
	if len(lent) > 0 {
		t.repoAt(git.Root(string(t.Workspace))).fetch(ctx, sums, func(i int, data []byte) { found(lent[i], data) })
	}
}

// outerScope returns what the workspace gets from the folders above it.
func (t *Tree) outerScope() scope {
	return scope{rules: ignore.Above(t.Workspace), repo: t.outerRepo()}
}

// outerRepo returns the repository that holds the workspace, or nil.
func (t *Tree) outerRepo() *repo {
	root := git.Root(string(t.Workspace))
	if !git.IsRoot(root) {
		return nil
	}
	return t.repoAt(root)
}

func (t *Tree) repoAt(dir string) *repo {
	t.reposMu.Lock()
	defer t.reposMu.Unlock()
	if t.repos[dir] == nil {
		t.repos[dir] = newRepo(dir, t.Env, t.Warn)
	}
	return t.repos[dir]
}

// checkRepos notices a change in what any repository tracks or excludes.
func (t *Tree) checkRepos(ctx context.Context) {
	for _, r := range t.repos {
		if r.refresh(ctx) {
			t.next = rejudged
		}
	}
}
