package plain_test

import (
	"testing"

	"github.com/vtcode-go/vtcode/core/internal/text/plain"
)

func TestControlCharactersBecomeVisible(t *testing.T) {
	got := plain.Text("a\tb\r\n\x1b]0;title\a\rc\u009b2J\x9b é")
	if want := "a\tb\n␛]0;title␇␍c\ufffd2J\ufffd é"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
