package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
)

// GitRenames implements part of [jail.Owner]. Git changes its config by renaming a
// new one over it, so that is where harmless changes are let through.
func (o owner) GitRenames(path string) (handled bool, err error) {
	s := o.sandbox
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.limits.overlay != nil {
		return false, nil
	}
	if filepath.Base(path) == "index" {
		s.checkouts.findUnwritten(s.baseline, path+".lock")
	} else {
		// A checkout writes the index and then a ref, and the next Git may be a commit.
		s.notes = append(s.notes, s.checkouts.finish(s.baseline, false)...)
	}
	if !isGitConfig(path) || !fspath.Exists(path) {
		return false, nil
	}
	path = s.limits.look().Resolve(path)
	if !s.baseline.guardsConfig(path) {
		return false, nil
	}
	refused, err := s.limits.commitConfig(path)
	if refused != "" {
		note := fmt.Sprintf("The sandbox refused to change %s in %s, since that is not known to be harmless and Git acts on it outside the sandbox. %s",
			s.limits.show(refused), s.limits.show(path), s.limits.wayOut(""))
		if !slices.Contains(s.notes, note) {
			s.notes = append(s.notes, note)
		}
		return true, syscall.EPERM
	}
	return true, err
}

func isGitConfig(path string) bool {
	return filepath.Base(path) == "config" || filepath.Base(path) == "config.worktree"
}

// guardsConfig reports whether path is the config of one of the protected Git
// directories that commands may otherwise write to.
func (b baseline) guardsConfig(path string) bool {
	return isGitConfig(path) && slices.Contains(b.gitDirs, filepath.Dir(path)) && b.limits.granted(path).Writable()
}

// commitConfig gives a config file the content of its lock file, or names a setting
// that stands against that. It writes in place, since a new file would lose the
// mount that protects the old one.
func (l Limits) commitConfig(path string) (refused string, err error) {
	dir, err := l.openFolder(path)
	if err != nil {
		return "", err
	}
	defer dir.Close()
	name := filepath.Base(path)
	old, changed := readNode(dir, name), readNode(dir, name+".lock")
	if old == nil || changed == nil || !old.mode.IsRegular() || !changed.mode.IsRegular() {
		return "", syscall.EPERM
	}
	refused = riskyChange(old.data, changed.data)
	if refused != "" {
		return refused, nil
	}
	if err := rewrite(dir, name, changed.data); err != nil {
		return "", err
	}
	return "", dir.Remove(name + ".lock")
}

// rewrite replaces the content of a file, which stays the same file.
func rewrite(dir *os.Root, name, data string) error {
	named, err := dir.Lstat(name)
	if err != nil {
		return err
	}
	file, err := dir.OpenFile(name, os.O_WRONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	if opened, err := file.Stat(); err != nil || !os.SameFile(named, opened) {
		return cmp.Or(file.Close(), error(syscall.EPERM))
	}
	_, err = file.WriteString(data)
	if err == nil {
		err = file.Truncate(int64(len(data)))
	}
	return cmp.Or(err, file.Close())
}
