package subagents

import (
	"context"
	"fmt"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/runloop"
)

// A Relay passes a subagent's spending, warnings and approvals to its session.
type Relay struct {
	Role Role
	// These are the session's.
	Log  *store.Log
	Loop *runloop.Loop
	Warn func(string)
}

// Observe implements [event.Observer], for the subagent's new records.
func (r Relay) Observe(record event.Record) {
	if usage, cost := event.Spending(record); usage != (event.Usage{}) || cost != 0 {
		_ = r.Log.Append(event.Spent{Purpose: "subagent " + r.Role.ID, Usage: usage, Cost: cost}) // the session's loop meets the same error
	} else if note, ok := record.(event.Note); ok && note.Warning {
		r.Warn(note.Text)
	}
}

// Approve asks in the subagent's name.
func (r Relay) Approve(ctx context.Context, request event.ApprovalRequested) event.ApprovalResolved {
	request.CallID, request.Reason = r.Role.Call(request.CallID), fmt.Sprintf("subagent %s (%s) asks: %s", r.Role.ID, r.Role.Type, request.Reason)
	return r.Loop.Approve(ctx, request)
}
