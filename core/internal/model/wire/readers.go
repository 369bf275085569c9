package wire

import (
	"bufio"
	"bytes"
	"io"
	"strings"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
)

// A tap bounds a stream, and keeps its start in case it is no event stream.
type tap struct {
	io.Reader
	read  int
	start []byte
	// alive, if set, is called whenever bytes arrive.
	alive func()
}

const tapSize = 4 << 10

// Read goes on until an event may have ended, since the parser scans an
// unfinished one from its start after each read.
func (t *tap) Read(p []byte) (n int, err error) {
	for ended := false; !ended && n < len(p) && err == nil; {
		var more int
		more, err = t.Reader.Read(p[n:])
		if more > 0 && t.alive != nil {
			t.alive()
		}
		ended = hasBlankLine(p[n : n+more])
		n += more
	}
	t.start = append(t.start, p[:min(n, tapSize-len(t.start))]...)
	if t.read += n; t.read > maxStream {
		err = bufio.ErrTooLong
	}
	return n, err
}

// hasBlankLine errs towards yes at the start, where the line may have begun in the last read.
func hasBlankLine(data []byte) bool {
	return bytes.Contains(data, []byte("\n\n")) || bytes.Contains(data, []byte("\n\r")) || bytes.Contains(data, []byte("\r\r")) ||
		len(data) > 0 && (data[0] == '\n' || data[0] == '\r')
}

// A pacer reads a long, racing stream in bursts, and joins the deltas of each read.
// Waking for each of a thousand deltas a second costs more than decoding them.
type pacer struct {
	io.Reader
	emit  func(event.Delta)
	reads int
	rest  bool

	// held is text that has been decoded and not yet passed on.
	held          strings.Builder
	heldReasoning bool
}

const (
	// Short replies, such as most calls, end before any pacing starts.
	unpacedReads = 100
	pause        = 33 * time.Millisecond
	// A read that waits this long has caught up with a stream that races. A
	// quicker one may have a backlog, which is never made to wait.
	minRacingWait, maxRacingWait = 200 * time.Microsecond, 5 * time.Millisecond
)

func (r *pacer) Read(p []byte) (int, error) {
	r.flush()
	if r.rest {
		time.Sleep(pause)
	}
	start := time.Now()
	n, err := r.Reader.Read(p)
	waited := time.Since(start)
	r.reads++
	r.rest = r.reads > unpacedReads && waited > minRacingWait && waited < maxRacingWait
	return n, err
}

// show passes a delta on, in a long stream once the read that brought it is used up.
func (r *pacer) show(delta event.Delta) {
	if delta.Reasoning != r.heldReasoning {
		r.flush()
	}
	r.heldReasoning = delta.Reasoning
	r.held.WriteString(delta.Text)
	if r.reads <= unpacedReads {
		r.flush()
	}
}

func (r *pacer) flush() {
	if r.held.Len() > 0 {
		r.emit(event.Delta{Reasoning: r.heldReasoning, Text: r.held.String()})
		r.held.Reset()
	}
}
