package webmcp

import (
	"context"
	"encoding/json"
	"maps"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
	"github.com/vtcode-go/vtcode/core/internal/tools/permit"
	"github.com/vtcode-go/vtcode/core/tool"
)

const (
	home, other = "http://localhost:5173", "https://app.example"
	testKey     = "sk-test-4f9a0c77d1e2"
)

// A pipes is a listener in memory, which a test's own clock can run.
type pipes chan net.Conn

func (p pipes) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 7000} }
func (p pipes) Close() error   { close(p); return nil }

func (p pipes) Accept() (net.Conn, error) {
	if c, ok := <-p; ok {
		return c, nil
	}
	return nil, net.ErrClosed
}

func (p pipes) dial(context.Context, string, string) (net.Conn, error) {
	near, far := net.Pipe()
	p <- far
	return near, nil
}

// A site is a server whose pages may act. A check prints its own script, unless
// that is "hang".
type site struct {
	*testing.T
	*Server
	root  tool.Workspace
	rules config.Permissions
	pipes pipes
}

func newSite(t *testing.T, tree testtree.Tree) *site {
	s := &site{T: t, root: tree.Make(t), pipes: make(pipes)}
	s.Server = newServer(t.Context(), Config{
		Root: s.root, OnPair: func(string) {},
		Rules: func() (*permit.Policy, secret.Mask, error) {
			p, err := permit.New(permit.Config{Workspace: s.root, Rules: s.rules, Auto: true, Unattended: true, ConfigFiles: []string{"vtcode.toml"}})
			return p, secret.NewMask(testKey), err
		},
		Run: func(ctx context.Context, script string) (int, string, error) {
			if script == "hang" {
				<-ctx.Done()
			}
			return 0, script, ctx.Err()
		},
	}, []string{home, other})
	s.serve(s.pipes)
	t.Cleanup(s.Close)
	return s
}

func (s *site) dial(url string, origins ...string) (*page, int) {
	client := &http.Client{Transport: &http.Transport{DialContext: s.pipes.dial, DisableKeepAlives: true}}
	socket, response, err := websocket.Dial(s.Context(), url, &websocket.DialOptions{HTTPClient: client, HTTPHeader: http.Header{"Origin": origins}}) //nolint:bodyclose // Dial does
	if err == nil {
		socket.SetReadLimit(-1)
		s.Cleanup(func() { _ = socket.CloseNow() })
	}
	return &page{T: s.T, socket: socket}, response.StatusCode
}

func (s *site) connect(origin string) *page {
	p, _ := s.dial(s.url(), origin)
	return p
}

func (s *site) paired() *page {
	p := s.connect(home)
	p.token = p.want("", "pair", fields{"code": s.pairings.issue(home)}).Token
	return p
}

type fields = map[string]any

type page struct {
	*testing.T
	socket *websocket.Conn
	token  string
}

// A frame has the fields of every response and event.
type frame struct {
	Type     string
	ID       string `json:"request_id"`
	OK       bool
	Sequence int64
	Error    failure
	Payload  payload
}

type payload struct {
	Token, Content, Digest, Diff, Output string
	ProposalID                           string `json:"proposal_id"`
	ChangeID                             string `json:"change_id"`
	Files                                []string
	Gap                                  bool
}

func (p *page) send(kind string, with fields) {
	r := fields{"type": kind, "request_id": kind, "token": p.token}
	maps.Copy(r, with)
	data, _ := json.Marshal(r)
	testtree.Must(p, p.socket.Write(p.Context(), websocket.MessageText, data))
}

func (p *page) read() (f frame) {
	p.Helper()
	_, data, err := p.socket.Read(p.Context())
	testtree.Must(p, err)
	testtree.Must(p, json.Unmarshal(data, &f))
	return f
}

// want makes a request that must fail with a code, or with none succeed.
func (p *page) want(code errorCode, kind string, with fields) payload {
	p.Helper()
	p.send(kind, with)
	f := p.read()
	if f.Error.Code != code || f.OK != (code == "") {
		p.Fatalf("%s %.200v: got %+v, want the code %q", kind, with, f, code)
	}
	return f.Payload
}

// closedWith reads until the connection ends, which must be for that reason.
func (p *page) closedWith(status websocket.StatusCode, reason string) {
	p.Helper()
	var err error
	for err == nil {
		_, _, err = p.socket.Read(p.Context())
	}
	if websocket.CloseStatus(err) != status || !strings.Contains(err.Error(), reason) {
		p.Errorf("got %v, want %v and %q", err, status, reason)
	}
}

// edit returns the change that gives a file, as it is now, new content.
func (p *page) edit(path, content string) fields {
	p.Helper()
	return fields{"path": path, "content": content, "base_digest": p.want("", "workspace.read_file", fields{"path": path}).Digest}
}

func proposal(changes ...fields) fields { return fields{"changes": changes} }
