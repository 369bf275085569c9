package toolchain

import (
	"path"
	"slices"
	"strings"
)

// Bounds of a search for tests.
const (
	maxEntriesSearched = 50_000
	maxSourcesRead     = 500
	maxTestsListed     = 40
)

// foreignFolders hold the code of others, whose tests are not the project's.
const foreignFolders = ".* venv env vendor third_party third-party deps subprojects " + fixtureFolders

type testSearch struct{ dir, toolchain string }

// hasTests reports whether the toolchain has a test at or below the folder.
func (f folder) hasTests() bool {
	return len(f.testFiles()) > 0
}

// testFiles returns the first few of the toolchain's tests at or below the folder,
// as paths from it. Those near the top come first.
func (f folder) testFiles() []string {
	key := testSearch{f.dir, f.toolchain.name}
	found, known := f.tests[key]
	if !known {
		f.tests[key] = nil // the search asks about workspaces, which may ask about tests
		found = f.searchTests()
		f.tests[key] = found
	}
	return found
}

func (f folder) searchTests() (found []string) {
	t := f.toolchain
	limit := maxTestsListed
	if f.shallow {
		limit = 3
	}
	var sources []string
	for file := range f.walk {
		if matches(t.tests, path.Base(file)) || t.hasSource(file) && inFolder(file, t.testFolders) {
			if f.owns(file) {
				found = append(found, file)
			}
			if len(found) == limit {
				break
			}
		} else if t.testText != "" && !f.shallow && len(sources) < maxSourcesRead && t.hasSource(file) {
			sources = append(sources, file)
		}
	}
	if found != nil {
		return found
	}
	marks := strings.Fields(t.testText)
	if i := slices.IndexFunc(sources, func(file string) bool { return containsAny(f.read(file), marks...) && f.owns(file) }); i >= 0 {
		return sources[i : i+1]
	}
	return nil
}

// owns reports whether a file below the folder is not in a separate project of the toolchain.
func (f folder) owns(file string) bool {
	project, found := f.sub(path.Dir(file)).nearest(f.toolchain.markers)
	return !found || project.isAtOrAbove(f) || project.workspaceTop().isAtOrAbove(f)
}

// walk yields the project's own files below the folder, level by level, within a
// bound. A shallow walk enters only a few folders, on the way to usual places of tests.
func (f folder) walk(yield func(file string) bool) {
	entriesLeft, foldersLeft := maxEntriesSearched, maxEntriesSearched
	if f.shallow {
		entriesLeft, foldersLeft = 150, 6
	}
	for queue := []string{"."}; len(queue) > 0 && entriesLeft > 0 && foldersLeft > 0; queue = queue[1:] {
		here := f.sub(queue[0])
		foldersLeft--
		for _, entry := range here.list() {
			entriesLeft--
			if entriesLeft < 0 && queue[0] != "." {
				return
			}
			file := path.Join(queue[0], entry.Name())
			if !entry.IsDir() {
				if !yield(file) {
					return
				}
			} else if (!f.shallow || leadsToTests(file)) && here.holdsOwnCode(entry.Name()) {
				queue = append(queue, file)
			}
		}
	}
}

func leadsToTests(dir string) bool {
	return dir == "src" || inFolder(dir+"/", "test tests Tests spec t __tests__")
}

// holdsOwnCode reports whether a subfolder may hold the project's own sources.
func (f folder) holdsOwnCode(name string) bool {
	if matches(foreignFolders, name) || IsDependencyOrCache(name) {
		return false
	}
	return !slices.ContainsFunc(table(), func(t *toolchain) bool { return matches(t.outputs, name) && f.has(t.markers) })
}
