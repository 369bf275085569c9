//go:build linux && !amd64 && !arm64

package jail

import "golang.org/x/sys/unix"

const renameCall = unix.SYS_RENAMEAT2
