// Package track puts what a session changes on disk into its log and its
// snapshots, and takes it back.
package track

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/snapshot"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
)

// Config says what a tracker watches, and where it reports.
type Config struct {
	// Tree needs no Dir. Its Warn must say each thing only once.
	Tree    snapshot.Config
	Store   snapshot.Store
	Log     *store.Log
	Session string
	// Settings returns them as they now stand.
	Settings func() config.Agent
	// Unattended says that nobody is there to notice a change that comes late.
	Unattended bool
}

// A Tracker follows the changes of one session. It is safe for concurrent use.
type Tracker struct {
	Config

	mu       sync.Mutex
	tree     *snapshot.Tree
	history  []snapshot.Change // all that this process has found
	observed int64             // the last entry that catchUp has read
	lost     lostCalls
	writer   *snapshot.Writer // of this turn, once it has changed something
	restored bool             // a restore has begun, so the next changes are its own
	commands commands
	closed   chan struct{}
	waiters  sync.WaitGroup // added to under mu, until closed
}

// New returns a tracker, which touches nothing until a call may change something.
func New(c Config) *Tracker {
	copies := c.Tree.Copies
	c.Tree.Dir = c.Store.TreeDir(c.Session)
	c.Tree.Copies = func(path string) bool {
		return c.Settings().Checkpointing.Enabled && copies(path)
	}
	return &Tracker{
		Config: c, tree: snapshot.NewTree(c.Tree), closed: make(chan struct{}),
	}
}

// A cause is what brought changes about.
type cause struct {
	callID string
	// class is Verifier where new files are only a check's leavings.
	class event.Class
	// unsure says that no call was running, so it may have been the user.
	unsure bool
	// reported are the changes as an edit tool told them.
	reported []event.FileChange
}

// catchUp reads what is new in the log. The caller holds t.mu, as for all below.
func (t *Tracker) catchUp() {
	t.Log.CatchUp(&t.observed, func(record event.Record) {
		t.lost.Observe(record)
		switch r := record.(type) {
		case event.TurnStarted:
			if t.restored = false; !r.Auto {
				t.writer, t.commands.ran = nil, false
			}
		case event.FilesRestored:
			t.writer, t.restored = nil, true
		case event.FilesChanged:
			for _, c := range r.Changes {
				if t.restored {
					t.tree.Accept(t.Tree.Workspace.Abs(c.Path))
				}
			}
			t.restored = false
		}
	})
}

// record saves and logs the outcome of a scan or an edit.
func (t *Tracker) record(ctx context.Context, by cause, changes []snapshot.Change, err error) {
	t.catchUp()
	if errors.Is(err, snapshot.ErrTooLarge) {
		t.Tree.Warn("This workspace has too many files to watch, so every command counts as a change to code and /rewind undoes only edits. Start vtcode in a project's own folder.")
		if by.class == event.Mutation && !by.unsure {
			t.append(event.FilesChanged{CallID: by.callID, Unknown: true})
		}
	}
	if len(changes) == 0 {
		return
	}
	t.history = append(t.history, changes...)
	// A check seldom writes to the project, and people go on editing while one runs.
	t.save(ctx, changes, by.unsure || by.class == event.Verifier)
	if changed := t.describe(by, changes); len(changed.Changes) > 0 {
		t.append(changed)
	}
}

// append leaves a failure to the loop, which meets it at its own next record.
func (t *Tracker) append(records ...event.Record) { _ = t.Log.Append(records...) }

// save adds changes to the turn's snapshot. The log names one even if
// checkpointing is off, so that a rewind knows what it lacks.
func (t *Tracker) save(ctx context.Context, changes []snapshot.Change, unsure bool) {
	starting := t.writer == nil
	if starting {
		id := t.newID()
		t.append(event.SnapshotStarted{ID: id})
		t.writer = t.Store.Create(id)
	}
	if !t.Settings().Checkpointing.Enabled {
		t.writer.Abandon()
	} else if err := t.writer.Add(ctx, t.tree, changes, unsure); err != nil {
		t.Tree.Warn(fmt.Sprintf("This turn's changes cannot be undone: %v.", err))
	}
	if starting {
		t.prune()
	}
}

func (t *Tracker) newID() string { return fmt.Sprintf("%s/%08d", t.Session, t.observed) }

func (t *Tracker) prune() {
	keep := t.Settings().Checkpointing
	t.Store.Prune(keep.MaxSnapshots, time.Duration(keep.MaxAgeDays)*24*time.Hour)
}

// describe returns the record of changes.
func (t *Tracker) describe(by cause, changes []snapshot.Change) event.FilesChanged {
	r := event.FilesChanged{CallID: by.callID}
	for _, c := range changes {
		change := event.FileChange{Path: t.Tree.Workspace.Show(c.Path), Kind: c.Kind()}
		// Ignoring a log is how to stop a check or a server from counting as a change.
		if change.Kind == "" || c.Veiled && (by.class == event.Verifier || by.unsure) {
			continue
		}
		if i := slices.IndexFunc(by.reported, func(told event.FileChange) bool { return told.Path == change.Path }); i >= 0 {
			change.Added, change.Removed = by.reported[i].Added, by.reported[i].Removed
		}
		r.Changes = append(r.Changes, change)
	}
	return r
}

// Close records what commands that are still running have done, and removes the
// tracker's working files.
func (t *Tracker) Close(ctx context.Context) error {
	t.Sweep(ctx)
	defer t.waiters.Wait()
	t.mu.Lock()
	defer t.mu.Unlock()
	close(t.closed)
	return t.tree.Close()
}
