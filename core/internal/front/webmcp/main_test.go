package webmcp_test

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"regexp"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
	"github.com/vtcode-go/vtcode/core/sandbox"
	"github.com/vtcode-go/vtcode/core/tool"
)

const (
	home, other = "http://localhost:5173", "https://app.example"
	testKey     = "sk-test-4f9a0c77d1e2"
)

func TestMain(m *testing.M) {
	sandbox.Main()
	os.Exit(m.Run())
}

// scratch returns the options of an untrusted workspace, with a home of its own.
func scratch(t *testing.T, tree testtree.Tree) core.Options {
	return core.Options{
		Workspace: string(tree.Make(t)),
		Env:       []string{"HOME=" + t.TempDir(), "TMPDIR=" + t.TempDir(), "PATH=" + os.Getenv("PATH"), "OPENAI_API_KEY=" + testKey},
	}
}

func files(t *testing.T, o core.Options) testtree.Tree {
	return testtree.Read(t, tool.Workspace(o.Workspace))
}

// A terminal is the user's side of an interactive session.
type terminal struct {
	*testing.T
	*core.Session
	options core.Options
	model   *agenttest.Model
	entries chan event.Entry
}

func newTerminal(t *testing.T, tree testtree.Tree, replies ...agenttest.Reply) *terminal {
	u := &terminal{T: t, options: scratch(t, tree), model: agenttest.NewModel(replies...), entries: make(chan event.Entry, 4096)}
	u.options.Interactive, u.options.Model, u.options.Overrides = true, u.model, []string{"sandbox.mode=off", "permissions.deny=[\"read_file(vault/**)\"]"}
	var err error
	u.Session, err = core.Open(t.Context(), u.options)
	testtree.Must(t, err)
	t.Cleanup(func() { _, _ = u.Close() })
	go func() {
		defer close(u.entries)
		for e := range u.Events(t.Context(), 0) {
			u.entries <- e
		}
	}()
	return u
}

func (u *terminal) submit(in core.Input) {
	u.Helper()
	testtree.Must(u, u.Submit(in))
}

// shown waits until the terminal is sent a record of type R.
func shown[R event.Record](u *terminal) (r R) {
	u.Helper()
	for e := range u.entries {
		if r, ok := e.Record.(R); ok {
			return r
		}
	}
	u.Fatalf("no %T came", r)
	return r
}

// idle waits until the session has nothing left to do.
func (u *terminal) idle() {
	_, err := u.Session.Run(u.Context(), core.Typed{Text: "/status"})
	testtree.Must(u, err)
}

// invited waits for the next code.
func (u *terminal) invited() (i invitation) {
	for i.code == "" {
		i = readInvitation(shown[event.Note](u).Text)
	}
	u.idle()
	return i
}

func (u *terminal) invite(origin string) invitation {
	u.submit(core.Typed{Text: "/webmcp pair " + origin})
	return u.invited()
}

// hold returns a reply that closes began, and then waits to be cancelled.
func hold(began chan struct{}) agenttest.Reply {
	return agenttest.Reply{Text: "Late.", Hook: func(ctx context.Context) { close(began); <-ctx.Done() }}
}

type invitation struct{ url, origin, code string }

func readInvitation(text string) invitation {
	if m := regexp.MustCompile(`URL +(\S+)\nOrigin +(\S+)\nCode +(\S+)`).FindStringSubmatch(text); m != nil {
		return invitation{m[1], m[2], m[3]}
	}
	return invitation{}
}

func (i invitation) dial(t *testing.T) (*websocket.Conn, error) {
	socket, _, err := websocket.Dial(t.Context(), i.url, &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {i.origin}}}) //nolint:bodyclose // Dial does
	return socket, err
}

func (i invitation) pair(t *testing.T) *page {
	t.Helper()
	socket, err := i.dial(t)
	testtree.Must(t, err)
	t.Cleanup(func() { _ = socket.CloseNow() })
	socket.SetReadLimit(-1)
	p := &page{T: t, socket: socket}
	p.token = p.want("", "pair", fields{"code": i.code})["token"].(string)
	return p
}

type fields = map[string]any

type page struct {
	*testing.T
	socket *websocket.Conn
	token  string
	// events holds those that have come, as they were sent.
	events []string
}

type frame struct {
	Type    string
	Payload fields
	Error   struct{ Code, Message string }
}

func (p *page) read() (f frame) {
	p.Helper()
	_, data, err := p.socket.Read(p.Context())
	testtree.Must(p, err)
	testtree.Must(p, json.Unmarshal(data, &f))
	if f.Type == "event" {
		p.events = append(p.events, string(data))
	}
	return f
}

// want makes a request that must fail with a code, or with none succeed.
func (p *page) want(code, kind string, with fields) fields {
	p.Helper()
	r := fields{"type": kind, "request_id": "1", "token": p.token}
	maps.Copy(r, with)
	testtree.Must(p, wsjson.Write(p.Context(), p.socket, r))
	f := p.read()
	for f.Type == "event" {
		f = p.read()
	}
	if f.Error.Code != code {
		p.Fatalf("%s %v: got %+v, want the code %q", kind, with, f, code)
	}
	return f.Payload
}

// sees waits for an event that matches a pattern.
func (p *page) sees(pattern string) {
	p.Helper()
	for i := 0; ; i++ {
		if i == len(p.events) {
			p.read()
		}
		if regexp.MustCompile(pattern).MatchString(p.events[i]) {
			return
		}
	}
}

// propose returns the ID of a proposal to give a file new content.
func (p *page) propose(path, content string) any {
	p.Helper()
	digest := p.want("", "workspace.read_file", fields{"path": path})["digest"]
	return p.want("", "patch.propose", fields{"changes": []fields{{"path": path, "base_digest": digest, "content": content}}})["proposal_id"]
}

func (p *page) ask(prompt string) string {
	p.Helper()
	return p.want("", "turn.request", fields{"prompt": prompt})["turn_id"].(string)
}

func (p *page) dismissed() {
	p.Helper()
	var err error
	for err == nil {
		_, _, err = p.socket.Read(p.Context())
	}
	if websocket.CloseStatus(err) != websocket.StatusGoingAway {
		p.Errorf("got %v", err)
	}
}
