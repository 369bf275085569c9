package wire

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
)

// A Draft is a reply that is still arriving.
type Draft struct {
	// Stop is [event.StopEnd] if left empty.
	Stop event.Stop
	// StopDetail is the provider's explanation of a refusal.
	StopDetail string
	Usage      event.Usage
	Cost       float64
	// ID is what a later request can call the reply, if the provider stores it.
	ID string
	// Limit is the request's output limit, or 0.
	Limit int

	parts []*Part
	emit  func(event.Delta)
	size  int // roughly the bytes held
}

// A Part is a part of a [Draft].
type Part struct {
	Kind event.PartKind
	// Call leaves out the arguments, which are the part's Body.
	Call event.Call
	Body strings.Builder
	// Wire, unless nil, becomes the Wire data when the reply ends.
	Wire any
}

// partOverhead makes a flood of empty parts count towards a reply's size.
const partOverhead = 256

// Add appends an empty part.
func (d *Draft) Add(kind event.PartKind) *Part {
	p := &Part{Kind: kind}
	d.parts = append(d.parts, p)
	d.size += partOverhead
	return p
}

// Write extends a part's body and shows the addition.
func (d *Draft) Write(p *Part, text string) {
	p.Body.WriteString(text)
	d.Show(p.Kind, text)
}

// Show counts text towards the reply's size and, if it is for people to read,
// passes it on at once.
func (d *Draft) Show(kind event.PartKind, text string) {
	d.size += len(text)
	if text != "" && (kind == event.PartText || kind == event.PartReasoning) {
		d.emit(event.Delta{Reasoning: kind == event.PartReasoning, Text: text})
	}
}

// ShowAll passes on the parts of a reply that had no deltas.
func (d *Draft) ShowAll() {
	for _, p := range d.parts {
		d.Show(p.Kind, p.Body.String())
	}
}

func (d *Draft) reply() (event.Reply, error) {
	reply := event.Reply{Stop: cmp.Or(d.Stop, event.StopEnd), Usage: event.Usage{}.Add(d.Usage), Cost: d.Cost, StopDetail: d.StopDetail}
	for _, p := range d.parts {
		part := event.Part{Kind: p.Kind, Call: p.Call}
		if p.Wire != nil {
			// Marshal's output is compact and escaped, so writing it to the log
			// and reading it back changes no byte.
			var err error
			if part.Wire, err = json.Marshal(p.Wire); err != nil {
				return event.Reply{}, err
			}
		}
		switch {
		case p.Kind == event.PartCall && p.Call.Name == "":
			return event.Reply{}, errors.New("a call has no name")
		case p.Kind == event.PartCall:
			part.Call.Args = p.Body.String()
		case p.Body.Len() == 0 && p.Wire == nil:
			continue
		default:
			part.Text = p.Body.String()
		}
		reply.Parts = append(reply.Parts, part)
	}
	return reply, nil
}
