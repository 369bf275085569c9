// Package dotenv reads .env files.
package dotenv

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// An Assignment is one NAME=VALUE of a .env file.
type Assignment struct {
	Name, Value string
}

// IsTemplate reports whether a file's name says that it holds only examples.
func IsTemplate(name string) bool {
	return slices.Contains([]string{".example", ".sample", ".template", ".dist"}, strings.ToLower(filepath.Ext(name)))
}

// Parse returns a file's assignments and the numbers of its bad lines.
// Values are literal. The usual library will not do: it expands $ inside a key,
// and gives up on the whole file at one bad line.
func Parse(text string) (assignments []Assignment, bad []int) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	for number := 1; text != ""; number++ {
		line, rest, _ := strings.Cut(text, "\n")
		name, _, isPair := strings.Cut(line, "=")
		name = strings.TrimSpace(name)
		if after, ok := strings.CutPrefix(name, "export"); ok && strings.TrimLeft(after, " \t") != after {
			name = strings.TrimSpace(after)
		}
		if isPair && isName(name) {
			if value, after, ok := cutValue(text[strings.IndexByte(text, '=')+1:]); ok {
				assignments = append(assignments, Assignment{name, strings.TrimSpace(value)})
				number += strings.Count(value, "\n")
				text = after
				continue
			}
		}
		if !isBlank(line) {
			bad = append(bad, number)
		}
		text = rest
	}
	return assignments, bad
}

// cutValue returns the value that text starts with, and the lines after it. A
// quoted value may span lines.
func cutValue(text string) (value, rest string, ok bool) {
	quoted := strings.TrimLeft(text, " \t")
	if quoted == "" || !strings.ContainsAny(quoted[:1], "\"'`") {
		value, rest, _ = strings.Cut(text, "\n")
		value, _, _ = strings.Cut(value, " #")
		value, _, _ = strings.Cut(value, "\t#")
		return value, rest, true
	}
	for i := 1; i < len(quoted); i++ {
		switch {
		case quoted[i] == quoted[0]:
			tail, rest, _ := strings.Cut(quoted[i+1:], "\n")
			return quoted[1:i], rest, isBlank(tail)
		case quoted[i] == '\\' && quoted[0] == '"':
			i++
		}
	}
	return "", "", false
}

func isBlank(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#'
}

func isName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_.-", r)
	})
}
