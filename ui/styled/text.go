// Package styled holds lines of styled text that are safe to draw.
//
// The only way into a [Line] replaces whatever could command a terminal with
// visible marks, and nothing is ever read as markup.
package styled

import (
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/vtcode-go/vtcode/ui/theme"
)

const (
	tabStop = 4
	// maxCluster is longer than any real grapheme, in bytes. A taller pile of
	// combining marks would spill over its neighbours.
	maxCluster = 48
)

// Text returns s as a line. Tabs become spaces. Control characters, line
// breaks included, invalid bytes and characters of no width become marks.
func Text(s string, style theme.Style) Line {
	if s == "" {
		return nil
	}
	return Line{{text: clean(s, unicode.IsControl), style: style}}
}

// Exact is [Text] for what the user is asked to vouch for. It also marks the
// invisible characters that hide inside a grapheme or pass for a space.
func Exact(s string, style theme.Style) Line {
	return Line{{text: clean(s, invisible), style: style}}
}

func invisible(r rune) bool {
	return !unicode.IsPrint(r) || unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

func clean(s string, unsafe func(rune) bool) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) {
		return s
	}
	var out strings.Builder
	for column := 0; s != ""; {
		cluster, width := first(s)
		switch {
		case cluster == "\t":
			width = tabStop - column%tabStop
			out.WriteString(strings.Repeat(" ", width))
		case width > 0 && len(cluster) <= maxCluster && utf8.ValidString(cluster) && !strings.ContainsFunc(cluster, unsafe):
			out.WriteString(cluster)
		default:
			width = spell(&out, cluster)
		}
		s, column = s[len(cluster):], column+width
	}
	return out.String()
}

// spell writes a grapheme in harmless characters, and returns their width.
func spell(out *strings.Builder, cluster string) (width int) {
	for cluster != "" {
		r, size := utf8.DecodeRuneInString(cluster)
		var mark string
		switch {
		case r < ' ':
			mark = string('␀' + r)
		case r <= '~':
			mark = string(r)
		case size == 1:
			mark = fmt.Sprintf("<%02X>", cluster[0])
		default:
			mark = fmt.Sprintf("<U+%04X>", r)
		}
		out.WriteString(mark)
		cluster, width = cluster[size:], width+utf8.RuneCountInString(mark)
	}
	return width
}

// first returns the first grapheme of s, which is not empty, and its width.
func first(s string) (cluster string, width int) {
	if ' ' <= s[0] && s[0] <= '~' && (len(s) == 1 || s[1] < utf8.RuneSelf) {
		return s[:1], 1
	}
	cluster, _, width, _ = uniseg.FirstGraphemeClusterInString(s, -1)
	return cluster, width
}

// Clip returns the longest start of s that has at most n bytes and does not
// end inside a character.
func Clip(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for end := n; end > max(n-utf8.UTFMax, 0); end-- {
		if utf8.RuneStart(s[end]) {
			return s[:end]
		}
	}
	return s[:n]
}

// Summary returns the start of s as one line, at a cost that does not depend
// on the size of s.
func Summary(s string, style theme.Style) Line {
	s = strings.TrimSpace(s)
	start, _, _ := strings.Cut(Clip(s, 1024), "\n")
	if len(start) < len(s) {
		start = strings.TrimSpace(start) + " …"
	}
	return Text(start, style)
}

// Count returns a phrase such as "1 line" or "2 lines".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Duration returns a time such as "0.4s", "12s" or "3m 05s".
func Duration(d time.Duration) string {
	seconds := int(d / time.Second)
	switch {
	case d < time.Second:
		return fmt.Sprintf("%.1fs", max(d.Seconds(), 0.1))
	case d < time.Minute:
		return fmt.Sprintf("%ds", seconds)
	case d < time.Hour:
		return fmt.Sprintf("%dm %02ds", seconds/60, seconds%60)
	}
	return fmt.Sprintf("%dh %02dm", seconds/3600, seconds/60%60)
}

// Quantity returns a count in at most four figures, such as "950", "12.5K" or "1M".
func Quantity(n int64) string { return scaled(n, "", "K", "M", "B") }

// Size returns a number of bytes likewise, such as "12.5 KB".
func Size(n int64) string { return scaled(n, " B", " KB", " MB", " GB") }

// scaled takes a unit for each power of 1000.
func scaled(n int64, units ...string) string {
	value := float64(n)
	for value >= 999.5 && len(units) > 1 {
		value, units = value/1000, units[1:]
	}
	return fmt.Sprintf("%.3g%s", value, units[0])
}
