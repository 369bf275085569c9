package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
)

// gitControls are the entries of a Git directory that decide what the user's own
// git will run, outside the sandbox.
const gitControls = "hooks config config.worktree commondir"

// maxModuleDepth bounds the search for submodules, whose names may have slashes.
const maxModuleDepth = 8

func isDir(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// findGit returns the nearest .git at or above dir and the Git directory that it
// is or names, or two empty strings.
func findGit(r fspath.Resolver, dir string) (dotGit, gitDir string) {
	for {
		dotGit = filepath.Join(dir, ".git")
		if target, ok := strings.CutPrefix(readSmall(dotGit), "gitdir: "); ok {
			return dotGit, r.ResolveFrom(dir, strings.TrimSpace(target))
		}
		if fspath.Exists(filepath.Join(dotGit, "HEAD")) {
			return dotGit, r.Resolve(dotGit)
		}
		if dir == filepath.Dir(dir) {
			return "", ""
		}
		dir = filepath.Dir(dir)
	}
}

// commonDir returns the Git directory that a linked worktree's belongs to, or else
// gitDir. It goes by position, as the commondir file could name any folder.
func commonDir(gitDir string) string {
	parent := filepath.Dir(gitDir)
	if common := filepath.Dir(parent); filepath.Base(parent) == "worktrees" && fspath.Exists(filepath.Join(common, "HEAD")) {
		return common
	}
	return gitDir
}

// ownGitDir returns the Git directory, if any, that commits in the workspace write
// to. A .git file or link can name any folder, so it is believed only if that lies
// outside the checkout and names the checkout in return.
func ownGitDir(r fspath.Resolver, workspace string) []string {
	dotGit, gitDir := findGit(r, workspace)
	top, common := filepath.Dir(dotGit), commonDir(gitDir)
	switch {
	case dotGit == "" || !isDir(filepath.Join(common, "objects")):
		return nil
	case gitDir == dotGit:
		return []string{gitDir}
	case fspath.Within(gitDir, top):
		return nil
	}
	backLink := strings.TrimSpace(readSmall(filepath.Join(gitDir, "gitdir")))
	namesTop := func(s setting) bool { return s.name == "core.worktree" && r.ResolveFrom(gitDir, s.value) == top }
	if r.ResolveFrom(gitDir, backLink) == dotGit || slices.ContainsFunc(readSettings(filepath.Join(gitDir, "config")), namesTop) {
		return []string{common}
	}
	return nil
}

// protectRepository protects the repository that dir lies in or may come to be.
func (v *view) protectRepository(dir string) {
	own := filepath.Join(dir, ".git")
	if isDir(own) {
		v.protectGitDir(own, dir)
	} else {
		v.protectPointer(own)
	}
	if dotGit, gitDir := findGit(v.Resolver, dir); fspath.Exists(filepath.Join(gitDir, "HEAD")) && dotGit != "" {
		v.protectPointer(dotGit)
		v.protectGitDir(commonDir(gitDir), filepath.Dir(dotGit))
	}
}

// protectPointer protects a .git that is not the Git directory itself.
func (v *view) protectPointer(dotGit string) {
	if path := v.trace(dotGit); !isDir(path) {
		v.protected = append(v.protected, path)
	}
}

// protectGitDir protects a Git directory, with its worktrees and submodules. top
// is its checkout, if known.
func (v *view) protectGitDir(gitDir, top string) {
	if slices.Contains(v.gitDirs, gitDir) {
		return
	}
	v.gitDirs = append(v.gitDirs, gitDir)
	for name := range strings.FieldsSeq(gitControls) {
		v.protect(filepath.Join(gitDir, name))
	}
	v.protectNamed(gitDir, top)
	for _, dir := range subfolders(filepath.Join(gitDir, "worktrees")) {
		v.protectGitDir(dir, "")
	}
	v.protectModules(filepath.Join(gitDir, "modules"), maxModuleDepth)
}

func (v *view) protectModules(parent string, depth int) {
	for _, dir := range subfolders(parent) {
		if fspath.Exists(filepath.Join(dir, "HEAD")) {
			v.protectGitDir(dir, "")
		} else if depth > 0 {
			v.protectModules(dir, depth-1)
		}
	}
}

// protectNamed protects what Git's settings name: another folder of hooks, an
// included file, or a submodule's checkout, whose .git must keep pointing here.
func (v *view) protectNamed(gitDir, top string) {
	files := []string{filepath.Join(gitDir, "config")}
	if top != "" {
		files = append(files, v.limits.env.paths("$HOME/.gitconfig $XDG_CONFIG_HOME/git/config")...)
	}
	for _, file := range files {
		for _, s := range readSettings(file) {
			if rest, ok := strings.CutPrefix(s.value, "~/"); ok {
				s.value = v.limits.env.path("$HOME/" + rest)
			}
			switch {
			case s.value == "":
			case s.name == "core.worktree":
				if checkout := v.ResolveFrom(gitDir, s.value); fspath.Exists(filepath.Join(checkout, ".git")) {
					v.protectPointer(filepath.Join(checkout, ".git"))
				}
			case s.name == "include.path" || s.name == "includeif.path":
				v.protect(fspath.From(filepath.Dir(file), s.value))
				v.includes = append(v.includes, v.ResolveFrom(filepath.Dir(file), s.value))
			case s.name == "core.hookspath" && top != "" && !fspath.Within(top, v.ResolveFrom(top, s.value)):
				v.protect(fspath.From(top, s.value))
				v.hookFolders = append(v.hookFolders, v.ResolveFrom(top, s.value))
			}
		}
	}
}

func subfolders(dir string) (paths []string) {
	if !isDir(dir) {
		return nil
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}
