package sandbox

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// maxFile is how much of a protected file is compared and kept.
const maxFile = 64 << 20

// readRegular reads a file that may have been swapped for a pipe or a device.
func readRegular(open func(string, int, fs.FileMode) (*os.File, error), name string) (string, error) {
	file, err := open(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return "", err
	}
	data, err := io.ReadAll(io.LimitReader(file, maxFile))
	return string(data), err
}

// readSmall returns the text of a file, or "" if there is none to be had.
func readSmall(path string) string {
	text, _ := readRegular(os.OpenFile, path)
	return text
}

// A node is a copy in memory of a file, link or folder. Nil stands for nothing.
type node struct {
	mode     fs.FileMode
	data     string // a file's content or a link's target
	children map[string]*node
}

// readNode copies what it can read. The mode shows if something became unreadable.
func readNode(dir *os.Root, name string) *node {
	info, err := dir.Lstat(name)
	if err != nil {
		return nil
	}
	n := &node{mode: info.Mode()}
	switch n.mode.Type() {
	case 0:
		n.data, _ = readRegular(dir.OpenFile, name)
	case fs.ModeSymlink:
		n.data, _ = dir.Readlink(name)
	case fs.ModeDir:
		n.children = map[string]*node{}
		sub, err := dir.OpenRoot(name)
		if err != nil {
			break
		}
		defer sub.Close()
		entries, _ := fs.ReadDir(sub.FS(), ".")
		for _, entry := range entries {
			n.children[entry.Name()] = readNode(sub, entry.Name())
		}
	}
	return n
}

func (n *node) isDir() bool { return n != nil && n.mode.IsDir() }

func (n *node) text() string {
	if n == nil {
		return ""
	}
	return n.data
}

func (n *node) names() []string {
	if n == nil {
		return nil
	}
	return slices.Collect(maps.Keys(n.children))
}

func (n *node) child(name string) *node {
	if n == nil {
		return nil
	}
	return n.children[name]
}

func (n *node) equal(m *node) bool {
	if n == nil || m == nil {
		return n == m
	}
	return n.mode == m.mode && n.data == m.data && maps.EqualFunc(n.children, m.children, (*node).equal)
}

// write creates the node where nothing is.
func (n *node) write(dir *os.Root, name string) (err error) {
	switch {
	case n == nil:
		return nil
	case n.mode.IsRegular():
		err = dir.WriteFile(name, []byte(n.data), 0o600)
	case n.mode.IsDir():
		err = dir.Mkdir(name, 0o700)
		for child, content := range n.children {
			err = errors.Join(err, content.write(dir, filepath.Join(name, child)))
		}
	case n.mode.Type() == fs.ModeSymlink:
		return dir.Symlink(n.data, name)
	default:
		return nil
	}
	return errors.Join(err, dir.Chmod(name, n.mode.Perm()))
}

// openFolder opens the folder of a resolved path, and fails if the way there now
// has a link. Undoing runs unconfined, so a command must not be able to steer it.
func (l Limits) openFolder(path string) (*os.Root, error) {
	fixed := filepath.Dir(path)
	for parent := filepath.Dir(fixed); parent != fixed && l.granted(parent).Writable(); parent = filepath.Dir(fixed) {
		fixed = parent
	}
	dir, err := os.OpenRoot(fixed)
	for name := range strings.SplitSeq(filepath.Dir(path)[len(fixed):], string(filepath.Separator)) {
		if err == nil && name != "" {
			dir, err = descend(dir, name)
		}
	}
	return dir, err
}

// descend closes dir and opens a real folder in it.
func descend(dir *os.Root, name string) (*os.Root, error) {
	defer dir.Close()
	named, err := dir.Lstat(name)
	if err != nil {
		return nil, err
	}
	sub, err := dir.OpenRoot(name)
	if err != nil {
		return nil, err
	}
	if opened, err := sub.Stat("."); err != nil || !os.SameFile(named, opened) {
		sub.Close()
		return nil, errors.New(name + " is no longer a folder")
	}
	return sub, nil
}
