package sidecopy

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/vtcode-go/vtcode/core/internal/system/crash"
	"github.com/vtcode-go/vtcode/core/internal/system/overwrite"
)

// A copier makes a plain copy of a project, several folders at a time.
type copier struct {
	*project
	place   place
	scratch string // left out, if the project holds it
	group   *errgroup.Group
	ignored func() map[string]bool
}

// copyTo makes the copy, and the folder above it.
func (p *project) copyTo(ctx context.Context, to place, scratch string) error {
	if err := os.MkdirAll(filepath.Dir(to.root), 0o700); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(2, runtime.GOMAXPROCS(0)))
	c := &copier{project: p, place: to, scratch: scratch, group: group}
	c.ignored = sync.OnceValue(func() map[string]bool { return p.ignoredFolders(ctx) })
	group.Go(func() error {
		defer crash.Recover(ctx)
		linkSiblings(to)
		return c.copyFolder(ctx, p.root, to.root)
	})
	return group.Wait()
}

// linkSiblings lets the copy reach what lies beside the project, as a dependency
// at ../library needs. A link that cannot be made fails the command that wants it.
func linkSiblings(to place) {
	parent := filepath.Dir(to.original)
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if name := entry.Name(); name != filepath.Base(to.root) && name != ".git" {
			_ = os.Symlink(filepath.Join(parent, name), filepath.Join(filepath.Dir(to.root), name))
		}
	}
}

func (c *copier) copyFolder(ctx context.Context, from, to string) error {
	info, err := os.Lstat(from)
	if err != nil || !info.IsDir() {
		return unlessUnreadable(err)
	}
	if err := os.MkdirAll(to, info.Mode().Perm()|0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(from)
	if err != nil {
		return unlessUnreadable(err)
	}
	names := namesOf(entries)
	for _, entry := range entries {
		source, target := filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case source == c.scratch || c.hidden(source):
		case entry.Name() == ".git":
			err = c.copyRepository(ctx, from, to)
		case entry.IsDir() && c.isBuildOutput(source, names):
		case entry.IsDir():
			err = c.copyFolderSoon(ctx, source, target)
		default:
			err = c.copyEntry(entry, source, target)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// copyFolderSoon hands the folder to another goroutine, if one is free.
func (c *copier) copyFolderSoon(ctx context.Context, from, to string) error {
	work := func() error {
		defer crash.Recover(ctx)
		return c.copyFolder(ctx, from, to)
	}
	if c.group.TryGo(work) {
		return nil
	}
	return work()
}

// copyEntry copies a file or a link, and passes over sockets, pipes and devices.
func (c *copier) copyEntry(entry fs.DirEntry, from, to string) error {
	switch entry.Type() {
	case 0:
		return c.copyFile(from, to)
	case fs.ModeSymlink, fs.ModeIrregular: // a Windows junction is the latter
		target, err := os.Readlink(from)
		if err != nil {
			return unlessUnreadable(err)
		}
		return os.Symlink(c.place.linkTarget(filepath.Dir(from), target), to)
	}
	return nil
}

// copyFile keeps the file's mode and time, which make goes by.
func (c *copier) copyFile(from, to string) error {
	// A command may have put a link or a pipe here since the folder was listed.
	source, err := os.OpenFile(from, os.O_RDONLY|syscall.O_NONBLOCK|noFollow, 0)
	if err != nil {
		return unlessUnreadable(err)
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return err
	}
	if info.Size() <= maxRespeltSize && namesItsProject(from) {
		err = c.copyRespelt(target, source)
	} else {
		_, err = io.Copy(target, source)
	}
	return errors.Join(err, target.Chmod(info.Mode().Perm()), target.Close(), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// unlessUnreadable forgives a file that has gone, or that no command could read either.
func unlessUnreadable(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || overwrite.InUse(err) {
		return nil
	}
	return err
}
