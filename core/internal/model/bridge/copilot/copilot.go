// Package copilot speaks the headless protocol of the Copilot CLI. Copilot
// drives the model, and hands its commands and edits to vtcode's tools.
package copilot

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/bridge"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/llm"
)

// readers are those of Copilot's own tools that change nothing.
var readers = []string{"view", "glob", "grep"}

const logIn = `run "copilot login"`

// Program describes Copilot.
func Program(s config.Copilot, host bridge.Host) bridge.Program {
	return bridge.Program{
		Name: "copilot", Setting: "auth.copilot.command", Host: host, Framed: true, Unset: []string{"COPILOT_ALLOW_ALL"},
		Command: s.Command, Args: []string{"--headless", "--stdio", "--no-auto-update", "--no-custom-instructions", "--disable-builtin-mcps"},
		Timeout: time.Duration(s.StartupTimeoutSecs) * time.Second,
		Tools:   s.VtcodeToolAllowlist,
		Edits:   slices.ContainsFunc(s.AvailableTools, func(name string) bool { return !slices.Contains(readers, name) }),
		Greet: func(ctx context.Context, child *bridge.Child) (bridge.Peer, error) {
			p := &peer{Child: child, available: s.AvailableTools}
			return p, p.greet(ctx)
		},
	}
}

type peer struct {
	*bridge.Child
	available []string
	// session is as it was last opened.
	session sessionParams
	// calls are Copilot's own that are under way.
	calls   map[string]*call
	failure error
}

func (p *peer) greet(ctx context.Context) error {
	if err := p.Call(ctx, "connect", struct{}{}, nil); err != nil || p.ownServer().BaseURL != "" {
		return err
	}
	var login struct{ IsAuthenticated bool }
	err := p.Call(ctx, "auth.getStatus", struct{}{}, &login)
	if err == nil && !login.IsAuthenticated {
		err = errors.New("copilot is not logged in: " + logIn)
	}
	return err
}

type server struct {
	BaseURL string `json:"baseUrl"`
	Type    string `json:"type,omitempty"`
	WireAPI string `json:"wireApi,omitempty"`
	APIKey  string `json:"apiKey,omitempty"`
}

// ownServer returns the one that the user has set Copilot up with, which needs
// no login. Run headless, Copilot does not read these variables itself.
func (p *peer) ownServer() server {
	get := func(name string) string { return p.Getenv("COPILOT_PROVIDER_" + name) }
	if get("BASE_URL") == "" {
		return server{}
	}
	return server{get("BASE_URL"), get("TYPE"), get("WIRE_API"), get("API_KEY")}
}

func (p *peer) Ping(ctx context.Context) error { return p.Call(ctx, "ping", struct{}{}, nil) }

func (p *peer) Models(ctx context.Context) (models []llm.Info, err error) {
	var list struct {
		Models []struct {
			ID, DefaultReasoningEffort string
			SupportedReasoningEfforts  []string
		}
	}
	err = p.Call(ctx, "models.list", struct{}{}, &list)
	for _, m := range list.Models {
		info := p.Describe(m.ID)
		info.Efforts, info.Effort = m.SupportedReasoningEfforts, m.DefaultReasoningEffort
		models = append(models, info)
	}
	return models, err
}

type sessionParams struct {
	ID     string `json:"sessionId,omitempty"`
	Client string `json:"clientName"`
	Dir    string `json:"workingDirectory"`
	Model  string `json:"model,omitempty"`
	Effort string `json:"reasoningEffort,omitempty"`
	Server server `json:"provider,omitzero"`
	System struct {
		Mode    string `json:"mode"`
		Content string `json:"content"`
	} `json:"systemMessage"`
	Tools             []toolSpec `json:"tools,omitempty"`
	Available         []string   `json:"availableTools"`
	Streaming         bool       `json:"streaming"`
	RequestPermission bool       `json:"requestPermission"`
	// Spool stays off, since vtcode has already bounded its tools' output.
	Spool struct {
		Enabled bool `json:"enabled"`
	} `json:"largeOutput"`
	// These stay off so that a workspace's files cannot have Copilot run anything.
	Discovery bool `json:"enableConfigDiscovery"`
	FileHooks bool `json:"enableFileHooks"`
}

