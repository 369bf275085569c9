package jail

import "golang.org/x/sys/unix"

// The calls that the C library makes for Git's unlink and rename, and where their
// paths are.
const (
	unlinkCall, unlinkPathArg              = unix.SYS_UNLINK, 0
	renameCall, renameFromArg, renameToArg = unix.SYS_RENAME, 0, 1
)

func (f *filter) superviseFiles() { f.settle(notify(), unlinkCall, renameCall) }
