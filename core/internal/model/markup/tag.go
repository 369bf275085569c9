package markup

import "strings"

// maxTag bounds how long text that looks like markup is held back.
const maxTag = 256

type tagKind int

const (
	notATag   tagKind = iota
	marker            // one of harmony's, outside a header
	header            // of a harmony block; the name is its channel
	wrapper           // around calls
	invoke            // around one call
	parameter         // around one argument
)

// A tag is one piece of markup.
type tag struct {
	kind    tagKind
	closing bool
	name    string
	// dsml tells DeepSeek's tags from MiniMax's, and literal that the value is
	// declared to be a string.
	dsml, literal bool
}

// A scanner reads the tag that its text starts with.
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

// until takes the text before the first of the stop bytes.
func (s *scanner) until(stops string) (text string) {
	i := strings.IndexAny(s.rest, stops)
	if i < 0 {
		i, s.short = len(s.rest), true
	}
	text, s.rest = s.rest[:i], s.rest[i:]
	return text
}

func (s *scanner) space() {
	s.rest = strings.TrimLeft(s.rest, whitespace)
}

const whitespace = " \t\r\n"

func (s *scanner) bars() (found bool) {
	for s.space(); s.take("|", "｜"); s.space() {
		found = true
	}
	return found
}

// tag reads any tag. MiniMax's inner ones count only if bare is set, since
// outside their wrapper they are ordinary XML.
func (s *scanner) tag(bare bool) tag {
	start := s.rest
	if t, ok := s.header(); ok {
		return t
	}
	s.rest = start
	if s.take("<|start|>", "<|channel|>", "<|message|>") {
		return tag{kind: marker}
	}
	if s.take("<|end|>", "<|call|>", "<|return|>") {
		return tag{kind: marker, closing: true}
	}
	return s.element(bare)
}

// header reads the start of a harmony block. The first of a reply has no role,
// as the prompt ends with that.
func (s *scanner) header() (tag, bool) {
	const stops = "<`\n"
	if s.take("<|start|>") {
		s.until(stops)
	}
	if !s.take("<|channel|>") {
		return tag{}, false
	}
	channel, _, _ := strings.Cut(strings.TrimSpace(s.until(stops)), " ")
	if s.take("<|constrain|>") {
		s.until(stops)
	}
	return tag{kind: header, name: channel}, s.take("<|message|>")
}

func (s *scanner) element(bare bool) (t tag) {
	s.take("<")
	t.closing = s.take("/")
	if s.take("minimax:tool_call>") {
		t.kind = wrapper
		return t
	}
	start := s.rest
	if t.dsml = s.bars() && s.take("DSML") && s.bars(); !t.dsml {
		s.rest = start
	}
	switch {
	case !t.dsml && !bare:
		return tag{}
	case t.dsml && s.take("tool_calls", "function_calls"):
		t.kind = wrapper
	case s.take("invoke"):
		t.kind = invoke
	case s.take("parameter"):
		t.kind = parameter
	default:
		return tag{}
	}
	for s.space(); !s.take(">"); s.space() {
		switch {
		case s.take(`name="`):
			if t.name = s.until("\"<`\n"); !s.take(`"`) {
				return tag{}
			}
		case s.take(`string="true"`):
			t.literal = true
		case !s.take(`string="false"`):
			return tag{}
		}
	}
	return t
}
