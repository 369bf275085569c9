//go:build linux && !amd64

package jail

import (
	"math"

	"golang.org/x/sys/unix"
)

// The calls that the C library makes for Git's unlink and rename, and where their
// paths are.
const (
	unlinkCall, unlinkPathArg  = unix.SYS_UNLINKAT, 1
	renameFromArg, renameToArg = 1, 3
)

func (f *filter) superviseFiles() {
	workingFolder := []uint32{unix.AT_FDCWD & math.MaxUint32}
	for _, call := range []uint32{unlinkCall, renameCall} {
		f.byArg(call, 0, workingFolder, notify(), verdict(unix.SECCOMP_RET_ALLOW))
	}
}
