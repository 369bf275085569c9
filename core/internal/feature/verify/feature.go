package verify

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/feature/changes"
	"github.com/vtcode-go/vtcode/core/internal/feature/filetools"
	"github.com/vtcode-go/vtcode/core/internal/feature/permissions"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/model/systemprompt"
	"github.com/vtcode-go/vtcode/core/internal/system/proc"
	"github.com/vtcode-go/vtcode/core/internal/system/sidecopy"
	"github.com/vtcode-go/vtcode/core/internal/tools/run"
	"github.com/vtcode-go/vtcode/core/policy"
)

// Feature adds the final check, which also writes each turn's receipt. It needs
// the workspace's version, so it does nothing without package changes. A subagent
// has no check of its own, but its runs of the suite count.
func Feature(h *feature.Host) (feature.Feature, error) {
	if h.Parent != nil {
		return forSubagent(h), nil
	}
	tracker, ok := feature.Find[*changes.Tracker](h)
	if !ok {
		return feature.Feature{}, nil
	}
	keepRequired(h)
	env := h.Env()
	c := Config{
		Workspace:  env.Workspace(),
		StateDir:   string(env.StateDir()),
		Unattended: !h.Attended(),
		Dialect:    proc.Dialect(env.Options.Env),
		Log:        h.Log,
		Changes:    tracker,
		Explain:    h.Launcher.Explain,
		Settings:   func() Settings { return settingsOf(h) },
		SideCopy:   func() sidecopy.Config { return SideCopyOf(h) },
		Call:       func(ctx context.Context, call event.Call) event.Result { return h.Loop.Call(ctx, call) },
	}
	if files, ok := feature.Find[*filetools.Tools](h); ok {
		c.EditTools = files.Editors()
	}
	v := New(c)
	v.follow(h)
	return feature.Feature{
		Prompt: func(env *feature.Env, facts *systemprompt.Facts) {
			if !env.ReadOnly() {
				facts.Check = v.Prompt()
			}
		},
		Policies:   []policy.Policy{v.newPacing()},
		Check:      v.Check,
		AroundCall: v.Stage,
		Replay:     &store.Cursor{Seen: &v.observed, Observe: func(e event.Entry) { v.work.Observe(e.Record) }},
		Commands:   feature.Commands(v.command(h)),
		Service:    v,
		Close: func() error {
			ctx, cancel := h.ClosingContext()
			defer cancel()
			return v.Close(ctx)
		},
	}, nil
}

func forSubagent(h *feature.Host) feature.Feature {
	v, ok := feature.Find[*Verifier](h.Parent)
	if !ok {
		return feature.Feature{}
	}
	v.follow(h)
	pacing := v.pacingOfSubagent(h.Env().Role.CallPrefix)
	return feature.Feature{Policies: []policy.Policy{pacing}, OnRecord: pacing.count, AroundCall: v.Stage}
}

// follow has an agent's commands reported to the verifier.
func (v *Verifier) follow(h *feature.Host) {
	if commands, ok := feature.Find[*run.Commands](h); ok {
		commands.Watcher = v.Watch
	}
}

func settingsOf(h *feature.Host) Settings {
	env := h.Env()
	return Settings{
		Verification: env.Config.Settings.Agent.Harness.Verification,
		Saved:        env.Trust.Suite,
		Path:         env.Options.Getenv("PATH"),
		MaxWait:      time.Duration(env.Config.Settings.Timeouts.LongRunningCommandCeilingSeconds) * time.Second,
		Spools:       h.Spools(),
	}
}

// SideCopyOf returns how a copy of the project is confined. The caller says what to copy, and where.
func SideCopyOf(h *feature.Host) sidecopy.Config {
	env := h.Env()
	c := sidecopy.Config{Sandbox: env.SandboxConfig(), Confined: env.Sandboxed(), Env: env.CommandEnv()}
	if guard, ok := feature.Find[*permissions.Guard](h); ok {
		c.Sandbox = guard.Limits(env)
	}
	return c
}

// keepRequired records the suite that a flag requires. With no flag, it gives a
// resumed session back the one that it had.
func keepRequired(h *feature.Host) {
	const keys = "agent.harness.verification."
	last, _ := store.Last[event.VerifierRequired](h.Log)
	loaded := h.Env().Config
	flagged := loaded.FromFlag(keys + "required")
	if required := loaded.Settings.Agent.Harness.Verification.Required; flagged && required != last.Command {
		h.Record(event.VerifierRequired{Command: required})
	}
	if flagged || last.Command == "" {
		return
	}
	h.Update(func(env *feature.Env) {
		v := &env.Config.Settings.Agent.Harness.Verification
		v.Required = last.Command
		v.Enabled = v.Enabled || !loaded.FromFlag(keys+"enabled")
		env.Sources.Flags = append(slices.Clip(env.Sources.Flags), // so that a reload keeps it
			config.Flag{Name: "--verify", Key: keys + "required", Value: v.Required},
			config.Flag{Name: "--verify", Key: keys + "enabled", Value: strconv.FormatBool(v.Enabled)})
	})
}
