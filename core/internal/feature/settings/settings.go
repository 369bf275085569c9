// Package settings keeps an open session in step with its files of settings and keys.
package settings

import (
	"reflect"
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/setup"
	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
)

// Feature reports the settings that do not apply. While a person is there, it loads
// them again whenever one of their files changes.
func Feature(h *feature.Host) (feature.Feature, error) {
	env := h.Env()
	report(h, &env.Setup)
	if h.Attended() {
		files := slices.Concat(env.Sources.Files(), env.Keys.Files(), []string{env.Keys.Dotenv()})
		if err := smallfile.Watch(h.Context(), files, func() { Reload(h) }); err != nil {
			h.Warn("Changes to the settings apply only from the next start: " + err.Error())
		}
	}
	return feature.Feature{}, nil
}

// Reload takes up the settings as they now are, keeping the session's model
// and agent. If they cannot be used, the last good ones stay.
func Reload(h *feature.Host) {
	var err error
	changed := false
	h.Update(func(env *feature.Env) {
		next := env.Setup
		if err = next.Reload(); err == nil {
			changed = !reflect.DeepEqual(env.Config.Settings, next.Config.Settings)
			env.Setup = next
		}
	})
	if err != nil {
		h.Warn("The last good settings stay in use: " + err.Error())
	}
	if changed {
		h.Record(event.SettingsReloaded{})
	}
	report(h, &h.Env().Setup)
}

// Set changes one setting in the user's file, or if local in the workspace's, with
// effect on the session. It returns the file's path.
func Set(h *feature.Host, key, value string, local bool) (path string, err error) {
	scratch := h.Env().Setup
	if path, err = scratch.Set(key, value, local); err == nil {
		Reload(h)
	}
	return path, err
}

func report(h *feature.Host, s *setup.Setup) {
	for _, warning := range s.Config.Warnings {
		h.WarnOnce(warning)
	}
	h.NameOnce(s.Config.Unused...)
	if held := s.Config.Held; len(held.Lines) > 0 {
		h.WarnOnce("These settings are ignored until you approve them at an interactive start: " + held.Summary())
	}
	for _, warning := range s.Keys.Warnings() {
		h.WarnOnce(warning)
	}
}
