package jail

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The versions of Landlock that brought what is used here.
const (
	abiRefer    = 2 // without it no file could move to another folder
	abiTruncate = 3
	abiNetwork  = 4
	abiScopes   = 6
	abiSockets  = 9
)

const (
	readRights  = unix.LANDLOCK_ACCESS_FS_READ_FILE
	fileRights  = readRights | unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	writeRights = fileRights | unix.LANDLOCK_ACCESS_FS_REFER |
		unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SYM |
		unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO
)

// landlockABI returns the kernel's version of Landlock, or 0.
func landlockABI() int {
	abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(abi)
}

// restrict puts the calling thread under Landlock, as far as the kernel has it.
// That shields the host's sockets and processes. Where mounts limit the files, it
// adds only that a named pipe cannot be written, which a read-only mount allows.
func restrict(method string, plan Plan) error {
	defer unix.Close(devicesFD)
	abi := landlockABI()
	handled, rules := uint64(writeRights), plan.Rules
	if method != landlock {
		if abi < abiRefer {
			return nil
		}
		handled = unix.LANDLOCK_ACCESS_FS_REFER | unix.LANDLOCK_ACCESS_FS_WRITE_FILE
		rules = append(plan.writableTops(), Rule{Path: "/dev", Access: Write, dir: true}, Rule{Path: "/proc", Access: Write, dir: true})
	}
	attr := unix.LandlockRulesetAttr{Handled_access_fs: handled}
	if method == landlock && !plan.Network && abi >= abiNetwork {
		attr.Handled_access_net = unix.LANDLOCK_ACCESS_NET_CONNECT_TCP
	}
	if abi >= abiScopes {
		attr.Scoped = unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET | unix.LANDLOCK_SCOPE_SIGNAL
	}
	if abi >= abiSockets {
		attr.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
	}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return errno
	}
	defer unix.Close(int(ruleset))
	for _, rule := range rules {
		// A path that has changed since the plan was made gets no grant.
		if file, err := openExactly(unix.AT_FDCWD, rule.Path); err == nil {
			if err := errors.Join(allow(ruleset, file, rule.rights()&handled), unix.Close(file)); err != nil {
				return err
			}
		}
	}
	if method != landlock {
		if err := allow(ruleset, devicesFD, unix.LANDLOCK_ACCESS_FS_WRITE_FILE); err != nil {
			return err
		}
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

func (r Rule) rights() uint64 {
	switch {
	case r.Access == Read:
		return readRights
	case !r.dir:
		return fileRights
	}
	return writeRights
}

// allow adds a grant to a ruleset.
func allow(ruleset uintptr, file int, rights uint64) error {
	beneath := unix.LandlockPathBeneathAttr{Allowed_access: rights, Parent_fd: int32(file)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&beneath)), 0, 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}
