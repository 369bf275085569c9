package changes

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
)

// recoveredPrefix starts the name of a snapshot of what a killed process left
// unrecorded. Any session may make it, and the killed one logs it when it next opens.
const recoveredPrefix = "recovered-"

// Recover is called when a session opens. It puts right what killed sessions of the
// workspace left: it saves what their commands did, rolls back or finishes what they
// were writing, and drops their other copies. It then logs what this session's own
// last process did not get to.
func (t *Tracker) Recover(ctx context.Context) {
	t.mu.Lock()
	defer t.mu.Unlock()
	ctx = context.WithoutCancel(ctx)
	accounted := false // for whatever the last process was doing
	for _, session := range t.Store.Sessions() {
		folder := t.Store.session(session)
		wasOpen := exists(join(folder.dir, lockName)) || exists(join(folder.dir, formerTreeName))
		switch {
		case session == t.Session && !t.failedToSave(t.folder.open()):
			accounted, t.folder.unrecovered = t.recoverFolder(ctx, t.folder)
			t.failedToSave(t.folder.unrecovered)
		case session != t.Session && wasOpen && folder.tryOpen():
			_, folder.unrecovered = t.recoverFolder(ctx, folder)
			_ = folder.close() // what fails is tried again at the next opening
		}
	}
	if last, _ := store.Last[event.CallFinished](t.Log); last.Result.Status == event.StatusCancelled {
		t.catchUp() // otherwise no call was lost, and the log is read later with the other folds
	}
	if t.logRecovered() || accounted {
		return
	}
	if slices.ContainsFunc(t.lost.effects, func(e event.Effect) bool { return e.Class == event.Mutation }) {
		t.append(event.FilesChanged{Unknown: true})
	}
}

// recoverFolder deals with a killed session's journal, and then removes it. It
// reports whether the journal accounts for all that was running.
func (t *Tracker) recoverFolder(ctx context.Context, folder *sessionFolder) (accounted bool, err error) {
	interrupted, found, err := readInterruption(folder)
	if !found || err != nil {
		return false, err
	}
	if interrupted.running || interrupted.intent != nil {
		// Nothing is copied now: the store has what was there, and the workspace what is.
		config := t.Config
		config.Copies = func(string) bool { return false }
		old := newTree(&config, folder)
		old.limits.watchFrom = old.limits.entries + 1
		var changes []change
		if interrupted.intent != nil {
			t.repairWrites(folder, *interrupted.intent)
			changes = interrupted.intent.standingChanges()
		}
		if interrupted.running {
			more, err := old.changesSince(ctx, interrupted)
			if err != nil {
				return false, nil //nolint:nilerr // the tree is too large, so the log will say that changes are unknown
			}
			changes = append(changes, more...)
		}
		config.Copies = t.Copies
		w, err := folder.createSnapshot(fmt.Sprint(recoveredPrefix, time.Now().UnixNano()), !t.undoes())
		if err == nil {
			_, err = old.save(ctx, w, cause{class: event.Mutation, recovered: true}, changes)
		}
		if err = errors.Join(err, folder.syncer.sync()); err != nil {
			return false, err
		}
	}
	err = errors.Join(folder.journal.close(), os.RemoveAll(folder.journal.path), os.RemoveAll(join(folder.dir, formerTreeName)))
	return len(interrupted.entries) > 0 || interrupted.intent != nil, err
}

func readInterruption(folder *sessionFolder) (i interruption, found bool, err error) {
	f, err := os.Open(folder.journal.path)
	if errors.Is(err, os.ErrNotExist) {
		return readFormerTree(folder)
	} else if err != nil {
		return i, false, err
	}
	defer f.Close()
	return readJournal(f), true, nil
}

// changesSince is for a new tree. It returns how the workspace differs from a journal's entries.
func (t *tree) changesSince(ctx context.Context, i interruption) ([]change, error) {
	top := string(t.Workspace)
	t.root.folder, i.entries[top] = &folder{}, &t.root
	for _, path := range slices.Sorted(maps.Keys(i.entries)) {
		e, parent := i.entries[path], i.entries[filepath.Dir(path)]
		if e == &t.root || parent == nil || parent.folder == nil {
			continue
		}
		e.name = filepath.Base(path)
		parent.folder.entries = append(parent.folder.entries, e)
		if e.mode.IsDir() && e.backup == notRead && e.class != skipped && e.class != gitObjects {
			e.folder = &folder{}
		}
		if e.name == ".git" {
			t.repoAt(filepath.Dir(path)) // which may have lent copies, and be gone
		}
		if isRuleFile(path) {
			text, _ := t.session.content.get(e.sum) // with no copy, no rule of it hides anything
			t.rules.users[path] = string(text)
		}
	}
	newWalk(ctx, t, true, false).reclassify()
	changes, err := t.update(ctx, search{everywhere: true, bySession: true})
	return slices.DeleteFunc(changes, func(c change) bool {
		return slices.ContainsFunc(i.unwatched, func(path string) bool { return path == c.path || strings.HasPrefix(c.path, path+separator) })
	}), err
}

// logRecovered logs the session's recovered snapshots that the log lacks, and
// reports whether there were any.
func (t *Tracker) logRecovered() (found bool) {
	for _, dir := range t.folder.snapshotDirs() {
		id := t.snapshotID(dir)
		if !strings.HasPrefix(filepath.Base(dir), recoveredPrefix) || slices.Contains(t.timeline().snapshots, id) {
			continue
		}
		list, err := readList(dir)
		if found = found || err == nil; len(list.steps) == 0 {
			_ = os.RemoveAll(dir) // or else it is pruned
			continue
		}
		t.append(event.SnapshotStarted{ID: id})
		t.report(cause{}, list.steps)
	}
	return found
}

// lostCalls folds the effects of the calls that the last process left with no result.
type lostCalls struct {
	effects []event.Effect
	running map[string]event.Effect
	ended   bool
}

func (l *lostCalls) Observe(r event.Record) {
	switch r := r.(type) {
	case event.SessionEnded:
		if l.ended {
			l.effects = nil
		}
		l.ended = true
	case event.CallAdmitted:
		if l.ended || l.running == nil {
			*l = lostCalls{running: map[string]event.Effect{}}
		}
		l.running[r.CallID] = r.Effect
	case event.CallFinished:
		if effect, ok := l.running[r.CallID]; ok && r.Result.Code == event.CodeLost {
			l.effects = append(l.effects, effect)
		}
		delete(l.running, r.CallID)
	}
}
