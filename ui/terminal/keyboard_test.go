package terminal

import (
	"bytes"
	"testing"
)

func TestShortcutsWorkOnAnyLayout(t *testing.T) {
	const ctrlU = "\x1b[117;5u"
	for name, c := range map[string]struct{ sent, want string }{
		"Russian, with the base key": {"\x1b[1075::117;5u", ctrlU},
		"Greek, with the base key":   {"\x1b[952::117;5u", ctrlU},
		"Russian, without it":        {"\x1b[1075;5u", ctrlU},
		"Russian, from xterm":        {"\x1b[27;5;1075~", ctrlU},
		"Alt as a prefix":            {"\x1bе", "\x1bt"},
		"Dvorak keeps its letters":   {"\x1b[117::102;5u", ctrlU},
		"a shifted key":              {"\x1b[1075:1043:117;6u", "\x1b[117;6u"},
		"among text":                 {"да\x1b[1075;5uнет", "да" + ctrlU + "нет"},
		"no shortcut":                {"\x1b[1075::117;2u", "\x1b[1075;2u"},
		"another sequence":           {"\x1b[200~u\x1b[201~", "\x1b[200~u\x1b[201~"},
	} {
		if got := string(rewriteKeys([]byte(c.sent))); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func FuzzTextIsNeverRewritten(f *testing.F) {
	f.Add([]byte("привет [1075;5u"))
	f.Add([]byte("\x1b[9999999:1:9999999;999u"))
	f.Fuzz(func(t *testing.T, input []byte) {
		if got := rewriteKeys(input); !bytes.ContainsRune(input, '\x1b') && !bytes.Equal(got, input) {
			t.Errorf("%q became %q", input, got)
		}
	})
}
