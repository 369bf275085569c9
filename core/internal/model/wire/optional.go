package wire

import (
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
)

// These stand for whole abilities among the fields that a provider has refused.
const (
	imagesField = "images"
	toolsField  = "tools"
)

// Sends reports whether an optional field goes in the request, which it does
// unless the provider has refused it. A format asks only where it has a value,
// and gives the name that a refusal would.
func (c *Config) Sends(field string) bool {
	if c.refuses(field) {
		return false
	}
	if !slices.Contains(c.sentFields, field) {
		c.sentFields = append(c.sentFields, field)
	}
	return true
}

// Optional returns the value of an optional field, or nothing if it is not to be sent.
func Optional[T comparable](c *Config, field string, value T) T {
	var none T
	if value == none || !c.Sends(field) {
		return none
	}
	return value
}

// Defers reports whether the provider is to search among these tools itself.
func (c *Config) Defers(tools []event.ToolSpec) bool {
	return c.SearchesTools && slices.ContainsFunc(tools, func(t event.ToolSpec) bool { return t.Deferred }) && c.Sends(deferField)
}

const deferField = "defer_loading"

func (c *Config) refuses(field string) bool { return slices.Contains(c.leftOut.Fields, field) }

func (c *Config) leavesOut(key string) bool {
	_, found := slices.BinarySearch(c.leftOut.Parts, key)
	return found
}

// toolsAsText reports whether tools, calls and results all go as plain text.
func (c *Config) toolsAsText() bool { return c.TextTools || c.refuses(toolsField) }
