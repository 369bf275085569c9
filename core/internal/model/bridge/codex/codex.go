// Package codex speaks the protocol of "codex app-server". Codex runs its own
// tools in its own sandbox, and asks only before it leaves that.
package codex

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/bridge"
	"github.com/vtcode-go/vtcode/core/llm"
)

// Stdio is the target on which vtcode talks to Codex.
const Stdio = "stdio://"

// Program describes Codex, listening on a target.
func Program(s config.CodexAppServer, host bridge.Host, listen string) bridge.Program {
	return bridge.Program{
		Name: "codex", Setting: "agent.codex_app_server.command", Host: host,
		Command: s.Command, Args: append(slices.Clone(s.Args), "--listen", listen),
		Requests: []string{commandApproval, changeApproval, toolCall},
		Timeout:  time.Duration(s.StartupTimeoutSecs) * time.Second,
		Tools:    []string{"task_tracker"}, // an approved plan is worked through in it
		Edits:    true, Independent: true, Greet: greet,
	}
}

type peer struct {
	*bridge.Child
	thread, turn string
	// told is the instructions that the thread last had.
	told string
	// items are the calls under way, which an approval may name only by ID.
	items map[string]item
}

func greet(ctx context.Context, child *bridge.Child) (bridge.Peer, error) {
	var hello struct {
		Client struct {
			Name    string `json:"name"`
			Version string `json:"version"`
		} `json:"clientInfo"`
		Capabilities struct {
			Experimental bool `json:"experimentalApi"` // without it, a client can offer no tools
		} `json:"capabilities"`
	}
	hello.Client.Name, hello.Client.Version, hello.Capabilities.Experimental = "vtcode", child.Version, true
	if err := child.Call(ctx, "initialize", hello, nil); err != nil {
		return nil, err
	}
	if err := child.Notify(ctx, "initialized"); err != nil {
		return nil, err
	}
	var login struct {
		Account            *struct{}
		RequiresOpenaiAuth bool
	}
	if err := child.Call(ctx, "account/read", struct{}{}, &login); err != nil {
		return nil, err
	}
	if login.Account == nil && login.RequiresOpenaiAuth {
		return nil, errors.New(`codex is not logged in: run "codex login"`)
	}
	return &peer{Child: child}, nil
}

func (p *peer) Ping(ctx context.Context) error { return p.Call(ctx, "account/read", struct{}{}, nil) }

// Models follows the list to its end, or to a cursor that repeats.
func (p *peer) Models(ctx context.Context) (models []llm.Info, err error) {
	var from struct {
		Cursor string `json:"cursor,omitempty"`
	}
	for seen := map[string]bool{}; !seen[from.Cursor] && err == nil; {
		var page struct {
			Data []struct {
				Model, DefaultReasoningEffort string
				SupportedReasoningEfforts     []struct{ ReasoningEffort string }
			}
			NextCursor string
		}
		err = p.Call(ctx, "model/list", from, &page)
		for _, m := range page.Data {
			info := p.Describe(m.Model)
			info.Effort = m.DefaultReasoningEffort
			for _, level := range m.SupportedReasoningEfforts {
				info.Efforts = append(info.Efforts, level.ReasoningEffort)
			}
			models = append(models, info)
		}
		seen[from.Cursor], from.Cursor = true, page.NextCursor
	}
	return models, err
}

type threadParams struct {
	ThreadID       string     `json:"threadId,omitempty"`
	LastTurnID     string     `json:"lastTurnId,omitempty"`
	ExcludeTurns   bool       `json:"excludeTurns,omitempty"`
	Ephemeral      bool       `json:"ephemeral,omitempty"`
	Tools          []toolSpec `json:"dynamicTools,omitempty"`
	Cwd            string     `json:"cwd"`
	Model          string     `json:"model,omitempty"`
	ApprovalPolicy string     `json:"approvalPolicy"`
	// Reviewer keeps Codex's own settings from having a model approve calls.
	Reviewer string    `json:"approvalsReviewer"`
	Profile  string    `json:"permissions"`
	Config   overrides `json:"config"`
}

