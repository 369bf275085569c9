package config

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// maxEntries bounds a file's keys and tables, since the TOML library takes
// quadratic time in them.
const maxEntries = 20_000

// parseFile returns the root table of the TOML text from the file at path.
func parseFile(path string, text []byte) (map[string]any, error) {
	if bytes.Count(text, []byte("="))+bytes.Count(text, []byte("[")) > maxEntries {
		return nil, fmt.Errorf("%s has over %d keys and tables: shorten or remove it", path, maxEntries)
	}
	table := map[string]any{}
	err := toml.Unmarshal(text, &table)
	if err == nil {
		return table, nil
	}
	problem := strings.TrimPrefix(err.Error(), "toml: ")
	if at, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := at.Position()
		path += fmt.Sprintf(": line %d", line)
		// The library would name only the first byte of a curly quote or a no-break space.
		there := bytes.SplitN(text, []byte("\n"), line+1)[line-1][column-1:]
		if r, size := utf8.DecodeRune(there); size > 1 {
			problem = fmt.Sprintf("%#U cannot stand here; retype it as plain ASCII", r)
		}
	}
	return nil, fmt.Errorf("%s: bad TOML: %s", path, shorten(escape(problem)))
}

// parsePath splits a dotted key.
func parsePath(name string) ([]string, error) {
	var p unstable.Parser
	p.Reset([]byte("[" + name + "]"))
	if p.NextExpression() && p.Expression().Kind == unstable.Table && !strings.ContainsAny(name, "\r\n") {
		return keyOf(p.Expression()), nil
	}
	return nil, fmt.Errorf("%s is not a key: write one like agent.provider", shorten(quote(name)))
}

func keyOf(n *unstable.Node) (path []string) {
	for parts := n.Key(); parts.Next(); {
		path = append(path, string(parts.Node().Data))
	}
	return path
}

// parse reads a value as typed on a command line: TOML, or else a bare string.
// For a key that takes a string, 4.1 and true are strings too.
func (k *Key) parse(text string) any {
	if k.Kind == Boolean {
		text = strings.ToLower(text)
	}
	if k.Kind == String && !strings.HasPrefix(text, `"`) && !strings.HasPrefix(text, "'") {
		return text
	}
	if table, err := parseFile("", []byte("v = "+text)); err == nil && len(table) == 1 {
		return table["v"]
	}
	return text
}

// format returns the key's value v as one line of TOML, safe for a terminal.
func (k *Key) format(v reflect.Value) string {
	var parts []string
	v = reflect.Indirect(v)
	switch k.Kind {
	case String:
		return quote(v.String())
	case Number:
		return formatNumber(v.Float())
	case Integer, Boolean:
		return fmt.Sprint(v)
	case List:
		for _, item := range v.Seq2() {
			parts = append(parts, k.Elem.format(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	for _, s := range k.leaves(nil, v) {
		if !s.unset() {
			parts = append(parts, s.String())
		}
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// leaves returns the settings in v, which is the value of the key at path.
func (k *Key) leaves(path []string, v reflect.Value) (all []setting) {
	var names []string
	switch k.Kind {
	case Table:
		for _, field := range k.Fields {
			names = append(names, field.Name)
		}
	case Map:
		for name := range v.Seq() {
			names = append(names, name.String())
		}
		slices.Sort(names)
	default:
		return []setting{{path, k, v}}
	}
	for _, name := range names {
		all = append(all, k.find(name).leaves(append(slices.Clip(path), name), k.get(v, []string{name}))...)
	}
	return all
}

// unset is never true of a map's entry, where an empty value is still a value.
func (s setting) unset() bool { return s.key.Default == "" && s.value.IsZero() && !s.key.entry }

func (s setting) String() string { return formatPath(s.path) + " = " + s.key.format(s.value) }

func formatPath(path []string) string {
	parts := slices.Clone(path)
	for i, part := range parts {
		if part == "" || strings.Trim(part, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") != "" {
			parts[i] = quote(part)
		}
	}
	return strings.Join(parts, ".")
}

func formatNumber(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }

// quote returns a TOML string. Unlike the TOML library it escapes everything
// invisible, since the user approves a repository's settings by reading them.
func quote(text string) string {
	return `"` + escape(strings.ReplaceAll(strings.ReplaceAll(text, `\`, `\\`), `"`, `\"`)) + `"`
}

func escape(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case unicode.IsPrint(r):
			b.WriteRune(r)
		case r <= 0xFFFF:
			fmt.Fprintf(&b, `\u%04X`, r)
		default:
			fmt.Fprintf(&b, `\U%08X`, r)
		}
	}
	return b.String()
}

// shorten keeps a quotation in a message to about a line.
func shorten(text string) string {
	if short := fmt.Sprintf("%.100s", text); short != text {
		return short + "..."
	}
	return text
}
