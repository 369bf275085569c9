package toolchain

import (
	"path/filepath"
	"slices"
	"strings"
)

// CopyEnv returns the environment for a suite that runs on a copy of the project
// at the absolute path root. Python imports from the copy before an editable
// install, and no build output goes to a folder that the user's builds share.
func CopyEnv(root string, env []string) []string {
	imports := []string{filepath.Join(root, "src"), root}
	toolchains := table()
	var copied []string
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if name == "PYTHONPATH" && value != "" {
			imports = append(imports, value)
		} else if !slices.ContainsFunc(toolchains, func(t *toolchain) bool { return matches(t.outputVariables, name) }) {
			copied = append(copied, entry)
		}
	}
	return append(copied,
		"PYTHONPATH="+strings.Join(imports, string(filepath.ListSeparator)),
		// Cargo's own settings can also name a shared folder, and the variable overrides them.
		"CARGO_TARGET_DIR="+filepath.Join(root, "target"),
		// uv would point the project's environment at the copy.
		"UV_NO_SYNC=1",
	)
}
