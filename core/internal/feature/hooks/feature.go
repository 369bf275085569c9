package hooks

import (
	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/policy"
)

// Feature runs the user's lifecycle hooks. A workspace's own are in the settings
// only while they are approved.
func Feature(host *feature.Host) (feature.Feature, error) {
	settings := func() config.Lifecycle { return host.Env().Config.Settings.Hooks.Lifecycle }
	if err := Check(settings()); err != nil {
		return feature.Feature{}, err
	}
	h := New(Config{
		Settings:   settings,
		Env:        func() ([]string, secret.Mask) { return host.Env().CommandEnv(), host.Env().Mask },
		Launcher:   host.Launcher.Host,
		Workspace:  host.Env().Sources.Workspace,
		SessionID:  host.ID,
		Transcript: host.Log.Path(),
		Resumed:    host.Opened > 0,
		Log:        host.Log,
		Stages:     host.Stages(),
		Warn:       host.WarnOnce,
	})
	return feature.Feature{
		Policies:   []policy.Policy{feature.Watch(h)},
		Check:      h.CheckVerdict,
		BeforeTurn: h.BeforeTurn,
		AroundCall: h.Stage,
		Close:      func() error { return h.End(host.Context()) },
	}, nil
}
