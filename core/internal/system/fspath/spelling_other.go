//go:build !windows

package fspath

// Native returns path, which has no other spellings on this system.
func Native(_, path string) string { return path }

// IsAlias reports false, as only Windows has names for devices and parts of files.
func IsAlias(string) bool { return false }

func storedSpelling(path string) string { return path }
