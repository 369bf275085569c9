package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/internal/system/crash"
)

const (
	// startTimeout allows for a package or an image being downloaded.
	startTimeout = 2 * time.Minute
	// farewell is how long a server has to leave by itself.
	farewell = 500 * time.Millisecond
	maxTools = 10_000

	// lastHandshake is the newest version that opens with "initialize". It is
	// tried first because a server may exit on any other opening.
	lastHandshake = "2025-11-25"
)

// A server is one entry of the settings. Its tools stay on offer after it has
// stopped, since a call starts it again.
type server struct {
	config.MCPServer
	pool *Pool
	ctx  context.Context
	stop context.CancelFunc

	link         *link
	tools        []*remote // replaced, never changed
	instructions string
	prompts      []Prompt
	resources    []string
	call         context.Context // that of the latest call
}

// A link is one run of a server, or one session with it.
type link struct {
	server *server
	began  time.Time
	ctx    context.Context
	end    context.CancelCauseFunc
	// settled is closed once the tools are listed or the start has failed.
	settled chan struct{}
	// extrasListed is closed once the prompts and resources are too.
	extrasListed         chan struct{}
	session              *sdk.ClientSession
	relist, relistExtras chan struct{}
	// hangUp ends the session and returns once nothing of it is left.
	hangUp func()
}

func newLink(s *server) *link {
	l := &link{
		server: s, began: time.Now(), hangUp: func() {},
		settled: make(chan struct{}), extrasListed: make(chan struct{}),
		relist: make(chan struct{}, 1), relistExtras: make(chan struct{}, 1),
	}
	l.ctx, l.end = context.WithCancelCause(s.ctx)
	return l
}

// start replaces the link. The caller holds the pool's lock.
func (s *server) start() {
	l := newLink(s)
	s.link = l
	if l.ctx.Err() == nil {
		s.pool.running.Go(l.run)
	}
}

// ready returns a link that can take the call, starting one if need be.
func (s *server) ready(call context.Context) (*link, error) {
	s.pool.mu.Lock()
	if s.link.ctx.Err() != nil {
		s.start()
	}
	l := s.link
	s.call = call
	s.pool.mu.Unlock()

	select {
	case <-l.settled:
	case <-l.ctx.Done():
	case <-call.Done():
	}
	return l, cmp.Or(context.Cause(call), context.Cause(l.ctx))
}

// inSession calls do with the server's session, and again with a new one if that
// had expired.
func (s *server) inSession(ctx context.Context, do func(context.Context, *sdk.ClientSession) error) (err error) {
	for range 2 {
		var l *link
		if l, err = s.ready(ctx); err != nil {
			return err
		}
		if err = do(ctx, l.session); !errors.Is(err, errExpired) {
			break
		}
		l.end(err)
	}
	return err
}

func (s *server) warn(format string, args ...any) {
	s.pool.Warn("The MCP server " + s.Name + " " + fmt.Sprintf(format, args...))
}

func (l *link) starting() bool {
	select {
	case <-l.settled:
		return false
	default:
		return true
	}
}

func (l *link) run() {
	defer crash.Recover(l.ctx)
	defer func() { l.hangUp() }()

	err := l.open(startTimeout)
	if err != nil {
		l.fail(err, "did not start")
	}
	close(l.settled)
	if err != nil {
		return
	}
	go func() {
		defer crash.Recover(l.ctx)
		l.fail(cmp.Or(l.session.Wait(), sdk.ErrConnectionClosed), "stopped")
	}()
	l.server.pool.running.Go(l.followExtras)
	for {
		select {
		case <-l.ctx.Done():
			return
		case <-l.relist:
			if err := l.list(l.ctx); err != nil && l.ctx.Err() == nil {
				l.server.warn("did not list its changed tools: %s", oneLine(err.Error()))
			}
		}
	}
}

// followExtras keeps the prompts and resources listed, without holding up the tools.
func (l *link) followExtras() {
	defer crash.Recover(l.ctx)
	l.listExtras()
	for close(l.extrasListed); ; l.listExtras() {
		select {
		case <-l.ctx.Done():
			return
		case <-l.relistExtras:
		}
	}
}

// signal wakes whoever reads a channel with room for one, and never waits.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// fail ends the link, with a warning unless that was wanted or routine.
func (l *link) fail(err error, what string) {
	if l.ctx.Err() == nil && !errors.Is(err, sdk.ErrSessionMissing) {
		l.server.warn("%s: %s", what, oneLine(err.Error()))
	}
	l.end(err)
}

