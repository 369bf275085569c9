package copilot

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/bridge"
	"github.com/vtcode-go/vtcode/core/tool"
)

// data has the fields of every session event that is read.
type data struct {
	DeltaContent, Content, ReasoningText string

	InputTokens, OutputTokens, CacheReadTokens, CacheWriteTokens, ReasoningTokens int64

	RequestID, ToolCallID, ToolName, PartialOutput string
	Arguments                                      json.RawMessage
	PermissionRequest                              permission
	ResolvedByHook, Success, Aborted               bool
	Result                                         struct{ Content string }
	Error                                          struct{ Message string }

	ErrorType, Message string
}

type permission struct {
	Kind, ToolCallID, Intention          string
	Path, FileName, FullCommandText, URL string
	ResolvedWorkingDirectory, ServerName string
}

// A call is one of Copilot's own, with its output so far.
type call struct {
	bridge.Own
	printed string
}

func (p *peer) Read(_ context.Context, m bridge.Message) (bridge.Event, error) {
	if m.Method != "session.event" {
		return nil, nil
	}
	var n struct {
		SessionID string
		Event     struct {
			Type, AgentID string
			Data          json.RawMessage
		}
	}
	if err := json.Unmarshal(m.Params, &n); err != nil {
		return nil, p.Unreadable(m.Method, err)
	}
	read := p.reader(n.Event.Type)
	// A subagent's calls count like any other, but its words are not the answer.
	if aside := n.Event.AgentID != "" && !strings.Contains(n.Event.Type, "tool.") && n.Event.Type != "permission.requested"; aside || read == nil || n.SessionID != p.session.ID {
		return nil, nil
	}
	var d data
	if err := json.Unmarshal(n.Event.Data, &d); err != nil {
		return nil, p.Unreadable(n.Event.Type, err)
	}
	return read(d), nil
}

// reader returns the function that reads a type of event, or nil if it is of no interest.
func (p *peer) reader(kind string) func(data) bridge.Event {
	switch kind {
	case "assistant.message_delta", "assistant.reasoning_delta":
		return func(d data) bridge.Event {
			return bridge.Streamed{Text: d.DeltaContent, Reasoning: kind == "assistant.reasoning_delta"}
		}
	case "assistant.message":
		return func(d data) bridge.Event { return bridge.Said{Text: d.Content, Reasoning: d.ReasoningText} }
	case "assistant.usage":
		return func(d data) bridge.Event {
			return bridge.Used{Input: d.InputTokens, CachedInput: d.CacheReadTokens, CacheCreation: d.CacheWriteTokens, Output: d.OutputTokens, Reasoning: d.ReasoningTokens}
		}
	case "external_tool.requested":
		return p.hosted
	case "permission.requested":
		return p.asked
	case "tool.execution_start":
		return p.started
	case "tool.execution_partial_result":
		return p.printed
	case "tool.execution_complete":
		return p.finished
	case "session.error":
		return p.failed
	case "session.idle":
		return p.idle
	}
	return nil
}

func (p *peer) hosted(d data) bridge.Event {
	delete(p.calls, d.ToolCallID)
	return bridge.Hosted{Call: event.Call{Name: d.ToolName, Args: string(d.Arguments)}, Answer: func(ctx context.Context, result event.Result) error {
		o := outcome{Text: result.Text(), Type: "success"}
		if result.Failed() {
			o.Type = "failure"
		}
		for _, image := range result.Images {
			o.Images = append(o.Images, blob{"image", image.MediaType, image.Data})
		}
		return p.Call(ctx, "session.tools.handlePendingToolCall", request{Session: p.session.ID, RequestID: d.RequestID, Result: o}, nil)
	}}
}

// started only notes a call, since a request for permission may follow.
func (p *peer) started(d data) bridge.Event {
	effect := event.Effect{Class: event.Inspection, Title: d.ToolName}
	if slices.Contains(p.available, d.ToolName) && !slices.Contains(readers, d.ToolName) {
		effect.Class = event.Mutation
	}
	p.calls[d.ToolCallID] = &call{Own: bridge.Own{Call: event.Call{ID: d.ToolCallID, Name: d.ToolName, Args: string(d.Arguments)}, Effect: effect}}
	return nil
}

