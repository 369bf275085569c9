package transcript

import (
	"iter"
	"sync"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/ui/pager"
	"github.com/vtcode-go/vtcode/ui/styled"
	"github.com/vtcode-go/vtcode/ui/theme"
)

const (
	// keptLooks is more passages than a screen shows.
	keptLooks = 200
	// stretch is how many entries are read back together.
	stretch = 512
)

// A Log yields a session's entries after the one numbered seq.
type Log func(seq int64) iter.Seq[event.Entry]

// A recall keeps the looks that are in use, and makes the others again from the
// log. So a transcript's memory does not grow with what its calls printed.
type recall struct {
	log  Log
	draw func(event.Record, run) look

	mu           sync.Mutex
	fresh, stale map[int64]*look
	newest       int64                  // reading past it would wait
	records      map[int64]event.Record // of the last stretch read
}

// keep takes the look of the newest entry.
func (r *recall) keep(seq int64, l *look) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.newest = max(r.newest, seq)
	r.use(seq, l)
}

func (r *recall) use(seq int64, l *look) {
	if r.fresh == nil || len(r.fresh) >= keptLooks {
		r.fresh, r.stale = map[int64]*look{}, r.fresh
	}
	r.fresh[seq] = l
}

// look returns a passage's look, with as many blocks as it had at first.
func (r *recall) look(p passage) *look {
	r.mu.Lock()
	defer r.mu.Unlock()
	if l := r.fresh[p.seq]; l != nil {
		return l
	}
	l := r.stale[p.seq]
	if l == nil {
		l = new(r.redraw(p.seq, p.after))
		for m, size := range p.sizes {
			l[m] = resized(l[m], int(size))
		}
	}
	r.use(p.seq, l)
	return l
}

func (r *recall) redraw(seq int64, after run) look {
	if r.records[seq] == nil {
		r.records = map[int64]event.Record{}
		from := (seq - 1) / stretch * stretch
		for e := range r.log(from) {
			if r.records[e.Seq] = e.Record; e.Seq >= min(from+stretch, r.newest) {
				break
			}
		}
	}
	if record := r.records[seq]; record != nil {
		return r.draw(record, after)
	}
	lost := pager.Blocks{pager.Row(styled.Text("  … the session's log no longer has this", theme.Warning))}
	return look{lost, lost}
}

// resized returns n blocks with the same rows. A stored text has its keys
// masked, so it may not be cut where it was when it was new.
func resized(blocks pager.Blocks, n int) pager.Blocks {
	for len(blocks) < n {
		blocks = append(blocks, pager.Blocks{}.Joined())
	}
	if 0 < n && n < len(blocks) {
		return append(blocks[:n-1:n-1], blocks[n-1:].Joined())
	}
	return blocks
}
