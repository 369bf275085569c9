package changes

import (
	"iter"
	"path/filepath"
	"slices"

	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
)

// spellings counts the paths of some changes that differ only in letter case, as after
// "mv main.go Main.go". Where case is ignored, both would seem to hold the one file,
// and a restore would remove the new name and see no need to write the old.
type spellings map[string]int

func spellingsOf(paths iter.Seq[string]) spellings {
	s := spellings{}
	for path := range paths {
		s.add(path)
	}
	return s
}

func (s spellings) add(path string) { s[fspath.Fold(path)]++ }

// look is like the function [look], but finds a file only under its stored spelling.
func (s spellings) look(path string) (revision, []byte) {
	for at := path; s[fspath.Fold(at)] > 1; at = filepath.Dir(at) {
		if _, stored := slices.BinarySearch(listNames(filepath.Dir(at)), filepath.Base(at)); !stored {
			return revision{}, nil
		}
	}
	return look(path)
}
