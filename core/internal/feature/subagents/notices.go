package subagents

import (
	"sync"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
)

// notices are the records of a session that concern its subagents: approvals, and changes
// of the settings or the agent. They are kept so that no subagent reads the log anew.
type notices struct {
	mu       sync.Mutex
	records  []event.Record
	observed int64
}

// since returns all but the first few, which the caller has seen.
func (n *notices) since(log *store.Log, seen int) []event.Record {
	n.mu.Lock()
	defer n.mu.Unlock()
	log.CatchUp(&n.observed, func(record event.Record) {
		switch r := record.(type) {
		case event.ApprovalRequested:
			r.Changes = nil // diffs are large, and only for people
			n.records = append(n.records, r)
		case event.ApprovalResolved, event.SettingsReloaded, event.AgentChanged:
			n.records = append(n.records, r)
		}
	})
	return n.records[seen:]
}
