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
	if rest == "" || !strings.Contains(rest, p.firstText()) { // which is far quicker to rule out
		return false
	}
	return doublestar.MatchUnvalidated(p.Glob, rest) || doublestar.MatchUnvalidated(p.Glob+"/**", rest)
}

// firstText returns text that every match of the glob holds.
func (p Pattern) firstText() string {
	text := strings.TrimLeft(p.Glob, "*/")
	if end := strings.IndexAny(text, globBytes+"/"); end >= 0 {
		return text[:end]
	}
	return text
}

// A DeepPattern is a glob that starts at any depth, as **/secrets/*.pem does.
type DeepPattern struct {
	name string
	// Rest is what must follow the first name, if anything.
	Rest string
}

// Deep returns the glob as a DeepPattern, if it is one.
func (p Pattern) Deep() (DeepPattern, bool) {
	glob, deep := strings.CutPrefix(p.Glob, "**/")
	name, rest, _ := strings.Cut(glob, "/")
	// A slash between braces or brackets leaves a name that is not valid.
	return DeepPattern{Fold(name), rest}, deep && !strings.Contains(name, "**") && doublestar.ValidatePattern(name)
}

// StartsAt reports whether a match may start with a file or folder of this name.
func (d DeepPattern) StartsAt(name string) bool {
	return doublestar.MatchUnvalidated(d.name, Fold(name))
}

// Search returns the paths that the glob matches now. A malformed one matches none.
func (p Pattern) Search() []string {
	if p.Glob == "" && Exists(p.Base) {
		return []string{p.Base}
	}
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
