// Package compact keeps a session's conversation within the model's window, with
// package compaction, and is the /compact command.
package compact

import (
	"context"

	"github.com/vtcode-go/vtcode/core/compaction"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/policy"
)

// Feature compacts the conversation when it nears the window, or on request.
func Feature(h *feature.Host) (feature.Feature, error) {
	fill := func() compaction.Fill { return h.Loop.Runtime.Fill() }
	return feature.Feature{
		Policies: []policy.Policy{compaction.Policy(h.Settings(), fill)},
		Commands: feature.Commands(feature.Command{
			Name: "compact", Usage: "[FOCUS]", Summary: "Shorten the conversation to make room",
			Run: func(_ context.Context, focus string) error { return request(h, focus) },
		}),
	}, nil
}

func request(h *feature.Host, focus string) error {
	requested := event.CompactionRequested{Focus: focus}
	if h.Working() {
		return h.Log.Append(requested, event.Note{Text: "The conversation will be compacted before the next request."})
	}
	return h.Enqueue(func(ctx context.Context) []event.Record {
		h.Refresh() // instruction files may have changed
		h.Loop.Compact(ctx, requested)
		return nil
	})
}
