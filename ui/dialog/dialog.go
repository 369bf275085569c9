// Package dialog asks the user to read something and choose or write an answer.
package dialog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rivo/tview"

	"github.com/vtcode-go/vtcode/ui/composer"
	"github.com/vtcode-go/vtcode/ui/match"
	"github.com/vtcode-go/vtcode/ui/pager"
	"github.com/vtcode-go/vtcode/ui/styled"
	"github.com/vtcode-go/vtcode/ui/theme"
)

const (
	// maxNumbered is how many choices have a digit each. More are searched.
	maxNumbered = 9
	searchRows  = 10
	maxMatches  = 500
)

// A Dialog is a title, a body that scrolls and some choices.
type Dialog struct {
	Title string
	Body  *pager.View
	// Decline is what Esc does.
	Decline func()
	// Draft holds what is typed, other than a search. It may start with text.
	Draft *composer.Editor
	// Unmatched, if set, is given text that names no choice as the answer.
	Unmatched func(string)
	// File is the path that the dialog is about, if there is one to open.
	File string
	// Hints, if set, take the place of the usual ones.
	Hints string
	// Menu says that the user opened it and is writing no sentence, so a digit needs no Enter.
	Menu bool
	// Undecided leaves every choice of a searched list unselected, until the user moves or searches.
	Undecided bool
	// Back says that Decline returns to an earlier question.
	Back bool

	theme *theme.Theme
	all   []Choice
	list  List // those that match the query
	// pointed says that a choice was selected after the draft last changed.
	pointed bool
	// stepped says that the user has left the state of Undecided.
	stepped bool

	query *composer.Editor // nil unless the choices are searched
	index match.List

	// While answer is set, the draft takes the place of the choices and goes to it.
	answer func(string)
	prompt string

	scrolled  bool // until it is, the body shows its start in any size of window
	deafUntil time.Time
	shownDeaf bool // the last layout left the hints out, as keys did not work yet
}

// New returns a dialog with no choices.
func New(t *theme.Theme, title string, body pager.Source, decline func()) *Dialog {
	return &Dialog{Title: title, Body: pager.NewView(body, t), Decline: decline, Draft: &composer.Editor{}, theme: t}
}

// Searchable has typing narrow the choices, however few they are.
func (d *Dialog) Searchable() *Dialog {
	if d.query == nil {
		d.query = &composer.Editor{}
	}
	return d
}

// Follow shows the end of the body, as it grows.
func (d *Dialog) Follow() {
	d.scrolled = true
	d.Body.Follow()
}

// Offer sets the choices, and keeps the selection if it was moved and is still among them.
func (d *Dialog) Offer(choices ...Choice) *Dialog {
	if len(choices) > maxNumbered {
		d.Searchable()
	}
	moved, selected := d.list.Selected > 0 || d.stepped, d.Selected()
	d.all, d.index = choices, match.List{}
	for _, c := range choices {
		d.index.Add(styled.Clip(c.Label, pager.MaxPiece), c.Detail)
	}
	if d.filter(); moved {
		d.Select(selected)
	}
	return d
}

// Select moves to the choice with this ID, if there is one.
func (d *Dialog) Select(id string) *Dialog {
	d.list.selectAt(slices.IndexFunc(d.list.Choices, func(c Choice) bool { return c.id() == id }))
	return d
}

// Selected returns the ID of the selected choice, or "" if there is none.
func (d *Dialog) Selected() string {
	if len(d.list.Choices) == 0 {
		return ""
	}
	return d.list.Choices[d.list.Selected].id()
}

func (d *Dialog) filter() {
	d.list = List{Choices: d.all, Numbered: d.query == nil}
	if d.query == nil || d.query.Empty() {
		return
	}
	d.list.Choices = nil
	for _, i := range d.index.Best(d.query.Text(), maxMatches) {
		d.list.Choices = append(d.list.Choices, d.all[i])
	}
}

// Ask replaces the choices with a field for the user to write in, and returns it.
func (d *Dialog) Ask(prompt string, answer func(string)) *composer.Editor {
	d.prompt, d.answer = prompt, answer
	return d.Draft
}

