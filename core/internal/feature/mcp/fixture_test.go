package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/proc"
)

// TestMain lets the test binary play a server, or the conformance suite's client.
func TestMain(m *testing.M) {
	var err error
	switch os.Args[min(1, len(os.Args)-1)] {
	case "serve":
		fmt.Println("a banner\n" + `{"level": "info", "sent": {"jsonrpc": "2.0"}}`)
		err = sample(nil).Run(context.Background(), &sdk.StdioTransport{})
	case "conform":
		err = conform(os.Args[2])
	default:
		os.Exit(m.Run())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// sample returns a server with a few tools, each of which takes a text.
func sample(o *sdk.ServerOptions) *sdk.Server {
	s := sdk.NewServer(&sdk.Implementation{Name: "sample"}, o)
	add(s, "echo", func(_ context.Context, text string) string { return text })
	add(s, "getenv", func(_ context.Context, name string) string { return os.Getenv(name) })
	add(s, "pid", func(context.Context, string) string { return fmt.Sprint(os.Getpid()) })
	add(s, "hang", func(ctx context.Context, _ string) string { <-ctx.Done(); return "" })
	add(s, "grow", func(_ context.Context, name string) string {
		add(s, name, func(context.Context, string) string { return "new" })
		return ""
	})
	add(s, "crash", func(_ context.Context, words string) string {
		fmt.Fprintln(os.Stderr, words)
		os.Exit(7)
		return ""
	})
	return s
}

func add(s *sdk.Server, name string, answer func(context.Context, string) string) {
	type input struct {
		Text string `json:"text,omitempty"`
	}
	sdk.AddTool(s, &sdk.Tool{Name: name}, func(ctx context.Context, _ *sdk.CallToolRequest, in input) (*sdk.CallToolResult, any, error) {
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: answer(ctx, in.Text)}}}, nil, nil
	})
}

func overStdio(t *testing.T) config.MCPServer {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return config.MCPServer{Name: "s", Command: self, Args: []string{"serve"}}
}

func script(text string) config.MCPServer {
	return config.MCPServer{Name: "s", Command: "sh", Args: []string{"-c", text}}
}

func handler(s *sdk.Server) http.Handler {
	return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return s }, nil)
}

func overHTTP(t *testing.T, h http.Handler) config.MCPServer {
	listener := httptest.NewServer(h)
	t.Cleanup(func() { listener.CloseClientConnections(); listener.Close() })
	return config.MCPServer{Name: "s", Endpoint: listener.URL}
}

// A client is a catalog with what it has reported.
type client struct {
	*Catalog
	warnings chan string
	changed  chan struct{}
}

func newClient(ctx context.Context, dir string) *client {
	c := &client{warnings: make(chan string, 100), changed: make(chan struct{}, 1)}
	c.Catalog = &Catalog{Pool: NewPool(ctx, Config{
		Launcher: proc.NewHost(), Dir: dir, Version: "1", Vault: &memoryVault{saved: map[string]string{}},
		Env:     func() []string { return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "SHARED=inherited"} },
		Getenv:  func(name string) string { return map[string]string{"TOKEN": "t0ken"}[name] },
		Proxy:   func(*url.URL) (*url.URL, error) { return nil, nil },
		Picture: func(data []byte) ([]event.Image, error) { return []event.Image{{Data: data}}, nil },
		Warn:    func(text string) { c.warnings <- text },
		Changed: func() {
			select {
			case c.changed <- struct{}{}:
			default:
			}
		},
	})}
	return c
}

func idle(t *testing.T) *client {
	c := newClient(t.Context(), t.TempDir())
	t.Cleanup(func() { _ = errors.Join(c.Close(), c.Launcher.Close()) })
	return c
}

// using returns a client whose servers have started or failed.
func using(t *testing.T, servers ...config.MCPServer) *client { return idle(t).with(servers...) }

func (c *client) with(servers ...config.MCPServer) *client {
	c.Use(servers)
	c.Wait(c.ctx, time.Hour)
	return c
}

func (c *client) run(ctx context.Context, name, args string) event.Result {
	found := c.Find(name)
	if found == nil {
		return event.Result{Status: event.StatusNoTool, Output: c.Status()}
	}
	action, err := found.Prepare(json.RawMessage(args))
	if err != nil {
		return event.Result{Status: event.StatusError, Output: err.Error()}
	}
	return action.Run(ctx, nil)
}

// say calls a tool of the sample server, and returns its output.
func (c *client) say(name, text string) string {
	return c.run(c.ctx, "mcp__s__"+name, fmt.Sprintf(`{"text": %q}`, text)).Output
}

func (c *client) offered(mayDefer bool) string {
	specs, _ := c.Offer(mayDefer)
	var names []string
	for _, spec := range specs {
		names = append(names, strings.TrimPrefix(spec.Name, "mcp__s__"))
	}
	return strings.Join(names, " ")
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %.2000q", part, text)
		}
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %#v, want %#v", got, want)
	}
}
