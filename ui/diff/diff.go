// Package diff lays out unified diffs.
package diff

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/ui/highlight"
	"github.com/vtcode-go/vtcode/ui/pager"
	"github.com/vtcode-go/vtcode/ui/styled"
	"github.com/vtcode-go/vtcode/ui/theme"
)

const (
	indent = 2
	// minSideBySide is the width below which two columns become one.
	minSideBySide = 60
	// minText is the room for text that line numbers must leave.
	minText = 20
)

// Format says how a diff is laid out.
type Format struct {
	// SideBySide puts old and new in two columns where there is room.
	SideBySide bool
	// Exact shows invisible characters too.
	Exact bool
}

// IsGit reports whether a command's output is a diff that Git printed.
func IsGit(output string) bool {
	return strings.HasPrefix(output, "diff --git ") || strings.Contains(output, "\ndiff --git ")
}

// Totals returns a change's size, as in " (+3 -1)", or nothing if that is not known.
func Totals(c event.FileChange) styled.Line {
	counts := Counts(c)
	if counts == nil {
		return nil
	}
	return styled.Join(styled.Text(" (", theme.Muted), counts, styled.Text(")", theme.Muted))
}

// Counts returns a change's size as in "+3 -1", leaving out a count of 0.
func Counts(c event.FileChange) styled.Line {
	added := styled.Text(fmt.Sprintf("+%d", c.Added), theme.Success)
	removed := styled.Text(fmt.Sprintf("-%d", c.Removed), theme.Failure)
	switch {
	case c.Added > 0 && c.Removed > 0:
		return styled.Join(added, styled.Spaces(1), removed)
	case c.Added > 0:
		return added
	case c.Removed > 0:
		return removed
	}
	return nil
}

// Sum returns a change with the counts of them all.
func Sum(changes []event.FileChange) (total event.FileChange) {
	for _, c := range changes {
		total.Added += c.Added
		total.Removed += c.Removed
	}
	return total
}

// A Line is a line of a diff, or a piece of a very long one, laid out with no margin.
type Line struct {
	pager.Block
	// Old and New are its numbers before and after the change, or 0.
	Old, New int
	// Hunk counts from 0.
	Hunk int
	// Changed marks a line that was added or removed.
	Changed bool

	line *line
}

// Quote returns the line as it was written, with the one that it replaces or is replaced by.
func (l Line) Quote() string {
	written := func(l *line) string { return string(l.kind) + strings.TrimSuffix(l.text, "\r") + "\n" }
	switch own := l.line; {
	case own.partner == nil:
		return written(own)
	case own.kind == removed:
		return written(own) + written(own.partner)
	default:
		return written(own.partner) + written(own)
	}
}

// Lines lays out a unified diff. Code is coloured as suits the file at path, or the
// one that Git's header names. Text that is not part of a hunk is shown as it is.
// The lines follow later changes to f.
func (f *Format) Lines(path, unified string) []Line {
	lines, highest := parse(unified), 0
	for _, l := range lines {
		highest = max(highest, l.old, l.new)
	}
	d := newLayout(f, highest, path)
	laid := make([]Line, len(lines))
	for i, l := range lines {
		if l.kind == file {
			d = newLayout(f, highest, l.text)
		}
		d := d
		laid[i] = Line{
			Block: pager.Block{Text: l.written, Rows: func(width int) []styled.Line { return d.rows(l, width) }},
			Old:   l.old, New: l.new, Hunk: l.hunk, Changed: l.kind == added || l.kind == removed, line: l,
		}
	}
	return laid
}

// Blocks is [Format.Lines] in from the edge, as under a heading.
func (f *Format) Blocks(path, unified string) pager.Blocks {
	lines := f.Lines(path, unified)
	blocks := make(pager.Blocks, len(lines))
	for i, l := range lines {
		rows := l.Rows
		blocks[i] = &pager.Block{Text: l.Text, Rows: func(width int) []styled.Line {
			margin := styled.Spaces(indent).Gutter()
			return styled.Hang(rows(width-indent), margin, margin)
		}}
	}
	return blocks
}

type layout struct {
	*Format
	digits int
	// colour is nil where the file is not known.
	colour func(line string) styled.Line
}

func newLayout(f *Format, highest int, path string) *layout {
	d := &layout{Format: f, digits: len(strconv.Itoa(highest))}
	if path != "" {
		d.colour = highlight.ForFile(path)
	}
	return d
}

func (d *layout) rows(l *line, width int) []styled.Line {
	switch {
	case l.kind == skip:
		return []styled.Line{styled.Text(fmt.Sprintf(" %*s", d.digits, "⋮"), theme.Muted)}
	case l.kind == hidden:
		return nil
	case l.kind == file:
		return append([]styled.Line{nil}, d.text(l, theme.Bold).Fold(width)...)
	case l.kind == other:
		return d.text(l, theme.Muted).Fold(width)
	case !d.SideBySide || width < minSideBySide:
		return d.column(l, cmp.Or(l.new, l.old), width)
	}

	left, right := l, l
	switch {
	case l.beside && l.kind == removed:
		right = l.partner
	case l.beside:
		return nil
	case l.kind == removed:
		right = nil
	case l.kind == added:
		left = nil
	}
	widths := []int{(width - 1) / 2, width / 2}
	columns := make([][]styled.Line, 2)
	if left != nil {
		columns[0] = d.column(left, left.old, widths[0])
	}
	if right != nil {
		columns[1] = d.column(right, right.new, widths[1])
	}
	return styled.Columns(columns, widths, styled.Text("│", theme.Border))
}

// column lays out a line with its number and marker.
func (d *layout) column(l *line, number, width int) []styled.Line {
	band, span, gutterStyle := theme.Plain, theme.Plain, theme.Muted
	switch l.kind {
	case added:
		band, span, gutterStyle = theme.Added, theme.AddedSpan, theme.Added
	case removed:
		band, span, gutterStyle = theme.Removed, theme.RemovedSpan, theme.Removed
	}
	text := d.code(l, band)
	if l.partner != nil {
		from, to := changed(text.String(), d.text(l.partner, band).String())
		text = text.Mark(from, to, span)
	}

	label := ""
	if number > 0 {
		label = strconv.Itoa(number)
	}
	gutter := fmt.Sprintf(" %*s %c ", d.digits, label, l.kind)
	if width-len(gutter) < minText {
		gutter = gutter[len(gutter)-2:]
	}
	rows := styled.Hang(text.Fold(width-len(gutter)), styled.Text(gutter, gutterStyle).Gutter(), styled.Repeat(" ", len(gutter), band))
	for i, row := range rows {
		rows[i] = row.Pad(width, band)
	}
	return rows
}

// code returns a line's text in the colours of its language, over its band.
func (d *layout) code(l *line, band theme.Style) styled.Line {
	text := d.text(l, band)
	if d.colour == nil {
		return text
	}
	coloured := d.colour(text.String())
	if band == theme.Plain {
		return coloured
	}
	return coloured.On(band)
}

func (d *layout) text(l *line, style theme.Style) styled.Line {
	if d.Exact {
		return styled.Exact(l.shown(), style)
	}
	return styled.Text(l.shown(), style)
}
