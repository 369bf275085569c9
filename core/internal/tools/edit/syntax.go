package edit

import (
	"encoding/json"
	"errors"
	"fmt"
	goparser "go/parser"
	"go/token"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// maxParsed is the size past which parsing would cost more than the edit.
const maxParsed = 2 << 20

// brokenSyntax returns the first syntax error of a file that had none before.
func brokenSyntax(path string, before, after state) error {
	if !before.exists || !after.exists || max(len(before.data), len(after.data)) > maxParsed {
		return nil
	}
	if err := syntaxError(path, after.data); err != nil && syntaxError(path, before.data) == nil {
		return err
	}
	return nil
}

func syntaxError(path, data string) error {
	_, text, _ := decode(data)
	switch filepath.Ext(path) {
	case ".go":
		_, err := goparser.ParseFile(token.NewFileSet(), filepath.Base(path), text, goparser.SkipObjectResolution)
		return err
	case ".json":
		err := json.Unmarshal([]byte(text), new(json.RawMessage))
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return fmt.Errorf("line %d: %w", 1+strings.Count(text[:max(syntax.Offset-1, 0)], "\n"), err)
		}
		return err
	case ".toml":
		err := toml.Unmarshal([]byte(text), new(map[string]any))
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := syntax.Position()
			return fmt.Errorf("line %d: %w", line, err)
		}
		return err
	}
	return nil
}
