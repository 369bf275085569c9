package core

import (
	"cmp"
	"context"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/crash"
)

// An episode is the work that a message sets off, and any that queues behind it.
type episode struct {
	cancel context.CancelFunc
	done   chan struct{}
	end    event.TurnEnded // set before done closes
}

// Run submits an input and waits until the session is idle again, cancelling
// the work if ctx ends. It returns the end of the last turn.
func (s *Session) Run(ctx context.Context, in Input) (event.TurnEnded, error) {
	s.mu.Lock()
	err := s.submit(in)
	e := s.episode
	s.mu.Unlock()
	if err != nil || e == nil {
		return event.TurnEnded{}, err
	}
	defer context.AfterFunc(ctx, e.cancel)()
	<-e.done
	return e.end, nil
}

// begin starts an episode. The caller holds s.mu.
func (s *Session) begin(opening ...event.Record) {
	s.start(func(context.Context) []event.Record { return opening })
}

// start does work in the background, as an episode that can be cancelled and
// that messages queue behind. The work returns the opening of a turn, or nil.
// The caller holds s.mu.
func (s *Session) start(work func(context.Context) []event.Record) {
	ctx, cancel := context.WithCancel(s.ctx)
	e := &episode{cancel: cancel, done: make(chan struct{})}
	s.episode = e
	go func() {
		defer close(e.done)
		defer cancel()
		defer crash.Recover(ctx)
		for opening := work(ctx); ; {
			s.rig.refresh() // instruction files may have changed
			for _, intake := range s.intakes {
				if opening != nil {
					opening = intake(ctx, opening)
				}
			}
			if opening != nil {
				e.end = s.loop.Run(ctx, opening...)
			}
			if opening = s.next(ctx); opening == nil {
				return
			}
		}
	}()
}

// next returns the opening of the episode that is due, or marks the session
// idle. After a cancellation, what is queued waits for the user.
func (s *Session) next(ctx context.Context) (opening []event.Record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if ctx.Err() == nil {
		if s.runQueuedCommands() {
			return nil
		}
		opening = s.loop.Waiting()
	}
	if ctx.Err() == nil && opening == nil {
		opening = s.jobNotices()
	}
	if opening == nil {
		s.episode = nil
	}
	return opening
}

// Idle waits until the session is not working. It is an error if ctx ends or
// the session closes first.
func (s *Session) Idle(ctx context.Context) error {
	s.mu.Lock()
	e := s.episode
	s.mu.Unlock()
	if e != nil {
		select {
		case <-e.done:
		case <-ctx.Done():
		}
	}
	return cmp.Or(ctx.Err(), s.ctx.Err())
}
