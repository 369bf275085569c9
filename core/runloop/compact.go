package runloop

import (
	"context"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/policy"
)

// Compact puts the user's request to the policies while no turn runs. As with
// [Loop.Run], ending ctx cancels the work.
func (l *Loop) Compact(ctx context.Context, request event.CompactionRequested) {
	l.runaway.begin()
	l.record(request)
	// To the budget, a summary is a request like any other.
	if v := l.decide(policy.BeforeRequest{}); v.Limit == event.LimitCost {
		l.record(event.Note{Text: v.Reason, Warning: true})
		return
	}
	l.settle(ctx, policy.BetweenTurns{})
}

// compact has the runtime make a compaction, and records how it went.
func (l *Loop) compact(ctx context.Context, why event.Compacting) {
	l.record(why)
	compacted, err := l.Runtime.Compact(ctx, l.output(), why, l.Compaction())
	switch {
	case ctx.Err() != nil:
		l.record(notCompacted(interrupted(context.Cause(ctx)).Reason)...)
	case err != nil:
		l.record(notCompacted(err.Error())...)
	default:
		l.record(compacted)
	}
}

func notCompacted(reason string) []event.Record {
	return []event.Record{event.CompactionFailed{Reason: reason}, event.Note{Text: "Not compacted: " + reason + ".", Warning: true}}
}
