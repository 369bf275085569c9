package markup

import (
	"cmp"
	"encoding/json"
	"strings"
)

// A form is one way in which models write calls.
type form struct {
	marks marks
	// opens recognises the start of a block, and read reads it from that start.
	opens func(*scanner) bool
	read  func(*scanner) ([]invocation, bool)
}

// marks says what sets a form apart from prose, and so how far it is trusted.
type marks int

const (
	specialTokens marks = iota // which no prose holds
	callTags                   // which prose may mention
	plainTags                  // which any XML may hold, so the name must be a tool's
	noMarks                    // so the call must also be the point of the reply
)

var forms = []form{
	// Hermes, SmolLM, Qwen and GLM
	{callTags, func(s *scanner) bool { return s.take("<tool_call>") }, readToolCall},
	// Qwen3-Coder without its wrapper, and Llama 3.1
	{plainTags, func(s *scanner) bool { return s.take("<function=") }, readFunction},
	// Llama 3
	{specialTokens, func(s *scanner) bool { return s.take("<|python_tag|>") }, readPythonTag},
	// Kimi and DeepSeek V3
	{specialTokens, func(s *scanner) bool { return s.take(sectionStarts...) || s.take(callStarts...) }, readSection},
	// Mistral
	{specialTokens, func(s *scanner) bool { return s.take("[TOOL_CALLS]") }, readMistral},
	// gpt-oss
	{specialTokens, opensHarmony, readHarmony},
	// DeepSeek's DSML and MiniMax
	{specialTokens, func(s *scanner) bool { t, ok := s.element(); return ok && t.special && t.opensCalls() }, readInvokes},
	// Claude's <invoke>, which other models imitate
	{plainTags, func(s *scanner) bool { t, ok := s.element(); return ok && t.opensCalls() }, readInvokes},
	// Any model whose server has no parser for its calls
	{noMarks, opensBareJSON, readJSON},
}

// readToolCall reads JSON, Qwen's function or GLM's keys and values. Servers
// often take the closing tag for the end of the reply and leave it out.
func readToolCall(s *scanner) (calls []invocation, ok bool) {
	const end = "</tool_call>"
	s.take("<tool_call>")
	s.space()
	switch {
	case strings.HasPrefix(s.rest, "<"):
		calls, ok = readFunction(s)
	case strings.IndexAny(s.rest, "{[") == 0:
		calls, ok = readJSON(s)
	default:
		call := invocation{name: s.word()}
		for s.next("<arg_key>") {
			name := s.word()
			if !s.next("</arg_key>") || !s.next("<arg_value>") {
				return nil, false
			}
			value, ok := s.value(func() bool {
				return s.take("</arg_value>") && s.sees(func() bool { return s.next("<arg_key>", end) })
			})
			if !ok {
				return nil, false
			}
			call.arguments = append(call.arguments, argument{name: name, value: value})
		}
		return []invocation{call}, call.name != "" && s.next(end)
	}
	s.next(end)
	return calls, ok
}

func readFunction(s *scanner) (calls []invocation, ok bool) {
	const parameter, end = "<parameter=", "</function>"
	for s.next("<function=") {
		call := invocation{name: s.word()}
		if call.name == "" || !s.take(">") {
			return nil, false
		}
		s.try(func() bool {
			call.json, ok = s.json()
			return ok
		})
		for s.next(parameter) {
			name := s.word()
			if !s.take(">") {
				return nil, false
			}
			value, ok := s.value(func() bool {
				return s.take("</parameter>") && s.sees(func() bool { return s.next(parameter, end) })
			})
			if !ok {
				return nil, false
			}
			// The template puts each value on lines of its own.
			value = strings.TrimSuffix(strings.TrimPrefix(value, "\n"), "\n")
			call.arguments = append(call.arguments, argument{name: name, value: value})
		}
		if !s.next(end) {
			return nil, false
		}
		calls = append(calls, call)
	}
	s.next("</tool_call>") // whose opening tag the server may have consumed
	return calls, calls != nil
}

func readPythonTag(s *scanner) ([]invocation, bool) {
	s.take("<|python_tag|>")
	calls, ok := readJSON(s)
	s.next("<|eom_id|>", "<|eot_id|>")
	return calls, ok
}

