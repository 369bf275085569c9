//go:build !linux

package proc

import "os"

// widen does nothing, as only Linux lets a pipe's size be set.
func widen(*os.File, int) {}
