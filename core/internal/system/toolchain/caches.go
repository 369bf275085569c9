package toolchain

import (
	"iter"
	"strings"
)

// Caches yields the folders outside a project that builds write to, as a program
// and a list of folders. Each folder starts with a variable, as in "$HOME/.npm",
// and none holds the user's settings or is on the PATH.
//
// The folders should be made if that program is installed. The program "*" stands
// for any, and "-" for none.
func Caches() iter.Seq2[string, string] {
	return func(yield func(program, folders string) bool) {
		lines := []string{"* $XDG_CACHE_HOME"}
		for _, t := range table() {
			lines = append(lines, strings.Split(t.caches, "\n")...)
		}
		for _, line := range lines {
			program, folders, found := strings.Cut(strings.TrimSpace(line), " ")
			if found && !yield(program, folders) {
				return
			}
		}
	}
}

// A Home describes a program that sets itself up in the home folder on its first
// run. The sandbox cannot allow that, since the same place holds programs and
// settings. Until the user has run it, it gets a spare home among the caches.
type Home struct {
	Program string
	// Mark is a pattern for a file that the first run leaves.
	Mark string
	// Variable tells the program to use the folder Spare as its home.
	Variable, Spare string
}

// Homes returns the programs that need a spare home.
func Homes() (homes []Home) {
	for _, t := range table() {
		if t.home != nil {
			homes = append(homes, *t.home)
		}
	}
	return homes
}
