package provider

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/internal/model/catalog"
	"github.com/vtcode-go/vtcode/core/internal/model/wire"
)

// localServer is what differs between the servers that users run themselves.
type localServer struct {
	// probe asks about a model. It leaves unset what the server does not say.
	probe func(ctx context.Context, s *wire.Server, model string) config.Profile
	// start and widen tell the user how to run the server and raise its window.
	start, widen string
}

const (
	listTimeout = 10 * time.Second
	// A probe may have to wait for the model to load.
	probeTimeout = 5 * time.Minute
	// In a smaller window than this, a few files crowd out the task.
	usefulWindow = 16384
)

// discover describes a model as the server runs it, taking the server's first
// if id is empty.
func (p *Provider) discover(ctx context.Context, s *wire.Server, id string) (model wire.Config, notes []string, err error) {
	listed, err := p.chatModels(ctx, s, listTimeout)
	meant, isShort := catalog.Meant(id, listed)
	switch {
	case isShort && meant != id && meant != id+":latest":
		id, notes = meant, []string{fmt.Sprintf("%q is taken to mean %s", id, meant)}
	case err != nil && (id == "" || !s.Reached()):
		return model, nil, cmp.Or(ctx.Err(), err)
	case id == "" && len(listed) == 0:
		return model, nil, fmt.Errorf("%s has no model: download one there, or name one with --model", p.Name)
	case id == "":
		id, notes = listed[0], []string{fmt.Sprintf("using %q, the first model that %s lists", listed[0], p.Name)}
	}

	probing, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	served := p.local.probe(probing, s, id)
	if served.ContextWindow < minWindow {
		served.ContextWindow = 0
	}
	model = p.describe(id, served)
	switch {
	case served.ContextWindow == 0 && p.override.ContextWindow == 0:
		notes = append(notes, fmt.Sprintf("%s did not give the window of %q, so %d tokens are assumed; set provider_overrides.%[1]s.context_window to correct that",
			p.Name, id, model.Window))
	case served.ContextWindow > 0 && served.ContextWindow < usefulWindow:
		notes = append(notes, fmt.Sprintf("%q has a window of only %d tokens; %s", id, served.ContextWindow, p.local.widen))
	}
	if model.TextTools {
		notes = append(notes, fmt.Sprintf("the chat template of %q has no tools, so they are described in the prompt; a model made for tools will do better", id))
	}
	return model, notes, ctx.Err()
}

// The probes ignore failures: an old server or a proxy may lack these paths, and
// a fault that matters comes up again with the first request.

func probeLlamaCpp(ctx context.Context, s *wire.Server, model string) config.Profile {
	var props struct {
		Settings struct {
			Window int `json:"n_ctx"`
		} `json:"default_generation_settings"`
		Modalities struct{ Vision bool }
		Template   struct {
			Tools *bool `json:"supports_tools"`
		} `json:"chat_template_caps"`
	}
	_ = s.Fetch(ctx, "../props?model="+url.QueryEscape(model), nil, &props)
	return config.Profile{ContextWindow: props.Settings.Window, SupportsImages: &props.Modalities.Vision, SupportsTools: props.Template.Tools}
}

type modelQuery struct {
	Model  string `json:"model"`
	Stream bool   `json:"stream"`
}

func probeOllama(ctx context.Context, s *wire.Server, model string) (served config.Profile) {
	var show struct{ Capabilities []string }
	_ = s.Fetch(ctx, "../api/show", modelQuery{Model: model}, &show)
	if len(show.Capabilities) > 0 {
		served.SupportsTools = new(slices.Contains(show.Capabilities, "tools"))
		served.SupportsImages = new(slices.Contains(show.Capabilities, "vision"))
		served.SupportsReasoning = new(slices.Contains(show.Capabilities, "thinking"))
	}
	// The window is fixed when the model loads, which a request with no prompt brings about.
	_ = s.Fetch(ctx, "../api/generate", modelQuery{Model: model}, &struct{}{})
	var running struct {
		Models []struct {
			Name   string
			Window int `json:"context_length"`
		}
	}
	_ = s.Fetch(ctx, "../api/ps", nil, &running)
	for _, m := range running.Models {
		if strings.EqualFold(m.Name, model) || strings.EqualFold(m.Name, model+":latest") {
			served.ContextWindow = m.Window
		}
	}
	return served
}

func probeLMStudio(ctx context.Context, s *wire.Server, model string) config.Profile {
	served, listed := askLMStudio(ctx, s, model)
	if listed && served.ContextWindow == 0 {
		// Only a loaded model has a window, and any request loads it.
		query := struct {
			modelQuery
			Prompt    string `json:"prompt"`
			MaxTokens int    `json:"max_tokens"`
		}{modelQuery{Model: model}, ".", 1}
		_ = s.Fetch(ctx, "completions", query, &struct{}{})
		served, _ = askLMStudio(ctx, s, model)
	}
	return served
}

func askLMStudio(ctx context.Context, s *wire.Server, model string) (served config.Profile, listed bool) {
	var list struct {
		Data []struct {
			ID, Type string
			Window   int `json:"loaded_context_length"`
		}
	}
	_ = s.Fetch(ctx, "../api/v0/models", nil, &list)
	for _, m := range list.Data {
		if m.ID == model {
			return config.Profile{ContextWindow: m.Window, SupportsImages: new(m.Type == "vlm")}, true
		}
	}
	return served, false
}
