package spool

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"github.com/vtcode-go/vtcode/core/internal/system/secret"
)

// A cleaner turns what was written for a terminal into the text left on it.
type cleaner struct{ mask secret.Mask }

func (c cleaner) text(raw []byte) string {
	if isPlain(raw) {
		return string(raw)
	}
	var text strings.Builder
	for line := range bytes.Lines(raw) {
		text.WriteString(c.line(line))
	}
	return text.String()
}

// line cleans one line. An escape code that is never closed ends with it.
func (c cleaner) line(raw []byte) string {
	if isPlain(raw) {
		return string(raw)
	}
	text, ended := strings.CutSuffix(strings.ToValidUTF8(string(raw), "\uFFFD"), "\n")
	for _, toFirstColumn := range []string{"\x1b[G", "\x1b[0G", "\x1b[1G"} {
		text = strings.ReplaceAll(text, toFirstColumn, "\r")
	}
	text = strings.TrimRight(ansi.Strip(text), "\r")
	var shown []rune
	for _, r := range text[strings.LastIndexByte(text, '\r')+1:] {
		switch {
		case r == '\b':
			shown = shown[:max(0, len(shown)-1)]
		case r == 0:
			shown = append(shown, '␀') // it separates names, which must not run together
		case r == '\t' || !unicode.IsControl(r):
			shown = append(shown, r)
		}
	}
	if ended {
		shown = append(shown, '\n')
	}
	// A key that grep has partly coloured is whole only now.
	return c.mask.Hide(string(shown))
}

func isPlain(raw []byte) bool {
	for _, b := range raw {
		if b > '~' || b < ' ' && b != '\n' && b != '\t' {
			return false
		}
	}
	return true
}

// isBinary tells data from text, which may be in a legacy encoding or hold the
// odd NUL, as that of `find -print0` does.
func isBinary(raw []byte) bool {
	controls, invalid := 0, 0
	for rest := raw; len(rest) > 0; {
		r, size := utf8.DecodeRune(rest)
		rest = rest[size:]
		switch {
		case r == utf8.RuneError:
			invalid++
		case r < ' ' && (r < '\a' || r > '\r') && r != ansi.ESC:
			controls++
		}
	}
	return controls >= 8 && controls+invalid > len(raw)/4
}

// prefix returns the start of text, at most n bytes and cut between runes.
func prefix(text string, n int) string { return strings.ToValidUTF8(text[:min(n, len(text))], "") }

// suffix returns the end of text, at most n bytes and cut between runes.
func suffix(text string, n int) string { return strings.ToValidUTF8(text[max(0, len(text)-n):], "") }
