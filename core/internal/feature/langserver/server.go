package langserver

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
	"github.com/vtcode-go/vtcode/core/internal/system/proc"
	"github.com/vtcode-go/vtcode/core/internal/system/stdio"
)

const (
	// maxQueued is how much work may wait for a server before more is dropped.
	maxQueued = 256
	// maxOpen is how many files a server holds before they are closed to make room.
	maxOpen = 100
)

// workTimeout is how long one piece of work may take before the server counts as hung.
var workTimeout = 2 * time.Minute

// A server does the work of one language server in order, away from the turn.
type server struct {
	program
	host  *feature.Host
	queue chan task
	// stopped is closed once the server has failed or the session has ended.
	stopped chan struct{}

	// Only the worker uses these.
	client *client
	// linked has the files whose importers have been opened.
	linked map[string]bool

	mu sync.Mutex
	// edits counts those that are yet to be checked.
	edits int
	// known are the errors that are not news. It is nil while a new error would not
	// be the doing of an edit.
	known problems
	// unreported are errors that edits have caused.
	unreported problems
	onDisk     []fileEvent
}

type task struct {
	do   func(context.Context) error
	done chan struct{}
}

// A change is what a file held before and after an edit. Nil means no file.
type change struct {
	path          string
	before, after *string
}

func startServer(ctx context.Context, h *feature.Host, p program, file string) *server {
	s := &server{
		program: p, host: h, queue: make(chan task, maxQueued), stopped: make(chan struct{}),
		linked: map[string]bool{}, unreported: problems{},
	}
	h.Go(func() {
		defer close(s.stopped)
		if err := s.run(ctx, file); err != nil && ctx.Err() == nil {
			h.Warn(fmt.Sprintf("The language server %s is off for this session, as %s.", p.name(), s.explain(err)))
		}
	})
	return s
}

func (s *server) explain(err error) string {
	_, refused := errors.AsType[*jsonrpc2.Error](err)
	switch {
	case s.client == nil:
		return "it did not start: " + err.Error()
	case s.client.flooded.Load():
		return errFlood.Error()
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Sprintf("it did not answer for %v", workTimeout)
	case refused:
		return fmt.Sprintf("it refused to work (%.200s)", err)
	}
	return "it exited or broke the protocol"
}

func (s *server) run(ctx context.Context, file string) error {
	env := s.host.Env()
	argv := proc.WithoutErrors(append([]string{file}, s.Command[1:]...)) // a log line would break the protocol
	spec := proc.Spec{Argv: argv, Dir: env.Sources.Workspace, Env: append(env.CommandEnv(), "RUSTUP_AUTO_INSTALL=0")}
	process, err := stdio.Serve(ctx, s.host.Launcher, spec, workTimeout)
	if err != nil {
		return err
	}
	stop := func() { _, _ = process.Kill(), process.Close() } // it has nothing to save
	defer stop()
	defer context.AfterFunc(ctx, stop)()
	s.client = newClient(ctx, s.program, process)
	next := task{func(ctx context.Context) error { return s.client.initialize(ctx, spec.Dir) }, make(chan struct{})}
	for {
		limited, cancel := context.WithTimeout(ctx, workTimeout)
		err := next.do(limited)
		if cancel(); err != nil {
			return err
		}
		close(next.done)
		select {
		case next = <-s.queue:
			s.client.traffic.Store(0)
		case <-s.client.conn.DisconnectNotify():
			return jsonrpc2.ErrClosed
		}
	}
}

// enqueue returns a channel that is closed when the work has succeeded, or nil if there is no room.
func (s *server) enqueue(do func(context.Context) error) <-chan struct{} {
	t := task{do, make(chan struct{})}
	select {
	case s.queue <- t:
		return t.done
	default:
		return nil
	}
}

// await reports whether work was done before ctx ended or the server stopped.
func (s *server) await(ctx context.Context, done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	case <-s.stopped:
	case <-ctx.Done():
	}
	return false
}

// catchUp shows the server these contents, and the disk for every other file, and
// waits until it has checked them. No error that this brings is an edit's doing.
func (s *server) catchUp(ctx context.Context, contents map[string]*string) error {
	s.mu.Lock()
	s.collect()
	s.known = nil
	onDisk := s.onDisk
	s.onDisk = nil
	s.mu.Unlock()

	c := s.client
	crowded := len(c.documents) > maxOpen
	if crowded {
		clear(s.linked)
	}
	wanted := map[string]*string{}
	for path := range c.documents {
		if wanted[path] = nil; !crowded {
			wanted[path] = readText(path)
		}
	}
	for path := range contents {
		if !s.checksAll && !s.linked[path] {
			s.linked[path] = true
			maps.Copy(wanted, importersOf(ctx, s.host, s.program, path))
		}
	}
	maps.Copy(wanted, contents)

	changed, timeout := len(onDisk) > 0, recheckTime
	for path, text := range wanted {
		if _, open := c.documents[path]; !open && text != nil {
			timeout = workTimeout / 2 // a file's first errors must not be taken for new ones
		}
		changed = c.show(ctx, path, text) || changed
	}
	if len(onDisk) > 0 {
		c.notify(ctx, "workspace/didChangeWatchedFiles", fileEvents{onDisk})
	}
	if !changed {
		return nil
	}
	return c.settle(ctx, timeout)
}

// check queues the work of finding the errors that changes cause.
func (s *server) check(changes []change) <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	done := s.enqueue(func(ctx context.Context) error { return s.compare(ctx, changes) })
	if done != nil {
		s.edits++
	}
	return done
}

// compare has the server check the old contents and then the new, which works
// however far behind the disk it is.
func (s *server) compare(ctx context.Context, changes []change) error {
	before := map[string]*string{}
	for _, c := range changes {
		before[c.path] = c.before
	}
	if err := s.catchUp(ctx, before); err != nil {
		return err
	}
	known := s.client.current()
	var events []fileEvent
	for _, c := range changes {
		s.client.show(ctx, c.path, c.after)
		switch {
		case c.before == nil:
			delete(known, c.path) // the server may have found it on disk
			events = append(events, fileEvent{fspath.ToURI(c.path), fileCreated})
		case c.after == nil:
			events = append(events, fileEvent{fspath.ToURI(c.path), fileDeleted})
		default:
			s.client.notify(ctx, "textDocument/didSave", documentParams{Document: documentItem{URI: fspath.ToURI(c.path)}})
		}
	}
	if events != nil {
		s.client.notify(ctx, "workspace/didChangeWatchedFiles", fileEvents{events})
	}
	if err := s.client.settle(ctx, recheckTime); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.known = known
	s.edits--
	return nil
}

// collect notes the errors that have come since the last look. The caller holds s.mu.
func (s *server) collect() {
	if s.known == nil {
		return
	}
	now := s.client.current()
	for path, fresh := range now.without(s.known) {
		s.unreported[path] = append(s.unreported[path], fresh...)
	}
	s.known = now
}

// news returns the errors that edits have caused, that still stand, and that it has not
// returned before. It holds them back while a later edit may yet have fixed them.
func (s *server) news() []problem {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.edits > 0 {
		return nil
	}
	if s.collect(); len(s.unreported) == 0 {
		return nil
	}
	now := s.client.current()
	standing := now.without(now.without(s.unreported))
	clear(s.unreported)
	return standing.list()
}

// changedOnDisk notes what something other than an edit has changed.
func (s *server) changedOnDisk(events []fileEvent) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.collect()
	s.known = nil
	if len(s.onDisk) < maxQueued*maxOpen {
		s.onDisk = append(s.onDisk, events...)
	}
}
