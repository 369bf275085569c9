package sessions

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/changes"
	"github.com/vtcode-go/vtcode/core/internal/feature/handoff"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/setup"
)

// An Archive is a workspace's saved sessions. Its methods take the name of one:
// its ID, a prefix that no other ID has, the name that the user gave it, or [setup.Latest].
type Archive struct {
	setup  *setup.Setup
	folder store.Folder
}

// ArchiveOf returns a workspace's saved sessions.
func ArchiveOf(s *setup.Setup) Archive { return Archive{s, s.StateDir().Sessions()} }

// List describes the sessions, starting with the one in which something was
// last said. It reads no log.
func (a Archive) List() ([]store.Summary, error) { return a.folder.List() }

var errNoSessions = errors.New("this workspace has no saved session")

// Find returns the ID of a session.
func (a Archive) Find(name string) (string, error) {
	if name == setup.Latest {
		list, err := a.List()
		if len(list) == 0 {
			return "", cmp.Or(err, errNoSessions)
		}
		return list[0].ID, nil
	}
	id, err := a.folder.Find(name)
	if !errors.Is(err, store.ErrNoSession) {
		return id, err
	}
	if named := a.named(name); named != "" {
		return named, nil
	}
	for _, dir := range a.setup.EveryStateDir() {
		if found, err := dir.Sessions().Summary(name); err == nil {
			return "", fmt.Errorf("session %s belongs to another workspace; add --workspace %q", name, found.Workspace)
		}
	}
	return "", err
}

// Read gives fold the entries of a session's log, which may be open. After an
// error, fold may have seen only some.
func (a Archive) Read(name string, fold func(iter.Seq[event.Entry])) error {
	id, err := a.Find(name)
	if err != nil {
		return err
	}
	return a.folder.Read(id, fold)
}

// Fork copies a session, which may be open, and returns the ID of the copy.
// The copy shares the spools and snapshots that its source has so far.
func (a Archive) Fork(name string) (string, error) {
	id, err := a.Find(name)
	if err != nil {
		return "", err
	}
	return a.folder.Fork(id)
}

// Delete removes a session that is not open, and returns its ID. Its spools, snapshots,
// plans and typed lines go too: at once, or with the last fork that shares them.
func (a Archive) Delete(name string) (string, error) {
	id, err := a.Find(name)
	if err != nil {
		return "", err
	}
	deleted, _ := a.folder.Summary(id) // a log that cannot be read can still be deleted
	if err := a.folder.Delete(id); err != nil {
		return "", err
	}
	rest, err := a.List()
	if err != nil {
		return "", err
	}
	blocker := handoff.Files{Dir: string(a.setup.StateDir()), Session: id}
	err = errors.Join(blocker.Resolve(), os.RemoveAll(blocker.Copy()))
	for _, owner := range append(deleted.ForkOf, id) {
		needs := func(s store.Summary) bool { return s.ID == owner || slices.Contains(s.ForkOf, owner) }
		if filepath.IsLocal(owner) && !slices.ContainsFunc(rest, needs) {
			err = errors.Join(err, a.removeLeavings(owner))
		}
	}
	return id, err
}

// removeLeavings removes what a session has outside its own folder.
func (a Archive) removeLeavings(session string) error {
	dir := a.setup.StateDir()
	return errors.Join(
		os.RemoveAll(filepath.Join(dir.Spools(), session)),
		changes.StoreOf(dir).Remove(session),
		os.RemoveAll(dir.Plans(session)),
		forgetLines(dir, session),
	)
}

// Choices returns the newest sessions as the options of a picker, with the ID
// that each label stands for. It leaves out the session named except.
func (a Archive) Choices(limit int, except string) (options []event.Option, ids map[string]string, err error) {
	list, err := a.ListRepository()
	list = slices.DeleteFunc(list, func(s store.Summary) bool { return s.ID == except })
	if len(list) == 0 {
		return nil, nil, cmp.Or(err, errNoSessions)
	}
	ids = map[string]string{}
	for _, s := range list[:min(limit, len(list))] {
		label := s.Label()
		if label == "" || ids[label] != "" {
			label += " (" + s.ID + ")"
		}
		ids[label] = s.ID
		options = append(options, event.Option{
			Label:       label,
			Description: fmt.Sprintf("%s · turn %d · %s", s.Updated.Local().Format("2006-01-02 15:04"), s.Turns, cmp.Or(a.Elsewhere(s), s.ID)),
		})
	}
	return options, ids, nil
}
