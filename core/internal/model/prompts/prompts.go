// Package prompts holds what vtcode says to a model: the system prompt, the tool
// descriptions and the notices. They sit in text files so that they can be read
// and tuned together.
package prompts

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"github.com/vtcode-go/vtcode/core/event"
)

// Each file is a list of sections, each under a line "-- name --". A name is
// used once among them all.
//
//go:embed *.txt
var files embed.FS

var sections = sync.OnceValue(func() map[string]string {
	found := map[string]string{}
	entries, _ := files.ReadDir(".") // what is embedded can be read
	for _, entry := range entries {
		data, _ := files.ReadFile(entry.Name())
		for _, part := range strings.Split("\n"+string(data), "\n-- ")[1:] {
			name, text, _ := strings.Cut(part, " --\n")
			found[name] = strings.TrimSpace(text)
		}
	}
	return found
})

// Text returns a section, with args in place of its verbs.
func Text(name string, args ...any) string { return fmt.Sprintf(section(name), args...) }

// Tool returns the description and schema of a built-in tool.
func Tool(name string) event.ToolSpec {
	var schema bytes.Buffer
	if err := json.Compact(&schema, []byte(section(name+".schema"))); err != nil {
		panic(fmt.Sprintf("words: schema of %s: %v", name, err))
	}
	return event.ToolSpec{Name: name, Description: section(name), Schema: schema.Bytes(), Grammar: sections()[name+".grammar"]}
}

func section(name string) string {
	text, ok := sections()[name]
	if !ok {
		panic("words: no section " + name)
	}
	return text
}
