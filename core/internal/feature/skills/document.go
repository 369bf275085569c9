package skills

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/vtcode-go/vtcode/core/internal/text/mdfile"
	"github.com/vtcode-go/vtcode/core/internal/text/plain"
)

// A document is a definition: its front matter and its text.
type document struct {
	mdfile.Front
	name, description, body string
}

// parse reads a document. With no description, its first line serves as one.
func parse(path string, data []byte) (doc document, err error) {
	text, _, err := mdfile.Text(data)
	if err != nil {
		return doc, err
	}
	split := mdfile.Split
	if isTOML(path) {
		split = splitCodexAgent
	}
	if doc.Front, doc.body, err = split(text); err != nil {
		return doc, err
	}
	doc.name, doc.description = doc.Line("name"), doc.Line("description")
	doc.body = cmp.Or(strings.TrimSpace(doc.body), doc.description)
	if doc.body == "" {
		return doc, errors.New("it is empty")
	}
	first, _, _ := strings.Cut(doc.body, "\n")
	doc.description = plain.Line(cmp.Or(doc.description, strings.TrimLeft(first, "# ")) + " " + doc.Line("when_to_use"))
	for _, key := range []string{"license", "compatibility", "metadata"} { // which are for people to read
		doc.Ignore(key)
	}
	return doc, nil
}

// splitCodexAgent reads an agent that Codex keeps as TOML.
func splitCodexAgent(text string) (front mdfile.Front, body string, err error) {
	var table map[string]any
	if err := toml.Unmarshal([]byte(text), &table); err != nil {
		return front, "", fmt.Errorf("it is not valid TOML: %s", plain.Line(err.Error()))
	}
	for key, value := range table {
		if text, _ := value.(string); key == "developer_instructions" {
			body = text
		} else {
			front.Set(key, text)
		}
	}
	return front, body, nil
}
