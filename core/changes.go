package core

import (
	"path/filepath"
	"sync"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/internal/feature/snapshot"
	"github.com/vtcode-go/vtcode/core/internal/feature/track"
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
	tracking.Settings = func() config.Agent { return s.rig.current().Config.Settings.Agent }
	tracking.Tree.Copies = func(path string) bool { return !s.rig.launcher.Limits().Hidden(path) }
	tracking.Tree.Mask = secret.Following(func() secret.Mask { return s.rig.toolbox.fitted.Load().Mask })
	tracker := track.New(tracking)
	s.tracker, s.rig.toolbox.commands.Started = tracker, tracker.Started
	if s.opened > 0 {
		tracker.Recover(s.ctx)
	}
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

// tracking describes a tracker for a session that copies nothing ahead of a change.
func (s *Setup) tracking(session string, log *store.Log, warn func(string)) track.Config {
	return track.Config{
		Store: s.snapshots(), Session: session, Log: log, Unattended: !s.Options.Interactive,
		Settings: func() config.Agent { return s.Config.Settings.Agent },
		Tree: snapshot.Config{
			Workspace: tool.Workspace(s.Sources.Workspace), Skip: sync.OnceValue(s.ownFiles),
			Env: s.commandEnv(), Mask: secret.NewMask(s.knownKeys()...), Warn: warn,
			Copies: func(string) bool { return false },
		},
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

func (s *Setup) snapshots() snapshot.Store {
	return snapshot.Store(filepath.Join(s.StateDir(), snapshotsFolder))
}
