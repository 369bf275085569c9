package setup

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/internal/model/bridge"
	"github.com/vtcode-go/vtcode/core/internal/system/keys"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/provider"
)

// Providers lists the built-in providers, the custom ones and the [Setup.Bridges].
func (s *Setup) Providers() ([]provider.Provider, error) {
	providers, err := s.choice(s.Config.Settings.Agent).Providers()
	return append(providers, s.Bridges()...), err
}

// Provider returns the provider with this name, in any letter case.
func (s *Setup) Provider(name string) (provider.Provider, error) {
	providers, err := s.Providers()
	if err != nil {
		return provider.Provider{}, err
	}
	var names []string
	for _, p := range providers {
		if strings.EqualFold(p.Name, name) {
			return p, nil
		}
		names = append(names, p.Name)
	}
	if program, ok := s.program(name); ok {
		return asProvider(program), nil // opening it says how to install it
	}
	return provider.Provider{}, fmt.Errorf("there is no provider %q; use one of %s", name, strings.Join(names, ", "))
}

// NeedsProvider reports whether no provider is set and none has a key.
func (s *Setup) NeedsProvider() bool {
	return s.Options.Model == nil && s.Config.Settings.Agent.Provider == "" && !s.choice(s.Config.Settings.Agent).HasProvider()
}

// KeyVariable returns the name under which a provider's key is kept. It is an
// error if the provider takes no key.
func (s *Setup) KeyVariable(name string) (string, error) {
	p, err := s.Provider(name)
	if _, bridged := s.program(name); bridged {
		err = fmt.Errorf("%s takes no key; run \"%[1]s login\"", p.Name)
	} else if err == nil && p.KeyVariable == "" {
		err = fmt.Errorf("%s takes no key; give it an api_key_env in the settings if its server wants one", p.Name)
	}
	return p.KeyVariable, err
}

// SaveKey puts a provider's key in the secret store.
func (s *Setup) SaveKey(name, key string) error {
	variable, err := s.KeyVariable(name)
	if err == nil {
		_, err = s.Keys.Save(variable, key)
	}
	return err
}

// ModelList is the models of one provider.
type ModelList = provider.Listing

// Models yields the known models of each provider at once, and then again as
// the provider answers with its own list. Names, if any, choose the providers.
func (s *Setup) Models(ctx context.Context, names ...string) iter.Seq[ModelList] {
	wanted := func(p provider.Provider) bool { return len(names) == 0 || slices.Contains(names, p.Name) }
	served := provider.Discover(ctx, s.choice(s.Config.Settings.Agent), filepath.Join(s.Sources.Dirs.State, "models.json"), wanted)
	return func(yield func(ModelList) bool) {
		var bridged []ModelList
		for _, p := range slices.DeleteFunc(s.Bridges(), func(p provider.Provider) bool { return !wanted(p) }) {
			// The default has no efforts to choose from, since its model is unknown.
			list := ModelList{Provider: p, Models: []llm.Info{bridge.Program{Name: p.Name}.Describe(p.DefaultModel)}}
			if bridged = append(bridged, list); !yield(list) {
				return
			}
		}
		for list := range served {
			if !yield(list) {
				return
			}
		}
		for _, list := range bridged {
			if list, err := s.askModels(ctx, list); err == nil && !yield(list) {
				return
			}
		}
	}
}

func (s *Setup) findKey(variable string) string {
	key, _ := s.Keys.Find(variable)
	return key
}

// OpenModel opens the model that the settings choose, with any notes on that
// choice for the user. The model is also an [io.Closer].
func (s *Setup) OpenModel(ctx context.Context) (llm.Model, []string, error) {
	return s.OpenModelOf(ctx, s.Config.Settings.Agent, s.Config.FromFlag("agent.reasoning_effort"))
}

// OpenModelOf is [Setup.OpenModel] for the provider, model and effort that agent
// names. An effort that the model lacks is an error only if effortRequired is set.
func (s *Setup) OpenModelOf(ctx context.Context, agent config.Agent, effortRequired bool) (llm.Model, []string, error) {
	choice := s.choice(agent)
	choice.EffortRequired = effortRequired
	return s.open(ctx, choice)
}

// OpenModelNamed opens the model that a user has named as MODEL, PROVIDER or
// PROVIDER:MODEL. A model alone is looked for at the current provider first. An
// effort, if given, is one that the model must take.
func (s *Setup) OpenModelNamed(ctx context.Context, name, currentProvider, effort string) (llm.Model, []string, error) {
	choice := s.choice(s.Config.Settings.Agent)
	agent := &choice.Settings.Agent
	agent.Provider, agent.DefaultModel, agent.ReasoningEffort = currentProvider, name, cmp.Or(effort, agent.ReasoningEffort)
	choice.AnyProvider, choice.EffortRequired = true, effort != ""
	// A model's own ID can hold a colon, as in qwen3:8b, or be a provider's name, as mistral is.
	before, model, hasColon := strings.Cut(name, ":")
	current, _ := s.Provider(currentProvider)
	if p, err := s.Provider(before); err == nil && (hasColon || !current.Local && !current.Serves(name)) {
		agent.Provider, agent.DefaultModel, choice.AnyProvider = p.Name, model, false
	}
	return s.open(ctx, choice)
}

func (s *Setup) open(ctx context.Context, choice provider.Choice) (llm.Model, []string, error) {
	agent := choice.Settings.Agent
	if program, ok := s.program(agent.Provider); ok {
		model, err := program.Open(cmp.Or(agent.DefaultModel, bridge.DefaultModel), agent.ReasoningEffort)
		return model, nil, err
	}
	return provider.Open(ctx, choice)
}

func (s *Setup) choice(agent config.Agent) provider.Choice {
	settings := s.Config.Settings
	settings.Agent = agent
	borrowed := func(variable string) bool { _, from := s.Keys.Find(variable); return from == keys.Dotenv }
	return provider.Choice{Settings: settings, Key: s.findKey, Borrowed: borrowed, Env: s.Options.Env, Hide: s.Keys.Conceal}
}

// WithModel returns agent with the model that name gives, as [PROVIDER:]MODEL.
func (s *Setup) WithModel(agent config.Agent, name string) config.Agent {
	agent.DefaultModel = name
	// A model's own ID can hold a colon, as in qwen3:8b.
	if prefix, model, ok := strings.Cut(name, ":"); ok {
		if p, err := s.Provider(prefix); err == nil {
			agent.Provider, agent.DefaultModel = p.Name, model
		}
	}
	return agent
}
