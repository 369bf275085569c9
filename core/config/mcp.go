package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// maxServerName leaves room for a tool's own name in the 64 characters that providers allow.
const maxServerName = 40

// MCP lists the servers whose tools a session can use.
type MCP struct {
	Providers []MCPServer `toml:"providers" merge:"add" doc:"An MCP server, with a command or an endpoint."`
}

// MCPServer says how to start or reach one server.
type MCPServer struct {
	Name           string            `toml:"name" doc:"The SERVER in mcp__SERVER__TOOL."`
	Command        string            `toml:"command" doc:"The program. It runs outside the sandbox."`
	Args           []string          `toml:"args" doc:"The program's arguments."`
	Env            map[string]string `toml:"env" doc:"Extra environment variables."`
	Dir            string            `toml:"dir" doc:"The program's folder, if not the workspace."`
	Endpoint       string            `toml:"endpoint" doc:"The address of an HTTP server."`
	Transport      string            `toml:"transport" oneof:"http sse" doc:"sse skips trying streamable HTTP."`
	Headers        map[string]string `toml:"headers" doc:"Headers for the endpoint."`
	BearerTokenEnv string            `toml:"bearer_token_env" doc:"The variable with the bearer token."`
	TimeoutSecs    int               `toml:"timeout_secs" min:"1" max:"86400" doc:"Time for one call, 300 by default."`
	EnabledTools   []string          `toml:"enabled_tools" doc:"The only tools to offer."`
	DisabledTools  []string          `toml:"disabled_tools" doc:"Tools to leave out."`
	OAuth          MCPOAuth          `toml:"oauth" doc:"Your own OAuth client, for signing in."`
}

// MCPOAuth describes an OAuth client that was registered beforehand.
type MCPOAuth struct {
	ClientID        string   `toml:"client_id" doc:"The client's ID, or the https address of its metadata document."`
	ClientSecretEnv string   `toml:"client_secret_env" doc:"The variable with the client's secret."`
	CallbackPort    int      `toml:"callback_port" min:"1" max:"65535" doc:"A fixed port for http://localhost:PORT/callback."`
	Scopes          []string `toml:"scopes" doc:"Scopes to request, in place of the server's."`
}

// SSETransport is the [MCPServer.Transport] of a server that speaks HTTP+SSE.
const SSETransport = "sse"

func serversPath() []string { return []string{"mcp", "providers"} }

func serversKey() *Key { return schema().find(serversPath()...) }

// Target returns the command line or the address, safe for a terminal and
// without the parts of an address that can hold a credential.
func (s MCPServer) Target() string {
	return escape(strings.TrimSpace(strings.Join(append([]string{publicPart(s.Endpoint), s.Command}, s.Args...), " ")))
}

func (s MCPServer) check() error {
	switch {
	case s.Name == "" || s.Name != ServerName(s.Name):
		return fmt.Errorf("its name must be up to %d letters, digits and hyphens, with single underscores between them", maxServerName)
	case (s.Command == "") == (s.Endpoint == ""):
		return errors.New("give it either a command or an endpoint")
	case s.Command != "" && (len(s.Headers) > 0 || s.BearerTokenEnv != ""):
		return errors.New("headers and a bearer token go with an endpoint; give a command its values in env")
	case s.Endpoint != "" && len(s.Args)+len(s.Env) > 0:
		return errors.New("args and env go with a command; give an endpoint its values in headers")
	case s.Endpoint != "" && !slices.ContainsFunc([]string{"http://", "https://", "${"}, func(start string) bool { return strings.HasPrefix(s.Endpoint, start) }):
		return errors.New("its endpoint must start with https:// or http://")
	}
	return nil
}

// ServerName returns the nearest valid name. None holds "__" or ends in "_", so
// the rule mcp__a__* cannot cover another server's tools.
func ServerName(text string) string {
	name := strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !isAlphanumeric(r) && r != '-' }), "_")
	return strings.TrimSuffix(name[:min(len(name), maxServerName)], "_")
}

func isAlphanumeric(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

func named(name string) func(MCPServer) bool { return func(s MCPServer) bool { return s.Name == name } }

// keepServers returns those that are valid, and warns of the others. Of two with
// one name, it keeps the later.
func (l *Loaded) keepServers(source string, servers []MCPServer) (kept []MCPServer) {
	for _, s := range servers {
		if err := s.check(); err != nil {
			l.skipServer(source, s.Name, err)
			continue
		}
		kept = append(slices.DeleteFunc(kept, named(s.Name)), s)
	}
	return kept
}

func (l *Loaded) skipServer(source, name string, reason error) {
	l.warn(source, fmt.Sprintf("ignored the MCP server %s: %v", shorten(quote(name)), reason))
}
