package styled

import (
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"

	"github.com/vtcode-go/vtcode/ui/theme"
)

// A Line is text for one row of the screen. No method changes it.
type Line []span

type span struct {
	text  string
	style theme.Style
	kind  kind
}

// Join returns its parts as one line.
func Join(parts ...Line) Line { return slices.Concat(parts...) }

// Repeat returns n copies of s, or none if n is negative.
func Repeat(s string, n int, style theme.Style) Line {
	return Text(strings.Repeat(s, max(n, 0)), style)
}

// Spaces returns n blank cells.
func Spaces(n int) Line { return Repeat(" ", n, theme.Plain) }

// Spread returns left and right at the two ends of width cells. It drops right
// if they do not both fit.
func Spread(left, right Line, width int) Line {
	gap := width - left.Width() - right.Width()
	if gap < 2 {
		return left.Truncate(width)
	}
	return Join(left, Spaces(gap), right)
}

// Rule returns a line across width cells, with a label near its start.
func Rule(label Line, width int) Line {
	start := Join(Text("─ ", theme.Border), label.Truncate(width-3), Spaces(1))
	return Join(start, Repeat("─", width-start.Width(), theme.Border))
}

func (l Line) String() string {
	var text strings.Builder
	for _, s := range l {
		text.WriteString(s.text)
	}
	return text.String()
}

// Width returns the number of cells that the line takes.
func (l Line) Width() (cells int) {
	for _, s := range l {
		for text := s.text; text != ""; {
			cluster, width := first(text)
			text, cells = text[len(cluster):], cells+width
		}
	}
	return cells
}

// Pad extends the line to width cells with blanks in the given style.
func (l Line) Pad(width int, style theme.Style) Line {
	return Join(l, Repeat(" ", width-l.Width(), style))
}

// Truncate shortens the line to width cells, ending it in "…" if it was longer.
func (l Line) Truncate(width int) Line {
	text := l.String()
	if fit(text, width) == len(text) {
		return l
	}
	return Join(l.slice(0, fit(text, width-1)), Text("…", theme.Muted))
}

// TruncateStart is [Line.Truncate] for a line whose end matters most, such as a path.
func (l Line) TruncateStart(width int) Line {
	text, excess := l.String(), l.Width()-width
	if excess <= 0 {
		return l
	}
	// One more cell goes, in case a wide character straddles the cut.
	return Join(Text("…", theme.Muted), l.slice(fit(text, excess+2), len(text)))
}

// Mark restyles the bytes from from up to to of the line's String.
func (l Line) Mark(from, to int, style theme.Style) Line {
	text := l.String()
	return Join(l.slice(0, from), Line{{text: text[from:to], style: style}}, l.slice(to, len(text)))
}

// On returns the line over the background of a band; see [theme.Style.On].
func (l Line) On(band theme.Style) Line {
	l = slices.Clone(l)
	for i := range l {
		l[i].style = l[i].style.On(band)
	}
	return l
}

// Wrap breaks the line into one or more rows of width cells, between words
// where it can. The spaces at a break are dropped.
func (l Line) Wrap(width int) []Line {
	return l.split(width, func(text string, end int) (int, int) {
		if space := strings.LastIndexByte(text[:end+1], ' '); space > 0 && strings.TrimSpace(text[:space]) != "" {
			end = space
		}
		return end, len(text) - len(strings.TrimLeft(text[end:], " "))
	})
}

// Fold breaks the line into one or more rows of width cells, dropping nothing.
func (l Line) Fold(width int) []Line {
	return l.split(width, func(_ string, end int) (int, int) { return end, end })
}

// split cuts the line into rows. Given what is left and how much of it fits,
// choose says where this row ends and the next starts.
func (l Line) split(width int, choose func(text string, fits int) (end, next int)) (rows []Line) {
	text := l.String()
	var joint Line
	for at := 0; at < len(text) || rows == nil; {
		rest := text[at:]
		end := fit(rest, width)
		if end == 0 && rest != "" {
			cluster, _ := first(rest)
			end = len(cluster)
		}
		next := end
		if end < len(rest) {
			end, next = choose(rest, end)
		}
		rows, at = append(rows, append(joint, l.slice(at, at+end)...)), at+next
		if joint = (Line{{kind: folded}}); next > end {
			joint[0].kind = wrapped
		}
	}
	return rows
}

// fit returns how many bytes of text fit in the given cells.
func fit(text string, cells int) (end int) {
	for end < len(text) {
		cluster, width := first(text[end:])
		if cells -= width; cells < 0 {
			break
		}
		end += len(cluster)
	}
	return end
}

func (l Line) slice(from, to int) (part Line) {
	for _, s := range l {
		if start, end := max(from, 0), min(to, len(s.text)); start < end {
			part = append(part, span{s.text[start:end], s.style, s.kind})
		}
		from, to = from-len(s.text), to-len(s.text)
	}
	return part
}

// Hang puts lead before the first row and margin before each other, in place.
func Hang(rows []Line, lead, margin Line) []Line {
	for i, row := range rows {
		rows[i], lead = Join(lead, row), margin
	}
	return rows
}

// Columns sets runs of rows side by side, each in its width, with gap between.
func Columns(columns [][]Line, widths []int, gap Line) []Line {
	rows := make([]Line, len(slices.MaxFunc(columns, func(a, b []Line) int { return len(a) - len(b) })))
	for i, column := range columns {
		for y := range rows {
			var cell Line
			if y < len(column) {
				cell = slices.DeleteFunc(slices.Clone(column[y]), span.isJoint)
			}
			if i > 0 {
				rows[y] = append(rows[y], gap...)
			}
			rows[y] = append(rows[y], cell.Pad(widths[i], theme.Plain)...)
		}
	}
	return rows
}

// Draw fills width cells from x, y with the line and then blanks.
//
// tcell resends a cell that was changed and changed back, so a frame must draw
// each cell once and never clear the screen first.
func (l Line) Draw(screen tcell.Screen, t *theme.Theme, x, y, width int) {
	end := x + width
spans:
	for _, s := range l {
		style := t.Resolve(s.style)
		for text := s.text; text != ""; {
			cluster, cells := first(text)
			if x+cells > end {
				break spans
			}
			put(screen, x, y, cluster, style)
			text, x = text[len(cluster):], x+cells
		}
	}
	for ; x < end; x++ {
		put(screen, x, y, " ", tcell.StyleDefault)
	}
}

func put(screen tcell.Screen, x, y int, cluster string, style tcell.Style) {
	// Most cells do not change, and looking is much cheaper than putting.
	if was, wasStyle, _ := screen.Get(x, y); was != cluster || wasStyle != style {
		screen.Put(x, y, cluster, style)
	}
}
