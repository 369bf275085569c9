package event

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// UserMessage is something that the user said, with its attachments.
type UserMessage struct {
	Text   string  `json:"text"`
	Images []Image `json:"images,omitempty"`
	// Attachments are as they were when the message was sent.
	Attachments []Attachment `json:"attachments,omitempty"`
	// Commands are those that a skill or custom command has run before the model answers.
	Commands []string `json:"commands,omitempty"`
	// QueueID is set if the message waited, and is the same in its [MessageQueued].
	// A page's message always has one.
	QueueID string `json:"queue_id,omitempty"`
	// Origin is set if a paired web page sent the message. It is then only text
	// for the model, and answers nothing on the user's behalf.
	Origin string `json:"origin,omitempty"`
}

// Attachment is a file that goes with a message.
type Attachment struct {
	Path string `json:"path"`
	Text string `json:"text"`
	// Editor marks the file that was active in the user's editor.
	Editor bool `json:"editor,omitempty"`
}

// Full returns the message's text with its attachments, as the model reads it.
func (m UserMessage) Full() string {
	var text strings.Builder
	text.WriteString(m.Text)
	for _, a := range m.Attachments {
		fmt.Fprintf(&text, "\n\n<file path=%q>\n%s\n</file>", a.Path, strings.TrimRight(a.Text, "\n"))
	}
	return text.String()
}

// MessageWithdrawn takes back a [MessageQueued].
type MessageWithdrawn struct {
	QueueID string `json:"queue_id"`
}

// MessageQueued holds a message that came during a turn, until a
// [UserMessage] delivers it.
type MessageQueued struct {
	Message UserMessage `json:"message"`
	// Steer delivers the message after the current batch, not after the turn.
	Steer bool `json:"steer,omitempty"`
}

// QueuedCommand starts the QueueID of a line that is a command, not a message.
const QueuedCommand = "command_"

// IsCommand reports whether the line is a command that waits for the session to be idle.
func (q MessageQueued) IsCommand() bool { return strings.HasPrefix(q.Message.QueueID, QueuedCommand) }

// Notice is a message from vtcode to the model.
type Notice struct {
	// Rule names the policy that sent the notice, which is how that policy
	// recognises it on replay.
	Rule string `json:"rule"`
	// Text is empty where the rule only asks for another request.
	Text string `json:"text,omitempty"`
	// Advice says that the model's next step does not depend on the notice, so
	// a runtime may hold it back where delivering it would cost a request.
	Advice bool `json:"advice,omitempty"`
}

