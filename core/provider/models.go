package provider

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/catalog"
	"github.com/vtcode-go/vtcode/core/internal/model/wire"
	"github.com/vtcode-go/vtcode/core/llm"
)

// Windows, in tokens.
const (
	defaultWindow = 128000
	minWindow     = 256
)

// Models describes the provider's known models, the default first. It uses no
// network, so a local server has only those that the settings name.
func (p Provider) Models() []llm.Info {
	var models []llm.Info
	for _, id := range p.ids() {
		models = append(models, p.describe(id, config.Profile{}).Info)
	}
	return models
}

func (p *Provider) ids() []string {
	var ids []string
	seen := map[string]bool{"": true}
	for _, id := range slices.Concat([]string{p.DefaultModel}, p.listed, catalog.IDs(p.Name)) {
		if !seen[id] {
			ids, seen[id] = append(ids, id), true
		}
	}
	return ids
}

// describe gathers what is known of a model. served is what a local server says
// of it.
func (p *Provider) describe(id string, served config.Profile) wire.Config {
	c := wire.Config{Quirks: p.quirksFor(id)}
	c.Source = event.Source{Provider: p.Name, Model: id, Format: cmp.Or(p.format, event.FormatChat)}
	c.Window, c.Tools, c.Images, c.Patches = defaultWindow, true, p.images, patchTrained.has(id)
	c.SearchesTools = p.searchesTools && toolSearching.has(id)

	if row, ok := catalog.Find(p.Name, id); ok {
		c.Window, c.MaxOutput, c.Images, c.Price = row.Window, row.MaxOutput, row.Images, row.Price
		c.Efforts, c.Effort, c.Reasoning = row.Efforts, row.Effort, reasoning(row.Reasons)
	} else if p.custom != nil {
		apply(&c, p.custom.Profile, p.custom.Profiles[id])
	} else {
		// Only the provider can say which efforts an unlisted model takes.
		apply(&c, config.Profile{SupportsReasoningEffort: new(true)}, served)
	}
	if p.window != 0 {
		// A setting cannot make a server's real window larger.
		c.Window = min(p.window, cmp.Or(served.ContextWindow, p.window))
	}
	if p.Local {
		c.MaxOutput = c.Window // A small model that rambles would otherwise never stop.
	}
	c.MaxOutput = min(cmp.Or(c.MaxOutput, formatNamed(c.Format).limit), c.Window/4)
	return c
}

// apply sets what the profiles say, the second before the first.
func apply(c *wire.Config, general, own config.Profile) {
	c.Format = cmp.Or(event.Format(own.APIFormat), event.Format(general.APIFormat), c.Format)
	c.Window = cmp.Or(own.ContextWindow, general.ContextWindow, c.Window)
	c.Tools = *cmp.Or(own.SupportsTools, general.SupportsTools, &c.Tools)
	c.Images = *cmp.Or(own.SupportsImages, general.SupportsImages, &c.Images)
	if reasons := cmp.Or(own.SupportsReasoning, general.SupportsReasoning); reasons != nil {
		c.Reasoning = reasoning(*reasons)
	}
	if *cmp.Or(own.SupportsReasoningEffort, general.SupportsReasoningEffort, new(false)) && c.Reasoning != wire.CannotReason {
		c.Efforts = slices.Clone(formatNamed(c.Format).efforts)
	}
}

func reasoning(reasons bool) wire.Reasoning {
	if reasons {
		return wire.Reasons
	}
	return wire.CannotReason
}

// quirksFor adds a model's own quirks to the provider's.
func (p *Provider) quirksFor(id string) wire.Quirks {
	q := p.quirks
	q.Freeform = q.Freeform && customTools.has(id)
	q.Adaptive = claude.has(id) && !budgetedClaude.has(id)
	q.Compacts = q.Compacts && (compacting.has(id) || q.Adaptive)
	q.ResultImages = !oldGemini.has(id)
	if claude.has(id) {
		q.Extra = cmp.Or(q.Extra, p.claudeCache)
	}
	// A built-in gateway deals with these itself.
	if p.custom != nil {
		q.Alternates, q.SignedCalls = alternating.has(id), geminiModels.has(id)
	}
	return q
}

func (f family) has(id string) bool {
	name := strings.ToLower(path.Base(id))
	return slices.ContainsFunc(f, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}
