package acp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/coder/acp-go-sdk"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/feature/models"
)

// The IDs of the pickers, which are also their categories in the protocol.
const (
	modePicker  = "mode"
	modelPicker = "model"
)

// pickers returns the session's config options as they now stand, for the editor to be sent.
func (s *session) pickers() []acp.SessionConfigOption {
	s.lastPicked.Store(new(s.picked()))
	var modes acp.SessionConfigSelectOptionsUngrouped
	state := s.modes()
	for _, mode := range state.AvailableModes {
		modes = append(modes, acp.SessionConfigSelectOption{Value: acp.SessionConfigValueId(mode.Id), Name: mode.Name, Description: mode.Description})
	}
	return []acp.SessionConfigOption{
		picker(modePicker, "Mode", string(state.CurrentModeId), modes),
		picker(modelPicker, "Model", s.currentModel(), s.modelChoices()),
	}
}

func picker(id, name, current string, choices acp.SessionConfigSelectOptionsUngrouped) acp.SessionConfigOption {
	return acp.SessionConfigOption{Select: &acp.SessionConfigOptionSelect{
		Type: "select", Id: acp.SessionConfigId(id), Name: name, Category: new(acp.SessionConfigOptionCategory(id)),
		CurrentValue: acp.SessionConfigValueId(current), Options: acp.SessionConfigSelectOptions{Ungrouped: &choices},
	}}
}

// currentModel is spelt as /model takes it, and so is each choice.
func (s *session) currentModel() string {
	model := s.Status().Model
	return model.Provider + ":" + model.Model
}

// modelChoices lists the known models of the session's provider, and of those that
// have a key. It asks no server.
func (s *session) modelChoices() (choices acp.SessionConfigSelectOptionsUngrouped) {
	env := s.Host().Env()
	current := env.Model.Info()
	add := func(provider, model string) {
		value := acp.SessionConfigValueId(provider + ":" + model)
		if !slices.ContainsFunc(choices, func(c acp.SessionConfigSelectOption) bool { return c.Value == value }) {
			choices = append(choices, acp.SessionConfigSelectOption{Value: value, Name: model, Description: &provider})
		}
	}
	providers, _ := env.Providers() // the session would not have opened with bad ones
	for _, p := range providers {
		if key, _ := env.Keys.Find(p.KeyVariable); key == "" && p.Name != current.Provider {
			continue
		}
		for list := range env.Models(s.ctx, p.Name) {
			for _, model := range list.Models {
				add(p.Name, model.Model)
			}
			break // later lists come from the provider
		}
	}
	add(current.Provider, current.Model)
	return choices
}

func (a *agent) SetSessionConfigOption(ctx context.Context, r acp.SetSessionConfigOptionRequest) (response acp.SetSessionConfigOptionResponse, err error) {
	if r.ValueId == nil {
		return response, failure(codeInvalidParams, errors.New("no option is a switch"))
	}
	s, err := a.session(r.ValueId.SessionId)
	if err != nil {
		return response, err
	}
	switch id, value := r.ValueId.ConfigId, string(r.ValueId.Value); id {
	case modePicker:
		err = s.setMode(acp.SessionModeId(value))
	case modelPicker:
		err = failure(codeInvalidParams, s.setModel(ctx, value))
	default:
		err = failure(codeInvalidParams, fmt.Errorf("there is no option %.80q; use %s or %s", id, modePicker, modelPicker))
	}
	return acp.SetSessionConfigOptionResponse{ConfigOptions: s.pickers()}, err
}

// setModel holds from the next request, even during a turn.
func (s *session) setModel(ctx context.Context, choice string) error {
	agent := s.Host().Env().Config.Settings.Agent
	agent.Provider, agent.DefaultModel, _ = strings.Cut(choice, ":")
	opener, ok := feature.Find[*models.Models](s.Host())
	if !ok || agent.DefaultModel == "" {
		return fmt.Errorf("%.100q is not PROVIDER:MODEL", choice)
	}
	return opener.Use(ctx, agent, false)
}

// followPickers tells the editor when a command or a plan has changed what they show.
func (s *session) followPickers(r event.Record) {
	switch r.(type) {
	case event.AgentChanged, event.Note: // /model leaves only a note
		if s.picked() != *s.lastPicked.Load() {
			s.send(acp.SessionUpdate{ConfigOptionUpdate: &acp.SessionConfigOptionUpdate{ConfigOptions: s.pickers()}})
		}
	}
}

func (s *session) picked() string { return s.Status().Agent + " " + s.currentModel() }
