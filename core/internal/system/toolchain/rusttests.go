package toolchain

import (
	"path"
	"regexp"
	"strings"
)

// CanHoldInlineTests reports whether a source file is of a kind that keeps tests
// beside the code, where [OriginalInlineTests] can tell them apart.
func CanHoldInlineTests(file string) bool { return path.Ext(file) == ".rs" }

// OriginalInlineTests returns a Rust file's new code with the tests that it
// had before. It returns now itself if none of those has changed.
func OriginalInlineTests(before, now string) string {
	current := testItems(now)
	for _, original := range testItems(before) {
		replaced := false
		for _, item := range current {
			if item.name == original.name {
				now, replaced = strings.Replace(now, item.text, original.text, 1), true
			}
		}
		if !replaced {
			now += "\n" + original.text + "\n"
		}
	}
	return now
}

// A testItem is a top-level module or function under #[cfg(test)] or #[test], from
// that attribute to its closing brace.
type testItem struct{ name, text string }

func testItems(source string) (items []testItem) {
	const (
		marker     = `#\[(?:cfg\((?:all\()?|\w+::)?test\b.*?\]`
		attributes = `(?:(?:#\[.*?\]|//.*)\s*)*`
		item       = `(?:pub(?:\(\w+\))?\s+)?(?:async\s+)?(?:mod|fn)\s+(\w+)[^;{]*\{`
	)
	opening := regexp.MustCompile(`\A` + marker + `\s*` + attributes + item)
	depth, start, name := 0, 0, ""
	for _, at := range rustPunctuation(source) {
		switch source[at] {
		case '#':
			if depth == 0 && name == "" {
				if match := opening.FindStringSubmatch(source[at:]); match != nil {
					start, name = at, match[1]
				}
			}
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 && name != "" {
				items = append(items, testItem{name, source[start : at+1]})
				name = ""
			}
		}
	}
	return items
}

// rustPunctuation returns the offset of each brace and # that is outside comments and literals.
func rustPunctuation(source string) (offsets []int) {
	const (
		comment   = `//.*|/\*(?s:.*?)\*/`
		literal   = `"(?s:\\.|[^"\\])*"|'(?:\\.[^']*|[^'\\])'`
		rawString = `\b[bc]?r(#*)"` // only its start, as its end must repeat the # signs
	)
	token := regexp.MustCompile(rawString + "|" + comment + "|" + literal + "|[{}#]")
	for at := 0; ; {
		match := token.FindStringSubmatchIndex(source[at:])
		if match == nil {
			return offsets
		}
		start, end := at+match[0], at+match[1]
		if isRaw := match[2] >= 0; isRaw {
			closing := `"` + source[at+match[2]:at+match[3]]
			content, _, closed := strings.Cut(source[end:], closing)
			if !closed {
				return offsets
			}
			end += len(content) + len(closing)
		} else if end-start == 1 {
			offsets = append(offsets, start)
		}
		at = end
	}
}
