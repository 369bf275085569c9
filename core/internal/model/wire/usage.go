package wire

import "github.com/vtcode-go/vtcode/core/event"

// Usage is the token count of Chat Completions and Responses, in every spelling
// that their servers use.
type Usage struct {
	Prompt            int64        `json:"prompt_tokens"`
	Input             int64        `json:"input_tokens"`
	Completion        int64        `json:"completion_tokens"`
	Output            int64        `json:"output_tokens"`
	Total             int64        `json:"total_tokens"`
	Cached            int64        `json:"cached_tokens"`
	CacheHits         int64        `json:"prompt_cache_hit_tokens"`
	PromptDetails     usageDetails `json:"prompt_tokens_details"`
	InputDetails      usageDetails `json:"input_tokens_details"`
	CompletionDetails usageDetails `json:"completion_tokens_details"`
	OutputDetails     usageDetails `json:"output_tokens_details"`

	Cost        Loose `json:"cost"`
	CostTicks   Loose `json:"cost_in_usd_ticks"`
	OwnKey      bool  `json:"is_byok"`
	CostDetails struct {
		Upstream Loose `json:"upstream_inference_cost"`
	} `json:"cost_details"`
}

type usageDetails struct {
	Cached    int64 `json:"cached_tokens"`
	Written   int64 `json:"cache_write_tokens"`
	Reasoning int64 `json:"reasoning_tokens"`
}

const ticksPerDollar = 1e10

// Record sets the usage and cost of d, unless u is nil.
func (u *Usage) Record(d *Draft) {
	if u == nil {
		return
	}
	input := max(u.Prompt, u.Input)
	d.Usage = event.Usage{
		Input:         input,
		CachedInput:   max(u.PromptDetails.Cached, u.InputDetails.Cached, u.Cached, u.CacheHits),
		CacheCreation: max(u.PromptDetails.Written, u.InputDetails.Written),
		// Some servers count reasoning only in the total.
		Output:    max(u.Completion, u.Output, u.Total-input),
		Reasoning: max(u.CompletionDetails.Reasoning, u.OutputDetails.Reasoning),
	}
	d.Cost = max(u.Cost.number(), u.CostTicks.number()/ticksPerDollar)
	if u.OwnKey {
		// The gateway's cost is then only its fee.
		d.Cost += u.CostDetails.Upstream.number()
	}
}
