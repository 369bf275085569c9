// Package bridge has another agent program take the steps of a turn, on the
// login that the user has with it.
//
// One step is one turn of that program. What it says and does meanwhile goes
// into the log as ordinary replies and calls, one call at a time.
package bridge

import (
	"context"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/llm"
)

// A Job is what a turn of the program runs under.
type Job struct {
	// Model and Effort are empty for the program's own choice.
	Model, Effort string
	Instructions  string
	Tools         []event.ToolSpec
	// ReadOnly and Reach limit what its own tools do unasked.
	ReadOnly bool
	Reach
	// NeverAsk says that it must keep within those limits, and not ask for more.
	NeverAsk bool
	// AnswerOnly says that it needs no tools, and Unsaved that nothing resumes it.
	AnswerOnly, Unsaved bool
}

// Reach is the part of a job that a program takes only as it opens a thread.
type Reach struct {
	Network       bool
	WritableRoots []string
	// Unreadable paths exist, and hold no links.
	Unreadable []string
}

// A Peer is one program's protocol, on a child that has been greeted.
type Peer interface {
	Models(context.Context) ([]llm.Info, error)
	// Open makes a thread the current one and returns its ID. With no ID given,
	// it starts a new one.
	Open(ctx context.Context, thread string, job Job) (string, error)
	// Fork copies a thread as far as it had come, and returns the copy's ID.
	Fork(ctx context.Context, from event.Bridged, job Job) (string, error)
	// Send starts a turn, and returns its ID if turns have one.
	Send(ctx context.Context, input []event.Part, job Job) (string, error)
	// Steer adds to the running turn. waiting says that a call is held up, so
	// the turn cannot end first. It reports whether the input was taken.
	Steer(ctx context.Context, input []event.Part, waiting bool) bool
	Interrupt(context.Context) error
	// Ping makes any request that changes nothing.
	Ping(context.Context) error
	// Read returns what a message means for the current turn, or nil.
	Read(context.Context, Message) (Event, error)
}

// An Event is something that happens in a turn of the program.
type Event interface{ event() }

type (
	// Streamed is a piece of a part that [Said] later gives whole.
	Streamed event.Delta

	// Said is the whole of a message or of some reasoning.
	Said struct{ Text, Reasoning string }

	// Used is what one request to the model took.
	Used event.Usage

	// Hosted is a call to one of vtcode's tools, which waits for its result.
	Hosted struct {
		Call   event.Call
		Answer func(context.Context, event.Result) error
	}

	// Asked is a call of the program's own that waits for leave to run. An
	// empty refusal gives it.
	Asked struct {
		Own
		Answer func(ctx context.Context, refusal string) error
	}

	// Started is a call of the program's own that is running, unasked or with leave.
	Started struct{ Own }

	// Printed is more of such a call's output.
	Printed struct{ ID, Text string }

	// Finished is the end of such a call, and may be all that is heard of it.
	Finished struct {
		Own
		Result event.Result
	}

	// Retrying says why the program is trying its request to the model again.
	Retrying struct{ Cause string }

	// Ended is the end of the turn.
	Ended struct{ Err error }
)

func (Streamed) event() {}
func (Said) event()     {}
func (Used) event()     {}
func (Hosted) event()   {}
func (Asked) event()    {}
func (Started) event()  {}
func (Printed) event()  {}
func (Finished) event() {}
func (Retrying) event() {}
func (Ended) event()    {}
