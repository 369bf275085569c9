// Package permissions holds a session to its sandbox and its permission rules. It
// keeps both in step with the settings, the agent and the workspace's trust.
package permissions

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/model/systemprompt"
	"github.com/vtcode-go/vtcode/core/internal/setup"
	"github.com/vtcode-go/vtcode/core/internal/system/proc"
	"github.com/vtcode-go/vtcode/core/internal/system/trust"
	"github.com/vtcode-go/vtcode/core/internal/tools/permit"
	"github.com/vtcode-go/vtcode/core/policy"
	"github.com/vtcode-go/vtcode/core/sandbox"
)

// A Guard is a session's permission policy.
type Guard struct {
	*permit.Policy
	host *feature.Host
	// checked are the rules that were last looked over for warnings.
	checked []string
}

// Feature starts the sandbox, and puts each call to the permission rules.
func Feature(h *feature.Host) (feature.Feature, error) {
	env := h.Env()
	if err := os.MkdirAll(string(env.StateDir()), 0o700); err != nil {
		return feature.Feature{}, fmt.Errorf("cannot create the state folder: %w; set XDG_STATE_HOME to a writable folder", err)
	}
	rules, err := permit.New(Rules(h, env, permit.Unenforced))
	if err != nil {
		return feature.Feature{}, err
	}
	g := &Guard{Policy: rules, host: h}
	h.Hides = g.Hides
	h.Launcher.Use(g.Limits(env), env.Sandboxed()) // which does not wait for the sandbox
	if !h.Attended() && env.Sandboxed() && !h.Launcher.Report().Enforced {
		return feature.Feature{}, errors.New(`the sandbox cannot be enforced on this system ("vtcode doctor" says why); pass --sandbox off to run commands unconfined`)
	}
	return feature.Feature{
		Configure: g.configure, Prompt: g.prompt, Policies: []policy.Policy{rules}, Service: g,
		Commands: feature.Commands(feature.Command{
			Name: "permissions", Usage: "[withdraw WHAT]", Summary: "Show the rules, hosts and trust that you have saved, or withdraw them",
			Run: g.command,
		}),
	}, nil
}

func (g *Guard) configure(env *feature.Env) {
	h := g.host
	// Until the sandbox has reported, nothing counts as confined.
	if err := g.Reconfigure(Rules(h, env, permit.Unenforced)); err != nil {
		h.WarnOnce(err.Error())
	}
	h.Launcher.Use(g.Limits(env), env.Sandboxed())
	confinement := permit.Enforced
	switch {
	case !env.Sandboxed():
		confinement = permit.Off
	case !h.Launcher.Report().Enforced:
		confinement = permit.Unenforced
		h.WarnOnce(`The sandbox cannot be enforced on this system, so each command needs approval. "vtcode doctor" says why.`)
	}
	_ = g.Reconfigure(Rules(h, env, confinement)) // a bad rule was reported above
	if rules := env.Config.Settings.Permissions; h.Parent == nil && !slices.Equal(g.checked, slices.Concat(rules.Deny, rules.Ask)) {
		g.checked = slices.Concat(rules.Deny, rules.Ask)
		for _, warning := range g.Warnings(h.Context(), env.CommandEnv()) {
			h.WarnOnce(warning)
		}
	}
}

func (g *Guard) prompt(env *feature.Env, facts *systemprompt.Facts) {
	facts.Network = env.Config.Settings.Sandbox.Network
	facts.Sandboxed = g.host.Launcher.Report().Enforced
	if facts.Sandboxed {
		facts.Withheld = g.host.Launcher.Limits().Withheld()
	}
}

// Limits returns what commands may reach under an Env.
func (g *Guard) Limits(env *feature.Env) sandbox.Config {
	limits := env.SandboxConfig()
	limits.ReadOnly = env.ReadOnly()
	limits.Gate, _ = feature.Find[sandbox.Gate](g.host)
	limits.Hidden = append(limits.Hidden, g.DeniedPaths()...)
	return limits
}

// Rules returns the configuration of a permission policy under an Env.
func Rules(h *feature.Host, env *feature.Env, confinement permit.Confinement) permit.Config {
	settings := env.Config.Settings
	rules := settings.Permissions
	rules.Allow = slices.Concat(rules.Allow, env.Trust.Allow)
	for _, own := range env.Options.Tools {
		rules.Allow = append(rules.Allow, own.Spec().Name)
	}
	return permit.Config{
		Workspace:   env.Workspace(),
		Home:        env.Sources.Dirs.Home,
		Rules:       rules,
		Auto:        env.Agent == event.AgentAuto,
		Trusted:     env.Trusted(),
		Unattended:  !env.Options.Interactive,
		Network:     settings.Sandbox.Network,
		Sandbox:     confinement,
		Dialect:     proc.Dialect(env.Options.Env),
		ReadOnly:    settings.Sandbox.Mode == setup.SandboxReadOnly,
		WriteLimits: func() func(string) bool { return h.Launcher.Limits().WritableNow() },
		Hidden:      func(path string) bool { return h.Launcher.Limits().Hidden(path) },
		ConfigFiles: env.ConfigFiles(),
		Mask:        h.Mask(),
	}
}

// HiddenPaths returns the paths and globs of the credentials, the keys, the state
// and whatever the rules deny reading.
func HiddenPaths(h *feature.Host) []string {
	paths := h.Env().HiddenPaths()
	if g, ok := feature.Find[*Guard](h); ok {
		paths = append(paths, g.DeniedPaths()...)
	}
	return paths
}

// Answer passes the user's decision to the call that waits for it, and saves the
// rules of an "always".
func Answer(h *feature.Host, answer event.ApprovalResolved) error {
	request, _ := store.Last[event.ApprovalRequested](h.Log)
	if err := h.Loop.Resolve(answer); err != nil || answer.Decision != event.AllowAlways {
		return err
	}
	h.Go(func() {
		sources := h.Env().Sources
		err := trust.Update(sources.Dirs, sources.Workspace, func(r *trust.Record) {
			r.Allow = slices.Compact(slices.Sorted(slices.Values(append(r.Allow, request.Grants...))))
		})
		if err != nil {
			h.Warn("Allowed for this session only: " + err.Error())
		}
	})
	return nil
}

// HiderOf returns what [feature.Host.Hides] would be in a session of a workspace.
func HiderOf(s *setup.Setup) func(path string) bool {
	rules := s.Config.Settings.Permissions
	rules.Allow = slices.Concat(rules.Allow, s.Trust.Allow)
	hidden := sandbox.NewLimits(s.SandboxConfig()).Hidden
	p, err := permit.New(permit.Config{Workspace: s.Workspace(), Home: s.Sources.Dirs.Home, Rules: rules, Hidden: hidden})
	if err != nil { // with which no session would open
		return hidden
	}
	return p.Hides
}
