// Package mdfile reads the Markdown files that people write for coding agents:
// their text, their front matter and the files that they mention with @.
package mdfile

import (
	"errors"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
)

// Text returns a file as UTF-8 with plain newlines. A byte that is not UTF-8 is
// taken for Windows-1252, and then guessed is set.
func Text(data []byte) (text string, guessed bool, err error) {
	data = smallfile.Text(data)
	if textfile.Binary(data) {
		return "", false, errors.New("it is not text")
	}
	guessed = !utf8.Valid(data)
	if guessed {
		data = fromWindows1252(data)
	}
	return strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n"), guessed, nil
}

func fromWindows1252(data []byte) (text []byte) {
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if r == utf8.RuneError && size == 1 {
			r = charmap.Windows1252.DecodeByte(data[0])
		}
		text, data = utf8.AppendRune(text, r), data[size:]
	}
	return text
}
