// Package instructions finds the files in which people tell an agent how to
// work: AGENTS.md, CLAUDE.md, the rules in .claude/rules, and what they import.
//
// Those of the user, and of the folders from the repository's root down to the
// workspace, stand in the system prompt. Those of other folders, and rules for
// certain paths, are delivered once the model touches a file that they cover.
package instructions

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
	"github.com/vtcode-go/vtcode/core/internal/system/git"
	"github.com/vtcode-go/vtcode/core/internal/system/ignore"
	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
	"github.com/vtcode-go/vtcode/core/tool"
)

// Places says where instructions are looked for.
type Places struct {
	Workspace tool.Workspace
	Dirs      config.Dirs
	// Compat adds the files of Claude Code and Codex.
	Compat bool
	// Exclude holds globs for the absolute paths of a repository's files to leave out.
	Exclude []string
	// Hidden claims the files that the model may not read.
	Hidden func(path string) bool
}

// A File is the text of one file of instructions.
type File struct {
	// Path is as the model and the user are shown it, and so is Importer, which
	// is the file that imports this one, if any.
	Path, Importer, Text string
	// Patterns are the paths that a rule is for. With none, it is for all.
	Patterns []string

	// base is the folder that the patterns start from.
	base string
}

// A Set is the instructions that are known at the start.
type Set struct {
	// Standing are for the system prompt, and Scoped wait for a matching path.
	Standing, Scoped []File
	// Warnings name the files with faults, and Unused the keys that have no effect.
	Warnings, Unused []string

	places Places
	root   string
	seen   map[string]bool
}

// Find reads the user's instructions, and then those from the repository's root
// down to the workspace. A file that cannot be used is skipped with a warning.
func Find(p Places) Set {
	folders := git.FromRoot(string(p.Workspace))
	r := &reader{Places: p, seen: map[string]bool{}}
	r.readUsers()
	if p.Compat {
		r.readAbove(folders[0])
	}
	r.repository = folders[0]
	for _, dir := range folders {
		r.readFolder(dir, inAnyCase(dir))
	}
	set := Set{Warnings: r.warnings, Unused: r.unused(), places: p, root: folders[0], seen: r.seen}
	for _, f := range r.files {
		if f.Patterns == nil {
			set.Standing = append(set.Standing, f)
		} else {
			set.Scoped = append(set.Scoped, f)
		}
	}
	return set
}

// For returns the further instructions that cover the files or folders at some
// resolved paths, outermost first.
func (s Set) For(paths ...string) (files []File, warnings []string) {
	r := &reader{Places: s.places, repository: s.root, seen: maps.Clone(s.seen), files: slices.Clone(s.Scoped)}
	visited := map[string]bool{}
	for _, path := range paths {
		for _, dir := range s.foldersOf(path) {
			if !visited[dir] {
				visited[dir] = true
				r.readSubfolder(dir)
			}
		}
	}
	for _, f := range r.files {
		if f.Patterns == nil || slices.ContainsFunc(paths, f.covers) {
			files = append(files, f)
		}
	}
	return files, append(r.warnings, r.unused()...)
}

// foldersOf lists the repository's folders that lead to path, less those that
// were read at the start.
func (s Set) foldersOf(path string) (folders []string) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		path = filepath.Dir(path)
	}
	for ; fspath.WithinAsSpelt(path, s.root) && !fspath.WithinAsSpelt(string(s.places.Workspace), path); path = filepath.Dir(path) {
		folders = append(folders, path)
	}
	slices.Reverse(folders)
	return folders
}

// covers matches as .gitignore does: a pattern with no slash fits at any depth.
func (f File) covers(path string) bool {
	return slices.ContainsFunc(f.Patterns, func(pattern string) bool {
		if !strings.Contains(strings.TrimSuffix(pattern, "/"), "/") {
			pattern = "**/" + pattern
		}
		return fspath.NewPattern(f.base, strings.Trim(strings.TrimPrefix(pattern, "./"), "/")).Covers(path)
	})
}

