package changes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
)

// ErrIncomplete says that a rewind did all that it could, and left some files as
// they were. [Preview.Lost] names them beforehand.
var ErrIncomplete = errors.New("some files could not be restored")

// A Rewind says what to take back to just before a turn.
type Rewind struct {
	// Turn is that of a [Checkpoint], [Undo] or [Redo].
	Turn                int
	Conversation, Files bool
	// Overwrite and Keep settle the conflicts of a [Preview], by path. While one
	// is in neither, nothing changes.
	Overwrite, Keep []string
}

// Settles reports whether r says what to do about a conflict at path.
func (r Rewind) Settles(path string) bool {
	return slices.Contains(r.Keep, path) || slices.Contains(r.Overwrite, path)
}

// Rewind carries r out, and returns the files that it changed, even with an error.
// No turn may be running.
func (t *Tracker) Rewind(ctx context.Context, r Rewind) (restored []string, err error) {
	t.awaitScanIfBegun(ctx)
	ctx = context.WithoutCancel(ctx)
	t.mu.Lock()
	defer t.mu.Unlock()
	switch timeline := t.timeline(); {
	case r.Turn != Undo && r.Turn != Redo:
		if _, err := timeline.since(r.Turn); err != nil {
			return nil, err
		}
	case r.Conversation && !timeline.ReversesConversation(r.Turn):
		return nil, errors.New("this conversation has no rewind to reverse")
	}
	if r.Files {
		restored, err = t.restore(ctx, r)
	}
	switch {
	case r.Conversation && (err == nil || errors.Is(err, ErrIncomplete)):
		t.append(event.Rewound{Turn: max(r.Turn, 0)})
	case len(restored) > 0:
		const most = 20
		t.append(event.Notice{Rule: "files_restored", Text: prompts.Text("files_restored", strings.Join(restored[:min(len(restored), most)], ", "))})
	}
	return restored, cmp.Or(t.Log.Checkpoint(), err)
}

func (t *Tracker) restore(ctx context.Context, r Rewind) (restored []string, err error) {
	if t.scanned.Load() {
		t.recordPending(ctx)
	}
	plan, err := t.plan(ctx, r.Turn)
	if err != nil {
		return nil, err
	}
	chosen, lost, err := r.choose(plan.restorations)
	if err != nil {
		return nil, err
	}
	plan.objects = slices.DeleteFunc(plan.objects, func(dir string) bool { return slices.Contains(r.Keep, t.Workspace.Show(t.gitFolderOf(dir))) })
	// An undo with nothing left to do is still recorded, so that the next goes further back.
	if len(chosen)+len(plan.objects) > 0 || r.Turn < 0 {
		w, err := t.prepareRestore(r, chosen)
		if err != nil {
			return nil, err
		}
		for _, objects := range plan.objects {
			err = errors.Join(err, t.Store.restoreObjects(objects))
			restored = append(restored, t.Workspace.Show(t.gitFolderOf(objects)))
		}
		err = errors.Join(err, apply(chosen))
		names, left := t.finishRestore(ctx, w, chosen)
		restored, lost = append(restored, names...), append(lost, left...)
		slices.Sort(restored)
		if restored = slices.Compact(restored); err != nil {
			return restored, err
		}
	}
	if len(lost) > 0 {
		return restored, fmt.Errorf("%w: %s", ErrIncomplete, nameSome(lost))
	}
	return restored, nil
}

// choose returns the restorations to make, and the names of those that cannot be.
func (r Rewind) choose(all []*restoration) (chosen []*restoration, lost []string, err error) {
	overwrite := map[string]bool{} // by name, for each that is settled
	for _, name := range r.Overwrite {
		overwrite[name] = true
	}
	for _, name := range r.Keep {
		overwrite[name] = false
	}
	for _, one := range all {
		switch overwrites, settled := overwrite[one.name]; {
		case settled && !overwrites:
		case one.lost != "":
			lost = append(lost, one.name)
		case one.optional && !settled:
		case one.conflict && !settled:
			return nil, nil, fmt.Errorf("%s may hold your own changes, so no file was restored: say whether to overwrite it", one.name)
		default:
			chosen = append(chosen, one)
		}
	}
	return chosen, lost, nil
}

func (r *restoration) class() class {
	switch {
	case r.repository:
		return repository
	case r.ignored:
		return ignored
	}
	return source
}

// prepareRestore puts on the disk all that it takes to undo a restore, and to
// finish it after a kill. No file changes unless it succeeds.
func (t *Tracker) prepareRestore(r Rewind, chosen []*restoration) (*snapshotWriter, error) {
	steps, size := make([]step, len(chosen)), 0
	err := t.folder.unrecovered
	for i, one := range chosen {
		s := newStep(change{path: one.path, before: one.now, class: one.class()})
		s.After, s.Direct = one.want, true
		if size += len(one.present); size > maxSnapshot {
			return nil, fmt.Errorf("the files to replace are over %d MiB, too much to save first: remove the largest yourself", maxSnapshot>>20)
		}
		// Where only the mode differs, the file may hold a key and needs no copy.
		if one.now.sum != one.want.Sum {
			if s.Saved = s.Before.hasContent(); s.Saved {
				err = cmp.Or(err, t.folder.put(one.now.sum, one.present))
			}
			if one.want.hasContent() {
				err = cmp.Or(err, t.folder.put(one.want.Sum, one.content))
			}
		}
		steps[i] = s
	}
	var w *snapshotWriter
	if err == nil {
		w, err = t.folder.createSnapshot(t.newSnapshotName(), false)
	}
	if err == nil {
		err = errors.Join(w.append(steps), t.folder.syncer.sync())
	}
	if err != nil {
		return nil, fmt.Errorf("the present files cannot be saved first, so none was restored: %w", err)
	}
	t.writer = nil
	record := event.FilesRestored{Turn: max(r.Turn, 0), Snapshot: t.snapshotID(w.dir), Undo: r.Turn == Undo, Redo: r.Turn == Redo}
	if err := cmp.Or(t.Log.Append(record), t.Log.Checkpoint()); err != nil {
		return nil, err
	}
	return w, cmp.Or(t.folder.journal.intend(intent{Restore: true, Announced: true, Steps: steps}), t.folder.syncer.sync())
}

// finishRestore reads back what a restore did and records it. It returns the names
// of the files that changed, and of those that are not as they should be.
func (t *Tracker) finishRestore(ctx context.Context, w *snapshotWriter, chosen []*restoration) (restored, left []string) {
	var made []change
	var corrections []step
	var touched []string
	var logged event.FilesChanged
	names := spellings{}
	for _, one := range chosen {
		names.add(one.path)
	}
	for _, one := range chosen {
		now, _ := names.look(one.path)
		c := change{path: one.path, before: one.now, after: now, class: one.class()}
		touched = append(touched, one.path)
		if c.kind() != "" {
			made, restored = append(made, c), append(restored, one.name)
			if c.class == source {
				logged.Changes = append(logged.Changes, event.FileChange{Path: one.name, Kind: c.kind()})
			}
		}
		if kindOf(now.state(), one.want) != "" {
			s := newStep(c)
			s.Before, s.Direct = one.want, true
			corrections, left = append(corrections, s), append(left, one.name)
		}
	}
	if len(corrections) > 0 {
		t.failedToSave(w.append(corrections))
	}
	t.history.add(made, false)
	if len(logged.Changes) > 0 {
		t.append(logged)
	}
	t.accept(ctx, touched)
	return restored, left
}
