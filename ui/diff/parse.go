package diff

import (
	"fmt"
	"strings"

	"github.com/vtcode-go/vtcode/ui/pager"
	"github.com/vtcode-go/vtcode/ui/styled"
)

// A kind is the marker that starts a line of a diff.
type kind byte

const (
	same    kind = ' '
	added   kind = '+'
	removed kind = '-'
	skip    kind = '@' // the start of a hunk
	file    kind = 'd' // the start of a file in Git's output
	hidden  kind = 'h' // what only repeats that
	other   kind = 0   // anything else, such as Git's headers
)

// A line is a line of a diff, or a piece of a very long one.
type line struct {
	kind     kind
	text     string
	written  string // with its marker and ending; of a long line, the first piece has it all
	old, new int    // its numbers, or 0
	hunk     int    // counted from 0
	partner  *line  // the line that it replaces, or that replaces it
	beside   bool   // two columns show it next to its partner
}

// maxBeside is the longest run of lines that share rows with their partners. The
// partners are left with none, and a frame has to step over each of them.
const maxBeside = 500

// A hunk counts down the lines that its header promised, which is the only
// way to tell a removed "-- comment" from the header of the next file.
type hunk struct{ old, oldLeft, new, newLeft int }

func parseHunk(header string) (h hunk, ok bool) {
	var before, after string
	if _, err := fmt.Sscanf(styled.Clip(header, 80), "@@ -%s +%s @@", &before, &after); err != nil {
		return h, false
	}
	// A count that is left out is 1.
	_, oldErr := fmt.Sscanf(before+",1", "%d,%d", &h.old, &h.oldLeft)
	_, newErr := fmt.Sscanf(after+",1", "%d,%d", &h.new, &h.newLeft)
	return h, oldErr == nil && newErr == nil
}

// take reads the next line of a diff.
func (h *hunk) take(text string) line {
	if strings.HasPrefix(text, "@@") {
		if next, ok := parseHunk(text); ok {
			*h = next
			return line{kind: skip}
		}
	}
	if text == "" || (h.oldLeft <= 0 && h.newLeft <= 0) || !strings.ContainsAny(text[:1], " +-") {
		return line{kind: other, text: text}
	}
	l := line{kind: kind(text[0]), text: text[1:]}
	if l.kind != added {
		l.old, h.old, h.oldLeft = h.old, h.old+1, h.oldLeft-1
	}
	if l.kind != removed {
		l.new, h.new, h.newLeft = h.new, h.new+1, h.newLeft-1
	}
	return l
}

func parse(unified string) (lines []*line) {
	var h hunk
	var unpaired []*line
	hunks := 0
	short := false   // the run of removed lines is within maxBeside
	heading := false // between the start of a file and its first hunk
	for text := range strings.Lines(unified) {
		l := h.take(strings.TrimSuffix(text, "\n"))
		if l.kind == skip {
			hunks++
		}
		l.hunk = max(hunks-1, 0)
		l.written, heading = text, l.tidy(heading)
		switch {
		case l.kind == skip && len(lines) == 0:
			continue
		case len(l.text) > pager.MaxPiece:
			lines, unpaired = append(lines, l.pieces()...), nil
			continue
		case l.kind == removed:
			unpaired, short = append(unpaired, &l), len(unpaired) < maxBeside
		case l.kind == added && len(unpaired) > 0:
			l.partner, unpaired[0].partner, unpaired = unpaired[0], &l, unpaired[1:]
			l.beside, l.partner.beside = short, short
		case !strings.HasPrefix(text, `\`):
			unpaired = nil
		}
		lines = append(lines, &l)
	}
	return lines
}

// tidy reduces the lines with which Git starts a file to its name and what is
// unusual. It reports whether the next line may be one of them.
func (l *line) tidy(heading bool) bool {
	if names, ok := strings.CutPrefix(l.text, "diff --git "); ok && l.kind == other {
		l.kind, l.text = file, names
		if before, after, ok := strings.Cut(names, " b/"); ok && before == "a/"+after {
			l.text = after
		}
		return true
	}
	if !heading {
		return false
	}
	word, _, _ := strings.Cut(l.text, " ")
	if heading = l.kind == other; l.kind == skip || word == "index" || word == "---" || word == "+++" {
		l.kind = hidden
	}
	return heading
}

func (l line) pieces() (pieces []*line) {
	for l.text != "" {
		piece := l
		piece.text = styled.Clip(l.text, pager.MaxPiece)
		pieces = append(pieces, &piece)
		l = line{kind: l.kind, hunk: l.hunk, text: l.text[len(piece.text):]}
	}
	return pieces
}

// shown returns the text of l without the CR of a CRLF line ending, unless
// that ending is part of the change.
func (l *line) shown() string {
	text, crlf := strings.CutSuffix(l.text, "\r")
	if crlf && l.partner != nil && !strings.HasSuffix(l.partner.text, "\r") {
		return l.text
	}
	return text
}

// changed returns the part of text that is not in its other version, in whole
// words. It is empty if the two have too little in common for that to help.
func changed(text, version string) (from, to int) {
	shared := min(len(text), len(version))
	for from < shared && text[from] == version[from] {
		from++
	}
	tail := 0
	for tail < shared-from && text[len(text)-1-tail] == version[len(version)-1-tail] {
		tail++
	}
	for from > 0 && inWord(text[from-1]) && (wordAt(text, from) || wordAt(version, from)) {
		from--
	}
	for tail > 0 && inWord(text[len(text)-tail]) && (wordAt(text, len(text)-tail-1) || wordAt(version, len(version)-tail-1)) {
		tail--
	}
	to = len(text) - tail
	if kept := len(strings.TrimSpace(text[:from])) + tail; kept*4 < shared {
		return 0, 0
	}
	return from, to
}

func wordAt(text string, i int) bool { return 0 <= i && i < len(text) && inWord(text[i]) }

func inWord(b byte) bool {
	return b >= 0x80 || b == '_' || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}
