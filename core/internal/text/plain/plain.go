// Package plain makes text from a model, a file or a command safe to print.
package plain

import (
	"strings"
	"unicode"
)

// Text returns s with every control character but newline and tab replaced by
// a visible one, so that it cannot move a terminal's cursor, set its title or
// reach its clipboard. A carriage return before a newline is dropped.
func Text(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t' || !unicode.IsControl(r):
			return r
		case r < ' ':
			return '␀' + r // Unicode's pictures of the controls are in their order
		default:
			return unicode.ReplacementChar
		}
	}, strings.ReplaceAll(s, "\r\n", "\n"))
}

// Line returns s on one line, with a single space between its words.
func Line(s string) string { return strings.Join(strings.Fields(s), " ") }
