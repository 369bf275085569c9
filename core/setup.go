package core

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/permit"
	"github.com/vtcode-go/vtcode/core/keys"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/policy"
	"github.com/vtcode-go/vtcode/core/tool"
	"github.com/vtcode-go/vtcode/core/trust"
)

// Latest is the [Options.Resume] that names the workspace's newest session.
const Latest = "latest"

// Options describe a session. With none set, it is an unattended one in the
// current folder, with the user's own settings and keys.
type Options struct {
	// Workspace is the folder to work in.
	Workspace string
	// Env is where keys and the user's folders are looked up. Commands get it
	// without the keys. If nil, it is the process's environment.
	Env []string

	// ConfigFile takes the place of the workspace's vtcode.toml.
	ConfigFile string
	// Overrides are settings of the form KEY=VALUE. They beat every file, and
	// Flags beat them.
	Overrides []string
	Flags     []config.Flag

	// Interactive says that somebody answers approvals. Without it, a call
	// that needs one is denied.
	Interactive bool
	// Approve, if set, decides on each such call instead, one at a time.
	Approve func(context.Context, event.ApprovalRequested) event.Decision
	// AnswerOnly gives a session that has no tools and is not saved.
	AnswerOnly bool
	// Resume is the ID of a saved session to carry on, or [Latest].
	Resume string
	// OutputSchema names a file with a JSON Schema that each final answer must
	// fit. A turn that cannot give such an answer is blocked.
	OutputSchema string

	// Model replaces the model that the settings choose. Subagents use it too,
	// so it can be given several requests at once.
	Model llm.Model
	// Tools and Policies join the built-in ones. The tools run unasked, unless
	// a permission rule says otherwise.
	Tools    []tool.Tool
	Policies []policy.Policy
	// Commands join the slash commands.
	Commands []Command
	// Version is the program's, for the commands and servers that are told it.
	Version string
	// Outputs are where the program writes while the session runs. A file behind one
	// does not count as changed, even in the workspace.
	Outputs []*os.File
	// Logger, if set, gets a line for each record, at a level that fits it.
	Logger *slog.Logger
}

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
	workspace, err := realFolder(cmp.Or(o.Workspace, "."))
	if err != nil {
		return config.Sources{}, fmt.Errorf("cannot use the workspace: %w", err)
	}
	return config.Sources{
		Dirs: dirs, Workspace: workspace, File: o.ConfigFile, Overrides: o.Overrides, Flags: o.Flags,
		CheckRule: permit.CheckRule,
	}, nil
}

// Load reads the settings and the trust record that apply to the options.
func Load(o Options) (*Setup, error) { return newSetup(o, (*Setup).load) }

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

func (s *Setup) load() (err error) {
	if s.Trust, err = trust.Load(s.Sources.Dirs, s.Sources.Workspace); err != nil {
		return err
	}
	level, err := trust.FromEnv(s.Options.Getenv(trustVariable))
	if err != nil {
		return err
	}
	s.Trust.Level = cmp.Or(level, s.Trust.Level)
	s.Sources.Approved = s.Trust.Approved
	s.Config, err = config.Load(s.Sources)
	return err
}

const trustVariable = "VTCODE_TRUST_WORKSPACE"

// Remember changes the workspace's trust record, and loads the settings again.
func (s *Setup) Remember(change func(*trust.Record)) error {
	if err := trust.Update(s.Sources.Dirs, s.Sources.Workspace, change); err != nil {
		return err
	}
	return s.load()
}

// Agent returns the agent that a new session starts with.
func (s *Setup) Agent() event.Agent {
	settings := s.Config.Settings
	if settings.Automation.FullAuto.Enabled && !s.Config.FromFlag("default_primary_agent") {
		return event.AgentAuto
	}
	return event.Agent(settings.DefaultPrimaryAgent)
}

// NeedsFullTrust reports whether the agent needs more trust than the workspace has.
func (s *Setup) NeedsFullTrust() bool {
	return s.Agent() == event.AgentAuto && s.Trust.Level != trust.FullAuto
}

// StateDir returns the folder that holds this workspace's sessions and spools.
func (s *Setup) StateDir() string { return s.Sources.Dirs.WorkspaceState(s.Sources.Workspace) }

// Getenv looks a variable up in Env.
func (o Options) Getenv(name string) string {
	if o.Env == nil {
		return os.Getenv(name)
	}
	for _, entry := range slices.Backward(o.Env) {
		if key, value, _ := strings.Cut(entry, "="); key == name {
			return value
		}
	}
	return ""
}

// realFolder returns the absolute path of a folder, with links resolved.
func realFolder(path string) (string, error) {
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
