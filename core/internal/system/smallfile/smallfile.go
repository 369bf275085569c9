// Package smallfile reads and rewrites the small files that hold settings,
// keys and trust. Neither ever hangs.
package smallfile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/vtcode-go/vtcode/core/internal/system/overwrite"
)

const (
	maxMiB      = 1
	lockTimeout = 30 * time.Second
)

// Read returns the bytes of a regular file of at most 1 MiB.
func Read(path string) ([]byte, error) {
	// The kind is checked first because merely opening a FIFO or a device can
	// block or have an effect.
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, notRegular(path)
	case info.Size() > maxMiB<<20:
		return nil, fmt.Errorf("%s is over %d MiB: shorten or remove it", path, maxMiB)
	case info.Size() == 0: // as kernel files that block a reader claim to be
		return nil, nil
	}
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, maxMiB<<20))
}

// Text returns data as UTF-8 without a byte order mark.
func Text(data []byte) []byte {
	// The decoder replaces what it cannot decode, so it never fails.
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text
}

// Write gives new content to the file at path, or the one that path links to, as
// [overwrite.File] does. A new file gets perm, and new folders are private.
func Write(path string, data []byte, perm fs.FileMode) error {
	if len(data) > maxMiB<<20 {
		return fmt.Errorf("%s would be over %d MiB: remove something from it first", path, maxMiB)
	}
	if _, err := os.Lstat(path); err == nil {
		target, err := filepath.EvalSymlinks(path)
		if err != nil {
			return fmt.Errorf("%s is a broken link: mend or remove it", path)
		}
		if info, err := os.Stat(target); err == nil && !info.Mode().IsRegular() {
			return notRegular(path)
		}
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := overwrite.File(path, data, perm); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

// Locked calls f while no other caller, in any process, holds the lock file.
func Locked(lock string, f func() error) error {
	if err := needAbsolute(lock); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(lock), 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	l := flock.New(lock)
	if _, err := l.TryLockContext(ctx, 2*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("another process holds %s: end it and try again", lock)
	} else if err != nil {
		return err
	}
	defer l.Close()
	return f()
}

func notRegular(path string) error {
	return fmt.Errorf("%s is not a regular file: replace it with one", path)
}

// needAbsolute keeps a folder that was left unset from meaning the current
// one, whose files may be a stranger's.
func needAbsolute(path string) error {
	if !filepath.IsAbs(path) {
		return fmt.Errorf("no folder is set for %s: give absolute config and state folders", path)
	}
	return nil
}
