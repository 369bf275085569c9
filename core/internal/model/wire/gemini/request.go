// Package gemini is Google's generateContent wire format.
package gemini

import (
	"encoding/json"
	"net/http"
	"net/url"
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
	Generation struct {
		MaxOutput int `json:"maxOutputTokens,omitempty"`
		Thinking  struct {
			IncludeThoughts bool   `json:"includeThoughts"`
			Level           string `json:"thinkingLevel,omitempty"`
		} `json:"thinkingConfig,omitzero"`
	} `json:"generationConfig,omitzero"`
	System     *content  `json:"systemInstruction,omitempty"`
	Tools      []toolSet `json:"tools,omitempty"`
	ToolConfig struct {
		Calling struct {
			Mode string `json:"mode"`
		} `json:"functionCallingConfig"`
	} `json:"toolConfig,omitzero"`
	Contents []content `json:"contents"`
}

type toolSet struct {
	Functions []declaration `json:"functionDeclarations"`
}

type declaration struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Unlike "parameters", which takes a subset, this field takes JSON Schema as it is.
	Schema json.RawMessage `json:"parametersJsonSchema"`
}

type content struct {
	Role  string `json:"role,omitempty"`
	Parts []part `json:"parts"`
}

// A part's signature, as a JSON string, is its Wire data.
type part struct {
	Text      *string   `json:"text,omitempty"`
	Thought   bool      `json:"thought,omitempty"`
	Image     *blob     `json:"inlineData,omitempty"`
	Call      *function `json:"functionCall,omitempty"`
	Result    *function `json:"functionResponse,omitempty"`
	Signature string    `json:"thoughtSignature,omitempty"`
}

type blob struct {
	MediaType string `json:"mimeType"`
	Data      []byte `json:"data"`
}

type function struct {
	ID       string          `json:"id,omitempty"`
	Name     string          `json:"name"`
	Args     json.RawMessage `json:"args,omitempty"`
	Response outcome         `json:"response,omitzero"`
	// Parts are the images of a result.
	Parts []part `json:"parts,omitempty"`
}

type outcome struct {
	Output string `json:"output,omitempty"`
	Error  string `json:"error,omitempty"`
}

func (f format) Route(wire.Request) (string, http.Header) {
	model := url.PathEscape(strings.TrimPrefix(f.Model, "models/"))
	return "models/" + model + ":streamGenerateContent?alt=sse", nil
}

func (f format) Head(req wire.Request) any {
	r := request{Contents: []content{}}
	r.Generation.MaxOutput = wire.Optional(f.Config, "maxOutputTokens", req.MaxOutput)
	if f.Reasoning == wire.Reasons && f.Sends("thinkingConfig") {
		r.Generation.Thinking.IncludeThoughts = true
		r.Generation.Thinking.Level = wire.Optional(f.Config, "thinkingLevel", strings.ToUpper(f.Effort))
	}
	if req.System != "" {
		r.System = &content{Parts: []part{{Text: &req.System}}}
	}
	var functions []declaration
	for _, t := range req.Tools {
		functions = append(functions, declaration{t.Name, t.Description, t.Schema})
	}
	if functions != nil {
		r.Tools = []toolSet{{functions}}
	}
	if req.NoTools {
		r.ToolConfig.Calling.Mode = "NONE"
	}
	return r
}

// Items gives results a content of their own, since nothing else may be beside them.
func (f format) Items(m *llm.Message) (items []any) {
	results, c := content{Role: "user"}, content{Role: "user"}
	if m.Role == llm.Assistant {
		c.Role = "model"
	}
	var images []event.Part
	for _, r := range m.Results {
		result := &function{ID: f.callID(r.Call), Name: r.Call.Name, Response: outcome{Output: r.Text}}
		if r.Failed {
			result.Response = outcome{Error: r.Text}
		}
		if len(r.Images) > 0 && f.ResultImages && f.Sends("functionResponse.parts") {
			for _, image := range r.Images {
				result.Parts = append(result.Parts, part{Image: &blob{image.MediaType, image.Data}})
			}
		} else {
			images = append(images, wire.ResultImages(r)...)
		}
		results.Parts = append(results.Parts, part{Result: result})
	}
	// Only the first call of a reply is signed, and only if Gemini itself made it.
	first := slices.IndexFunc(m.Parts, func(p event.Part) bool { return p.Kind == event.PartCall })
	for _, p := range append(images, m.Parts...) {
		next := f.part(p)
		if next.Call != nil && p.Wire == nil && m.Parts[first].Wire == nil {
			next.Signature = wire.SkipSignature
		}
		c.Parts = append(c.Parts, next)
	}
	for _, next := range []content{results, c} {
		if len(next.Parts) > 0 {
			items = append(items, next)
		}
	}
	return items
}

func (f format) callID(call event.Call) string {
	return wire.Optional(f.Config, "functionCall.id", call.ID)
}

func (f format) part(p event.Part) part {
	encoded := part{Signature: wire.Kept[string](p), Thought: p.Kind == event.PartReasoning}
	switch p.Kind {
	case event.PartCall:
		encoded.Call = &function{ID: f.callID(p.Call), Name: p.Call.Name, Args: json.RawMessage(p.Call.Args)}
	case event.PartImage:
		encoded.Image = &blob{p.Image.MediaType, p.Image.Data}
	default:
		encoded.Text = &p.Text
	}
	return encoded
}
