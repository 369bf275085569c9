// Package outputschema holds a task's final answer to a JSON Schema. It asks nothing
// of the provider, so it works with any model.
package outputschema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// A Schema is what an answer has to fit.
type Schema struct {
	text     string
	resolved *jsonschema.Resolved
}

// drafts are the values of "$schema" that the validator takes.
var drafts = []string{
	"", "http://json-schema.org/draft-07/schema#", "https://json-schema.org/draft-07/schema#",
	"https://json-schema.org/draft/2020-12/schema",
}

// Parse reads a schema. It fetches nothing, so one that refers to another
// document is an error.
func Parse(data []byte) (*Schema, error) {
	var object map[string]any
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, &object)); ok {
		return nil, fmt.Errorf("it is not JSON at line %d: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), syntax)
	} else if object == nil {
		return nil, errors.New("it is not a JSON object")
	}
	var schema jsonschema.Schema
	err := json.Unmarshal(data, &schema)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fmt.Errorf("%q cannot be a JSON %s", wrong.Field[strings.LastIndex(wrong.Field, ".")+1:], wrong.Value)
	} else if err != nil {
		return nil, err
	}
	if !slices.Contains(drafts, schema.Schema) {
		return nil, fmt.Errorf(`"$schema" is %.80q: remove it, or use draft-07 or 2020-12`, schema.Schema)
	}
	resolved, err := schema.Resolve(&jsonschema.ResolveOptions{Loader: func(*url.URL) (*jsonschema.Schema, error) {
		return nil, errors.New(`other documents are not fetched: copy it into "$defs"`)
	}})
	if err != nil {
		return nil, err
	}
	if err := lint(object); err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err = json.Compact(&text, data)
	return &Schema{text.String(), resolved}, err
}

// check says why text is not an answer.
func (s *Schema) check(text string) error {
	var value any
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		return fmt.Errorf("it is not JSON (%w)", err)
	}
	if err := s.resolved.Validate(value); err != nil {
		return fmt.Errorf("it does not fit the schema (%.500s)", err.Error())
	}
	return nil
}

// unfence returns the answer that text holds in a code fence, if it holds that
// and nothing else.
func (s *Schema) unfence(text string) (string, bool) {
	inside, opened := strings.CutPrefix(strings.TrimSpace(text), "```")
	inside, closed := strings.CutSuffix(inside, "```")
	inside = strings.Trim(inside, "`")
	if len(inside) >= 4 && strings.EqualFold(inside[:4], "json") {
		inside = inside[4:]
	}
	return strings.TrimSpace(inside), opened && closed && s.check(inside) == nil
}
