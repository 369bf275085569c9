package config

import (
	"slices"

	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
)

// Loosens reports whether, as a workspace's file, the text after would lift a rule,
// limit or hook of the text before. What it adds cannot: that either tightens, or
// waits for approval. A text that cannot be read loosens.
func Loosens(before, after string) bool {
	old, err := workspaceSettings(before)
	if err != nil {
		return true
	}
	changed, err := workspaceSettings(after)
	if err != nil {
		return true
	}
	return slices.ContainsFunc(old, func(s setting) bool {
		i := slices.IndexFunc(changed, func(c setting) bool { return slices.Equal(c.path, s.path) })
		switch rule := s.key.Workspace; {
		case rule == Tighten || rule == Lower:
			return i < 0 || s.key.looseness(changed[i].value) > s.key.looseness(s.value)
		case rule == Free && s.key.Adds || s.path[0] == "hooks":
			return i < 0 || slices.ContainsFunc(s.lines(), func(line string) bool { return !slices.Contains(changed[i].lines(), line) })
		}
		return false
	})
}

func workspaceSettings(text string) ([]setting, error) {
	table, err := parseFile(fileName, smallfile.Text([]byte(text)))
	if err != nil {
		return nil, err
	}
	d := decoder{workspace: true}
	return d.settings(schema(), nil, table)
}
