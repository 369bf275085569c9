package tool

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/text/plain"
)

// Func makes a tool of a Go function. Args is a struct whose fields are tagged
// as for [Decode], and described to the model by a doc tag. They may be
// strings, numbers, booleans, and slices and structs of those.
//
// The class says what a call can do. An [event.Inspection] changes nothing: it
// may run beside others, and in plan mode. After any other, vtcode looks for
// changed files. An error goes to the model as the result.
func Func[Args any](name, description string, class event.Class, run func(context.Context, Args) (string, error)) Tool {
	encoded, _ := json.Marshal(schemaOf(reflect.TypeFor[Args]())) // a schema always encodes
	return funcTool[Args]{event.ToolSpec{Name: name, Description: description, Schema: encoded}, class, run}
}

type funcTool[Args any] struct {
	spec  event.ToolSpec
	class event.Class
	run   func(context.Context, Args) (string, error)
}

func (f funcTool[Args]) Spec() event.ToolSpec { return f.spec }

func (f funcTool[Args]) Prepare(raw json.RawMessage) (Action, error) {
	var none Args
	return WithArgs(raw, none, func(args Args) (Action, error) { return f.action(raw, args), nil })
}

func (f funcTool[Args]) action(raw json.RawMessage, args Args) Action {
	effect := event.Effect{Class: f.class, Title: fmt.Sprintf("%s %.120s", f.spec.Name, plain.Line(string(raw)))}
	return Action{Effect: effect, Run: func(ctx context.Context, _ func(string)) event.Result {
		output, err := f.run(ctx, args)
		if err != nil {
			return Failure(err)
		}
		return Success(output)
	}}
}

// schema is the part of JSON Schema that every provider takes.
type schema struct {
	Type        string            `json:"type"`
	Description string            `json:"description,omitempty"`
	Items       *schema           `json:"items,omitempty"`
	Properties  map[string]schema `json:"properties,omitzero"`
	Required    []string          `json:"required,omitempty"`
}

func schemaOf(t reflect.Type) schema {
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.Pointer:
		return schemaOf(t.Elem())
	case t.Kind() == reflect.String:
		return schema{Type: "string"}
	case t.Kind() == reflect.Bool:
		return schema{Type: "boolean"}
	case zero.CanInt() || zero.CanUint():
		return schema{Type: "integer"}
	case zero.CanFloat():
		return schema{Type: "number"}
	case t.Kind() == reflect.Slice:
		return schema{Type: "array", Items: new(schemaOf(t.Elem()))}
	case t.Kind() != reflect.Struct:
		panic(fmt.Sprintf("tool: an argument cannot have the type %v", t))
	}
	object := schema{Type: "object", Properties: map[string]schema{}}
	for field := range t.Fields() {
		name, ok := argumentName(field)
		if !ok {
			continue
		}
		property := schemaOf(field.Type)
		property.Description = field.Tag.Get("doc")
		object.Properties[name] = property
		if field.Tag.Get("required") == "true" {
			object.Required = append(object.Required, name)
		}
	}
	return object
}
