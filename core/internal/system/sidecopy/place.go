package sidecopy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A place says where commands find a variant of the folder original. For an
// overlay the two paths are the same.
type place struct{ original, root string }

// toCopy respells the paths in text that lead into the original.
func (p place) toCopy(text string) string {
	for _, spelt := range p.spellings() {
		text = spelt.replacePaths(text)
	}
	return text
}

// spellings returns p as commands may spell it. On Windows that is with either slash.
func (p place) spellings() []place {
	return slices.Compact([]place{p, {filepath.ToSlash(p.original), filepath.ToSlash(p.root)}})
}

func (p place) replacePaths(text string) string {
	var respelt strings.Builder
	done := 0
	for from := 0; ; {
		found := strings.Index(text[from:], p.original)
		if found < 0 {
			return respelt.String() + text[done:]
		}
		start := from + found
		from = start + len(p.original)
		startsPath := start == 0 || strings.IndexByte(pathDelimiters, text[start-1]) >= 0
		endsName := from == len(text) || strings.IndexByte(pathDelimiters, text[from]) >= 0 || os.IsPathSeparator(text[from])
		if startsPath && endsName {
			respelt.WriteString(text[done:start] + p.root)
			done = from
		}
	}
}

// pathDelimiters stand around a path in a command, a variable or a script.
const pathDelimiters = " \t\r\n\"'`=:;,!&|<>()[]"

// toOriginal respells the paths in text that lead into the copy.
func (p place) toOriginal(text string) string {
	for _, spelt := range p.spellings() {
		text = strings.ReplaceAll(text, spelt.root, spelt.original)
	}
	return text
}

// linkTarget returns the target for the copy of a link that lies in the original
// folder dir. It leads into the copy if the link leads into the original, and
// otherwise to where the link does.
func (p place) linkTarget(dir, target string) string {
	if p.root == p.original {
		return target
	}
	if !filepath.IsAbs(target) {
		if _, err := relative(p.original, filepath.Join(dir, target)); err == nil {
			return target
		}
		return filepath.Join(dir, target)
	}
	if name, err := relative(p.original, target); err == nil {
		return filepath.Join(p.root, name)
	}
	return target
}
