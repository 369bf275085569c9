package chat

import "cmp"

// detail is one of a gateway's reasoning_details, or a fragment of one.
type detail struct {
	Type      string  `json:"type"`
	Text      growing `json:"text,omitempty"`
	Summary   growing `json:"summary,omitempty"`
	Data      string  `json:"data,omitempty"`
	Signature string  `json:"signature,omitempty"`
	ID        string  `json:"id,omitempty"`
	Format    string  `json:"format,omitempty"`
	Index     int     `json:"index"`
}

// growing is a JSON string that is cheap to append to.
type growing []byte

func (g growing) MarshalText() ([]byte, error) { return g, nil }

func (g *growing) UnmarshalText(text []byte) error {
	*g = append(*g, text...)
	return nil
}

// merge adds a fragment to details. A signature covers a whole block, so its
// fragments must go back as one; encrypted blocks come whole, sometimes twice.
func merge(details []detail, next detail) []detail {
	if len(details) == 0 {
		return append(details, next)
	}
	last := &details[len(details)-1]
	afterSigned := last.Signature != "" && (len(next.Text) > 0 || next.Signature != "" && next.Signature != last.Signature)
	if next.Type != last.Type || next.Index != last.Index || next.Data != last.Data || afterSigned {
		return append(details, next)
	}
	last.Text, last.Summary = append(last.Text, next.Text...), append(last.Summary, next.Summary...)
	last.Signature, last.ID, last.Format = cmp.Or(next.Signature, last.Signature), cmp.Or(last.ID, next.ID), cmp.Or(last.Format, next.Format)
	return details
}
