package core

import (
	"context"
	"errors"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/sessions"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/system/crash"
	"github.com/vtcode-go/vtcode/core/runloop"
)

// A PanicError is a panic in one of a session's goroutines, a tool's included.
// It fails the turn and closes the session, and [Session.Close] returns it.
type PanicError = crash.Error

// Close cancels what is running, stops the session's commands, and ends and
// saves the log. Every call returns the same result.
func (s *Session) Close() (event.SessionEnded, error) { return s.close() }

// exit takes no more input, and closes the session in the background.
func (s *Session) exit(cause error) {
	s.stop(cause)
	go s.close() //nolint:errcheck // the caller's own Close returns the same result
}

func (s *Session) crashed(err *crash.Error) {
	s.mu.Lock()
	s.panics = errors.Join(s.panics, err)
	s.mu.Unlock()
	s.exit(err)
}

func (s *Session) shutDown() (event.SessionEnded, error) {
	h, log := s.host, s.host.Log
	s.stop(context.Canceled)
	closing, cancel := h.ClosingContext()
	defer cancel()
	s.owner.awaitIdle(closing)
	if err := h.Close(); err != nil {
		h.Warn(err.Error())
	}

	_, lastTurnEnd := store.Last[event.TurnEnded](log) // nothing before it is still open
	h.Record(runloop.Unfinished(log.Since(max(lastTurnEnd, h.Opened)), context.Cause(h.Context()))...)
	end := runloop.Conclude(log.Since(h.Opened), !h.Attended())
	s.mu.Lock()
	panics := s.panics
	s.mu.Unlock()
	if log.Err() != nil || panics != nil {
		end.Subtype, end.ExitCode, end.Result = event.SubtypeError, event.ExitError, ""
	}
	h.Record(end)
	err := errors.Join(panics, log.Close())
	h.Wait()
	if h.Env().Options.AnswerOnly {
		return end, err // it has written nothing
	}
	return end, errors.Join(err, sessions.DiscardIfEmpty(h.Place))
}
