package changes

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
)

// ErrTooLarge says that changes to the workspace cannot be known.
var ErrTooLarge = errors.New("the workspace has too many files to watch")

// limits are the sizes at which a tree changes its ways.
type limits struct {
	// entries is the most that a tree holds, and ignoredEntries the most of them
	// that are in ignored folders.
	entries, ignoredEntries int64
	// watchFrom is how many entries are scanned before notifications are set up.
	// Fewer take less time to scan than the system takes to close a watcher.
	watchFrom int64
	// gitCopiesFrom is the cost of copying above which Git's copies are relied on.
	gitCopiesFrom int64
	// copyBytes and ignoredBytes are the most that one update copies.
	copyBytes, ignoredBytes int64
}

func defaultLimits() limits {
	return limits{entries: 400_000, ignoredEntries: 5000, watchFrom: 400, gitCopiesFrom: 4 << 20, copyBytes: 256 << 20, ignoredBytes: 32 << 20}
}

// An entry is a name in a folder, as it was last seen.
type entry struct {
	name string
	revision
	class class
	// racy says that the file could change and keep its stamp, so it is read again.
	racy bool
	// madeByCommand says that it first appeared while the session was at work.
	madeByCommand bool
	folder        *folder // nil unless it is a folder that was entered
}

// A folder has its listing and the ignore rules inside it.
type folder struct {
	entries []*entry // by name
	scope   scope
	// listed is the folder's ctime at the listing, or 0 if that proves nothing.
	listed int64
	// watched says that the watcher tells of changes in it.
	watched bool
	// charged is how much of the limit on ignored entries it uses.
	charged int64
}

func (f *folder) child(name string) *entry {
	i, found := slices.BinarySearchFunc(f.entries, name, func(e *entry, name string) int { return strings.Compare(e.name, name) })
	if !found {
		return nil
	}
	return f.entries[i]
}

// each calls visit for everything below e, which is at path, folders before what
// they hold. It gives the path of the folder and not the entry's, which few need.
func (e *entry) each(path string, visit func(dir string, e *entry)) {
	if e.folder == nil {
		return
	}
	for _, child := range e.folder.entries {
		if visit(path, child); child.folder != nil {
			child.each(join(path, child.name), visit)
		}
	}
}

// staleFolders are those to look at again, each with whether to look below it too.
type staleFolders map[string]bool

func (s staleFolders) add(dir string) {
	if _, ok := s[dir]; !ok {
		s[dir] = false
	}
}

func (s staleFolders) addWithSubfolders(dir string) { s[dir] = true }

// A tree remembers a workspace's files as it last saw them, and has a copy of each
// that Git does not. It is not safe for concurrent use.
type tree struct {
	*Config
	limits  limits
	session *sessionFolder

	root     entry
	outer    *scope
	tooLarge bool
	updated  time.Time // when the last update began
	// entries and ignoredEntries are counted against the limits.
	entries, ignoredEntries atomic.Int64

	startWatcher sync.Once
	watcher      *watcher

	mu sync.Mutex // guards the rest during a walk
	// polled are the folders that notifications do not cover.
	polled  map[string]bool
	rules   ruleFiles
	repos   map[string]*repo
	mirrors map[string]*mirror
}

func newTree(c *Config, session *sessionFolder) *tree {
	return &tree{
		Config: c, limits: defaultLimits(), session: session,
		polled: map[string]bool{}, repos: map[string]*repo{}, mirrors: map[string]*mirror{},
		rules: ruleFiles{present: map[string]string{}, users: map[string]string{}},
	}
}

// A search says where an update looks for changes.
type search struct {
	// everywhere asks for a scan, whatever notifications say.
	everywhere bool
	// near, if set, limits it to the folders of these files and what is notified.
	near []string
	// bySession says that the session may have made the changes.
	bySession bool
}

// update returns what has changed since the last update, in order of path. The
// first finds nothing. It fails with [ErrTooLarge], or if ctx ends during the first.
func (t *tree) update(ctx context.Context, s search) ([]change, error) {
	if t.tooLarge {
		return nil, ErrTooLarge
	}
	first, previous := t.root.folder == nil, t.updated
	t.updated = time.Now()
	indexChanged := t.refreshRepos(ctx)
	w := newWalk(ctx, t, s.bySession, first)
	w.run(s)
	if t.noteRuleChanges(w.found, s.bySession) || indexChanged {
		w.reclassify()
	}
	if w.exhausted() {
		t.tooLarge, t.root = true, entry{}
		t.close()
		return nil, ErrTooLarge
	}
	if first || slices.ContainsFunc(w.found, func(f *finding) bool { return f.latestClass().isInGitFolder() }) {
		t.syncMirrors(ctx)
	}
	t.copyFiles(ctx, w)

	var changes []change
	for _, f := range w.found {
		c := change{path: f.path, before: f.before, class: f.latestClass()}
		if f.entry != nil {
			c.after = f.entry.revision
			c.moved = c.after.sum != c.before.sum && time.Unix(0, c.after.mtime).Before(previous.Add(-fspath.CoarsestTick))
		}
		if c.before.state() != c.after.state() || f.quiet {
			t.session.journal.note(f.path, f.entry)
		}
		if c.before.state() != c.after.state() && !f.quiet && c.class != skipped {
			changes = append(changes, c)
		}
	}
	sortChanges(changes)
	return changes, ctx.Err()
}

func sortChanges(changes []change) {
	slices.SortFunc(changes, func(a, b change) int { return strings.Compare(a.path, b.path) })
}

// notifies reports whether an update relies on notifications.
func (t *tree) notifies() bool { return t.watcher != nil && len(t.polled) <= maxPolled }

// maxPolled is the most folders that are looked at one by one. Past it a scan is quicker.
const maxPolled = 256

// stale returns the folders in which a search has to look, and whether their
// watches may be outdated.
func (t *tree) stale(s search) (stale staleFolders, rewatch bool) {
	stale = staleFolders{}
	top := string(t.Workspace)
	switch {
	case t.watcher != nil && !t.watcher.drain(stale):
		return staleFolders{top: true}, true
	case t.root.folder == nil, s.everywhere, s.near == nil && !t.notifies():
		rewatch = slices.Contains(slices.Collect(maps.Values(stale)), true)
		return staleFolders{top: true}, rewatch
	case s.near == nil:
		for dir := range t.polled {
			stale.add(dir)
		}
	}
	for _, path := range s.near {
		dir, e := t.nearest(filepath.Dir(path))
		if e != nil && e.folder == nil {
			dir = filepath.Dir(dir)
		}
		if e != nil {
			stale.add(dir)
		}
	}
	return stale, true
}

// find returns the entry at an absolute path, or nil.
func (t *tree) find(path string) *entry {
	if !t.Workspace.Contains(path) {
		return nil
	}
	return t.root.below(strings.TrimPrefix(path[len(t.Workspace):], separator), separator)
}

// nearest returns the entry at path or, if there is none, the closest above it.
// It is nil outside the workspace.
func (t *tree) nearest(path string) (string, *entry) {
	for ; t.Workspace.Contains(path); path = filepath.Dir(path) {
		if e := t.find(path); e != nil {
			return path, e
		}
	}
	return "", nil
}

// below returns the entry at a relative path, or nil.
func (e *entry) below(path, separator string) *entry {
	for e != nil && path != "" {
		if e.folder == nil {
			return nil
		}
		var name string
		name, path, _ = strings.Cut(path, separator)
		e = e.folder.child(name)
	}
	return e
}

func (t *tree) close() {
	if t.watcher != nil {
		t.watcher.close()
		t.watcher = nil
	}
}
