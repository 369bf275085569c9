package changes

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vtcode-go/vtcode/core/internal/system/crash"
)

const (
	// maxWalkTime bounds the time that a walk spends listing folders. No one folder
	// counts for more than maxFolderTime, so suspending the process does not use it up.
	maxWalkTime   = time.Minute
	maxFolderTime = time.Second
	// maxIgnoredFolder is the most entries that an ignored folder has if it is entered.
	maxIgnoredFolder = 1000
	// serialEntries is how many entries a walk takes before threads are worth starting.
	serialEntries = 256
	maxHelpers    = 11
)

// A finding is a path that may have changed.
type finding struct {
	path   string
	entry  *entry // nil if it is gone
	before revision
	class  class // as it was
	// quiet marks what has only come into view.
	quiet bool
}

// latestClass returns the class that the path has now, or had when it went.
func (f *finding) latestClass() class {
	if f.entry != nil && f.entry.stamp != (stamp{}) {
		return f.entry.class
	}
	return f.class
}

// A place is a folder to look at, with the scope that it gets from its parent.
type place struct {
	path  string
	entry *entry
	outer scope
	// quiet says that the folder has only come into view, so nothing in it is a change.
	quiet bool
}

// A walk brings entries up to date with their stamps. It reads no file but those of rules.
type walk struct {
	*tree
	ctx       context.Context
	bySession bool
	// first says that the tree is new, so there is nothing to compare with.
	first bool
	// rewatch says that a folder's watch may be that of another which had its path.
	rewatch bool
	started time.Time

	seen, spent atomic.Int64
	newLink     atomic.Bool // a file has gained a name
	slots       chan struct{}
	helpers     sync.WaitGroup

	foundMu sync.Mutex
	found   []*finding
	// ignoredFolders are new ones, which wait until the rest has been walked.
	ignoredFolders []place
}

func newWalk(ctx context.Context, t *tree, bySession, first bool) *walk {
	helpers := min(runtime.GOMAXPROCS(0), maxHelpers)
	return &walk{tree: t, ctx: ctx, bySession: bySession, first: first, started: t.updated, slots: make(chan struct{}, helpers)}
}

func (w *walk) run(s search) {
	var stale staleFolders
	stale, w.rewatch = w.stale(s)
	for _, dir := range slices.Sorted(maps.Keys(stale)) { // a folder comes before those in it
		e := w.find(dir)
		switch {
		case w.first:
			w.visit(place{dir, e, w.outerScope(w.ctx), true}, true)
		case e == nil || e.folder == nil:
			delete(w.polled, dir)
		default:
			w.visit(place{path: dir, entry: e, outer: e.folder.scope}, stale[dir])
		}
		w.helpers.Wait()
	}
	// A write through a file's new name is told only in the folder of that name.
	if w.newLink.Load() && w.notifies() && !stale[string(w.Workspace)] {
		w.rewatch = false
		w.visit(place{path: string(w.Workspace), entry: &w.root, outer: w.root.folder.scope}, true)
	}
	w.enterIgnoredFolders()
}

// enterIgnoredFolders enters those that fit in the limit, the shallowest first.
func (w *walk) enterIgnoredFolders() {
	for w.helpers.Wait(); len(w.ignoredFolders) > 0; w.helpers.Wait() {
		level := w.ignoredFolders
		w.ignoredFolders = nil
		slices.SortFunc(level, func(a, b place) int { return strings.Compare(a.path, b.path) })
		for _, p := range level {
			room := min(w.limits.ignoredEntries-w.ignoredEntries.Load(), maxIgnoredFolder)
			if room <= 0 || p.entry.folder != nil {
				continue
			}
			if size := int64(len(listNames(p.path))); size <= room {
				w.visit(p, true)
				w.helpers.Wait()
				p.entry.folder.charged = size
				w.ignoredEntries.Add(size)
			}
		}
	}
}

func (w *walk) exhausted() bool {
	return w.entries.Load() > w.limits.entries || time.Duration(w.spent.Load()) > maxWalkTime || w.ctx.Err() != nil
}

// note adds a finding about e, before e is brought up to date.
func (w *walk) note(path string, e *entry, gone, quiet bool) {
	if e.needsReading() {
		return // this walk has noted it already
	}
	f := &finding{path: path, entry: e, before: e.revision, class: e.class, quiet: quiet}
	if gone {
		f.entry = nil
	}
	w.foundMu.Lock()
	defer w.foundMu.Unlock()
	w.found = append(w.found, f)
}

