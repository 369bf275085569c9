//go:build unix

package sidecopy

import "syscall"

const noFollow = syscall.O_NOFOLLOW
