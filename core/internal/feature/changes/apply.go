package changes

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/vtcode-go/vtcode/core/internal/system/overwrite"
	"github.com/vtcode-go/vtcode/core/tool"
)

// apply carries out restorations, which are in order of path. It opens folders from
// the top, clears the way from the bottom, fills in from the top, and only then
// gives folders modes that may shut it out.
func apply(restorations []*restoration) (err error) {
	for _, r := range restorations {
		if r.now.mode.IsDir() {
			_ = os.Chmod(r.path, r.now.mode|0o700) // what it stops fails below
		}
	}
	for _, r := range slices.Backward(restorations) {
		err = errors.Join(err, r.clear())
	}
	err = errors.Join(err, fillAll(restorations))
	for _, r := range slices.Backward(restorations) {
		if !r.want.Mode.IsDir() {
			continue
		}
		if now, _ := look(r.path); now.mode.IsDir() {
			err = errors.Join(err, os.Chmod(r.path, r.want.Mode))
		}
	}
	return err
}

// maxWriters is how many files are written at once. Each waits for the disk, and
// together they share that wait.
const maxWriters = 32

func fillAll(restorations []*restoration) error {
	errs := make([]error, len(restorations))
	var writers errgroup.Group
	writers.SetLimit(maxWriters)
	for i, r := range restorations {
		// A folder must be there for its files, and two names of one file are written in turn.
		if !r.want.Mode.IsRegular() || r.now.linked {
			errs[i] = r.fill()
			continue
		}
		writers.Go(func() error {
			errs[i] = r.fill()
			return nil
		})
	}
	_ = writers.Wait() // the errors are in errs
	return errors.Join(errs...)
}

// clear removes what cannot be replaced in place. A folder that still holds
// something, such as the user's files, stays.
func (r *restoration) clear() error {
	switch now := r.now.state(); {
	case !now.exists(), now.Mode.IsDir() && r.want.Mode.IsDir():
		return nil
	case now.Mode.IsDir():
		if os.Remove(r.path) != nil {
			return os.Chmod(r.path, now.Mode)
		}
		return nil
	case now.Mode.IsRegular() && r.want.hasContent() && r.want.Mode.IsRegular() && !r.joined:
		return nil
	}
	return overwrite.Remove(r.path)
}

func (r *restoration) fill() error {
	if !r.want.exists() {
		return nil
	}
	if err := makeFolder(filepath.Dir(r.path)); err != nil {
		return err
	}
	switch {
	case r.want.Mode.IsDir():
		return os.MkdirAll(r.path, 0o700)
	case !r.now.state().exists() && exists(r.path): // as under a name that differs only in case
		return fmt.Errorf("another file stands at %s: move it and try again", r.path)
	case r.want.Mode&fs.ModeSymlink != 0:
		return os.Symlink(string(r.content), r.path)
	case r.want.Sum != r.now.sum || !r.now.mode.IsRegular() || r.joined:
		if r.now.mode.IsRegular() && r.now.state().hasContent() && r.now.mode&0o200 == 0 {
			_ = os.Chmod(r.path, r.now.mode|0o200) // so that it can be written in place
		}
		if err := overwrite.File(r.path, r.content, 0o600); err != nil {
			return fmt.Errorf("cannot write %s: %w", r.path, err)
		}
	}
	if now, _ := lstat(r.path); now.mode == r.want.Mode {
		return nil // it may be another user's, whose mode we could not set
	}
	return os.Chmod(r.path, r.want.Mode)
}

// makeFolder makes a folder and those above it, but never through a link.
func makeFolder(dir string) error {
	if tool.Workspace(dir).Resolve(dir) != dir {
		return fmt.Errorf("%s now lies behind a link: remove the link and try again", dir)
	}
	return os.MkdirAll(dir, 0o777)
}
