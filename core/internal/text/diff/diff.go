// Package diff compares texts line by line and writes unified hunks.
package diff

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
)

const (
	// context is how many unchanged lines surround a change.
	context = 3
	// maxText bounds the hunks of one file, which are stored in the log.
	maxText = 1 << 20
)

// Lines splits text into lines that keep their endings.
func Lines(text string) []string {
	return slices.AppendSeq(make([]string, 0, strings.Count(text, "\n")+1), strings.Lines(text))
}

// A Gap is a change: the lines from From up to To on side A give way to those
// on side B.
type Gap struct{ From, To Pair }

// Gaps yields the changes around the shared lines of two texts whose lengths
// are end.
func Gaps(shared []Pair, end Pair) iter.Seq[Gap] {
	return func(yield func(Gap) bool) {
		var from Pair
		for _, to := range shared {
			if from != to && !yield(Gap{from, to}) {
				return
			}
			from = Pair{to.A + 1, to.B + 1}
		}
		if from != end {
			yield(Gap{from, end})
		}
	}
}

// Unified returns the hunks that turn before into after, as valid UTF-8, and
// how many lines they add and remove. Past a megabyte the hunks end with a line
// that says how much is left out; the counts are always whole.
func Unified(before, after string) (hunks string, added, removed int) {
	head, tail := margins(before, after)
	w := writer{
		a:       Lines(before[head : len(before)-tail]),
		b:       Lines(after[head : len(after)-tail]),
		skipped: strings.Count(before[:head], "\n"),
	}
	gaps := slices.Collect(Gaps(Common(w.a, w.b), Pair{len(w.a), len(w.b)}))
	first := 0
	for i, g := range gaps {
		added, removed = added+g.To.B-g.From.B, removed+g.To.A-g.From.A
		if i+1 == len(gaps) || gaps[i+1].From.A-g.To.A > 2*context {
			w.hunk(gaps[first : i+1])
			first = i + 1
		}
	}
	if w.omitted > 0 {
		fmt.Fprintf(&w.text, "\\ %d more lines are not shown\n", w.omitted)
	}
	return textfile.Valid(w.text.String()), added, removed
}

// margins returns how many bytes of whole lines at the start and the end are
// the same in both texts and too far from any change to be shown. It spares a
// small edit to a large file from looking at each line.
func margins(a, b string) (head, tail int) {
	const block = 1024
	n := min(len(a), len(b))
	for head+block <= n && a[head:head+block] == b[head:head+block] {
		head += block
	}
	for head+tail+block <= n && a[len(a)-tail-block:len(a)-tail] == b[len(b)-tail-block:len(b)-tail] {
		tail += block
	}
	// Twice the context, since a change among equal lines may be placed on either side of them.
	rest := a[len(a)-tail:]
	for range 2*context + 1 {
		head = strings.LastIndexByte(a[:max(head-1, 0)], '\n') + 1
		_, rest, _ = strings.Cut(rest, "\n")
	}
	return head, len(rest)
}

type writer struct {
	a, b    []string
	skipped int // lines before a[0] and b[0]
	text    strings.Builder
	omitted int
}

func (w *writer) hunk(gaps []Gap) {
	from, to := gaps[0].From, gaps[len(gaps)-1].To
	lead, trail := min(context, from.A), min(context, len(w.a)-to.A)
	if w.omitted == 0 {
		fmt.Fprintf(&w.text, "@@ -%s +%s @@\n", w.span(from.A-lead, to.A+trail), w.span(from.B-lead, to.B+trail))
	}
	at := from.A - lead
	for _, g := range gaps {
		w.rows(' ', w.a[at:g.From.A])
		w.rows('-', w.a[g.From.A:g.To.A])
		w.rows('+', w.b[g.From.B:g.To.B])
		at = g.To.A
	}
	w.rows(' ', w.a[at:at+trail])
}

func (w *writer) span(from, to int) string {
	switch to - from {
	case 0:
		return fmt.Sprintf("%d,0", w.skipped+from)
	case 1:
		return fmt.Sprint(w.skipped + to)
	}
	return fmt.Sprintf("%d,%d", w.skipped+from+1, to-from)
}

func (w *writer) rows(sign byte, lines []string) {
	for _, line := range lines {
		if w.omitted > 0 || w.text.Len()+len(line) > maxText {
			w.omitted++
			continue
		}
		w.text.WriteByte(sign)
		w.text.WriteString(line)
		if !strings.HasSuffix(line, "\n") {
			w.text.WriteString("\n\\ No newline at end of file\n")
		}
	}
}
