package terminal

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/gdamore/tcell/v2"
)

// A keyboard is a tty that rewrites the keys which tcell would misread. Shortcuts
// then work on a layout that has no Latin letters.
type keyboard struct{ tcell.Tty }

// Write adds "report alternate keys" to tcell's request for the kitty keyboard
// protocol, so that each key comes with the one in its place on a US layout.
func (k keyboard) Write(data []byte) (int, error) {
	const tcells, ours = "\x1b[>1u", "\x1b[>5u"
	if bytes.Contains(data, []byte(tcells)) {
		data = bytes.ReplaceAll(data, []byte(tcells), []byte(ours))
	}
	return k.Tty.Write(data)
}

func (k keyboard) Read(data []byte) (int, error) {
	n, err := k.Tty.Read(data)
	if rewritten := rewriteKeys(data[:n]); len(rewritten) <= len(data) {
		n = copy(data, rewritten)
	}
	return n, err
}

var (
	// kittyKey is CSI code[:shifted[:base]][;modifiers] u.
	kittyKey = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\x1b\[(\d{1,7})(?::\d*(?::(\d{1,7}))?)?(?:;(\d{1,3}))?u`)
	})
	// xtermKey is CSI 27;modifiers;code ~, with a code too large for tcell.
	xtermKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[27;(\d{1,3});(\d{4})~`) })
)

func rewriteKeys(input []byte) []byte {
	// tmux sends two presses of Esc together. tcell would hold them back, and add
	// Alt to the next key.
	if string(input) == "\x1b\x1b" {
		return []byte("\x1b[27u\x1b[27u")
	}
	if rest, withAlt := bytes.CutPrefix(input, []byte("\x1b")); withAlt && utf8.RuneCount(rest) == 1 {
		if letter, _ := utf8.DecodeRune(rest); latin(letter) != letter {
			return utf8.AppendRune([]byte("\x1b"), latin(letter))
		}
	}
	if !bytes.Contains(input, []byte("\x1b[")) || !bytes.ContainsAny(input, "u~") {
		return input
	}
	input = xtermKey().ReplaceAll(input, []byte("\x1b[${2};${1}u"))
	return kittyKey().ReplaceAllFunc(input, plainKey)
}

// plainKey drops the alternates of a key. With Ctrl or Alt, a letter that is not
// Latin becomes the one on its key.
func plainKey(sequence []byte) []byte {
	const alt, ctrl = 2, 4
	fields := kittyKey().FindSubmatch(sequence)
	number := func(field int) int {
		n, _ := strconv.Atoi(string(fields[field])) // one that is left out is 0
		return n
	}
	code, base, modifiers := rune(number(1)), rune(number(2)), max(number(3), 1)
	if shortcut := (modifiers-1)&(alt|ctrl) != 0; shortcut && code > unicode.MaxASCII && base != 0 {
		code = base
	} else if shortcut {
		code = latin(code)
	}
	return fmt.Appendf(nil, "\x1b[%d;%du", code, modifiers)
}

// latin returns the Latin letter on the same key as a letter of the Russian,
// Ukrainian or Belarusian layout. Any other character is returned as it is.
func latin(letter rune) rune {
	const (
		cyrillic = "йцукенгшщзфывапролдячсмитьіў"
		qwerty   = "qwertyuiopasdfghjklzxcvbnmso"
	)
	if letter <= unicode.MaxASCII {
		return letter
	}
	switch i := slices.Index([]rune(cyrillic), unicode.ToLower(letter)); {
	case i < 0:
		return letter
	case unicode.IsUpper(letter):
		return unicode.ToUpper(rune(qwerty[i]))
	default:
		return rune(qwerty[i])
	}
}
