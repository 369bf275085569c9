package messages

import (
	"encoding/json"

	"github.com/vtcode-go/vtcode/core/llm"
)

// compactionBeta goes with a request for a compaction, and with each that replays one.
const compactionBeta = "compact-2026-09-04"

// sealed is the message that a compacted conversation starts with.
type sealed struct {
	Role    llm.Role          `json:"role"`
	Content []json.RawMessage `json:"content"`
}

// Compaction implements [wire.Compactor].
func (format) Compaction(data []byte) (result llm.Compaction, err error) {
	var r struct {
		sealed
		Usage struct {
			// The totals beside these leave a compaction out.
			Iterations []usage `json:"iterations"`
		} `json:"usage"`
	}
	if err := json.Unmarshal(data, &r); err != nil {
		return result, err
	}
	for _, u := range r.Usage.Iterations {
		result.Usage = result.Usage.Add(u.total())
	}
	for _, raw := range r.Content {
		var b struct{ Type, Content string }
		// One that failed has null for its content.
		if json.Unmarshal(raw, &b) == nil && b.Type == "compaction" && b.Content != "" {
			result.Items, result.Summary = []json.RawMessage{raw}, b.Content
		}
	}
	return result, nil
}
