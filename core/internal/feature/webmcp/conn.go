package webmcp

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/vtcode-go/vtcode/core/internal/system/crash"
)

const (
	maxInFlight = 8
	// farewell is how long a page has to answer the closing of its connection.
	farewell = time.Second
)

var (
	errUnpaired = errors.New("the page did not pair in time")
	errTooLarge = errors.New("the frame is over 1 MiB")
	errSlow     = errors.New("the page fell too far behind")
)

// A conn is one connection of a page.
type conn struct {
	*Server
	socket *websocket.Conn
	origin string
	// grant is nil until the page pairs, and then never changes.
	grant *grant

	// ctx ends when the connection should, and its cause is what the page is
	// told. wire ends a little later, and cuts the connection.
	ctx, wire context.Context
	end       context.CancelCauseFunc
	workers   sync.WaitGroup

	writing  sync.Mutex
	mu       sync.Mutex
	inFlight map[string]context.CancelFunc
}

// converse serves a connection until it ends.
func (s *Server) converse(socket *websocket.Conn, origin string) {
	c := &conn{Server: s, socket: socket, origin: origin, inFlight: map[string]context.CancelFunc{}}
	wire, cut := context.WithCancel(context.Background())
	c.wire = wire
	c.ctx, c.end = context.WithCancelCause(s.ctx)
	defer c.workers.Wait()
	defer cut()
	defer c.end(nil)
	c.spawn(func() { c.hangUp(cut) })
	unpaired := time.AfterFunc(pageTimeout, func() { c.end(errUnpaired) })
	defer unpaired.Stop()

	// The library's limit would close with the frame unread, and the reset that
	// follows can overtake the reason.
	socket.SetReadLimit(-1)
	for c.receive() == nil {
		if c.grant != nil {
			unpaired.Stop()
		}
	}
}

func (c *conn) spawn(work func()) {
	c.workers.Go(func() {
		defer crash.Recover(c.ctx)
		work()
	})
}

// hangUp waits until the connection should end, and tells the page why.
func (c *conn) hangUp(cut func()) {
	<-c.ctx.Done()
	defer time.AfterFunc(farewell, cut).Stop()
	status, cause := websocket.StatusPolicyViolation, context.Cause(c.ctx)
	if c.Server.ctx.Err() != nil {
		status, cause = websocket.StatusGoingAway, errors.New("vtcode has ended the pairing")
	} else if errors.Is(cause, errTooLarge) {
		status = websocket.StatusMessageTooBig
	}
	_ = c.socket.Close(status, cause.Error()) // the page may be gone
}

// receive deals with one frame. An error means that no more will come.
func (c *conn) receive() error {
	kind, body, err := c.socket.Reader(c.wire)
	if err != nil {
		return err
	}
	frame, err := io.ReadAll(io.LimitReader(body, maxFrame+1))
	switch {
	case err != nil, c.ctx.Err() != nil && len(frame) <= maxFrame:
	case len(frame) > maxFrame:
		c.end(errTooLarge)
		_, err = io.Copy(io.Discard, body)
	case kind != websocket.MessageText:
		c.reply("", nil, malformed.errorf("the frame is binary; send JSON in a text frame"))
	default:
		r, err := decode(frame)
		if err == nil {
			err = c.take(r)
		}
		if err != nil {
			c.reply(r.ID, nil, err)
		}
	}
	return err
}

// take answers a request or sets it going, unless it returns why not.
func (c *conn) take(r request) error {
	switch {
	case r.Type == "pair":
		return c.pair(r)
	case c.grant == nil || !c.grant.use(r.Token):
		return unauthorized.errorf("the request lacks this connection's token; pair first, and send the token with each request")
	case r.Type == "cancel": // never in flight, or a page at its limit could cancel nothing
		return c.cancel(r)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.inFlight[r.ID] != nil {
		return invalid.errorf("a request with this request_id is in flight; give each its own")
	}
	if len(c.inFlight) == maxInFlight {
		return busy.errorf("%d requests are in flight; wait for one to be answered", maxInFlight)
	}
	ctx, cancel := context.WithCancel(c.ctx)
	c.inFlight[r.ID] = cancel
	c.spawn(func() {
		defer cancel()
		payload, err := c.handle(ctx, r)
		// The place is freed once the answer is next to go. Earlier, a page that
		// does not read could pile answers up; later, a prompt one be refused.
		c.writing.Lock()
		defer c.writing.Unlock()
		c.mu.Lock()
		delete(c.inFlight, r.ID)
		c.mu.Unlock()
		c.write(respond(r.ID, payload, err))
	})
	return nil
}

func (c *conn) pair(r request) (err error) {
	earliest, latest := c.feed.span()
	switch {
	case c.grant != nil:
		return invalid.errorf("this connection is already paired")
	case (r.Code == "") == (r.ResumeToken == ""):
		return invalid.errorf("give either a code or a resume_token")
	case r.Code != "":
		if c.grant, err = c.pairings.redeem(c.Server.ctx, c.origin, r.Code, latest); err != nil {
			return err
		}
		r.AfterSequence = latest
		c.config.OnPair(c.origin)
	default:
		if c.grant, err = c.pairings.resume(c.origin, r.ResumeToken); err != nil {
			return err
		}
	}
	place := min(max(r.AfterSequence, c.grant.since), latest)
	c.reply(r.ID, struct {
		Token   string `json:"token"`
		Version string `json:"protocol_version"`
		Expires int    `json:"expires_in_secs"`
		Gap     bool   `json:"gap"`
	}{c.grant.token, protocolVersion, int(tokenIdle.Seconds()), place < earliest}, nil)
	c.spawn(func() { c.follow(max(place, earliest)) })
	return nil
}

// follow sends the events after a place, for as long as the grant lasts.
func (c *conn) follow(place int64) {
	defer context.AfterFunc(c.grant.ctx, func() { c.end(context.Cause(c.grant.ctx)) })()
	for c.ctx.Err() == nil {
		frames, more, ok := c.feed.after(place)
		if !ok {
			c.end(errSlow)
		}
		for _, frame := range frames {
			c.send(frame)
			place = frame.Sequence
		}
		select {
		case <-more:
		case <-c.ctx.Done():
		}
	}
}

func (c *conn) cancel(r request) error {
	c.mu.Lock()
	cancel := c.inFlight[r.TargetID]
	c.mu.Unlock()
	if cancel != nil {
		cancel()
	} else if c.config.Turns == nil || !c.config.Turns.Cancel(r.TargetID) {
		return notFound.errorf("target_id names no request in flight, and no turn that waits or runs")
	}
	c.reply(r.ID, struct{}{}, nil)
	return nil
}

func (c *conn) reply(id string, payload any, err error) { c.send(respond(id, payload, err)) }

func (c *conn) send(frame any) {
	c.writing.Lock()
	defer c.writing.Unlock()
	c.write(frame)
}

// write needs c.writing. A page that does not take the frame in time is cut off.
func (c *conn) write(frame any) {
	if c.ctx.Err() != nil {
		return
	}
	ctx, cancel := context.WithTimeout(c.wire, pageTimeout)
	defer cancel()
	data, _ := json.Marshal(frame) // every frame is plain data
	if c.socket.Write(ctx, websocket.MessageText, data) != nil {
		c.end(errSlow)
	}
}
