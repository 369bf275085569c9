package store

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
)

const (
	// pageSize is how far apart the places are from which the file can be read, and
	// how much it must have grown for shedding to be worth it.
	pageSize = 512 << 10
	// recent is how many entries stay, so that a prompt reader never goes to the file.
	recent = 64
	// maxHeldAtOpen is how many entries a log may have and still be opened whole, which
	// saves reading it a second time.
	maxHeldAtOpen = 4096
)

// A page starts at a line of the file, and holds the entries after seq.
type page struct{ seq, offset int64 }

// An index lists a file's pages after the first.
type index []page

// note is told of each line's end, and of the last entry before it.
func (x *index) note(seq, offset int64) {
	if offset-x.pageAfter(seq).offset >= pageSize {
		*x = append(*x, page{seq, offset})
	}
}

// pageAfter returns the page with the first entry after seq.
func (x index) pageAfter(seq int64) page {
	for _, p := range slices.Backward(x) {
		if p.seq <= seq {
			return p
		}
	}
	return page{}
}

// Shed lets go of the older entries, so that a session's memory does not grow
// with its length. Readers get them from the file. [Log.Checkpoint] sheds too.
func (l *Log) Shed() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.err == nil && len(l.held) > recent && l.size-l.shedAt >= pageSize {
		l.shedAt = l.size
		l.keepRecent()
	}
}

func (f *feed) keepRecent() {
	old := len(f.held) - recent
	f.shed = f.held[old-1].Seq
	f.held = slices.Clone(f.held[old:])
}

// readBack yields the entries after seq, up to the one numbered end, from the
// file. It returns false if yield did.
func (l *Log) readBack(seq, end int64, yield func(event.Entry) bool) (more bool) {
	if seq >= end {
		return true
	}
	l.mu.Lock()
	start := l.pages.pageAfter(seq)
	l.mu.Unlock()

	more = true
	lines := replay{last: start.seq}
	err := lines.read(io.NewSectionReader(lasting{l.file}, start.offset, math.MaxInt64-start.offset), func(e event.Entry) bool {
		more = e.Seq <= seq || yield(e)
		return more && e.Seq < end
	})
	if err == nil && more && lines.last != end {
		err = fmt.Errorf("%s has lost entry %d", l.Path(), end)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.fail(err)
	return more
}

// lasting reads a file wherever it has been moved to, and by its name once it is
// closed, as a reader may lag behind the session's end.
type lasting struct{ *os.File }

func (f lasting) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.File.ReadAt(p, offset)
	if !errors.Is(err, os.ErrClosed) {
		return n, err
	}
	again, err := os.Open(f.Name())
	if err != nil {
		return 0, err
	}
	defer again.Close()
	return again.ReadAt(p, offset)
}
