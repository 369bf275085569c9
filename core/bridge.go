package core

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/bridge"
	"github.com/vtcode-go/vtcode/core/internal/feature/bridge/codex"
	"github.com/vtcode-go/vtcode/core/internal/feature/bridge/copilot"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/model/systemprompt"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/provider"
	"github.com/vtcode-go/vtcode/core/runloop"
	"github.com/vtcode-go/vtcode/core/spool"
	"github.com/vtcode-go/vtcode/core/tool"
)

// programs lists the agent programs that serve as providers, installed or not.
// A custom provider hides the one of its name.
func (s *Setup) programs() []bridge.Program {
	settings := s.Config.Settings
	host := bridge.Host{Workspace: s.Sources.Workspace, Env: s.Options.Env, Version: cmp.Or(s.Options.Version, "dev")}
	all := []bridge.Program{codex.Program(settings.Agent.CodexAppServer, host, codex.Stdio), copilot.Program(settings.Auth.Copilot, host)}
	for _, custom := range settings.CustomProviders {
		all = slices.DeleteFunc(all, func(p bridge.Program) bool { return strings.EqualFold(p.Name, custom.Name) })
	}
	return all
}

// program returns the program with this name, in any letter case, ready to run
// with an environment that has no keys.
func (s *Setup) program(name string) (bridge.Program, bool) {
	for _, p := range s.programs() {
		if strings.EqualFold(p.Name, name) {
			p.Env, p.Hidden = s.commandEnv(), s.hiddenPaths
			return p, true
		}
	}
	return bridge.Program{}, false
}

// Bridges lists the providers that are agent programs, and are installed.
func (s *Setup) Bridges() (installed []provider.Provider) {
	for _, p := range s.programs() {
		if _, err := p.Find(); err == nil {
			installed = append(installed, asProvider(p))
		}
	}
	return installed
}

func asProvider(p bridge.Program) provider.Provider {
	return provider.Provider{Name: p.Name, DefaultModel: bridge.DefaultModel}
}

// CheckLogin starts one of the [Setup.Bridges], and fails unless it answers and is logged in.
func (s *Setup) CheckLogin(ctx context.Context, name string) error {
	p, ok := s.program(name)
	if !ok {
		return fmt.Errorf("%s has no login of its own", name)
	}
	return p.Visit(ctx, func(bridge.Peer) error { return nil })
}

// askModels returns a bridge's listing with the models that its program names.
func (s *Setup) askModels(ctx context.Context, list ModelList) (ModelList, error) {
	p, _ := s.program(list.Provider.Name)
	err := p.Visit(ctx, func(peer bridge.Peer) error {
		models, err := peer.Models(ctx)
		list.Models, list.Reachable = slices.Concat(list.Models, models), true
		return err
	})
	return list, err
}

// AppServer runs Codex's server on the given streams until it exits or ctx
// ends, and returns its exit code. It listens on those streams unless told where.
func (s *Setup) AppServer(ctx context.Context, listen string, stdin, stdout, stderr *os.File) (int, error) {
	host := bridge.Host{Workspace: s.Sources.Workspace, Env: s.commandEnv()}
	return codex.Program(s.Config.Settings.Agent.CodexAppServer, host, cmp.Or(listen, codex.Stdio)).Attach(ctx, stdin, stdout, stderr)
}

// withBridges has a program take the steps while the model is one of its own.
func (s *Session) withBridges(native runloop.Runtime) runloop.Runtime {
	var applied choices // those that the rig's plan was made from
	s.rig.filters = append(s.rig.filters, func(c choices, m llm.Model) llm.Model {
		applied = c
		return m
	})
	bridged := &bridge.Runtime{Log: s.log, Session: s.id, Plan: func() bridge.Plan { return s.bridgePlan(applied) }}
	return &bridge.Switch{Runtime: native, Choose: func() (*bridge.Model, runloop.Runtime) {
		model, _ := applied.model.(*bridge.Model)
		if model != nil && model.Edits && s.tracker != nil && !applied.readOnly() {
			return model, s.tracker.Runtime(bridged, true)
		}
		return model, bridged
	}}
}

// bridgePlan turns the choices into limits that the program keeps to unasked.
func (s *Session) bridgePlan(c choices) bridge.Plan {
	rig, model := s.rig, c.model.(*bridge.Model)
	settings, answerOnly := c.Config.Settings, c.Options.AnswerOnly
	readOnly := answerOnly || c.readOnly() || s.overview().review.Reviewing
	wary := c.Options.Interactive && !c.trusted()
	var roots []string
	for _, root := range settings.Sandbox.WritableRoots {
		roots = append(roots, tool.Workspace(c.Sources.Workspace).Abs(root))
	}
	plan := bridge.Plan{
		Model:  model,
		Spools: spool.Folder{Path: s.spoolDir, Keys: c.knownKeys()},
		Job: bridge.Job{
			Instructions: rig.plan.System,
			Tools:        slices.DeleteFunc(slices.Clone(rig.plan.Tools), func(t event.ToolSpec) bool { return !slices.Contains(model.Tools, t.Name) }),
			ReadOnly:     readOnly || wary, Reach: bridge.Reach{Network: settings.Sandbox.Network, WritableRoots: roots},
			NeverAsk: answerOnly || c.agent == event.AgentAuto, AnswerOnly: answerOnly, Unsaved: answerOnly,
		},
	}
	if model.Independent && !answerOnly {
		plan.Instructions = rig.brief(c)
		if len(settings.Permissions.Deny)+len(settings.Permissions.Ask)+len(settings.Hooks.Lifecycle.PreToolUse) > 0 {
			rig.warn("Except for rules that deny reading a path, permission rules and hooks hold only for the calls that " + model.Name + " asks about, and not within its own sandbox.")
		}
	}
	for _, wrap := range rig.filters {
		plan.Filters = append(plan.Filters, func(m llm.Model) llm.Model { return wrap(c, m) })
	}
	return plan
}

// hidden returns the paths and globs of the credentials, the keys, the state and the deny rules.
func (r *rig) hidden() []string {
	c := r.current()
	paths := c.hiddenPaths()
	if r.permit != nil {
		paths = append(paths, r.permit.DeniedPaths()...)
	}
	return paths
}

// brief returns those parts of the system prompt that a program's own lacks.
func (r *rig) brief(c choices) string {
	var facts systemprompt.Facts
	for _, fill := range r.sections {
		fill(c, &facts)
	}
	sections := []string{prompts.Text("bridge_brief"), facts.Memory, facts.Check, facts.Mode}
	if !c.Options.Interactive {
		sections = append(sections, prompts.Text("unattended"))
	}
	return strings.Join(slices.DeleteFunc(sections, func(s string) bool { return s == "" }), "\n\n")
}
