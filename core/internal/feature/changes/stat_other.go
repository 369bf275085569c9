//go:build !unix

package changes

import (
	"io/fs"
	"os"
	"path/filepath"
)

// A handle stands for a folder.
type handle string

func openFolder(path string) (handle, error) { return handle(path), nil }

func (handle) close() {}

// names lists the folder, in order.
func (h handle) names() (names []string, err error) {
	entries, err := os.ReadDir(string(h))
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names, err
}

func (h handle) lstat(name string) (stamp, bool) { return lstat(filepath.Join(string(h), name)) }

// lstat returns the stamp of a file, link or folder. Nothing else counts as there.
func lstat(path string) (stamp, bool) {
	info, err := os.Lstat(path)
	if err != nil || info.Mode().Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 {
		return stamp{}, false
	}
	changed := info.ModTime().UnixNano()
	return stamp{mode: info.Mode(), size: info.Size(), mtime: changed, ctime: changed}, true
}
