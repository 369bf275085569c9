package edit

import (
	"errors"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
)

// A format is how a file stores its text: its byte order mark, if any.
type format string

// decode splits a file's bytes into their format and their text. Bytes that are
// not UTF-8 stay in the text as they are, so that encode gives the file back.
func decode(data string) (f format, text string, err error) {
	text = data
	for _, mark := range []string{textfile.BOM, textfile.BOMUTF16LE, textfile.BOMUTF16BE} {
		if rest, ok := strings.CutPrefix(data, mark); ok {
			f, text = format(mark), rest
		}
	}
	if wide := f.utf16(); wide != nil {
		if text, err = wide.NewDecoder().String(text); err != nil || f.encode(text) != data {
			return "", "", errors.New("it is not valid UTF-16, so an edit would damage it; change it with a command")
		}
	}
	if textfile.Binary([]byte(text[:min(len(text), textfile.HeadSize)])) {
		return "", "", errors.New("it is a binary file; change it with a command")
	}
	return f, text, nil
}

func (f format) encode(text string) string {
	if wide := f.utf16(); wide != nil {
		text, _ = wide.NewEncoder().String(text) // UTF-16 can spell any text
	}
	return string(f) + text
}

func (f format) utf16() encoding.Encoding {
	switch f {
	case textfile.BOMUTF16LE:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case textfile.BOMUTF16BE:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}

// chomp splits a line into its text and its ending.
func chomp(line string) (text, ending string) {
	text, ok := strings.CutSuffix(line, "\n")
	if ok {
		text = strings.TrimSuffix(text, "\r")
	}
	return text, line[len(text):]
}

// bare returns lines without their endings.
func bare(lines []string) []string {
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i], _ = chomp(line)
	}
	return texts
}

// withLF returns text with LF endings.
func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// endingAt returns the ending of the line that holds the offset at or, if that
// has none, of the line before.
func endingAt(text string, at int) string {
	end := at + strings.IndexByte(text[at:], '\n')
	if end < at {
		end = strings.LastIndexByte(text, '\n')
	}
	if end > 0 && text[end-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}
