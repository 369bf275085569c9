// Package environ reads and edits an environment that is held as a list of
// NAME=value entries. Windows ignores the case of a name, and spells PATH as Path.
package environ

import (
	"cmp"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Key returns the spelling under which this system compares a variable's name.
func Key(name string) string {
	if runtime.GOOS == "windows" {
		return strings.ToUpper(name)
	}
	return name
}

// Get returns the last value that env has for a name, or "".
func Get(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if own, value, _ := strings.Cut(entry, "="); own != "" && Key(own) == Key(name) {
			return value
		}
	}
	return ""
}

// Without returns a copy of env that has none of the names.
func Without(env []string, names ...string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		own, _, _ := strings.Cut(entry, "=")
		return slices.ContainsFunc(names, func(name string) bool { return Key(name) == Key(own) })
	})
}

// With returns a copy of env in which the entries replace any of the same names.
func With(env []string, entries ...string) []string {
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i], _, _ = strings.Cut(entry, "=")
	}
	return append(Without(env, names...), entries...)
}

// Home returns the user's home folder as Git and bash find it, or "".
func Home(env []string) string {
	if runtime.GOOS == "windows" {
		return cmp.Or(Get(env, "HOME"), Get(env, "USERPROFILE"))
	}
	return Get(env, "HOME")
}

// FindProgram returns the file of a program that is named by an absolute path or is
// in a folder of pathVariable, or else "". It passes over relative folders, through
// which a repository could supply the program.
func FindProgram(name, pathVariable string) string {
	candidates := []string{name}
	for _, folder := range filepath.SplitList(pathVariable) {
		candidates = append(candidates, filepath.Join(folder, name))
	}
	for _, candidate := range candidates {
		if !filepath.IsAbs(candidate) {
			continue
		}
		if file, err := exec.LookPath(candidate); err == nil {
			return file
		}
	}
	return ""
}
