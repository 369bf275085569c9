package responses

import (
	"encoding/json"
	"errors"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/wire"
)

type streamEvent struct {
	Type         string          `json:"type"`
	Delta        wire.Loose      `json:"delta"`
	SummaryIndex int             `json:"summary_index"`
	Item         json.RawMessage `json:"item"`
	Response     response        `json:"response"`
	Error        wire.Loose      `json:"error"`
}

type response struct {
	ID         wire.Loose        `json:"id"`
	Store      wire.Loose        `json:"store"`
	Status     string            `json:"status"`
	Output     []json.RawMessage `json:"output"`
	Usage      *wire.Usage       `json:"usage"`
	Error      wire.Loose        `json:"error"`
	Incomplete struct {
		Reason string `json:"reason"`
	} `json:"incomplete_details"`
}

type outputItem struct {
	item
	Summary   []piece `json:"summary"`
	Encrypted string  `json:"encrypted_content"`
}

// paragraph separates the parts of a summary.
const paragraph = "\n\n"

// A decoder only shows deltas. It builds the reply from finished items, because
// servers differ in how a delta names the item that it belongs to.
type decoder struct {
	*wire.Draft
	started  int
	finished []json.RawMessage
}

func (format) Decoder(d *wire.Draft) wire.Decoder { return &decoder{Draft: d} }

func (d *decoder) Decode(data []byte) (wire.Progress, error) {
	var ev streamEvent
	if err := json.Unmarshal(data, &ev); err != nil {
		return 0, err
	}
	if ev.Type == "error" || ev.Error != "" {
		return 0, wire.ParseFailure(data)
	}
	switch ev.Type {
	case "", "ping", "keepalive", "response.in_progress":
		return wire.Ping, nil
	case "response.output_text.delta", "response.refusal.delta":
		d.Show(event.PartText, string(ev.Delta))
	case "response.reasoning_summary_text.delta":
		d.Show(event.PartReasoning, string(ev.Delta))
	case "response.reasoning_summary_part.added":
		if ev.SummaryIndex > 0 {
			d.Show(event.PartReasoning, paragraph)
		}
	case "response.output_item.added":
		d.started++
	case "response.output_item.done":
		d.finished = append(d.finished, ev.Item)
		d.Show(event.PartOpaque, string(ev.Item))
	case "response.completed", "response.incomplete", "response.failed":
		return wire.Done, d.finish(ev.Type, &ev.Response)
	default:
		d.Show(event.PartOpaque, string(ev.Delta))
	}
	return wire.More, nil
}

func (d *decoder) Whole(data []byte) (wire.Progress, error) {
	var r response
	if err := json.Unmarshal(data, &r); err != nil || r.Output == nil {
		return wire.Ping, err
	}
	err := d.finish("", &r)
	d.ShowAll()
	return wire.Done, err
}

func (d *decoder) finish(how string, r *response) error {
	r.Usage.Record(d.Draft)
	if r.Store != "false" {
		d.ID = string(r.ID)
	}
	if len(r.Output) > len(d.finished) {
		d.finished = r.Output
	}
	switch {
	case r.Error != "":
		return wire.ParseFailure([]byte(r.Error))
	case how == "response.failed" || r.Status == "failed":
		return wire.Ended("a failure")
	case r.Incomplete.Reason == "content_filter":
		d.Stop = event.StopRefusal
	// llama-server calls a reply complete even where the limit cut it off.
	case how == "response.incomplete" || r.Status == "incomplete" || d.Limit > 0 && d.Usage.Output == int64(d.Limit):
		d.Stop = event.StopLength
	case len(d.finished) < d.started:
		return errors.New("an item was never finished")
	}
	for _, raw := range d.finished {
		if err := d.add(raw); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) add(raw json.RawMessage) error {
	var it outputItem
	err := json.Unmarshal(raw, &it)
	switch it.Type {
	case "reasoning":
		d.addReasoning(&it, raw)
	case "message":
		p := d.labelled(event.PartText, it.label)
		for _, piece := range it.Content {
			p.Body.WriteString(piece.Text + piece.Refusal)
			if piece.Refusal != "" {
				d.Stop = event.StopRefusal
			}
		}
	case "function_call", "custom_tool_call":
		p := d.labelled(event.PartCall, it.label)
		p.Call = event.Call{ID: it.CallID, Name: it.Name, Freeform: it.Input != nil}
		if p.Call.Freeform {
			args, _ := json.Marshal(freeform{*it.Input})
			it.Arguments = string(args)
		}
		p.Body.WriteString(it.Arguments)
	case "":
		return errors.New("an item has no type")
	default:
		// The provider ran this tool itself, and its fields are its own business.
		d.Add(event.PartOpaque).Wire = raw
		return nil
	}
	return err
}

// addReasoning keeps the item only if it is encrypted: any other refers to
// something that the provider was told not to store.
func (d *decoder) addReasoning(it *outputItem, raw json.RawMessage) {
	p := d.Add(event.PartReasoning)
	for i, piece := range it.Summary {
		if i > 0 {
			p.Body.WriteString(paragraph)
		}
		p.Body.WriteString(piece.Text)
	}
	if it.Encrypted != "" {
		p.Wire = raw
	}
}

func (d *decoder) labelled(kind event.PartKind, l label) *wire.Part {
	p := d.Add(kind)
	if l != (label{}) {
		p.Wire = l
	}
	return p
}
