// Package network decides which hosts sandboxed commands may reach. It holds a
// connection to a new host while the user is asked, and says where the servers
// that commands start can be opened.
package network

import (
	"context"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/policy"
)

// Feature adds the session's [*Gate] as a service. A subagent uses its parent's.
func Feature(h *feature.Host) (feature.Feature, error) {
	if h.Parent != nil {
		gate, _ := feature.Find[*Gate](h.Parent)
		return feature.Feature{AroundCall: gate.aroundCall, Service: gate}, nil
	}
	gate, servers := newGate(h), &servers{host: h}
	return feature.Feature{
		Policies: []policy.Policy{feature.Watch(gate)},
		BeforeTurn: func(_ context.Context, opening []event.Record) []event.Record {
			gate.forgetDenials()
			return opening
		},
		AroundCall: func(ctx context.Context, call event.Call, effect event.Effect, run func() event.Result) event.Result {
			return servers.addTo(gate.aroundCall(ctx, call, effect, run))
		},
		OnRecord: servers.onRecord,
		Service:  gate,
		Close: func() error {
			servers.close()
			if refused := gate.unasked(); len(refused) > 0 {
				h.Warn("The sandbox refused connections. To allow them, add: --allow-host " + strings.Join(refused, " --allow-host "))
			}
			return nil
		},
	}, nil
}
