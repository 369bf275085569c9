package edit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/text/diff"
)

// A hunk is one change in the model's words, as lines without endings. Every
// kind of edit comes down to hunks.
type hunk struct {
	old, new []string
	// kept pairs the lines of old and new that are only context. The file's own
	// bytes stay there, however the model spelt them.
	kept []diff.Pair

	// anchors are lines above the change, outermost first.
	anchors []string
	// line is where the model says that old starts, from 1, or 0.
	line int
	// atEnd says that old ends the file.
	atEnd bool
}

// between returns the hunk that turns the lines old into the lines repl.
func between(old, repl []string) hunk {
	old, repl = bare(old), bare(repl)
	return hunk{old: old, new: repl, kept: diff.Common(old, repl)}
}

// A splice puts lines, which have no endings, in place of those from from up to to.
type splice struct {
	from, to int
	lines    []string
}

// splices returns the changes that h makes where it matches at the line at.
func (h hunk) splices(lines []string, at int) (splices []splice) {
	for gap := range diff.Gaps(h.kept, diff.Pair{A: len(h.old), B: len(h.new)}) {
		splices = append(splices, splice{at + gap.From.A, at + gap.To.A, h.new[gap.From.B:gap.To.B]})
	}
	if indents := compareIndents(h.old, lines[at:]); indents != nil {
		for i, s := range splices {
			splices[i].lines = indents.apply(s.lines, s.from-at)
		}
	}
	return splices
}

// assemble returns lines with splices made, which are in order and do not
// overlap. A new line takes the ending of the one it replaces or follows, else
// fallback, and the text ends with a newline only if it did before.
func assemble(lines []string, splices []splice, fallback string) string {
	open := len(lines) > 0 && !strings.HasSuffix(lines[len(lines)-1], "\n")
	ending := func(i int) string {
		i = min(i, len(lines)-1)
		if open && i == len(lines)-1 {
			i--
		}
		if i < 0 {
			return fallback
		}
		_, end := chomp(lines[i])
		return end
	}
	parts := make([]string, 0, len(lines)+2)
	keep := func(from, to int) {
		parts = append(parts, lines[from:to]...)
		if open && from < to && to == len(lines) {
			parts = append(parts, ending(to))
		}
	}
	next := 0
	for _, s := range splices {
		keep(next, s.from)
		parts = slices.Grow(parts, 2*len(s.lines))
		for i, line := range s.lines {
			parts = append(parts, line, ending(max(min(s.from+i, s.to-1), 0)))
		}
		next = s.to
	}
	keep(next, len(lines))
	if last := len(parts) - 1; open && last >= 0 {
		parts[last], _ = chomp(parts[last])
	}
	return strings.Join(parts, "")
}

// inOrder sorts splices and reports whether they stay clear of each other.
func inOrder(splices []splice) bool {
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Or(a.from-b.from, a.to-b.to) })
	for i := 1; i < len(splices); i++ {
		if splices[i].from < splices[i-1].to {
			return false
		}
	}
	return true
}
