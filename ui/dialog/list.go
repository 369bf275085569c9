package dialog

import (
	"cmp"
	"fmt"

	"github.com/vtcode-go/vtcode/ui/styled"
	"github.com/vtcode-go/vtcode/ui/theme"
)

// A Choice is an answer on offer.
type Choice struct {
	Label, Detail string
	// ID tells apart choices whose labels change or repeat. If empty, the label does.
	ID string
	// Words select the choice as its digit does, when one of them is all that is typed.
	Words []string
	Pick  func()
	// Preview, if set, is called when the choice becomes the selected one.
	Preview func()
}

func (c Choice) id() string { return cmp.Or(c.ID, c.Label) }

// A List is some choices, of which one is selected.
type List struct {
	Choices  []Choice
	Selected int
	// Numbered lists show the digit that selects each choice, and their
	// details in full while there is room.
	Numbered bool
	// Unmarked hides which choice is selected.
	Unmarked bool

	first int // in view
}

// Step returns how far a key moves a selection, or 0.
func Step(key string) int {
	switch key {
	case "Up", "Ctrl+P", "Shift+Tab":
		return -1
	case "Down", "Ctrl+N", "Ctrl+R", "Tab":
		return 1
	}
	return 0
}

// Move steps the selection, going round at either end.
func (l *List) Move(step int) {
	if n := len(l.Choices); n > 0 {
		l.selectAt((l.Selected + step + n) % n)
	}
}

func (l *List) selectAt(i int) {
	if l.Selected = max(min(i, len(l.Choices)-1), 0); len(l.Choices) > 0 && l.Choices[l.Selected].Preview != nil {
		l.Choices[l.Selected].Preview()
	}
}

// Rows returns up to limit rows, which include the selected choice.
func (l *List) Rows(width, limit int) []styled.Line {
	l.first = max(min(l.first, l.Selected, len(l.Choices)-limit), l.Selected-limit+1, 0)
	var entries []entry
	column, widest := 0, 0 // of the labels that have details, and of those details
	for i := l.first; i < min(l.first+limit, len(l.Choices)); i++ {
		e := l.entry(i)
		if entries = append(entries, e); e.detail != nil {
			column, widest = max(column, e.lead.Width()+e.label.Width()), max(widest, e.detail.Width())
		}
	}
	column = min(column, width*3/5) + 2

	// Details go beside their labels, or under them, or are cut, as room allows.
	var whole, cut []styled.Line
	for _, e := range entries {
		start := styled.Join(e.lead, e.label, styled.Spaces(2)).Pad(column, theme.Plain)
		if e.detail != nil && start.Width() == column && width-column >= widest {
			whole = append(whole, styled.Join(start, e.detail))
		} else {
			whole = append(whole, e.stacked(width)...)
		}
		if e.detail == nil {
			start = styled.Join(e.lead, e.label)
		}
		cut = append(cut, styled.Join(start, e.detail).Truncate(width))
	}
	if l.Numbered && len(whole) <= limit {
		return whole
	}
	return cut
}

// An entry is the text of a choice.
type entry struct{ lead, label, detail styled.Line }

func (l *List) entry(i int) entry {
	mark, style := "  ", theme.Plain
	if i == l.Selected && !l.Unmarked {
		mark, style = "› ", theme.Primary|theme.Bold
	}
	if l.Numbered {
		mark += fmt.Sprintf("%d. ", i+1)
	}
	return entry{styled.Text(mark, style), styled.Summary(l.Choices[i].Label, style), styled.Summary(l.Choices[i].Detail, theme.Muted)}
}

func (e entry) stacked(width int) []styled.Line {
	margin := styled.Spaces(e.lead.Width())
	rows := e.label.Wrap(width - margin.Width())
	if e.detail != nil {
		rows = append(rows, e.detail.Wrap(width-margin.Width())...)
	}
	return styled.Hang(rows, e.lead, margin)
}
