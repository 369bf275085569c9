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
	Model        string            `json:"model"`
	Stream       bool              `json:"stream"`
	Store        *bool             `json:"store,omitempty"`
	Previous     string            `json:"previous_response_id,omitempty"`
	Include      []string          `json:"include,omitempty"`
	MaxOutput    int               `json:"max_output_tokens,omitempty"`
	Reasoning    reasoning         `json:"reasoning,omitzero"`
	CacheKey     string            `json:"prompt_cache_key,omitempty"`
	Instructions string            `json:"instructions,omitempty"`
	Tools        []tool            `json:"tools,omitempty"`
	ToolChoice   string            `json:"tool_choice,omitempty"`
	Input        []json.RawMessage `json:"input"`
}

type reasoning struct {
	Effort  string `json:"effort,omitempty"`
	Summary string `json:"summary,omitempty"`
}

type tool struct {
	Type        string          `json:"type"`
	Name        string          `json:"name,omitempty"`
	Description string          `json:"description,omitempty"`
	Deferred    bool            `json:"defer_loading,omitempty"`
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
	// Namespace is set on a call of a tool that the provider's search found.
	Namespace string `json:"namespace,omitempty"`
}

type piece struct {
	Type     string `json:"type"`
	Text     string `json:"text,omitempty"`
	Refusal  string `json:"refusal,omitempty"`
	Image    string `json:"image_url,omitempty"`
	Detail   string `json:"detail,omitempty"`
	File     string `json:"file_data,omitempty"`
	FileName string `json:"filename,omitempty"`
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
	r := request{
		Model: f.Model, Stream: true, Previous: req.Previous, Instructions: req.System, Tools: f.tools(req.Tools), Input: input,
		CacheKey: wire.Optional(f.Config, "prompt_cache_key", req.CacheKey),
	}
	if f.Reasoning == wire.Reasons {
		r.Reasoning = reasoning{wire.Optional(f.Config, "reasoning.effort", f.Effort), wire.Optional(f.Config, "reasoning.summary", "auto")}
	}
	if req.Compact {
		return compactRequest{r.Model, r.Reasoning, r.CacheKey, r.Instructions, r.Tools, r.Input}
	}
	r.Store = wire.Optional(f.Config, "store", new(f.Chain))
	r.MaxOutput = wire.Optional(f.Config, "max_output_tokens", req.MaxOutput)
	if f.Reasoning != wire.CannotReason && f.Sends("include") {
		r.Include = []string{"reasoning.encrypted_content"}
	}
	if req.NoTools {
		r.ToolChoice = "none"
	}
	return r
}

func (f format) tools(specs []event.ToolSpec) (tools []tool) {
	defers := f.Defers(specs)
	for _, t := range specs {
		next := tool{Type: "function", Name: t.Name, Description: t.Description, Deferred: defers && t.Deferred}
		if f.Freeform && t.Grammar != "" {
			next.Type, next.Format = "custom", grammar{"grammar", "lark", t.Grammar}
		} else {
			// Left strict, every optional argument would become required.
			next.Parameters, next.Strict = t.Schema, wire.Optional(f.Config, "strict", new(false))
		}
		tools = append(tools, next)
	}
	if defers {
		tools = append(tools, tool{Type: "tool_search"})
	}
	return tools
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
			content = append(content, f.image(*p.Image))
		} else {
			content = append(content, piece{Type: "input_text", Text: p.Text})
		}
	}
	if content != nil {
		items = append(items, item{Type: "message", Role: "user", Content: content})
	}
	return items
}

func (f format) image(image event.Image) piece {
	if image.IsPDF() {
		return piece{Type: "input_file", FileName: "document.pdf", File: wire.DataURL(image)}
	}
	return piece{Type: "input_image", Image: wire.DataURL(image), Detail: wire.Optional(f.Config, "detail", "auto")}
}

func (f format) result(r llm.Result) item {
	result := item{Type: "function_call_output", CallID: r.Call.ID, Output: r.Text}
	if f.Freeform && r.Call.Freeform {
		result.Type = "custom_tool_call_output"
	}
	if len(r.Images) > 0 {
		pieces := []piece{{Type: "input_text", Text: r.Text}}
		for _, image := range r.Images {
			pieces = append(pieces, f.image(image))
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
		next.label = wire.Kept[label](p)
		if !reasoned {
			next.ID = ""
		}
		next.Phase = wire.Optional(f.Config, "phase", next.Phase)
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
