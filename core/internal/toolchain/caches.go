package toolchain

import "strings"

// A Cache is the folders outside a project that a toolchain's builds write to.
type Cache struct {
	// Programs are those of which one is on the PATH if the toolchain is in use.
	Programs []string
	// Folders each start with a variable, as in "$HOME/.npm", and have spaces between
	// them. None holds the user's settings or is on the PATH.
	Folders string
}

// Caches returns the caches of all toolchains.
func Caches() (caches []Cache) {
	for _, t := range table() {
		if t.caches != "" {
			caches = append(caches, Cache{strings.Fields(t.programs), t.caches})
		}
	}
	return caches
}
