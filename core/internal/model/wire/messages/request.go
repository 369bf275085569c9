// Package messages is Anthropic's Messages wire format.
package messages

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/wire"
	"github.com/vtcode-go/vtcode/core/llm"
)

type format struct{ *wire.Config }

// New returns the format for a model, whose MaxOutput must be set.
func New(c *wire.Config) wire.Format { return format{c} }

type request struct {
	Model        string   `json:"model,omitempty"`
	Version      string   `json:"anthropic_version,omitempty"`
	Stream       bool     `json:"stream"`
	MaxTokens    int      `json:"max_tokens"`
	Thinking     thinking `json:"thinking,omitzero"`
	OutputConfig struct {
		Effort string `json:"effort"`
	} `json:"output_config,omitzero"`
	Tools      []tool   `json:"tools,omitempty"`
	ToolChoice typed    `json:"tool_choice,omitzero"`
	System     []block  `json:"system,omitempty"`
	Compaction typed    `json:"compaction,omitzero"`
	Messages   []sealed `json:"messages"`
}

type typed struct {
	Type string `json:"type"`
}

type thinking struct {
	Type    string `json:"type"`
	Budget  int    `json:"budget_tokens,omitempty"`
	Display string `json:"display,omitempty"`
}

type tool struct {
	Type        string          `json:"type,omitempty"`
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Schema      json.RawMessage `json:"input_schema,omitempty"`
	Deferred    bool            `json:"defer_loading,omitempty"`
	Cache       typed           `json:"cache_control,omitzero"`
}

// message ends with its blocks, which Mark relies on.
type message struct {
	Role    llm.Role `json:"role"`
	Content []block  `json:"content"`
}

type block struct {
	Type     string  `json:"type"`
	Text     string  `json:"text,omitempty"`
	Thinking *string `json:"thinking,omitempty"`
	seal
	ID     string          `json:"id,omitempty"`
	Name   string          `json:"name,omitempty"`
	Input  json.RawMessage `json:"input,omitempty"`
	CallID string          `json:"tool_use_id,omitempty"`
	// Content is a string, a list of blocks, or what a tool search found.
	Content any     `json:"content,omitempty"`
	IsError bool    `json:"is_error,omitempty"`
	Source  *source `json:"source,omitempty"`
	Cache   typed   `json:"cache_control,omitzero"`
}

// seal is the Wire data of thinking: its signature or, if redacted, its data.
type seal struct {
	Signature string `json:"signature,omitempty"`
	Data      string `json:"data,omitempty"`
}

type source struct {
	Type string `json:"type"`
	event.Image
}

const (
	compatibleVersion    = "2023-06-01"
	minBudget, maxBudget = 1024, 16000
)

func (f format) Route(req wire.Request) (string, http.Header) {
	header := http.Header{}
	if req.Compact || len(req.Sealed) > 0 {
		header.Set("Anthropic-Beta", compactionBeta)
	}
	if f.Vertex {
		return "models/" + url.PathEscape(f.Model) + ":streamRawPredict", header
	}
	header.Set("Anthropic-Version", cmp.Or(f.Version, compatibleVersion))
	return "messages", header
}

func (f format) Head(req wire.Request) any {
	r := request{Model: f.Model, Stream: !req.Compact, MaxTokens: req.MaxOutput, Thinking: f.thinking(req), Messages: []sealed{}}
	if f.Vertex {
		r.Model, r.Version = "", f.Version
	}
	if req.Compact {
		r.Compaction.Type = "summarize"
	}
	if len(req.Sealed) > 0 {
		r.Messages = append(r.Messages, sealed{llm.Assistant, req.Sealed})
	}
	r.OutputConfig.Effort = wire.Optional(f.Config, "output_config.effort", f.Effort)
	r.Tools = f.tools(req.Tools)
	if req.NoTools {
		r.ToolChoice.Type = "none"
	}
	if req.System != "" {
		r.System = []block{{Type: "text", Text: req.System, Cache: f.cache()}}
	}
	return r
}

