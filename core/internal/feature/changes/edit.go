package changes

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
)

// edit records what an edit tool does to the files that it names, wherever they
// are and whether or not Git ignores them.
func (t *Tracker) edit(ctx context.Context, by cause, paths []string, run func() event.Result) event.Result {
	t.awaitFirstScan(ctx)
	ctx = context.WithoutCancel(ctx)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.catchUp()
	t.findAndRecord(ctx, t.currentCause(), search{near: paths})
	t.dropOutdatedCopies()

	before := t.keepPresent(paths)
	t.editing = &intent{}
	defer func() { t.editing = nil }()
	for _, path := range slices.Sorted(maps.Keys(before)) {
		s := newStep(change{path: path, before: before[path]})
		s.setBackup(before[path].backup)
		t.editing.Steps = append(t.editing.Steps, s)
	}
	t.failedToSave(t.folder.journal.intend(*t.editing))

	result := run()

	var changes []change
	for path, was := range before {
		if now, _ := look(path); now.state() != was.state() {
			changes = append(changes, change{path: path, before: was, after: now})
		}
	}
	sortChanges(changes)
	by.direct, by.reported = true, result.Changes
	t.record(ctx, by, changes)
	t.accept(ctx, slices.Collect(maps.Keys(before)))
	return result
}

// keepPresent returns what is at each of paths, and at the folders above them that
// do not exist. The content is put in the store.
func (t *Tracker) keepPresent(paths []string) map[string]revision {
	present := map[string]revision{}
	for _, path := range paths {
		r, data := look(path)
		present[path] = t.tree.keep(path, r, data)
		for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			above, data := look(dir)
			if above.mode.IsDir() {
				break
			}
			present[dir] = t.tree.keep(dir, above, data)
		}
	}
	return present
}

// Committing is told by an edit tool what it is about to leave at each path, and
// returns once the way back is on the disk. With that, an edit that is killed can be
// told from what the user does afterwards. It may be called only from within [Tracker.Stage].
func (t *Tracker) Committing(contents map[string]string) {
	if t.editing == nil {
		return
	}
	for i, s := range t.editing.Steps {
		if content, written := contents[string(s.Path)]; written {
			t.editing.Steps[i].After.Sum = digestOf([]byte(content))
		}
	}
	t.editing.Announced = true
	if !t.failedToSave(t.folder.journal.intend(*t.editing)) {
		t.failedToSave(t.folder.syncer.sync())
	}
}

// accept has the tree take in what vtcode itself has done at paths, which is
// recorded already. The caller holds t.mu.
func (t *Tracker) accept(ctx context.Context, paths []string) {
	if t.scanned.Load() && len(paths) > 0 {
		by := t.currentCause()
		slices.Sort(paths)
		changes, _ := t.tree.update(ctx, search{near: paths, bySession: true}) // too large a tree has none
		t.record(ctx, by, slices.DeleteFunc(changes, func(c change) bool {
			_, ours := slices.BinarySearch(paths, c.path)
			return ours
		}))
	}
	t.commitJournal()
}
