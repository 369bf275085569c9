// Package changes finds what a session changes on disk, puts that in its log, keeps
// what was there before, and takes it back.
//
// A [Tracker] has a tree, which remembers the files as it last saw them and learns
// of changes from notifications or a scan. Before anything may destroy a file, the
// session's content store or Git has a copy. A snapshot lists what one turn changed,
// and a restore undoes snapshots. A journal lets all this outlive a killed process.
//
// Git is never needed, and only a restore writes to a repository.
package changes

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/system/crash"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/tool"
)

// Config says what a tracker watches, and where it reports. Its functions are
// called concurrently.
type Config struct {
	Workspace tool.Workspace
	Store     Store
	Log       *store.Log
	Session   string
	// Checkpointing returns those settings as they now stand.
	Checkpointing func() config.Checkpointing
	// Unattended says that nobody is there to be asked, or to notice a change that comes late.
	Unattended bool
	// Skip, if set, lists the files and folders never to look at. It is called often.
	Skip func() []string
	// Copies says whether a file may be copied. None that holds one of Mask's keys is.
	Copies func(path string) bool
	Mask   secret.Mask
	// Env is Git's environment.
	Env []string
	// Warn tells the user what cannot be seen or undone. It may be given the same text again.
	Warn func(string)
}

// undoes reports whether changes are kept so that they can be undone.
func (c *Config) undoes() bool { return c.Checkpointing().Enabled }

// failedToSave warns of err, if there is one.
func (c *Config) failedToSave(err error) bool {
	if err != nil {
		c.Warn(fmt.Sprintf("Files cannot be saved, so /rewind will not undo every change: %v.", err))
	}
	return err != nil
}

// A Tracker follows the changes of one session. It is safe for concurrent use.
type Tracker struct {
	Config
	folder *sessionFolder

	// The first scan runs once, and does not hold mu. Nothing else uses the tree until scanned is set.
	firstScan sync.Once
	scanned   atomic.Bool
	// scheduled says that the first scan has been asked for.
	scheduled atomic.Bool

	mu       sync.Mutex
	tree     *tree
	observed int64 // the last entry that catchUp has read
	fold     timelineFold
	lost     lostCalls
	writer   *snapshotWriter // of this turn, once it has changed something
	editing  *intent         // of the edit that is running
	history  history
	commands commands
	// compactSize is that of the copies and the journal when they held nothing outdated.
	compactSize int64

	// lifetime ends when the tracker closes.
	lifetime   context.Context
	end        context.CancelFunc
	background sync.WaitGroup // added to under mu, until the lifetime ends
}

// New returns a tracker, which touches nothing until it is used.
func New(c Config) *Tracker {
	t := &Tracker{Config: c, folder: c.Store.session(c.Session)}
	t.tree = newTree(&t.Config, t.folder)
	t.lifetime, t.end = context.WithCancel(context.Background())
	return t
}

// scheduleFirstScan has the first scan made in the background.
func (t *Tracker) scheduleFirstScan(ctx context.Context) {
	if t.scheduled.Swap(true) {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.lifetime.Err() != nil {
		return
	}
	t.background.Go(func() {
		defer crash.Recover(ctx)
		select {
		case <-time.After(feature.FirstRequestDelay):
			t.awaitFirstScan(ctx)
		case <-t.lifetime.Done():
		}
	})
}

// awaitFirstScan returns once the tree has the workspace, with a backup of each
// file, or has given up. Only closing the tracker cuts it short.
func (t *Tracker) awaitFirstScan(ctx context.Context) {
	t.scheduled.Store(true)
	t.firstScan.Do(func() {
		ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
		defer cancel()
		defer context.AfterFunc(t.lifetime, cancel)()
		defer t.scanned.Store(true)
		t.recallRules()
		if _, err := t.tree.update(ctx, search{}); err == nil {
			t.failedToSave(t.folder.journal.rewrite(&t.tree.root, string(t.Workspace)))
			t.compactSize = t.folder.content.size() + t.folder.journal.size
		}
	})
}

// awaitScanIfBegun is for a restore, which needs no scan but must not overlap the first.
func (t *Tracker) awaitScanIfBegun(ctx context.Context) {
	if t.scheduled.Load() {
		t.awaitFirstScan(ctx)
	}
}

// recallRules tells the tree which ignore rules the session's earlier processes changed.
func (t *Tracker) recallRules() {
	reader := t.Store.reader()
	defer reader.close()
	trails, _ := t.Store.trails(t.Timeline().snapshots)
	for path, trail := range trails {
		if isRuleFile(path) {
			text, _ := reader.content(trail.snapshot, trail.first.Before.Sum) // with no copy, no rule of it hides anything
			t.tree.rules.users[path] = string(text)
		}
	}
}

// catchUp reads what is new in the log. The caller holds t.mu.
func (t *Tracker) catchUp() {
	t.Log.CatchUpAll(t.cursor())
}

func (t *Tracker) cursor() store.Cursor { return store.Cursor{Seen: &t.observed, Observe: t.observe} }

func (t *Tracker) observe(e event.Entry) {
	t.fold.observe(e)
	t.lost.Observe(e.Record)
	switch r := e.Record.(type) {
	case event.TurnStarted:
		if !r.Auto {
			t.writer, t.commands.ran = nil, false
		}
	case event.CallAdmitted:
		t.commands.admitted(r.Effect)
	}
}

// append leaves a failure to the loop, which meets it at its own next record.
func (t *Tracker) append(records ...event.Record) { _ = t.Log.Append(records...) }

// growthAllowance is how much the copies and the journal may grow, beyond half of what
// they were, before what is outdated is dropped.
const growthAllowance = 16 << 20

// dropOutdatedCopies drops the copies of revisions that have since been replaced, or a long
// session would fill the disk. The caller holds t.mu.
func (t *Tracker) dropOutdatedCopies() {
	size := func() int64 { return t.folder.content.size() + t.folder.journal.size }
	if size() < t.compactSize*3/2+growthAllowance || t.folder.unrecovered != nil {
		return
	}
	wanted := t.folder.savedInSnapshots()
	t.tree.root.each(string(t.Workspace), func(_ string, e *entry) {
		if e.backup == inStore {
			wanted[e.sum] = true
		}
	})
	t.failedToSave(t.folder.content.compact(wanted))
	if !t.commands.active() && !t.tree.tooLarge {
		t.failedToSave(t.folder.journal.rewrite(&t.tree.root, string(t.Workspace)))
	}
	t.compactSize = size()
}

// Close records what commands that are still running have done, drops the copies
// that no snapshot needs, and applies the limits on snapshots.
func (t *Tracker) Close(ctx context.Context) error {
	t.Sweep(ctx)
	t.mu.Lock()
	t.end()
	t.mu.Unlock()
	t.background.Wait()
	t.firstScan.Do(func() {})

	t.mu.Lock()
	defer t.mu.Unlock()
	var closing sync.WaitGroup
	defer closing.Wait()
	closing.Go(t.tree.close) // the system takes milliseconds over it
	if !t.folder.isOpen() {
		return nil
	}
	_ = t.folder.journal.commit(false) // it is about to be removed
	hasSnapshots := len(t.folder.snapshotDirs()) > 0
	err := t.folder.close()
	if hasSnapshots {
		t.prune(ctx)
	}
	return err
}

func (t *Tracker) prune(ctx context.Context) {
	keep := t.Checkpointing()
	t.Store.Prune(context.WithoutCancel(ctx), keep.MaxSnapshots, time.Duration(keep.MaxAgeDays)*24*time.Hour)
}
