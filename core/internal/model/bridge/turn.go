package bridge

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
)

// idleTimeout is how long a turn may go without news although the child answers.
const idleTimeout = 30 * time.Minute

// A turn is one of the program's.
type turn struct {
	*step
	child  *Child
	peer   Peer
	emit   func(event.Delta)
	thread event.Bridged
	// last says that the turn began with tools off.
	last bool
	// backlog has the events that came while a call was being waited for.
	backlog []Event
	calls   map[string]*progress // by the program's ID
	ended   bool
	cause   string // of the last retry
}

// follow puts the turn into the log, up to its end.
func (t *turn) follow(ctx context.Context) error {
	for {
		e, err := t.next(ctx, time.Time{})
		switch e := e.(type) {
		case Streamed:
			t.separate()
			t.emit(event.Delta(e))
		case Said:
			t.hold(e)
		case Used:
			// A reply's usage is read as the size of the conversation, so it has one request's.
			t.spend(t.held.Usage)
			t.held.Usage = event.Usage(e)
		case Hosted:
			err = t.host(ctx, e)
		case Asked:
			err = t.decide(ctx, e)
		case Started:
			err = t.witness(ctx, e.Own, nil)
		case Finished:
			err = t.witness(ctx, e.Own, &e.Result)
		case Ended:
			return e.Err
		}
		if err != nil {
			return err
		}
	}
}

// separate makes a reply of a whole message before more follows, so that the
// final answer is the last message alone.
func (t *turn) separate() {
	if !t.held.Empty() {
		t.flush()
	}
}

func (t *turn) hold(said Said) {
	if said.Text != "" {
		t.separate()
	}
	if said.Reasoning != "" {
		t.held.Parts = append(t.held.Parts, event.Part{Kind: event.PartReasoning, Text: said.Reasoning})
	}
	if said.Text != "" {
		t.held.Parts = append(t.held.Parts, text(said.Text))
	}
}

// next returns the next event, or nil at the deadline if one is set. A child
// that falls silent must show that it still answers.
func (t *turn) next(ctx context.Context, deadline time.Time) (e Event, err error) {
	if len(t.backlog) > 0 && ctx.Err() == nil {
		e, t.backlog = t.backlog[0], t.backlog[1:]
		return e, nil
	}
	for heard := time.Now(); e == nil && err == nil; {
		wait := t.child.Timeout
		if !deadline.IsZero() {
			wait = time.Until(deadline)
		}
		var m Message
		switch m, err = t.child.receive(ctx, wait); {
		case err == nil:
			e, err = t.peer.Read(ctx, m)
			if r, ok := e.(Retrying); ok { // which is no news, as it can go on for ever
				e, err = nil, t.retrying(r.Cause, time.Since(heard))
			} else {
				heard = time.Now()
			}
		case !errors.Is(err, errQuiet):
		case !deadline.IsZero():
			return nil, nil
		case time.Since(heard) > idleTimeout:
			err = fmt.Errorf("%s has sent nothing for %v; try again", t.Model.Name, idleTimeout)
		default:
			err = t.ping(ctx)
		}
	}
	t.track(e)
	return e, err
}

// retrying shows a cause once, and fails a turn that has waited too long.
func (t *turn) retrying(cause string, waited time.Duration) error {
	if waited > idleTimeout {
		return fmt.Errorf("%s has been retrying for %v: %s", t.Model.Name, idleTimeout, cause)
	}
	if cause != t.cause {
		t.cause = cause
		t.out.Record(event.Note{Warning: true, Text: t.Model.Name + " is trying again: " + cause})
	}
	return nil
}

func (t *turn) ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, t.child.Timeout)
	defer cancel()
	err := t.peer.Ping(ctx)
	if _, answered := errors.AsType[*Refusal](err); answered {
		return nil
	}
	return err
}

// interrupt gives the program a moment to end the turn and save it.
func (t *turn) interrupt(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewell)
	defer cancel()
	t.backlog = nil
	for err := t.peer.Interrupt(ctx); err == nil && !t.ended; {
		_, err = t.next(ctx, time.Time{})
	}
}

// steer passes on what the policies or the user have added since the last call.
// Codex drops the request that it is making when it is steered, so mere advice
// waits until a call holds it up.
func (t *turn) steer(ctx context.Context, waiting bool) {
	l := t.runtime.now()
	if unsent := l.unsent; len(unsent) > 0 && (waiting || l.pressing > 0) && !t.ended && t.peer.Steer(ctx, unsent, waiting) {
		t.delivered(len(unsent))
	}
}
