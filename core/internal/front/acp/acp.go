// Package acp is the front end for editors: it serves sessions over the Agent
// Client Protocol, version 1.
package acp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync"

	"github.com/coder/acp-go-sdk"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/internal/setup"
	"github.com/vtcode-go/vtcode/core/internal/system/crash"
)

// The protocol's error codes.
const (
	codeParse          = -32700
	codeInvalidRequest = -32600
	codeInvalidParams  = -32602
	codeInternal       = -32603
	codeAuthRequired   = -32000
	codeNotFound       = -32002
)

// Config says how sessions are made.
type Config struct {
	// Options are those of every session. The editor chooses the workspace.
	Options core.Options
	// Load takes the place of [setup.Load]. It is called once at a time.
	Load func(core.Options) (*setup.Setup, error)
}

// Serve speaks the protocol until in or ctx ends, and then closes every session.
func Serve(ctx context.Context, in io.Reader, out io.Writer, c Config) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ctx = crash.WithHandler(ctx, func(err *crash.Error) { stop(err) })

	c.Options.Interactive = true
	w := newWire(out, stop)
	a := &agent{Config: c, ctx: ctx, wire: w, sessions: map[acp.SessionId]*session{}}
	a.conn = acp.NewAgentSideConnection(a, w, w.sound)
	a.conn.SetLogger(slog.New(slog.DiscardHandler)) // it would quote whole messages on stderr
	go func() {
		defer crash.Recover(ctx)
		<-a.conn.Done()
		w.sound.Close()
	}()

	err := errors.Join(w.carry(ctx, in), a.closeAll())
	w.unanswered.Wait()
	return err
}

// agent answers the editor's requests, each on a goroutine of its own.
type agent struct {
	Config
	ctx  context.Context // ends when serving does
	conn *acp.AgentSideConnection
	wire *wire

	// changing is held while a session opens or closes.
	changing sync.Mutex
	closed   bool

	mu       sync.Mutex
	sessions map[acp.SessionId]*session
	forms    bool // the editor can show a form
}

func (a *agent) Initialize(_ context.Context, r acp.InitializeRequest) (acp.InitializeResponse, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.forms = r.ClientCapabilities.Elicitation != nil && r.ClientCapabilities.Elicitation.Form != nil
	return acp.InitializeResponse{
		ProtocolVersion: 1,
		AuthMethods:     authMethods(r.ClientCapabilities),
		AgentInfo:       &acp.Implementation{Name: "vtcode", Version: a.Options.Version},
		AgentCapabilities: acp.AgentCapabilities{
			LoadSession:        true,
			PromptCapabilities: acp.PromptCapabilities{Image: true, EmbeddedContext: true},
			McpCapabilities:    acp.McpCapabilities{Http: true, Sse: true},
			SessionCapabilities: acp.SessionCapabilities{
				AdditionalDirectories: &acp.SessionAdditionalDirectoriesCapabilities{},
				Close:                 &acp.SessionCloseCapabilities{},
				List:                  &acp.SessionListCapabilities{},
				Resume:                &acp.SessionResumeCapabilities{},
			},
		},
	}, nil
}

func (a *agent) Prompt(ctx context.Context, r acp.PromptRequest) (acp.PromptResponse, error) {
	s, err := a.session(r.SessionId)
	if err != nil {
		return acp.PromptResponse{}, err
	}
	reason, err := s.prompt(ctx, r.Prompt)
	return acp.PromptResponse{StopReason: reason}, err
}

// Cancel stops work that no prompt waits for. The connection has already ended
// the context of one that does.
func (a *agent) Cancel(_ context.Context, r acp.CancelNotification) error {
	s, err := a.session(r.SessionId)
	if err != nil {
		return err
	}
	return s.Submit(core.Cancel{})
}

func (a *agent) SetSessionMode(_ context.Context, r acp.SetSessionModeRequest) (acp.SetSessionModeResponse, error) {
	s, err := a.session(r.SessionId)
	if err == nil {
		err = s.setMode(r.ModeId)
	}
	return acp.SetSessionModeResponse{}, err
}

func (a *agent) session(id acp.SessionId) (*session, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if s := a.sessions[id]; s != nil {
		return s, nil
	}
	return nil, failure(codeNotFound, fmt.Errorf("the session %.80q is not open; load it, or start a new one", id))
}

// failure puts an error's text in the message, which is what editors show.
func failure(code int, err error) error {
	if err == nil {
		return nil
	}
	return acp.NewRequestError(code, err.Error(), nil)
}

// The SDK wants these methods, though Initialize offers none of them.

func (*agent) Logout(context.Context, acp.LogoutRequest) (acp.LogoutResponse, error) {
	return acp.LogoutResponse{}, acp.NewMethodNotFound(acp.AgentMethodLogout)
}

func (*agent) DeleteSession(context.Context, acp.DeleteSessionRequest) (acp.DeleteSessionResponse, error) {
	return acp.DeleteSessionResponse{}, acp.NewMethodNotFound(acp.AgentMethodSessionDelete)
}
