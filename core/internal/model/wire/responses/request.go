// Package responses is OpenAI's Responses wire format.
package responses

import (
	"encoding/json"
	"net/http"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/wire"
	"github.com/vtcode-go/vtcode/core/llm"
)

type format struct{ *wire.Config }

// New returns the format for a model.
func New(c *wire.Config) wire.Format { return format{c} }

type request struct {
	Model     string   `json:"model"`
	Stream    bool     `json:"stream"`
	Store     bool     `json:"store"`
	Previous  string   `json:"previous_response_id,omitempty"`
	Include   []string `json:"include,omitempty"`
	MaxOutput int      `json:"max_output_tokens,omitempty"`
	Reasoning struct {
		Effort  string `json:"effort,omitempty"`
		Summary string `json:"summary"`
	} `json:"reasoning,omitzero"`
	CacheKey     string            `json:"prompt_cache_key,omitempty"`
	Instructions string            `json:"instructions,omitempty"`
	Tools        []tool            `json:"tools,omitempty"`
	ToolChoice   string            `json:"tool_choice,omitempty"`
	Input        []json.RawMessage `json:"input"`
}

type tool struct {
	Type        string          `json:"type"`
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters,omitempty"`
	Strict      *bool           `json:"strict,omitempty"`
	Format      grammar         `json:"format,omitzero"`
}

type grammar struct {
	Type       string `json:"type"`
	Syntax     string `json:"syntax"`
	Definition string `json:"definition"`
}

type item struct {
	Type string `json:"type"`
	label
	Role      string  `json:"role,omitempty"`
	Content   []piece `json:"content,omitempty"`
	CallID    string  `json:"call_id,omitempty"`
	Name      string  `json:"name,omitempty"`
	Arguments string  `json:"arguments,omitempty"`
	Input     *string `json:"input,omitempty"`
	// Output is a string or a list of pieces.
	Output any `json:"output,omitempty"`
}

// label is the Wire data of text and calls. That of any other part is its whole item.
type label struct {
	// ID names the item, which is not the same as a call's ID.
	ID    string `json:"id,omitempty"`
	Phase string `json:"phase,omitempty"`
}

type piece struct {
	Type    string `json:"type"`
	Text    string `json:"text,omitempty"`
	Refusal string `json:"refusal,omitempty"`
	Image   string `json:"image_url,omitempty"`
}

// freeform is the arguments of a call to a custom tool.
type freeform struct {
	Input string `json:"input"`
}

func (format) Route(req wire.Request) (string, http.Header) {
	if req.Compact {
		return "responses/compact", nil
	}
	return "responses", nil
}

func (f format) Head(req wire.Request) any {
	input := []json.RawMessage{}
	if req.Previous == "" {
		input = append(input, req.Sealed...)
	}
	if req.Compact {
		return compactRequest{f.Model, req.System, input}
	}
	r := request{
		Model: f.Model, Stream: true, Store: f.Chain, Previous: req.Previous,
		MaxOutput: req.MaxOutput, CacheKey: req.CacheKey, Instructions: req.System, Input: input,
	}
	if f.Reasoning != wire.CannotReason {
		r.Include = []string{"reasoning.encrypted_content"}
	}
	if f.Reasoning == wire.Reasons {
		r.Reasoning.Effort, r.Reasoning.Summary = f.Effort, "auto"
	}
	for _, t := range req.Tools {
		if f.Freeform && t.Grammar != "" {
			r.Tools = append(r.Tools, tool{Type: "custom", Name: t.Name, Description: t.Description, Format: grammar{"grammar", "lark", t.Grammar}})
			continue
		}
		// Left strict, every optional argument would become required.
		r.Tools = append(r.Tools, tool{Type: "function", Name: t.Name, Description: t.Description, Parameters: t.Schema, Strict: new(false)})
	}
	if req.NoTools {
		r.ToolChoice = "none"
	}
	return r
}

func (f format) Items(m *llm.Message) []any {
	if m.Role == llm.Assistant {
		return f.assistant(m.Parts)
	}
	var items []any
	for _, r := range m.Results {
		items = append(items, f.result(r))
	}
	var content []piece
	for _, p := range m.Parts {
		if p.Image != nil {
			content = append(content, imagePiece(*p.Image))
		} else {
			content = append(content, piece{Type: "input_text", Text: p.Text})
		}
	}
	if content != nil {
		items = append(items, item{Type: "message", Role: "user", Content: content})
	}
	return items
}

func imagePiece(image event.Image) piece {
	return piece{Type: "input_image", Image: wire.DataURL(image)}
}

func (f format) result(r llm.Result) item {
	result := item{Type: "function_call_output", CallID: r.Call.ID, Output: r.Text}
	if f.Freeform && r.Call.Freeform {
		result.Type = "custom_tool_call_output"
	}
	if len(r.Images) > 0 {
		pieces := []piece{{Type: "input_text", Text: r.Text}}
		for _, image := range r.Images {
			pieces = append(pieces, imagePiece(image))
		}
		result.Output = pieces
	}
	return result
}

// assistant replays a reply. The provider checks by their IDs that reasoning
// comes with the items that followed it, so neither is sent without the other.
func (f format) assistant(parts []event.Part) []any {
	var items []any
	reasoned, followed := false, 0
	for _, p := range parts {
		var next item
		switch {
		case p.Kind == event.PartCall:
			next = f.call(p.Call)
		case p.Kind != event.PartText:
			items, reasoned = append(items, p.Wire), reasoned || p.Kind == event.PartReasoning
			continue
		case strings.TrimSpace(p.Text) == "":
			items, reasoned = items[:followed], false
			continue
		default:
			next = item{Type: "message", Role: "assistant", Content: []piece{{Type: "output_text", Text: p.Text}}}
		}
		if next.label = wire.Kept[label](p); !reasoned {
			next.ID = ""
		}
		items = append(items, next)
		followed = len(items)
	}
	return items[:followed]
}

func (f format) call(c event.Call) item {
	if !f.Freeform || !c.Freeform {
		return item{Type: "function_call", CallID: c.ID, Name: c.Name, Arguments: c.Args}
	}
	var args freeform
	_ = json.Unmarshal([]byte(c.Args), &args) // Arguments that were cut off replay as empty input.
	return item{Type: "custom_tool_call", CallID: c.ID, Name: c.Name, Input: &args.Input}
}
