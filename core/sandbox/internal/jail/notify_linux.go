package jail

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/vtcode-go/vtcode/core/internal/system/crash"
)

// A notification is the kernel's struct seccomp_notif.
type notification struct {
	ID     uint64
	Thread uint32
	_      uint32
	Number int32
	_      uint32
	_      uint64
	Args   [6]uint64
}

// A syscallRequest is a system call in which a command waits for an answer. The
// methods that speak of a socket mean the call's first argument.
type syscallRequest struct {
	notification
	listener *os.File
}

func receiveSyscall(listener *os.File) (*syscallRequest, error) {
	call := &syscallRequest{listener: listener}
	return call, call.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&call.notification))
}

func (c *syscallRequest) ioctl(request uintptr, argument unsafe.Pointer) error {
	raw, err := c.listener.SyscallConn()
	if err != nil {
		return err
	}
	errno := unix.EINTR
	for err == nil && errno == unix.EINTR {
		err = raw.Control(func(fd uintptr) { _, _, errno = unix.Syscall(unix.SYS_IOCTL, fd, request, uintptr(argument)) })
	}
	if err == nil && errno != 0 {
		return errno
	}
	return err
}

func (c *syscallRequest) respond(value int64, errno unix.Errno, flags uint32) {
	response := struct {
		id    uint64
		value int64
		err   int32
		flags uint32
	}{c.ID, value, -int32(errno), flags}
	_ = c.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&response)) // the caller may have died
}

// proceed lets the kernel carry out the call, under the command's own limits.
func (c *syscallRequest) proceed() { c.respond(0, 0, unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE) }

// finish ends the call as if the kernel had carried it out, with this outcome.
func (c *syscallRequest) finish(err error) {
	errno, known := errors.AsType[unix.Errno](err)
	if err != nil && !known {
		errno = unix.EPERM
	}
	c.respond(0, errno, 0)
}

// give hands the caller a copy of a descriptor. With SECCOMP_ADDFD_FLAG_SETFD it
// replaces the call's socket, and with SECCOMP_ADDFD_FLAG_SEND it is the result.
func (c *syscallRequest) give(fd int, how uint32, closeOnExec bool) error {
	request := struct {
		id                             uint64
		how, source, target, openFlags uint32
	}{id: c.ID, how: how, source: uint32(fd)}
	if how == unix.SECCOMP_ADDFD_FLAG_SETFD {
		request.target = uint32(c.Args[0])
	}
	if closeOnExec {
		request.openFlags = unix.O_CLOEXEC
	}
	return c.ioctl(unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&request))
}

// waiting reports whether the caller still waits, so that its id is still its own.
func (c *syscallRequest) waiting() bool {
	return c.ioctl(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&c.ID)) == nil
}

// whileWaiting returns a context that ends soon after the caller dies.
func (c *syscallRequest) whileWaiting(ctx context.Context) (context.Context, context.CancelFunc) {
	const checkEvery = 250 * time.Millisecond
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer crash.Recover(ctx)
		defer cancel()
		for c.waiting() {
			select {
			case <-ctx.Done():
				return
			case <-time.After(checkEvery):
			}
		}
	}()
	return ctx, cancel
}

// about returns the path of one of the caller's entries in /proc.
func (c *syscallRequest) about(name string) string { return fmt.Sprintf("/proc/%d/%s", c.Thread, name) }

func (c *syscallRequest) socketEntry(folder string) string {
	return c.about(fmt.Sprint(folder, "/", int32(c.Args[0])))
}

// field returns a value from one of the caller's files of "name: value" lines.
func field(path, name string, base int) (int, error) {
	text, _ := os.ReadFile(path)
	_, rest, _ := strings.Cut(string(text), "\n"+name+":")
	line, _, _ := strings.Cut(rest, "\n")
	value, err := strconv.ParseInt(strings.TrimSpace(line), base, 0)
	return int(value), err
}

// memory returns up to size bytes from where an argument points.
func (c *syscallRequest) memory(arg, size int) []byte {
	data := make([]byte, size)
	local := unix.Iovec{Base: &data[0]}
	local.SetLen(size)
	n, err := unix.ProcessVMReadv(int(c.Thread), []unix.Iovec{local}, []unix.RemoteIovec{{Base: uintptr(c.Args[arg]), Len: size}}, 0)
	if err != nil {
		return nil
	}
	return data[:n]
}

// text returns an argument that is a path.
func (c *syscallRequest) text(arg int) (string, bool) {
	text, _, ended := bytes.Cut(c.memory(arg, unix.PathMax), []byte{0})
	return string(text), ended
}

// resolve makes one of the caller's paths absolute.
func (c *syscallRequest) resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	dir, _ := os.Readlink(c.about("cwd"))
	return filepath.Join(dir, path)
}

func (c *syscallRequest) fromGit() bool {
	program, _ := os.Readlink(c.about("exe"))
	return filepath.Base(program) == "git"
}

// address returns the IP address that an argument points to. As in the kernel, the
// unspecified one stands for loopback.
func (c *syscallRequest) address(arg int) (netip.AddrPort, bool) {
	raw := c.memory(arg, unix.SizeofSockaddrInet6)
	if len(raw) < unix.SizeofSockaddrInet4 {
		return netip.AddrPort{}, false
	}
	var addr netip.Addr
	switch family := binary.NativeEndian.Uint16(raw); {
	case family == unix.AF_INET:
		addr = netip.AddrFrom4([4]byte(raw[4:]))
	case family == unix.AF_INET6 && len(raw) >= 24:
		addr = netip.AddrFrom16([16]byte(raw[8:])).Unmap()
	}
	return reachable(netip.AddrPortFrom(addr, binary.BigEndian.Uint16(raw[2:]))), addr.IsValid()
}

// on reports whether the socket is of a protocol, "TCP" or "UDP", over either version of IP.
func (c *syscallRequest) on(name string) bool {
	protocol := make([]byte, 32)
	_, err := unix.Getxattr(c.socketEntry("fd"), "system.sockprotoname", protocol)
	return err == nil && bytes.Contains(protocol, []byte(name))
}

func (c *syscallRequest) inode() (uint64, bool) {
	var stat unix.Stat_t
	err := unix.Stat(c.socketEntry("fd"), &stat)
	return stat.Ino, err == nil
}

// borrowSocket returns a descriptor of the caller's socket, for us to close.
func (c *syscallRequest) borrowSocket() (int, error) {
	pid, err := field(c.about("status"), "Tgid", 10)
	if err != nil {
		return -1, err
	}
	process, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return -1, err
	}
	defer unix.Close(process)
	if !c.waiting() {
		return -1, unix.ESRCH
	}
	return unix.PidfdGetfd(process, int(int32(c.Args[0])), 0)
}
