package instructions

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/model/systemprompt"
	"github.com/vtcode-go/vtcode/core/internal/setup"
	"github.com/vtcode-go/vtcode/core/policy"
)

// PlacesOf returns where a workspace's instructions are looked for.
func PlacesOf(s *setup.Setup, hidden func(path string) bool) Places {
	settings := s.Config.Settings
	return Places{
		Workspace: s.Workspace(), Dirs: s.Sources.Dirs, Hidden: hidden,
		Compat: settings.Compat.Enabled, Exclude: settings.Context.ExcludeInstructions,
	}
}

// A Delivered is the service that says which instructions the model has been sent
// beside those of the system prompt.
type Delivered struct{ paths atomic.Pointer[[]string] }

// Paths returns the files, as they are shown.
func (d *Delivered) Paths() []string { return *d.paths.Load() }

// session joins the instructions to a session.
type session struct {
	host      *feature.Host
	set       Set
	delivery  delivery
	delivered Delivered
}

// Feature puts the standing instructions in the system prompt, as they are when a
// turn starts, and delivers the others as the model touches files.
func Feature(h *feature.Host) (feature.Feature, error) {
	s := &session{host: h}
	s.delivered.paths.Store(new([]string))
	return feature.Feature{
		Prompt:   s.prompt,
		Policies: []policy.Policy{feature.Watch(s)},
		Check:    s.deliver,
		Commands: feature.Commands(feature.Command{
			Name: "init", Summary: "Have the model write an AGENTS.md for this project",
			Expand: func(string) feature.Draft { return feature.Draft{Text: prompts.Text("write_agents_md")} },
		}),
		Service: &s.delivered,
	}, nil
}

func (s *session) prompt(env *feature.Env, facts *systemprompt.Facts) {
	s.set = Find(PlacesOf(&env.Setup, s.host.Hides))
	for _, f := range s.set.Standing {
		facts.Instructions = append(facts.Instructions, systemprompt.Instructions{Path: f.Path, Text: f.Text})
	}
	s.warn(s.set.Warnings)
	s.host.NameOnce(s.set.Unused...)
}

// Observe implements [event.Observer].
func (s *session) Observe(r event.Record) {
	s.delivery.Observe(r)
	if sent := s.delivery.sent; len(sent) != len(s.delivered.Paths()) {
		s.delivered.paths.Store(&sent)
	}
}

// deliver appends to the history, so the provider's cache is kept.
func (s *session) deliver(_ context.Context, at policy.Point, v policy.Verdict) policy.Verdict {
	_, beforeRequest := at.(policy.BeforeRequest)
	requestFollows := v.Action == policy.Pass || v.Action == policy.Continue || v.Action == policy.WrapUp
	if !beforeRequest || !requestFollows || s.set.root == "" {
		return v
	}
	notices, warnings := s.delivery.due(s.set)
	s.warn(warnings)
	v.Records = slices.Concat(notices, v.Records)
	return v
}

func (s *session) warn(warnings []string) {
	for _, warning := range warnings {
		s.host.WarnOnce(warning)
	}
}
