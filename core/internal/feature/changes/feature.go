package changes

import (
	"context"
	"sync"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/feature/filetools"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/setup"
	"github.com/vtcode-go/vtcode/core/internal/system/proc"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/internal/tools/run"
	"github.com/vtcode-go/vtcode/core/runloop"
	"github.com/vtcode-go/vtcode/core/tool"
)

// Feature records what a session changes on disk, and keeps what undo needs. A
// subagent's changes go to its parent's tracker. The service is the [*Tracker].
func Feature(h *feature.Host) (feature.Feature, error) {
	if h.Parent != nil {
		return forSubagent(h), nil
	}
	c := ConfigOf(&h.Env().Setup, h.ID, h.Log, h.WarnOnce)
	c.Checkpointing = func() config.Checkpointing { return h.Env().Config.Settings.Agent.Checkpointing }
	c.Copies = func(path string) bool { return !h.Launcher.Limits().Hidden(path) }
	c.Mask = secret.Following(func() secret.Mask { return h.Env().KeyMask })
	t := New(c)
	t.Recover(h.Context())
	t.follow(h)
	return feature.Feature{
		Check:      t.Check,
		AroundStep: func(inner runloop.Runtime) runloop.Runtime { return t.Runtime(inner, false) },
		AroundCall: t.Stage,
		Replay:     new(t.cursor()),
		Service:    t,
		Close: func() error {
			if err := t.Close(h.Context()); err != nil || h.Dir != "" {
				return err
			}
			return c.Store.Remove(h.ID) // the session is not saved
		},
	}, nil
}

func forSubagent(h *feature.Host) feature.Feature {
	t, ok := feature.Find[*Tracker](h.Parent)
	if !ok {
		return feature.Feature{}
	}
	t.follow(h)
	stage := func(ctx context.Context, call event.Call, effect event.Effect, run func() event.Result) event.Result {
		call.ID = h.Env().Role.CallPrefix + call.ID
		return t.Stage(ctx, call, effect, run)
	}
	return feature.Feature{Check: t.Check, AroundCall: stage}
}

// follow has an agent's commands and edits reported to the tracker.
func (t *Tracker) follow(h *feature.Host) {
	if commands, ok := feature.Find[*run.Commands](h); ok {
		commands.Started = t.Started
	}
	if files, ok := feature.Find[*filetools.Tools](h); ok {
		files.Committing = t.Committing
	}
}

// StoreOf returns the store of a workspace.
func StoreOf(dir setup.StateDir) Store { return Store(dir.Snapshots()) }

// ConfigOf describes a tracker for a session, by the settings as they were loaded.
func ConfigOf(s *setup.Setup, session string, log *store.Log, warn func(string)) Config {
	return Config{
		Workspace:     s.Workspace(),
		Store:         StoreOf(s.StateDir()),
		Session:       session,
		Log:           log,
		Checkpointing: func() config.Checkpointing { return s.Config.Settings.Agent.Checkpointing },
		Unattended:    !s.Options.Interactive,
		Skip:          sync.OnceValue(func() []string { return ownFiles(s) }),
		Copies:        func(string) bool { return true },
		Env:           s.CommandEnv(),
		Mask:          s.NewMask(),
		Warn:          warn,
	}
}

// ownFiles lists what vtcode itself writes to, which is no change even in the workspace.
func ownFiles(s *setup.Setup) []string {
	here := tool.Workspace("")
	paths := []string{here.Resolve(s.Sources.Dirs.State)}
	if events := s.Config.Settings.Agent.Harness.EventLogPath; events != "" {
		paths = append(paths, here.Resolve(events))
	}
	for _, file := range s.Options.Outputs {
		paths = append(paths, proc.Destinations(file)...)
	}
	return paths
}
