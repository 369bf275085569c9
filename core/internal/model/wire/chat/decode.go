package chat

import (
	"cmp"
	"encoding/json"
	"errors"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/wire"
)

type chunk struct {
	Choices []struct {
		Delta  delta       `json:"delta"`
		Finish string      `json:"finish_reason"`
		Usage  *wire.Usage `json:"usage"`
		Error  wire.Loose  `json:"error"`
	} `json:"choices"`
	Usage *wire.Usage `json:"usage"`
	Groq  struct {
		Usage *wire.Usage `json:"usage"`
		Error string      `json:"error"`
	} `json:"x_groq"`
	Error wire.Loose `json:"error"`
}

type delta struct {
	// Content is text, or from Mistral a list of pieces.
	Content          content     `json:"content"`
	Refusal          string      `json:"refusal"`
	Reasoning        string      `json:"reasoning"`
	ReasoningContent string      `json:"reasoning_content"`
	Details          []detail    `json:"reasoning_details"`
	Calls            []callDelta `json:"tool_calls"`
}

type content struct{ text, thinking string }

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, &c.text)
	}
	var pieces []piece
	err := json.Unmarshal(data, &pieces)
	for _, p := range pieces {
		c.text += p.Text
		for _, inner := range p.Thinking {
			c.thinking += inner.Text
		}
	}
	return err
}

type decoder struct {
	*wire.Draft
	text, reasoning *wire.Part
	thought         thought[[]detail]
	calls           []indexedCall
	finished        bool
}

func (format) Decoder(d *wire.Draft) wire.Decoder {
	return &decoder{Draft: d, reasoning: d.Add(event.PartReasoning), text: d.Add(event.PartText)}
}

func (d *decoder) Decode(data []byte) (wire.Progress, error) {
	if string(data) == "[DONE]" {
		if !d.finished {
			return 0, errors.New("it ended with no finish reason")
		}
		return wire.Done, nil
	}
	var c chunk
	if err := json.Unmarshal(data, &c); err != nil {
		return 0, err
	}
	if c.Error != "" {
		return 0, wire.ParseFailure(data)
	}
	if c.Groq.Error != "" {
		return 0, wire.Ended(c.Groq.Error)
	}
	cmp.Or(c.Usage, c.Groq.Usage).Record(d.Draft)
	if len(c.Choices) == 0 {
		return wire.Ping, nil
	}
	choice := &c.Choices[0]
	if choice.Error != "" {
		return 0, wire.ParseFailure([]byte(choice.Error))
	}
	choice.Usage.Record(d.Draft)
	d.add(&choice.Delta)

	switch choice.Finish {
	case "":
		return wire.More, nil
	case "error", "network_error", "insufficient_system_resource", "abort":
		return 0, wire.Ended(choice.Finish)
	case "length", "model_length", "model_context_window_exceeded":
		d.Stop = event.StopLength
	case "content_filter", "sensitive":
		d.Stop = event.StopRefusal
	}
	d.finished = true
	return wire.Complete, nil
}

func (d *decoder) add(delta *delta) {
	switch {
	case delta.ReasoningContent != "":
		d.think(inReasoningContent, delta.ReasoningContent)
	case delta.Reasoning != "":
		d.think(inReasoning, delta.Reasoning)
	case delta.Content.thinking != "":
		d.think(inContent, delta.Content.thinking)
	}
	for _, next := range delta.Details {
		d.Show(event.PartOpaque, string(next.Text)+string(next.Summary)+next.Data)
		d.thought.Details = merge(d.thought.Details, next)
		d.reasoning.Wire = &d.thought
	}
	if delta.Refusal != "" {
		d.Stop = event.StopRefusal
	}
	d.Write(d.text, delta.Content.text+delta.Refusal)
	for _, c := range delta.Calls {
		d.addCall(c)
	}
}

func (d *decoder) think(field, text string) {
	d.thought.Field, d.reasoning.Wire = field, &d.thought
	d.Write(d.reasoning, text)
}
