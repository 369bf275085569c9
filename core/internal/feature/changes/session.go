package changes

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gofrs/flock"
)

const lockName = "lock"

// A sessionFolder is one session's part of a store: its copies, its snapshots and,
// while a process has it open, a journal and a lock. A lock file that nobody holds
// thus marks a session that was killed.
type sessionFolder struct {
	dir     string
	syncer  syncer
	content contentStore
	journal journal
	// unrecovered says why a killed process's journal could not be dealt with. That
	// journal and every copy then stay as they are, for the next opening.
	unrecovered error

	mu   sync.Mutex
	lock *flock.Flock // set while it is held
}

func (s Store) session(id string) *sessionFolder {
	f := &sessionFolder{dir: s.dir(id)}
	f.content.dir, f.content.syncer = f.dir, &f.syncer
	f.journal.path, f.journal.folder = join(f.dir, "journal"), f
	return f
}

// open makes the folder and locks it, unless that is done. It waits while another
// process tidies the folder.
func (f *sessionFolder) open() error {
	_, err := f.acquire(func(lock *flock.Flock) (bool, error) { return true, lock.Lock() })
	return err
}

// tryOpen is open for a session that another process may have open.
func (f *sessionFolder) tryOpen() bool {
	held, err := f.acquire((*flock.Flock).TryLock)
	return held && err == nil
}

func (f *sessionFolder) acquire(take func(*flock.Flock) (bool, error)) (bool, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for f.lock == nil {
		if err := os.MkdirAll(f.dir, 0o700); err != nil {
			return false, err
		}
		lock := flock.New(join(f.dir, lockName))
		held, err := take(lock)
		if errors.Is(err, os.ErrNotExist) {
			continue // the last holder has just removed the folder
		} else if !held || err != nil {
			return false, err
		}
		locked, _ := lock.Stat()
		if named, err := os.Stat(lock.Path()); err == nil && os.SameFile(locked, named) {
			f.lock = lock
		} else {
			_ = lock.Close() // the last holder removed that file
		}
	}
	return true, nil
}

func (f *sessionFolder) isOpen() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.lock != nil
}

func (f *sessionFolder) put(sum digest, data []byte) error {
	if err := f.open(); err != nil {
		return err
	}
	return f.content.put(sum, data)
}

// snapshotDirs returns the folders of the session's snapshots.
func (f *sessionFolder) snapshotDirs() (dirs []string) {
	for _, name := range listNames(f.dir) {
		if s, _ := lstat(join(f.dir, name)); s.mode.IsDir() && name != formerTreeName {
			dirs = append(dirs, join(f.dir, name))
		}
	}
	return dirs
}

// savedInSnapshots returns the copies that the session's snapshots rely on, going
// by what can be read of each.
func (f *sessionFolder) savedInSnapshots() map[digest]bool {
	saved := map[digest]bool{}
	for _, dir := range f.snapshotDirs() {
		list, _ := readList(dir)
		for _, s := range list.steps {
			if s.Saved {
				saved[s.Before.Sum] = true
			}
		}
	}
	return saved
}

// close drops all that only an open session needs, and unlocks the folder. A kill
// at any point leaves the lock file, so the next opening finishes the job.
func (f *sessionFolder) close() error {
	if !f.isOpen() {
		return f.content.close()
	}
	if f.unrecovered != nil {
		return errors.Join(f.syncer.sync(), f.content.close(), f.unlock())
	}
	for _, dir := range f.snapshotDirs() {
		if isTemporary(dir) {
			_ = os.RemoveAll(dir) // or else it is pruned like any other
		}
	}
	f.syncer.forget(f.journal.path)
	var err error
	if len(f.snapshotDirs()) > 0 {
		err = errors.Join(f.content.compact(f.savedInSnapshots()), f.syncer.sync())
	}
	f.syncer.take()
	err = errors.Join(err, f.content.close(), f.journal.close())
	if err != nil {
		return errors.Join(err, f.unlock())
	}
	empty := len(f.snapshotDirs()) == 0
	for _, name := range listNames(f.dir) {
		if strings.HasPrefix(name, "journal") || empty && name != lockName {
			err = errors.Join(err, os.RemoveAll(join(f.dir, name)))
		}
	}
	removeErr := os.Remove(join(f.dir, lockName))
	if err = errors.Join(err, f.unlock()); removeErr != nil {
		_ = os.Remove(join(f.dir, lockName)) // Windows removes only a closed file
	}
	if empty && os.Remove(f.dir) == nil {
		_ = os.Remove(filepath.Dir(f.dir)) // which stays if it holds anything
	}
	return err
}

func (f *sessionFolder) unlock() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	lock := f.lock
	f.lock = nil
	return lock.Close()
}
