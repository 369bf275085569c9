package toolchain

import (
	"path"
	"slices"
	"strings"
)

const (
	// testFolders hold tests and what they read, in any toolchain.
	testFolders = "test tests Test Tests __tests__ __mocks__ testsuite e2e *.Test *Tests [a-z]*Test testdata test_data test-data __fixtures__ __snapshots__"
	// fixtureFolders hold what tests read. A manifest in one does not make a project.
	fixtureFolders = "testdata test_data test-data fixtures __fixtures__ __snapshots__ snapshots golden goldens"
	// helperNames are those of the files and folders of code that only tests use.
	helperNames = "testutil testutils testhelper testhelpers test[_\\-]util test[_\\-]utils test[_\\-]helper test[_\\-]helpers"
	// testFiles are tests and their expected results, in any toolchain.
	testFiles = "*.snap *.golden *.ambr *.approved.* *.verified.* *.feature"
)

// IsSource reports whether the file at a slash path is source code, by its extension.
func IsSource(file string) bool {
	return slices.ContainsFunc(table(), func(t *toolchain) bool { return t.hasSource(file) })
}

// IsTest reports whether the file at a slash path is a test, a fixture, a
// snapshot or a golden file.
func IsTest(file string) bool {
	name := path.Base(file)
	switch {
	case strings.Contains("/"+file, "/src/main/") && !inFolder(file, "test tests testdata"):
		return false
	case inFolder(file, testFolders), matches(testFiles, name):
		return true
	case inFolder(file, helperNames), matches(helperNames, strings.TrimSuffix(name, path.Ext(name))):
		return true
	case inFolder(file, fixtureFolders) && !IsSource(file): // "snapshots" may be a package of the product
		return true
	case inFolder(file, "spec") && matches(".rb .js .ts .lua .cr", path.Ext(file)): // or a folder of specifications
		return true
	}
	return slices.ContainsFunc(table(), func(t *toolchain) bool { return matches(t.tests, name) })
}

// IsRunnerSetting reports whether the file at a slash path can decide which tests
// run, or how.
func IsRunnerSetting(file string) bool {
	if endsWith(taskFiles, file) || endsWith(entryScripts, file) {
		return true
	}
	return slices.ContainsFunc(table(), func(t *toolchain) bool { return t.hasSetting(file) })
}

// IsDependencyOrCache reports whether a folder of this name always holds installed
// packages or a cache. Names that some projects use for sources do not count.
func IsDependencyOrCache(name string) bool {
	return slices.ContainsFunc(table(), func(t *toolchain) bool {
		return matches(t.dependencies, name) || matches(t.scratch, name)
	})
}

// IsBuildOutput reports whether a folder, given the names beside it, is build
// output or a cache. A copy of the project at another path should leave it out if
// Git ignores it. Installed dependencies are not build output.
func IsBuildOutput(folderName string, siblings []string) bool {
	return slices.ContainsFunc(table(), func(t *toolchain) bool {
		return matches(t.scratch, folderName) || t.writes(folderName, siblings)
	})
}

func (t *toolchain) writes(folderName string, siblings []string) bool {
	return matches(t.outputs, folderName) && slices.ContainsFunc(siblings, func(name string) bool { return matches(t.markers, name) })
}

func (t *toolchain) hasSource(file string) bool {
	return matches(t.sources, strings.ToLower(path.Ext(file)))
}

func (t *toolchain) hasSetting(file string) bool {
	return endsWith(t.markers, file) || endsWith(t.settings, file)
}

// matches reports whether a name matches one of a list of patterns.
func matches(patterns, name string) bool {
	if !hasWildcard(patterns) && !strings.Contains(patterns, name) {
		return false
	}
	for pattern := range strings.FieldsSeq(patterns) {
		if match(pattern, name) {
			return true
		}
	}
	return false
}

func match(pattern, name string) bool {
	if !hasWildcard(pattern) {
		return pattern == name
	}
	// Most names differ in their ending, which is quick to compare.
	if !strings.HasSuffix(name, pattern[max(strings.LastIndexByte(pattern, '*'), strings.LastIndexByte(pattern, ']'))+1:]) {
		return false
	}
	matched, _ := path.Match(pattern, name) // a bad pattern matches nothing
	return matched
}

func hasWildcard(pattern string) bool {
	return strings.IndexByte(pattern, '*') >= 0 || strings.IndexByte(pattern, '[') >= 0
}

// endsWith reports whether the last one or two parts of a path match one of the patterns.
func endsWith(patterns, file string) bool {
	name := path.Base(file)
	return matches(patterns, name) || matches(patterns, path.Base(path.Dir(file))+"/"+name)
}

// inFolder reports whether a folder above the file matches one of the patterns.
func inFolder(file, patterns string) bool {
	for name := range strings.SplitSeq(path.Dir(file), "/") {
		if matches(patterns, name) {
			return true
		}
	}
	return false
}

// Named returns the toolchains whose projects have a file with one of these names.
func Named(files []string) (names []string) {
	for _, t := range table() {
		for pattern := range strings.FieldsSeq(t.markers) {
			if slices.ContainsFunc(files, func(file string) bool { return match(pattern, file) }) {
				names = append(names, t.name)
				break
			}
		}
	}
	return names
}
