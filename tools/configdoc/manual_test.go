package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/provider"
)

func page(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join("..", "..", "docs", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestTheManualsProviderSettingsLoad(t *testing.T) {
	examples := regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllStringSubmatch(page(t, "providers.md"), -1)
	if len(examples) == 0 {
		t.Fatal("the page has no example")
	}
	for _, example := range examples {
		dir := t.TempDir()
		file := filepath.Join(dir, "example.toml")
		written := os.WriteFile(file, []byte(example[1]), 0o600)
		loaded, err := config.Load(config.Sources{Workspace: dir, File: file})
		if _, listed := provider.List(loaded.Settings); cmp.Or(written, err, listed) != nil || len(loaded.Warnings) > 0 {
			t.Errorf("%sgives %v and %q", example[1], cmp.Or(written, err, listed), loaded.Warnings)
		}
	}
}

func TestTheManualListsEveryProviderAsItIs(t *testing.T) {
	manual := page(t, "providers.md")
	providers, _ := provider.List(config.Settings{})
	formats := map[event.Format]string{
		event.FormatChat: "Chat", event.FormatResponses: "Responses", event.FormatMessages: "Messages", event.FormatGemini: "Gemini",
	}
	for _, p := range providers {
		row := fmt.Sprintf("| `%s` | `%s` | `%s` |", p.BaseURL, p.KeyVariable, p.DefaultModel)
		if p.Local {
			row = fmt.Sprintf("| `%s` | none |", p.BaseURL)
		}
		row = strings.Replace(row, "``", "none", 1)
		format := "Chat"
		if !p.Local {
			format = formats[p.Models()[0].Format]
		}
		if row = fmt.Sprintf("| `%s` | %s %s", p.Name, format, row); !strings.Contains(manual, row) {
			t.Errorf("docs/providers.md has no row for %s with %s", p.Name, row)
		}
	}
}
