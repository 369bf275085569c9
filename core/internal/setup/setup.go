// Package setup holds what is known before a session opens: its options, and the
// workspace with its settings, trust, keys and providers.
package setup

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/keys"
	"github.com/vtcode-go/vtcode/core/internal/system/trust"
	"github.com/vtcode-go/vtcode/core/internal/tools/permit"
	"github.com/vtcode-go/vtcode/core/tool"
)

// A Setup is a workspace with its settings, trust and keys: what is known
// before a session opens. Loading one writes nothing and reads no key.
type Setup struct {
	Options Options
	Sources config.Sources
	Config  config.Loaded
	// Trust is the workspace's record, with the level that holds for this run.
	Trust trust.Record
	Keys  *keys.Store
}

// Locate finds the workspace and the places that its settings come from,
// without reading them.
func Locate(o Options) (config.Sources, error) {
	dirs, err := config.FindDirs(o.Getenv)
	if err != nil {
		return config.Sources{}, err
	}
	workspace, err := RealFolder(cmp.Or(o.Workspace, "."))
	if err != nil {
		return config.Sources{}, fmt.Errorf("cannot use the workspace: %w", err)
	}
	return config.Sources{
		Dirs: dirs, Workspace: workspace, File: o.ConfigFile, Overrides: o.Overrides, Flags: o.Flags,
		CheckRule: permit.CheckRule,
	}, nil
}

// Load reads the settings and the trust record that apply to the options.
func Load(o Options) (*Setup, error) { return newSetup(o, (*Setup).Reload) }

// Bare is [Load] with the default settings, for when the real ones are broken.
func Bare(o Options) (*Setup, error) {
	return newSetup(o, func(s *Setup) error {
		s.Config.Settings = config.Defaults()
		return nil
	})
}

func newSetup(o Options, fill func(*Setup) error) (*Setup, error) {
	if o.Env == nil {
		o.Env = os.Environ()
	}
	sources, err := Locate(o)
	if err != nil {
		return nil, err
	}
	s := &Setup{Options: o, Sources: sources}
	if err := fill(s); err != nil {
		return nil, err
	}
	s.Keys = keys.Open(keys.Config{
		Getenv: o.Getenv, Dirs: sources.Dirs, Workspace: sources.Workspace,
		Mode: s.Config.Settings.Agent.CredentialStorageMode,
	})
	return s, nil
}

// Reload reads the settings and the trust record again.
func (s *Setup) Reload() (err error) {
	if s.Trust, err = trust.Load(s.Sources.Dirs, s.Sources.Workspace); err != nil {
		return err
	}
	level, err := trust.FromEnv(s.Options.Getenv(TrustVariable))
	if err != nil {
		return err
	}
	s.Trust.Level = cmp.Or(level, s.Trust.Level)
	s.Sources.Approved, s.Sources.Origin = s.Trust.Approved, s.Trust.Origin
	s.Config, err = config.Load(s.Sources)
	return err
}

// TrustVariable sets the level of trust for one run.
const TrustVariable = "VTCODE_TRUST_WORKSPACE"

// Remember changes the workspace's trust record, and loads the settings again.
func (s *Setup) Remember(change func(*trust.Record)) error {
	if err := trust.Update(s.Sources.Dirs, s.Sources.Workspace, change); err != nil {
		return err
	}
	return s.Reload()
}

// StartingAgent returns the agent that a new session starts with.
func (s *Setup) StartingAgent() event.Agent {
	settings := s.Config.Settings
	if settings.Automation.FullAuto.Enabled && !s.Config.FromFlag("default_primary_agent") {
		return event.AgentAuto
	}
	return event.Agent(settings.DefaultPrimaryAgent)
}

// NeedsFullTrust reports whether the agent needs more trust than the workspace has.
func (s *Setup) NeedsFullTrust() bool {
	return s.StartingAgent() == event.AgentAuto && s.Trust.Level != trust.FullAuto
}

// Trusted reports whether the user has let tools run in the workspace.
func (s *Setup) Trusted() bool {
	return s.Trust.Level == trust.ToolsPolicy || s.Trust.Level == trust.FullAuto
}

// CheckAgent returns an error if the workspace is not trusted enough for an agent.
func (s *Setup) CheckAgent(agent event.Agent) error {
	if agent == event.AgentAuto && s.Trust.Level != trust.FullAuto {
		return fmt.Errorf("auto mode needs full-auto trust in this workspace: start vtcode with --full-auto, or with %s=full-auto", TrustVariable)
	}
	return nil
}

// FullAuto reports whether full-auto is both configured and allowed.
func (s *Setup) FullAuto() bool {
	return s.Config.Settings.Automation.FullAuto.Enabled && s.CheckAgent(event.AgentAuto) == nil
}

// Set changes one setting in the user's file, or if local in the workspace's,
// and loads the settings again. It returns the file's path.
func (s *Setup) Set(key, value string, local bool) (path string, err error) {
	if path, err = config.Set(s.Sources, local, key, value); err != nil {
		return "", err
	}
	return path, s.Reload()
}

// Workspace returns the folder that a session works in.
func (s *Setup) Workspace() tool.Workspace { return tool.Workspace(s.Sources.Workspace) }

// RealFolder returns the absolute path of a folder, with links resolved.
func RealFolder(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder", path)
	}
	if path, err = filepath.Abs(path); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}
