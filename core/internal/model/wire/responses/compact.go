package responses

import (
	"encoding/json"

	"github.com/vtcode-go/vtcode/core/internal/model/wire"
	"github.com/vtcode-go/vtcode/core/llm"
)

// compactRequest leaves out the fields of a request that only a reply takes.
type compactRequest struct {
	Model        string            `json:"model"`
	Reasoning    reasoning         `json:"reasoning,omitzero"`
	CacheKey     string            `json:"prompt_cache_key,omitempty"`
	Instructions string            `json:"instructions,omitempty"`
	Tools        []tool            `json:"tools,omitempty"`
	Input        []json.RawMessage `json:"input"`
}

// Compaction implements [wire.Compactor].
func (format) Compaction(data []byte) (result llm.Compaction, err error) {
	var r response
	if err := json.Unmarshal(data, &r); err != nil {
		return result, err
	}
	var counted wire.Draft
	r.Usage.Record(&counted)
	result.Usage = counted.Usage
	for _, raw := range r.Output {
		var it outputItem
		_ = json.Unmarshal(raw, &it) // an item of another shape still goes back as it is
		if it.Type == "compaction" && it.Encrypted != "" {
			result.Items = r.Output
		}
		for _, piece := range it.Content {
			if it.Role == "user" && piece.Text != "" {
				result.Quoted = append(result.Quoted, piece.Text)
			}
		}
	}
	return result, nil
}
