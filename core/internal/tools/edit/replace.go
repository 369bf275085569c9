package edit

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/vtcode-go/vtcode/core/internal/text/diff"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
)

// A span is a part of a text, in bytes.
type span struct{ from, to int }

// replace returns text with repl in place of old, which must occur once unless
// all is set.
func replace(text, old, repl string, all bool) (outcome, error) {
	// Where only line endings differ, they are the point of the edit.
	literal := withLF(old) == withLF(repl)
	if !literal {
		old, repl = withLF(old), withLF(repl)
	}
	for t := exact; t <= typography; t++ {
		spans, work := findText(text, old, t, all)
		if err := work.allow(len(spans), repl); err != nil {
			return outcome{}, err
		}
		if len(spans) > 1 && !all {
			return outcome{}, ambiguous(linesOf(text, spans))
		}
		if len(spans) > 0 {
			verbatim := literal || t == exact && !strings.Contains(repl, "\n")
			return outcome{replaceSpans(text, spans, old, repl, verbatim), len(spans), t}, nil
		}
	}
	return replaceLines(text, old, repl, all)
}

func ambiguous(lines []int) error {
	return fmt.Errorf("old_string matches %d places (lines %s); add neighbouring lines to pick one, or set replace_all",
		len(lines), lineNumbers(lines))
}

func linesOf(text string, spans []span) (lines []int) {
	line, at := 0, 0
	for _, s := range spans {
		line, at = line+strings.Count(text[at:s.from], "\n"), s.from
		lines = append(lines, line)
	}
	return lines
}

// findText returns the places where text holds old, which overlap unless apart is set.
func findText(text, old string, t tolerance, apart bool) (spans []span, work effort) {
	// The start of old that can be spelt in one way only leads to the candidates.
	lead := old
	if i := strings.IndexFunc(old, func(r rune) bool {
		return r == '\n' || t > exact && (r >= utf8.RuneSelf || strings.ContainsRune(`'"- `, r))
	}); i >= 0 {
		lead = old[:i]
	}
	for at := 0; at < len(text) && !work.spent() && len(spans) <= maxPlaces; {
		i := strings.Index(text[at:], lead)
		if i < 0 {
			break
		}
		from := at + i
		size, ok := matchText(text[from:], old, t)
		work += effort(size)
		_, step := utf8.DecodeRuneInString(text[from:])
		if strings.HasPrefix(text[from:], "\r\n") {
			step = 2
		}
		at = from + step
		if ok {
			spans = append(spans, span{from, from + size})
			if apart {
				at = from + size
			}
		}
	}
	return spans, work
}

// matchText reports whether text starts with old, and how many bytes agree.
func matchText(text, old string, t tolerance) (size int, ok bool) {
	for i, want := range old {
		if want == '\n' && i > 0 && t > exact {
			size += len(indentOf(text[size:])) // space that trails the line
		}
		if want == '\n' && strings.HasPrefix(text[size:], "\r\n") {
			size++
		}
		have, n := utf8.DecodeRuneInString(text[size:])
		invalid := have == utf8.RuneError && n == 1
		if n == 0 || textfile.Plain(have) != textfile.Plain(want) || t == exact && (have != want || invalid) {
			return size, false
		}
		size += n
	}
	return size, true
}

// replaceSpans puts repl in each span: as it is, or else line by line.
func replaceSpans(text string, spans []span, old, repl string, verbatim bool) string {
	// With a newline after each, a part of a line can be handled as a line.
	h := between(diff.Lines(old+"\n"), diff.Lines(repl+"\n"))
	var out strings.Builder
	out.Grow(len(text) + len(repl))
	next := 0
	for _, s := range spans {
		out.WriteString(text[next:s.from])
		next = s.to
		if verbatim {
			out.WriteString(repl)
			continue
		}
		ending := endingAt(text, s.to-1)
		lines := diff.Lines(text[s.from:s.to] + ending)
		changed, _ := chomp(assemble(lines, h.splices(lines, 0), ending))
		out.WriteString(changed)
	}
	out.WriteString(text[next:])
	return out.String()
}

// replaceLines is [replace] for an old whose white space is not the file's. It
// takes old as whole lines, since a part of one could match almost anywhere.
func replaceLines(text, old, repl string, all bool) (outcome, error) {
	if strings.HasPrefix(old, "\n") && strings.HasPrefix(repl, "\n") {
		old, repl = old[1:], repl[1:]
	}
	// An old that stops short of its last newline leaves that to follow repl.
	if repl != "" && !strings.HasSuffix(old, "\n") {
		repl += "\n"
	}
	doc, h := document{lines: diff.Lines(text)}, between(diff.Lines(old), diff.Lines(repl))
	for t := typography; t < tolerances && !blank(old); t++ {
		starts := doc.find(h.old, t)
		if err := doc.work.allow(len(starts), repl); err != nil {
			return outcome{}, err
		}
		if len(starts) > 1 && !all {
			return outcome{}, ambiguous(starts)
		}
		var splices []splice
		places, next := 0, 0
		for _, at := range starts {
			if at >= next {
				splices = append(splices, h.splices(doc.lines, at)...)
				places, next = places+1, at+len(h.old)
			}
		}
		if places > 0 {
			return outcome{assemble(doc.lines, splices, "\n"), places, t}, nil
		}
	}
	if blank(old) {
		return outcome{}, errors.New("old_string is only white space, and the file does not hold it; quote the text around it too")
	}
	return outcome{}, &missError{"old_string is not in the file", h.old}
}

// rewrite returns content in the conventions of the text that it replaces: the
// line endings, and a final newline or none.
func rewrite(text, content string) string {
	ends, crlfs := strings.Count(text, "\n"), strings.Count(text, "\r\n")
	switch {
	case ends == 0 || content == "":
		return content
	case crlfs > 0 && crlfs < ends:
		lines := diff.Lines(text)
		h := between(lines, diff.Lines(content))
		return assemble(lines, h.splices(lines, 0), "\n")
	}
	content, _ = chomp(withLF(content))
	if strings.HasSuffix(text, "\n") {
		content += "\n"
	}
	return strings.ReplaceAll(content, "\n", endingAt(text, 0))
}