func (p *peer) asked(d data) bridge.Event {
	if d.ResolvedByHook {
		return nil
	}
	c := p.calls[d.PermissionRequest.ToolCallID]
	if c == nil {
		c = &call{Own: bridge.Own{Call: event.Call{ID: d.RequestID, Name: cmp.Or(d.PermissionRequest.Kind, "permission")}}}
	}
	c.Effect = d.PermissionRequest.effect(tool.Workspace(p.Workspace), c.Call.Name)
	return bridge.Asked{Own: c.Own, Answer: func(ctx context.Context, refusal string) error {
		o := outcome{Kind: "approve-once"}
		if refusal != "" {
			o = outcome{Kind: "reject", Feedback: refusal}
		}
		return p.Call(ctx, "session.permissions.handlePendingPermissionRequest", request{Session: p.session.ID, RequestID: d.RequestID, Result: o}, nil)
	}}
}

// effect says what a permission is for. What the rules cannot judge by a path
// or a host is an escalation, as Copilot's tools run in no sandbox.
func (r permission) effect(ws tool.Workspace, name string) (e event.Effect) {
	address, err := url.Parse(r.URL)
	switch {
	case r.Kind == "read" && r.Path != "":
		verb := "Read"
		if name == "glob" || name == "grep" {
			verb = "Search"
		}
		return event.Effect{Class: event.Inspection, Title: bridge.Title(verb, ws.Show(ws.Abs(r.Path))), Reads: []string{ws.Resolve(r.Path)}, Search: verb != "Read"}
	case r.Kind == "write" && r.FileName != "":
		return event.Effect{Class: event.Mutation, Title: bridge.Title("Edit", ws.Show(ws.Abs(r.FileName))), Writes: []string{ws.Resolve(r.FileName)}}
	case r.Kind == "url" && err == nil && address.Hostname() != "":
		return event.Effect{Class: event.Inspection, Title: bridge.Title("Fetch", r.URL), Host: address.Hostname()}
	case r.Kind == "shell":
		e = bridge.Command("", r.FullCommandText, cmp.Or(r.ResolvedWorkingDirectory, string(ws))).Effect
	default:
		e = event.Effect{Class: event.Mutation, Title: bridge.Title("Call", r.ServerName+" "+name)}
	}
	e.Escalate = cmp.Or(r.Intention, "Copilot runs it itself")
	return e
}

// printed passes on what is new, as each event has all the output so far.
func (p *peer) printed(d data) bridge.Event {
	c := p.calls[d.ToolCallID]
	if c == nil {
		return nil
	}
	fresh := strings.TrimPrefix(d.PartialOutput, c.printed)
	c.printed = d.PartialOutput
	return bridge.Printed{ID: d.ToolCallID, Text: fresh}
}

func (p *peer) finished(d data) bridge.Event {
	c := p.calls[d.ToolCallID]
	if c == nil {
		return nil
	}
	delete(p.calls, d.ToolCallID)
	result := tool.Success(d.Result.Content)
	switch {
	case d.Success:
	case !slices.Contains(p.session.Available, c.Call.Name):
		result = bridge.NoTool(c.Call.Name)
	default:
		result = tool.Failure(errors.New(d.Error.Message))
	}
	return bridge.Finished{Own: c.Own, Result: result}
}

// failed keeps an error for the end of the turn, which follows.
func (p *peer) failed(d data) bridge.Event {
	if d.ErrorType == "authentication" {
		d.Message += "; " + logIn
	}
	p.failure = errors.New("copilot: " + d.Message)
	return nil
}

func (p *peer) idle(d data) bridge.Event {
	if d.Aborted && p.failure == nil {
		return bridge.Ended{Err: errors.New("copilot: the turn was aborted")}
	}
	return bridge.Ended{Err: p.failure}
}
