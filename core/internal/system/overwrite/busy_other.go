//go:build !windows

package overwrite

// InUse reports false, as only on Windows can a program that has a file open shut others out.
func InUse(error) bool { return false }
