package markup

import (
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/model/repair"
)

const whitespace = " \t\r\n"

// A scanner reads markup from the start of its text.
type scanner struct {
	rest string
	// short says that the text ended where more of it might have matched.
	short bool
}

func (s *scanner) take(choices ...string) bool {
	for _, choice := range choices {
		if rest, ok := strings.CutPrefix(s.rest, choice); ok {
			s.rest = rest
			return true
		}
		s.short = s.short || strings.HasPrefix(choice, s.rest)
	}
	return false
}

func (s *scanner) space() { s.rest = strings.TrimLeft(s.rest, whitespace) }

// next is take after white space, which stays if there is no match.
func (s *scanner) next(choices ...string) bool {
	return s.try(func() bool {
		s.space()
		return s.take(choices...)
	})
}

// try undoes what read consumed if it fails.
func (s *scanner) try(read func() bool) bool {
	start := s.rest
	if read() {
		return true
	}
	s.rest = start
	return false
}

// until takes the text before the first of the stop bytes.
func (s *scanner) until(stops string) (text string) {
	i := strings.IndexAny(s.rest, stops)
	if i < 0 {
		i, s.short = len(s.rest), true
	}
	text, s.rest = s.rest[:i], s.rest[i:]
	return text
}

// word takes a name.
func (s *scanner) word() string {
	s.space()
	return s.until(whitespace + "<>[]{}`")
}

// value takes the text up to the first place where ends matches. A value may
// hold its own closing tag, so ends should also look at what follows that.
func (s *scanner) value(ends func() bool) (text string, ok bool) {
	start := s.rest
	for s.until("<"); s.rest != ""; s.until("<") {
		text = start[:len(start)-len(s.rest)]
		if s.try(ends) {
			return text, true
		}
		s.rest = s.rest[1:]
	}
	return "", false
}

// sees reports whether read would match, and consumes nothing.
func (s *scanner) sees(read func() bool) bool {
	start := s.rest
	defer func() { s.rest = start }()
	return read()
}

// json takes an object or a list, and returns it as strict JSON.
func (s *scanner) json() (string, bool) {
	s.space()
	value, rest, ok := repair.CutJSON(s.rest)
	s.rest, s.short = rest, s.short || !ok && rest == ""
	return value, ok
}
