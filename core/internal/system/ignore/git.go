package ignore

import "github.com/vtcode-go/vtcode/core/tool"

// GitRules are the rules that Git has in force in one folder, for a caller that
// does its own walking. They keep what the files said when they were read.
type GitRules struct{ git []rule }

// Above returns the rules that a workspace gets from the folders above it.
func Above(workspace tool.Workspace) GitRules {
	return GitRules{inherited(workspace, string(workspace)).git}
}

// Enter returns the rules inside dir, where has says which names exist.
func (r GitRules) Enter(dir string, has func(name string) bool) GitRules {
	return GitRules{scope{git: r.git}.enter(dir, has).git}
}

// Ignores reports whether the rules leave out an entry of their folder.
func (r GitRules) Ignores(path, name string, isDir bool) bool {
	return scope{git: r.git}.ignores(path, name, isDir)
}
