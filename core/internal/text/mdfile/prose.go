package mdfile

import (
	"iter"
	"strings"
	"unicode"
)

// lines yields each line, and whether it is in a fenced block of code.
func lines(text string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		fence := ""
		for line := range strings.Lines(text) {
			trimmed, inCode := strings.TrimSpace(line), fence != ""
			switch mark := fenceOf(trimmed); {
			case !inCode:
				fence, inCode = mark, mark != ""
			case mark == trimmed && strings.HasPrefix(mark, fence):
				fence = ""
			}
			if !yield(line, inCode) {
				return
			}
		}
	}
}

// fenceOf returns the run of backticks or tildes with which a line fences code, or "".
func fenceOf(line string) string {
	for _, mark := range []string{"`", "~"} {
		if rest := strings.TrimLeft(line, mark); len(line)-len(rest) >= 3 && !strings.Contains(rest, "`") {
			return line[:len(line)-len(rest)]
		}
	}
	return ""
}

// WithoutComments drops the HTML comments that start a line, outside code. They
// are notes for the file's maintainers.
func WithoutComments(text string) string {
	var kept, comment strings.Builder
	for line, inCode := range lines(text) {
		if comment.Len() == 0 && (inCode || !strings.HasPrefix(strings.TrimLeft(line, " "), "<!--")) {
			kept.WriteString(line)
			continue
		}
		comment.WriteString(line)
		if _, after, closed := strings.Cut(line, "-->"); closed {
			kept.WriteString(strings.TrimLeft(after, " \n"))
			comment.Reset()
		}
	}
	return kept.String() + comment.String() // one that is never closed is text
}

// Mentions returns the words that follow an @ outside code, in order. Any of
// them may name a file. A space in one is written with a backslash before it.
func Mentions(text string) (words []string) {
	const escapedSpace = "\x00"
	for line, inCode := range lines(text) {
		if inCode || !strings.Contains(line, "@") {
			continue
		}
		for word := range strings.FieldsSeq(strings.ReplaceAll(withoutCodeSpans(line), `\ `, escapedSpace)) {
			if path, ok := strings.CutPrefix(strings.TrimLeft(word, "(*_["), "@"); ok {
				path, _, _ = strings.Cut(path, "#")
				path, _, _ = strings.Cut(path, "](")
				path = strings.TrimRightFunc(path, endsSentence)
				if path != "" {
					words = append(words, strings.ReplaceAll(path, escapedSpace, " "))
				}
			}
		}
	}
	return words
}

func endsSentence(r rune) bool { return unicode.IsPunct(r) && r != '/' }

// withoutCodeSpans puts a backtick in the place of each span.
func withoutCodeSpans(line string) string {
	var kept strings.Builder
	for {
		before, rest, found := strings.Cut(line, "`")
		kept.WriteString(before)
		if !found {
			return kept.String()
		}
		code := strings.TrimLeft(rest, "`")
		_, after, closed := strings.Cut(code, line[len(before):len(line)-len(code)])
		kept.WriteByte('`')
		if !closed {
			return kept.String() + code
		}
		line = after
	}
}
