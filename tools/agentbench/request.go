package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"time"
)

// A request is a model request in any wire format. Its parts stay raw, since
// the server shares the cores with the agent and looks at few of them.
type request struct {
	Model                       string
	Stream                      bool
	System, Instructions, Tools json.RawMessage
	SystemInstruction           json.RawMessage
	Messages, Input, Contents   []json.RawMessage

	size int
	// onTask says that the request holds the prompt.
	onTask            bool
	arrived, answered time.Time
}

// parseRequest leaves empty whatever does not parse, and moves the conversation to
// Messages and Gemini's instruction to System.
func parseRequest(body []byte, arrived time.Time) *request {
	r := lenient[request](body)
	r.Messages, r.Input, r.Contents = slices.Concat(r.Messages, r.Input, r.Contents), nil, nil
	r.System, r.SystemInstruction = append(r.System, r.SystemInstruction...), nil
	r.size, r.arrived, r.onTask = len(body), arrived, bytes.Contains(body, []byte(prompt))
	return &r
}

// lenient decodes what fits in a T, because the formats give one name to fields
// of different shapes.
func lenient[T any](raw []byte) (v T) {
	_ = json.Unmarshal(raw, &v)
	return v
}

// An item is a message, an input item or a content block.
type item struct {
	Role, Text      string
	CallID          string `json:"call_id"`
	ToolCallID      string `json:"tool_call_id"`
	ToolUseID       string `json:"tool_use_id"`
	Content, Output json.RawMessage
	Parts           []geminiPart
}

// result returns the text that the agent reports for a call.
func (r *request) result(callID string) string {
	for _, raw := range slices.Backward(r.Messages) {
		if !bytes.Contains(raw, []byte(callID)) {
			continue
		}
		message := lenient[item](raw)
		for _, part := range message.Parts {
			// Gemini CLI puts the tool's name before the ID.
			if strings.HasSuffix(part.Result.ID, callID) {
				return part.Result.Response.Output + part.Result.Response.Error
			}
		}
		for _, it := range append(lenient[[]item](message.Content), message) {
			body := slices.Concat(it.Output, it.Content)
			if len(body) > 0 && cmp.Or(it.CallID, it.ToolCallID, it.ToolUseID) == callID {
				return textOf(body)
			}
		}
	}
	return ""
}

// textOf reads content that is either a string or a list of parts.
func textOf(content []byte) string {
	texts := []string{lenient[string](content)}
	for _, part := range lenient[[]item](content) {
		texts = append(texts, part.Text)
	}
	return strings.Join(texts, "")
}

type schema struct {
	// Type is empty where the schema lists several.
	Type       string
	Properties map[string]schema
	Required   []string
}

type tool struct {
	Name        string
	Parameters  schema
	InputSchema *schema `json:"input_schema"` // Anthropic Messages
	Function    *tool   // Chat Completions
	// In Gemini one entry lists them all.
	FunctionDeclarations []tool
	ParametersJSONSchema *schema
}

// tools returns the tools on offer, each with its Name and Parameters set.
func (r *request) tools() []tool {
	tools := lenient[[]tool](r.Tools)
	if len(tools) > 0 && tools[0].FunctionDeclarations != nil {
		tools = tools[0].FunctionDeclarations
	}
	for i, t := range tools {
		switch {
		case t.ParametersJSONSchema != nil:
			tools[i].Parameters = *t.ParametersJSONSchema
		case t.Function != nil:
			tools[i] = *t.Function
		case t.InputSchema != nil:
			tools[i].Parameters = *t.InputSchema
		}
	}
	return tools
}

// instructionBytes is the size of the system prompt, wherever the format has it.
func (r *request) instructionBytes() int {
	size := len(r.System) + len(r.Instructions)
	for _, raw := range r.Messages {
		switch lenient[item](raw).Role {
		case "system", "developer":
			size += len(raw)
		}
	}
	return size
}

// extends reports whether r only appends to last, as a prompt cache needs.
func (r *request) extends(last *request) bool {
	n := len(last.Messages)
	return len(r.Messages) > n && slices.EqualFunc(r.Messages[:n], last.Messages, cachedAlike) &&
		cachedAlike(r.System, last.System) && cachedAlike(r.Instructions, last.Instructions) && cachedAlike(r.Tools, last.Tools)
}

// cachedBytes returns how much of r a provider would find in its cache after last.
func (r *request) cachedBytes(last *request) int {
	if last.size == 0 || !cachedAlike(r.System, last.System) || !cachedAlike(r.Instructions, last.Instructions) || !cachedAlike(r.Tools, last.Tools) {
		return 0
	}
	cached, same := r.size, true
	for i, message := range r.Messages {
		if same = same && i < len(last.Messages) && cachedAlike(message, last.Messages[i]); !same {
			cached -= len(message)
		}
	}
	return cached
}

func cachedAlike(a, b json.RawMessage) bool {
	return bytes.Equal(a, b) || reflect.DeepEqual(unmarked(lenient[any](a)), unmarked(lenient[any](b)))
}

// unmarked drops the cache markers from a JSON value, and spells string content
// as the block that it has to become to carry one.
func unmarked(value any) any {
	switch v := value.(type) {
	case []any:
		for _, child := range v {
			unmarked(child)
		}
	case map[string]any:
		delete(v, "cache_control")
		if text, ok := v["content"].(string); ok {
			v["content"] = []any{map[string]any{"type": "text", "text": text}}
		}
		for _, child := range v {
			unmarked(child)
		}
	}
	return value
}
