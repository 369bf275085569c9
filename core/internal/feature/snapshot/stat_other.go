//go:build !unix

package snapshot

import (
	"io/fs"
	"os"
	"path/filepath"
)

// A handle stands for a folder.
type handle string

func openFolder(path string) (handle, error) { return handle(path), nil }

func (handle) close() {}

func (h handle) lstat(name string) (stamp, bool) { return lstat(filepath.Join(string(h), name)) }

// lstat returns the stamp of a file, link or folder. Nothing else counts as there.
func lstat(path string) (stamp, bool) {
	info, err := os.Lstat(path)
	if err != nil || info.Mode().Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 {
		return stamp{}, false
	}
	changed := info.ModTime().UnixNano()
	return stamp{Mode: info.Mode(), Size: info.Size(), Mtime: changed, Ctime: changed}, true
}
