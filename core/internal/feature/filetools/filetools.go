// Package filetools lets the model read, search and edit files.
package filetools

import (
	"slices"

	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/model/systemprompt"
	"github.com/vtcode-go/vtcode/core/internal/tools/files"
	"github.com/vtcode-go/vtcode/core/internal/tools/search"
	"github.com/vtcode-go/vtcode/core/policy"
	"github.com/vtcode-go/vtcode/core/tool"
)

// Tools are a session's file tools.
type Tools struct {
	// Committing, if set before the first call, is told what an edit is about to write.
	Committing func(contents map[string]string)
	// Navigator, if set by then, finds definitions and references.
	Navigator search.Navigator

	files  *files.Tools
	search tool.Tool
}

// Config returns what the file tools take from an Env.
func Config(env *feature.Env) files.Config {
	info := env.Model.Info()
	return files.Config{Workspace: env.Workspace(), Images: info.Images, PDFs: info.PDFs, Window: info.Window, Mask: env.Mask}
}

// Feature adds read_file, code_search and the tools that edit.
func Feature(h *feature.Host) (feature.Feature, error) {
	t := &Tools{}
	t.files = files.New(func() files.Config {
		config := Config(h.Env())
		config.Committing, config.Hidden = t.Committing, h.Hides
		return config
	})
	t.search = search.New(func() search.Config {
		config := Config(h.Env())
		return search.Config{Workspace: config.Workspace, Window: config.Window, Mask: config.Mask, Hidden: h.Hides, Navigator: t.Navigator}
	})
	return feature.Feature{
		Tools:    t.list,
		Prompt:   func(env *feature.Env, facts *systemprompt.Facts) { facts.EditTools = t.preferredEditors(env) },
		Policies: []policy.Policy{feature.Watch(t.files)},
		Service:  t,
	}, nil
}

func (t *Tools) list(env *feature.Env) []feature.Tool {
	patches := env.Model.Info().Patches
	return slices.Concat(
		feature.Offer(t.files.Read, t.search),
		feature.OfferIf(!env.ReadOnly() && patches, t.files.Patch),
		feature.OfferIf(!env.ReadOnly() && !patches, t.files.Edit, t.files.Write),
	)
}

// preferredEditors names the tools that the model was trained to edit with.
func (t *Tools) preferredEditors(env *feature.Env) []string {
	if env.Model.Info().Patches {
		return names(t.files.Patch)
	}
	return names(t.files.Edit, t.files.Write)
}

// Editors names every tool that edits files.
func (t *Tools) Editors() []string { return names(t.files.Patch, t.files.Edit, t.files.Write) }

func names(tools ...tool.Tool) (list []string) {
	for _, t := range tools {
		list = append(list, t.Spec().Name)
	}
	return list
}