// Layout returns the dialog and its height, which is at most room. A notice
// replaces the row of hints.
func (d *Dialog) Layout(width, room int, notice styled.Line) (tview.Primitive, int) {
	const frame, minBody = 3, 3 // the rows of the title, the gap and the hints
	head := pager.NewStrip(d.theme, styled.Rule(styled.Summary(d.Title, theme.Primary|theme.Bold), width))
	foot := pager.NewStrip(d.theme, nil)
	hints := d.addAnswers(foot, width, max(room-frame-d.Body.Height(width, minBody), 1))
	if d.shownDeaf = time.Now().Before(d.deafUntil); notice == nil && !d.shownDeaf {
		if d.Back {
			hints = strings.NewReplacer("Esc closes", "Esc goes back", "Esc declines", "Esc goes back").Replace(hints)
		}
		notice = HintRow(cmp.Or(d.Hints, hints), width)
	}
	// A gap sets the hints apart, if it costs the body nothing.
	if used := len(head.Rows) + 1 + d.Body.Height(width, room) + len(foot.Rows) + 1; used < room && len(foot.Rows) > 1 {
		foot.Add(nil)
	}
	foot.Add(notice.Truncate(width))

	spare := max(room-len(head.Rows)-len(foot.Rows), 1)
	height := d.Body.Height(width, spare)
	if 0 < height && height < spare {
		head.Add(nil)
	}
	if d.Body.SetRect(0, 0, width, height); !d.scrolled {
		d.Body.Top()
	}
	switch above, below := d.Body.More(); {
	case below:
		foot.Rows[0] = styled.Text("  ↓ There is more: PgDn shows it", theme.Warning|theme.Bold)
	case above:
		foot.Rows[0] = styled.Text("  ↑ PgUp goes back", theme.Muted)
	}

	whole := pager.NewStack()
	whole.Strip(head)
	whole.Fixed(d.Body, height)
	whole.Strip(foot)
	return whole, len(head.Rows) + height + len(foot.Rows)
}

// HintRow returns as many whole hints as fit, of some that dots separate.
func HintRow(hints string, width int) styled.Line {
	row := styled.Text("  "+hints, theme.Muted)
	if last := strings.LastIndex(hints, " · "); last >= 0 && row.Width() > width {
		return HintRow(hints[:last], width)
	}
	return row.Truncate(width)
}

// addAnswers adds up to limit rows in which to answer, and returns the hints for them.
func (d *Dialog) addAnswers(s *pager.Strip, width, limit int) string {
	switch {
	case d.answer != nil:
		s.AddField(d.Draft.Field(d.prompt, width, limit))
		return "Enter confirms · Esc declines"
	case d.query != nil:
		field, x, y := d.query.Field("Type to search", width, 1)
		field[0] = styled.Join(styled.Text("/ ", theme.Muted), field[0][1:])
		s.AddField(field, x, y)
		// The height stays the same while the list narrows, so the field stays put.
		limit = max(min(limit-1, searchRows, len(d.all)), 1)
		d.list.Unmarked = d.unselected()
		rows := d.list.Rows(width, limit)
		s.Add(append(rows, make([]styled.Line, limit-len(rows))...)...)
		switch {
		case len(rows) == 0 && d.Unmatched != nil:
			return "Enter answers with this · Esc closes"
		case len(rows) == 0:
			return "Nothing matches · Esc closes"
		case d.unselected():
			return styled.Count(len(d.all), "choice") + " · ↓ or a search selects · Esc closes"
		}
		return fmt.Sprintf("%d/%d · Enter chooses · Esc closes", d.list.Selected+1, len(d.list.Choices))
	case len(d.all) == 0:
		return "Esc closes"
	}
	var field []styled.Line
	var x, y int
	if !d.Draft.Empty() {
		field, x, y = d.Draft.Field("", width, limit-len(d.all))
	}
	d.list.Unmarked = d.writing()
	if s.Add(d.list.Rows(width, max(limit-len(field), 1))...); field != nil {
		s.AddField(field, x, y)
	}
	switch {
	case d.writing() && d.Unmatched != nil:
		return "Enter answers with this · ↓ chooses instead · Esc declines"
	case d.writing():
		return "That is not a choice · ↓ chooses · Esc declines"
	case d.number() > 0:
		return "Press Enter to choose: " + d.list.Choices[d.list.Selected].Label
	case d.File != "":
		return "Enter chooses · Esc declines · Ctrl+G opens the file"
	}
	return "Enter chooses · Esc declines"
}
