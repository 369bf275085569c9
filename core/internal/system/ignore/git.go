package ignore

import (
	"path/filepath"
	"slices"

	"github.com/vtcode-go/vtcode/core/internal/system/git"
	"github.com/vtcode-go/vtcode/core/tool"
)

// GitRules are the rules that Git has in force in one folder, for a caller that
// does its own walking. They keep what the files said when they were read.
type GitRules struct {
	git []rule
	// personal is the text of the user's own rules, the weakest in every repository.
	personal string
}

// Parse returns the rules of one ignore file, given its folder and its text.
func Parse(dir, text string) GitRules { return GitRules{git: parse(nil, text, dir)} }

// Above returns the rules that a workspace gets from the folders above it.
// personal is the text of the user's core.excludesFile.
func Above(workspace tool.Workspace, personal string) GitRules {
	rules := parse(nil, personal, git.Root(string(workspace)))
	return GitRules{append(rules, inherited(workspace, string(workspace)).git...), personal}
}

// Enter returns the rules inside dir, where has says which names exist and read
// returns the text of a file of rules.
func (r GitRules) Enter(dir string, has func(name string) bool, read func(path string) string) GitRules {
	if has(".git") {
		_, common := GitDirs(dir)
		r.git = parse(parse(nil, r.personal, dir), read(filepath.Join(common, "info", "exclude")), dir)
	}
	if has(".gitignore") {
		r.git = parse(slices.Clip(r.git), read(join(dir, ".gitignore")), dir)
	}
	return r
}

// Ignores reports whether the rules leave out an entry of their folder.
func (r GitRules) Ignores(path, name string, isDir bool) bool {
	return scope{git: r.git}.ignores(path, name, isDir)
}
