package changes

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
)

// A Version names a state of the workspace's files within one process. Every change
// found raises it, whoever made it, except what commands do to ignored files.
type Version int64

// A history has the changes that led to each version.
type history struct {
	version Version
	changes []versionedChange // oldest first
}

type versionedChange struct {
	version       Version
	path          string
	before, after state
}

// add raises the version if any of changes counts, or if they are unknown.
func (h *history) add(changes []change, unknown bool) {
	had := len(h.changes)
	for _, c := range changes {
		if c.class.isSource() && (c.before.state().hasContent() || c.after.state().hasContent()) {
			h.changes = append(h.changes, versionedChange{h.version + 1, c.path, c.before.state(), c.after.state()})
		}
	}
	if unknown || len(h.changes) > had {
		h.version++
	}
}

// Version takes in pending changes and returns the version. It does not wait for
// the first scan, before which nothing can have been changed by the session.
func (t *Tracker) Version(ctx context.Context) Version {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.scanned.Load() {
		t.recordPending(ctx)
	}
	return t.history.version
}

// Confirm is [Tracker.Version] after a full scan, so that a missed notification
// cannot hide a change. It fails with [ErrTooLarge] if changes cannot be known.
func (t *Tracker) Confirm(ctx context.Context) (Version, error) {
	t.awaitFirstScan(ctx)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.recordPending(ctx)
	t.recordMissed(ctx)
	if t.tree.tooLarge {
		return t.history.version, ErrTooLarge
	}
	return t.history.version, nil
}

// Between returns the net changes to files from one version to a later one, in order of path.
func (t *Tracker) Between(from, to Version) (changes []event.FileChange) {
	t.mu.Lock()
	defer t.mu.Unlock()
	net := map[string]versionedChange{}
	for _, c := range slices.Backward(t.history.changes) {
		if c.version <= from {
			break
		}
		if later, seen := net[c.path]; seen {
			c.after = later.after
		}
		if c.version <= to {
			net[c.path] = c
		}
	}
	for _, path := range slices.Sorted(maps.Keys(net)) {
		if c := net[path]; c.before != c.after && (c.before.hasContent() || c.after.hasContent()) {
			changes = append(changes, event.FileChange{Path: t.Workspace.Show(path), Kind: kindOf(c.before, c.after)})
		}
	}
	return changes
}

// Turns returns how many turns the user has begun.
func (t *Tracker) Turns() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.catchUp()
	return len(t.fold.Checkpoints)
}

// An Original is a file as it was before the session changed it.
type Original struct {
	// Path is absolute.
	Path string
	// Kind is what the session did to it.
	Kind event.ChangeKind
	Mode fs.FileMode
	// Read returns the old content or link target, or an error if no copy was kept.
	// It is nil for a file that was added.
	Read func() ([]byte, error)
}

// Originals returns each file that the session has changed since one of the user's
// turns began, counted from 1, and that differs now from what it was then. It leaves
// out what commands did to ignored files.
func (t *Tracker) Originals(ctx context.Context, turn int) (originals []Original, err error) {
	t.Sweep(ctx)
	t.mu.Lock()
	defer t.mu.Unlock()
	timeline := t.timeline()
	ids, err := timeline.since(turn)
	if err != nil {
		return nil, err
	}
	trails, _ := t.Store.trails(ids)
	// The log still has the paths of a snapshot that an earlier process dropped.
	unrecorded := timeline.unrecorded(ids, trails, t.Workspace)
	for _, path := range slices.Sorted(maps.Keys(unrecorded)) {
		o := Original{Path: path, Kind: unrecorded[path]}
		switch isThere := exists(path); {
		case o.Kind == event.FileAdded && !isThere:
			continue
		case o.Kind != event.FileAdded:
			o.Kind, o.Read = event.FileUpdated, func() ([]byte, error) { return nil, errMissing }
			if !isThere {
				o.Kind = event.FileDeleted
			}
		}
		originals = append(originals, o)
	}
	names := spellingsOf(maps.Keys(trails))
	for _, path := range slices.Sorted(maps.Keys(trails)) {
		trail := trails[path]
		if _, listed := unrecorded[path]; listed || trail.ignored || trail.first.Repository {
			continue
		}
		was := trail.first.Before
		now, _ := names.look(path)
		if now.is(was) || !was.hasContent() && !now.state().hasContent() {
			continue
		}
		o := Original{Path: path, Kind: kindOf(was, now.state())}
		if was.hasContent() {
			o.Mode, o.Read = was.Mode, func() ([]byte, error) {
				// The open store is indexed already, which a new reader would do for each file.
				if t.folder.isOpen() {
					if data, err := t.folder.content.get(was.Sum); err == nil {
						return data, nil
					}
				}
				reader := t.Store.reader()
				defer reader.close()
				return trail.content(reader)
			}
		}
		originals = append(originals, o)
	}
	return originals, nil
}

// content returns what the trail's path held at its start.
func (t *trail) content(r *reader) ([]byte, error) {
	switch {
	case t.first.Saved:
		return r.content(t.snapshot, t.first.Before.Sum)
	case t.first.Missing != "":
		return nil, fmt.Errorf("no copy was kept: %s", t.first.Missing)
	}
	return nil, errors.New("no copy was kept: it was too large, hidden or held a key")
}
