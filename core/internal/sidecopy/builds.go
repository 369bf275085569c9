package sidecopy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/toolchain"
)

// isBuildOutput reports whether a plain copy leaves the folder out. A CMake build
// folder is left out even if Git does not ignore it, as it would go on building the
// original sources.
func (c *copier) isBuildOutput(folder string, siblings []string) bool {
	if slices.Contains(siblings, "CMakeLists.txt") && holds(folder, "CMakeCache.txt") && !holds(folder, "CMakeLists.txt") {
		return true
	}
	return toolchain.IsBuildOutput(filepath.Base(folder), siblings) && c.ignored()[folder]
}

func holds(folder, name string) bool {
	_, err := os.Lstat(filepath.Join(folder, name))
	return err == nil
}

// environment returns the variables for a command in the folder dir of the variant.
// They keep its build output from folders that the user's builds share.
func (v *variant) environment(dir string) []string {
	env := toolchain.CopyEnv(dir, v.env)
	if v.root != v.original {
		return env
	}
	// In an overlay, imports find the variant with no help, just as in a real run.
	isImportPath := func(entry string) bool { return strings.HasPrefix(entry, "PYTHONPATH=") }
	env = slices.DeleteFunc(env, isImportPath)
	if i := slices.IndexFunc(v.env, isImportPath); i >= 0 {
		env = append(env, v.env[i])
	}
	return env
}
