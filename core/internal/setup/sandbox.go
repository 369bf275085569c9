package setup

import (
	"context"
	"slices"

	"github.com/vtcode-go/vtcode/core/internal/system/git"
	"github.com/vtcode-go/vtcode/core/internal/tools/permit"
	"github.com/vtcode-go/vtcode/core/sandbox"
)

// The values of sandbox.mode other than the default.
const (
	SandboxOff      = "off"
	SandboxReadOnly = "read-only"
)

// Sandboxed reports whether commands are to be confined.
func (s *Setup) Sandboxed() bool { return s.Config.Settings.Sandbox.Mode != SandboxOff }

// MayEscalate reports whether a command could be let out of the sandbox, by
// somebody who is asked or by a rule.
func (s *Setup) MayEscalate() bool {
	return s.Options.Interactive || s.Options.Approve != nil || permit.LetsOut(slices.Concat(s.Config.Settings.Permissions.Allow, s.Trust.Allow))
}

// SandboxConfig returns what a session's commands may reach. Of the state
// folder they can read only this workspace's part, where their spools are.
func (s *Setup) SandboxConfig() sandbox.Config {
	settings, dirs, workspace := s.Config.Settings.Sandbox, s.Sources.Dirs, s.Sources.Workspace
	c := sandbox.Config{
		Workspace: workspace, ReadOnly: settings.Mode == SandboxReadOnly, Network: settings.Network,
		AddDirs:    settings.WritableRoots,
		Env:        s.CommandEnv(),
		Escalation: s.MayEscalate(),
		PassEnv:    settings.PassEnv,
		Protected:  append(s.ConfigFiles(), dirs.Config, dirs.State),
		Hidden:     append(s.Keys.Files(), dirs.State),
		Readable:   []string{string(s.StateDir())},
	}
	if s.Sources.File == "" && workspace != dirs.Config { // or else it is trusted like the user's own
		c.WorkspaceSettings = s.Sources.Target(true)
	}
	// A tracked .env stays readable, or Git would take it for changed.
	if s.Keys.DotenvHoldsKey(s.keyVariables()) && !(git.Repo{Dir: workspace, Env: c.Env}).Tracks(context.Background(), ".env") {
		c.Hidden = append(c.Hidden, s.Keys.Dotenv())
	}
	return c
}

// HiddenPaths lists the credentials, keys and state that commands cannot read.
func (s *Setup) HiddenPaths() []string { return sandbox.NewLimits(s.SandboxConfig()).HiddenPaths() }

// ConfigFiles lists the files that set up this session or a later one here, and
// the scripts that they have run.
func (s *Setup) ConfigFiles() []string {
	return slices.Concat(s.Sources.Files(), []string{s.Sources.Target(true)}, s.hostScripts())
}
