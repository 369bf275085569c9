package changes

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
)

// An ignored folder with too many files is not entered, so the tree knows nothing
// of what is in it. This file covers the paths there that a command names.

// findUnentered returns what is at each of paths that lies in such a folder, unless
// the session made the folder. Those that do not fit in the limits are marked as not copied.
func (t *tree) findUnentered(ctx context.Context, paths []string) (found []*finding) {
	var files []*finding
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		s, ok := lstat(path)
		if !ok {
			continue
		}
		dir, above := t.nearest(path)
		if above == nil || dir == path || above.backup != notEntered || above.madeByCommand || behindLink(path) {
			continue
		}
		f := &finding{path: path, entry: &entry{name: filepath.Base(path), revision: revision{stamp: s}, class: ignored}}
		found = append(found, f)
		if s.mode.IsDir() {
			f.entry.backup = notEntered
		} else {
			files = append(files, f)
		}
	}
	t.withinLimits(ctx, files)
	return found
}

// keepUnentered copies the files in such folders that a command plainly deletes or
// writes, and journals them. The caller holds t.mu.
func (t *Tracker) keepUnentered(ctx context.Context, e event.Effect) []*finding {
	if !t.undoes() || e.Command == "" {
		return nil
	}
	found := t.tree.findUnentered(ctx, targetsOf(e.Command, cmp.Or(e.Dir, string(t.Workspace))))
	if len(found) == 0 {
		return nil
	}
	var kept intent
	for _, f := range found {
		if f.entry.needsReading() {
			t.tree.copyFile(f, nil)
		}
		s := newStep(change{path: f.path, before: f.entry.revision, class: ignored})
		s.setBackup(f.entry.backup)
		kept.Steps = append(kept.Steps, s)
	}
	t.failedToSave(t.folder.journal.intend(kept))
	return found
}

// changesTo returns what has become of the files that keepUnentered found.
func changesTo(kept []*finding) (changes []change) {
	for _, f := range kept {
		before := f.entry.revision
		if s, _ := lstat(f.path); s == before.stamp && before.backup != inStore {
			continue // it is known only by its stamp
		}
		if now, _ := look(f.path); !now.is(before.state()) {
			changes = append(changes, change{path: f.path, before: before, after: now, class: ignored})
		}
	}
	return changes
}
