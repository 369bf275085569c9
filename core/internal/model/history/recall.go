package history

import (
	"iter"

	"github.com/vtcode-go/vtcode/core/event"
)

// recall is how a history does without what a compaction gave up. Only a rewind
// needs that again, or a model that cannot read a provider's own compaction.
type recall struct {
	log      iter.Seq[event.Entry]
	observed int
	forgot   bool
}

// RecallFrom lets the history forget what a compaction gives up, and fold it
// again when it is needed. Each run of log must start with the records observed.
func (h *History) RecallFrom(log iter.Seq[event.Entry]) { h.log = log }

func (h *History) forget() {
	if h.log != nil {
		h.marks, h.unsealed, h.forgot = event.Marks[state]{}, nil, true
	}
}

// whole returns the history with all that it has forgotten.
func (h *History) whole() *History {
	if !h.forgot {
		return h
	}
	whole := &History{}
	for e := range h.log {
		whole.Observe(e.Record)
		if whole.observed == h.observed {
			break
		}
	}
	whole.log = h.log
	return whole
}
