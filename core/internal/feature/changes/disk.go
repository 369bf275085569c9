package changes

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// syncDelay is the longest that a write waits to be synced, as for the log. It
// reaches the file at once, so only a power cut can lose it meanwhile.
const syncDelay = 2 * time.Second

// A syncer syncs the files and folders that have been written. It is safe for
// concurrent use.
type syncer struct {
	syncing sync.Mutex // held throughout a sync

	mu      sync.Mutex
	pending map[string]bool
	timer   *time.Timer
}

// wrote notes new bytes in a file, or a new name in a folder.
func (s *syncer) wrote(paths ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pending == nil {
		s.pending = map[string]bool{}
		s.timer = time.AfterFunc(syncDelay, func() { _ = s.sync() }) // a failure is tried again by the next
	}
	for _, path := range paths {
		s.pending[path] = true
	}
}

// hurry starts the next sync now, and does not wait for it.
func (s *syncer) hurry() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pending != nil {
		s.timer.Reset(0)
	}
}

// forget drops a file that is about to be removed.
func (s *syncer) forget(path string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.pending, path)
}

// take returns what is pending, which then no longer is.
func (s *syncer) take() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	paths := slices.Collect(maps.Keys(s.pending))
	if s.pending != nil {
		s.timer.Stop()
		s.pending = nil
	}
	return paths
}

// sync returns once all that has been written is on the disk.
func (s *syncer) sync() error {
	s.syncing.Lock()
	defer s.syncing.Unlock()
	paths := s.take()
	errs := make([]error, len(paths))
	var syncs sync.WaitGroup
	for i, path := range paths {
		syncs.Go(func() { errs[i] = syncPath(path) }) // together, so that they share the wait
	}
	syncs.Wait()
	for i, err := range errs {
		if err != nil {
			s.wrote(paths[i])
		}
	}
	return errors.Join(errs...)
}

// syncPath passes over what has been removed, and over a folder that cannot be
// synced, as on many file systems.
func syncPath(path string) error {
	s, ok := lstat(path)
	if !ok {
		return nil
	}
	flags := os.O_WRONLY
	if s.mode.IsDir() {
		flags = os.O_RDONLY
	}
	f, err := os.OpenFile(path, flags, 0)
	if err == nil {
		err = errors.Join(f.Sync(), f.Close())
	}
	if s.mode.IsDir() || errors.Is(err, os.ErrNotExist) {
		return nil
	}
	return err
}

// listNames returns the names in a folder, in order, or none if it cannot be read.
func listNames(dir string) []string {
	h, err := openFolder(dir)
	if err != nil {
		return nil
	}
	defer h.close()
	names, _ := h.names()
	return names
}

func exists(path string) bool {
	_, ok := lstat(path)
	return ok
}

const separator = string(filepath.Separator)

// join is filepath.Join for a clean folder and a name, at a fraction of the cost.
func join(dir, name string) string { return strings.TrimSuffix(dir, separator) + separator + name }