func (r *reader) readUsers() {
	if r.Compat && r.Dirs.Codex != "" && !r.read(filepath.Join(r.Dirs.Codex, "AGENTS.override.md")) {
		r.read(filepath.Join(r.Dirs.Codex, "AGENTS.md"))
	}
	if r.Compat && r.Dirs.Claude != "" {
		r.readClaudeFolder(r.Dirs.Claude, string(r.Workspace))
	}
	if r.Dirs.Config != "" {
		r.read(filepath.Join(r.Dirs.Config, "AGENTS.md"))
	}
}

// readAbove reads the CLAUDE.md of the folders above the repository, as Claude
// Code does. Outside the home folder, anybody may have put one there.
func (r *reader) readAbove(root string) {
	var folders []string
	for dir := root; filepath.Dir(dir) != dir; {
		dir = filepath.Dir(dir)
		folders = append(folders, dir)
	}
	for _, dir := range slices.Backward(folders) {
		for _, name := range []string{"CLAUDE.md", "CLAUDE.local.md"} {
			path := filepath.Join(dir, name)
			switch {
			case !fspath.Exists(path):
			case r.Dirs.Home != "" && fspath.Within(dir, fspath.Resolve(r.Dirs.Home)):
				r.repository = dir
				r.read(path)
			default:
				r.skip(path, errAbove)
			}
		}
	}
}

// readFolder reads one folder's files, where find gives the path of a name or "".
func (r *reader) readFolder(dir string, find func(name string) string) {
	if !r.Compat || !r.read(find("AGENTS.override.md")) {
		r.read(find("AGENTS.md"))
	}
	if !r.Compat {
		return
	}
	r.read(find("CLAUDE.md"))
	if claude := find(".claude"); claude != "" {
		r.readClaudeFolder(claude, dir)
	}
	r.read(find("CLAUDE.local.md"))
}

// readSubfolder wants the names exact, since docs/agents.md is only a page. It
// passes over a folder that Git ignores, which holds other people's code.
func (r *reader) readSubfolder(dir string) {
	r.readFolder(dir, func(name string) string {
		path := filepath.Join(dir, name)
		if !fspath.Exists(path) {
			return ""
		}
		if ignored(r.repository, dir) {
			r.skip(path, errIgnored)
			return ""
		}
		if name == ".claude" {
			r.nameNestedSetup(path)
		}
		return path
	})
}

func (r *reader) nameNestedSetup(claude string) {
	for _, name := range []string{"settings.json", "skills", "agents", "commands"} {
		if path := filepath.Join(claude, name); fspath.Exists(path) {
			r.warn("%s applies only when vtcode starts in that folder", r.Workspace.Show(path))
		}
	}
}

// ignored reports whether Git ignores dir, or a folder between it and root.
func ignored(root, dir string) bool {
	rules, at := ignore.Above(tool.Workspace(root), ""), root
	read := func(path string) string {
		data, _ := smallfile.Read(path) // what cannot be read ignores nothing
		return string(smallfile.Text(data))
	}
	rel, _ := filepath.Rel(root, dir) // dir is in root
	for name := range strings.SplitSeq(rel, string(filepath.Separator)) {
		rules = rules.Enter(at, func(entry string) bool { return fspath.Exists(filepath.Join(at, entry)) }, read)
		at = filepath.Join(at, name)
		if rules.Ignores(at, name, true) {
			return true
		}
	}
	return false
}

// inAnyCase returns a search of a folder that prefers the exact name.
func inAnyCase(dir string) func(name string) string {
	var names []string
	if f, err := os.Open(dir); err == nil {
		names, _ = f.Readdirnames(-1) // what was listed is still worth having
		f.Close()
	}
	return func(name string) string {
		i := slices.Index(names, name)
		if i < 0 {
			i = slices.IndexFunc(names, func(entry string) bool { return strings.EqualFold(entry, name) })
		}
		if i < 0 {
			return ""
		}
		return filepath.Join(dir, names[i])
	}
}
