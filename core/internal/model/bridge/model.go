package bridge

import (
	"context"
	"errors"
	"path/filepath"
	"reflect"
	"slices"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/runloop"
)

// A Model is a program with one of its models chosen. It starts the program
// when that is first needed, and again after Close.
type Model struct {
	Program
	info llm.Info

	mu    sync.Mutex
	child *Child
	peer  Peer
	reach Reach // the child's
}

// Info implements [llm.Model].
func (m *Model) Info() llm.Info { return m.info }

func (m *Model) connect(ctx context.Context) (*Child, Peer, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.child != nil && !m.child.gone() {
		return m.child, m.peer, nil
	}
	m.disconnect()
	child, err := start(ctx, m.Program)
	if err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, m.Timeout)
	defer cancel()
	m.child = child
	if m.peer, err = m.Greet(ctx, child); err != nil {
		m.disconnect()
	}
	return m.child, m.peer, err
}

// confine adds the hidden files, as they are now, to a job's reach. A child that
// has another reach is stopped, so that the next opens the thread with this one.
func (m *Model) confine(reach Reach) Reach {
	if !m.Independent {
		return reach
	}
	for _, pattern := range m.Hidden() {
		// A malformed pattern is still hidden as a plain name.
		matches, _ := doublestar.FilepathGlob(pattern, doublestar.WithNoFollow())
		for _, path := range append(matches, pattern) {
			// Codex cannot start its sandbox with some paths that are missing.
			if path, err := filepath.EvalSymlinks(path); err == nil && !slices.Contains(reach.Unreadable, path) {
				reach.Unreadable = append(reach.Unreadable, path)
			}
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if !reflect.DeepEqual(reach, m.reach) {
		m.disconnect()
	}
	m.reach = reach
	return reach
}

// Close stops the program, with every command that it started.
func (m *Model) Close() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.disconnect()
	return nil
}

func (m *Model) disconnect() {
	if m.child != nil {
		m.child.stop()
		m.child, m.peer = nil, nil
	}
}

// Stream implements [llm.Model], for a question outside the conversation. It
// puts the last message to a child of its own, and emits nothing.
func (m *Model) Stream(ctx context.Context, req llm.Request, _ func(event.Delta)) (event.Reply, error) {
	alone, log := &Model{Program: m.Program, info: m.info}, store.Memory()
	defer alone.Close()
	plan := StepConfig{Wrap: func(step llm.Model) llm.Model { return step }, Model: alone, Job: Job{Instructions: req.System, ReadOnly: true, NeverAsk: true, AnswerOnly: true, Unsaved: true}}
	loop := runloop.New(runloop.Config{Log: log, Runtime: &Runtime{Log: log, Config: func() StepConfig { return plan }}, Unattended: true})
	end := loop.Run(ctx, event.UserMessage{Text: Text(req.Messages[len(req.Messages)-1].Parts)})
	if end.Outcome != event.Completed {
		return event.Reply{}, errors.New(end.Reason)
	}
	usage := runloop.Conclude(log.Since(0), false).Usage
	return event.Reply{Parts: []event.Part{text(end.Final)}, Stop: event.StopEnd, Usage: usage}, nil
}
