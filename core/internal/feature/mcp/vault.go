package mcp

import (
	"fmt"
	"path/filepath"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/internal/setup"
	"github.com/vtcode-go/vtcode/core/internal/system/keys"
	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
)

// secretStore is the [Vault] that keeps tokens where provider keys are.
type secretStore struct {
	keys *keys.Store
	lock string
	// hid is called when there is more to mask.
	hid func()
}

func (s secretStore) Load(name string) string {
	// A repository's .env must not choose whose account the user works in.
	if value, from := s.keys.Find(name); from != keys.Dotenv {
		return value
	}
	return ""
}

func (s secretStore) Save(name, value string) error {
	_, err := s.keys.Save(name, value)
	return err
}

func (s secretStore) Delete(name string) error { return s.keys.Delete(name) }

func (s secretStore) Hide(secrets ...string) {
	if s.keys.Hide(secrets...) {
		s.hid()
	}
}

func (s secretStore) Locked(f func() error) error { return smallfile.Locked(s.lock, f) }

// ConfigOf returns what it takes to reach a server, or to sign in to one, outside
// a session. hid is called when a token has been found.
func ConfigOf(s *setup.Setup, hid func()) Config {
	return Config{
		Dir:     s.Sources.Workspace,
		Getenv:  s.Options.Getenv,
		Proxy:   s.Options.Proxy,
		Version: s.Options.VersionOrDev(),
		Vault:   secretStore{keys: s.Keys, lock: filepath.Join(s.Sources.Dirs.State, "mcp-tokens.lock"), hid: hid},
	}
}

// ServerOf returns the settings of a server that is in force.
func ServerOf(s *setup.Setup, name string) (config.MCPServer, error) {
	for _, server := range s.Config.Settings.MCP.Providers {
		if server.Name == name {
			return server, nil
		}
	}
	return config.MCPServer{}, fmt.Errorf(`there is no MCP server %q in force; "vtcode mcp list" shows them, and any that wait for approval`, name)
}
