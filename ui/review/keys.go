package review

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/ui/composer"
	"github.com/vtcode-go/vtcode/ui/terminal"
)

// Press takes a key or a turn of the wheel.
func (s *Screen) Press(in terminal.Input) {
	s.hint = ""
	if s.prompt != nil {
		s.pressInPrompt(in)
		return
	}
	switch in.Name {
	case "q", "Esc":
		s.Close()
	case "Tab":
		s.stepScope(1)
	case "Shift+Tab":
		s.stepScope(-1)
	case "s":
		s.sendComments()
	default:
		if len(s.changes) > 0 {
			s.pressOnFile(in.Name)
		}
	}
}

func (s *Screen) pressOnFile(key string) {
	switch key {
	case "Up", "k":
		s.step(-1)
	case "Down", "j":
		s.step(1)
	case "Left", "h", "[":
		s.stepFile(-1)
	case "Right", "l", "]":
		s.stepFile(1)
	case "n":
		s.stepHunk(1)
	case "p", "N":
		s.stepHunk(-1)
	case "g", "Home":
		s.moveTo(0)
	case "G", "End":
		s.moveTo(len(s.lines))
	case "PgUp", "PgDn", "WheelUp", "WheelDown":
		s.scroll(key)
	case " ":
		s.scroll("PgDn")
	case "/":
		s.prompt = &prompt{label: "Search; Enter alone repeats the last", field: &composer.Editor{}, answer: func(text string) {
			if s.query = cmp.Or(text, s.query); s.query != "" {
				s.find()
			}
		}}
	case "c", "Enter":
		s.askComment()
	case "r":
		s.askRevert(s.hunk())
	case "R":
		s.askRevert(WholeFile)
	case "e":
		s.Edit(s.change().Path, s.placeOf(s.cursor).line)
	}
}

func (s *Screen) pressInPrompt(in terminal.Input) {
	switch p := s.prompt; {
	case p.field == nil:
		s.prompt = nil
		if in.Text == "y" || in.Text == "Y" {
			p.answer("")
		}
	case in.Name == "Esc":
		s.prompt = nil
	case in.Name == "Enter":
		s.prompt = nil
		p.answer(p.field.Text())
	default:
		p.field.Press(in.Name, in.Text)
	}
}

func (s *Screen) stepScope(by int) {
	n := len(s.scopes)
	s.Select(s.scopes[(slices.Index(s.scopes, s.scope)+by+n)%n])
}

// scroll takes the cursor along, so that no key acts on a line that is out of sight.
func (s *Screen) scroll(key string) {
	s.Body.Press(key)
	_, top, _, height := s.Body.GetRect()
	s.moveTo(max(min(s.cursor, s.Body.BlockAt(top+height-1)), s.Body.BlockAt(top)))
	s.moved = false
}

// Click opens the file, or moves to the line, at a place on the screen.
func (s *Screen) Click(x, y int) {
	if s.prompt != nil {
		return
	}
	if file, ok := s.list.fileAt(x, y); ok {
		s.open(file)
	} else if file, ok := s.following.fileAt(x, y); ok {
		s.open(file)
	} else if s.Body.InRect(x, y) {
		s.moveTo(s.Body.BlockAt(y))
		s.moved = false
	}
}

func (s *Screen) askRevert(hunk int) {
	change, scope := s.change(), s.scope
	if change.Kind != event.FileUpdated || s.hunkStart(0) < 0 {
		hunk = WholeFile
	}
	label := fmt.Sprintf("Revert hunk %d of %d in %s?", hunk+1, s.lastHunk()+1, change.Path)
	switch {
	case change.Kind == event.FileAdded:
		label = "Delete " + change.Path + ", which is new?"
	case change.Kind == event.FileDeleted:
		label = "Bring back " + change.Path + "?"
	case hunk == WholeFile:
		label = "Revert every change to " + change.Path + "?"
	}
	s.prompt = &prompt{label: label, answer: func(string) { s.Revert(scope, change, hunk) }}
}
