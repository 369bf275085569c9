package acp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/coder/acp-go-sdk"
	"go.uber.org/goleak"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/internal/setup"
	"github.com/vtcode-go/vtcode/core/sandbox"
)

func TestMain(m *testing.M) {
	sandbox.Main()
	goleak.VerifyTestMain(m)
}

// An editor is a client of [Serve] in a scratch home, with a scripted model.
// Change it before start.
type editor struct {
	acp.Client // what vtcode never calls
	*testing.T
	core.Options
	model *agenttest.Model
	// answer picks an option's ID, and form, if set, fills in a form.
	answer func(context.Context, acp.RequestPermissionRequest) (string, error)
	form   func(acp.ElicitationSchema) map[string]acp.ElicitationContentValue

	conn *acp.ClientSideConnection
	id   acp.SessionId
	stop func()

	mu    sync.Mutex
	shown map[acp.SessionId]string // a line for each message or other update
	last  acp.MessageId
}

func newEditor(t *testing.T, replies ...string) *editor {
	t.Helper()
	t.Parallel()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	e := &editor{T: t, model: agenttest.NewModel()}
	e.Options = core.Options{
		Workspace: filepath.Join(dir, "work"), Model: e.model, Overrides: []string{"sandbox.mode=off", "agent.credential_storage_mode=file"},
		Env: []string{"HOME=" + filepath.Join(dir, "home"), "PATH=" + os.Getenv("PATH")},
	}
	e.must(errors.Join(err, os.Mkdir(e.Workspace, 0o700)))
	for _, words := range replies {
		reply, err := agenttest.Parse(strings.Split(words, "|"))
		e.must(err)
		e.model.Add(reply)
	}
	return e
}

func (e *editor) must(err error) {
	e.Helper()
	if err != nil {
		e.Fatal(err)
	}
}

func (e *editor) trusted() *editor {
	e.Env = append(e.Env, "VTCODE_TRUST_WORKSPACE=full-auto")
	return e
}

// picks has the user choose these options in turn.
func (e *editor) picks(ids ...string) *editor {
	e.answer = func(context.Context, acp.RequestPermissionRequest) (id string, _ error) {
		e.mu.Lock()
		defer e.mu.Unlock()
		id, ids = ids[0], ids[1:]
		return id, nil
	}
	return e
}

func (e *editor) start() *editor {
	agentIn, toAgent := io.Pipe()
	fromAgent, agentOut := io.Pipe()
	served := make(chan error, 1)
	go func() { served <- Serve(context.Background(), agentIn, agentOut, Config{e.Options, setup.Load}) }()
	e.shown, e.conn = map[acp.SessionId]string{}, acp.NewClientSideConnection(e, toAgent, fromAgent)
	e.conn.SetLogger(slog.New(slog.DiscardHandler))
	e.stop = sync.OnceFunc(func() { e.must(errors.Join(toAgent.Close(), <-served, agentOut.Close(), e.model.Err())) })
	e.Cleanup(e.stop)

	hello := acp.InitializeRequest{ProtocolVersion: 1}
	if e.form != nil {
		hello.ClientCapabilities.Elicitation = &acp.ElicitationCapabilities{Form: &acp.ElicitationFormCapabilities{}}
	}
	_, err := e.conn.Initialize(e.Context(), hello)
	e.must(err)
	return e
}

func (e *editor) open(servers ...acp.McpServer) acp.NewSessionResponse {
	e.Helper()
	if e.conn == nil {
		e.start()
	}
	r, err := e.conn.NewSession(e.Context(), acp.NewSessionRequest{Cwd: e.Workspace, McpServers: servers})
	e.must(err)
	e.id = r.SessionId
	return r
}

func (e *editor) send(blocks ...acp.ContentBlock) (acp.StopReason, error) {
	if e.id == "" {
		e.open()
	}
	r, err := e.conn.Prompt(e.Context(), acp.PromptRequest{SessionId: e.id, Prompt: blocks})
	return r.StopReason, err
}

func (e *editor) say(text string, want acp.StopReason) {
	e.Helper()
	got, err := e.send(acp.TextBlock(text))
	if e.must(err); got != want {
		e.Fatalf("stopped with %s, want %s, after:\n%s", got, want, e.transcript())
	}
}

func (e *editor) transcript() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return strings.ReplaceAll(e.shown[e.id], e.Workspace, "WORK") + "\n"
}

// sees checks that the transcript matches the patterns, in order.
func (e *editor) sees(patterns ...string) {
	e.Helper()
	rest := e.transcript()
	for _, pattern := range patterns {
		at := regexp.MustCompile("(?m)" + pattern).FindStringIndex(rest)
		if at == nil {
			e.Fatalf("no %s in its place in:%s", pattern, e.transcript())
		}
		rest = rest[at[1]:]
	}
}

func (e *editor) refused(err error, code int, text string) {
	e.Helper()
	if r, ok := errors.AsType[*acp.RequestError](err); !ok || r.Code != code || !strings.Contains(r.Message, text) {
		e.Errorf("error %v, want %d with %q", err, code, text)
	}
}

func (e *editor) lastSent() string {
	requests := e.model.Requests()
	return requests[len(requests)-1].LastUserText()
}

func (e *editor) record(id acp.SessionId, v any) {
	encoded, _ := json.Marshal(v)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.shown[id], e.last = fmt.Sprintf("%s\n%s", e.shown[id], encoded), ""
}

func (e *editor) SessionUpdate(_ context.Context, n acp.SessionNotification) error {
	var chunk struct {
		Kind    string        `json:"sessionUpdate"`
		ID      acp.MessageId `json:"messageId"`
		Content struct{ Text string }
	}
	encoded, _ := json.Marshal(n.Update)
	if _ = json.Unmarshal(encoded, &chunk); chunk.ID == "" {
		e.record(n.SessionId, n.Update)
		return nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if chunk.ID != e.last {
		e.shown[n.SessionId] += "\n" + strings.TrimSuffix(chunk.Kind, "_chunk") + ": "
	}
	e.shown[n.SessionId], e.last = e.shown[n.SessionId]+strings.TrimPrefix(chunk.Content.Text, "\n\n"), chunk.ID
	return nil
}

func (e *editor) RequestPermission(ctx context.Context, r acp.RequestPermissionRequest) (acp.RequestPermissionResponse, error) {
	e.record(r.SessionId, r)
	id, err := e.answer(ctx, r)
	if id == "" {
		return acp.RequestPermissionResponse{Outcome: acp.NewRequestPermissionOutcomeCancelled()}, err
	}
	return acp.RequestPermissionResponse{Outcome: acp.NewRequestPermissionOutcomeSelected(acp.PermissionOptionId(id))}, err
}

func (e *editor) CreateElicitation(_ context.Context, r acp.CreateElicitationRequest) (acp.CreateElicitationResponse, error) {
	return acp.CreateElicitationResponse{Accept: &acp.CreateElicitationAccept{Content: e.form(r.Form.RequestedSchema)}}, nil
}
