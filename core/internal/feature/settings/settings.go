// Package settings keeps an open session in step with its files of settings and keys.
package settings

import (
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/config"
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
	return feature.Feature{Commands: feature.Commands(feature.Command{
		Name: "add-dir", Usage: "DIR", Summary: "Also allow changes in a folder, until the session closes",
		Run: func(_ context.Context, dir string) error { return addDir(h, dir) },
	})}, nil
}

// addDir does what the flag --add-dir would have done.
func addDir(h *feature.Host, dir string) error {
	if dir == "" {
		return errors.New("usage: /add-dir DIR")
	}
	env := h.Env()
	dir = env.Workspace().Resolve(env.ExpandHome(strings.Trim(dir, `"'`)))
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return fmt.Errorf("there is no folder %s", dir)
	}
	h.Update(func(env *feature.Env) {
		env.Sources.Flags = append(slices.Clip(env.Sources.Flags), config.Flag{Name: "--add-dir", Key: "sandbox.writable_roots", Value: dir})
	})
	Reload(h)
	if !slices.Contains(h.Env().Config.Settings.Sandbox.WritableRoots, dir) {
		return fmt.Errorf("%s is added once the settings load again", dir)
	}
	return h.Say("Changes are allowed in %s too, until the session closes.", dir)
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
	if held := s.Config.Held; len(held.Lines) > 0 && held.Key() != s.Trust.Refused {
		h.WarnOnce("These settings are ignored until you approve them at an interactive start: " + held.Summary())
	}
	for _, warning := range s.Keys.Warnings() {
		h.WarnOnce(warning)
	}
}
