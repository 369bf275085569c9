package jail

import "golang.org/x/sys/unix"

const renameCall = unix.SYS_RENAMEAT
