package jail

import (
	"cmp"
	"os"

	"golang.org/x/sys/unix"
)

// maxDatagram is the most that UDP carries.
const maxDatagram = 65507

// giveMuteSocket answers a call for a UDP socket, in the host's network, with one
// that cannot send. Even loopback leads out, through the host's DNS server.
func (s *supervisor) giveMuteSocket(call *syscallRequest) {
	family, kind := int(int32(call.Args[0])), int(int32(call.Args[1]))
	socket, err := unix.Socket(family, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC|kind&unix.SOCK_NONBLOCK, 0)
	if err != nil {
		call.finish(err)
		return
	}
	defer unix.Close(socket)
	_ = unix.Shutdown(socket, unix.SHUT_WR) // it takes effect, but reports that nothing is connected
	var stat unix.Stat_t
	if err = cmp.Or(unix.BindToDevice(socket, "lo"), unix.Fstat(socket, &stat)); err == nil {
		s.own.Store(stat.Ino, true)
		err = call.give(socket, unix.SECCOMP_ADDFD_FLAG_SEND, kind&unix.SOCK_CLOEXEC != 0)
	}
	if err != nil {
		call.finish(err)
	}
}

// sendDatagram answers a sendto. It delivers what is meant for another of the
// commands' sockets, which is how Gradle's processes ask each other for a lock.
// The datagram comes from a port of ours, so a reply to its sender is lost.
func (s *supervisor) sendDatagram(call *syscallRequest) {
	const dataArg, sizeArg, addressArg = 1, 2, 4
	to, ok := call.address(addressArg)
	size := call.Args[sizeArg]
	if !ok || !to.Addr().IsLoopback() || size == 0 || size > maxDatagram || !call.on("UDP") {
		call.proceed()
		return
	}
	if receivers := serving(hostReceivers(), to); len(receivers) == 0 || !s.owns(receivers) {
		call.proceed()
		return
	}
	socket, err := unix.Socket(familyOf(to), unix.SOCK_DGRAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
	if err == nil {
		defer unix.Close(socket)
		err = unix.Sendto(socket, call.memory(dataArg, int(size)), 0, socketAddress(familyOf(to), to))
	}
	if err != nil {
		call.finish(err)
		return
	}
	call.respond(int64(size), 0, 0)
}

// hostReceivers returns the UDP sockets in vtcode's own network.
func hostReceivers() (found []listening) {
	for _, path := range []string{"/proc/self/net/udp", "/proc/self/net/udp6"} {
		if table, err := os.Open(path); err == nil {
			found = append(found, readSockets(table, func(string) bool { return true })...)
			table.Close()
		}
	}
	return found
}
