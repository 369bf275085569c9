package snapshot

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/ignore"
)

// What tools make, and nobody means to keep. Each list has spaces at its ends.
const (
	madeFolders = " node_modules bower_components __pycache__ .venv .tox .nox .eggs .mypy_cache .pytest_cache .ruff_cache .hypothesis " +
		".cache .gradle .next .nuxt .svelte-kit .turbo .parcel-cache .nyc_output .pnpm-store .dart_tool .terraform .zig-cache .build "
	madeFiles = " .DS_Store .coverage .eslintcache "
	madeExts  = " .pyc .swp .tsbuildinfo .egg-info "
	// outputFolders are also names for source, as in Go's own go/build, so they
	// count only at the top of the workspace or beside a manifest.
	outputFolders = " target build _build dist vendor venv coverage htmlcov "
	manifests     = " Cargo.toml go.mod package.json pyproject.toml setup.py pom.xml build.gradle build.gradle.kts composer.json Gemfile mix.exs CMakeLists.txt "
)

func listed(list, name string) bool {
	return name != "" && strings.Contains(list, " "+name+" ") && !strings.Contains(name, " ")
}

// IsRules reports whether a change at path can change what is ignored.
func IsRules(path string) bool {
	name := filepath.Base(path)
	return name == ".gitignore" || name == ".git"
}

// A scope decides which entries of one folder are ignored.
type scope struct {
	rules ignore.GitRules
	repo  *repo // nil outside Git
	// project says that outputFolders count. trackedOnly marks an ignored folder
	// that is entered only for the files in it that Git tracks.
	project, trackedOnly bool
}

// enter returns the scope inside dir, which holds names. With reread unset it
// takes no notice of the folder's own rules.
func (t *Tree) enter(outer scope, dir string, names []string, reread bool) scope {
	s := outer
	s.project = dir == string(t.Workspace) || slices.ContainsFunc(names, func(name string) bool { return listed(manifests, name) })
	if !reread {
		return s
	}
	has := func(name string) bool { return slices.Contains(names, name) }
	if s.rules = s.rules.Enter(dir, has); has(".git") {
		s.repo, s.trackedOnly = t.repoAt(dir), false
	}
	return s
}

// excludes reports whether a path would be ignored if Git did not track it.
func (s scope) excludes(path, name string, isDir bool) bool {
	switch {
	case s.trackedOnly || listed(madeExts, filepath.Ext(name)):
		return true
	case isDir && (listed(madeFolders, name) || s.project && listed(outputFolders, name)):
		return true
	case !isDir && listed(madeFiles, name):
		return true
	}
	return name != ".gitignore" && s.rules.Ignores(path, name, isDir)
}

// judge reports whether an entry of the scope's folder is ignored, and returns
// the scope to enter it with.
func (t *Tree) judge(ctx context.Context, s scope, path, name string, isDir bool) (inner scope, ignored bool) {
	if name == ".git" || t.Skip != nil && slices.Contains(t.Skip(), path) {
		return s, true
	}
	s.trackedOnly = s.excludes(path, name, isDir)
	return s, s.trackedOnly && !s.repo.tracks(ctx, path)
}

// Ignores reports whether changes at an absolute path go unwatched, as the rules
// now stand. It scans nothing.
func (t *Tree) Ignores(ctx context.Context, path string) bool {
	if !t.Workspace.Contains(path) {
		return true
	} else if t.watches(path) {
		return false
	}
	t.checkRepos(ctx)
	s, dir, ignored := t.outerScope(), string(t.Workspace), false
	for name := range strings.SplitSeq(t.Workspace.Show(path), "/") {
		names, _ := listNames(dir) // a folder that is yet to be made has no rules
		s, dir = t.enter(s, dir, names, true), filepath.Join(dir, name)
		if s, ignored = t.judge(ctx, s, dir, name, dir != path); ignored {
			break
		}
	}
	return ignored
}

// watches reports whether the last scan took in a path of the workspace.
func (t *Tree) watches(path string) bool {
	e := &t.root
	for name := range strings.SplitSeq(t.Workspace.Show(path), "/") {
		if e.folder == nil {
			return false
		}
		i, found := slices.BinarySearchFunc(e.folder.entries, name, func(e *entry, name string) int { return strings.Compare(e.name, name) })
		if !found {
			return false
		}
		e = e.folder.entries[i]
	}
	return e.State != State{}
}

func listNames(dir string) ([]string, error) {
	f, err := os.Open(dir + string(filepath.Separator) + ".") // fails at once for a pipe
	if err != nil {
		return nil, err
	}
	defer f.Close()
	names, err := f.Readdirnames(0)
	slices.Sort(names)
	return names, err
}
