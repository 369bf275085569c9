package toolchain

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// CopyEnv returns the environment for a suite that runs on a copy of the project
// at the absolute path root. Python imports from the copy before an editable
// install, and no build output goes to a folder that the user's builds share.
func CopyEnv(root string, env []string) []string {
	imports := pythonImports(root)
	var copied []string
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if name == "PYTHONPATH" && value != "" {
			imports = append(imports, root, value)
		} else if !slices.ContainsFunc(table(), func(t *toolchain) bool { return matches(t.outputVariables, name) }) {
			copied = append(copied, entry)
		}
	}
	if imports != nil {
		copied = append(copied, "PYTHONPATH="+strings.Join(imports, string(filepath.ListSeparator)))
	}
	return append(copied,
		// Cargo's own settings can also name a shared folder, and the variable overrides them.
		"CARGO_TARGET_DIR="+filepath.Join(root, "target"),
		// uv would point the project's environment at the copy.
		"UV_NO_SYNC=1",
	)
}

// pythonImports returns the folders that editable installs of the Python packages
// near the top of a project would put on the import path.
func pythonImports(root string) (dirs []string) {
	var visit func(f folder, depth int)
	visit = func(f folder, depth int) {
		if f.has("pyproject.toml setup.py setup.cfg") {
			dir := filepath.Join(root, f.dir)
			if f.has("src") && !f.has("src/__init__.py") {
				dir = filepath.Join(dir, "src")
			}
			dirs = append(dirs, dir)
		}
		for _, entry := range f.list() {
			if depth > 0 && entry.IsDir() && f.holdsOwnCode(entry.Name()) && !matches("docs examples "+testFolders, entry.Name()) {
				visit(f.sub(entry.Name()), depth-1)
			}
		}
	}
	visit(Project{Files: os.DirFS(root)}.newReader().folder("."), 2)
	return dirs
}
