package tool

import (
	"path/filepath"

	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
)

// Workspace is the absolute path, with links resolved, of the folder that a
// session works in.
type Workspace string

// Abs makes path absolute, taking a relative one from the workspace and never
// from the process's folder. It does not follow links.
func (w Workspace) Abs(path string) string {
	if path = fspath.Native(string(w), path); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(string(w), path)
}

// Resolve returns the file that opening or creating path would reach: [Abs]
// with every link followed, even one whose target does not exist yet. A path
// on another network share is not looked at.
func (w Workspace) Resolve(path string) string {
	if path = w.Abs(path); fspath.IsRemote(path, string(w)) {
		return path
	}
	return fspath.Resolve(path)
}

// Contains reports whether the absolute path is the workspace or lies in it.
func (w Workspace) Contains(path string) bool { return fspath.WithinAsSpelt(path, string(w)) }

// Show spells an absolute path for the model and the user: relative inside the
// workspace, and absolute outside.
func (w Workspace) Show(path string) string {
	if rel, err := filepath.Rel(string(w), path); err == nil && w.Contains(path) {
		return filepath.ToSlash(rel)
	}
	return path
}
