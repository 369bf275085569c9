package messages

import (
	"cmp"
	"encoding/json"
	"errors"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/wire"
)

type streamEvent struct {
	Type  string `json:"type"`
	Index int    `json:"index"`
	Block *block `json:"content_block"`
	Delta struct {
		Text      string `json:"text"`
		Thinking  string `json:"thinking"`
		JSON      string `json:"partial_json"`
		Signature string `json:"signature"`
		stop
	} `json:"delta"`
	Message struct {
		Usage usage `json:"usage"`
	} `json:"message"`
	Usage usage      `json:"usage"`
	Error wire.Loose `json:"error"`
}

type stop struct {
	Reason  string `json:"stop_reason"`
	Details struct {
		Category, Explanation wire.Loose
	} `json:"stop_details"`
}

type usage struct {
	Fresh   int64 `json:"input_tokens"`
	Read    int64 `json:"cache_read_input_tokens"`
	Written int64 `json:"cache_creation_input_tokens"`
	Output  int64 `json:"output_tokens"`
}

func (u usage) total() event.Usage {
	return event.Usage{Input: u.Fresh + u.Read + u.Written, CachedInput: u.Read, CacheCreation: u.Written, Output: u.Output}
}

// An openBlock is a block that has started. Its Part is nil if it is of no use.
type openBlock struct {
	*wire.Part
	seal
	// input stands if no delta brings another.
	input json.RawMessage
	// search is set for a step of the provider's tool search.
	search *block
}

type decoder struct {
	*wire.Draft
	blocks   map[int]*openBlock
	usage    usage
	finished bool
}

func (format) Decoder(d *wire.Draft) wire.Decoder {
	return &decoder{Draft: d, blocks: map[int]*openBlock{}}
}

func (d *decoder) Decode(data []byte) (wire.Progress, error) {
	var ev streamEvent
	if err := json.Unmarshal(data, &ev); err != nil {
		return 0, err
	}
	if ev.Error != "" {
		return 0, wire.ParseFailure(data)
	}
	switch ev.Type {
	case "message_start":
		d.count(ev.Message.Usage)
	case "content_block_start":
		return wire.More, d.start(&ev)
	case "content_block_delta":
		return wire.More, d.extend(&ev)
	case "content_block_stop":
	case "message_delta":
		d.count(ev.Usage)
		return d.finish(ev.Delta.stop)
	case "message_stop":
		if !d.finished {
			d.closeBlocks()
		}
		return wire.Done, nil
	default:
		return wire.Ping, nil
	}
	return wire.More, nil
}

func (d *decoder) Whole(data []byte) (wire.Progress, error) {
	var m struct {
		stop
		Content []*block
		Usage   usage
	}
	if err := json.Unmarshal(data, &m); err != nil || m.Content == nil {
		return wire.Ping, err
	}
	for i, b := range m.Content {
		if err := d.start(&streamEvent{Index: i, Block: b}); err != nil {
			return 0, err
		}
	}
	d.count(m.Usage)
	m.Reason = cmp.Or(m.Reason, "end_turn")
	return d.finish(m.stop)
}

func (d *decoder) start(ev *streamEvent) error {
	if ev.Block == nil || d.blocks[ev.Index] != nil {
		return errors.New("a block is missing or starts twice")
	}
	b := &openBlock{seal: ev.Block.seal}
	d.blocks[ev.Index] = b
	switch ev.Block.Type {
	case "text":
		b.Part = d.Add(event.PartText)
		d.Write(b.Part, ev.Block.Text)
	case "thinking":
		b.Part = d.Add(event.PartReasoning)
		if ev.Block.Thinking != nil {
			d.Write(b.Part, *ev.Block.Thinking)
		}
	case "redacted_thinking":
		b.Part = d.Add(event.PartOpaque)
	case "tool_use":
		b.Part, b.input = d.Add(event.PartCall), ev.Block.Input
		b.Call = event.Call{ID: ev.Block.ID, Name: ev.Block.Name}
	case "server_tool_use", "tool_search_tool_result":
		b.Part, b.search = d.Add(event.PartOpaque), ev.Block
	}
	return nil
}

func (d *decoder) extend(ev *streamEvent) error {
	b := d.blocks[ev.Index]
	if b == nil {
		return errors.New("a delta belongs to no block")
	}
	if b.Part != nil {
		d.Write(b.Part, ev.Delta.Text+ev.Delta.Thinking+ev.Delta.JSON)
		d.Show(event.PartOpaque, ev.Delta.Signature)
		b.Signature += ev.Delta.Signature
	}
	return nil
}

// count takes in usage, which is cumulative and may leave out what has not changed.
func (d *decoder) count(u usage) {
	was := d.usage
	u = usage{cmp.Or(u.Fresh, was.Fresh), cmp.Or(u.Read, was.Read), cmp.Or(u.Written, was.Written), cmp.Or(u.Output, was.Output)}
	d.usage, d.Usage = u, u.total()
}

func (d *decoder) finish(s stop) (wire.Progress, error) {
	switch s.Reason {
	case "":
		return wire.More, nil
	case "server_timeout", "schema_enforcement_failed":
		return 0, wire.Ended(s.Reason)
	// A paused reply is unfinished too, and must not pass for an answer.
	case "max_tokens", "model_context_window_exceeded", "pause_turn":
		d.Stop = event.StopLength
	case "refusal":
		d.Stop, d.StopDetail = event.StopRefusal, string(cmp.Or(s.Details.Explanation, s.Details.Category))
	}
	d.closeBlocks()
	return wire.Complete, nil
}

func (d *decoder) closeBlocks() {
	answered := map[string]bool{}
	for _, b := range d.blocks {
		if b.search != nil && b.search.CallID != "" {
			answered[b.search.CallID] = true
		}
	}
	for _, b := range d.blocks {
		switch {
		case b.Part == nil:
		case b.search != nil:
			if b.Body.Len() > 0 && json.Valid([]byte(b.Body.String())) {
				b.search.Input = json.RawMessage(b.Body.String())
			}
			// The provider refuses a search that comes back without its result.
			b.Body.Reset()
			if answered[cmp.Or(b.search.CallID, b.search.ID)] {
				b.Wire = b.search
			}
		case b.Kind == event.PartCall && b.Body.Len() == 0:
			b.Body.Write(b.input)
		// Thinking without a seal gets no Wire data, and so is never sent back.
		case b.seal != seal{} && (b.Kind == event.PartReasoning || b.Kind == event.PartOpaque):
			b.Wire = b.seal
		}
	}
	d.finished = true
}
