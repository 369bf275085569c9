//go:build !unix

package overwrite

import "io/fs"

// Here a FileInfo says nothing of owners or names, and its mode tells whether
// the file is read-only.

// Links returns how many names a file has.
func Links(fs.FileInfo) int { return 1 }

func chown(string, fs.FileInfo) error { return nil }

// Writable reports whether this user may write to a file.
func Writable(string) bool { return true }
