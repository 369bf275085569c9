package catalog

import (
	"slices"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
)

func TestEveryRowIsWholeAndSane(t *testing.T) {
	rows := 0
	for line := range strings.Lines(table) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		rows++
		fields := strings.Split(line, "\t")
		m, ok := Find(fields[0], fields[1])
		if !ok || len(fields) != 12 && len(fields) != 17 || m.Window < 1000 || m.Price.Input < 0 || m.Price.CacheRead > m.Price.Input ||
			m.Effort != "" && !slices.Contains(m.Efforts, m.Effort) {
			t.Errorf("%q gives %+v", line, m)
		}
	}
	if rows == 0 {
		t.Error("the table is empty")
	}
}

func TestASnapshotAndItsAliasShareARow(t *testing.T) {
	for _, test := range []struct {
		provider, id string
		input        float64
	}{
		{"anthropic", "claude-haiku-4-5", 1},
		{"openai", "gpt-5-2025-08-07", 1.25},
		{"openai", "gpt-5-mini", 0.25},
		{"openai", "gpt-5-other", 0},
		{"openai", "gpt", 0},
		{"openai", "", 0},
		{"anthropic", "gpt-5", 0},
	} {
		if m, ok := Find(test.provider, test.id); m.Price.Input != test.input || ok != (test.input > 0) || ok && m.ID != test.id {
			t.Errorf("%+v: got %+v", test, m)
		}
	}
}

func TestAnUnlistedModelTakesAfterItsNearestRelative(t *testing.T) {
	for id, want := range map[string]string{
		"us.anthropic.claude-opus-4-6-v1": "claude-opus-4-6", "anthropic/claude-sonnet-4.6": "claude-sonnet-4-6",
		"claude-haiku-4-5@20251001": "claude-haiku-4-5-20251001", "claude-opus-4-9[1m]": "claude-opus-4-8",
		"gpt-5.7-sol": "gpt-5.6-sol", "gemini-3.9-flash-preview": "gemini-3.8-flash", "gpt-oss-9b": "", "m1": "", "": "",
	} {
		if m, _ := Like("corp", id); m.ID != want {
			t.Errorf("%s: got %q, want %q", id, m.ID, want)
		}
	}
}

func TestAShortNameMeansTheNewestPlainModelOfThatName(t *testing.T) {
	ids := []string{"claude-opus-4-5-20251101", "claude-opus-5", "claude-opus-5-5", "claude-opus-6-fast", "a/claude-sonnet-4.6", "gpt-5.5-pro", "qwen3:8b"}
	for short, want := range map[string]string{
		"opus": "claude-opus-5-5", "Opus-4.5": "claude-opus-4-5-20251101", "opus5": "claude-opus-5-5", "claude-opus-5": "claude-opus-5",
		"claude-sonnet-4-6": "a/claude-sonnet-4.6", "qwen": "qwen3:8b",
		"claude-opus-6": "", "gpt-5.5": "", "b/claude-sonnet-4.6": "", "qwen3:4b": "", "haiku": "", "5": "",
	} {
		if got, _ := Meant(short, ids); got != want {
			t.Errorf("%s: got %q, want %q", short, got, want)
		}
	}
}

func TestALongRequestIsPricedByItsTier(t *testing.T) {
	m, _ := Find("anthropic", "claude-haiku-5-5")
	short, long := m.Price.Cost(event.Usage{Input: 100_000}), m.Price.Cost(event.Usage{Input: 200_000})
	if short != 0.01 || long != 0.1 {
		t.Errorf("got $%g and $%g", short, long)
	}
}

func BenchmarkFind(b *testing.B) {
	for b.Loop() {
		Find("vercel", "not listed")
	}
}