type toolSpec struct {
	Type        string          `json:"type"`
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"inputSchema"`
}

func (p *peer) Open(ctx context.Context, thread string, job bridge.Job) (string, error) {
	switch thread {
	case "":
		params := threadParams{Ephemeral: job.Unsaved}
		for _, t := range job.Tools {
			params.Tools = append(params.Tools, toolSpec{"function", t.Name, t.Description, t.Schema})
		}
		return p.enter(ctx, "thread/start", params, job)
	case p.thread:
		return thread, nil
	}
	return p.enter(ctx, "thread/resume", threadParams{ThreadID: thread, ExcludeTurns: true}, job)
}

func (p *peer) Fork(ctx context.Context, from event.Bridged, job bridge.Job) (string, error) {
	return p.enter(ctx, "thread/fork", threadParams{ThreadID: from.Thread, LastTurnID: from.Turn, ExcludeTurns: true}, job)
}

func (p *peer) enter(ctx context.Context, method string, params threadParams, job bridge.Job) (string, error) {
	params.Cwd, params.Model, params.ApprovalPolicy, params.Reviewer = p.Workspace, job.Model, approvalPolicy(job), "user"
	params.Profile, params.Config = profileName(job), profiles(job.Reach)
	var opened struct{ Thread struct{ ID string } }
	err := p.Call(ctx, method, params, &opened)
	if err == nil && opened.Thread.ID == "" {
		err = p.Unreadable(method, errors.New("it names no thread"))
	}
	p.thread, p.turn, p.told = opened.Thread.ID, "", ""
	return p.thread, err
}

// approvalPolicy is never "untrusted", which asks about every command: one that
// is then accepted can leave the sandbox, so no rule could answer for the user.
func approvalPolicy(job bridge.Job) string {
	if job.NeverAsk {
		return "never"
	}
	return "on-request"
}

type turnParams struct {
	ThreadID       string  `json:"threadId"`
	TurnID         string  `json:"turnId,omitempty"`
	ExpectedTurnID string  `json:"expectedTurnId,omitempty"`
	Input          []input `json:"input,omitempty"`
	Effort         string  `json:"effort,omitempty"`
	ApprovalPolicy string  `json:"approvalPolicy,omitempty"`
	Profile        string  `json:"permissions,omitempty"`
}

type input struct {
	Type string `json:"type"`
	Text string `json:"text,omitempty"`
	URL  string `json:"url,omitempty"`
}

func inputs(parts []event.Part) (all []input) {
	for _, part := range parts {
		if image := part.Image; image != nil {
			all = append(all, input{Type: "image", URL: "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)})
		} else {
			all = append(all, input{Type: "text", Text: part.Text})
		}
	}
	return all
}

// Send puts new instructions in the input, since those of a thread are fixed.
func (p *peer) Send(ctx context.Context, parts []event.Part, job bridge.Job) (string, error) {
	if job.Instructions != p.told {
		parts, p.told = append([]event.Part{bridge.Notice(job.Instructions)}, parts...), job.Instructions
	}
	var started struct{ Turn struct{ ID string } }
	err := p.Call(ctx, "turn/start", turnParams{
		ThreadID: p.thread, Input: inputs(parts), Effort: job.Effort, ApprovalPolicy: approvalPolicy(job), Profile: profileName(job),
	}, &started)
	if err == nil && started.Turn.ID == "" {
		err = p.Unreadable("turn/start", errors.New("it names no turn"))
	}
	p.turn, p.items = started.Turn.ID, map[string]item{}
	return p.turn, err
}

func (p *peer) Steer(ctx context.Context, parts []event.Part, _ bool) bool {
	return p.Call(ctx, "turn/steer", turnParams{ThreadID: p.thread, ExpectedTurnID: p.turn, Input: inputs(parts)}, nil) == nil
}

func (p *peer) Interrupt(ctx context.Context) error {
	return p.Call(ctx, "turn/interrupt", turnParams{ThreadID: p.thread, TurnID: p.turn}, nil)
}
