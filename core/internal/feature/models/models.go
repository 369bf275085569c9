// Package models opens a session's model, and is the /model command.
package models

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/feature/permissions"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/model/bridge"
	"github.com/vtcode-go/vtcode/core/internal/setup"
	"github.com/vtcode-go/vtcode/core/internal/system/keys"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/provider"
)

// OpenFirst returns the model that a session starts with, and any notes on that
// choice. A resumed session keeps the one that it last used, unless a flag chooses another.
func OpenFirst(ctx context.Context, s *setup.Setup, log *store.Log) (llm.Model, []string, error) {
	if s.Options.Model != nil {
		return s.Options.Model, nil, nil
	}
	flagged := func(key string) bool { return s.Config.FromFlag("agent." + key) }
	agent := s.Config.Settings.Agent
	if last, seq := store.Last[event.SegmentStarted](log); seq > 0 && !flagged("provider") {
		agent.Provider = last.Source.Provider
		if !flagged("default_model") {
			agent.DefaultModel = last.Source.Model
		}
		if !flagged("reasoning_effort") {
			agent.ReasoningEffort = last.Effort
		}
	}
	return s.OpenModelOf(ctx, agent, flagged("reasoning_effort"))
}

// Models are those that a session has opened.
type Models struct {
	host *feature.Host
	// switching is held from reading the model in use until another has replaced it.
	switching sync.Mutex

	mu      sync.Mutex
	closers []func() error

	// concealed is the count of short-lived keys that the session's mask has.
	concealed int64
}

// Feature adds /model and /effort, and closes each model that the session opened.
func Feature(h *feature.Host) (feature.Feature, error) {
	m := &Models{host: h}
	if env := h.Env(); env.Options.Model == nil {
		m.own(env.Model)
	}
	return feature.Feature{
		Commands: feature.Commands(feature.Command{
			Name: "model", Usage: "[PROVIDER:]MODEL [EFFORT]", Summary: "Use another model from the next request",
			Run: m.command,
		}, feature.Command{Name: "effort", Usage: "LEVEL", Summary: "Have the model reason more or less", Run: m.setEffort}),
		OnRecord: m.onRecord,
		Service:  m,
		Close:    m.close,
	}, nil
}

// onRecord follows up what a request has brought to light.
func (m *Models) onRecord(r event.Record) {
	if n := m.host.Env().Keys.Concealed(); n != m.concealed {
		m.concealed = n
		m.host.Refresh()
	}
	if reply, ok := r.(event.Reply); ok && !reply.LeftOut.IsZero() {
		m.host.Warn(fmt.Sprintf("%s refused the request, so this is left out from now on: %s.", reply.Source.Provider, reply.LeftOut))
	}
}

// own has a model closed with the session.
func (m *Models) own(model llm.Model) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch model := model.(type) {
	case *bridge.Model:
		model.Hidden = func() []string { return permissions.HiddenPaths(m.host) }
		m.closers = append(m.closers, model.Close)
	case provider.Model:
		// On this type, Close binds only the connection, so a replaced model's encodings can go.
		m.closers = append(m.closers, model.Close)
	}
}

func (m *Models) close() (err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, closeModel := range m.closers {
		err = errors.Join(err, closeModel())
	}
	return err
}

// Use opens a model and makes it the session's from the next request. A choice
// that fails changes nothing.
func (m *Models) Use(ctx context.Context, agent config.Agent, effortRequired bool) error {
	model, notes, err := m.host.Env().OpenModelOf(ctx, agent, effortRequired)
	return m.adopt(ctx, model, notes, err)
}

// adopt takes the outcome of opening a model.
func (m *Models) adopt(ctx context.Context, model llm.Model, notes []string, err error) error {
	h := m.host
	if err == nil {
		m.own(model)
		err = ctx.Err()
	}
	if err != nil {
		h.Refresh() // opening it may have found a key
		return err
	}
	h.Update(func(env *feature.Env) { env.Model = model })
	for _, note := range notes {
		h.Record(event.Note{Text: note})
	}
	return nil
}

func (m *Models) setEffort(ctx context.Context, level string) error {
	now := m.host.Env().Model.Info()
	switch {
	case len(now.Efforts) == 0:
		return fmt.Errorf("%s has no levels of effort", now.Model)
	case len(strings.Fields(level)) != 1:
		return errors.New("usage: /effort " + strings.Join(now.Efforts, "|"))
	}
	return m.command(ctx, now.Provider+":"+now.Model+" "+level)
}

func (m *Models) command(ctx context.Context, argument string) error {
	m.switching.Lock()
	defer m.switching.Unlock()
	env := m.host.Env()
	now := env.Model.Info()
	words := strings.Fields(argument)
	if len(words) == 0 || len(words) > 2 {
		return fmt.Errorf("the model is %s on %s; usage: /model [PROVIDER:]MODEL [EFFORT]", now.Model, now.Provider)
	}
	effort := strings.ToLower(strings.Join(words[1:], ""))
	model, notes, err := env.OpenModelNamed(ctx, words[0], now.Provider, effort)
	err = m.adopt(ctx, model, notes, err)
	if err != nil && ctx.Err() != nil {
		return m.host.Say("The model is still %s.", now.Model)
	}
	if err != nil {
		return err
	}
	info := m.host.Env().Model.Info()
	return m.host.Say("The next request goes to %s.", strings.TrimSpace(info.Model+" on "+info.Provider+" "+info.Effort))
}

// SaveKey puts a provider's key in the secret store, and has it serve the session's next request.
func SaveKey(h *feature.Host, providerName, key string) error {
	env := h.Env()
	if err := env.SaveKey(providerName, key); err != nil {
		return err
	}
	h.Refresh()
	variable, _ := env.KeyVariable(providerName)
	if _, from := env.Keys.Find(variable); from == keys.Environment {
		h.Warn(variable + " is set, and is used in place of the saved key.")
	}
	m, ok := feature.Find[*Models](h)
	if !ok {
		return nil
	}
	m.switching.Lock()
	defer m.switching.Unlock()
	info := h.Env().Model.Info()
	if env.Options.Model != nil || !strings.EqualFold(info.Provider, providerName) {
		return nil
	}
	agent := env.Config.Settings.Agent
	agent.Provider, agent.DefaultModel, agent.ReasoningEffort = info.Provider, info.Model, info.Effort
	return m.Use(h.Context(), agent, false)
}
