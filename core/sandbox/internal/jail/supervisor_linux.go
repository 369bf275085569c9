package jail

import (
	"context"
	"errors"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/vtcode-go/vtcode/core/internal/system/crash"
)

// A supervisor answers the system calls that the seccomp filter hands to vtcode.
//
// A command can change a call's arguments while it waits. So letting a call go on
// is never a grant: the network namespace, the mounts or Landlock still judge it.
// Whatever they would refuse, the supervisor does itself, from its own copy.
type supervisor struct {
	ctx   context.Context
	owner Owner
	// own holds the inodes of the sockets that listen or receive for, or on behalf of, commands.
	own sync.Map
	// listened says that some command has.
	listened atomic.Bool

	mu       sync.Mutex
	networks map[*helper]network
	shared   *sharedNetwork // made on first use
}

// A network is the loopback that some commands see.
type network interface {
	// connect and listen answer those calls on a TCP socket.
	connect(call *syscallRequest, to netip.AddrPort)
	listen(call *syscallRequest)
	// proxy returns where commands find the proxy, or nothing.
	proxy() netip.AddrPort
	ports() []Port
}

func newSupervisor(ctx context.Context, owner Owner) *supervisor {
	return &supervisor{ctx: ctx, owner: owner, networks: map[*helper]network{}}
}

// attach starts to serve a helper, unless it does already, and returns the address
// of the proxy. Until a helper's first command it therefore costs nothing.
func (s *supervisor) attach(h *helper, method Method, plan Plan) (netip.AddrPort, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	n, attached := s.networks[h]
	if !attached {
		ctx, stop := context.WithCancel(s.ctx)
		var err error
		if n, err = s.networkFor(ctx, h, method, plan); err != nil {
			stop()
			return netip.AddrPort{}, err
		}
		s.networks[h] = n
		h.detach = func() {
			stop()
			s.mu.Lock()
			defer s.mu.Unlock()
			delete(s.networks, h)
		}
		if h.syscalls != nil {
			go s.serve(ctx, h.syscalls, n)
			h.syscalls = nil
		}
	}
	if n == nil {
		return netip.AddrPort{}, nil
	}
	return n.proxy(), nil
}

// networkFor returns nil where there is nothing to supervise.
func (s *supervisor) networkFor(ctx context.Context, h *helper, method Method, plan Plan) (_ network, err error) {
	switch {
	case plan.Network:
		return nil, nil
	case method.Name != landlock:
		return newPrivateNetwork(ctx, s, h, plan.Publish)
	case h.syscalls == nil || landlockABI() < abiNetwork:
		return nil, nil
	case s.shared == nil:
		if s.shared, err = newSharedNetwork(s); err != nil {
			return nil, err
		}
	}
	return s.shared, nil
}

func (s *supervisor) ports() (ports []Port) {
	if !s.listened.Load() {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.shared != nil {
		return s.shared.ports()
	}
	for _, n := range s.networks {
		if n != nil {
			ports = append(ports, n.ports()...)
		}
	}
	return ports
}

// serve answers calls until ctx ends or no process is left to make one.
func (s *supervisor) serve(ctx context.Context, listener *os.File, n network) {
	defer crash.Recover(ctx)
	defer listener.Close()
	stopped, stop, err := os.Pipe()
	if err != nil {
		return // so the calls fail
	}
	defer closeAll(stopped, stop)
	defer context.AfterFunc(ctx, func() { stop.Close() })()
	// With this the two take turns on one processor. Kernels before 6.6 lack it.
	_ = unix.IoctlSetInt(int(listener.Fd()), unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	watched := []unix.PollFd{{Fd: int32(listener.Fd()), Events: unix.POLLIN}, {Fd: int32(stopped.Fd())}}
	for {
		if _, err := unix.Poll(watched, -1); errors.Is(err, unix.EINTR) {
			continue
		} else if err != nil || watched[0].Revents&unix.POLLIN == 0 || watched[1].Revents != 0 {
			return
		}
		if call, err := receiveSyscall(listener); err == nil {
			s.dispatch(ctx, call, n)
		}
	}
}

// dispatch answers a call. What may take long gets a goroutine.
func (s *supervisor) dispatch(ctx context.Context, call *syscallRequest, n network) {
	aside := func(answer func()) {
		go func() {
			defer crash.Recover(ctx)
			answer()
		}()
	}
	switch call.Number {
	case unix.SYS_SOCKET:
		s.giveMuteSocket(call)
	case unix.SYS_SENDTO:
		s.sendDatagram(call)
	case unix.SYS_CONNECT:
		if to, ok := call.address(1); ok && call.on("TCP") {
			aside(func() { n.connect(call, to) })
		} else {
			call.proceed()
		}
	case unix.SYS_LISTEN:
		if inode, ok := call.inode(); ok && call.on("TCP") {
			s.own.Store(inode, true)
			s.listened.Store(true)
			n.listen(call)
		} else {
			call.proceed()
		}
	case unlinkCall:
		if path, ok := call.text(unlinkPathArg); ok && call.fromGit() {
			s.owner.GitRemoves(call.resolve(path))
		}
		call.proceed()
	case renameCall:
		from, _ := call.text(renameFromArg)
		path, isLock := strings.CutSuffix(from, ".lock")
		if to, _ := call.text(renameToArg); !isLock || to != path {
			call.proceed()
			return
		}
		aside(func() { s.commitLock(call, path) })
	}
}

func (s *supervisor) commitLock(call *syscallRequest, path string) {
	if handled, err := s.owner.GitRenames(filepath.Clean(call.resolve(path))); handled {
		call.finish(err)
	} else {
		call.proceed()
	}
}

// admits reports whether a call may connect to a server on the host, which these
// sockets stand for. It gives up when the caller dies.
func (s *supervisor) admits(call *syscallRequest, to netip.AddrPort, servers []listening) bool {
	if s.owns(servers) {
		return true
	}
	ctx, cancel := call.whileWaiting(s.ctx)
	defer cancel()
	return s.owner.Admit(ctx, to)
}

func (s *supervisor) owns(servers []listening) bool {
	for _, server := range servers {
		if _, own := s.own.Load(server.inode); !own {
			return false
		}
	}
	return true
}
