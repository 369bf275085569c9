//go:build !linux

package jail

import (
	"context"
	"net/netip"
)

// Only Linux lets one process answer another's system calls, so here a supervisor
// just runs the proxy.
type supervisor struct {
	ctx   context.Context
	owner Owner
	proxy netip.AddrPort
}

func newSupervisor(ctx context.Context, owner Owner) *supervisor {
	return &supervisor{ctx: ctx, owner: owner}
}

func (s *supervisor) attach(_ *helper, _ Method, plan Plan) (_ netip.AddrPort, err error) {
	if !plan.Network && !s.proxy.IsValid() {
		s.proxy, err = serveOnHost(s.ctx, s.owner)
	}
	return s.proxy, err
}

func (*supervisor) ports() []Port { return nil }