var (
	sectionStarts = []string{"<|tool_calls_section_begin|>", "<｜tool▁calls▁begin｜>"}
	callStarts    = []string{"<|tool_call_begin|>", "<｜tool▁call▁begin｜>"}
)

func readSection(s *scanner) (calls []invocation, ok bool) {
	s.take(sectionStarts...)
	for s.next(callStarts...) {
		// DeepSeek before V3.1 puts the name second, and the arguments in a fence.
		fenced := s.next("function<｜tool▁sep｜>")
		call := invocation{name: s.word()}
		if !s.next("<|tool_call_argument_begin|>", "<｜tool▁sep｜>", "```json") {
			return nil, false
		}
		if call.json, ok = s.json(); !ok || call.name == "" || fenced && !s.next("```") {
			return nil, false
		}
		s.next("<|tool_call_end|>", "<｜tool▁call▁end｜>")
		calls = append(calls, call)
	}
	s.next("<|tool_calls_section_end|>", "<｜tool▁calls▁end｜>")
	return calls, calls != nil
}

func readMistral(s *scanner) (calls []invocation, ok bool) {
	s.take("[TOOL_CALLS]")
	call := invocation{name: s.word()}
	if call.name == "" {
		return readJSON(s)
	}
	if s.take("[CALL_ID]") {
		s.word()
	}
	s.take("[ARGS]")
	call.json, ok = s.json()
	return []invocation{call}, ok
}

func opensHarmony(s *scanner) bool {
	header, ok := s.harmonyHeader()
	return ok && header.recipient != ""
}

func readHarmony(s *scanner) ([]invocation, bool) {
	header, _ := s.harmonyHeader()
	args, ok := s.json()
	return []invocation{{name: header.recipient, json: args}}, ok
}

// A jsonCall is a call under any of the keys that models give its two halves.
type jsonCall struct {
	Name, Tool, Action                 string
	ToolName                           string `json:"tool_name"`
	Arguments, Parameters, Args, Input json.RawMessage
	ActionInput                        json.RawMessage `json:"action_input"`
	// Description shows that this declares a tool, and does not call it.
	Description json.RawMessage
	// Function is the name, or holds the whole call. Calls holds several.
	Function json.RawMessage
	Calls    json.RawMessage `json:"tool_calls"`
}

func opensBareJSON(s *scanner) bool {
	s.take("[")
	return s.next("{") && s.next(`"name"`, `"tool`, `"function"`, `"action"`, `"type"`, `"id"`, `"arguments"`, `"parameters"`)
}

// readJSON reads one JSON value that holds calls, or several in a row.
func readJSON(s *scanner) (calls []invocation, ok bool) {
	for more := true; more; more = s.sees(func() bool { return s.next("{") }) {
		value, ok := s.json()
		found := jsonCalls([]byte(value), 0)
		if !ok || found == nil {
			return nil, false
		}
		calls = append(calls, found...)
	}
	return calls, true
}

// jsonCalls returns nil unless data holds nothing but calls.
func jsonCalls(data json.RawMessage, depth int) (calls []invocation) {
	const maxDepth = 3 // a function in a list in an object
	var list []json.RawMessage
	var c jsonCall
	switch {
	case depth > maxDepth:
		return nil
	case json.Unmarshal(data, &list) == nil:
		for _, item := range list {
			found := jsonCalls(item, depth+1)
			if found == nil {
				return nil
			}
			calls = append(calls, found...)
		}
		return calls
	case json.Unmarshal(data, &c) != nil:
		return nil
	case c.Calls != nil:
		return jsonCalls(c.Calls, depth+1)
	case c.Function != nil && json.Unmarshal(c.Function, &c.Name) != nil:
		return jsonCalls(c.Function, depth+1)
	}
	call := invocation{
		name: cmp.Or(c.Name, c.Tool, c.ToolName, c.Action),
		json: cmp.Or(string(c.Arguments), string(c.Parameters), string(c.Args), string(c.Input), string(c.ActionInput)),
	}
	if call.name == "" || call.json == "" || c.Description != nil {
		return nil
	}
	return []invocation{call}
}