func (l *link) open(timeout time.Duration) error {
	settings, err := l.server.Expand(l.server.pool.getenv)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(l.ctx, timeout, fmt.Errorf("no answer in %v", timeout))
	defer cancel()
	err = l.connect(ctx, settings, lastHandshake)
	if errors.Is(err, errNotStreamable) && settings.Transport == "" {
		l.hangUp()
		settings.Transport = config.SSETransport
		if l.connect(ctx, settings, lastHandshake) == nil {
			err = nil
		}
	} else if _, refused := errors.AsType[*jsonrpc.Error](err); refused && !isTransportFault(err) {
		l.hangUp()
		err = l.connect(ctx, settings, "") // the newest
	}
	if err == nil {
		err = l.list(ctx)
	}
	if fault, ok := errors.AsType[*url.Error](err); ok {
		err = fault.Err // without the SDK's account of each step, or an address that may hold a key
	}
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

// isTransportFault tells a request that did not get through from one that the
// server refused, as the SDK gives both the form of a JSON-RPC error.
func isTransportFault(err error) bool {
	_, ok := errors.AsType[*url.Error](err)
	return ok
}

func (l *link) connect(ctx context.Context, settings config.MCPServer, version string) error {
	pool, dial := l.server.pool, dialHTTP
	if l.server.Command != "" {
		dial = launch
	}
	transport, cut, err := dial(l.ctx, &pool.Config, settings)
	if err != nil {
		return err
	}
	l.hangUp = cut

	options := &sdk.ClientOptions{
		Capabilities:               &sdk.ClientCapabilities{},
		ToolListChangedHandler:     func(context.Context, *sdk.ToolListChangedRequest) { signal(l.relist) },
		PromptListChangedHandler:   func(context.Context, *sdk.PromptListChangedRequest) { signal(l.relistExtras) },
		ResourceListChangedHandler: func(context.Context, *sdk.ResourceListChangedRequest) { signal(l.relistExtras) },
	}
	if pool.Ask != nil {
		options.ElicitationHandler = l.server.elicit
	}
	// Parts of the SDK's connecting and closing heed no context, so the wire is cut under them.
	defer context.AfterFunc(ctx, cut)()
	client := sdk.NewClient(&sdk.Implementation{Name: "vtcode", Version: pool.Version}, options)
	if l.session, err = client.Connect(ctx, transport, &sdk.ClientSessionOptions{ProtocolVersion: version}); err != nil {
		return err
	}
	l.hangUp = func() {
		defer time.AfterFunc(farewell, cut).Stop()
		_ = l.session.Close() // nothing more is wanted of the server
		cut()
	}
	return nil
}

// list replaces the server's tools.
func (l *link) list(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	listed, err := pages(ctx, l.session)
	if err != nil {
		return err
	}
	s := l.server
	var tools []*remote
	var broken []string
	for _, t := range listed {
		if slices.Contains(s.DisabledTools, t.Name) || s.EnabledTools != nil && !slices.Contains(s.EnabledTools, t.Name) {
			continue
		}
		if r, err := newRemote(s, t); err != nil {
			broken = append(broken, fmt.Sprintf("%q (%v)", t.Name, err))
		} else {
			tools = append(tools, r)
		}
	}
	if len(broken) > 0 {
		s.warn("has tools that cannot be used: %s", oneLine(strings.Join(broken, ", ")))
	}
	// A fixed order keeps the provider's cache.
	slices.SortStableFunc(tools, func(a, b *remote) int { return strings.Compare(a.spec.Name, b.spec.Name) })
	tools = slices.CompactFunc(tools, func(a, b *remote) bool { return a.spec.Name == b.spec.Name })

	s.pool.mu.Lock()
	s.tools = tools
	s.instructions = fmt.Sprintf("%.*s", maxInstructions, strings.TrimSpace(l.session.InitializeResult().Instructions))
	s.pool.mu.Unlock()
	s.pool.Changed()
	return nil
}

// pages follows the list of tools to its end, or to a cursor that repeats.
func pages(ctx context.Context, session *sdk.ClientSession) (tools []*sdk.Tool, err error) {
	if can := session.InitializeResult().Capabilities; can == nil || can.Tools == nil {
		return nil, nil
	}
	for cursor, seen := "", map[string]bool{}; !seen[cursor]; {
		seen[cursor] = true
		page, err := session.ListTools(ctx, &sdk.ListToolsParams{Cursor: cursor})
		if err != nil {
			return nil, err
		}
		tools, cursor = append(tools, page.Tools...), page.NextCursor
		if max(len(tools), len(seen)) > maxTools {
			return nil, fmt.Errorf("it lists over %d tools or pages", maxTools)
		}
	}
	return tools, nil
}
