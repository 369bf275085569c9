package gemini

import (
	"encoding/json"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/wire"
)

type chunk struct {
	Candidates []struct {
		Content content `json:"content"`
		Finish  string  `json:"finishReason"`
	} `json:"candidates"`
	Feedback struct {
		BlockReason string `json:"blockReason"`
	} `json:"promptFeedback"`
	Usage struct {
		Prompt   int64 `json:"promptTokenCount"`
		Cached   int64 `json:"cachedContentTokenCount"`
		Output   int64 `json:"candidatesTokenCount"`
		Thoughts int64 `json:"thoughtsTokenCount"`
	} `json:"usageMetadata"`
	Error wire.Loose `json:"error"`
}

type decoder struct {
	*wire.Draft
	// open is the unsigned text or thought that more of the same extends.
	open *wire.Part
}

func (format) Decoder(d *wire.Draft) wire.Decoder { return &decoder{Draft: d} }

func (d *decoder) Decode(data []byte) (wire.Progress, error) {
	var c chunk
	if err := json.Unmarshal(data, &c); err != nil {
		return 0, err
	}
	if c.Error != "" {
		return 0, wire.ParseFailure(data)
	}
	if u := c.Usage; u.Prompt > 0 {
		d.Usage = event.Usage{Input: u.Prompt, CachedInput: u.Cached, Output: u.Output + u.Thoughts, Reasoning: u.Thoughts}
	}
	if c.Feedback.BlockReason != "" {
		d.Stop = event.StopRefusal
		return wire.Complete, nil
	}
	if len(c.Candidates) == 0 {
		return wire.Ping, nil
	}
	for _, p := range c.Candidates[0].Content.Parts {
		d.add(p)
	}
	switch finish := c.Candidates[0].Finish; finish {
	case "", "FINISH_REASON_UNSPECIFIED":
		return wire.More, nil
	case "STOP":
	case "MAX_TOKENS", "CONTINUATION":
		d.Stop = event.StopLength
	case "SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "LANGUAGE", "ESCALATION", "PUP_LIMITED_DISABLED",
		"MODEL_ARMOR", "IMAGE_SAFETY", "IMAGE_PROHIBITED_CONTENT", "IMAGE_RECITATION":
		d.Stop = event.StopRefusal
	default:
		// These are slips such as a malformed call, which another try may avoid.
		return 0, wire.Ended(finish)
	}
	return wire.Complete, nil
}

// Whole reads one chunk, or the list of them that a server sends without events.
func (d *decoder) Whole(data []byte) (reached wire.Progress, err error) {
	var chunks []json.RawMessage
	if json.Unmarshal(data, &chunks) != nil {
		chunks = []json.RawMessage{data}
	}
	for _, c := range chunks {
		progress, err := d.Decode(c)
		if err != nil {
			return 0, err
		}
		reached = max(reached, progress)
	}
	return reached, nil
}

// add takes in a part. A signed one must go back as it came, so it is never
// joined to its neighbours.
func (d *decoder) add(p part) {
	kind, body := event.PartText, ""
	if p.Text != nil {
		body = *p.Text
	}
	if p.Call != nil {
		kind, body = event.PartCall, string(p.Call.Args)
	} else if p.Thought {
		kind = event.PartReasoning
	}
	alone := p.Call != nil || p.Signature != ""
	if alone || d.open == nil || d.open.Kind != kind {
		d.open = d.Add(kind)
	}
	d.Write(d.open, body)
	if p.Call != nil {
		d.open.Call = event.Call{ID: p.Call.ID, Name: p.Call.Name}
	}
	if p.Signature != "" {
		d.open.Wire = p.Signature
		d.Show(event.PartOpaque, p.Signature)
	}
	if alone {
		d.open = nil
	}
}
