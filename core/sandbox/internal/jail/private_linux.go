package jail

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/vtcode-go/vtcode/core/internal/system/crash"
	"github.com/vtcode-go/vtcode/core/internal/system/proxy"
)

// After a listen, the ports are looked at soon and then ever less often. The
// first pause lets the servers of most tests come and go unpublished.
const (
	firstScan = 200 * time.Millisecond
	lastScan  = 3 * time.Second
)

// A privateNetwork is a helper's network namespace. Nothing leads in or out of it
// but the sockets that vtcode has the helper make there.
type privateNetwork struct {
	*supervisor
	life      context.Context
	helper    *helper
	publishes bool
	proxyAt   netip.AddrPort

	mu     sync.Mutex
	tables []*os.File // opened on first use
	// published are the listeners on the host, by the port of a command's that each leads to.
	published map[uint16]net.Listener
	// bridges are the listeners inside, by the host's server that each leads to.
	bridges map[netip.AddrPort]net.Listener
	scan    *time.Timer
	pause   time.Duration
}

func newPrivateNetwork(ctx context.Context, s *supervisor, h *helper, publishes bool) (network, error) {
	n := &privateNetwork{
		supervisor: s, life: ctx, helper: h, publishes: publishes,
		published: map[uint16]net.Listener{}, bridges: map[netip.AddrPort]net.Listener{},
	}
	listener, err := n.listenInside(netip.AddrPortFrom(localhost(), 0))
	if err != nil {
		return nil, fmt.Errorf("start the proxy: %w", err)
	}
	n.proxyAt = serveProxy(ctx, s.owner, listener)
	context.AfterFunc(ctx, func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		closeAll(n.tables...)
	})
	return n, nil
}

func (n *privateNetwork) proxy() netip.AddrPort { return n.proxyAt }

// connect first makes a way to the host's server at that address, if there is
// one that the command may reach and no server of the commands' own.
func (n *privateNetwork) connect(call *syscallRequest, to netip.AddrPort) {
	defer call.proceed()
	if !to.Addr().IsLoopback() || to == n.proxyAt || n.servedInside(to) {
		return
	}
	servers := serving(hostListeners(), to)
	if len(servers) == 0 || !n.admits(call, to, servers) {
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	listener, err := n.listenInside(to)
	if err != nil {
		return // another call has been quicker
	}
	n.bridges[to] = listener
	n.relay(listener, func() (net.Conn, error) {
		if !n.owns(serving(hostListeners(), to)) && !n.owner.Admit(n.life, to) {
			return nil, os.ErrPermission
		}
		return net.Dial("tcp", to.String())
	})
	n.scanSoon()
}

// servedInside reports whether a connection is for a listener in the sandbox, or
// for one that has just closed and is still published.
func (n *privateNetwork) servedInside(to netip.AddrPort) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.published[to.Port()] != nil || n.bridges[to] != nil || len(serving(n.listeners(), to)) > 0
}

// listeners returns those in the sandbox. The mutex is held.
func (n *privateNetwork) listeners() (found []listening) {
	if n.tables == nil && n.life.Err() == nil {
		for _, path := range socketTables() {
			if table, err := n.helper.fetch(request{Open: true, Dir: []byte(path)}); err == nil {
				n.tables = append(n.tables, table)
			}
		}
	}
	for _, table := range n.tables {
		found = append(found, readListeners(table)...)
	}
	return found
}

func (n *privateNetwork) listen(call *syscallRequest) {
	call.proceed()
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.publishes {
		n.scanSoon()
	}
}

// scanSoon is called with the mutex held.
func (n *privateNetwork) scanSoon() {
	if n.scan == nil {
		n.scan = time.AfterFunc(firstScan, n.scanAgain)
	} else if n.pause != firstScan {
		n.scan.Reset(firstScan)
	}
	n.pause = firstScan
}

func (n *privateNetwork) scanAgain() {
	defer crash.Recover(n.life)
	n.mu.Lock()
	defer n.mu.Unlock()
	n.follow()
	settled := n.pause == lastScan && len(n.published)+len(n.bridges) == 0
	n.pause = min(2*n.pause, lastScan)
	if !settled && n.life.Err() == nil {
		n.scan.Reset(n.pause)
	}
}

// follow publishes the commands' new ports, and closes each listener of ours whose
// server has gone. The mutex is held.
func (n *privateNetwork) follow() {
	outside := hostListeners()
	maps.DeleteFunc(n.bridges, func(to netip.AddrPort, bridge net.Listener) bool {
		return len(serving(outside, to)) == 0 && bridge.Close() == nil
	})
	servers := n.servers()
	maps.DeleteFunc(n.published, func(port uint16, listener net.Listener) bool {
		return !servers[port].IsValid() && listener.Close() == nil
	})
	for port := range servers {
		if n.published[port] == nil && n.publishes && n.life.Err() == nil {
			n.publish(port, slices.ContainsFunc(outside, func(l listening) bool { return l.Port() == port }))
		}
	}
}

// servers returns an address for each port that a command listens on. The mutex is held.
func (n *privateNetwork) servers() map[uint16]netip.AddrPort {
	servers := map[uint16]netip.AddrPort{}
	for _, l := range n.listeners() {
		if _, known := servers[l.Port()]; !known && n.owns([]listening{l}) {
			servers[l.Port()] = reachable(l.AddrPort)
		}
	}
	return servers
}

// publish opens a port on the host's loopback, under another number if its own is taken.
func (n *privateNetwork) publish(port uint16, taken bool) {
	var listener net.Listener
	if !taken {
		listener, _ = net.Listen("tcp4", netip.AddrPortFrom(localhost(), port).String())
	}
	if listener == nil {
		if listener, _ = net.Listen("tcp4", "127.0.0.1:0"); listener == nil {
			return
		}
	}
	// The commands of a later helper, which has another network, may use it too.
	for _, l := range serving(hostListeners(), addressOf(listener)) {
		n.own.Store(l.inode, true)
	}
	n.published[port] = listener
	n.relay(listener, func() (net.Conn, error) {
		n.mu.Lock()
		server := n.servers()[port] // which may have restarted on another address
		n.mu.Unlock()
		return n.dialInside(server)
	})
}

func (n *privateNetwork) relay(listener net.Listener, dial func() (net.Conn, error)) {
	go func() {
		defer crash.Recover(n.life)
		proxy.Relay(n.life, listener, dial)
	}()
}

func (n *privateNetwork) ports() (ports []Port) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.listened.Load() {
		n.follow()
	}
	for port, listener := range n.published {
		ports = append(ports, Port{port, addressOf(listener).Port()})
	}
	return ports
}

func (n *privateNetwork) listenInside(at netip.AddrPort) (net.Listener, error) {
	socket, err := n.helper.fetch(request{Socket: familyOf(at)})
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	fd := int(socket.Fd())
	_ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_REUSEADDR, 1) // cannot fail on a new socket
	if err := cmp.Or(unix.Bind(fd, socketAddress(familyOf(at), at)), unix.Listen(fd, unix.SOMAXCONN)); err != nil {
		return nil, err
	}
	return net.FileListener(socket)
}

func (n *privateNetwork) dialInside(to netip.AddrPort) (net.Conn, error) {
	if !to.IsValid() {
		return nil, errors.New("the server has gone")
	}
	socket, err := n.helper.fetch(request{Socket: familyOf(to)})
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	if err := connectTCP(int(socket.Fd()), to); err != nil {
		return nil, err
	}
	return net.FileConn(socket)
}
