package jail

import (
	"cmp"
	"net/netip"
	"slices"

	"golang.org/x/sys/unix"
)

// A sharedNetwork is the host's own, for commands under Landlock alone. Landlock
// refuses them every connection, since it can tell ports apart but not hosts, and
// the supervisor makes those that may be made.
type sharedNetwork struct {
	*supervisor
	proxyAt netip.AddrPort
}

func newSharedNetwork(s *supervisor) (*sharedNetwork, error) {
	at, err := serveOnHost(s.ctx, s.owner)
	if err != nil {
		return nil, err
	}
	return &sharedNetwork{s, at}, nil
}

func (n *sharedNetwork) proxy() netip.AddrPort { return n.proxyAt }

func (n *sharedNetwork) connect(call *syscallRequest, to netip.AddrPort) {
	if !to.Addr().IsLoopback() {
		call.finish(unix.ENETUNREACH)
		return
	}
	if to != n.proxyAt {
		if servers := serving(hostListeners(), to); len(servers) == 0 || !n.admits(call, to, servers) {
			call.finish(unix.ECONNREFUSED)
			return
		}
	}
	socket, err := call.borrowSocket()
	if err != nil { // which Docker does not allow
		call.finish(replaceSocket(call, to))
		return
	}
	err = connectTCP(socket, to)
	unix.Close(socket)
	call.finish(err)
}

// connectTCP connects a borrowed socket, which by now could be of any kind.
func connectTCP(socket int, to netip.AddrPort) error {
	family, _ := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_DOMAIN)
	if protocol, _ := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_PROTOCOL); protocol != unix.IPPROTO_TCP ||
		family != unix.AF_INET6 && (family != unix.AF_INET || !to.Addr().Is4()) {
		return unix.EAFNOSUPPORT
	}
	return unix.Connect(socket, socketAddress(family, to))
}

// replaceSocket puts a connected socket in the place of the caller's. That loses
// the options that were set on it, but for those of the descriptor.
func replaceSocket(call *syscallRequest, to netip.AddrPort) error {
	flags, err := field(call.socketEntry("fdinfo"), "flags", 8)
	if err != nil {
		return err
	}
	socket, err := unix.Socket(familyOf(to), unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	if err := cmp.Or(connectTCP(socket, to), unix.SetNonblock(socket, flags&unix.O_NONBLOCK != 0)); err != nil {
		return err
	}
	return call.give(socket, unix.SECCOMP_ADDFD_FLAG_SETFD, flags&unix.O_CLOEXEC != 0)
}

// listen keeps other machines from a server that listens on every address.
func (*sharedNetwork) listen(call *syscallRequest) {
	if socket, err := call.borrowSocket(); err == nil {
		_ = unix.BindToDevice(socket, "lo") // it fails if that has been done
		unix.Close(socket)
	}
	call.proceed()
}

func (n *sharedNetwork) ports() (ports []Port) {
	for _, server := range hostListeners() {
		if port := (Port{server.Port(), server.Port()}); n.owns([]listening{server}) && !slices.Contains(ports, port) {
			ports = append(ports, port)
		}
	}
	return ports
}

func familyOf(address netip.AddrPort) int {
	if address.Addr().Is4() {
		return unix.AF_INET
	}
	return unix.AF_INET6
}

func socketAddress(family int, address netip.AddrPort) unix.Sockaddr {
	if family == unix.AF_INET {
		return &unix.SockaddrInet4{Addr: address.Addr().As4(), Port: int(address.Port())}
	}
	return &unix.SockaddrInet6{Addr: address.Addr().As16(), Port: int(address.Port())}
}
