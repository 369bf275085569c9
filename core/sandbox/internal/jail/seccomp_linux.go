package jail

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Where a filter finds the facts about a system call.
const (
	numberAt = 0
	archAt   = 4
	argsAt   = 16
)

// x32Bit marks the calls of a second ABI that shares the architecture of amd64.
const x32Bit = 0x40000000

type filter []unix.SockFilter

func load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

// jump skips yes instructions if the loaded word passes the test, else no.
func jump(test uint16, value uint32, yes, no int) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_K | test, K: value, Jt: uint8(yes), Jf: uint8(no)}
}

func verdict(action uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: action}
}

func fail(errno unix.Errno) unix.SockFilter { return verdict(unix.SECCOMP_RET_ERRNO | uint32(errno)) }

// notify hands a call to the supervisor.
func notify() unix.SockFilter { return verdict(unix.SECCOMP_RET_USER_NOTIF) }

// settle gives every one of the calls the same outcome.
func (f *filter) settle(outcome unix.SockFilter, calls ...uint32) {
	for _, call := range calls {
		*f = append(*f, jump(unix.BPF_JEQ, call, 0, 1), outcome)
	}
}

// byArg settles a call by whether the low word of an argument is one of values.
func (f *filter) byArg(call, arg uint32, values []uint32, listed, other unix.SockFilter) {
	*f = append(*f, jump(unix.BPF_JEQ, call, 0, len(values)+3), load(argsAt+8*arg))
	for i, value := range values {
		*f = append(*f, jump(unix.BPF_JEQ, value, len(values)-i, 0))
	}
	*f = append(*f, other, listed)
}

// socketFamilies lists those that cannot lead out of the sandbox unless the plan
// allows it. Others, such as vsock, pass through a network namespace.
func socketFamilies(method string, plan Plan) []uint32 {
	families := []uint32{unix.AF_NETLINK}
	if method != landlock || plan.Network {
		families = append(families, unix.AF_INET, unix.AF_INET6)
	}
	if method != landlock || landlockABI() >= abiSockets {
		families = append(families, unix.AF_UNIX)
	}
	return families
}

// filterCalls denies the calling thread the system calls that would get round
// the mounts or Landlock. It returns the listener on which a supervisor gets some
// others, or none if an outer sandbox has the only one that a process can have.
func filterCalls(method string, plan Plan) (listeners []*os.File, err error) {
	f, err := newFilter(method, plan, true)
	if err != nil {
		return nil, err
	}
	// The second flag, from Linux 5.19, keeps signals from breaking off a call that is being answered.
	for _, flags := range []uintptr{unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, 0} {
		if listener, err := f.install(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | flags); err == nil {
			return []*os.File{os.NewFile(listener, "system calls")}, nil
		}
	}
	if f, err = newFilter(method, plan, false); err == nil {
		_, err = f.install(0)
	}
	return nil, err
}

// limitToTCP is for commands in the host's network, where Landlock judges only TCP,
// and only a plain connect. They get no other IP socket but a mute one.
func (f *filter) limitToTCP() {
	const typeMask = 0xf
	refuse, allow := fail(unix.ENETUNREACH), verdict(unix.SECCOMP_RET_ALLOW)
	byKind := filter{
		load(argsAt + 8), {Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: typeMask},
		jump(unix.BPF_JEQ, unix.SOCK_DGRAM, 0, 1), notify(),
		jump(unix.BPF_JEQ, unix.SOCK_STREAM, 1, 0), refuse,
		load(argsAt + 16), jump(unix.BPF_JEQ, 0, 2, 0), jump(unix.BPF_JEQ, unix.IPPROTO_TCP, 1, 0), fail(unix.EPROTONOSUPPORT), allow,
	}
	*f = append(*f, jump(unix.BPF_JEQ, unix.SYS_SOCKET, 0, len(byKind)+4), load(argsAt),
		jump(unix.BPF_JEQ, unix.AF_INET, 1, 0), jump(unix.BPF_JEQ, unix.AF_INET6, 0, len(byKind)))
	*f = append(append(*f, byKind...), load(numberAt))
	// Sending with this flag connects as well. A sendto with an address may be UDP.
	addressed := filter{load(argsAt + 8*5), jump(unix.BPF_JEQ, 0, 0, 1), allow, notify()}
	for _, send := range []struct {
		call, flagsArg uint32
		otherwise      filter
	}{{unix.SYS_SENDTO, 3, addressed}, {unix.SYS_SENDMSG, 2, filter{allow}}, {unix.SYS_SENDMMSG, 3, filter{allow}}} {
		*f = append(*f, jump(unix.BPF_JEQ, send.call, 0, 3+len(send.otherwise)), load(argsAt+8*send.flagsArg),
			jump(unix.BPF_JSET, unix.MSG_FASTOPEN, 0, 1), fail(unix.EOPNOTSUPP))
		*f = append(*f, send.otherwise...)
	}
}

func newFilter(method string, plan Plan, supervised bool) (filter, error) {
	arch, known := map[string]uint32{
		"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64, "riscv64": unix.AUDIT_ARCH_RISCV64,
	}[runtime.GOARCH]
	if !known {
		return nil, fmt.Errorf("no filter for %s", runtime.GOARCH)
	}
	allow := verdict(unix.SECCOMP_RET_ALLOW)
	f := filter{
		load(archAt), jump(unix.BPF_JEQ, arch, 1, 0), fail(unix.ENOSYS),
		load(numberAt), jump(unix.BPF_JGE, x32Bit, 0, 1), fail(unix.ENOSYS),
	}
	// A command that shed the mounts in a namespace of its own could rename the
	// files under them.
	f.settle(fail(unix.EPERM), unix.SYS_MOUNT, unix.SYS_UMOUNT2, unix.SYS_PIVOT_ROOT, unix.SYS_MOVE_MOUNT)
	// The kernel's keyrings hold credentials, and io_uring opens sockets unseen.
	f.settle(fail(unix.ENOSYS), unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_IO_URING_SETUP)
	f.byArg(unix.SYS_IOCTL, 1, []uint32{unix.TIOCSTI, unix.TIOCLINUX}, fail(unix.EPERM), allow)
	if supervised {
		f.superviseFiles()
	}
	if supervised && !plan.Network && (method != landlock || landlockABI() >= abiNetwork) {
		f.settle(notify(), unix.SYS_CONNECT, unix.SYS_LISTEN)
		if method == landlock {
			f.limitToTCP()
		}
	}
	families := socketFamilies(method, plan)
	f.byArg(unix.SYS_SOCKET, 0, families, allow, fail(unix.ENETUNREACH))
	if !slices.Contains(families, unix.AF_UNIX) {
		// Either end of a pair of datagram sockets can send to any address.
		var connected []uint32
		for _, flags := range []uint32{0, unix.SOCK_CLOEXEC, unix.SOCK_NONBLOCK, unix.SOCK_CLOEXEC | unix.SOCK_NONBLOCK} {
			connected = append(connected, unix.SOCK_STREAM|flags, unix.SOCK_SEQPACKET|flags)
		}
		f.byArg(unix.SYS_SOCKETPAIR, 1, connected, allow, fail(unix.ENETUNREACH))
	}
	return append(f, allow), nil
}

func (f filter) install(flags uintptr) (result uintptr, err error) {
	program := unix.SockFprog{Len: uint16(len(f)), Filter: &f[0]}
	// Without the flag, older kernels slow every command with a speculation barrier.
	result, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags|unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return 0, errno
	}
	return result, nil
}
