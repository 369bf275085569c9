package core

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
)

// watch reloads whenever a file of settings or keys changes.
func (s *Session) watch(sources config.Sources) {
	keys := s.rig.current().Keys
	if err := smallfile.Watch(s.ctx, slices.Concat(sources.Files(), keys.Files(), []string{keys.Dotenv()}), s.reload); err != nil {
		s.warn("Changes to the settings apply only from the next start: " + err.Error())
	}
}

// reload takes up the settings as they now are, keeping the session's model
// and agent. If they cannot be used, the last good ones stay.
func (s *Session) reload() {
	setup := s.rig.current().Setup
	if err := setup.load(); err != nil {
		s.warn("The last good settings stay in use: " + err.Error())
		setup = s.rig.current().Setup // a new key is hidden all the same
	}
	s.log.Hide(setup.knownKeys())
	changed := false
	s.rig.change(func(c *choices) {
		changed = !reflect.DeepEqual(c.Config.Settings, setup.Config.Settings)
		c.Setup = setup
	})
	if changed {
		_ = s.log.Append(event.SettingsReloaded{}) // the next turn meets the same error
	}
	s.reportSettings(setup.Config)
	for _, warning := range setup.Keys.Warnings() {
		s.warnOnce(warning)
	}
}

// reportSettings tells the user of settings that do not apply.
func (s *Session) reportSettings(loaded config.Loaded) {
	for _, warning := range loaded.Warnings {
		s.warnOnce(warning)
	}
	if held := loaded.Held.Lines; len(held) > 0 {
		s.warnOnce(fmt.Sprintf("These workspace settings are ignored until you approve them at an interactive start: %s", strings.Join(held, "; ")))
	}
}
