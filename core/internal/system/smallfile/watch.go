package smallfile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/vtcode-go/vtcode/core/internal/system/crash"
)

const (
	settleTime = 100 * time.Millisecond // an editor's save takes several steps
	maxLinks   = 16                     // ends a loop of links
)

// Watch calls changed, from one goroutine, each time that the content of one
// of the files has changed, appeared or gone. It returns once it is watching, and
// stops when ctx ends.
func Watch(ctx context.Context, files []string, changed func()) error {
	notify, err := fsnotify.NewWatcher()
	if err != nil {
		return fmt.Errorf("cannot watch files: %w", err)
	}
	w := &watcher{notify: notify, files: files}
	if err := w.aim(); err != nil {
		notify.Close()
		return fmt.Errorf("cannot watch a folder: %w", err)
	}
	w.seen = w.contents()
	go w.run(ctx, changed)
	return nil
}

// A watcher watches folders, since an atomic save replaces the file itself.
type watcher struct {
	notify  *fsnotify.Watcher
	files   []string
	entries []string // the names in the watched folders that matter
	seen    []string
}

func (w *watcher) run(ctx context.Context, changed func()) {
	defer crash.Recover(ctx)
	defer w.notify.Close()
	var settled <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case e := <-w.notify.Events:
			if slices.Contains(w.entries, filepath.Clean(e.Name)) || w.needs(e.Name) {
				settled = time.After(settleTime)
			}
		case <-w.notify.Errors: // events were dropped
			settled = time.After(settleTime)
		case <-settled:
			_ = w.aim() // the folders that can be watched still are
			if now := w.contents(); !slices.Equal(now, w.seen) {
				w.seen = now
				changed()
			}
		}
	}
}

// aim watches the folders where the files are, or will first appear. It goes
// round again if a folder came or went in the meantime.
func (w *watcher) aim() (err error) {
	for w.entries = entries(w.files); ; {
		err = nil
		for _, dir := range w.notify.WatchList() {
			if !w.needs(dir) {
				_ = w.notify.Remove(dir) // it may have gone with its folder
			}
		}
		for _, entry := range w.entries {
			if failed := w.notify.Add(filepath.Dir(entry)); !errors.Is(failed, fs.ErrPermission) && failed != nil {
				err = failed
			}
		}
		now := entries(w.files)
		if slices.Equal(now, w.entries) {
			return err
		}
		w.entries = now
	}
}

func (w *watcher) needs(dir string) bool {
	return slices.ContainsFunc(w.entries, func(entry string) bool { return filepath.Dir(entry) == dir })
}

// entries returns each file, and each link's target on the way from it, by
// its folder's real path. In place of a path whose folder is missing comes the
// first missing folder.
func entries(files []string) (all []string) {
	for _, path := range files {
		for range maxLinks {
			for path != filepath.Dir(path) && !isDir(filepath.Dir(path)) {
				path = filepath.Dir(path)
			}
			dir, err := filepath.EvalSymlinks(filepath.Dir(path))
			if err != nil {
				dir = filepath.Dir(path)
			}
			all = append(all, filepath.Join(dir, filepath.Base(path)))
			target, err := os.Readlink(path)
			if err != nil {
				break
			}
			path = target
			if !filepath.IsAbs(target) {
				path = filepath.Join(dir, target)
			}
		}
	}
	return all
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// contents returns what is in each file, errors included.
func (w *watcher) contents() (all []string) {
	for _, path := range w.files {
		data, err := Read(path)
		all = append(all, fmt.Sprint(string(data), err))
	}
	return all
}
