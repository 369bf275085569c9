package diff

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	m.Run()
}

func numbered(format string, from, to int) string {
	var text strings.Builder
	for i := from; i <= to; i++ {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func TestHunksReadAsGitWritesThem(t *testing.T) {
	long := numbered("%d\n", 1, 3000)
	for name, c := range map[string]struct{ before, after, want string }{
		"same":             {"a\n", "a\n", ""},
		"new file":         {"", "a\nb\n", "@@ -0,0 +1,2 @@\n+a\n+b\n"},
		"emptied":          {"a\n", "", "@@ -1 +0,0 @@\n-a\n"},
		"final newline":    {"a", "a\n", "@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+a\n"},
		"bytes not UTF-8":  {"\xe9\n", "\xe8\n", "@@ -1 +1 @@\n-\ufffd\n+\ufffd\n"},
		"deep in the file": {long, strings.Replace(long, "\n1500\n", "\nx\n", 1), "@@ -1497,7 +1497,7 @@\n 1497\n 1498\n 1499\n-1500\n+x\n 1501\n 1502\n 1503\n"},
		"near changes":     {numbered("%d\n", 1, 8), numbered("%d\n", 2, 7), "@@ -1,8 +1,6 @@\n-1\n 2\n 3\n 4\n 5\n 6\n 7\n-8\n"},
		"far changes":      {numbered("%d\n", 1, 9), numbered("%d\n", 2, 8), "@@ -1,4 +1,3 @@\n-1\n 2\n 3\n 4\n@@ -6,4 +5,3 @@\n 6\n 7\n 8\n-9\n"},
	} {
		if got, _, _ := Unified(c.before, c.after); got != c.want {
			t.Errorf("%s: got\n%swant\n%s", name, got, c.want)
		}
	}
}

func TestLargeChangesAreCountedClosely(t *testing.T) {
	repeats := strings.Repeat("a\nb\nb\nc\n", 5000)
	first, second := numbered("f%d\n}\n", 1, 500), numbered("g%d\n}\n", 1, 5000)
	for name, c := range map[string]struct {
		before, after  string
		added, removed int
	}{
		"both ends of repeating lines": {repeats + "a\n", "c\n" + repeats + "b\n", 2, 1},
		"a moved block":                {first + second, second + first, 1000, 1000},
		"more lines than runes":        {numbered("%d\n", 1, 1_120_000), numbered("%d\n", 2, 1_120_001), 1, 1},
	} {
		if _, added, removed := Unified(c.before, c.after); added != c.added || removed != c.removed {
			t.Errorf("%s: +%d -%d, want +%d -%d", name, added, removed, c.added, c.removed)
		}
	}
}

func TestAHugeDiffIsCutAndSaysSo(t *testing.T) {
	hunks, added, _ := Unified("", numbered("line %d\n", 1, 200_000))
	if len(hunks) > maxText+100 || added != 200_000 || !strings.HasSuffix(hunks, "more lines are not shown\n") {
		t.Errorf("%d bytes, +%d, ending %q", len(hunks), added, hunks[len(hunks)-50:])
	}
}

func TestHunksTurnOneTextIntoTheOther(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var before, after string
		for range rapid.IntRange(0, 12).Draw(t, "blocks") {
			format := rapid.SampledFrom([]string{"%d\n", "x%d\n}\n", "%.0[1]T\n", "a\nb\n%.0[1]T"}).Draw(t, "format")
			from := rapid.IntRange(0, 300).Draw(t, "from")
			block := numbered(format, from, from+rapid.IntRange(0, 300).Draw(t, "size"))
			side := rapid.IntRange(0, 3).Draw(t, "side")
			if side != 0 {
				before += block
			}
			if side != 1 {
				after += block
			}
		}
		hunks, _, _ := Unified(before, after)
		var got strings.Builder
		old, at := Lines(before), 0
		for row := range strings.Lines(hunks) {
			switch row[0] {
			case '@':
				start, count := 0, 1
				_, _ = fmt.Sscanf(row, "@@ -%d,%d", &start, &count)
				start -= min(count, 1)
				got.WriteString(strings.Join(old[at:start], ""))
				at = start
			case ' ', '-':
				if old[at] != row[1:] {
					t.Fatalf("line %d is %q, but the hunk has %q", at+1, old[at], row)
				}
				at++
			}
			if row[0] == ' ' || row[0] == '+' {
				got.WriteString(row[1:])
			}
		}
		if got.String()+strings.Join(old[at:], "") != after {
			t.Fatalf("these hunks give another text:\n%s", hunks)
		}
	})
}
