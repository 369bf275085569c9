package main

import (
	"encoding/json"
	"strconv"

	"github.com/vtcode-go/vtcode/core/config"
)

// A node is a JSON Schema, of the draft that TOML editors read.
type node struct {
	Dialect     string           `json:"$schema,omitempty"`
	Description string           `json:"description,omitempty"`
	Type        string           `json:"type"`
	Default     json.RawMessage  `json:"default,omitempty"`
	Enum        []string         `json:"enum,omitempty"`
	Minimum     *float64         `json:"minimum,omitempty"`
	Maximum     *float64         `json:"maximum,omitempty"`
	Items       *node            `json:"items,omitempty"`
	Properties  map[string]*node `json:"properties,omitempty"`
	Others      any              `json:"additionalProperties,omitempty"` // false or a *node
}

var types = [...]string{
	config.String: "string", config.Integer: "integer", config.Number: "number", config.Boolean: "boolean",
	config.List: "array", config.Table: "object", config.Map: "object",
}

func jsonSchema(root *config.Key) ([]byte, error) {
	n := shape(root)
	n.Dialect, n.Description = "http://json-schema.org/draft-07/schema#", "The settings of vtcode."
	data, err := json.MarshalIndent(n, "", "  ")
	return append(data, '\n'), err
}

func shape(k *config.Key) *node {
	n := &node{Type: types[k.Kind]}
	switch k.Kind {
	case config.List:
		n.Items = shape(k.Elem)
	case config.Map:
		n.Others = shape(k.Elem)
	case config.Table:
		n.Properties, n.Others = map[string]*node{}, false
		for _, field := range k.Fields {
			n.Properties[field.Name] = property(field)
		}
	default:
		n.Enum, n.Minimum, n.Maximum = k.OneOf, k.Min, k.Max
	}
	return n
}

func property(k *config.Key) *node {
	n := shape(k)
	n.Description, n.Default = meaning(k), json.RawMessage(k.Default)
	if k.Kind == config.String && k.Default != "" {
		n.Default = json.RawMessage(strconv.Quote(k.Default))
	}
	return n
}

func meaning(k *config.Key) string {
	if k.Adds {
		return k.Doc + " The lists of all layers add up."
	}
	return k.Doc
}
