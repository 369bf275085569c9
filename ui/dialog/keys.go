package dialog

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vtcode-go/vtcode/ui/terminal"
)

// A dialog that appears by itself must not be answered by accident. It takes
// only text until the user can have seen it, and until they have stopped typing.
const (
	reactionTime = 200 * time.Millisecond
	typingPause  = 700 * time.Millisecond
)

// Interrupting marks a dialog that the user did not ask for, given when they last typed.
func (d *Dialog) Interrupting(typed time.Time) {
	d.Menu, d.deafUntil = false, time.Now().Add(max(reactionTime, typingPause-time.Since(typed)))
}

// Listening fires when the dialog starts to take answers, and is nil once it has.
func (d *Dialog) Listening() <-chan time.Time {
	if !d.shownDeaf {
		return nil
	}
	return time.After(time.Until(d.deafUntil))
}

// Press takes a key.
func (d *Dialog) Press(in terminal.Input) {
	switch step := Step(in.Name); {
	case in.At.Before(d.deafUntil):
		if until := in.At.Add(typingPause); in.Text != "" && until.After(d.deafUntil) {
			d.deafUntil = until
		}
		if step == 0 && (d.query == nil || !d.Draft.Empty()) {
			d.write(in)
		}
	case in.Name == "Esc":
		d.Decline()
	case d.unselected() && (step != 0 || in.Name == "Enter"):
		d.stepped = step != 0
	case in.Name == "Enter":
		d.confirm()
	case d.answer != nil:
		d.write(in)
	case d.query == nil && len(d.all) == 0:
		if step != 0 {
			d.scrolled = true
			d.Body.Scroll(step)
		}
	case d.writing() && in.Name == "Tab": // meant to complete or queue the text
	case d.writing() && step != 0:
		d.pointed, d.list.Selected = true, min(-step, 0) // to come in at either end
		d.list.Move(step)
	case step != 0:
		d.list.Move(step)
	case d.query == nil:
		if d.write(in); d.Menu && d.pointed && in.Name == strconv.Itoa(d.number()) {
			d.confirm()
		}
	case d.query.Press(in.Name, in.Text):
		d.filter()
	}
}

// write edits the draft, and selects the choice that it then names.
func (d *Dialog) write(in terminal.Input) {
	was := d.number()
	if !d.Draft.Press(in.Name, in.Text) {
		return
	}
	n := d.number()
	if d.pointed = n > 0; n > 0 || was > 0 {
		d.list.selectAt(n - 1)
	}
}

// number returns the number of the choice that the draft names, or 0.
func (d *Dialog) number() int {
	text := strings.ToLower(d.Draft.Text())
	if !d.list.Numbered {
		return 0
	}
	for i, c := range d.all {
		if text == strconv.Itoa(i+1) || slices.Contains(c.Words, text) {
			return i + 1
		}
	}
	return 0
}

func (d *Dialog) unselected() bool {
	return d.Undecided && !d.stepped && d.query != nil && d.query.Empty()
}

// writing reports whether Enter is about the draft, so that no choice is selected.
func (d *Dialog) writing() bool { return d.query == nil && !d.Draft.Empty() && !d.pointed }

func (d *Dialog) confirm() {
	switch {
	case d.answer != nil:
		d.answer(d.Draft.Text())
	case d.writing():
		d.offerText(d.Draft.Text())
	case len(d.list.Choices) > 0:
		if d.number() > 0 {
			d.Draft.Clear()
			d.pointed = false
		}
		d.list.Choices[d.list.Selected].Pick()
	case d.query == nil:
		d.Decline()
	default:
		d.offerText(d.query.Text())
	}
}

func (d *Dialog) offerText(text string) {
	if d.Unmatched != nil && strings.TrimSpace(text) != "" {
		d.Unmatched(text)
	}
}

// Scroll moves the body if it does not fit, or else a searched list. It reports
// whether there was either.
func (d *Dialog) Scroll(name string) bool {
	if above, below := d.Body.More(); above || below {
		d.scrolled = true
		d.Body.Press(name)
		return true
	}
	if d.query == nil {
		return false
	}
	d.list.selectAt(d.list.Selected + map[string]int{"PgUp": -searchRows, "PgDn": searchRows, "WheelUp": -1, "WheelDown": 1}[name])
	return true
}
