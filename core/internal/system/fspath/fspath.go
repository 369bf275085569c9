// Package fspath says where a path leads, whether it lies in a folder, and whether
// a pattern covers it. The file tools, the permission rules and the sandbox all ask
// here, so that they agree.
package fspath

import (
	"path/filepath"
	"runtime"
	"strings"
)

// ignoresCase says that this system's file systems usually ignore case.
const ignoresCase = runtime.GOOS == "darwin" || runtime.GOOS == "windows"

// Within reports whether the clean, absolute path is dir or lies in it. Case is
// ignored where file systems usually ignore it.
func Within(path, dir string) bool {
	start, dir := startOf(path, dir)
	return start == dir || ignoresCase && strings.EqualFold(start, dir)
}

// Fold returns what is the same for paths that differ only in case, where file
// systems usually ignore it. Elsewhere it returns path.
func Fold(path string) string {
	if ignoresCase {
		return strings.ToLower(path)
	}
	return path
}

// IsRemote reports whether an absolute path lies on a Windows network share that dir
// does not lie on. Merely looking at it signs the user in to that host.
func IsRemote(path, dir string) bool {
	volume := filepath.VolumeName(path)
	return len(volume) > len("C:") && !strings.EqualFold(volume, filepath.VolumeName(dir))
}

// WithinAsSpelt is [Within], but heeds case on every system.
func WithinAsSpelt(path, dir string) bool {
	start, dir := startOf(path, dir)
	return start == dir
}

// startOf returns the whole names at the start of path that could spell dir, or else
// all of path, and dir as it is to be compared with them.
func startOf(path, dir string) (start, trimmed string) {
	dir = strings.TrimSuffix(dir, string(filepath.Separator))
	if len(path) > len(dir) && path[len(dir)] == filepath.Separator {
		return path[:len(dir)], dir
	}
	return path, dir
}

// From makes path absolute by taking it from dir. It does not clean the result, as
// ".." may come after a link.
func From(dir, path string) string {
	if path = Native(dir, path); filepath.IsAbs(path) {
		return path
	}
	return dir + string(filepath.Separator) + path
}
