package verify

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/changes"
	"github.com/vtcode-go/vtcode/core/internal/system/ignore"
	"github.com/vtcode-go/vtcode/core/internal/system/toolchain"
)

// hiddenTests returns the tests and runner settings that were added behind a new
// rule of a .gitignore, where no scan has seen them.
func (c *check) hiddenTests(known []changes.Original) (hidden []changes.Original) {
	for _, original := range known {
		if filepath.Base(original.Path) != ".gitignore" || !c.root.Contains(original.Path) {
			continue
		}
		for _, path := range c.newlyIgnored(original) {
			name := c.files().fromRoot(path)
			decidesTests := toolchain.IsRunnerSetting(name) || toolchain.IsTest(name) && toolchain.IsSource(name)
			isKnown := func(other changes.Original) bool { return other.Path == path }
			if decidesTests && writtenSince(path, c.Log.Summary().Started) && !slices.ContainsFunc(known, isKnown) {
				hidden = append(hidden, changes.Original{Path: path, Kind: event.FileAdded})
			}
		}
	}
	return hidden
}

// newlyIgnored returns the files that a .gitignore leaves out, and its original did
// not. Of the folders that it now leaves out, only those of tests are entered, as
// build output is full of settings.
func (c *check) newlyIgnored(original changes.Original) (files []string) {
	var earlierText []byte
	if original.Kind != event.FileAdded {
		earlierText, _ = original.Read() // without it, every rule is new
	}
	text, _ := os.ReadFile(original.Path) // one that is gone hides nothing
	top := filepath.Dir(original.Path)
	earlier, present := ignore.Parse(top, string(earlierText)), ignore.Parse(top, string(text))

	ignoredFolders := map[string]bool{}
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == top {
			return nil
		}
		name, isDir := entry.Name(), entry.IsDir()
		wasIgnored := earlier.Ignores(path, name, isDir)
		isIgnored := ignoredFolders[filepath.Dir(path)] || present.Ignores(path, name, isDir)
		switch {
		case !isDir:
			if isIgnored && !wasIgnored {
				files = append(files, path)
			}
		case wasIgnored || name == ".git" || toolchain.IsDependencyOrCache(name):
			return fs.SkipDir
		case isIgnored && !toolchain.IsTest(c.files().fromRoot(path)+"/any-file"):
			return fs.SkipDir
		case isIgnored:
			ignoredFolders[path] = true
		}
		return nil
	})
	return files
}
