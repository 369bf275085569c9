// Package exec is the front end for scripts and CI: it gives a session one
// input, prints what happens, and closes it.
package exec

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/crash"
	"github.com/vtcode-go/vtcode/core/thread"
)

// Output says where and how a run is printed.
type Output struct {
	// Stdout gets the final answer and nothing else. Stderr gets progress and errors.
	Stdout, Stderr io.Writer
	// JSON prints the thread's events on Stdout in place of the answer.
	JSON bool
	// Quiet drops progress, but no warning or error.
	Quiet bool
	// Stream prints the answer as it arrives, which suits a person at a
	// terminal and a session with no tools.
	Stream bool
}

// Run submits in, prints until the session is idle, and closes it. Ending ctx
// interrupts the work. The error is one that the output has not reported.
func Run(ctx context.Context, s *core.Session, in core.Input, out Output) (event.SessionEnded, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	reading, stopReading := context.WithCancelCause(context.WithoutCancel(ctx))
	defer stopReading(nil)
	refused := make(chan error, 1)
	go func() {
		defer crash.Recover(crash.WithHandler(ctx, func(err *crash.Error) { stopReading(err) }))
		_, err := s.Run(ctx, in)
		refused <- err
		_, _ = s.Close() // read again below
	}()

	p := printer{Output: out}
	entries := func(yield func(event.Entry) bool) {
		for e := range s.Events(reading, s.Opened()) {
			p.print(e.Record)
			if p.err != nil || !yield(e) {
				return
			}
		}
	}
	if out.JSON {
		p.err = thread.Write(out.Stdout, s.Thread().Project(entries))
	} else {
		entries(func(event.Entry) bool { return true })
	}

	cancel() // nobody is reading any more
	var err error
	select {
	case err = <-refused:
	case <-reading.Done():
	}
	if panicked := context.Cause(reading); panicked != nil {
		return event.SessionEnded{}, panicked // the session may be left locked
	}
	end, closeErr := s.Close()
	if end.ExitCode == event.ExitBlocked && s.Saved() && !out.Quiet {
		fmt.Fprintf(out.Stderr, "To go on: vtcode exec resume %s continue\n", s.Status().ID)
	}
	if p.reported(closeErr) && end.ExitCode == event.ExitError {
		closeErr = nil
	}
	return end, cmp.Or(closeErr, err, unwritten(s, p.err))
}

// unwritten explains a failure of Stdout, if there was one.
func unwritten(s *core.Session, err error) error {
	switch {
	case err == nil:
		return nil
	case s.Saved():
		return fmt.Errorf(`cannot write the output: %w; "vtcode sessions export %s" shows the run`, err, s.Status().ID)
	}
	return fmt.Errorf("cannot write the output: %w", err)
}
