package fspath

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// globBytes are those that mean something in a glob.
const globBytes = `*?[]{}\`

// A Pattern covers the files that it matches, and all that is in a folder that it
// matches.
type Pattern struct {
	// Base is the start that has no wildcard, with links resolved. It is kept apart
	// because a folder's own name may look like a glob.
	Base string
	// Glob is the rest, with slashes. It is empty for a plain path.
	Glob string
}

// NewPattern returns the pattern for a glob with slashes, taken from the folder dir.
func NewPattern(dir, glob string) Pattern {
	base, rest := glob, ""
	if wild := strings.IndexAny(glob, globBytes); wild >= 0 {
		cut := strings.LastIndex(glob[:wild], "/") + 1
		base, rest = glob[:cut], glob[cut:]
	}
	return Pattern{Base: Resolve(filepath.Join(dir, base)), Glob: rest}
}

// ParseGlob reads an absolute path with wildcards, and reports false if it has none.
// The folders that exist at its start are taken by name, whatever is in those names.
func ParseGlob(path string) (Pattern, bool) {
	const wildcards = "*?[{"
	if !strings.ContainsAny(path, wildcards) {
		return Pattern{}, false
	}
	dir := filepath.Dir(path)
	for ; strings.ContainsAny(dir, wildcards); dir = filepath.Dir(dir) {
		if _, err := os.Stat(dir); err == nil {
			break
		}
	}
	rest, _ := filepath.Rel(dir, path)
	return Pattern{Base: Resolve(dir), Glob: filepath.ToSlash(rest)}, true
}

// isPlain reports whether the pattern covers all of its base.
func (p Pattern) isPlain() bool { return p.Glob == "" || p.Glob == "**" }

// Covers reports whether the pattern matches a resolved path or a folder above it.
// Case is ignored as it is by [Within].
func (p Pattern) Covers(path string) bool {
	p, path = Pattern{Base: Fold(p.Base), Glob: Fold(p.Glob)}, Fold(path)
	if !WithinAsSpelt(path, p.Base) {
		return false
	}
	if p.isPlain() {
		return true
	}
	rest := strings.TrimPrefix(filepath.ToSlash(path[min(len(p.Base), len(path)):]), "/")
	return rest != "" && (doublestar.MatchUnvalidated(p.Glob, rest) || doublestar.MatchUnvalidated(p.Glob+"/**", rest))
}

// Search returns the paths that the glob matches now. A malformed one matches none.
func (p Pattern) Search() []string {
	matches, _ := doublestar.Glob(os.DirFS(p.Base), p.Glob, doublestar.WithNoFollow())
	for i, name := range matches {
		matches[i] = filepath.Join(p.Base, name)
	}
	return matches
}

// String returns the path, or else a glob with the base's own wildcards escaped.
func (p Pattern) String() string {
	if p.isPlain() {
		return p.Base
	}
	var base strings.Builder
	for _, c := range strings.TrimSuffix(filepath.ToSlash(p.Base), "/") {
		if strings.ContainsRune(globBytes, c) {
			base.WriteByte('\\')
		}
		base.WriteRune(c)
	}
	return base.String() + "/" + p.Glob
}
