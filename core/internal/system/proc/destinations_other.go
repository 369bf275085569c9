//go:build !linux && !darwin

package proc

import "os"

// Destinations cannot tell where a file lies on this system.
func Destinations(*os.File) []string { return nil }
