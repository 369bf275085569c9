// Package notebook reads a Jupyter notebook as cells, and changes a cell's source
// without touching any other byte of the file.
package notebook

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	quick "github.com/segmentio/encoding/json"
)

// Is reports whether a path names a notebook.
func Is(path string) bool { return strings.EqualFold(filepath.Ext(path), ".ipynb") }

// A Cell is one cell of a notebook.
type Cell struct {
	Type    string   `json:"cell_type"`
	Source  Text     `json:"source"`
	Outputs []output `json:"outputs"`

	// source is where the notebook has Source.
	source value
}

// Text is stored as one string or as a list of lines.
type Text string

// UnmarshalJSON implements [json.Unmarshaler].
func (t *Text) UnmarshalJSON(data []byte) error {
	var lines []string
	if json.Unmarshal(data, &lines) != nil {
		return json.Unmarshal(data, (*string)(t))
	}
	*t = Text(strings.Join(lines, ""))
	return nil
}

// A value is a piece of JSON, with its offset in the file and its key in an object.
type value struct {
	key, json string
	offset    int
}

// children returns the members of an object or the elements of an array.
func (v value) children() (children []value) {
	var key string
	var start int
	var inObject bool
	for token := quick.NewTokenizer([]byte(v.json)); token.Next(); { // Parse has checked the syntax
		end := len(v.json) - token.Remaining()
		switch {
		case token.Depth == 0:
			inObject = token.Delim == '{'
		case token.Depth > 1 || token.Delim == ',' || token.Delim == ':':
		case token.IsKey && inObject:
			key = string(token.String())
		case token.Delim == '{' || token.Delim == '[':
			start = end - 1
		default:
			if token.Delim == 0 {
				start = end - len(token.Value)
			}
			children = append(children, value{key, v.json[start:end], v.offset + start})
		}
	}
	return children
}

// member returns the last member with a key, which is the one that readers use.
func (v value) member(key string) (value, bool) {
	for _, child := range slices.Backward(v.children()) {
		if child.key == key {
			return child, true
		}
	}
	return value{}, false
}

var errFormat = errors.New("it is not a notebook of format 4")

// Parse returns the cells of a notebook.
func Parse(file string) (cells []Cell, err error) {
	if data := []byte(file); !json.Valid(data) {
		return nil, json.Unmarshal(data, new(json.RawMessage)) // which says why
	}
	list, ok := value{json: file}.member("cells")
	if !ok {
		return nil, errFormat
	}
	for _, element := range list.children() {
		var cell Cell
		if cell.source, ok = element.member("source"); !ok || quick.Unmarshal([]byte(element.json), &cell) != nil {
			return nil, errFormat
		}
		cells = append(cells, cell)
	}
	return cells, nil
}

// SetSource returns the file that the cell was parsed from, with a new source for
// the cell in the layout of the old one. Earlier cells keep their places.
func (c Cell) SetSource(file, source string) string {
	return file[:c.source.offset] + c.encode(source) + file[c.source.offset+len(c.source.json):]
}

func (c Cell) encode(source string) string {
	old := c.source.json
	if !strings.HasPrefix(old, "[") {
		return quote(source)
	}
	// A line that stays keeps its own escapes.
	spelling := map[string]string{}
	for _, element := range c.source.children() {
		var line string
		if json.Unmarshal([]byte(element.json), &line) == nil {
			spelling[line] = element.json
		}
	}
	var lines []string
	for line := range strings.Lines(source) {
		if spelling[line] == "" {
			spelling[line] = quote(line)
		}
		lines = append(lines, spelling[line])
	}
	if len(lines) == 0 {
		return "[]"
	}
	const space = " \t\r\n"
	inner := old[1 : len(old)-1]
	before := inner[:len(inner)-len(strings.TrimLeft(inner, space))]
	after := inner[len(strings.TrimRight(inner, space)):]
	return "[" + before + strings.Join(lines, ","+before) + after + "]"
}

// quote encodes a string as Jupyter does, which leaves <, > and & alone.
func quote(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSuffix(out.String(), "\n")
}
