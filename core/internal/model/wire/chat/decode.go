package chat

import (
	"cmp"
	"encoding/json"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/wire"
)

type chunk struct {
	Choices []struct {
		Delta delta `json:"delta"`
		// Message takes the place of Delta where the reply is not streamed.
		Message *delta      `json:"message"`
		Finish  string      `json:"finish_reason"`
		Usage   *wire.Usage `json:"usage"`
		Error   wire.Loose  `json:"error"`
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
	// replaced holds the start of a call's arguments that a fragment seemed to repeat.
	replaced map[*wire.Part]string
	// streamed says that a delta has had something in it.
	streamed bool
}

func (format) Decoder(d *wire.Draft) wire.Decoder {
	return &decoder{Draft: d, replaced: map[*wire.Part]string{}, reasoning: d.Add(event.PartReasoning), text: d.Add(event.PartText)}
}

func (d *decoder) Decode(data []byte) (wire.Progress, error) {
	if string(data) == "[DONE]" {
		d.settleCalls()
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
	if choice.Message != nil && !d.streamed {
		for i := range choice.Message.Calls {
			choice.Message.Calls[i].Index = i
		}
		choice.Delta = *choice.Message
	}
	d.add(&choice.Delta)
	d.streamed = d.text.Body.Len()+d.reasoning.Body.Len()+len(d.calls) > 0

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
	d.settleCalls()
	return wire.Complete, nil
}

func (d *decoder) Whole(data []byte) (wire.Progress, error) {
	progress, err := d.Decode(data)
	if progress == wire.More { // It has no finish reason.
		progress = wire.Complete
	}
	return progress, err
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
