package config

import (
	"maps"
	"net/url"
	"slices"
	"strings"
)

const hidden = "***"

// masked returns a copy of the settings that is safe to show.
func (s Settings) masked() Settings {
	s.MCP.Providers, s.CustomProviders = slices.Clone(s.MCP.Providers), slices.Clone(s.CustomProviders)
	s.ProviderOverrides = maps.Clone(s.ProviderOverrides)
	for i, server := range s.MCP.Providers {
		s.MCP.Providers[i] = server.masked(func(string) bool { return true })
	}
	for i, p := range s.CustomProviders {
		s.CustomProviders[i].BaseURL, s.CustomProviders[i].Access = publicPart(p.BaseURL), p.masked()
	}
	for name, o := range s.ProviderOverrides {
		o.BaseURL, o.Access = publicPart(o.BaseURL), o.masked()
		s.ProviderOverrides[name] = o
	}
	return s
}

// masked returns the server with its headers hidden, and those of its variables
// that hide picks out.
func (s MCPServer) masked(hide func(variable string) bool) MCPServer {
	s.Endpoint, s.Env, s.Headers = publicPart(s.Endpoint), maps.Clone(s.Env), maps.Clone(s.Headers)
	for name := range s.Headers {
		s.Headers[name] = hidden
	}
	for name := range s.Env {
		if hide(name) {
			s.Env[name] = hidden
		}
	}
	return s
}

// publicPart hides an address's password and query. An address with a variable
// is left whole, since the variable could move where those parts begin.
func publicPart(endpoint string) string {
	u, err := url.Parse(endpoint)
	if err != nil || strings.Contains(endpoint, "${") {
		return endpoint
	}
	if u.RawQuery != "" {
		u.RawQuery = hidden
	}
	return u.Redacted()
}

// isMasked reports whether text holds an address as [publicPart] shows it.
func isMasked(text string) bool {
	return strings.Contains(text, "?"+hidden) || strings.Contains(text, ":xxxxx@")
}
