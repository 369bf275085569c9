package changes

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
)

// findAndRecord looks for changes and records them. The caller holds t.mu, as for all
// in this file, and the first scan is done.
func (t *Tracker) findAndRecord(ctx context.Context, by cause, s search) {
	if t.lifetime.Err() != nil {
		return
	}
	ctx = context.WithoutCancel(ctx)
	s.bySession = !by.user
	changes, err := t.tree.update(ctx, s)
	if errors.Is(err, ErrTooLarge) && by.class == event.Mutation && !by.background {
		t.Warn("This workspace has too many files to watch, so every command counts as a change and /rewind undoes only edits. Start vtcode in a project's own folder.")
		t.history.add(nil, true)
		t.append(event.FilesChanged{CallID: by.callID, Unknown: true})
	}
	t.record(ctx, by, changes)
	t.commitJournal()
}

func (t *Tracker) commitJournal() {
	t.failedToSave(t.folder.journal.commit(t.commands.active() && !t.tree.tooLarge))
}

// record raises the version for changes and, unless they are the user's, saves and logs them.
func (t *Tracker) record(ctx context.Context, by cause, changes []change) {
	for i, c := range changes {
		// Ignoring its output is how to stop a check from counting as a change.
		if c.class == ignoredBySession && by.class == event.Verifier {
			changes[i].class = ignored
		}
	}
	t.history.add(changes, false)
	if by.user {
		return
	}
	changes = slices.DeleteFunc(changes, func(c change) bool { return !t.worthSaving(by, c) })
	if len(changes) == 0 {
		return
	}
	t.catchUp()
	if t.writer == nil || t.writer.Temporary == t.undoes() {
		// The list comes first, so that the log never names a snapshot that a kill kept from being made.
		var err error
		t.writer, err = t.folder.createSnapshot(t.newSnapshotName(), !t.undoes())
		t.failedToSave(err)
		t.append(event.SnapshotStarted{ID: t.snapshotID(t.writer.dir)})
	}
	steps, err := t.tree.save(ctx, t.writer, by, changes)
	t.failedToSave(err)
	t.report(by, steps)
}

// worthSaving leaves out the ignored files that nobody would want back.
func (t *Tracker) worthSaving(by cause, c change) bool {
	switch {
	case c.class.isSource():
		return true
	case !t.undoes():
		return false
	case !c.before.state().exists():
		return c.after.backup != notEntered
	}
	// A large log or build product that a check or a server has written again.
	return !by.writesOutput() || !c.before.backup.isMissing() || !c.after.state().exists()
}

func (t *Tracker) newSnapshotName() string {
	for n := t.Log.Seq(); ; n++ { // a kill may have left one that the log never got
		if name := fmt.Sprintf("%08d", n); !exists(join(t.folder.dir, name)) {
			return name
		}
	}
}

func (t *Tracker) snapshotID(dir string) string { return t.Session + "/" + filepath.Base(dir) }

// save adds changes to a snapshot, and returns their steps even with an error.
func (t *tree) save(ctx context.Context, w *snapshotWriter, by cause, changes []change) ([]step, error) {
	// A restore needs what was there before a path's first step. What a later step
	// finds, if the last did not leave it, is the user's and is in no other snapshot.
	needed := map[string]*revision{}
	for i, c := range changes {
		latest, seen := w.latest[c.path]
		if !seen || latest != c.before.state() && by.lists(c, t.Workspace.Show(c.path)) {
			needed[c.path] = &changes[i].before
		}
	}
	w.fetched += t.fetch(ctx, needed, maxSnapshot-w.fetched)

	steps := make([]step, len(changes))
	for i, c := range changes {
		s, shown := newStep(c), t.Workspace.Show(c.path)
		s.Direct, s.Unsure = by.direct, by.mayBeOthers(c, shown)
		s.Output, s.Unlisted = s.Ignored && by.writesOutput(), !by.lists(c, shown)
		if !by.since.IsZero() {
			s.From = by.since.UnixMilli()
		}
		if needed[c.path] != nil {
			s.setBackup(c.before.backup)
		}
		if _, seen := w.latest[c.path]; seen && s.Saved && !w.Temporary {
			kept, err := w.keepAside(c.path, c.before.sum)
			if !t.failedToSave(err) {
				s.Kept = rawPath(kept)
			}
		}
		steps[i] = s
	}
	return steps, w.append(steps)
}

// report logs steps, and tells the user at once of what cannot be undone.
func (t *Tracker) report(by cause, steps []step) {
	r := event.FilesChanged{CallID: by.callID}
	reported := map[string]event.FileChange{}
	for _, c := range by.reported {
		reported[c.Path] = c
	}
	var lost []string
	for _, s := range steps {
		name, kind := t.Workspace.Show(string(s.Path)), kindOf(s.Before, s.After)
		// The sandbox keeps a few files of a repository that is deleted, but not its HEAD.
		switch gitFolder := strings.TrimSuffix(name, "/HEAD"); {
		case filepath.Base(gitFolder) == ".git" && !s.After.exists():
			if deleted := (event.FileChange{Path: gitFolder, Kind: event.FileDeleted}); !slices.Contains(r.Changes, deleted) {
				r.Changes = append(r.Changes, deleted)
			}
		case kind != "" && !s.Unlisted:
			r.Changes = append(r.Changes, event.FileChange{Path: name, Kind: kind, Added: reported[name].Added, Removed: reported[name].Removed})
		}
		destroyed := !s.After.exists() || s.Before.Sum != s.After.Sum && !s.Repository // Git rewrites its own files all the time
		if s.Missing != "" && destroyed && t.undoes() {
			r.Lost, lost = append(r.Lost, name), append(lost, fmt.Sprintf("%s (%s)", name, s.Missing))
		}
		if s.Kept != "" && !s.Direct {
			t.Warn(fmt.Sprintf("A command changed %s after you had saved it. Your version is in %s.", name, s.Kept))
		}
	}
	if len(r.Changes)+len(r.Lost) > 0 {
		t.describe(by, r.Changes, steps)
		t.append(r)
	}
	if len(lost) > 0 {
		t.Warn("These changes cannot be undone, as there is no copy: " + nameSome(lost) + ".")
	}
}

// nameSome lists the first few names, and counts the rest.
func nameSome(names []string) string {
	const most = 8
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
