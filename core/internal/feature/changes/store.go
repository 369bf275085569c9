package changes

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// maxStore is the most that a workspace's snapshots take.
const maxStore = 1 << 30

// A Store is the folder of one workspace's snapshots. Each has an ID of the form
// SESSION/NAME, which is also its path.
type Store string

func (s Store) dir(id string) string { return filepath.Join(string(s), filepath.Clean("/"+id)) }

// has reports whether a snapshot can be restored.
func (s Store) has(id string) bool {
	list, _ := lstat(join(s.dir(id), listName))
	return list.size > 0 && !isTemporary(s.dir(id))
}

// Sessions returns the IDs of the sessions that have anything in the store.
func (s Store) Sessions() []string {
	return slices.DeleteFunc(listNames(string(s)), func(name string) bool { return name == mirrorsName })
}

// Remove deletes all that a session has.
func (s Store) Remove(session string) error {
	if s.dir(session) == string(s) {
		return errors.New("no session is named")
	}
	err := os.RemoveAll(s.dir(session))
	if len(s.Sessions()) == 0 {
		err = errors.Join(err, os.RemoveAll(join(string(s), mirrorsName)))
	}
	return err
}

// Prune keeps the newest snapshots: at most count, none older than age, and no more
// than fit in the store. It leaves those of open sessions. Only what snapshots rely
// on counts against the room, so the copies that a killed session left never push
// one out. What cannot be removed now is tried again next time.
func (s Store) Prune(ctx context.Context, count int, age time.Duration) {
	s.prune(count, age, maxStore)
	s.PruneHistory(ctx)
}

func (s Store) prune(count int, age time.Duration, room int64) {
	snapshots := s.snapshots()
	mayNotFit := s.size(snapshots) > room
	doomed := map[string][]string{}
	for i, snapshot := range snapshots {
		if mayNotFit {
			room -= snapshot.size()
		}
		if i >= count || room < 0 || time.Since(snapshot.started) > age {
			doomed[snapshot.session] = append(doomed[snapshot.session], snapshot.dir)
		}
	}
	for _, session := range s.Sessions() {
		if folder, _ := lstat(s.dir(session)); doomed[session] == nil && time.Since(time.Unix(0, folder.mtime)) > age {
			doomed[session] = nil // for what it left if it was killed
		}
	}
	for session, dirs := range doomed {
		folder := s.session(session)
		// A killed session's journal is for recovery to deal with, unless it is too old as well.
		if journal, ok := lstat(folder.journal.path); ok && time.Since(time.Unix(0, journal.mtime)) <= age || !folder.tryOpen() {
			continue
		}
		for _, dir := range dirs {
			_ = os.RemoveAll(dir)
		}
		_ = folder.close()
	}
}

// PruneHistory drops the Git objects that their repository no longer has, and that
// no snapshot or open session is old enough to need.
func (s Store) PruneHistory(ctx context.Context) {
	// A command can remove objects long before its snapshot is made.
	const margin = 24 * time.Hour
	needed := time.Now().Add(margin)
	for _, session := range s.Sessions() {
		if lock, ok := lstat(join(s.dir(session), lockName)); ok && time.Unix(0, lock.mtime).Before(needed) {
			needed = time.Unix(0, lock.mtime)
		}
	}
	if snapshots := s.snapshots(); len(snapshots) > 0 {
		if oldest := snapshots[len(snapshots)-1].started.Add(-margin); oldest.Before(needed) {
			needed = oldest
		}
	}
	s.pruneMirrors(ctx, needed)
}

type storedSnapshot struct {
	session, dir string
	started      time.Time
}

// snapshots lists them, newest first.
func (s Store) snapshots() (all []storedSnapshot) {
	for _, session := range s.Sessions() {
		for _, dir := range s.session(session).snapshotDirs() {
			folder, _ := lstat(dir)
			all = append(all, storedSnapshot{session, dir, time.Unix(0, folder.mtime)})
		}
	}
	slices.Reverse(all) // names rise with time, and settle a tie
	slices.SortStableFunc(all, func(a, b storedSnapshot) int { return b.started.Compare(a.started) })
	return all
}

// size returns what the sessions' files take.
func (s Store) size(snapshots []storedSnapshot) (size int64) {
	for _, session := range s.Sessions() {
		size += sizeOfFiles(s.dir(session))
	}
	for _, snapshot := range snapshots {
		size += sizeOfFiles(snapshot.dir)
	}
	return size
}

func (s storedSnapshot) size() int64 {
	size := sizeOfFiles(s.dir)
	list, _ := readList(s.dir)
	counted := map[digest]bool{}
	for _, step := range list.steps {
		if step.Saved && !counted[step.Before.Sum] {
			size, counted[step.Before.Sum] = size+step.Size, true
		}
	}
	return size
}

func sizeOfFiles(dir string) (size int64) {
	for _, name := range listNames(dir) {
		if s, _ := lstat(join(dir, name)); !s.mode.IsDir() {
			size += s.size
		}
	}
	return size
}

// A reader gets content out of the snapshots of any session, since a fork's log
// names those of its source.
type reader struct {
	store    Store
	sessions map[string]*sessionFolder
}

func (s Store) reader() *reader { return &reader{s, map[string]*sessionFolder{}} }

// content returns what a step of a snapshot saved.
func (r *reader) content(id string, sum digest) ([]byte, error) {
	session := filepath.Dir(id)
	if r.sessions[session] == nil {
		r.sessions[session] = r.store.session(session)
	}
	data, err := r.sessions[session].content.get(sum)
	if err == nil {
		return data, nil
	}
	// Format 1 has a file for each.
	if data, err = os.ReadFile(join(r.store.dir(id), sum.String())); err != nil || digestOf(data) != sum {
		return nil, errNoCopy
	}
	return data, nil
}

func (r *reader) close() {
	for _, folder := range r.sessions {
		_ = folder.content.close() // it was only read
	}
}
