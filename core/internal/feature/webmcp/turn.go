package webmcp

import (
	"iter"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/thread"
)

// A Turn follows which prompt of a page a session is working on.
type Turn struct {
	// ID is empty outside such a turn, and Last is what it was before.
	ID, Last string
}

// Observe implements [event.Observer].
func (t *Turn) Observe(r event.Record) {
	switch r := r.(type) {
	case event.UserMessage:
		if r.Origin != "" {
			t.ID, t.Last = r.QueueID, r.QueueID
		}
	case event.TurnEnded:
		if !r.Continues {
			t.ID = ""
		}
	}
}

// Follow sends a session's events to the paired pages until entries ends, and
// waits for none of them.
func (s *Server) Follow(session string, entries iter.Seq[event.Entry]) {
	var turn Turn
	// Only stored entries go out, as they never hold a pairing code. Each is
	// observed after it has, so a turn's end is still part of the turn.
	stored := func(yield func(event.Entry) bool) {
		for e := range entries {
			if e.Seq > 0 && !yield(e) {
				return
			}
			turn.Observe(e.Record)
		}
	}
	for ev := range (thread.Thread{ID: session}).Project(stored) {
		s.feed.add(turn.ID, ev)
	}
}
