package jail

import (
	"context"
	"net"
	"net/netip"

	"github.com/vtcode-go/vtcode/core/internal/system/crash"
)

// An Owner acts for a jail's commands, outside it. Its methods are called
// concurrently, and all but Serve while a command waits in a system call.
type Owner interface {
	// Serve runs a proxy on a listener that commands can reach, until ctx ends.
	Serve(ctx context.Context, listener net.Listener)
	// Admit reports whether a command may connect to a server on the host's loopback.
	Admit(ctx context.Context, server netip.AddrPort) bool

	// GitRenames is told that Git is about to put a lock file in the place of the
	// file at path. It reports whether it has dealt with that itself, and how.
	GitRenames(path string) (handled bool, err error)
	// GitRemoves is told that Git is about to remove the file at path.
	GitRemoves(path string)
}

// A Port is one on which a command listens.
type Port struct {
	// Inside is its number for commands, and Outside on the user's loopback.
	Inside, Outside uint16
}

// serveOnHost starts the owner's proxy for commands that share the host's loopback.
func serveOnHost(ctx context.Context, owner Owner) (netip.AddrPort, error) {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return netip.AddrPort{}, err
	}
	return serveProxy(ctx, owner, listener), nil
}

func serveProxy(ctx context.Context, owner Owner, listener net.Listener) netip.AddrPort {
	go func() {
		defer crash.Recover(ctx)
		owner.Serve(ctx, listener)
	}()
	return addressOf(listener)
}

func addressOf(listener net.Listener) netip.AddrPort {
	address := listener.Addr().(*net.TCPAddr).AddrPort()
	return netip.AddrPortFrom(address.Addr().Unmap(), address.Port())
}
