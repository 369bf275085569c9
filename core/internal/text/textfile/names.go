package textfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Plain returns the ASCII quote, dash or space that r looks like, or else r.
func Plain(r rune) rune {
	switch {
	case r < '\u00a0':
		return r
	case '‘' <= r && r <= '‛', r == 'ʼ':
		return '\''
	case '“' <= r && r <= '‟':
		return '"'
	case '‐' <= r && r <= '―', r == '−':
		return '-'
	case r == '\u00a0', '\u2002' <= r && r <= '\u200a', r == '\u202f', r == '\u3000':
		return ' '
	}
	return r
}

// PlainName spells a file's name as someone who saw it would type it.
func PlainName(name string) string { return strings.Map(Plain, norm.NFC.String(name)) }

// Lookalike returns the one existing path that looks the same as an absolute path
// which is missing, as a macOS screenshot's narrow space looks like a space. If
// there is no such path, or there are several, it returns the path as given.
func Lookalike(path string) string {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) || filepath.Dir(path) == path {
		return path
	}
	dir, name := Lookalike(filepath.Dir(path)), filepath.Base(path)
	entries, _ := os.ReadDir(dir) // a folder that cannot be read offers nothing
	var matches []string
	wanted := PlainName(name)
	for _, entry := range entries {
		if entry.Name() == name {
			return filepath.Join(dir, name)
		}
		if PlainName(entry.Name()) == wanted {
			matches = append(matches, entry.Name())
		}
	}
	if len(matches) != 1 {
		return path
	}
	return filepath.Join(dir, matches[0])
}
