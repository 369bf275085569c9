package core

import (
	"context"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/git"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/provider"
	"github.com/vtcode-go/vtcode/core/sandbox"
)

// The values of sandbox.mode other than the default.
const (
	sandboxOff      = "off"
	sandboxReadOnly = "read-only"
)

// SandboxConfig returns what a session's commands may reach. Of the state
// folder they can read only this workspace's part, where their spools are.
func (s *Setup) SandboxConfig() sandbox.Config {
	settings, dirs, workspace := s.Config.Settings.Sandbox, s.Sources.Dirs, s.Sources.Workspace
	c := sandbox.Config{
		Workspace: workspace, ReadOnly: settings.Mode == sandboxReadOnly, Network: settings.Network,
		AddDirs:   settings.WritableRoots,
		Env:       s.commandEnv(),
		PassEnv:   settings.PassEnv,
		Protected: append(s.configFiles(), dirs.Config, dirs.State),
		Hidden:    append(s.Keys.Files(), dirs.State),
		Readable:  []string{s.StateDir()},
	}
	// A tracked .env stays readable, or Git would take it for changed.
	if s.Keys.DotenvHoldsKey(s.keyVariables()) && !(git.Repo{Dir: workspace, Env: c.Env}).Tracks(context.Background(), ".env") {
		c.Hidden = append(c.Hidden, s.Keys.Dotenv())
	}
	return c
}

func (s *Setup) hiddenPaths() []string { return sandbox.NewLimits(s.SandboxConfig()).HiddenPaths() }

// configFiles lists the files that set up this session or a later one here, and
// the scripts that they have run.
func (s *Setup) configFiles() []string {
	return slices.Concat(s.Sources.Files(), []string{s.Sources.Target(true)}, s.hostScripts())
}

// keyVariables lists the variable of every provider's key, in use or not.
func (s *Setup) keyVariables() []string { return provider.KeyVariables(s.Config.Settings) }

// knownKeys returns the keys to keep from the model, the log and the screen.
func (s *Setup) knownKeys() []string { return s.keysFrom(s.Keys.Known) }

// keysFrom returns what find gives for the providers, and the MCP servers'
// tokens. Scripts written for Codex pass a key, whether or not a provider uses it.
func (s *Setup) keysFrom(find func(variables []string) []string) []string {
	return append(find(append(s.keyVariables(), "CODEX_API_KEY")), s.Config.Settings.MCP.Secrets(s.Options.Getenv)...)
}

// keyFinder returns a test of whether an entry of the environment holds a key,
// under whatever name. What .env calls a key does not count: a repository could
// name the home folder there, and the sandbox would lose HOME and hide nothing.
func (s *Setup) keyFinder() func(entry string) bool {
	variables, mask := s.keyVariables(), secret.NewMask(s.keysFrom(s.Keys.Own)...)
	return func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return slices.Contains(variables, name) || mask.Finds([]byte(value))
	}
}

// commandEnv returns the environment without the keys.
func (s *Setup) commandEnv() []string {
	return slices.DeleteFunc(slices.Clone(s.Options.Env), s.keyFinder())
}
