package mcp

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

const maxSchema = 128 << 10

// An input is a tool's schema in a form that providers take, since one that they
// refuse would fail every request.
type input struct {
	schema json.RawMessage
	// conditions are for the description, as none is allowed at the top of a schema.
	conditions string
	// renamed has the server's own name for each argument that needed an alias.
	renamed map[string]string
}

func newInput(listed any) (in input, err error) {
	var given map[string]any // a copy, as the SDK keeps what was listed
	text, _ := json.Marshal(listed)
	err = json.Unmarshal(text, &given)
	root := map[string]any{"type": "object", "properties": map[string]any{}}
	maps.Copy(root, given)
	if err != nil || root["type"] != "object" {
		return input{}, errors.New("its schema is not that of an object")
	}
	maps.DeleteFunc(root, func(key string, value any) bool { return value == nil || key == "$schema" })
	for _, key := range []string{"allOf", "anyOf", "oneOf", "enum", "not"} {
		if value, ok := root[key]; ok {
			text, _ := json.Marshal(value) // it was decoded from JSON
			in.conditions += fmt.Sprintf("\n%s: %s", key, text)
			delete(root, key)
		}
	}
	in.renamed = rename(root)
	typed := mend(root)
	if in.schema, _ = json.Marshal(root); len(in.schema) > maxSchema {
		return input{}, fmt.Errorf("its schema is over %d KiB", maxSchema>>10)
	}
	if !typed || json.Unmarshal(in.schema, new(jsonschema.Schema)) != nil {
		return input{}, errors.New("its schema is not valid JSON Schema")
	}
	return in, nil
}

// rename gives an alias to each argument such as "ids[]", which Anthropic refuses.
func rename(root map[string]any) (renamed map[string]string) {
	properties, _ := root["properties"].(map[string]any)
	required, _ := root["required"].([]any)
	renamed = map[string]string{}
	for _, name := range slices.Collect(maps.Keys(properties)) {
		alias := portableName("", name)
		if alias == name {
			continue
		}
		renamed[alias], properties[alias] = name, properties[name]
		delete(properties, name)
		if i := slices.Index(required, any(name)); i >= 0 {
			required[i] = alias
		}
	}
	return renamed
}

// restore gives a call's arguments the names that the server knows.
func (in input) restore(args json.RawMessage) json.RawMessage {
	var fields map[string]json.RawMessage
	if len(in.renamed) == 0 || json.Unmarshal(args, &fields) != nil {
		return args
	}
	for alias, name := range in.renamed {
		if value, given := fields[alias]; given {
			fields[name] = value
			delete(fields, alias)
		}
	}
	args, _ = json.Marshal(fields) // they were decoded from JSON
	return args
}

// mend gives each array in a schema, or a list of them, the "items" that OpenAI
// insists on. It reports whether every type is one that exists.
func mend(value any) bool {
	inner, _ := value.([]any)
	if schema, ok := value.(map[string]any); ok {
		types, many := schema["type"].([]any)
		if !many {
			types = []any{schema["type"]}
		}
		known := []any{nil, "object", "array", "string", "number", "integer", "boolean", "null"}
		if slices.ContainsFunc(types, func(name any) bool { return !slices.Contains(known, name) }) {
			return false
		}
		if slices.Contains(types, "array") && schema["items"] == nil {
			schema["items"] = map[string]any{}
		}
		for _, key := range []string{"items", "prefixItems", "additionalProperties", "allOf", "anyOf", "oneOf"} {
			inner = append(inner, schema[key])
		}
		for _, key := range []string{"properties", "$defs", "definitions"} {
			named, _ := schema[key].(map[string]any)
			inner = slices.AppendSeq(inner, maps.Values(named))
		}
	}
	return !slices.ContainsFunc(inner, func(v any) bool { return !mend(v) })
}
