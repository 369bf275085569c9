package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
)

// piNames gives pi's name for each provider that it calls something else. The
// other clouds take their vendors' rows.
var piNames = map[string]string{"gemini": "google", "moonshot": "moonshotai", "vercel": "vercel-ai-gateway", "bedrock": "amazon-bedrock", "azure": "none"}

// needLimit are the providers whose models get pi's output limit. Elsewhere it
// differs from one host of a model to the next, and is left to the provider.
var needLimit = []string{"openai", "anthropic", "gemini", "minimax", "bedrock"}

type piPrices struct {
	Above                                int `json:"inputTokensAbove"`
	Input, Output, CacheRead, CacheWrite float64
}

type piModel struct {
	ID, Type                 string
	Reasoning                bool
	Input                    []string
	ContextWindow, MaxTokens int
	// ThinkingLevelMap has null for a level that the model lacks.
	ThinkingLevelMap map[string]*string
	Cost             struct {
		piPrices
		Tiers []piPrices
	}
}

// piModels returns pi's chat models of a provider, in the order of their IDs.
func piModels(pi fs.FS, provider string) ([]piModel, error) {
	data, err := fs.ReadFile(pi, "dist/providers/data/"+cmp.Or(piNames[provider], provider)+".json")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var byFormat map[string]map[string]piModel
	if err = cmp.Or(err, json.Unmarshal(data, &byFormat)); err != nil {
		return nil, err
	}
	var models []piModel
	for _, listed := range byFormat {
		models = slices.AppendSeq(models, maps.Values(listed))
	}
	slices.SortFunc(models, func(a, b piModel) int { return strings.Compare(a.ID, b.ID) })
	return slices.DeleteFunc(models, func(m piModel) bool {
		// Bedrock lists each model once for every region, and many in a format that vtcode lacks.
		unwanted := provider == "bedrock" && !strings.HasPrefix(m.ID, "global.anthropic.") && !strings.HasPrefix(m.ID, "global.openai.")
		return unwanted || m.Type != "chat" || m.Cost.Input < 0
	}), nil
}

// merge lays pi's prices over Catwalk's models, and adds those that Catwalk lacks. The
// larger window stands, since pi lowers some to stay below a price tier.
func merge(models []model, newer []piModel, provider string) []model {
	for _, p := range newer {
		i := slices.IndexFunc(models, func(m model) bool { return m.ID == p.ID })
		if i < 0 {
			i, models = len(models), append(models, model{ID: p.ID, Images: slices.Contains(p.Input, "image"), Reasons: p.Reasoning, Efforts: p.efforts()})
			if slices.Contains(needLimit, provider) {
				models[i].MaxOutput = p.MaxTokens
			}
		}
		m := &models[i]
		m.Window, m.Input, m.Output, m.InCached, m.OutCached = max(m.Window, p.ContextWindow), p.Cost.Input, p.Cost.Output, p.Cost.CacheWrite, p.Cost.CacheRead
		if len(p.Cost.Tiers) > 0 {
			m.tier = p.Cost.Tiers[0]
		}
	}
	return models
}

// efforts returns the levels that the model takes. Where pi has a map at all, it
// may leave out the three ordinary ones.
func (p piModel) efforts() (efforts []string) {
	if !p.Reasoning || p.ThinkingLevelMap == nil {
		return nil
	}
	for _, level := range []string{"off", "minimal", "low", "medium", "high", "xhigh", "max"} {
		sent, listed := p.ThinkingLevelMap[level]
		if sent != nil || !listed && slices.Contains([]string{"low", "medium", "high"}, level) {
			efforts = append(efforts, strings.Replace(level, "off", "none", 1))
		}
	}
	return efforts
}
