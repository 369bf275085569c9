package provider

import (
	"cmp"
	"context"
	"fmt"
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
	all := append([]string{p.DefaultModel}, p.listed...)
	for _, name := range p.catalogs() {
		all = append(all, catalog.IDs(name)...)
	}
	for _, id := range all {
		if !seen[id] {
			ids, seen[id] = append(ids, id), true
		}
	}
	return ids
}

func (p *Provider) catalogs() []string {
	if p.cloud != nil {
		return p.cloud.catalogs
	}
	return []string{p.Name}
}

// row returns a model's own row of the catalog.
func (p *Provider) row(id string) (catalog.Model, bool) {
	for _, name := range p.catalogs() {
		if row, ok := catalog.Find(name, id); ok {
			return row, true
		}
	}
	return catalog.Model{}, false
}

// lists reports whether the settings or the catalog have just this ID.
func (p *Provider) lists(id string) bool {
	_, ok := p.row(id)
	return ok || slices.Contains(p.listed, id) || p.custom != nil && id == p.DefaultModel
}

// Serves reports whether the provider is known to have a model, which may be named in short.
func (p Provider) Serves(name string) bool {
	if p.lists(name) {
		return true
	}
	_, ok := catalog.Meant(name, p.ids())
	return ok
}

// describeHosted is describe, with what can be learnt of a model that the catalog lacks.
func (p *Provider) describeHosted(ctx context.Context, s *wire.Server, id string) (model wire.Config, notes []string) {
	model = p.describe(id, config.Profile{})
	if _, listed := p.row(id); listed || p.custom != nil || p.cloud != nil {
		return model, nil
	}
	if relative, ok := catalog.Like(p.Name, id); ok {
		notes = []string{fmt.Sprintf("the catalog lacks %s, so it is taken to be like %s", id, relative.ID)}
	}
	if p.Name != "anthropic" {
		return model, notes
	}
	ctx, cancel := context.WithTimeout(ctx, discoveryTimeout)
	defer cancel()
	if window, output := connect(s, model).Limits(ctx); window >= minWindow {
		model.Window = min(window, cmp.Or(p.override.ContextWindow, window))
		model.MaxOutput = min(cmp.Or(max(output, 0), model.MaxOutput), model.Window/4)
	}
	return model, notes
}

// describe gathers what is known of a model. served is what a local server says
// of it.
func (p *Provider) describe(id string, served config.Profile) wire.Config {
	c := wire.Config{Quirks: p.quirksFor(id)}
	c.Source = event.Source{Provider: p.Name, Model: id, Format: p.formatOf(id)}
	c.Window, c.Tools, c.Images, c.Patches = defaultWindow, true, p.images, patchTrained.has(id)
	c.SearchesTools = p.searchesTools && c.Format == p.format && toolSearching.has(id)

	row, known := p.row(id)
	if !known && !p.Local {
		row, known = catalog.Like(p.Name, id)
	}
	if known {
		c.Window, c.Price = row.Window, row.Price
	}
	switch {
	case p.custom != nil:
		apply(&c, p.custom.Profile, p.custom.Profiles[id])
	case known:
		c.MaxOutput, c.Images = row.MaxOutput, row.Images
		c.Efforts, c.Effort, c.Reasoning = row.Efforts, row.Effort, reasoning(row.Reasons)
	default:
		// Only the provider can say which efforts an unlisted model takes.
		apply(&c, config.Profile{SupportsReasoningEffort: new(true)}, served)
	}
	// Servers that only imitate a vendor's format rarely take its documents.
	c.PDFs = c.Images && known && p.custom == nil && c.Format != event.FormatChat && readsPDFs.has(id)
	applyPrices(&c, p.override.Prices)
	if window := p.override.ContextWindow; window != 0 {
		// A setting cannot make a server's real window larger.
		c.Window = min(window, cmp.Or(served.ContextWindow, window))
	}
	if p.Local {
		c.MaxOutput = c.Window // A small model that rambles would otherwise never stop.
		c.Tools, c.TextTools = true, !c.Tools
	}
	c.MaxOutput = min(cmp.Or(c.MaxOutput, formatNamed(c.Format).limit), c.Window/4)
	return c
}

// apply sets what the profiles say, the second before the first.
func apply(c *wire.Config, general, own config.Profile) {
	c.Format = cmp.Or(event.Format(own.APIFormat), event.Format(general.APIFormat), c.Format)
	c.Window = cmp.Or(own.ContextWindow, general.ContextWindow, c.Window)
	applyPrices(c, cmp.Or(own.Prices, general.Prices))
	c.Tools = *cmp.Or(own.SupportsTools, general.SupportsTools, &c.Tools)
	c.Images = *cmp.Or(own.SupportsImages, general.SupportsImages, &c.Images)
	if reasons := cmp.Or(own.SupportsReasoning, general.SupportsReasoning); reasons != nil {
		c.Reasoning = reasoning(*reasons)
	}
	if *cmp.Or(own.SupportsReasoningEffort, general.SupportsReasoningEffort, new(false)) && c.Reasoning != wire.CannotReason {
		c.Efforts = slices.Clone(formatNamed(c.Format).efforts)
	}
}

func applyPrices(c *wire.Config, p config.Prices) {
	if p != (config.Prices{}) {
		c.Price = llm.Price{Input: p.InputPrice, CacheRead: p.CachedInputPrice, Output: p.OutputPrice}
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
