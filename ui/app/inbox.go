package app

import (
	"context"
	"iter"
	"sync/atomic"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
)

// Frames that entries cause are at least shortPause apart. Text that streams
// faster than anyone reads is drawn less often for as long as it keeps coming,
// because each of its frames rewrites the whole screen.
const (
	shortPause   = 25 * time.Millisecond
	longPause    = 66 * time.Millisecond
	pausePerByte = 150 * time.Microsecond
	// lull is the silence after which a stream has paused. A racing one is read in
	// bursts, which are closer than that.
	lull = 45 * time.Millisecond
)

// backlog is the most entries that one frame takes in.
const backlog = 256

// An inbox gathers entries between frames, without waking the loop for each.
type inbox struct {
	// due fires when it is time to take.
	due    *time.Timer
	closed chan struct{}

	entries chan event.Entry
	taken   atomic.Pointer[time.Time]
	bytes   atomic.Int64 // of the text that has streamed since
}

func newInbox() *inbox {
	in := &inbox{due: time.NewTimer(0), closed: make(chan struct{}), entries: make(chan event.Entry, backlog)}
	in.due.Stop()
	in.taken.Store(&time.Time{})
	return in
}

// fill passes on the entries of a session until they or ctx end.
func (in *inbox) fill(ctx context.Context, entries iter.Seq[event.Entry]) {
	defer close(in.closed)
	for e := range entries {
		select {
		case in.entries <- e:
			in.due.Reset(in.delay(e))
		case <-ctx.Done():
			return
		}
	}
}

// delay returns how long the entries up to e can wait, if no more come.
func (in *inbox) delay(e event.Entry) time.Duration {
	delta, isDelta := e.Record.(event.Delta)
	streamEnded := !isDelta && in.bytes.Load() > 0
	if streamEnded || len(in.entries) == backlog {
		return 0
	}
	pause := shortPause + time.Duration(in.bytes.Add(int64(len(delta.Text))))*pausePerByte
	return min(min(pause, longPause)-time.Since(*in.taken.Load()), lull)
}

func (in *inbox) waiting() bool { return len(in.entries) > 0 }

// take passes each entry that is waiting to observe.
func (in *inbox) take(observe func(event.Entry)) {
	in.taken.Store(new(time.Now()))
	in.bytes.Store(0)
	for range len(in.entries) {
		observe(<-in.entries)
	}
}
