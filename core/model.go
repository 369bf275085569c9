package core

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/bridge"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/keys"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/provider"
)

// OpenModel opens the model that the settings choose, with any notes on that
// choice for the user. The model is also an [io.Closer].
func (s *Setup) OpenModel(ctx context.Context) (llm.Model, []string, error) {
	return s.openModel(ctx, s.Config.Settings.Agent, s.Config.FromFlag("agent.reasoning_effort"))
}

func (s *Setup) openModel(ctx context.Context, agent config.Agent, effortRequired bool) (llm.Model, []string, error) {
	if program, ok := s.program(agent.Provider); ok {
		model, err := program.Open(cmp.Or(agent.DefaultModel, bridge.DefaultModel), agent.ReasoningEffort)
		return model, nil, err
	}
	settings := s.Config.Settings
	settings.Agent = agent
	borrowed := func(variable string) bool { _, from := s.Keys.Find(variable); return from == keys.Dotenv }
	return provider.Open(ctx, provider.Choice{Settings: settings, EffortRequired: effortRequired, Key: s.findKey, Borrowed: borrowed})
}

// openModel gives the session its first model. A resumed session keeps the one
// that it last used, unless a flag chooses another.
func (s *Session) openModel(ctx context.Context) error {
	c := s.rig.current()
	if c.Options.Model != nil {
		s.log.Hide(c.knownKeys())
		s.rig.wanted.model = c.Options.Model
		return nil
	}
	agent, flagged := c.Config.Settings.Agent, func(key string) bool { return c.Config.FromFlag("agent." + key) }
	if last, seq := store.Last[event.SegmentStarted](s.log); seq > 0 && !flagged("provider") {
		agent.Provider = last.Source.Provider
		if !flagged("default_model") {
			agent.DefaultModel = last.Source.Model
		}
		if !flagged("reasoning_effort") {
			agent.ReasoningEffort = last.Effort
		}
	}
	_, err := s.adoptModel(ctx, agent, flagged("reasoning_effort"))
	return err
}

// switchModel is the slash command that changes the model, its effort or both.
// A choice that fails changes nothing.
func (s *Session) switchModel(argument string) error {
	c, words := s.rig.current(), strings.Fields(argument)
	now := c.model.Info()
	if len(words) == 0 || len(words) > 2 {
		return fmt.Errorf("the model is %s on %s; usage: /model [PROVIDER:]MODEL [EFFORT]", now.Model, now.Provider)
	}
	agent := c.Config.Settings.Agent
	agent.Provider, agent.DefaultModel = now.Provider, words[0]
	// A model's own ID can hold a colon, as in qwen3:8b.
	if name, model, ok := strings.Cut(words[0], ":"); ok {
		if p, err := c.Provider(name); err == nil {
			agent.Provider, agent.DefaultModel = p.Name, model
		}
	}
	if len(words) == 2 {
		agent.ReasoningEffort = strings.ToLower(words[1])
	}
	model, err := s.adoptModel(s.ctx, agent, len(words) == 2)
	if err != nil {
		return err
	}
	info := model.Info()
	return s.say("The next request goes to %s.", strings.TrimSpace(info.Model+" on "+info.Provider+" "+info.Effort))
}

// adoptModel opens a model and makes it the session's from the next request.
func (s *Session) adoptModel(ctx context.Context, agent config.Agent, effortRequired bool) (llm.Model, error) {
	c := s.rig.current()
	model, notes, err := c.openModel(ctx, agent, effortRequired)
	s.log.Hide(c.knownKeys())
	if err != nil {
		return nil, err
	}
	switch m := model.(type) {
	case *bridge.Model:
		m.Hidden = s.rig.hidden
		s.cleanups = append(s.cleanups, m.Close)
	case provider.Model:
		// On this type, Close binds only the connection, so a replaced model's encodings can go.
		s.cleanups = append(s.cleanups, m.Close)
	}
	s.rig.change(func(c *choices) { c.model = model })
	for _, note := range notes {
		err = s.say("%s", note)
	}
	return model, err
}
