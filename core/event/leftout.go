package event

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// LeftOut is what a provider has refused, and requests to that model go without.
type LeftOut struct {
	// Fields are optional fields of a request.
	Fields []string `json:"fields,omitempty"`
	// Tools are the names of tools whose declarations were refused.
	Tools []string `json:"tools,omitempty"`
	// Parts identify images, texts, calls and results of the conversation.
	Parts []string `json:"parts,omitempty"`
	// MaxOutput, unless 0, is the highest output limit that is taken.
	MaxOutput int `json:"max_output,omitempty"`
}

// IsZero reports whether nothing is left out.
func (l LeftOut) IsZero() bool { return len(l.Fields)+len(l.Tools)+len(l.Parts)+l.MaxOutput == 0 }

// With returns all that l and more leave out. It changes neither.
func (l LeftOut) With(more LeftOut) LeftOut {
	union := func(a, b []string) []string { return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b)))) }
	return LeftOut{union(l.Fields, more.Fields), union(l.Tools, more.Tools), union(l.Parts, more.Parts), cmp.Or(more.MaxOutput, l.MaxOutput)}
}

// String lists what is left out, for the user.
func (l LeftOut) String() string {
	things := slices.Clone(l.Fields)
	for _, name := range l.Tools {
		things = append(things, "the tool "+name)
	}
	if len(l.Parts) > 0 {
		things = append(things, fmt.Sprintf("%d of the conversation's images or other parts", len(l.Parts)))
	}
	if l.MaxOutput > 0 {
		things = append(things, fmt.Sprintf("output beyond %d tokens", l.MaxOutput))
	}
	return strings.Join(things, ", ")
}
