package verify

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/changes"
	"github.com/vtcode-go/vtcode/core/internal/system/sidecopy"
	"github.com/vtcode-go/vtcode/core/internal/system/toolchain"
)

// startingFiles is the project as it was before some changes: the files on disk,
// with the originals in place of those that changed. It is an [fs.FS].
type startingFiles struct {
	present fs.FS
	// originals are by slash path from the top of the project.
	originals map[string]changes.Original
	// shape has the paths that existed, without their content.
	shape fstest.MapFS
}

func newStartingFiles(files classifier, originals []changes.Original) startingFiles {
	s := startingFiles{present: os.DirFS(string(files.root)), originals: map[string]changes.Original{}, shape: fstest.MapFS{}}
	for _, original := range originals {
		if !files.root.Contains(original.Path) {
			continue
		}
		name := files.fromRoot(original.Path)
		s.originals[name] = original
		if original.Kind != event.FileAdded {
			s.shape[name] = &fstest.MapFile{Mode: original.Mode}
		}
	}
	return s
}

// Open implements [fs.FS].
func (s startingFiles) Open(name string) (fs.File, error) {
	original, changed := s.originals[name]
	if !changed {
		file, err := s.present.Open(name)
		if errors.Is(err, fs.ErrNotExist) {
			return s.shape.Open(name) // a folder that has since been removed
		}
		return file, err
	}
	if original.Kind == event.FileAdded {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	content, err := original.Read()
	if err != nil {
		return s.present.Open(name) // which is the best guess that is left
	}
	return fstest.MapFS{name: {Data: content, Mode: original.Mode}}.Open(name)
}

// Stat implements [fs.StatFS], so that a look at a pipe does not open it.
func (s startingFiles) Stat(name string) (fs.FileInfo, error) {
	if _, changed := s.originals[name]; !changed {
		if info, err := fs.Stat(s.present, name); !errors.Is(err, fs.ErrNotExist) {
			return info, err
		}
	}
	return s.shape.Stat(name)
}

// ReadDir implements [fs.ReadDirFS].
func (s startingFiles) ReadDir(dir string) ([]fs.DirEntry, error) {
	present, err := fs.ReadDir(s.present, dir)
	earlier, _ := s.shape.ReadDir(dir) // most folders have no changed file
	if err != nil && len(earlier) == 0 {
		return nil, err
	}
	entries := map[string]fs.DirEntry{}
	for _, entry := range present {
		if _, changed := s.originals[path.Join(dir, entry.Name())]; !changed {
			entries[entry.Name()] = entry
		}
	}
	for _, entry := range earlier {
		entries[entry.Name()] = entry
	}
	return slices.SortedFunc(maps.Values(entries), func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) }), nil
}

// isNewFolder reports whether all that a folder directly holds has been added.
func (s startingFiles) isNewFolder(dir string) bool {
	entries, _ := s.ReadDir(dir) // one that cannot be read has shown nothing old
	return !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return !toolchain.IsDependencyOrCache(entry.Name()) })
}

// names returns the paths of the changed files, in order.
func (s startingFiles) names() []string { return slices.Sorted(maps.Keys(s.originals)) }

// restored returns what a side copy needs to have the named files as they were.
func (s startingFiles) restored(names []string) ([]sidecopy.File, error) {
	var files []sidecopy.File
	for _, name := range names {
		original := s.originals[name]
		file := sidecopy.File{Path: original.Path, Mode: original.Mode, Absent: original.Kind == event.FileAdded}
		if !file.Absent {
			var err error
			if file.Content, err = original.Read(); err != nil {
				return nil, fmt.Errorf("no copy of the original %s was kept", name)
			}
		}
		files = append(files, file)
	}
	return files, nil
}
