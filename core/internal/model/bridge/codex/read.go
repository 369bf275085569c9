package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/bridge"
)

// The requests that Codex makes.
const (
	commandApproval = "item/commandExecution/requestApproval"
	changeApproval  = "item/fileChange/requestApproval"
	toolCall        = "item/tool/call"
)

// params has the fields of every message that is read.
type params struct {
	ThreadID, TurnID, ItemID string
	Delta, Stdin             string
	Item                     json.RawMessage
	Turn                     struct {
		ID, Status string
		Error      struct{ Message string }
	}
	TokenUsage struct {
		Last struct{ InputTokens, CachedInputTokens, CacheWriteInputTokens, OutputTokens, ReasoningOutputTokens int64 }
	}
	WillRetry              bool
	Error                  struct{ Message, AdditionalDetails string }
	Reason, Command, Cwd   string
	NetworkApprovalContext struct{ Host string }
	Tool                   string
	Arguments              json.RawMessage
}

func (p *peer) Read(ctx context.Context, m bridge.Message) (bridge.Event, error) {
	read := p.reader(m)
	if read == nil {
		return nil, nil
	}
	var n params
	if err := json.Unmarshal(m.Params, &n); err != nil {
		return nil, p.Unreadable(m.Method, err)
	}
	switch {
	case n.ThreadID == p.thread && cmp.Or(n.TurnID, n.Turn.ID) == p.turn:
		return read(n)
	case m.Method == toolCall:
		return nil, p.answer(ctx, m, bridge.NoTool(n.Tool))
	case m.Method == commandApproval || m.Method == changeApproval:
		return nil, p.decide(ctx, m, "decline") // a subagent's, which would wait for ever
	}
	return nil, nil
}

// reader returns the function that reads a kind of message, or nil if it is of no interest.
func (p *peer) reader(m bridge.Message) func(params) (bridge.Event, error) {
	plain := func(read func(params) bridge.Event) func(params) (bridge.Event, error) {
		return func(n params) (bridge.Event, error) { return read(n), nil }
	}
	switch m.Method {
	case "item/agentMessage/delta", "item/reasoning/summaryTextDelta":
		return plain(func(n params) bridge.Event {
			return bridge.Streamed{Text: n.Delta, Reasoning: strings.Contains(m.Method, "reasoning")}
		})
	case "item/commandExecution/outputDelta":
		return plain(func(n params) bridge.Event { return bridge.Printed{ID: n.ItemID, Text: n.Delta} })
	case "item/started", "item/completed":
		return func(n params) (bridge.Event, error) { return p.readItem(n.Item, m.Method == "item/completed") }
	case commandApproval, changeApproval:
		return plain(func(n params) bridge.Event { return p.asked(m, n) })
	case toolCall:
		return plain(func(n params) bridge.Event {
			answer := func(ctx context.Context, result event.Result) error { return p.answer(ctx, m, result) }
			return bridge.Hosted{Call: event.Call{Name: n.Tool, Args: string(n.Arguments)}, Answer: answer}
		})
	case "thread/tokenUsage/updated":
		return plain(used)
	case "error":
		return plain(retried)
	case "turn/completed":
		return plain(ended)
	}
	return nil
}

func retried(n params) bridge.Event {
	if !n.WillRetry { // the turn's end gives the cause
		return nil
	}
	return bridge.Retrying{Cause: cmp.Or(n.Error.AdditionalDetails, n.Error.Message)}
}

func used(n params) bridge.Event {
	u := n.TokenUsage.Last
	return bridge.Used{
		Input: u.InputTokens, CachedInput: u.CachedInputTokens, CacheCreation: u.CacheWriteInputTokens,
		Output: u.OutputTokens, Reasoning: u.ReasoningOutputTokens,
	}
}

func ended(n params) bridge.Event {
	if n.Turn.Status == "completed" {
		return bridge.Ended{}
	}
	cause := cmp.Or(n.Turn.Error.Message, "the turn ended as "+n.Turn.Status)
	if strings.Contains(cause, "401 Unauthorized") {
		cause += `; run "codex login"`
	}
	return bridge.Ended{Err: fmt.Errorf("codex: %s", cause)}
}

// asked reads an approval request. Whatever is accepted runs beyond Codex's
// sandbox, so it is an escalation. It is accepted only once, since vtcode
// remembers the session's approvals and its rules must see each call.
func (p *peer) asked(m bridge.Message, n params) bridge.Asked {
	it := p.items[n.ItemID]
	it.ID, it.Type = n.ItemID, fileChange
	if m.Method == commandApproval {
		it.Type, it.Command, it.Cwd = commandExecution, cmp.Or(n.Command, it.Command), cmp.Or(n.Cwd, it.Cwd)
	}
	own := it.own(p.Workspace)
	own.Effect.Escalate, own.Effect.Host = cmp.Or(n.Reason, "Codex gave no reason"), n.NetworkApprovalContext.Host
	return bridge.Asked{Own: own, Answer: func(ctx context.Context, refusal string) error {
		if refusal == "" {
			return p.decide(ctx, m, "accept")
		}
		p.Steer(ctx, []event.Part{bridge.Notice(refusal)}, true) // a decision has no room for a reason
		return p.decide(ctx, m, "decline")
	}}
}

func (p *peer) decide(ctx context.Context, m bridge.Message, decision string) error {
	return p.Reply(ctx, m, struct {
		Decision string `json:"decision"`
	}{decision})
}

func (p *peer) answer(ctx context.Context, m bridge.Message, result event.Result) error {
	return p.Reply(ctx, m, struct {
		Content []input `json:"contentItems"`
		Success bool    `json:"success"`
	}{[]input{{Type: "inputText", Text: result.Text()}}, !result.Failed()})
}
