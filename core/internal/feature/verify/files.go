package verify

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/git"
	"github.com/vtcode-go/vtcode/core/internal/system/toolchain"
	"github.com/vtcode-go/vtcode/core/tool"
)

// rootOf returns the top of the project: that of the repository, or else the workspace.
func rootOf(workspace tool.Workspace) tool.Workspace {
	return tool.Workspace(git.Root(string(workspace)))
}

// A classifier tells which files need a check. It takes absolute paths, or
// relative ones from the workspace.
type classifier struct{ workspace, root tool.Workspace }

// fromRoot returns a file's slash path from the top of the project.
func (c classifier) fromRoot(file string) string { return c.root.Show(c.workspace.Abs(file)) }

// isCode reports whether a file is in the project and is not its documentation.
func (c classifier) isCode(file string) bool {
	file = c.workspace.Abs(file)
	if !c.root.Contains(file) {
		return false
	}
	atTop := filepath.Dir(file) == string(c.workspace) || filepath.Dir(file) == string(c.root)
	return !isDocumentation(c.root.Show(file), atTop)
}

// codeAmong returns the changes that are to code.
func (c classifier) codeAmong(changes []event.FileChange) []event.FileChange {
	return slices.DeleteFunc(slices.Clone(changes), func(change event.FileChange) bool { return !c.isCode(change.Path) })
}

// isDocumentation reports whether a file is prose for people. Prose elsewhere
// can be a prompt, a template or a test's expected output.
func isDocumentation(file string, atTop bool) bool {
	return isNamedAsDocumentation(file, atTop) && !toolchain.IsTest(file) && !toolchain.IsRunnerSetting(file)
}

func isNamedAsDocumentation(file string, atTop bool) bool {
	file = strings.ToLower(file)
	extension := path.Ext(file)
	isReadme := strings.TrimSuffix(path.Base(file), extension) == "readme"
	inDocs := strings.Contains("/"+file, "/docs/") || strings.Contains("/"+file, "/doc/")
	switch {
	case isProse(file):
		return atTop || inDocs || isReadme
	case extension == ".txt":
		return isReadme || inDocs && !strings.Contains(file, "requirements")
	}
	return isReadme && extension == ""
}

func isProse(file string) bool {
	return slices.Contains([]string{".md", ".mdx", ".markdown", ".rst", ".adoc"}, strings.ToLower(filepath.Ext(file)))
}

// isLeftover reports whether a change that came during a test run is only
// something that such runs leave, such as a report or a new lockfile.
func isLeftover(change event.FileChange) bool {
	file := change.Path
	return change.Kind == event.FileAdded && !toolchain.IsSource(file) && !toolchain.IsRunnerSetting(file)
}
