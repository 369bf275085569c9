package pager

import (
	"cmp"
	"iter"
	"strings"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"github.com/vtcode-go/vtcode/ui/styled"
	"github.com/vtcode-go/vtcode/ui/theme"
)

// View is a [tview.Primitive] that shows part of a [Source]. It starts at the
// top, and follows new blocks once it has reached the end.
type View struct {
	*tview.Box
	source Source
	theme  *theme.Theme

	top       position
	following bool
	plain     bool
	selection selection
	query     string   // in lower case; its matches are marked
	match     position // the row of the last one found

	// A layout is kept for as long as each frame uses it.
	width        int
	fresh, stale map[*Block][]styled.Line
}

// A position is a row of a block. No count of all rows exists, since it would
// take laying everything out.
type position struct{ block, row int }

func (p position) compare(q position) int { return cmp.Or(p.block-q.block, p.row-q.row) }

// NewView returns a view of source.
func NewView(source Source, t *theme.Theme) *View {
	return &View{
		Box: tview.NewBox(), source: source, theme: t,
		fresh: map[*Block][]styled.Line{}, stale: map[*Block][]styled.Line{},
	}
}

// Follow jumps to the end and stays there until the view is scrolled.
func (v *View) Follow() { v.following = true }

// Scroll moves down by a number of rows, or up if it is negative.
func (v *View) Scroll(rows int) {
	v.settle()
	v.top, v.following = v.move(v.top, rows), false
	v.settle()
}

// Page scrolls by screenfuls, keeping one row in sight where there is room.
func (v *View) Page(pages int) {
	_, _, _, height := v.GetRect()
	v.Scroll(pages * max(height-1, 1))
}

// wheelRows is how far one click of the wheel scrolls.
const wheelRows = 3

// Press scrolls as the named key or turn of the wheel does.
func (v *View) Press(name string) {
	switch name {
	case "PgUp":
		v.Page(-1)
	case "PgDn":
		v.Page(1)
	case "WheelUp":
		v.Scroll(-wheelRows)
	case "WheelDown":
		v.Scroll(wheelRows)
	}
}

// Top jumps to the start.
func (v *View) Top() { v.top, v.following = position{}, false }

// Keep scrolls as little as it takes to have a block in sight, with some rows around it.
func (v *View) Keep(block, margin int) {
	_, _, _, height := v.GetRect()
	v.settle()
	margin = min(margin, height/3)
	highest := v.move(position{block: block}, -margin)
	lowest := v.move(position{block: block + 1}, margin-height)
	if v.top.compare(lowest) < 0 {
		v.top = lowest
	}
	if v.top.compare(highest) > 0 {
		v.top = highest
	}
	v.following = false
}

// BlockAt returns the block that is drawn on a row of the screen.
func (v *View) BlockAt(y int) int { return v.cellAt(0, y).block }

// TogglePlain switches between the blocks' layout and their text as written.
func (v *View) TogglePlain() {
	v.plain = !v.plain
	v.Refresh()
}

// Refresh drops the kept layouts, for when the blocks would lay out differently.
// The view stays about as far into its first block.
func (v *View) Refresh() {
	was := 0
	if v.top.block < v.source.Len() && !v.following {
		block := v.source.At(v.top.block)
		was = max(len(v.fresh[block]), len(v.stale[block]))
	}
	clear(v.fresh)
	clear(v.stale)
	if v.Deselect(); was > 0 {
		v.top.row = v.top.row * len(v.layout(v.top.block)) / was
	} else {
		v.top.row = 0
	}
}

// Renumber keeps the view's place in a source whose blocks have moved.
func (v *View) Renumber(moved func(block int) int) {
	v.Deselect()
	v.top = position{block: moved(v.top.block)}
}

// More reports whether there are rows above and below those in view.
func (v *View) More() (above, below bool) {
	v.settle()
	return v.top != v.move(position{}, 0), !v.following
}

// Height returns the number of rows that the source takes in width cells,
// counting no further than limit.
func (v *View) Height(width, limit int) int {
	v.setWidth(width)
	return v.count(position{}, limit)
}

// Draw implements [tview.Primitive].
func (v *View) Draw(screen tcell.Screen) {
	x, y, width, height := v.GetRect()
	v.settle()
	bottom := y + height
	for at, row := range v.rows(v.top) {
		if y == bottom {
			break
		}
		v.selection.mark(row.Matches(v.query), at).Draw(screen, v.theme, x, y, width)
		y++
	}
	for ; y < bottom; y++ {
		styled.Line{}.Draw(screen, v.theme, x, y, width)
	}
	v.fresh, v.stale = v.stale, v.fresh
	clear(v.fresh)
}

// settle makes the position valid for the present size and source.
func (v *View) settle() {
	_, _, width, height := v.GetRect()
	v.setWidth(width)
	if !v.following {
		v.top = v.move(v.top, 0)
		v.following = v.count(v.top, height+1) <= height
	}
	if v.following {
		v.top = v.move(position{block: v.source.Len()}, -height)
	}
}

func (v *View) setWidth(width int) {
	if width != v.width {
		v.width = width
		v.Refresh()
	}
}

// move returns the position that is rows away from p, stopping at either end.
func (v *View) move(p position, rows int) position {
	end := v.source.Len()
	p = position{min(p.block, end), p.row + rows}
	for p.row < 0 && p.block > 0 {
		p.block--
		p.row += len(v.layout(p.block))
	}
	p.row = max(p.row, 0)
	for p.block < end && p.row >= len(v.layout(p.block)) {
		p.row -= len(v.layout(p.block))
		p.block++
	}
	return p
}

// rows yields the rows from p on, laying each block out as it is reached.
func (v *View) rows(p position) iter.Seq2[position, styled.Line] {
	return func(yield func(position, styled.Line) bool) {
		for ; p.block < v.source.Len(); p = (position{block: p.block + 1}) {
			for rows := v.layout(p.block); p.row < len(rows); p.row++ {
				if !yield(p, rows[p.row]) {
					return
				}
			}
		}
	}
}

// count returns the number of rows from p on, up to limit.
func (v *View) count(p position, limit int) (n int) {
	for range v.rows(p) {
		if n++; n >= limit {
			break
		}
	}
	return min(n, limit)
}

func (v *View) layout(i int) []styled.Line {
	block := v.source.At(i)
	rows, ok := v.fresh[block]
	if !ok {
		if rows, ok = v.stale[block]; !ok && v.plain && block.Text != "" {
			rows = Format{}.rows(strings.TrimSuffix(block.Text, "\n"), nil, v.width)
		} else if !ok {
			rows = block.Rows(v.width)
		}
		v.fresh[block] = rows
	}
	return rows
}
