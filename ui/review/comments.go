package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/ui/composer"
	"github.com/vtcode-go/vtcode/ui/styled"
)

// maxQuote is how much of a line goes to the model with a comment.
const maxQuote = 1000

// A place is the line that a comment is about. In a file with no lines it is only the path.
type place struct {
	path string
	// line is its number now, or if it was removed, the one that it had.
	line    int
	removed bool
}

type comment struct {
	place
	quote, text string
}

// Comments returns how many have not been sent.
func (s *Screen) Comments() int { return len(s.comments) }

func (s *Screen) placeOf(line int) place {
	p := place{path: s.change().Path}
	if line < len(s.lines) {
		l := s.lines[line]
		p.line, p.removed = cmp.Or(l.New, l.Old), l.New == 0 && l.Old > 0
	}
	return p
}

// commentAt returns the index of the comment at a place, or -1.
func (s *Screen) commentAt(p place) int {
	return slices.IndexFunc(s.comments, func(c comment) bool { return c.place == p })
}

// askComment has the user write or change the comment on the cursor's line. An empty one is removed.
func (s *Screen) askComment() {
	c, field := comment{place: s.placeOf(s.cursor)}, &composer.Editor{}
	if c.line > 0 {
		c.quote = styled.Clip(s.lines[s.cursor].Quote(), maxQuote)
	}
	if i := s.commentAt(c.place); i >= 0 {
		field.Set(s.comments[i].text)
	}
	s.prompt = &prompt{label: "Comment on " + c.String(), field: field, answer: func(text string) {
		s.comments = slices.DeleteFunc(s.comments, func(old comment) bool { return old.place == c.place })
		if c.text = strings.TrimSpace(text); c.text != "" {
			s.comments = append(s.comments, c)
		}
		s.moveTo(s.cursor)
	}}
}

func (p place) String() string {
	switch {
	case p.line == 0:
		return p.path
	case p.removed:
		return fmt.Sprintf("%s, former line %d", p.path, p.line)
	}
	return fmt.Sprintf("%s:%d", p.path, p.line)
}

func (s *Screen) sendComments() {
	if len(s.comments) == 0 {
		s.hint = "There is no comment to send: c writes one"
		return
	}
	var message strings.Builder
	message.WriteString("I reviewed the changes. Please address these comments.\n")
	for _, c := range slices.SortedStableFunc(slices.Values(s.comments), func(a, b comment) int {
		return cmp.Or(strings.Compare(a.path, b.path), a.line-b.line)
	}) {
		fmt.Fprintf(&message, "\n%s\n", c.place)
		for line := range strings.Lines(c.quote) {
			fmt.Fprintf(&message, "> %s\n", strings.TrimSuffix(line, "\n"))
		}
		fmt.Fprintf(&message, "%s\n", c.text)
	}
	if s.Send(strings.TrimSpace(message.String())) {
		s.comments = nil
		s.Close()
	}
}