// visit looks at what a folder holds. It goes into new subfolders, and with deep
// set into all. A folder that cannot be read keeps what was known of it.
func (w *walk) visit(p place, deep bool) {
	fresh := p.entry.folder == nil
	if fresh {
		p.entry.folder, p.entry.backup = &folder{scope: p.outer}, notRead
	}
	f := p.entry.folder
	if w.exhausted() {
		return
	}
	began := time.Now()
	h, err := openFolder(p.path)
	if err != nil {
		if errors.Is(err, fs.ErrNotExist) {
			w.relist(p, nil)
		}
		f.watched, f.listed = false, 0
		w.poll(p.path, true)
		return
	}
	defer h.close()
	if !f.watched || deep && w.rewatch {
		f.watched = w.watch(h, p.path) // before the listing, so that nothing comes between
	}
	self := p.entry.stamp
	if !fresh || self == (stamp{}) {
		self, _ = h.lstat(".")
	}
	if self.ctime != f.listed || f.listed == 0 {
		names, err := h.names()
		if err != nil {
			w.poll(p.path, true)
			return
		}
		if w.relist(p, names); fresh {
			f.scope = w.enter(p.outer, p.path, p.entry, w.bySession && !p.quiet)
		}
		if f.listed = self.ctime; self.racy(w.started) {
			f.listed = 0
		}
	}
	w.spent.Add(int64(min(time.Since(began), maxFolderTime)))
	w.seen.Add(int64(len(f.entries)))

	hasLinks := false
	for _, child := range f.entries {
		if w.entries.Load() > w.limits.entries {
			return
		}
		w.check(h, p, child, deep)
		hasLinks = hasLinks || child.linked && child.class.isSource()
	}
	w.poll(p.path, !f.watched || hasLinks)
}

func (w *walk) watch(h handle, dir string) bool {
	if w.entries.Load() < w.limits.watchFrom {
		return false
	}
	w.startWatcher.Do(func() { w.watcher = newWatcher() })
	return w.watcher != nil && w.watcher.add(h, dir)
}

// poll says whether a folder must be looked at in every update.
func (w *walk) poll(dir string, needed bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if needed {
		w.polled[dir] = true
	} else {
		delete(w.polled, dir)
	}
}

// relist gives a folder an entry for each of names, and notes the old ones that are gone.
func (w *walk) relist(p place, names []string) {
	old := p.entry.folder.entries
	w.entries.Add(int64(len(names) - len(old)))
	entries := make([]*entry, 0, len(names))
	for len(old) > 0 || len(names) > 0 {
		switch {
		case len(names) == 0 || len(old) > 0 && old[0].name < names[0]:
			w.drop(join(p.path, old[0].name), old[0], p.quiet)
			old = old[1:]
		case len(old) == 0 || names[0] < old[0].name:
			entries = append(entries, &entry{name: names[0]})
			names = names[1:]
		default:
			entries = append(entries, old[0])
			old, names = old[1:], names[1:]
		}
	}
	p.entry.folder.entries = entries
}

// drop notes that e is gone, with all that was in it.
func (w *walk) drop(path string, e *entry, quiet bool) {
	if e.stamp != (stamp{}) {
		w.note(path, e, true, quiet)
	}
	w.empty(path, e, quiet)
	*e = entry{name: e.name}
}

func (w *walk) empty(path string, e *entry, quiet bool) {
	if e.folder != nil {
		w.relist(place{path: path, entry: e, quiet: quiet}, nil)
		w.ignoredEntries.Add(-e.folder.charged)
		w.poll(path, false)
		e.folder = nil
	}
}

// check compares one entry of a folder with the disk.
func (w *walk) check(h handle, in place, e *entry, deep bool) {
	now, ok := h.lstat(e.name)
	isDir, known := now.mode.IsDir(), e.stamp != stamp{}
	switch {
	case !ok:
		w.drop(join(in.path, e.name), e, in.quiet)
		return
	case !isDir && now == e.stamp && !e.racy:
		return
	case isDir && now.mode == e.mode && (e.folder == nil || !deep && now.inode == e.inode):
		return
	}
	path, wasDir := join(in.path, e.name), e.mode.IsDir()
	if !w.first && (!isDir || now.mode != e.mode) {
		w.note(path, e, false, in.quiet)
	}
	inner := in.entry.folder.scope
	if !known || isDir != wasDir {
		w.empty(path, e, in.quiet)
		e.class, inner = w.classify(w.ctx, inner, path, e.name, isDir)
		e.madeByCommand = w.bySession && !in.quiet
		e.revision = revision{}
	}
	if !isDir {
		if now.linked && e.class.isSource() && (!e.linked || e.inode != now.inode) {
			w.newLink.Store(true)
		}
		e.revision, e.racy = revision{stamp: now}, now.racy(w.started)
		return
	}
	if e.folder != nil && now.inode != e.inode { // another folder has taken its name
		e.folder.watched, e.folder.listed, deep = false, 0, true
	}
	e.stamp = now
	if p := (place{path, e, inner, in.quiet}); e.folder != nil {
		p.outer = e.folder.scope
		w.descend(p, deep)
	} else if !wasDir {
		w.open(p)
	}
}

// open deals with a folder that has not been entered, as its class says.
func (w *walk) open(p place) {
	switch p.entry.class {
	case skipped:
	case gitObjects:
		w.mirrorOf(p.path)
	case ignored:
		p.entry.backup = notEntered
		w.foundMu.Lock()
		defer w.foundMu.Unlock()
		w.ignoredFolders = append(w.ignoredFolders, p)
	default:
		w.descend(p, true)
	}
}

// descend visits a folder, on another goroutine if one is to spare.
func (w *walk) descend(p place, deep bool) {
	if w.seen.Load() > serialEntries {
		select {
		case w.slots <- struct{}{}:
			w.helpers.Go(func() {
				defer crash.Recover(w.ctx)
				defer func() { <-w.slots }()
				w.visit(p, deep)
			})
			return
		default:
		}
	}
	w.visit(p, deep)
}
