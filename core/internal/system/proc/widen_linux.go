package proc

import (
	"os"

	"golang.org/x/sys/unix"
)

// widen lets a pipe hold size bytes, if the user's quota allows, so that its
// writer and reader take turns less often.
func widen(pipe *os.File, size int) {
	withDescriptor(pipe, func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, size) })
}
