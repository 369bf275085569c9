package core

import (
	"slices"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/internal/feature/hooks"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/runloop"
)

// addHooks adds the user's lifecycle hooks. A workspace's own are in the
// settings only while they are approved.
func (s *Session) addHooks(parts *runloop.Config) error {
	c := s.rig.current()
	settings := func() config.Lifecycle { return s.rig.current().Config.Settings.Hooks.Lifecycle }
	if err := hooks.Check(settings()); err != nil {
		return err
	}
	h := hooks.New(hooks.Config{
		Settings: settings, Launcher: s.rig.launcher.Host, Log: s.log, Stages: slices.Clone(parts.Stages), Warn: s.warnOnce,
		Workspace: c.Sources.Workspace, SessionID: s.id, Transcript: s.log.Path(), Resumed: s.opened > 0,
		Env: func() ([]string, secret.Mask) {
			now := s.rig.current()
			return now.commandEnv(), secret.NewMask(now.knownKeys()...)
		},
	})
	parts.Observers = append(parts.Observers, h)
	parts.Reviews = append(parts.Reviews, h.Review)
	parts.Stages = slices.Insert(parts.Stages, 0, h.Stage)
	s.intakes = slices.Insert(s.intakes, 0, h.Intake) // nothing else sees a message that is refused
	s.cleanups = append(s.cleanups, func() error { return h.End(s.ctx) })
	return nil
}
