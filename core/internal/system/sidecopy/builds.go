package sidecopy

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/toolchain"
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

// outputLinks returns the removal of each link, in the root or the command's folder,
// that sends build output out of the project. The user's builds go there too.
func (p *project) outputLinks() (removals []change) {
	for _, dir := range slices.Compact([]string{".", p.dir}) {
		entries, _ := os.ReadDir(filepath.Join(p.root, dir))
		siblings := namesOf(entries)
		for _, entry := range entries {
			if entry.Type() != fs.ModeSymlink || !toolchain.IsBuildOutput(entry.Name(), siblings) {
				continue
			}
			name := filepath.Join(dir, entry.Name())
			target, _ := filepath.EvalSymlinks(filepath.Join(p.root, name))
			if _, err := relative(p.root, target); err != nil {
				removals = append(removals, change{name: name, File: File{Absent: true}})
			}
		}
	}
	return removals
}

func namesOf(entries []fs.DirEntry) []string {
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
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
