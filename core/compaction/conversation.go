// Package compaction keeps a conversation within its model's window.
//
// [Policy] says when to compact. [Conversation.Compact] works out how, and
// returns one record; the conversation changes only on observing that record,
// so a failure changes nothing and a replay gives the same requests.
package compaction

import (
	"cmp"
	"math"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/history"
	"github.com/vtcode-go/vtcode/core/llm"
)

// A Conversation folds a log into the next request, and into what a compaction
// must carry over. The zero Conversation is empty.
type Conversation struct {
	history.History
	envelope envelope
	learnt   map[assumption]int
}

// An assumption is a model and the window that it is said to have.
type assumption struct {
	event.Source
	window int
}

// Observe implements [event.Observer].
func (c *Conversation) Observe(r event.Record) {
	c.History.Observe(r)
	c.envelope.Observe(r)
	switch r := r.(type) {
	case event.Compacted:
		c.envelope.keepSpools(c.Request().Messages)
	case event.WindowLearnt:
		if c.learnt == nil {
			c.learnt = map[assumption]int{}
		}
		c.learnt[assumption{r.Source, r.Assumed}] = r.Window
	case event.Reply:
		// A server that takes more than it once refused has been given a larger window.
		for model, window := range c.learnt {
			if model.Source == r.Source && r.Usage.Input > int64(window) {
				delete(c.learnt, model)
			}
		}
	}
}

// Fill says how much of a model's window a request takes. The zero Fill never
// calls for compaction.
type Fill struct {
	event.TokenBudget
	// Model is as it describes itself, and so may claim a larger window.
	Model llm.Info
}

// Fill measures the next request to a model, were it made in this segment.
func (c *Conversation) Fill(segment event.SegmentStarted, model llm.Info) Fill {
	h := &c.History
	if !h.InSegment(segment) {
		h = h.After(segment)
	}
	f := Fill{h.Budget(), model}
	f.Window = cmp.Or(c.learnt[assumption{model.Source, model.Window}], model.Window)
	return f
}

// Output returns the output limit that suits the window, or 0 for none.
func (f Fill) Output() int { return min(f.Model.MaxOutput, f.Window/4) }

// room returns the most tokens that a request may hold under the settings.
func (f Fill) room(s *config.Settings) int {
	window := cmp.Or(f.Window, math.MaxInt32)
	return min(window-f.Output(), cmp.Or(s.Context.MaxContextTokens, window))
}

// limit returns the size at which a request calls for compaction.
func (f Fill) limit(s *config.Settings) int {
	window := cmp.Or(f.Window, math.MaxInt32)
	usual := min(window, cmp.Or(s.Context.MaxContextTokens, window)) / 10 * 9
	return min(window-f.Output(), cmp.Or(s.Agent.Harness.AutoCompactionThresholdTokens, usual))
}
