package track

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/snapshot"
)

// A Version names a state of the workspace's files within one process. Every
// change that is found raises it, whoever made it.
type Version int64

// Version takes in what has changed, and returns the present version.
func (t *Tracker) Version(ctx context.Context) Version {
	version, _ := t.Confirm(ctx)
	return version
}

// Confirm is [Tracker.Version] after a full scan. It fails if changes cannot be known.
func (t *Tracker) Confirm(ctx context.Context) (Version, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var err error
	switch {
	case t.isClosed():
	case t.commands.active():
		err = t.scan(ctx, t.commands.background())
	default:
		var changes []snapshot.Change
		changes, err = t.tree.Refresh(ctx)
		t.history = append(t.history, changes...)
	}
	return Version(len(t.history)), err
}

// Between returns the net changes to files from one version to a later one.
func (t *Tracker) Between(from, to Version) (changes []event.FileChange) {
	t.mu.Lock()
	defer t.mu.Unlock()
	net := map[string]snapshot.Change{}
	for _, c := range t.history[from:max(from, to)] {
		if first, ok := net[c.Path]; ok {
			c = first.Then(c)
		}
		net[c.Path] = c
	}
	for _, path := range slices.Sorted(maps.Keys(net)) {
		if c := net[path]; c.Differs() && c.Kind() != "" {
			changes = append(changes, event.FileChange{Path: t.Tree.Workspace.Show(path), Kind: c.Kind()})
		}
	}
	return changes
}

// An Original is a file as it was before the session changed it.
type Original struct {
	Path string
	// Kind is what the session did to the file.
	Kind event.ChangeKind
	Mode fs.FileMode
	// Read returns the earlier content. It is nil for a file that was added.
	Read func() ([]byte, error)
}

// Originals returns each file that the session has changed since one of the user's
// turns began, and that still differs from what it was then.
func (t *Tracker) Originals(_ context.Context, turn int) (originals []Original, err error) {
	plan, err := t.plan(turn)
	undone := map[event.ChangeKind]event.ChangeKind{event.FileAdded: event.FileDeleted, event.FileDeleted: event.FileAdded, event.FileUpdated: event.FileUpdated}
	for _, r := range plan {
		if r.Kind() == "" || r.Mode().IsDir() {
			continue
		}
		originals = append(originals, Original{Path: r.Path, Kind: undone[r.Kind()], Mode: r.Mode(), Read: func() ([]byte, error) {
			if r.Content == nil {
				return nil, errors.New(r.Lost)
			}
			return r.Content, nil
		}})
	}
	return originals, err
}
