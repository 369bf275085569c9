package stdio

import (
	"io"
	"testing"
)

func TestATailKeepsOnlyWholeLines(t *testing.T) {
	for want, writes := range map[string][]string{
		"one\ntwo\n": {"one\n", "two\n"},
		"two\nsix\n": {"one\ntwo\nsix\n"},
		"end":        {"a long line that is cut\n", "a secret", "\nend"},
		"":           {"one line that is too long", " to keep"},
	} {
		tail := Tail{Size: 8}
		for _, text := range writes {
			_, _ = io.WriteString(&tail, text)
		}
		if got := tail.String(); got != want || len(tail.data) > 2*tail.Size {
			t.Errorf("%q gives %q, and holds %d bytes", writes, got, len(tail.data))
		}
	}
}
