// Package testtree builds and inspects small trees of files for tests.
package testtree

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/tool"
)

// A Tree maps slash-separated paths to contents. A content "-> target" stands
// for a symbolic link, and a path that ends in a slash for an empty folder.
type Tree map[string]string

// Make returns a temporary workspace that holds the tree.
func (tree Tree) Make(t testing.TB) tool.Workspace {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	Must(t, err)
	tree.Write(t, tool.Workspace(root))
	return tool.Workspace(root)
}

// Write puts the tree in a workspace.
func (tree Tree) Write(t testing.TB, w tool.Workspace) {
	t.Helper()
	for name, content := range tree {
		path := w.Abs(name)
		Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		if target, ok := strings.CutPrefix(content, "-> "); ok {
			Must(t, os.Symlink(target, path))
		} else if strings.HasSuffix(name, "/") {
			Must(t, os.MkdirAll(path, 0o755))
		} else {
			Must(t, os.WriteFile(path, []byte(content), 0o644))
		}
	}
}

// Read returns all that a workspace holds.
func Read(t testing.TB, w tool.Workspace) Tree {
	t.Helper()
	tree := Tree{}
	Must(t, filepath.WalkDir(string(w), func(path string, entry fs.DirEntry, err error) error {
		name := w.Show(path)
		delete(tree, w.Show(filepath.Dir(path))+"/")
		switch {
		case err != nil || name == ".":
		case entry.IsDir():
			tree[name+"/"] = ""
		case entry.Type().IsRegular():
			var data []byte
			data, err = os.ReadFile(path)
			tree[name] = string(data)
		default:
			var target string
			target, err = os.Readlink(path)
			tree[name] = "-> " + target
		}
		return err
	}))
	return tree
}

// Must ends the test if err is not nil.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
