package export

import (
	"iter"

	"github.com/vtcode-go/vtcode/core/event"
)

// OpenResponses is a session as the body of an Open Responses request that would carry it on.
type OpenResponses struct {
	Model        string          `json:"model"`
	Instructions string          `json:"instructions"`
	Tools        []responsesTool `json:"tools,omitempty"`
	Input        []responsesItem `json:"input"`
}

type (
	responsesTool struct {
		Type string `json:"type"`
		function
	}
	responsesItem struct {
		Type      string          `json:"type"`
		Role      string          `json:"role,omitempty"`
		Content   string          `json:"content,omitempty"`
		Summary   []responsesText `json:"summary,omitempty"`
		CallID    string          `json:"call_id,omitempty"`
		Name      string          `json:"name,omitempty"`
		Arguments string          `json:"arguments,omitempty"`
		Output    string          `json:"output,omitempty"`
	}
	responsesText struct {
		Type string `json:"type"`
		Text string `json:"text"`
	}
)

// ToOpenResponses returns a log's conversation, without the turns that were undone.
func ToOpenResponses(entries iter.Seq[event.Entry]) OpenResponses {
	c := conversationOf(entries)
	o := OpenResponses{Model: c.segment.Source.Model, Instructions: c.segment.System, Input: []responsesItem{}}
	for _, spec := range c.segment.Tools {
		o.Tools = append(o.Tools, responsesTool{"function", function{spec.Name, spec.Description, spec.Schema}})
	}
	for _, e := range c.entries {
		switch r := e.Record.(type) {
		case event.UserMessage:
			o.say("user", r.Full())
		case event.Notice:
			o.say("developer", r.Text)
		case event.Reply:
			o.addReply(r, c)
		}
	}
	return o
}

func (o *OpenResponses) say(role, text string) {
	if text != "" {
		o.Input = append(o.Input, responsesItem{Type: "message", Role: role, Content: text})
	}
}

func (o *OpenResponses) addReply(r event.Reply, c conversation) {
	if reasoning := r.Reasoning(); reasoning != "" {
		o.Input = append(o.Input, responsesItem{Type: "reasoning", Summary: []responsesText{{"summary_text", reasoning}}})
	}
	o.say("assistant", r.Text())
	for _, call := range r.Calls() {
		o.Input = append(o.Input, responsesItem{Type: "function_call", CallID: call.ID, Name: call.Name, Arguments: string(asObject(call.Args))})
	}
	for _, call := range r.Calls() {
		o.Input = append(o.Input, responsesItem{Type: "function_call_output", CallID: call.ID, Output: c.result(call)})
	}
}
