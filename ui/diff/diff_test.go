package diff

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"
)

func shown(f Format, unified string, width int) string {
	var rows []string
	for _, block := range f.Blocks("a.go", unified) {
		for _, row := range block.Rows(width) {
			rows = append(rows, strings.TrimRight(row.String(), " "))
		}
	}
	return strings.Join(rows, "\n")
}

func TestDiffIsLaidOutForTheWidth(t *testing.T) {
	const edit = "@@ -9,2 +9,3 @@ func f()\n a\n-b\n+c\n+d\n"
	const inline = "    9   a\n   10 - b\n   10 + c\n   11 + d"
	gap := strings.Repeat(" ", 22)
	for _, c := range []struct {
		format        Format
		width         int
		unified, want string
	}{
		{Format{}, 80, edit, inline},
		{Format{}, 28, edit, inline},
		{Format{}, 27, edit, "    a\n  - b\n  + c\n  + d"},
		{Format{SideBySide: true}, 61, edit, inline},
		{Format{SideBySide: true}, 62, edit, "    9   a" + gap + "│  9   a\n   10 - b" + gap + "│ 10 + c\n         " + gap + "│ 11 + d"},
		{Format{}, 80, "@@ -1 +0,0 @@\n--- sql\n--- a/next\n@@ -5 +4 @@\n x\n", "   1 - -- sql\n  --- a/next\n   ⋮\n   4   x"},
		{Format{}, 80, "@@ -1,2 +1,2 @@\n a\r\n-b\r\n+b\n", "   1   a\n   2 - b␍\n   2 + b"},
	} {
		if got := shown(c.format, c.unified, c.width); got != c.want {
			t.Errorf("%+v at %d gave\n%s\nwant\n%s", c.format, c.width, got, c.want)
		}
	}
}

func TestFewBlocksInARowAreEmpty(t *testing.T) {
	for _, n := range []int{maxBeside, maxBeside + 1} {
		unified := fmt.Sprintf("@@ -1,%d +1,%[1]d @@\n", n) + strings.Repeat("-old\n", n) + strings.Repeat("+new\n", n)
		text := shown(Format{SideBySide: true}, unified, 80)
		empty := 2*n - strings.Count(text, "\n") - 1
		if empty > maxBeside || strings.Count(text, "old") != n || strings.Count(text, "new") != n {
			t.Errorf("%d replaced lines leave %d blocks empty, or are not each shown once", n, empty)
		}
	}
}

func TestChangedSpansAreWholeWords(t *testing.T) {
	for _, c := range [][3]string{
		{"return a + b", "return a - b", "+"},
		{"call(count, 1)", "call(coast, 1)", "count"},
		{"f(a, b)", "f(a)", ", b"},
		{"x = 世界", "x = 世畀", "世界"},
		{"    nothing alike", "    entirely other", ""},
	} {
		if from, to := changed(c[0], c[1]); c[0][from:to] != c[2] {
			t.Errorf("%q against %q marks %q", c[0], c[1], c[0][from:to])
		}
	}
}

func FuzzAnyTextIsLaidOutWithinTheWidth(f *testing.F) {
	f.Add("@@ -1,2 +1,2 @@\n a\n-é界\n\\ No newline\n+è界\n", uint8(40), true)
	f.Fuzz(func(t *testing.T, unified string, extra uint8, sideBySide bool) {
		width := 30 + int(extra)
		for _, block := range (&Format{SideBySide: sideBySide, Exact: true}).Blocks("a.go", unified) {
			for _, row := range block.Rows(width) {
				if row.Width() > width || !utf8.ValidString(row.String()) {
					t.Fatalf("%q does not fit in %d", row, width)
				}
			}
		}
	})
}
