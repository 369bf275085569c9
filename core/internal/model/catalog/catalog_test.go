package catalog

import (
	"slices"
	"strings"
	"testing"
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
		if !ok || len(fields) != 12 || m.Window < 1000 || m.Price.Input < 0 || m.Price.CacheRead > m.Price.Input ||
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

func BenchmarkFind(b *testing.B) {
	for b.Loop() {
		Find("vercel", "not listed")
	}
}