func (f format) cache() typed { return wire.Optional(f.Config, "cache_control", typed{"ephemeral"}) }

// tools marks the last one that is not deferred for the cache.
func (f format) tools(specs []event.ToolSpec) (tools []tool) {
	defers, last := f.Defers(specs), -1
	for i, t := range specs {
		tools = append(tools, tool{Name: t.Name, Description: t.Description, Schema: t.Schema, Deferred: defers && t.Deferred})
		if !tools[i].Deferred {
			last = i
		}
	}
	if last >= 0 {
		tools[last].Cache = f.cache()
	}
	if defers {
		tools = append(tools, tool{Type: "tool_search_tool_bm25_20251119", Name: "tool_search_tool_bm25"})
	}
	return tools
}

func (f format) thinking(req wire.Request) thinking {
	budget := min(req.MaxOutput/2, maxBudget)
	switch {
	case f.Reasoning != wire.Reasons || !f.Sends("thinking"):
		return thinking{}
	case f.Adaptive:
		return thinking{Type: "adaptive", Display: wire.Optional(f.Config, "thinking.display", "summarized")}
	case budget < minBudget || beganWithoutThinking(req.Messages):
		return thinking{}
	}
	return thinking{Type: "enabled", Budget: budget}
}

// beganWithoutThinking reports whether the model is partway through a run of
// calls whose first reply has no thinking, as after a change of model. Thinking
// with a budget cannot be turned on there.
func beganWithoutThinking(history []*llm.Message) bool {
	without := false
	for _, m := range slices.Backward(history) {
		if m.Role == llm.Assistant {
			without = !slices.ContainsFunc(m.Parts, func(p event.Part) bool { return p.Wire != nil })
		} else if len(m.Results) == 0 {
			break
		}
	}
	return without
}

func (format) Items(m *llm.Message) []any {
	var blocks []block
	var images []event.Part
	for _, r := range m.Results {
		if r.Failed {
			// The provider refuses a failed result that holds anything but text.
			images, r.Images = append(images, wire.ResultImages(r)...), nil
		}
		blocks = append(blocks, resultBlock(r))
	}
	for _, p := range append(images, m.Parts...) {
		blocks = append(blocks, partBlock(p))
	}
	return []any{message{m.Role, blocks}}
}

func resultBlock(r llm.Result) block {
	result := block{Type: "tool_result", CallID: r.Call.ID, Content: r.Text, IsError: r.Failed}
	if len(r.Images) > 0 {
		content := []block{{Type: "text", Text: r.Text}}
		for _, image := range r.Images {
			content = append(content, partBlock(event.Part{Kind: event.PartImage, Image: &image}))
		}
		result.Content = content
	}
	return result
}

func partBlock(p event.Part) block {
	switch p.Kind {
	case event.PartReasoning:
		return block{Type: "thinking", Thinking: &p.Text, seal: wire.Kept[seal](p)}
	case event.PartOpaque:
		// Redacted thinking keeps only its seal, and a step of a tool search its whole block.
		kept := wire.Kept[block](p)
		kept.Type = cmp.Or(kept.Type, "redacted_thinking")
		return kept
	case event.PartCall:
		return block{Type: "tool_use", ID: p.Call.ID, Name: p.Call.Name, Input: json.RawMessage(p.Call.Args)}
	case event.PartImage:
		if p.Image.IsPDF() {
			return block{Type: "document", Source: &source{"base64", *p.Image}}
		}
		return block{Type: "image", Source: &source{"base64", *p.Image}}
	}
	return block{Type: "text", Text: p.Text}
}

// Mark implements [wire.CacheMarker] by reopening the message's last block.
func (format) Mark(encoded []byte) [][]byte {
	const end = "}]}"
	return [][]byte{encoded[:len(encoded)-len(end)], []byte(`,"cache_control":{"type":"ephemeral"}` + end)}
}
