package skills

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
)

const maxFrontMatter = 64 << 10

// A document is a Markdown file, with the keys that are used of its front matter.
type document struct {
	Name        string `yaml:"name"`
	Description string `yaml:"description"`
	Hint        list   `yaml:"argument-hint"`
	UserOnly    flag   `yaml:"disable-model-invocation"`
	Model       string `yaml:"model"`
	Tools       list   `yaml:"tools"`
	body        string
}

// parse reads a document. With no description, its first line serves as one.
func parse(data []byte) (doc document, err error) {
	data = smallfile.Text(data)
	if textfile.Binary(data) {
		return doc, errors.New("it is not text")
	}
	text := strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n")
	front, body, err := split(textfile.Valid(text))
	if err != nil {
		return doc, err
	}
	if err := yaml.Unmarshal([]byte(front), &doc); err != nil {
		if doc = (document{}); yaml.Unmarshal([]byte(quoteProse(front)), &doc) != nil {
			return doc, fmt.Errorf("its front matter is not valid: %s", oneLine(err.Error()))
		}
	}
	doc.body = cmp.Or(strings.TrimSpace(body), strings.TrimSpace(doc.Description))
	if doc.body == "" {
		return doc, errors.New("it is empty")
	}
	first, _, _ := strings.Cut(doc.body, "\n")
	doc.Description = oneLine(cmp.Or(doc.Description, strings.TrimLeft(first, "# ")))
	return doc, nil
}

// split separates the front matter from the body. The front matter keeps its
// opening line, so that the line numbers in errors are the file's.
func split(text string) (front, body string, err error) {
	end, open := 0, false
	for line := range strings.Lines(text) {
		switch mark := strings.TrimRightFunc(line, unicode.IsSpace); {
		case end > maxFrontMatter:
			return "", "", fmt.Errorf("its front matter is over %d KiB", maxFrontMatter>>10)
		case mark == "---" && open:
			return text[:end], text[end+len(line):], nil
		case mark == "---":
			open = true
		case mark != "" && !open:
			return "", text, nil
		}
		end += len(line)
	}
	if open {
		return "", "", errors.New(`its front matter has no closing "---"`)
	}
	return "", text, nil
}

// quoteProse quotes the values that people write as prose and other programs
// accept, though YAML does not: "description: Use when: ..." and
// "argument-hint: [file] [line]".
func quoteProse(front string) string {
	lines := strings.Split(front, "\n")
	for i, line := range lines {
		key, value, _ := strings.Cut(line, ": ")
		if (key == "description" || key == "argument-hint") && yaml.Unmarshal([]byte(line), new(document)) != nil {
			lines[i] = key + ": " + strconv.Quote(strings.TrimSpace(value))
		}
	}
	return strings.Join(lines, "\n")
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// A flag is a boolean that may be written in quotes.
type flag bool

// UnmarshalYAML implements [yaml.Unmarshaler].
func (f *flag) UnmarshalYAML(node *yaml.Node) error {
	node.Style, node.Tag = 0, ""
	return node.Decode((*bool)(f))
}

// A list is a value that may be written as a sequence or as one string.
type list []string

// UnmarshalYAML implements [yaml.Unmarshaler].
func (l *list) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*l = list{node.Value}
		return nil
	}
	return node.Decode((*[]string)(l))
}

// words splits the items at commas and spaces.
func (l list) words() []string {
	return strings.FieldsFunc(strings.Join(l, ","), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// usage joins the items.
func (l list) usage() string { return oneLine(strings.Join(l, " ")) }
