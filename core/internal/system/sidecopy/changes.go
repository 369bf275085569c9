package sidecopy

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// A change is a file with its path below the root.
type change struct {
	File
	name string
}

// awaitLaterSecond waits if a file that is to be replaced was written in this very
// second. Python takes a source of the same size and second for the one that it
// compiled. A time in the future is no way out, as make and ninja object to it.
func (p *project) awaitLaterSecond(ctx context.Context) error {
	second := time.Now().Truncate(time.Second)
	for _, c := range p.changes {
		info, err := os.Lstat(filepath.Join(p.root, c.name))
		if c.Absent || err != nil || !info.ModTime().Truncate(time.Second).Equal(second) {
			continue
		}
		select {
		case <-time.After(time.Until(second.Add(time.Second))):
		case <-ctx.Done():
		}
		break
	}
	return ctx.Err()
}

// apply makes the changes below top. Removals come first, since they may make room
// for a folder where a file was, or the reverse.
func (p place) apply(top *os.Root, changes []change) error {
	for _, c := range changes {
		if c.Absent {
			if err := remove(top, c.name); err != nil {
				return err
			}
		}
	}
	now := time.Now()
	for _, c := range changes {
		if !c.Absent {
			if err := p.write(top, c, now); err != nil {
				return err
			}
		}
	}
	return nil
}

// remove removes a file and the folders that this leaves empty, which a pattern
// such as crates/* would still find. A folder of that name is not the file.
func remove(top *os.Root, name string) error {
	info, err := top.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || err == nil && info.IsDir() {
		return nil
	}
	if err := top.Remove(name); err != nil {
		return err
	}
	for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
		if info, err := top.Lstat(dir); err != nil || !info.IsDir() || top.Remove(dir) != nil {
			break
		}
	}
	return nil
}

func (p place) write(top *os.Root, c change, now time.Time) error {
	if err := top.MkdirAll(filepath.Dir(c.name), 0o755); err != nil {
		return err
	}
	if err := top.RemoveAll(c.name); err != nil {
		return err
	}
	if c.Mode.Type() == fs.ModeSymlink {
		dir := filepath.Dir(filepath.Join(p.original, c.name))
		return top.Symlink(p.linkTarget(dir, string(c.Content)), c.name)
	}
	mode := c.Mode.Perm()
	if mode == 0 {
		mode = 0o644
	}
	if err := top.WriteFile(c.name, c.Content, mode); err != nil {
		return err
	}
	// The kernel's own clock for files is coarse, and may still show the last build's time.
	return errors.Join(top.Chmod(c.name, mode), top.Chtimes(c.name, now, now))
}
