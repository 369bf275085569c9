// Package review is the screen on which the user reads changes file by file, picks
// those to revert and comments on lines. It reads and changes no file itself.
package review

import (
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/ui/composer"
	"github.com/vtcode-go/vtcode/ui/diff"
	"github.com/vtcode-go/vtcode/ui/pager"
	"github.com/vtcode-go/vtcode/ui/theme"
)

// WholeFile takes the place of a hunk's index.
const WholeFile = -1

// Actions are what the screen asks of its owner.
type Actions struct {
	// Load must lead to a call of [Screen.Show] for the scope.
	Load func(scope string)
	// Revert takes a hunk of a change back, counted from 0, or the [WholeFile].
	Revert func(scope string, change event.FileChange, hunk int)
	// Send gives the model a message, and reports whether it went.
	Send  func(message string) bool
	Edit  func(path string, line int)
	Close func()
}

// A Screen has one file open at a time, and lays out only what is in sight, so its
// cost does not grow with the number of files.
// It keeps the user's comments until they are sent.
type Screen struct {
	Actions
	// Body shows the open file.
	Body *pager.View

	theme  *theme.Theme
	format *diff.Format
	scopes []string
	scope  string

	changes []event.FileChange
	// empty is what to say in place of changes.
	empty string
	file  int
	// firstListed is the file at the top of the list.
	firstListed     int
	list, following fileRows

	lines  []diff.Line // of the open file
	blocks pager.Blocks
	cursor int
	// moved says that the next frame must have the cursor in sight.
	moved bool
	width int // of the last frame's body

	comments []comment
	query    string
	// prompt, if set, takes the keys.
	prompt *prompt
	// hint is shown until the next key.
	hint string
}

// A prompt is a question on the last row. Without a field, its answer is y or any other key.
type prompt struct {
	label  string
	field  *composer.Editor
	answer func(text string)
}

// New returns a screen that offers some scopes. It shows nothing until one is selected.
func New(t *theme.Theme, format *diff.Format, scopes []string, actions Actions) *Screen {
	s := &Screen{Actions: actions, theme: t, format: format, scopes: scopes}
	s.Body = pager.NewView(&s.blocks, t)
	return s
}

// Select starts to load a scope.
func (s *Screen) Select(scope string) {
	s.scope, s.changes, s.empty, s.prompt = scope, nil, "Loading…", nil
	s.open(0)
	s.Load(scope)
}

// Reload loads the scope again, and keeps the place in it.
func (s *Screen) Reload() { s.Load(s.scope) }

// Show takes the changes of a scope, or why there are none.
func (s *Screen) Show(scope string, changes []event.FileChange, err error) {
	if scope != s.scope {
		return
	}
	was, cursor := s.change(), s.cursor
	s.changes, s.empty, s.prompt = changes, "There are no changes here. Tab shows the next scope.", nil
	if err != nil {
		s.changes, s.empty = nil, "The changes cannot be shown: "+err.Error()
	}
	i := slices.IndexFunc(s.changes, func(c event.FileChange) bool { return c.Path == was.Path })
	if i < 0 {
		s.open(s.file)
		return
	}
	s.open(i)
	s.moveTo(cursor)
}

// change returns that of the open file, which is zero if there is none.
func (s *Screen) change() event.FileChange {
	if s.file < len(s.changes) {
		return s.changes[s.file]
	}
	return event.FileChange{}
}

// open shows a file, with the cursor on its first change.
func (s *Screen) open(file int) {
	s.file = max(min(file, len(s.changes)-1), 0)
	s.lines = s.format.Lines(s.change().Path, s.change().Diff)
	s.cursor, s.moved = max(s.hunkStart(0), 0), true
	s.blocks = make(pager.Blocks, len(s.lines))
	for i := range s.lines {
		s.redraw(i)
	}
	s.Body.Deselect()
	s.Body.Top()
}

func (s *Screen) moveTo(line int) {
	was := s.cursor
	s.cursor, s.moved = max(min(line, len(s.lines)-1), 0), true
	s.redraw(was)
	s.redraw(s.cursor)
}

// step moves the cursor by a line that has rows, and at either end on to the next file.
func (s *Screen) step(by int) {
	for i := s.cursor + by; 0 <= i && i < len(s.lines); i += by {
		if len(s.lines[i].Rows(s.width-marginWidth)) > 0 {
			s.moveTo(i)
			return
		}
	}
	if s.stepFile(by) && by < 0 {
		s.moveTo(len(s.lines))
	}
}

// stepFile reports whether there was such a file.
func (s *Screen) stepFile(by int) bool {
	next := s.file + by
	if next < 0 || next >= len(s.changes) {
		return false
	}
	s.open(next)
	return true
}

// hunk returns the index of the hunk under the cursor.
func (s *Screen) hunk() int {
	if len(s.lines) == 0 {
		return 0
	}
	return s.lines[s.cursor].Hunk
}

func (s *Screen) lastHunk() int {
	if len(s.lines) == 0 {
		return 0
	}
	return s.lines[len(s.lines)-1].Hunk
}

// hunkStart returns the first changed line of a hunk, or -1.
func (s *Screen) hunkStart(hunk int) int {
	return slices.IndexFunc(s.lines, func(l diff.Line) bool { return l.Hunk == hunk && l.Changed })
}

func (s *Screen) stepHunk(by int) {
	if start := s.hunkStart(s.hunk() + by); start >= 0 {
		s.moveTo(start)
	} else if s.stepFile(by) && by < 0 {
		s.moveTo(s.hunkStart(s.lastHunk()))
	}
}

// find moves to the next line that has the query, or the next file whose path does.
func (s *Screen) find() {
	has := func(text string) bool { return strings.Contains(strings.ToLower(text), strings.ToLower(s.query)) }
	seek := func(from int) bool {
		i := slices.IndexFunc(s.lines[min(from, len(s.lines)):], func(l diff.Line) bool { return has(l.Text) })
		if i >= 0 {
			s.moveTo(from + i)
		}
		return i >= 0
	}
	s.Body.Search(s.query)
	if seek(s.cursor + 1) {
		return
	}
	for n := range s.changes {
		if i := (s.file + 1 + n) % len(s.changes); has(s.changes[i].Path) || has(s.changes[i].Diff) {
			s.open(i)
			seek(0)
			return
		}
	}
	s.hint = "Not found: " + s.query
}
