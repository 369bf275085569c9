package markup

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/repair"
)

// An invocation is a call as it was written.
type invocation struct {
	name string
	// Either json holds the arguments, or they are listed one by one.
	json      string
	arguments []argument
	// proseBefore is where the prose before the call ends.
	proseBefore int
}

type argument struct {
	name, value string
	typing      typing
}

// typing says how an argument's text is read.
type typing int

const (
	bySchema typing = iota // as JSON only if the tool wants something other than a string
	asString
	asJSON
)

// call returns the invocation as a call with no ID.
func (c invocation) call(tools []event.ToolSpec) event.Call {
	if c.json != "" {
		return event.Call{Name: c.name, Args: c.json}
	}
	var schema struct {
		Properties map[string]struct{ Type json.RawMessage }
	}
	name, _ := repair.Name(c.name, tools)
	if i := slices.IndexFunc(tools, func(t event.ToolSpec) bool { return t.Name == name }); i >= 0 {
		_ = json.Unmarshal(tools[i].Schema, &schema) // with no schema, every value is a string
	}
	args := map[string]json.RawMessage{}
	for _, a := range c.arguments {
		declared := string(schema.Properties[a.name].Type)
		isString := a.typing == asString || a.typing == bySchema && (declared == "" || strings.Contains(declared, `"string"`))
		if isString || !json.Valid([]byte(a.value)) {
			a.value = repair.Encode(a.value)
		}
		args[a.name] = json.RawMessage(a.value)
	}
	return event.Call{Name: c.name, Args: repair.Encode(args)}
}

// sameCall compares two calls by meaning.
func sameCall(a, b event.Call) bool {
	var first, second any
	return a.Name == b.Name && json.Unmarshal([]byte(a.Args), &first) == nil && json.Unmarshal([]byte(b.Args), &second) == nil &&
		reflect.DeepEqual(first, second)
}
