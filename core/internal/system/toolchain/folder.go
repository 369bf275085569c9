package toolchain

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
)

// maxFileSize is the size above which a file is not a manifest or a script.
const maxFileSize = 1 << 20

// A reader answers one question about a project, and reads each thing once.
type reader struct {
	Project
	// shallow keeps searches near the top of a project.
	shallow bool

	listings  map[string][]fs.DirEntry
	texts     map[string]string
	tests     map[testSearch][]string
	programs  map[string]bool
	entries   map[string][]entry
	taskLists map[string]*taskList
	packages  map[string]packageFile
	traces    map[string]*trace
}

func (p Project) newReader() *reader {
	return &reader{
		Project:   p,
		listings:  map[string][]fs.DirEntry{},
		texts:     map[string]string{},
		tests:     map[testSearch][]string{},
		programs:  map[string]bool{},
		entries:   map[string][]entry{},
		taskLists: map[string]*taskList{},
		packages:  map[string]packageFile{},
		traces:    map[string]*trace{},
	}
}

func (r *reader) installed(program string) bool {
	found, known := r.programs[program]
	if !known {
		found = r.Installed != nil && r.Installed(program)
		r.programs[program] = found
	}
	return found
}

// A folder is a place in the project, seen as one toolchain sees it.
type folder struct {
	*reader
	dir string
	// toolchain is nil where no toolchain is in question.
	toolchain *toolchain
}

func (r *reader) folder(dir string) folder {
	return folder{reader: r, dir: path.Clean(dir)}
}

func (f folder) as(t *toolchain) folder {
	f.toolchain = t
	return f
}

func (f folder) sub(name string) folder {
	f.dir = path.Join(f.dir, name)
	return f
}

// upward yields the folder and then those above it.
func (f folder) upward(yield func(folder) bool) {
	for yield(f) && f.dir != path.Dir(f.dir) {
		f.dir = path.Dir(f.dir)
	}
}

func (f folder) isAtOrAbove(other folder) bool {
	return f.dir == "." || strings.HasPrefix(other.dir+"/", f.dir+"/")
}

// pathTo returns the path from the folder to one at or below it.
func (f folder) pathTo(below folder) string {
	if f.dir == below.dir {
		return "."
	}
	return strings.TrimPrefix(below.dir, f.dir+"/")
}

// pathUpTo returns the path from the folder to one at or above it.
func (f folder) pathUpTo(above folder) string {
	if f.dir == above.dir {
		return "."
	}
	return path.Clean(strings.Repeat("../", strings.Count(above.pathTo(f), "/")+1))
}

func (f folder) list() []fs.DirEntry {
	listing, known := f.listings[f.dir]
	if !known {
		listing, _ = fs.ReadDir(f.Files, f.dir) // a folder that cannot be read holds nothing
		slices.SortFunc(listing, func(a, b fs.DirEntry) int { return compareName(a, b.Name()) })
		f.listings[f.dir] = listing
	}
	return listing
}

// all returns the paths that match a list of patterns, in the order of the list.
// Only the last part of a pattern may have wildcards.
func (f folder) all(patterns string) (found []string) {
	for pattern := range strings.FieldsSeq(patterns) {
		if first, rest, nested := strings.Cut(pattern, "/"); nested {
			if f.has(first) {
				for _, name := range f.sub(first).all(rest) {
					found = append(found, first+"/"+name)
				}
			}
			continue
		}
		listing := f.list()
		if !hasWildcard(pattern) {
			if _, exists := slices.BinarySearchFunc(listing, pattern, compareName); exists {
				found = append(found, pattern)
			}
			continue
		}
		for _, entry := range listing {
			if match(pattern, entry.Name()) {
				found = append(found, entry.Name())
			}
		}
	}
	return found
}

func compareName(entry fs.DirEntry, name string) int {
	return strings.Compare(entry.Name(), name)
}

// first returns the first path that matches a list of patterns, or nothing.
func (f folder) first(patterns string) string {
	if found := f.all(patterns); found != nil {
		return found[0]
	}
	return ""
}

func (f folder) has(patterns string) bool {
	return f.first(patterns) != ""
}

// nearest returns the closest folder, at or above this one, that has one of the patterns.
func (f folder) nearest(patterns string) (folder, bool) {
	for up := range f.upward {
		if up.has(patterns) {
			return up, true
		}
	}
	return f, false
}

// stat returns nil if there is no such file.
func (f folder) stat(name string) fs.FileInfo {
	info, err := fs.Stat(f.Files, path.Join(f.dir, name))
	if err != nil {
		return nil
	}
	return info
}

func (f folder) isFile(name string) bool {
	info := f.stat(name)
	return info != nil && info.Mode().IsRegular()
}

// read returns a file's text with Unix line ends, or nothing.
func (f folder) read(name string) string {
	file := path.Join(f.dir, name)
	text, known := f.texts[file]
	if known {
		return text
	}
	if info := f.stat(name); info != nil && info.Mode().IsRegular() && info.Size() <= maxFileSize {
		data, _ := fs.ReadFile(f.Files, file) // a file that cannot be read says nothing
		text = plainText(data)
	}
	f.texts[file] = text
	return text
}

// text returns the text of all the files that match a list of patterns.
func (f folder) text(patterns string) string {
	var texts []string
	for _, name := range f.all(patterns) {
		texts = append(texts, f.read(name))
	}
	return strings.Join(texts, "\n")
}

func plainText(data []byte) string {
	return strings.ReplaceAll(string(smallfile.Text(data)), "\r\n", "\n")
}

// globsInclude reports whether a workspace's list of members includes a path.
// A pattern that starts with "!" excludes.
func globsInclude(patterns []string, member string) (included bool) {
	for _, pattern := range patterns {
		pattern, excludes := strings.CutPrefix(pattern, "!")
		if matched, _ := doublestar.Match(path.Clean(pattern), member); matched {
			included = !excludes
		}
	}
	return included
}

// ciText returns the text of the repository's GitHub workflows.
func (f folder) ciText() string {
	return f.folder(".").text(".github/workflows/*.yml .github/workflows/*.yaml")
}

// expandMembers returns the folders that a workspace's patterns name, as far as
// they have wildcards only in their last part.
func (f folder) expandMembers(patterns []string) (members []folder) {
	for _, pattern := range patterns {
		for _, name := range f.all(path.Clean(pattern)) {
			if member := f.sub(name); member.dir != f.dir {
				members = append(members, member)
			}
		}
	}
	return members
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
