package sandbox

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"github.com/vtcode-go/vtcode/core/internal/system/hosts"
	"github.com/vtcode-go/vtcode/core/internal/system/proxy"
)

// maxRefusals bounds a note, as a command can name any number of hosts.
const maxRefusals = 20

// A Gate decides which hosts commands may connect to. It is called concurrently.
// A host is a name in lower case or an address, and "localhost" stands for
// 127.0.0.1 and ::1 too.
type Gate interface {
	// Allows reports at once whether the host is allowed already.
	Allows(host string, port uint16) bool
	// Ask is called for a host that is not, and the connection waits for the answer.
	// If the host is a private address that a name led to, via is that name. The
	// context ends when the connection is given up.
	Ask(ctx context.Context, host string, port uint16, via string) bool
}

// A doorway is the commands' way to other hosts. It remembers the refusals, which
// a command may well keep quiet about.
type doorway struct {
	gate Gate
	env  environment

	mu      sync.Mutex
	refused []string // patterns that would allow them, not yet in a note
}

// Serve implements part of [jail.Owner].
func (d *doorway) Serve(ctx context.Context, listener net.Listener) {
	way := proxy.Proxy{Admit: d.admit, Getenv: func(name string) string { return d.env[name] }}
	way.Serve(ctx, listener)
}

// Admit implements part of [jail.Owner].
func (d *doorway) Admit(ctx context.Context, server netip.AddrPort) bool {
	return d.admit(ctx, hosts.TargetOf(server), "")
}

func (d *doorway) admit(ctx context.Context, to hosts.Target, via string) bool {
	if d.gate != nil && (d.gate.Allows(to.Host, to.Port) || d.gate.Ask(ctx, to.Host, to.Port, via)) {
		return true
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if pattern := to.Pattern().String(); len(d.refused) < maxRefusals && !slices.Contains(d.refused, pattern) {
		d.refused = append(d.refused, pattern)
	}
	return false
}

// note tells of the refusals since the last note, or returns "".
func (d *doorway) note() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.refused) == 0 {
		return ""
	}
	names, flags := strings.Join(d.refused, ", "), strings.Join(d.refused, " --allow-host ")
	d.refused = nil
	return fmt.Sprintf("The sandbox refused connections to %s. Do not look for a way round; if the task needs that, "+
		"tell the user, who can allow it with --allow-host %s.", names, flags)
}

// A Server is a port on which a command listens.
type Server struct {
	// Port is its number for commands.
	Port uint16
	// Address is where the user reaches it, as HOST:PORT.
	Address string
}

// Servers returns the ports on which commands now listen, in order. There are
// none on macOS or with the network open, where a command's ports are the host's.
func (s *Sandbox) Servers() (servers []Server) {
	<-s.ready
	if s.err != nil {
		return nil
	}
	for _, port := range s.jail.Ports() {
		servers = append(servers, Server{port.Inside, hosts.Target{Host: hosts.Localhost, Port: port.Outside}.String()})
	}
	return servers
}

// News returns what the sandbox has refused since the last exit or call, for the
// report on a command that is still running. It is "" if there is nothing to tell.
func (s *Sandbox) News() string { return s.doorway.note() }
