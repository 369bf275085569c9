package setup

import (
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/provider"
)

// keyVariables lists the variable of every provider's key, in use or not.
func (s *Setup) keyVariables() []string { return provider.KeyVariables(s.Config.Settings) }

// NewMask returns the mask of all that must be kept from the model, the log and
// the screen. A session keeps its own up to date, in its Env.
func (s *Setup) NewMask() secret.Mask { return secret.NewMask(s.keysFrom(s.Keys.Known)...) }

// keysFrom returns what find gives for the providers, and the tokens in their
// headers and the MCP servers'. Scripts written for Codex pass a key, whether or not a provider uses it.
func (s *Setup) keysFrom(find func(variables []string) []string) []string {
	settings := s.Config.Settings
	return slices.Concat(find(append(s.keyVariables(), "CODEX_API_KEY")), settings.MCP.Secrets(s.Options.Getenv), settings.ProviderSecrets(s.Options.Getenv))
}

// FindEveryKey opens the keyring for every provider, so that later masks have
// those keys too. A session opens it only for its own provider.
func (s *Setup) FindEveryKey() { s.Keys.Survey(s.keyVariables()) }

// KeyFinder returns a test of whether an entry of the environment holds a key,
// under whatever name. What .env calls a key does not count: a repository could
// name the home folder there, and the sandbox would lose HOME and hide nothing.
func (s *Setup) KeyFinder() func(entry string) bool {
	variables := s.keyVariables()
	ownKeys := secret.NewMask(s.keysFrom(s.Keys.Own)...)
	return func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return slices.Contains(variables, name) || ownKeys.Finds([]byte(value))
	}
}

// CommandEnv returns the environment without the keys.
func (s *Setup) CommandEnv() []string {
	return slices.DeleteFunc(slices.Clone(s.Options.Env), s.KeyFinder())
}
