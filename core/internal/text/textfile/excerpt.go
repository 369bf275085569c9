package textfile

import (
	"strings"
	"unicode/utf8"
)

// Budget returns how many bytes of excerpts one result may hold, given the
// model's window in tokens, or 0 for an unknown one. That is about a quarter of
// a small window, and leaves room under 40,000 bytes for a header and a note.
func Budget(window int) int {
	const least, most = 2_000, 38_000
	if window <= 0 {
		return most
	}
	return min(max(window, least), most)
}

// Valid returns text with U+FFFD in place of each byte that is not UTF-8.
func Valid(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	return string([]rune(text))
}

// Clip returns about width bytes of line from around the offset at, as valid
// UTF-8, with an ellipsis wherever it cut. Keys must already be masked, since
// half a key can no longer be recognised.
func Clip(line string, at, width int) string {
	if len(line) <= width {
		return Valid(line)
	}
	from := runeStart(line, max(0, min(at-width/3, len(line)-width)))
	to := runeStart(line, from+width)
	var clip strings.Builder
	if from > 0 {
		clip.WriteString("…")
	}
	clip.WriteString(Valid(line[from:to]))
	if to < len(line) {
		clip.WriteString("…")
	}
	return clip.String()
}

// runeStart moves an offset that splits a character to that character's end.
func runeStart(text string, at int) int {
	for end := min(at+utf8.UTFMax-1, len(text)); at < end && !utf8.RuneStart(text[at]); {
		at++
	}
	return min(at, len(text))
}
