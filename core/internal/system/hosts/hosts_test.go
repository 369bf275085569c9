package hosts

import (
	"strings"
	"testing"
)

func TestPatternsCoverTargets(t *testing.T) {
	for _, c := range []struct{ pattern, covered, other string }{
		{"Example.TEST.", "example.test:443 EXAMPLE.test.:22", "a.example.test:443 example.test.evil:443"},
		{"example.test:443", "example.test:443", "example.test:80"},
		{" example.test:* ", "example.test:8080", "example.testy:80"},
		{"*.example.test", "a.example.test:443 a.b.example.test:80", "example.test:443 aexample.test:443"},
		{"*", "example.test:1 203.0.113.1:443", "localhost:80 a.localhost:80 127.0.0.2:80 10.0.0.1:80 [fd00::1]:80 [::ffff:192.168.0.1]:80"},
		{"10.*", "", "10.0.0.1:80"},
		{"10.0.0.1", "10.0.0.1:80 [::ffff:10.0.0.1]:80", "10.0.0.2:80"},
		{"127.0.0.1:5432", "localhost:5432 [::1]:5432 0.0.0.0:5432", "localhost:5433 127.0.0.2:5432"},
		{"fd00::1", "[fd00:0::1]:80", "[fd00::2]:80"},
	} {
		pattern, err := ParsePattern(c.pattern)
		if err != nil {
			t.Fatal(err)
		}
		for list, want := range map[string]bool{c.covered: true, c.other: false} {
			for text := range strings.FieldsSeq(list) {
				if target, err := ParseTarget(text); err != nil || pattern.Covers(target) != want {
					t.Errorf("%s covers %s: want %t (%v)", c.pattern, text, want, err)
				}
			}
		}
	}
}

func TestABadPatternNamesItsFault(t *testing.T) {
	for text, want := range map[string]string{
		"https://example.test": "no scheme", "10.0.0.0/8": "no scheme", "example.test:http": "port", "example.test:0": "port", "a:70000": "port",
		"": "name", "a b": "name", "a,b": "name", "a..b": "name", "bücher.test": "ASCII", "\u212aelvin.test": "ASCII", "a\x1b[2J": "name", "--flag": "name",
		"2130706433": "in full", "0x7f.1": "in full", "0x7f000001": "in full", "fe80::1%eth0": "name", "010.0.0.1": "in full", strings.Repeat("a", 300): "name",
	} {
		if _, err := ParsePattern(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q gave %v, want %q in it", text, err, want)
		}
	}
}

func FuzzSuggestedPatternCoversItsTarget(f *testing.F) {
	for _, seed := range []string{"a.test:443", "[::1]:80", "[fd00::1]:443", "[2001:db8::1]:443", "A.:22"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		target, err := ParseTarget(text)
		if err != nil {
			return
		}
		if pattern, err := ParsePattern(target.Pattern().String()); err != nil || !pattern.Covers(target) {
			t.Errorf("%q suggests %q: %v", text, target.Pattern(), err)
		}
	})
}
