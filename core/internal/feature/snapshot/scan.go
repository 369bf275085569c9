package snapshot

import (
	"context"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vtcode-go/vtcode/core/internal/system/crash"
)

const (
	// maxEntries and maxScan bound a scan. Past either, the tree is too large to watch.
	maxEntries = 400_000
	maxScan    = 20 * time.Second
	// alone is how many entries a scan takes before threads are worth starting.
	alone      = 256
	maxHelpers = 11
)

// An entry is a name in a folder, as the last scan left it.
type entry struct {
	name string
	version
	Stamp   stamp `json:"stamp,omitzero"`
	Racy    bool  `json:"racy,omitempty"`
	Ignored bool  `json:"ignored,omitempty"`
	// veiled says that ignore rules have come to match it. It is watched all the
	// same, or a new rule would hide a change from the gate.
	veiled bool
	folder *folder
}

// A folder keeps its listing, which holds for as long as its stamp does, and the
// rules as they were last read.
type folder struct {
	entries []*entry // by name
	scope   scope
}

// A finding is a path that may have changed.
type finding struct {
	path   string
	entry  *entry // nil if it is gone
	before version
	// quiet marks what has only come into view.
	quiet  bool
	veiled bool
}

// differs reports, once the file has been read, whether more than its stamp changed.
func (f *finding) differs() bool {
	return f.entry == nil || f.entry.Ignored || f.entry.State != f.before.State
}

// A pass says what a scan makes of ignore rules.
type pass int

const (
	frozen   pass = iota // they hold as they were, so a command cannot hide behind new ones
	reread               // they are read again, for new entries
	rejudged             // and for ignored ones too
)

// A scan brings a tree's entries up to date with their stamps, and reads no file.
type scan struct {
	*Tree
	ctx     context.Context
	pass    pass
	started time.Time
	count   atomic.Int64
	slots   chan struct{}
	helpers sync.WaitGroup

	mu    sync.Mutex
	found []*finding
}

func (t *Tree) walk(ctx context.Context, p pass, quiet bool) (found []*finding, whole bool) {
	s := &scan{Tree: t, ctx: ctx, pass: p, started: time.Now(), slots: make(chan struct{}, min(runtime.GOMAXPROCS(0), maxHelpers))}
	var outer scope
	if p != frozen {
		outer = t.outerScope()
	}
	now, _ := lstat(string(t.Workspace))
	s.visit(string(t.Workspace), &t.root, now, outer, quiet)
	s.helpers.Wait()
	return s.found, !s.exhausted()
}

func (s *scan) exhausted() bool { return s.count.Load() > s.limit || time.Since(s.started) > maxScan }

func (s *scan) note(f finding) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.found = append(s.found, &f)
}

// visit scans the folder e, whose stamp is now. One that cannot be read keeps
// what was known of it.
func (s *scan) visit(dir string, e *entry, now stamp, outer scope, quiet bool) {
	fresh := e.folder == nil
	if fresh {
		e.folder = &folder{}
	}
	f := e.folder
	if s.exhausted() {
		return
	}
	h, err := openFolder(dir)
	if err != nil {
		return
	}
	defer h.close()
	if fresh || e.Racy || e.Stamp != now || s.pass != frozen {
		names, err := listNames(dir)
		if err != nil {
			return
		}
		if !fresh && s.pass == frozen {
			outer = f.scope
		}
		f.scope = s.enter(outer, dir, names, s.pass != frozen)
		e.Stamp, e.Racy = now, now.racy(s.started)
		f.entries = s.relist(dir, f.entries, names, quiet)
	}
	if s.count.Add(int64(len(f.entries))) > s.limit {
		return
	}
	for _, child := range f.entries {
		if !child.Ignored || s.pass == rejudged {
			s.check(h, dir, child, f.scope, quiet)
		}
	}
}

// relist returns an entry for each of names, and notes the old ones that are gone.
func (s *scan) relist(dir string, old []*entry, names []string, quiet bool) []*entry {
	entries := make([]*entry, 0, len(names))
	for len(old) > 0 || len(names) > 0 {
		switch {
		case len(names) == 0 || len(old) > 0 && old[0].name < names[0]:
			s.drop(join(dir, old[0].name), old[0], quiet)
			old = old[1:]
		case len(old) == 0 || names[0] < old[0].name:
			entries, names = append(entries, &entry{name: names[0]}), names[1:]
		default:
			entries, old, names = append(entries, old[0]), old[1:], names[1:]
		}
	}
	return entries
}

// drop notes that e is gone, with all that was in it.
func (s *scan) drop(path string, e *entry, quiet bool) {
	s.note(finding{path: path, before: e.version, quiet: quiet, veiled: e.veiled})
	s.empty(path, e, quiet)
	*e = entry{name: e.name}
}

func (s *scan) empty(path string, e *entry, quiet bool) {
	if e.folder != nil {
		for _, child := range e.folder.entries {
			s.drop(join(path, child.name), child, quiet)
		}
	}
	e.folder = nil
}

// check compares one entry of dir with the disk.
func (s *scan) check(h handle, dir string, e *entry, within scope, quiet bool) {
	now, ok := h.lstat(e.name)
	isDir := now.Mode.IsDir()
	if ok && !isDir && now == e.Stamp && !e.Racy && s.pass != rejudged {
		return
	}
	path, known := join(dir, e.name), e.State != State{}
	if !ok {
		if known {
			s.drop(path, e, quiet)
		}
		return
	}
	if !known || s.pass != frozen || isDir && e.folder == nil {
		if within, e.veiled = s.judge(s.ctx, within, path, e.name, isDir); e.veiled && !known {
			s.ignore(path, e)
			return
		}
		quiet, e.Ignored = quiet || e.Ignored, false
	}
	if !isDir {
		s.empty(path, e, quiet)
		if now != e.Stamp || e.Racy {
			e.inode = e.Stamp.Inode // which a version from Git or the journal lacks
			s.note(finding{path, e, e.version, quiet, e.veiled})
			e.version, e.Stamp, e.Racy = version{}, now, now.racy(s.started)
		}
		return
	}
	if e.Mode != now.Mode {
		s.note(finding{path, e, e.version, quiet, e.veiled})
		e.version = version{State: now.unread()}
	}
	s.descend(path, e, now, within, quiet)
}

func (s *scan) ignore(path string, e *entry) {
	if !e.Ignored {
		e.Ignored = true
		s.note(finding{path: path, entry: e, quiet: true})
	}
}

// descend visits a folder, on another goroutine if one is to spare.
func (s *scan) descend(path string, e *entry, now stamp, outer scope, quiet bool) {
	if s.count.Load() > alone {
		select {
		case s.slots <- struct{}{}:
			s.helpers.Go(func() {
				defer crash.Recover(s.ctx)
				defer func() { <-s.slots }()
				s.visit(path, e, now, outer, quiet)
			})
			return
		default:
		}
	}
	s.visit(path, e, now, outer, quiet)
}

// join is filepath.Join for a clean folder and a name, at a fraction of the cost.
func join(dir, name string) string {
	return strings.TrimSuffix(dir, string(filepath.Separator)) + string(filepath.Separator) + name
}
