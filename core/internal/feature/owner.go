package feature

import (
	"context"

	"github.com/vtcode-go/vtcode/core/event"
)

// Work is something that takes a while, such as a turn or a dialog. A session does
// one piece of work at a time, and the user can cancel it. It returns the
// records that open a turn, or nil if none is to follow.
type Work func(context.Context) []event.Record

// Turn returns the work of a turn that opens with these records.
func Turn(opening ...event.Record) Work {
	return func(context.Context) []event.Record { return opening }
}

// An Owner decides what a session does next. None of its methods waits for work.
type Owner interface {
	// Enqueue has work done as soon as no other is running.
	Enqueue(Work) error
	// Send starts a turn with a message. During other work or a command it is queued:
	// until the next request if it steers, or else until that work has ended.
	Send(message event.UserMessage, steer bool) error
	// TakeBack withdraws the message with a QueueID, or cancels its turn if that has
	// begun. It reports whether it found either.
	TakeBack(queueID string) bool
	// Cancel interrupts the work that is running or about to.
	Cancel()
	// Wake has an idle session ask its policies whether a turn is due.
	Wake()
	// Working reports whether work is running. Work whose last turn has ended in the
	// log does not count, though it may still wait for the disk: the user sees it as over.
	Working() bool
	// Exit closes the session.
	Exit()
	// HandOver closes the session, and names the one to open in its place: a saved
	// session's ID, or "" for a new one.
	HandOver(resume string)
}

// Await enqueues work that opens no turn, and waits until the session is free for more.
// Neither a command nor other work may call it.
func (h *Host) Await(work func(context.Context)) error {
	finished := make(chan context.Context, 1)
	err := h.Enqueue(func(ctx context.Context) []event.Record {
		defer func() { finished <- ctx }()
		work(ctx)
		return nil
	})
	if err != nil {
		return err
	}
	ctx := <-finished
	<-ctx.Done() // the owner ends it as it lets go of the work
	return nil
}

// An Interrupter is a service whose work the user can cancel without cancelling the turn.
type Interrupter interface {
	// Interrupt ends that work, and reports whether there was any.
	Interrupt() bool
}
