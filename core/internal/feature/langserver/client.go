package langserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
	"github.com/vtcode-go/vtcode/core/internal/system/stdio"
)

const (
	// maxTraffic is how many bytes a server may send for one piece of work.
	maxTraffic = 64 << 20
	// quietTime is how long a server must have said nothing to count as finished.
	quietTime = 150 * time.Millisecond
	// recheckTime is how long to wait for news of a changed file. A server may
	// stay silent if its errors are the same as before.
	recheckTime = 3 * time.Second
)

var errFlood = errors.New("it sent too much")

// A client is the connection to one running server.
type client struct {
	program
	conn *jsonrpc2.Conn
	// documents are those that are open. Only the server's worker changes them.
	documents map[string]document
	// traffic counts the bytes since the last piece of work began. Once flooded is set, it stays so.
	traffic atomic.Int64
	flooded atomic.Bool

	mu      sync.Mutex
	errors  problems
	awaited map[string]int  // the version of each file whose errors have yet to come
	tasks   map[string]bool // the work that the server has in progress
	news    chan struct{}
}

type document struct {
	text    string
	version int
}

func newClient(ctx context.Context, p program, process *stdio.Server) *client {
	c := &client{
		program: p, documents: map[string]document{},
		errors: problems{}, awaited: map[string]int{}, tasks: map[string]bool{}, news: make(chan struct{}, 1),
	}
	stream := jsonrpc2.NewBufferedStream(metered{process, c}, jsonrpc2.VSCodeObjectCodec{})
	c.conn = jsonrpc2.NewConn(ctx, stream, jsonrpc2.HandlerWithError(c.handle), jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))
	return c
}

// metered ends the connection to a server that floods it.
type metered struct {
	io.ReadWriteCloser
	client *client
}

func (m metered) Read(buf []byte) (int, error) {
	n, err := m.ReadWriteCloser.Read(buf)
	if m.client.traffic.Add(int64(n)) > maxTraffic {
		m.client.flooded.Store(true)
		return 0, errFlood
	}
	return n, err
}

func (c *client) initialize(ctx context.Context, workspace string) error {
	params := initializeParams{
		RootURI: fspath.ToURI(workspace), Folders: []folder{{fspath.ToURI(workspace), filepath.Base(workspace)}},
		Capabilities: json.RawMessage(capabilities), Options: c.options,
	}
	if err := c.conn.Call(ctx, "initialize", params, nil); err != nil {
		return err
	}
	if err := c.conn.Notify(ctx, "initialized", struct{}{}); err != nil {
		return err
	}
	// Pyright starts no work until it has been given settings.
	return c.conn.Notify(ctx, "workspace/didChangeConfiguration", json.RawMessage(`{"settings": {}}`))
}

// handle takes what the server sends by itself, and answers any request with null.
func (c *client) handle(_ context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) (answer any, _ error) {
	if request.Params == nil {
		return answer, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	var p published
	var work progress
	switch {
	case request.Method == "textDocument/publishDiagnostics" && !c.tsserver && json.Unmarshal(*request.Params, &p) == nil:
		path := pathOf(p.URI)
		c.errors[path] = errorsIn(path, p.Diagnostics)
		if p.Version == 0 || p.Version >= c.awaited[path] {
			delete(c.awaited, path)
		}
	case request.Method == "$/progress" && json.Unmarshal(*request.Params, &work) == nil:
		switch work.Value.Kind {
		case "begin":
			c.tasks[string(work.Token)] = true
		case "end":
			delete(c.tasks, string(work.Token))
		}
	default:
		return answer, nil
	}
	select {
	case c.news <- struct{}{}:
	default:
	}
	return answer, nil
}

// show has the server see text as the content of a file, or with nil close it.
// It reports whether that was news to the server.
func (c *client) show(ctx context.Context, path string, text *string) bool {
	old, open := c.documents[path]
	params, method := documentParams{Document: documentItem{URI: fspath.ToURI(path), Version: old.version + 1}}, ""
	switch {
	case text == nil && !open, text != nil && open && *text == old.text:
		return false
	case text == nil:
		method = "didClose"
	case open:
		method, params.Changes = "didChange", []contentChange{{*text}}
	default:
		method, params.Document.LanguageID, params.Document.Text = "didOpen", languageID(path), text
	}
	c.mu.Lock()
	if text == nil {
		delete(c.documents, path)
		delete(c.errors, path)
	} else {
		c.documents[path], c.awaited[path] = document{*text, old.version + 1}, old.version+1
	}
	c.mu.Unlock()
	c.notify(ctx, "textDocument/"+method, params)
	return true
}

// notify ends the connection if the server does not take a message, which the next wait reports.
func (c *client) notify(ctx context.Context, method string, params any) {
	if c.conn.Notify(ctx, method, params) != nil {
		c.conn.Close()
	}
}

// settle waits until the server has checked what it was shown. After timeout it
// stops expecting news of each file, but still waits for work in progress.
func (c *client) settle(ctx context.Context, timeout time.Duration) error {
	if c.tsserver {
		return c.askTSServer(ctx)
	}
	for begun := time.Now(); ; {
		select {
		case <-c.news:
			continue
		case <-ctx.Done():
			return ctx.Err()
		case <-c.conn.DisconnectNotify():
			return jsonrpc2.ErrClosed
		case <-time.After(quietTime):
		}
		c.mu.Lock()
		if time.Since(begun) > timeout {
			clear(c.awaited)
		}
		finished := len(c.awaited)+len(c.tasks) == 0
		c.mu.Unlock()
		if finished {
			return nil
		}
	}
}

// askTSServer fetches the errors of each open file from TypeScript's own server.
func (c *client) askTSServer(ctx context.Context) error {
	found := problems{}
	for _, path := range slices.Sorted(maps.Keys(c.documents)) {
		for _, command := range []string{"syntacticDiagnosticsSync", "semanticDiagnosticsSync"} {
			var reply struct {
				Body []struct {
					Start          struct{ Line int }
					Text, Category string
				}
			}
			file, _ := json.Marshal(fspath.ToURI(path)) // a string always encodes
			params := fmt.Sprintf(`{"command": "typescript.tsserverRequest", "arguments": [%q, {"file": %s}]}`, command, file)
			if err := c.conn.Call(ctx, "workspace/executeCommand", json.RawMessage(params), &reply); err != nil {
				return err
			}
			for _, d := range reply.Body {
				if d.Category == "error" {
					found[path] = append(found[path], problem{path, d.Start.Line, d.Text})
				}
			}
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.errors = found
	return nil
}

// current returns the errors as the server last gave them.
func (c *client) current() problems {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.errors)
}
