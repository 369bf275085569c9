package store

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
)

// maxProgress bounds the progress records kept for a reader that lags.
const maxProgress = 256

// feed is the part of a log that readers see. A reader keeps its own place,
// so a slow one loses no stored record and holds up nobody.
type feed struct {
	// held are the stored entries after the one numbered shed. Those up to it
	// are only in the file.
	held []event.Entry
	shed int64
	// newest has the last entry of each type.
	newest map[string]event.Entry
	marks  event.Marks[int64]

	// live holds unstored records until a stored one makes them obsolete, and
	// dropped counts those that have gone.
	live    []event.Entry
	dropped int
	changed chan struct{} // closed at the next change; nil if nobody waits
	closed  bool
}

func (f *feed) last() int64 {
	if len(f.held) == 0 {
		return 0
	}
	return f.held[len(f.held)-1].Seq
}

// follow returns the entry that r follows: the last one, or for a rewind the
// one before the turn or the rewind that it undoes. It is called once for each record.
func (f *feed) follow(r event.Record) (parent int64) {
	parent = f.last()
	f.marks.Observe(r, &parent)
	return parent
}

func (f *feed) add(e event.Entry) {
	switch e.Record.(type) {
	case event.Reply, event.AttemptFailed, event.TokenBudget, event.TurnStarted:
		f.dropLive()
	}
	if f.newest == nil {
		f.newest = map[string]event.Entry{}
	}
	f.held, f.newest[e.Record.Type()] = append(f.held, e), e
	f.wake()
}

func (f *feed) addLive(r event.Record) {
	if _, ok := r.(event.CallProgress); ok && len(f.live) >= maxProgress {
		f.dropLive()
	}
	f.live = append(f.live, event.Entry{Parent: f.last(), Time: time.Now().UTC(), Record: r})
	f.wake()
}

func (f *feed) dropLive() {
	f.dropped += len(f.live)
	f.live = nil
}

func (f *feed) wake() {
	if f.changed != nil {
		close(f.changed)
		f.changed = nil
	}
}

func (f *feed) heldSince(seq int64) []event.Entry {
	i, _ := slices.BinarySearchFunc(f.held, seq+1, func(e event.Entry, seq int64) int { return cmp.Compare(e.Seq, seq) })
	return slices.Clip(f.held[i:])
}

// Seq returns the number of the last stored entry.
func (l *Log) Seq() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.last()
}

// Since yields the entries after seq that are stored when it starts. The caller
// must not change them. If the file cannot be read back, the log fails.
func (l *Log) Since(seq int64) iter.Seq[event.Entry] {
	return func(yield func(event.Entry) bool) {
		l.mu.Lock()
		held, shed := l.heldSince(seq), l.shed
		l.mu.Unlock()
		if l.readBack(seq, shed, yield) {
			slices.Values(held)(yield)
		}
	}
}

// Unended yields the entries after the last [event.SessionEnded].
func (l *Log) Unended() iter.Seq[event.Entry] {
	_, ended := Last[event.SessionEnded](l)
	return l.Since(ended)
}

// CatchUp shows observe each record after the entry numbered *seen, which it moves on.
func (l *Log) CatchUp(seen *int64, observe func(event.Record)) {
	for e := range l.Since(*seen) {
		*seen = e.Seq
		observe(e.Record)
	}
}

// A Cursor is a fold's place in a log, as for [Log.CatchUp].
type Cursor struct {
	Seen    *int64
	Observe func(event.Entry)
}

// CatchUpAll brings several folds up to date in one reading of the log.
func (l *Log) CatchUpAll(cursors ...Cursor) {
	from := l.Seq()
	for _, c := range cursors {
		from = min(from, *c.Seen)
	}
	for e := range l.Since(from) {
		for _, c := range cursors {
			if e.Seq > *c.Seen {
				*c.Seen = e.Seq
				c.Observe(e)
			}
		}
	}
}

// Last returns the newest stored record of type R and its entry's number, which
// is 0 if there is none.
func Last[R event.Record](l *Log) (r R, seq int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	e := l.newest[r.Type()]
	r, _ = e.Record.(R)
	return r, e.Seq
}

// Follow yields the stored entries after seq, with live ones in their places,
// and waits for more until the log is closed or ctx ends. A reader that lags
// skips the deltas of a reply that has since been stored whole.
func (l *Log) Follow(ctx context.Context, seq int64) iter.Seq[event.Entry] {
	return func(yield func(event.Entry) bool) {
		at := cursor{seq: seq}
		for {
			from := at.seq
			shed, entries, changed := l.read(&at)
			if !l.readBack(from, shed, yield) {
				return
			}
			for _, e := range entries {
				if !yield(e) {
					return
				}
			}
			if changed == nil {
				return
			}
			select {
			case <-changed:
			case <-ctx.Done():
				return
			}
		}
	}
}

// cursor is a reader's place among the stored entries and the live ones.
type cursor struct {
	seq  int64
	live int
}

// read returns what is new after the entry numbered shed, and moves the cursor past
// it. The channel is closed when there is more, and nil if there never will be.
func (l *Log) read(at *cursor) (shed int64, entries []event.Entry, changed <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	stored, live := l.heldSince(at.seq), l.live[max(at.live-l.dropped, 0):]
	for _, e := range live {
		for len(stored) > 0 && stored[0].Seq <= e.Parent {
			entries, stored = append(entries, stored[0]), stored[1:]
		}
		if e.Parent >= max(at.seq, l.shed) {
			entries = append(entries, e)
		}
	}
	entries = append(entries, stored...)
	*at = cursor{max(at.seq, l.last()), l.dropped + len(l.live)}
	if l.closed {
		return l.shed, entries, nil
	}
	if l.changed == nil {
		l.changed = make(chan struct{})
	}
	return l.shed, entries, l.changed
}
