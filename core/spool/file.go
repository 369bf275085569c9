package spool

import (
	"fmt"
	"io"
	"os"
	"sync/atomic"
)

const (
	// maxUnsaved is how much output stays in memory until a preview needs a file.
	maxUnsaved = 64 << 10
	maxFile    = 256 << 20
	// maxAhead is the most disk space that is reserved beyond the file's end.
	maxAhead = 16 << 20
	// maxCached is how much of a flood is written before it is nudged out of
	// the page cache, where it would take the place of files that matter more.
	maxCached = 8 << 20
)

// A file holds a stream on disk, once it is long or a preview has cut it. A
// stream longer than limit loses its middle.
type file struct {
	dir      string
	limit    int64
	unsaved  []byte
	disk     *os.File
	size     int64 // of the file
	total    int64 // of the stream
	reserved int64 // how far its blocks have been allocated
	evicted  int64 // the stream's length at the last eviction
	evicting atomic.Bool
	named    bool  // someone has been told the path
	err      error // the first fault, after which nothing is written
}

func (f *file) write(p []byte) {
	if f.disk == nil && f.err == nil && len(f.unsaved)+len(p) <= maxUnsaved {
		f.unsaved = append(f.unsaved, p...)
		return
	}
	f.create()
	for len(p) > 0 && f.err == nil {
		if f.size == f.limit {
			f.err = f.dropMiddle()
			continue
		}
		if end := f.size + int64(len(p)); end > f.reserved {
			f.reserved = min(end+min(end, maxAhead), f.limit)
			reserve(f.disk, f.size, f.reserved)
		}
		var n int
		n, f.err = f.disk.Write(first(p, int(f.limit-f.size)))
		f.size, f.total, p = f.size+int64(n), f.total+int64(n), p[n:]
	}
	if f.total-f.evicted >= maxCached && !f.evicting.Swap(true) {
		f.evicted = f.total
		go func() { // never on the command's time, and over when the system call is
			evict(f.disk)
			f.evicting.Store(false)
		}()
	}
}

func (f *file) create() {
	if f.disk != nil || f.err != nil {
		return
	}
	f.err = os.MkdirAll(f.dir, 0o700)
	if f.err != nil {
		return
	}
	f.disk, f.err = os.CreateTemp(f.dir, "*.txt")
	if f.err == nil {
		f.write(f.unsaved)
		f.unsaved = nil
	}
}

// dropMiddle makes room in a full file by moving its last sixteenth down to
// follow its first half, so that it reads as head, notice and tail at any time.
func (f *file) dropMiddle() error {
	head, tail := f.limit/2, f.limit/16
	notice := fmt.Sprintf("\n[%d bytes omitted]\n", f.total-head-tail)
	if _, err := f.disk.Seek(head, io.SeekStart); err != nil {
		return err
	}
	if _, err := f.disk.WriteString(notice); err != nil {
		return err
	}
	if _, err := io.CopyN(f.disk, io.NewSectionReader(f.disk, f.size-tail, tail), tail); err != nil {
		return err
	}
	f.size = head + int64(len(notice)) + tail
	f.reserved = f.size
	return f.disk.Truncate(f.size)
}

// keep makes sure that the file exists and outlasts close.
func (f *file) keep() (path string, size int64, err error) {
	f.create()
	if f.err != nil {
		return "", 0, f.err
	}
	f.named = true
	return f.disk.Name(), f.size, nil
}

func (f *file) close() {
	if f.disk == nil {
		return
	}
	_ = f.disk.Truncate(f.size) // gives back what was reserved
	if f.disk.Close() == nil && !f.named {
		_ = os.Remove(f.disk.Name())
	}
}
