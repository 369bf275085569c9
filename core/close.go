package core

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/system/crash"
	"github.com/vtcode-go/vtcode/core/runloop"
)

// closeTimeout is how long Close waits for a cancelled turn to end by itself.
const closeTimeout = 5 * time.Second

// A PanicError is a panic in one of a session's goroutines, a tool's included.
// It fails the turn and closes the session, and [Session.Close] returns it.
type PanicError = crash.Error

func (s *Session) crashed(err *crash.Error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.panic = errors.Join(s.panic, err)
	s.stop(err)
	go s.close() //nolint:errcheck // the owner's own Close returns the same result
}

// Close cancels what is running, stops the session's commands, and ends and
// saves the log. Every call returns the same result.
func (s *Session) Close() (event.SessionEnded, error) { return s.close() }

func (s *Session) shutDown() (event.SessionEnded, error) {
	s.mu.Lock()
	s.stop(context.Canceled)
	e := s.episode
	s.mu.Unlock()
	if e != nil {
		select {
		case <-e.done:
		case <-time.After(closeTimeout):
		}
	}
	if err := s.cleanUp(); err != nil {
		s.warn(err.Error())
	}

	// An error from the log is kept, and comes back from each later call.
	_, settled := store.Last[event.TurnEnded](s.log) // nothing before it is still open
	_ = s.log.Append(runloop.Unfinished(s.log.Since(max(settled, s.opened)), context.Cause(s.ctx))...)
	end := runloop.Conclude(s.log.Since(s.opened), s.loop.Unattended)
	s.mu.Lock()
	panicked := s.panic
	s.mu.Unlock()
	if s.log.Err() != nil || panicked != nil {
		end.Subtype, end.ExitCode, end.Result = event.SubtypeError, event.ExitError, ""
	}
	_ = s.log.Append(end)
	err := errors.Join(panicked, s.log.Close())
	s.followers.Wait()
	return end, errors.Join(err, s.discard())
}

func (s *Session) cleanUp() (err error) {
	for _, cleanup := range slices.Backward(s.cleanups) {
		err = errors.Join(err, cleanup())
	}
	return err
}

// abandon undoes an opening that failed, and adds nothing to the log.
func (s *Session) abandon() error {
	s.stop(context.Canceled)
	err := s.cleanUp()
	_ = s.log.Close() // if the log has failed, that is why the opening did
	s.followers.Wait()
	return errors.Join(err, s.discard())
}

// discard removes what is not worth keeping: the spools of a session that is
// not saved, and a session in which nothing was said.
func (s *Session) discard() error {
	if s.Saved() || s.opened > 0 || s.rig.current().Options.AnswerOnly {
		return nil
	}
	return errors.Join(os.RemoveAll(s.spoolDir), os.RemoveAll(s.dir))
}
