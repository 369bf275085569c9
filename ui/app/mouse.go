package app

import (
	"os"
	"strings"
	"time"

	"github.com/vtcode-go/vtcode/ui/pager"
	"github.com/vtcode-go/vtcode/ui/styled"
	"github.com/vtcode-go/vtcode/ui/terminal"
)

const doubleClick = 400 * time.Millisecond

func (u *ui) point(in terminal.Input) {
	switch {
	case in.Name == terminal.Click:
		again := in.At.Sub(u.click.At) < doubleClick && in.X == u.click.X && in.Y == u.click.Y
		u.click = in
		u.anchor(in)
		if u.inReview() {
			u.review.screen.Click(in.X, in.Y)
		}
		if again {
			u.openWord(u.term.Word(in.X, in.Y))
		}
	case u.selecting == nil:
	case in.Name == terminal.Drag:
		u.selecting.Drag(in.X, in.Y)
	default:
		u.copy(u.selecting.Selected())
	}
}

// anchor starts a selection in the view under the mouse.
func (u *ui) anchor(in terminal.Input) {
	if u.selecting != nil {
		u.selecting.Deselect()
	}
	views := []*pager.View{u.scroller}
	if u.viewer != nil {
		views[0] = u.viewer.View
	} else if u.inReview() {
		views[0] = u.review.screen.Body
	} else if d := u.dialog(); d != nil {
		views = append(views, d.Body)
	}
	u.selecting = nil
	for _, view := range views {
		if view.InRect(in.X, in.Y) {
			u.selecting = view
			view.Anchor(in.X, in.Y)
		}
	}
}

func (u *ui) copy(text string) {
	if text != "" {
		u.term.Copy(text)
		u.hint = "Copied " + styled.Count(strings.Count(strings.TrimRight(text, "\n"), "\n")+1, "line")
	}
}

// openWord opens the file that a word on the screen names, if it names one.
func (u *ui) openWord(word string) {
	word = strings.TrimRight(word, ".:;!?")
	path, _ := u.locate(word)
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		u.openFile(word)
	}
}
