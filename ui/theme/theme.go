// Package theme turns the meaning of a piece of text into colours.
package theme

import (
	"strconv"
	"strings"

	"github.com/gdamore/tcell/v2"
)

// A Style is one role, ORed with any attributes.
type Style uint16

// The roles.
const (
	Plain Style = iota
	Muted
	Border // lines and other marks that nobody has to read
	Primary
	Success
	Warning
	Failure
	Code
	Keyword
	Literal
	Quoted
	Function
	// The roles from here on tint the background where the terminal can.
	Prompt
	Added
	AddedSpan
	Removed
	RemovedSpan
	roles
)

// The attributes.
const (
	Bold Style = 1 << (iota + 8)
	Italic
	Underline
	Strike
	Reverse

	roleMask = Bold - 1
)

// bandShift is where a style holds the band that [Style.On] gave it, counted from Prompt.
const bandShift = 13

// On returns s over the background of band, which is Added or Removed. Where the
// terminal has no tint soft enough for that, it looks like the band itself.
func (s Style) On(band Style) Style { return s | (band-Prompt)<<bandShift }

// With adds the attributes of t to s, and takes its role unless that is Plain.
func (s Style) With(t Style) Style {
	if t&roleMask != Plain {
		s &^= roleMask
	}
	return s | t
}

// Name identifies a theme.
type Name string

// The themes.
const (
	Auto  Name = "auto" // Dark or Light, to suit the terminal
	Dark  Name = "dark"
	Light Name = "light"
	Mono  Name = "mono"
)

// Paper returns the entry of the palette that a value of COLORFGBG names as the
// background, or else 0.
func Paper(colours string) int {
	entry, _ := strconv.ParseUint(colours[strings.LastIndex(colours, ";")+1:], 10, 8)
	return int(entry)
}

// Guess picks the theme for a value of COLORFGBG, which is Dark unless that
// names a light background.
func Guess(colours string) Name {
	background := Paper(colours)
	if background == 7 || (background >= 9 && background <= 15) {
		return Light
	}
	return Dark
}

// A Theme says how each [Style] looks on one terminal. It leaves the
// terminal's own text and background colours alone wherever it can.
type Theme struct {
	// Colourless says that only attributes tell the roles apart.
	Colourless bool
	roles      [roles]tcell.Style
	softBands  bool
}

// New fits a theme to a terminal with the given number of colours.
func New(name Name, colours int) *Theme {
	var t Theme
	switch {
	case name == Mono || colours < 8:
		t.roles, t.Colourless = mono(), true
	case colours < 256:
		t.roles = basic()
	default:
		t.softBands = colours > 256
		palette := dark()
		if name == Light {
			palette = light()
		}
		for role, paint := range palette {
			t.roles[role] = paint.style(t.softBands)
		}
	}
	return &t
}

// Resolve returns the look of s.
func (t *Theme) Resolve(s Style) tcell.Style {
	style := t.roles[s&roleMask]
	if band := s >> bandShift; band != 0 {
		ink, _, _ := style.Decompose()
		style = t.roles[Prompt+band]
		if t.softBands && ink.Valid() {
			style = style.Foreground(ink)
		}
	}
	if s&Bold != 0 {
		style = style.Bold(true)
	}
	if s&Italic != 0 {
		style = style.Italic(true)
	}
	if s&Underline != 0 {
		style = style.Underline(true)
	}
	if s&Strike != 0 {
		style = style.StrikeThrough(true)
	}
	if s&Reverse != 0 {
		style = style.Reverse(true)
	}
	return style
}
