package core

import (
	"path/filepath"
	"sync"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/internal/feature/changes"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/system/proc"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/runloop"
	"github.com/vtcode-go/vtcode/core/tool"
)

// addChangeTracking adds the snapshots, and the records of what changed on disk.
func (s *Session) addChangeTracking(parts *runloop.Config) error {
	c := s.rig.current()
	tracking := c.tracking(s.id, s.log, s.warnOnce)
	tracking.Checkpointing = func() config.Checkpointing { return s.rig.current().Config.Settings.Agent.Checkpointing }
	tracking.Copies = func(path string) bool { return !s.rig.launcher.Limits().Hidden(path) }
	tracking.Mask = secret.Following(func() secret.Mask { return s.rig.toolbox.fitted.Load().Mask })
	tracker := changes.New(tracking)
	tracker.Recover(s.ctx)
	s.tracker = tracker
	s.rig.toolbox.commands.Started = tracker.Started
	s.rig.toolbox.committing = tracker.Committing
	parts.Reviews = append(parts.Reviews, tracker.Review)
	parts.Stages = append(parts.Stages, tracker.Stage)
	parts.Runtime = tracker.Runtime(parts.Runtime, false)
	s.cleanups = append(s.cleanups, func() error {
		if err := tracker.Close(s.ctx); err != nil || s.dir != "" {
			return err
		}
		return tracking.Store.Remove(s.id)
	})
	return nil
}

// tracking describes a tracker for a session, by the settings as they were loaded.
func (s *Setup) tracking(session string, log *store.Log, warn func(string)) changes.Config {
	return changes.Config{
		Workspace: tool.Workspace(s.Sources.Workspace), Store: s.snapshots(), Session: session, Log: log,
		Checkpointing: func() config.Checkpointing { return s.Config.Settings.Agent.Checkpointing },
		Unattended:    !s.Options.Interactive,
		Skip:          sync.OnceValue(s.ownFiles),
		Copies:        func(string) bool { return true },
		Env:           s.commandEnv(), Mask: secret.NewMask(s.knownKeys()...), Warn: warn,
	}
}

// ownFiles lists what vtcode itself writes to, which is no change even in the workspace.
func (s *Setup) ownFiles() []string {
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

func (s *Setup) snapshots() changes.Store {
	return changes.Store(filepath.Join(s.StateDir(), snapshotsFolder))
}
