// Package chat is the Chat Completions wire format.
package chat

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/wire"
	"github.com/vtcode-go/vtcode/core/llm"
)

type format struct{ *wire.Config }

// New returns the format for a model.
func New(c *wire.Config) wire.Format { return format{c} }

type request struct {
	Model         string `json:"model"`
	Stream        bool   `json:"stream,omitempty"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options,omitzero"`
	MaxTokens           int    `json:"max_tokens,omitempty"`
	MaxCompletionTokens int    `json:"max_completion_tokens,omitempty"`
	ReasoningEffort     string `json:"reasoning_effort,omitempty"`
	Reasoning           struct {
		Effort string `json:"effort"`
	} `json:"reasoning,omitzero"`
	CacheKey   string    `json:"prompt_cache_key,omitempty"`
	Tools      []tool    `json:"tools,omitempty"`
	ToolChoice string    `json:"tool_choice,omitempty"`
	ToolStream bool      `json:"tool_stream,omitempty"`
	Messages   []message `json:"messages"`
}

type tool struct {
	Type     string   `json:"type"`
	Function function `json:"function"`
}

type function struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters,omitempty"`
	Arguments   wire.Loose      `json:"arguments,omitempty"`
}

type message struct {
	Role   string `json:"role"`
	CallID string `json:"tool_call_id,omitempty"`
	// Content is a string, a list of pieces or nil.
	Content          any             `json:"content"`
	ReasoningContent string          `json:"reasoning_content,omitempty"`
	Reasoning        string          `json:"reasoning,omitempty"`
	Details          json.RawMessage `json:"reasoning_details,omitempty"`
	Calls            []call          `json:"tool_calls,omitempty"`
}

type piece struct {
	Type     string  `json:"type"`
	Text     string  `json:"text,omitempty"`
	Thinking []piece `json:"thinking,omitempty"`
	Image    struct {
		URL string `json:"url"`
	} `json:"image_url,omitzero"`
}

type call struct {
	ID       string          `json:"id"`
	Type     string          `json:"type"`
	Function function        `json:"function"`
	Extra    json.RawMessage `json:"extra_content,omitempty"`
}

// thought is the Wire data of reasoning, which goes back in the field that it
// came in. A call's Wire data is its extra_content.
type thought[Details any] struct {
	Field   string  `json:"field,omitempty"`
	Details Details `json:"details,omitempty"`
}

// The fields that carry reasoning.
const (
	inContent          = "content"
	inReasoning        = "reasoning"
	inReasoningContent = "reasoning_content"
)

func (format) Route(wire.Request) (string, http.Header) {
	return "chat/completions", nil
}

func (f format) Head(req wire.Request) any {
	r := request{Model: f.Model, Stream: f.Sends("stream"), Messages: []message{}}
	r.StreamOptions.IncludeUsage = r.Stream && !f.NoStreamOptions && f.Sends("stream_options")
	if !f.CompletionLimit {
		r.MaxTokens = wire.Optional(f.Config, "max_tokens", req.MaxOutput)
	}
	if r.MaxTokens == 0 {
		r.MaxCompletionTokens = wire.Optional(f.Config, "max_completion_tokens", req.MaxOutput)
	}
	if f.NestedEffort {
		r.Reasoning.Effort = wire.Optional(f.Config, "reasoning.effort", f.Effort)
	} else {
		r.ReasoningEffort = wire.Optional(f.Config, "reasoning_effort", f.Effort)
	}
	if f.CacheKey {
		r.CacheKey = wire.Optional(f.Config, "prompt_cache_key", req.CacheKey)
	}
	r.ToolStream = f.ToolStream && len(req.Tools) > 0 && f.Sends("tool_stream")
	for _, t := range req.Tools {
		r.Tools = append(r.Tools, tool{"function", function{Name: t.Name, Description: t.Description, Parameters: t.Schema}})
	}
	if req.NoTools {
		r.ToolChoice = "none"
	}
	if req.System != "" {
		r.Messages = append(r.Messages, message{Role: "system", Content: req.System})
	}
	return r
}

func (f format) Items(m *llm.Message) []any {
	if m.Role == llm.Assistant {
		return []any{f.assistant(m.Parts)}
	}
	var items []any
	var parts []event.Part
	for _, r := range m.Results {
		items = append(items, message{Role: "tool", CallID: r.Call.ID, Content: r.Text})
		// A tool message holds only text.
		parts = append(parts, wire.ResultImages(r)...)
	}
	parts = append(parts, m.Parts...)
	if len(parts) == 0 {
		return items
	}
	if f.Alternates && len(items) > 0 {
		items = append(items, f.assistant([]event.Part{{Kind: event.PartText, Text: "I have the results."}}))
	}
	return append(items, message{Role: "user", Content: userContent(parts)})
}

// userContent returns a string where it can, as some servers take nothing else.
func userContent(parts []event.Part) any {
	var pieces []piece
	var texts []string
	for _, p := range parts {
		next := piece{Type: "text", Text: p.Text}
		if p.Image != nil {
			next.Type, next.Image.URL = "image_url", wire.DataURL(*p.Image)
		} else {
			texts = append(texts, p.Text)
		}
		pieces = append(pieces, next)
	}
	if len(texts) == len(parts) {
		return strings.Join(texts, "\n\n")
	}
	return pieces
}

func (f format) assistant(parts []event.Part) message {
	m := message{Role: "assistant", Calls: f.calls(parts)}
	text := event.Reply{Parts: parts}.Text()
	if text != "" {
		m.Content = text
	}
	if i := slices.IndexFunc(parts, func(p event.Part) bool { return p.Kind == event.PartReasoning }); i >= 0 {
		kept := wire.Kept[thought[json.RawMessage]](parts[i])
		if kept.Details != nil && f.Sends("reasoning_details") {
			m.Details = kept.Details
		}
		switch kept.Field {
		case inReasoning:
			m.Reasoning = wire.Optional(f.Config, inReasoning, parts[i].Text)
		case inReasoningContent:
			m.ReasoningContent = wire.Optional(f.Config, inReasoningContent, parts[i].Text)
		case inContent:
			pieces := []piece{{Type: "thinking", Thinking: []piece{{Type: "text", Text: parts[i].Text}}}}
			if text != "" {
				pieces = append(pieces, piece{Type: "text", Text: text})
			}
			m.Content = pieces
		}
	}
	if f.NeedsReasoning && f.Reasoning != wire.CannotReason {
		m.ReasoningContent = cmp.Or(m.ReasoningContent, " ") // An empty one counts as missing.
	}
	return m
}

func (f format) calls(parts []event.Part) []call {
	unsigned := f.SignedCalls && !slices.ContainsFunc(parts, func(p event.Part) bool { return p.Kind == event.PartCall && p.Wire != nil })
	var calls []call
	for _, p := range parts {
		if p.Kind != event.PartCall {
			continue
		}
		if unsigned {
			p.Wire = json.RawMessage(`{"google":{"thought_signature":"` + wire.SkipSignature + `"}}`)
		}
		if p.Wire != nil && !f.Sends("extra_content") {
			p.Wire = nil
		}
		calls = append(calls, call{p.Call.ID, "function", function{Name: p.Call.Name, Arguments: wire.Loose(p.Call.Args)}, p.Wire})
	}
	return calls
}
