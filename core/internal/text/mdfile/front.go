package mdfile

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/vtcode-go/vtcode/core/internal/text/plain"
)

const maxFrontMatter = 64 << 10

// Front is a file's front matter. It finds a key in any letter case, and with or
// without its hyphens and underscores.
type Front struct {
	fields map[string]*field
}

type field struct {
	name  string // as written
	value *yaml.Node
	read  bool
}

// Split separates the front matter, if there is any, from the body.
func Split(text string) (front Front, body string, err error) {
	start, end := -1, 0
	for line := range strings.Lines(text) {
		switch mark := strings.TrimRightFunc(line, unicode.IsSpace); {
		case end > maxFrontMatter:
			return front, "", fmt.Errorf("its front matter is over %d KiB", maxFrontMatter>>10)
		case mark == "---" && start >= 0:
			front, err = parseFront(text[start:end])
			return front, text[end+len(line):], err
		case mark == "---":
			start = end + len(line)
		case mark != "" && start < 0:
			return front, text, nil
		}
		end += len(line)
	}
	if start >= 0 {
		return front, "", errors.New(`its front matter has no closing "---"`)
	}
	return front, text, nil
}

// parseFront reads YAML, and failing that each key by itself. People write
// values that other programs accept and YAML does not, such as "description: Use
// when: ...", "argument-hint: [a] [b]" and "paths: **/*.go". Those are taken as text.
func parseFront(text string) (Front, error) {
	f := Front{map[string]*field{}}
	whole := f.add(text)
	if whole == nil {
		return f, nil
	}
	for _, entry := range entries(text) {
		if f.add(entry) == nil {
			continue
		}
		key, value, _ := strings.Cut(entry, ":")
		if !isKey(key) || strings.Count(value, "[") > strings.Count(value, "]") && strings.HasPrefix(strings.TrimSpace(value), "[") {
			return f, fmt.Errorf("its front matter is not valid: %s", plain.Line(whole.Error()))
		}
		f.Set(key, plainValue(value)...)
	}
	return f, nil
}

func (f Front) add(text string) error {
	var values map[string]yaml.Node
	if err := yaml.Unmarshal([]byte(text), &values); err != nil {
		return err
	}
	for key, value := range values {
		f.fields[normal(key)] = &field{name: key, value: &value}
	}
	return nil
}

// entries splits front matter before each line that starts with a key.
func entries(text string) (all []string) {
	start, end := 0, 0
	for line := range strings.Lines(text) {
		if key, _, ok := strings.Cut(line, ":"); ok && isKey(key) && end > start {
			all, start = append(all, text[start:end]), end
		}
		end += len(line)
	}
	return append(all, text[start:])
}

func isKey(text string) bool {
	return text != "" && text[0] != '-' && !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_'
	})
}

// plainValue reads a value that is not YAML as a list of lines, or else as one text.
func plainValue(value string) (items []string) {
	first, rest, _ := strings.Cut(value, "\n")
	if strings.TrimSpace(first) != "" || !strings.HasPrefix(strings.TrimSpace(rest), "- ") {
		return []string{strings.TrimSpace(value)}
	}
	for line := range strings.Lines(rest) {
		if item, ok := strings.CutPrefix(strings.TrimSpace(line), "- "); ok {
			items = append(items, strings.TrimSpace(item))
		}
	}
	return items
}

func normal(key string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(key, "-", ""), "_", ""))
}

// Set gives a key a list of texts.
func (f *Front) Set(key string, items ...string) {
	list := &yaml.Node{Kind: yaml.SequenceNode}
	for _, item := range items {
		list.Content = append(list.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: item})
	}
	if f.fields == nil {
		f.fields = map[string]*field{}
	}
	f.fields[normal(key)] = &field{name: key, value: list}
}

// Texts returns a key's value, or the items of its list. It is nil only if the
// key is missing or has no value.
func (f Front) Texts(key string) []string {
	found := f.fields[normal(key)]
	if found == nil {
		return nil
	}
	value := found.value
	if value.Alias != nil {
		value = value.Alias
	}
	found.read = value.Kind != yaml.MappingNode
	switch {
	case value.Tag == "!!null":
		return nil
	case value.Kind == yaml.ScalarNode:
		return []string{value.Value}
	}
	texts := []string{}
	for _, item := range value.Content {
		if value.Kind == yaml.SequenceNode && item.Kind == yaml.ScalarNode {
			texts = append(texts, item.Value)
		}
	}
	return texts
}

// Line returns a key's value as one line.
func (f Front) Line(key string) string {
	return plain.Line(strings.Join(f.Texts(key), " "))
}

// Flag returns a key's value as a switch, or otherwise if it is not one.
func (f Front) Flag(key string, otherwise bool) bool {
	switch word := strings.ToLower(f.Line(key)); word {
	case "yes", "on":
		return true
	case "no", "off":
		return false
	default:
		if on, err := strconv.ParseBool(word); err == nil {
			return on
		}
	}
	return otherwise
}

// List is [Front.Texts], with each text split at those of the separators that
// are not in brackets or braces.
func (f Front) List(key, separators string) []string {
	texts := f.Texts(key)
	if texts == nil {
		return nil
	}
	items := []string{}
	for _, text := range texts {
		if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
			text = text[1 : len(text)-1]
		}
		for _, item := range splitOutsideBrackets(text, separators) {
			item = strings.Trim(item, " \t\n\"'“”")
			if item != "" {
				items = append(items, item)
			}
		}
	}
	return items
}

func splitOutsideBrackets(text, separators string) (items []string) {
	start, depth := 0, 0
	for i, r := range text {
		switch {
		case r == '(' || r == '{':
			depth++
		case r == ')' || r == '}':
			depth--
		case depth <= 0 && strings.ContainsRune(separators, r):
			items, start = append(items, text[start:i]), i+1
		}
	}
	return append(items, text[start:])
}

// Ignore keeps a key out of [Front.Unread].
func (f Front) Ignore(key string) {
	if found := f.fields[normal(key)]; found != nil {
		found.read = true
	}
}

// Unread returns the keys, as written, that no method has been asked for.
func (f Front) Unread() (keys []string) {
	for _, key := range slices.Sorted(maps.Keys(f.fields)) {
		if found := f.fields[key]; !found.read {
			keys = append(keys, found.name)
		}
	}
	return keys
}
