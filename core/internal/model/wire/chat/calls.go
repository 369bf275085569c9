package chat

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/wire"
)

// callDelta is a fragment of a call. Servers leave out its index, give every
// call the same one, leave out its ID, repeat its ID and name throughout, give
// each fragment an ID of its own, or send all the arguments so far each time.
type callDelta struct {
	call
	Index int `json:"index"`
}

type indexedCall struct {
	*wire.Part
	index int
}

func (d *decoder) addCall(c callDelta) {
	name, args := c.Function.Name, string(c.Function.Arguments)
	p := d.continued(c)
	// A second object never extends a whole one.
	if p != nil && strings.HasPrefix(strings.TrimSpace(args), "{") && whole(p) {
		switch p.Body.String() {
		case args:
			args = ""
		case "{}":
			p.Body.Reset()
		default:
			p, name = nil, cmp.Or(name, p.Call.Name)
		}
	}
	if p == nil {
		if c.ID == "" && name == "" && args == "" {
			return
		}
		p = d.Add(event.PartCall)
		d.calls = append(d.calls, indexedCall{p, c.Index})
	}
	p.Call.ID, p.Call.Name = cmp.Or(p.Call.ID, c.ID), cmp.Or(p.Call.Name, name)
	if len(c.Extra) > 0 && string(c.Extra) != "null" {
		p.Wire = c.Extra
	}
	if sofar := p.Body.String(); sofar != "" && strings.HasPrefix(args, sofar) {
		d.replaced[p] = cmp.Or(d.replaced[p], sofar)
		args = args[len(sofar):]
	}
	d.Write(p, args)
}

// settleCalls restores the start of arguments such as {"a":{"a":1}}, whose second
// fragment only looked like a repeat of the first.
func (d *decoder) settleCalls() {
	for p, start := range d.replaced {
		if args := start + p.Body.String(); !whole(p) && json.Valid([]byte(args)) {
			p.Body.Reset()
			p.Body.WriteString(args)
		}
	}
}

// continued returns the call that c belongs to, or nil if it starts one.
func (d *decoder) continued(c callDelta) *wire.Part {
	name := c.Function.Name
	var latest *wire.Part
	for _, known := range slices.Backward(d.calls) {
		if known.index != c.Index {
			continue
		}
		if c.ID != "" && c.ID == known.Call.ID && (name == "" || known.Call.Name == "" || name == known.Call.Name) {
			return known.Part
		}
		latest = cmp.Or(latest, known.Part)
	}
	switch {
	case latest == nil && c.ID == "" && name == "" && len(d.calls) > 0:
		return d.calls[len(d.calls)-1].Part
	case latest == nil:
		return nil
	case c.ID != "" && latest.Call.ID != "" && (name != "" || c.Function.Arguments == "" || whole(latest)):
		return nil
	case name != "" && latest.Call.Name != "" && (name != latest.Call.Name || whole(latest)):
		return nil
	}
	return latest
}

// whole reports whether a call's arguments are a finished object.
func whole(p *wire.Part) bool {
	args := strings.TrimSpace(p.Body.String())
	return strings.HasSuffix(args, "}") && json.Valid([]byte(args))
}
