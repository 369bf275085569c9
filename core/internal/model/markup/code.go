package markup

import "strings"

// code follows Markdown just far enough to know where text is quoted as code.
// A stream cannot wait to see whether a span is ever closed, so one that is
// still open ends with its line.
type code struct {
	// run is being read, and open began the present span or fence.
	run, open delimiter
	fenced    bool
	// midLine says that the line has more than indentation and list marks so far.
	midLine bool
}

// A delimiter is a run of backticks or tildes.
type delimiter struct {
	mark   byte
	length int
	leads  bool // it starts its line
}

const minFence = 3

func (c *code) read(text string) {
	for i := range len(text) {
		b := text[i]
		if c.run.length > 0 && b != c.run.mark {
			c.settle(b)
		}
		switch {
		case b == '`' || b == '~':
			if c.run.length == 0 {
				c.run = delimiter{mark: b, leads: !c.midLine}
			}
			c.run.length++
			c.midLine = true
		case b == '\n':
			c.midLine = false
			c.fenced = c.open.leads && c.open.length >= minFence
			if !c.fenced {
				c.open = delimiter{}
			}
		case !c.midLine:
			margin := " \t>-*+.)0123456789"
			if c.fenced {
				margin = " \t>"
			}
			c.midLine = strings.IndexByte(margin, b) < 0
		}
	}
}

// settle acts on the run that the byte next has ended.
func (c *code) settle(next byte) {
	run := c.run
	c.run = delimiter{}
	switch {
	case c.open.length == 0:
		if run.mark == '`' || run.leads && run.length >= minFence {
			c.open = run
		}
	case run.mark != c.open.mark:
	// Markup may follow a closing fence directly, but the name of a language may not.
	case c.fenced && run.leads && run.length >= c.open.length && !isLetter(next),
		!c.fenced && run.length == c.open.length:
		c.open, c.fenced = delimiter{}, false
	}
}

// quotes reports whether next, which is no delimiter, would be inside code.
func (c code) quotes(next byte) bool {
	if c.run.length > 0 {
		c.settle(next)
	}
	return c.open.length > 0
}

func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }
