package edit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/text/diff"
)

// patchText returns text with a patch's hunks applied.
func patchText(text string, hunks []hunk) (outcome, error) {
	doc := document{lines: diff.Lines(text)}
	hunks = slices.Clone(hunks)
	places := make([][]int, len(hunks))
	loosest := exact
	for i := range hunks {
		starts, t := doc.places(&hunks[i])
		if err := doc.work.allow(len(starts), ""); err != nil {
			return outcome{}, err
		}
		if len(starts) == 0 {
			return outcome{}, hunks[i].miss(i)
		}
		places[i], loosest = starts, max(loosest, t)
	}
	narrowByOrder(hunks, places)

	var splices []splice
	for i, h := range hunks {
		changes := h.splices(doc.lines, places[i][0])
		if len(places[i]) > 1 && len(changes) > 0 {
			return outcome{}, fmt.Errorf("hunk %d matches %d places (lines %s); add context, or an @@ line that names its function",
				i+1, len(places[i]), lineNumbers(places[i]))
		}
		splices = append(splices, changes...)
	}
	if !inOrder(splices) {
		return outcome{}, errors.New("two hunks change the same lines; merge them into one")
	}
	return outcome{assemble(doc.lines, splices, "\n"), 1, loosest}, nil
}

func (h hunk) miss(index int) error {
	where := "in the file"
	switch {
	case len(h.old) == 0:
		return &missError{fmt.Sprintf("the @@ line of hunk %d is not in the file", index+1), h.anchors}
	case len(h.anchors) > 0:
		where = "below its @@ line"
	}
	return &missError{fmt.Sprintf("the context and - lines of hunk %d are not %s", index+1, where), h.old}
}

// places returns each line at which h may start. If h fits only without a blank
// line of context at its end, it drops that.
func (d *document) places(h *hunk) ([]int, tolerance) {
	anchors := d.anchors(h.anchors)
	if len(h.old) == 0 {
		return d.insertions(h, anchors), exact
	}
	for t := range tolerances {
		starts := d.find(h.old, t)
		if end := len(d.lines) - len(h.old); h.atEnd && slices.Contains(starts, end) {
			return []int{end}, t
		}
		if slices.Contains(starts, h.line-1) {
			return []int{h.line - 1}, t
		}
		// An anchor that is not in the file narrows nothing, so the context must be unique.
		if len(anchors) > 0 {
			starts = d.below(anchors, starts, len(h.old))
		}
		if len(starts) > 0 {
			return starts, t
		}
	}
	last := diff.Pair{A: len(h.old) - 1, B: len(h.new) - 1}
	if last.A > 0 && blank(h.old[last.A]) && slices.Contains(h.kept, last) {
		h.old, h.new, h.kept = h.old[:last.A], h.new[:last.B], h.kept[:len(h.kept)-1]
		return d.places(h)
	}
	return nil, exact
}

// insertions returns where a hunk of nothing but new lines may go.
func (d *document) insertions(h *hunk, anchors []int) []int {
	switch {
	case h.line > 0 && !h.atEnd:
		return []int{min(h.line-1, len(d.lines))}
	case h.atEnd || len(h.anchors) == 0:
		return []int{len(d.lines)}
	}
	for i := range anchors {
		anchors[i]++
	}
	return anchors
}

// anchors returns the lines that the last of some stacked anchors may mean.
func (d *document) anchors(stack []string) (lines []int) {
	for _, anchor := range stack {
		found := d.find([]string{anchor}, indentation)
		if want := indentation.key(anchor); len(found) == 0 && !d.work.spent() {
			for i, line := range d.keys(indentation) {
				if holdsWords(line, want) {
					found = append(found, i)
				}
			}
		}
		if len(lines) > 0 {
			found = d.below(lines, found, 1)
		}
		if len(found) > 0 {
			lines = found
		}
	}
	return lines
}

// holdsWords reports whether line holds part, and not as a piece of a longer name.
func holdsWords(line, part string) bool {
	word := func(s string, i int) bool {
		return 0 <= i && i < len(s) && (s[i] == '_' || '0' <= s[i] && s[i] <= '9' || 'a' <= s[i]|0x20 && s[i]|0x20 <= 'z')
	}
	from := strings.Index(line, part)
	splits := func(at int) bool { return word(line, at-1) && word(line, at) }
	return from >= 0 && !splits(from) && !splits(from+len(part))
}

// below returns the starts, of matches of size lines, that anchors point to:
// those in an anchor's indented block or, failing any, the next after each.
func (d *document) below(anchors, starts []int, size int) []int {
	var inside, next []int
	taken := 0 // blocks may nest
	for _, anchor := range anchors {
		from, _ := slices.BinarySearch(starts, anchor-size+1)
		if to, _ := slices.BinarySearch(starts, d.blockEnd(anchor)); to > taken {
			inside, taken = append(inside, starts[max(from, taken):to]...), to
		}
		next = append(next, starts[from:min(from+1, len(starts))]...)
	}
	if len(inside) == 0 {
		return slices.Compact(next)
	}
	return inside
}

// blockEnd returns the first line after head that is indented no further.
func (d *document) blockEnd(head int) int {
	depth, end := len(indentOf(d.lines[head])), head+1
	for ; end < len(d.lines) && !d.work.spent(); end++ {
		line := d.lines[end]
		d.work += effort(len(line))
		indent := indentOf(line)
		// A signature may go on, or its body open, on a line of its own.
		if len(indent) <= depth && !blank(line) && !strings.ContainsAny(line[len(indent):][:1], "){") {
			break
		}
	}
	return end
}

// narrowByOrder drops the places that would put hunks out of order, which often
// leaves one each. If the hunks can only be out of order, it drops none.
func narrowByOrder(hunks []hunk, places [][]int) {
	left := slices.Clone(places)
	for i := 1; i < len(hunks); i++ {
		from, _ := slices.BinarySearch(left[i], left[i-1][0]+spacing(hunks[i-1], hunks[i]))
		left[i] = left[i][from:]
		if len(left[i]) == 0 {
			return
		}
	}
	for i := len(hunks) - 1; i > 0; i-- {
		to, _ := slices.BinarySearch(left[i-1], left[i][len(left[i])-1]-spacing(hunks[i-1], hunks[i])+1)
		left[i-1] = left[i-1][:to]
	}
	copy(places, left)
}

// spacing returns how far below the start of a the next hunk, b, starts at the
// least. The two may share context.
func spacing(a, b hunk) int {
	changed := 0
	for gap := range diff.Gaps(a.kept, diff.Pair{A: len(a.old), B: len(a.new)}) {
		changed = gap.To.A
	}
	for gap := range diff.Gaps(b.kept, diff.Pair{A: len(b.old), B: len(b.new)}) {
		changed -= gap.From.A
		break
	}
	return max(changed, min(len(a.old), 1))
}
