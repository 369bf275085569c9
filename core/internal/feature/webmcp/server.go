package webmcp

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/internal/system/crash"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/internal/tools/permit"
	"github.com/vtcode-go/vtcode/core/tool"
)

const (
	urlPath        = "/webmcp"
	maxConnections = 32
	// pageTimeout is how long a page may take to pair, or to take a frame.
	pageTimeout = 30 * time.Second
)

// Config says what paired pages can reach.
type Config struct {
	config.WebMCP
	// Root is the folder that a page's paths start from and stay in.
	Root tool.Workspace
	// Rules returns what holds for a request that has just come. Whatever the
	// policy would ask the user about is refused.
	Rules func() (*permit.Policy, secret.Mask, error)
	// Turns is nil where there is no session.
	Turns Turns
	// Run is nil where pages change nothing.
	Run Runner
	// OnPair is told of each page that pairs.
	OnPair func(origin string)
}

// Turns is the session that pages send prompts to.
type Turns interface {
	// Request starts or queues a turn, and returns its ID.
	Request(origin, text string) (id string, err error)
	// Cancel stops a turn that Request made, and reports false if it is over.
	Cancel(id string) bool
}

// A Server accepts pages. It is safe for concurrent use.
type Server struct {
	config   Config
	port     string
	pairings pairings
	feed     feed
	patches  patches

	ctx  context.Context
	stop context.CancelFunc
	// places has a token for each connection, so filling it waits for them all.
	places chan struct{}
	close  func()
}

// Listen starts a server on the loopback address. The caller must close it,
// even once ctx has ended.
func Listen(ctx context.Context, c Config) (*Server, error) {
	origins, err := ParseOrigins(c.AllowedOrigins...)
	if err != nil {
		return nil, fmt.Errorf("webmcp.allowed_origins: %w", err)
	}
	listener, err := net.Listen("tcp4", net.JoinHostPort("127.0.0.1", strconv.Itoa(c.Port)))
	if err != nil {
		return nil, fmt.Errorf("cannot accept pages: %w; set webmcp.port to another port, or to 0", err)
	}
	s := newServer(ctx, c, origins)
	s.serve(listener)
	return s, nil
}

func newServer(ctx context.Context, c Config, origins []string) *Server {
	s := &Server{config: c, places: make(chan struct{}, maxConnections)}
	s.ctx, s.stop = context.WithCancel(ctx)
	s.pairings.codes, s.feed.changed = map[string]code{}, make(chan struct{})
	for _, origin := range origins {
		s.pairings.codes[origin] = code{}
	}
	return s
}

func (s *Server) serve(listener net.Listener) {
	_, s.port, _ = net.SplitHostPort(listener.Addr().String())
	web := &http.Server{
		Handler: http.HandlerFunc(s.accept), ReadTimeout: pageTimeout, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
	}
	var serving sync.WaitGroup
	serving.Go(func() {
		defer crash.Recover(s.ctx)
		_ = web.Serve(listener) // it ends when it is closed
	})
	s.close = sync.OnceFunc(func() {
		s.stop()
		_ = web.Close() // nothing is left to do with a listener that does not close
		serving.Wait()
		for range maxConnections {
			s.places <- struct{}{}
		}
	})
}

// Close revokes every code and token, stops listening, and waits for the
// requests in flight, which it cancels.
func (s *Server) Close() { s.close() }

func (s *Server) url() string { return "ws://127.0.0.1:" + s.port + urlPath }

// Invite lets an origin from [ParseOrigins] pair once. It returns what to show
// the user, which holds the code and so must not be stored.
func (s *Server) Invite(origin string) string {
	return fmt.Sprintf("URL     %s\nOrigin  %s\nCode    %s (one use, within %.0f minutes)", s.url(), origin, s.pairings.issue(origin), codeLife.Minutes())
}

// Status gives the address, and the origin of each page that holds a token.
func (s *Server) Status() string {
	paired := s.pairings.paired()
	return strings.Join(append([]string{fmt.Sprintf("Listening on %s. Paired pages: %d", s.url(), len(paired))}, paired...), "\n")
}

func (s *Server) accept(w http.ResponseWriter, r *http.Request) {
	defer crash.Recover(s.ctx)
	if err := s.admit(r); err != nil {
		http.Error(w, err.Error(), http.StatusForbidden)
		return
	}
	select {
	case s.places <- struct{}{}:
		defer func() { <-s.places }()
	default:
		http.Error(w, "too many pages are connected", http.StatusServiceUnavailable)
		return
	}
	// The library's own check of the origin is looser than admit's.
	if socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true}); err == nil {
		s.converse(socket, r.Header.Get("Origin"))
	}
}

func (s *Server) admit(r *http.Request) error {
	switch origins := r.Header.Values("Origin"); {
	// A site can point its own name at this address, but the browser then sends that name.
	case r.Host != "127.0.0.1:"+s.port && r.Host != "localhost:"+s.port:
		return errors.New("the host is not the loopback address")
	case len(origins) != 1 || !s.pairings.allows(origins[0]):
		return errors.New("the origin is not allowed")
	case r.RequestURI != urlPath:
		return errors.New("the path is not " + urlPath)
	}
	return nil
}
