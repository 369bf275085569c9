package wire

import (
	"bufio"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
)

// trickle yields one byte a read, each due an interval after the one before.
type trickle struct {
	left, waits int
	interval    time.Duration
	due         time.Time
}

func (s *trickle) Read([]byte) (int, error) {
	if s.left--; s.left < 0 {
		return 0, io.EOF
	}
	if s.due = s.due.Add(s.interval); time.Until(s.due) > 0 {
		s.waits++
		time.Sleep(time.Until(s.due))
	}
	return 1, nil
}

func TestOnlyARacingStreamIsPacedAndNoneFallsBehind(t *testing.T) {
	for interval, mostWaits := range map[time.Duration]int{0: 0, time.Millisecond: 400, 30 * time.Millisecond: 5000} {
		synctest.Test(t, func(t *testing.T) {
			stream := &trickle{left: 5000, interval: interval, due: time.Now()}
			_, _ = io.Copy(io.Discard, &pacer{Reader: stream})
			if late := time.Since(stream.due); stream.waits > mostWaits || late > pause {
				t.Errorf("at intervals of %v it woke %d times and ended %v late", interval, stream.waits, late)
			}
		})
	}
}

func TestTheDeltasOfALongStreamAreJoinedUntilTheNextRead(t *testing.T) {
	var got []event.Delta
	r := &pacer{Reader: strings.NewReader("more"), reads: unpacedReads + 1, emit: func(d event.Delta) { got = append(got, d) }}
	for _, d := range []event.Delta{{Reasoning: true, Text: "a"}, {Reasoning: true, Text: "b"}, {Text: "c"}, {Text: "d"}} {
		r.show(d)
	}
	_, _ = r.Read(make([]byte, 1))
	if want := []event.Delta{{Reasoning: true, Text: "ab"}, {Text: "cd"}}; !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestAnEventReachesTheParserOnceItHasEnded(t *testing.T) {
	for event, want := range map[string]int{"data: a\n\nb": 1, "data: a\r\rb": 1, "data: a\r\n\r\nb": 1, "data: a\ndata: b\nc": 2} {
		source := &tap{Reader: io.MultiReader(strings.NewReader(event), strings.NewReader(event))}
		if n, _ := source.Read(make([]byte, 100)); n != want*len(event) {
			t.Errorf("%q: read %d bytes", event, n)
		}
	}
}

func TestAStreamOfNothingButCommentsIsBounded(t *testing.T) {
	source := &tap{Reader: strings.NewReader(": ping\n\n"), read: maxStream}
	if _, err := io.ReadAll(source); !errors.Is(err, bufio.ErrTooLong) {
		t.Errorf("got %v", err)
	}
}
