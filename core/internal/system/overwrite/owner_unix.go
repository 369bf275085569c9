//go:build unix

package overwrite

import (
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// Links returns how many names a file has.
func Links(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Nlink) }

// chown gives path the owner and group in info.
func chown(path string, info fs.FileInfo) error {
	stat := info.Sys().(*syscall.Stat_t)
	return os.Lchown(path, int(stat.Uid), int(stat.Gid))
}

// Writable reports whether this user may write to a file. Renaming over it
// would not ask.
func Writable(path string) bool { return unix.Access(path, unix.W_OK) == nil }
