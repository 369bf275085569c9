package history

import (
	"maps"
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/llm"
)

// After returns the history as it would be after an [event.SegmentStarted] or an
// [event.Compacted], and leaves h as it is.
func (h *History) After(r event.Record) *History {
	next := *h
	next.Observe(r)
	return &next
}

// Readable returns the messages of the next request, with whatever a provider
// has sealed in a form that any model can read.
func (h *History) Readable() []*llm.Message {
	return slices.Concat(h.sealedAway(), h.messages, []*llm.Message{h.open.message()})
}

// sealedAway returns the messages that stand in for a provider's compaction.
func (h *History) sealedAway() []*llm.Message {
	if len(h.sealed) == 0 {
		return nil
	}
	return h.whole().unsealed
}

func (h *History) compact(c event.Compacted) {
	if len(c.Opening) > 0 {
		h.replaceOld(c)
	}
	h.mask(c.Masked)
	h.surplus = 0
	h.dropReasoning(boundToPrefix)
}

func (h *History) replaceOld(c event.Compacted) {
	kept := min(max(c.Kept, 0), len(h.messages)/2)
	all := slices.Concat(h.unsealed, h.messages, []*llm.Message{h.open.message()})
	h.sealed, h.unsealed, h.opening = c.Sealed.Items, nil, estimateParts(c.Opening)
	if len(h.sealed) > 0 {
		old := all[:len(all)-2*kept]
		if c.Sealed.Summary != "" {
			old = []*llm.Message{saying(llm.User, prompts.Text("summary", c.Sealed.Summary))}
		}
		h.unsealed = append(slices.Clip(old), saying(llm.Assistant, prompts.Text("unsealed")))
	}
	if kept == 0 {
		h.messages, h.open = nil, pending{parts: slices.Clip(c.Opening), synthesis: h.open.synthesis}
		return
	}
	h.messages = slices.Concat([]*llm.Message{{Role: llm.User, Parts: c.Opening}}, h.messages[len(h.messages)-2*kept+1:])
}

// unseal does without a provider's compaction, for good.
func (h *History) unseal() {
	if len(h.sealed) > 0 {
		h.messages, h.sealed, h.unsealed = slices.Concat(h.sealedAway(), h.messages), nil, nil
		h.sizes = sizes{}.plus(h.messages...)
	}
}

func (h *History) mask(masked map[string]string) {
	h.messages = slices.Clone(h.messages)
	for i, m := range h.messages {
		changed := *m
		changed.Results = slices.Clone(m.Results)
		for j, r := range m.Results {
			if text := masked[r.Call.ID]; text != "" {
				changed.Results[j].Text, changed.Results[j].Images, h.messages[i] = text, nil, &changed
			}
		}
	}
	h.open.results, h.open.built = maps.Clone(h.open.results), nil
	for id, r := range h.open.results {
		if text := masked[id]; text != "" {
			h.open.results[id] = event.Result{Status: r.Status, Output: text}
		}
	}
}

func saying(role llm.Role, text string) *llm.Message {
	return &llm.Message{Role: role, Parts: []event.Part{{Kind: event.PartText, Text: text}}}
}
