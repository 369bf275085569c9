package secret

import "testing"

func TestOnlyAKeyThatCouldBeAnOrdinaryWordIsLeft(t *testing.T) {
	for key, hidden := range map[string]bool{
		"sk-12345": true, "pass!word": true, "onlylettersbutlong": true,
		"ollama": false, "sk-1234": false, // as in task-1234
		"not-needed": false, "oauth2": false, "": false,
	} {
		if got := NewMask(key).Hide("a " + key); (got == "a "+Marker) != hidden {
			t.Errorf("%q became %q", key, got)
		}
	}
}
