package sidecopy

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/vtcode-go/vtcode/core/internal/system/overwrite"
)

const (
	folderPrefix = "copy-"
	lockSuffix   = ".lock"
	lockRetry    = 10 * time.Millisecond
)

// A runFolder holds the variant of one run. The run holds a lock beside it, which
// the system releases however the process ends.
type runFolder struct {
	path string
	lock *flock.Flock
}

// claimFolder makes a folder for a run, and removes those of runs that were killed.
func claimFolder(ctx context.Context, scratch string) (runFolder, error) {
	if err := os.MkdirAll(scratch, 0o700); err != nil {
		return runFolder{}, err
	}
	scratch, err := filepath.EvalSymlinks(scratch)
	if err != nil {
		return runFolder{}, err
	}
	// This lock keeps a new folder from being taken for an abandoned one.
	claiming := flock.New(filepath.Join(scratch, "claim"+lockSuffix))
	if _, err := claiming.TryLockContext(ctx, lockRetry); err != nil {
		return runFolder{}, err
	}
	defer claiming.Close()
	entries, err := os.ReadDir(scratch)
	if err != nil {
		return runFolder{}, err
	}
	for _, entry := range entries {
		if name := strings.TrimSuffix(entry.Name(), lockSuffix); strings.HasPrefix(name, folderPrefix) {
			abandoned := folderAt(filepath.Join(scratch, name))
			if free, _ := abandoned.lock.TryLock(); free {
				abandoned.release()
			}
		}
	}
	path, err := os.MkdirTemp(scratch, folderPrefix)
	if err != nil {
		return runFolder{}, err
	}
	folder := folderAt(path)
	return folder, folder.lock.Lock()
}

func folderAt(path string) runFolder {
	return runFolder{path: path, lock: flock.New(path + lockSuffix)}
}

// release removes the folder. What cannot be removed is left for the next run.
func (f runFolder) release() {
	if os.RemoveAll(f.path) != nil {
		makeRemovable(f.path)
		_ = os.RemoveAll(f.path)
	}
	removeErr := os.Remove(f.lock.Path())
	_ = f.lock.Close()
	if overwrite.InUse(removeErr) {
		_ = os.Remove(f.lock.Path()) // Windows removes only a closed file
	}
}

// makeRemovable opens up the folders that an overlay or a command has closed.
func makeRemovable(path string) {
	top, err := os.OpenRoot(path)
	if err != nil {
		return
	}
	defer top.Close()
	_ = fs.WalkDir(top.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = top.Chmod(name, 0o700)
		}
		return nil
	})
}
