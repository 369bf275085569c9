package bridge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"slices"
	"sync"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/vtcode-go/vtcode/core/internal/system/proc"
	"github.com/vtcode-go/vtcode/core/internal/system/stdio"
)

const (
	requestTimeout = 30 * time.Second
	// farewell is how long a child is given to stop a turn, or to exit.
	farewell = time.Second
	// maxMessage allows for the longest prompt, with images, being echoed.
	maxMessage = 256 << 20
)

// A Message is a notification or a request from a child.
type Message struct {
	Method string
	Params json.RawMessage
	id     jsonrpc2.ID
}

// A Child is a running program. It does not outlive vtcode.
type Child struct {
	Program
	launcher proc.Launcher
	server   *stdio.Server
	conn     *jsonrpc2.Conn

	mu      sync.Mutex
	inbox   []Message // unbounded, since responses arrive behind what is in it
	arrived chan struct{}
	garbled error
}

// start runs a program. The context only supplies the handler for panics.
func start(ctx context.Context, p Program) (*Child, error) {
	spec, err := p.spec()
	if err != nil {
		return nil, err
	}
	c := &Child{Program: p, launcher: proc.NewHost(), arrived: make(chan struct{}, 1)}
	if c.server, err = stdio.Serve(ctx, c.launcher, spec, p.Timeout); err != nil {
		c.launcher.Close()
		return nil, fmt.Errorf("cannot start %s: %w", spec.Argv[0], err)
	}
	c.conn = jsonrpc2.NewConn(context.WithoutCancel(ctx), newStream(c), c, jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))
	return c, nil
}

// Handle implements [jsonrpc2.Handler].
func (c *Child) Handle(ctx context.Context, conn *jsonrpc2.Conn, req *jsonrpc2.Request) {
	if !req.Notif && !slices.Contains(c.Requests, req.Method) {
		// A child that cannot be written to fails the next request.
		_ = conn.ReplyWithError(ctx, req.ID, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: "vtcode does not handle " + req.Method})
		return
	}
	m := Message{Method: req.Method, Params: json.RawMessage("{}"), id: req.ID}
	if req.Params != nil {
		m.Params = *req.Params
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inbox = append(c.inbox, m)
	select {
	case c.arrived <- struct{}{}:
	default:
	}
}

// errQuiet says that nothing came in the time allowed.
var errQuiet = errors.New("the child is quiet")

// receive returns the next message. All that were sent precede the news of a death.
func (c *Child) receive(ctx context.Context, wait time.Duration) (Message, error) {
	timeout := time.After(wait)
	for ctx.Err() == nil {
		gone := c.gone()
		if m, ok := c.take(); ok {
			return m, nil
		} else if gone {
			return Message{}, c.death()
		}
		select {
		case <-c.arrived:
		case <-c.conn.DisconnectNotify():
		case <-ctx.Done():
		case <-timeout:
			return Message{}, errQuiet
		}
	}
	return Message{}, context.Cause(ctx)
}

func (c *Child) take() (m Message, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	ok = len(c.inbox) > 0
	if ok {
		m, c.inbox = c.inbox[0], c.inbox[1:]
	}
	return m, ok
}

// Call makes a request, once, and decodes its result unless result is nil.
func (c *Child) Call(ctx context.Context, method string, params, result any) error {
	if _, bounded := ctx.Deadline(); !bounded {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, max(requestTimeout, c.Timeout))
		defer cancel()
	}
	// Giving up must also end a write that the child is not reading.
	stop := context.AfterFunc(ctx, func() { c.server.Stdin.Close() })
	waiter, err := c.conn.DispatchCall(ctx, method, params)
	stop()
	if err == nil {
		err = waiter.Wait(ctx, result)
	} else if ctx.Err() == nil {
		return c.death()
	}
	refusal, refused := errors.AsType[*jsonrpc2.Error](err)
	switch {
	case err == nil:
		return nil
	case refused:
		return &Refusal{fmt.Sprintf("%s refused %s: %s", c.Name, method, refusal.Message)}
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("%s did not answer %s in time; try again, and check that %q runs", c.Name, method, c.Command)
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case c.gone():
		return c.death()
	}
	return c.Unreadable(method, err)
}

// A Refusal is an error that a child answered a request with.
type Refusal struct{ text string }

func (r *Refusal) Error() string { return r.text }

// Notify sends a notification with no parameters.
func (c *Child) Notify(ctx context.Context, method string) error {
	return c.sent(c.conn.Notify(ctx, method, nil))
}

// Reply answers a request.
func (c *Child) Reply(ctx context.Context, to Message, result any) error {
	return c.sent(c.conn.Reply(ctx, to.id, result))
}

func (c *Child) sent(err error) error {
	if err != nil {
		return c.death()
	}
	return nil
}

// Unreadable returns the error for something that is not as the protocol says.
func (c *Child) Unreadable(what string, err error) error {
	return fmt.Errorf("cannot read %s from %s: %w; check that %s names a recent version", what, c.Name, err, c.Setting)
}

func (c *Child) gone() bool {
	select {
	case <-c.conn.DisconnectNotify():
		return true
	default:
		return false
	}
}

// death says why the connection has ended.
func (c *Child) death() error {
	c.mu.Lock()
	garbled := c.garbled
	c.mu.Unlock()
	switch {
	case garbled != nil:
		return c.Unreadable("a message", garbled)
	case !c.server.Exits(farewell):
		return fmt.Errorf("%s has stopped reading its input; try again", c.Name)
	}
	return c.server.Ending(c.Name)
}

// stop ends the child's input, which asks it to exit, and then kills whatever
// is left of it and its commands.
func (c *Child) stop() {
	c.conn.Close()
	c.server.Exits(farewell)
	c.launcher.Close()
}