type toolSpec struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"parameters"`
	Overrides   bool            `json:"overridesBuiltInTool"`
	// Unasked is set because vtcode's pipeline does the asking.
	Unasked bool `json:"skipPermission"`
}

// Open also resumes the current session when the job has changed, which is how
// Copilot takes new tools and instructions.
func (p *peer) Open(ctx context.Context, id string, job bridge.Job) (string, error) {
	s := sessionParams{
		ID: id, Client: "vtcode", Dir: p.Workspace, Model: cmp.Or(job.Model, p.Getenv("COPILOT_MODEL")), Effort: job.Effort,
		Server: p.ownServer(), Available: []string{}, Streaming: true, RequestPermission: true,
	}
	s.System.Mode, s.System.Content = "append", job.Instructions
	if !job.AnswerOnly {
		s.Available = append(s.Available, p.available...)
		s.System.Content += "\n\n" + prompts.Text("copilot_brief")
	}
	for _, t := range job.Tools {
		s.Tools, s.Available = append(s.Tools, toolSpec{t.Name, t.Description, t.Schema, true, true}), append(s.Available, t.Name)
	}
	method := "session.resume"
	if id == "" {
		method = "session.create"
	} else if reflect.DeepEqual(s, p.session) {
		return id, nil
	}
	var err error
	s.ID, err = p.sessionFrom(ctx, method, s)
	p.session = s
	return s.ID, err
}

func (p *peer) Fork(ctx context.Context, from event.Bridged, _ bridge.Job) (string, error) {
	return p.sessionFrom(ctx, "sessions.fork", request{Session: from.Thread})
}

func (p *peer) sessionFrom(ctx context.Context, method string, params any) (string, error) {
	var opened struct{ SessionID string }
	err := p.Call(ctx, method, params, &opened)
	if err == nil && opened.SessionID == "" {
		err = p.Unreadable(method, errors.New("it names no session"))
	}
	return opened.SessionID, err
}

// request has the fields of every request about an open session.
type request struct {
	Session     string  `json:"sessionId"`
	Prompt      *string `json:"prompt,omitempty"`
	Attachments []blob  `json:"attachments,omitempty"`
	Mode        string  `json:"mode,omitempty"`
	RequestID   string  `json:"requestId,omitempty"`
	Result      outcome `json:"result,omitzero"`
}

type blob struct {
	Type      string `json:"type"`
	MediaType string `json:"mimeType"`
	Data      []byte `json:"data"`
}

// outcome is a tool's result, or a decision on a permission.
type outcome struct {
	Text     string `json:"textResultForLlm,omitempty"`
	Images   []blob `json:"binaryResultsForLlm,omitempty"`
	Type     string `json:"resultType,omitempty"`
	Kind     string `json:"kind,omitempty"`
	Feedback string `json:"feedback,omitempty"`
}

func (p *peer) send(ctx context.Context, input []event.Part, mode string) error {
	r := request{Session: p.session.ID, Prompt: new(bridge.Text(input)), Mode: mode}
	for _, part := range input {
		if image := part.Image; image != nil {
			r.Attachments = append(r.Attachments, blob{"blob", image.MediaType, image.Data})
		}
	}
	return p.Call(ctx, "session.send", r, nil)
}

func (p *peer) Send(ctx context.Context, input []event.Part, _ bridge.Job) (string, error) {
	p.calls, p.failure = map[string]*call{}, nil
	return "", p.send(ctx, input, "enqueue")
}

// Steer waits for a call that holds Copilot up, since a message that came just
// after the end would start a turn that nobody follows.
func (p *peer) Steer(ctx context.Context, input []event.Part, waiting bool) bool {
	return waiting && p.send(ctx, input, "immediate") == nil
}

func (p *peer) Interrupt(ctx context.Context) error {
	return p.Call(ctx, "session.abort", request{Session: p.session.ID}, nil)
}