// Image is a picture, or a PDF, in a message or a result.
type Image struct {
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

// MediaPDF is the media type of a PDF.
const MediaPDF = "application/pdf"

// IsPDF reports whether it is a PDF.
func (i Image) IsPDF() bool { return i.MediaType == MediaPDF }

// TokenBudget estimates what fills the request that is about to be sent.
type TokenBudget struct {
	SystemPrompt   int `json:"system_prompt_tokens"`
	ToolSchemas    int `json:"tool_schema_tokens"`
	MessageHistory int `json:"message_history_tokens"`
	OnWireTools    int `json:"on_wire_tools"`

	// These add up to MessageHistory. Summary is what a compaction left in
	// place of older messages, and User includes notices.
	Summary int `json:"summary_tokens,omitempty"`
	User    int `json:"user_tokens"`
	Replies int `json:"reply_tokens"`
	Results int `json:"result_tokens"`
	// Messages counts the messages.
	Messages int `json:"messages"`

	// Total is [TokenBudget.Estimate], raised to agree with what the provider
	// last counted. Window is the model's, or a smaller one that was learnt.
	Total  int `json:"total_tokens"`
	Window int `json:"window"`
}

// Estimate returns the sum of the parts.
func (b TokenBudget) Estimate() int { return b.SystemPrompt + b.ToolSchemas + b.MessageHistory }

// Delta is a piece of a reply that is still streaming. It is delivered but not
// stored: the [Reply] that follows holds the whole text.
type Delta struct {
	Reasoning bool
	Text      string
}

// AttemptFailed says that a request failed and will be sent again after Wait.
// The deltas of the failed attempt are void.
type AttemptFailed struct {
	Cause   string        `json:"cause"`
	Attempt int           `json:"attempt"`
	Retries int           `json:"retries"`
	Wait    time.Duration `json:"wait_ns"`
}

// Count numbers the retry, as in "3 of 5". Those of an outage go on past Retries.
func (a AttemptFailed) Count() string {
	if a.Attempt > a.Retries {
		return strconv.Itoa(a.Attempt)
	}
	return fmt.Sprintf("%d of %d", a.Attempt, a.Retries)
}

// ReasoningDropped says that the provider refused the stored reasoning, which
// is left out of every later request.
type ReasoningDropped struct{}

// Reply is one whole response of the model.
type Reply struct {
	Source Source `json:"source"`
	Parts  []Part `json:"parts,omitempty"`
	Stop   Stop   `json:"stop"`
	Usage  Usage  `json:"usage"`
	// Hidden is a stretch of the text that the user sees in another form, if at
	// all, such as a plan.
	Hidden string `json:"hidden,omitempty"`
	// FailedCall says that the reply has no call, but text that looks like one.
	FailedCall bool `json:"failed_call,omitempty"`
	// StopDetail is the provider's explanation of a refusal, if it gave one.
	StopDetail string `json:"stop_detail,omitempty"`
	// LeftOut is what this request newly had to go without.
	LeftOut LeftOut `json:"left_out,omitzero"`
	// Cost is in US dollars, and 0 where the price is unknown.
	Cost float64 `json:"cost_usd,omitempty"`
}

// Stop is why a reply ended.
type Stop string

// The reasons for a reply to end.
const (
	StopEnd     Stop = "end"     // the model finished, with or without calls
	StopLength  Stop = "length"  // the output limit or the window cut it off
	StopRefusal Stop = "refusal" // the provider or the model declined
)

// PartKind says which fields of a [Part] are set.
type PartKind string

// The kinds of part.
const (
	PartText      PartKind = "text"
	PartReasoning PartKind = "reasoning" // Text is the readable part, and may be empty
	PartCall      PartKind = "call"
	PartImage     PartKind = "image"
	PartOpaque    PartKind = "opaque" // only Wire is set
)

// Part is one block of a message.
type Part struct {
	Kind  PartKind `json:"kind"`
	Text  string   `json:"text,omitempty"`
	Call  Call     `json:"call,omitzero"`
	Image *Image   `json:"image,omitempty"`
	// Wire is what the reply's wire format needs back with this part, such as
	// a signature. Only that format reads it, and it is never shown.
	Wire json.RawMessage `json:"wire,omitempty"`
}

// Text returns what the reply says.
func (r Reply) Text() string { return r.joined(PartText) }

// Shown returns the text that a front end shows.
func (r Reply) Shown() string { return strings.Replace(r.Text(), r.Hidden, "", 1) }

// Reasoning returns the reasoning that the provider made readable.
func (r Reply) Reasoning() string { return r.joined(PartReasoning) }

func (r Reply) joined(kind PartKind) string {
	var texts []string
	for _, p := range r.Parts {
		if p.Kind == kind {
			texts = append(texts, p.Text)
		}
	}
	return strings.Join(texts, "")
}

// Calls returns the reply's tool calls in order.
func (r Reply) Calls() []Call {
	var calls []Call
	for _, p := range r.Parts {
		if p.Kind == PartCall {
			calls = append(calls, p.Call)
		}
	}
	return calls
}

// Empty reports whether the reply has neither visible text nor a call.
func (r Reply) Empty() bool {
	return strings.TrimSpace(r.Text()) == "" && len(r.Calls()) == 0
}

// Spent is the cost of a request that is not part of the conversation.
type Spent struct {
	// Purpose says what the request was for.
	Purpose string  `json:"purpose"`
	Usage   Usage   `json:"usage"`
	Cost    float64 `json:"cost_usd,omitempty"`
}

// Spending returns the tokens and dollars that a record adds to the session's
// totals, which for most records is nothing.
func Spending(r Record) (Usage, float64) {
	switch r := r.(type) {
	case Reply:
		return r.Usage, r.Cost
	case Spent:
		return r.Usage, r.Cost
	}
	return Usage{}, 0
}

// Usage counts tokens. Input includes CachedInput and CacheCreation, and
// Output includes Reasoning.
type Usage struct {
	Input         int64 `json:"input_tokens"`
	CachedInput   int64 `json:"cached_input_tokens"`
	CacheCreation int64 `json:"cache_creation_tokens"`
	Output        int64 `json:"output_tokens"`
	Reasoning     int64 `json:"reasoning_output_tokens"`
}

// Add returns the sum of u and v. A count stops at the largest int64, and a
// negative one adds nothing.
func (u Usage) Add(v Usage) Usage {
	add := func(a, b int64) int64 { return a + min(max(b, 0), math.MaxInt64-a) }
	return Usage{
		add(u.Input, v.Input), add(u.CachedInput, v.CachedInput), add(u.CacheCreation, v.CacheCreation),
		add(u.Output, v.Output), add(u.Reasoning, v.Reasoning),
	}
}
