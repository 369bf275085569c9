package wire

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/llm"
)

// How long a server may send nothing at all. A local one is silent while it
// reads a long prompt on a CPU.
const (
	hostedIdle = 5 * time.Minute
	localIdle  = 30 * time.Minute
)

// Model is an [llm.Model] on a server.
type Model struct {
	server *Server
	encoder
	idle time.Duration
	// lingers says that the server keeps a response open after its last event.
	lingers bool
	last    link
	// learnt is what the provider has refused of any conversation.
	learnt event.LeftOut
}

// New returns the model that config describes. It does no I/O.
func New(server *Server, config Config, newFormat func(*Config) Format) *Model {
	m := &Model{server: server, encoder: encoder{config: &config, format: newFormat(&config)}, idle: hostedIdle}
	if server.local() {
		m.idle = localIdle
	}
	return m
}

// Info implements [llm.Model].
func (m *Model) Info() llm.Info { return m.config.Info }

// Stream implements [llm.Model]. Once ctx has ended, its error is the one returned.
func (m *Model) Stream(ctx context.Context, in llm.Request, emit func(event.Delta)) (event.Reply, error) {
	reply, err := m.negotiate(ctx, in, emit)
	if err != nil && ctx.Err() != nil {
		return event.Reply{}, ctx.Err()
	}
	failed, ok := errors.AsType[*llm.Error](err)
	if ok && failed.Fault == llm.TooLong && m.server.Widen != "" {
		failed.Message += "; " + m.server.Widen
		if len(in.Messages) == 1 && in.CacheKey != "" {
			failed.Fault = llm.Permanent // There is no history to shorten.
		}
	}
	if failure, ok := errors.AsType[*Failure](err); ok && failure.needsBilling() && m.config.FreeModel != m.config.Model {
		failed.Instead = m.config.FreeModel
	}
	return reply, err
}

// send continues the stored conversation if it can, and else sends the whole.
func (m *Model) send(ctx context.Context, in llm.Request, emit func(event.Delta)) (event.Reply, error) {
	req := m.request(in)
	if m.last.leadsTo(in) {
		req.Previous = m.last.id
	}
	reply, err := m.attempt(ctx, req, emit)
	// Servers have no one way to say that they have lost a reply, or store none.
	if failed, ok := errors.AsType[*llm.Error](err); ok && req.Previous != "" && failed.Fault != llm.Transient && failed.Fault != llm.TooLong {
		req.Previous, m.last = "", link{}
		return m.attempt(ctx, req, emit)
	}
	return reply, err
}

func (m *Model) request(in llm.Request) Request {
	in.MaxOutput = cmp.Or(in.MaxOutput, m.config.MaxOutput)
	if taken := m.config.leftOut.MaxOutput; taken > 0 {
		in.MaxOutput = min(in.MaxOutput, taken)
	}
	return Request{Request: in}
}

func (m *Model) attempt(ctx context.Context, req Request, emit func(event.Delta)) (event.Reply, error) {
	b, err := m.encode(req)
	if err != nil {
		return event.Reply{}, m.server.errorf(llm.Permanent, "cannot encode the request: %v", err)
	}
	// A local server may cut a long prompt short and say nothing.
	if m.server.Widen != "" && m.tokens(b) > m.config.Window {
		return event.Reply{}, m.server.errorf(llm.TooLong, "a request of about %d tokens exceeds the context window of %d",
			m.tokens(b), m.config.Window)
	}

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	watchdog := time.AfterFunc(m.idle, cancel)
	defer watchdog.Stop()

	reply, err := m.exchange(ctx, req, b, watchdog, emit)
	if err != nil && ctx.Err() != nil {
		err = m.server.errorf(llm.Transient, "no reply for %v", m.idle)
	}
	return reply, err
}

func (m *Model) exchange(ctx context.Context, req Request, b body, watchdog *time.Timer, emit func(event.Delta)) (event.Reply, error) {
	path, header := m.format.Route(req)
	if header == nil {
		header = http.Header{}
	}
	header.Set("Accept", eventStream)
	resp, err := m.server.send(ctx, path, header, b)
	if err != nil {
		return event.Reply{}, err
	}
	defer resp.Body.Close()
	draft := &Draft{Limit: req.MaxOutput, emit: emit}
	reply, err := m.receive(resp, watchdog, draft)
	if err != nil {
		return event.Reply{}, err
	}
	if m.config.Chain {
		m.last = link{draft.ID, req.Request, reply.Parts}
	}
	m.drain(resp, watchdog)
	return reply, nil
}
