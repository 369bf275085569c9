package config

import (
	"encoding/json"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
)

// A codexServer is a table of mcp_servers in Codex's config.toml.
type codexServer struct {
	Command, Cwd, URL string
	Args, Scopes      []string
	Env               map[string]string
	BearerTokenEnv    string            `json:"bearer_token_env_var"`
	Headers           map[string]string `json:"http_headers"`
	HeaderVariables   map[string]string `json:"env_http_headers"`
	EnabledTools      []string          `json:"enabled_tools"`
	DisabledTools     []string          `json:"disabled_tools"`
	TimeoutSecs       float64           `json:"tool_timeout_sec"`
	Enabled           *bool
	// A server is given the whole environment, and two minutes to start.
	PassedVariables []json.RawMessage `json:"env_vars"`
	StartSecs       float64           `json:"startup_timeout_sec"`
}

func (r *foreignReader) codexConfig() {
	var file struct {
		Servers map[string]json.RawMessage `json:"mcp_servers"`
		Hooks   map[string]json.RawMessage
		// These are Codex's own notes on folders that it trusts and notices that it has shown.
		Projects, Notice json.RawMessage
	}
	data, err := readTOMLAsJSON(r.path)
	if err != nil {
		r.Warnings = append(r.Warnings, err.Error())
		return
	}
	if r.unread, err = decodeJSON(data, &file); err != nil {
		r.warn(r.path, "ignored in part: "+jsonProblem(err))
	}
	for _, name := range slices.Sorted(maps.Keys(file.Servers)) {
		var s codexServer
		switch unread, err := decodeJSON(file.Servers[name], &s); {
		case err != nil:
			r.skipServer(r.path, name, errors.New(jsonProblem(err)))
		case s.Enabled == nil || *s.Enabled:
			r.unused(r.path, "the MCP server "+quote(name), unread...)
			r.addServer(s.server(name))
		}
	}
	events := map[string][]claudeHookGroup{}
	for _, event := range slices.Sorted(maps.Keys(file.Hooks)) {
		var groups []claudeHookGroup
		if json.Unmarshal(file.Hooks[event], &groups) != nil {
			r.unread = append(r.unread, "hooks."+event)
		}
		events[event] = groups
	}
	r.addHooks(events)
}

// readTOMLAsJSON lets Codex's TOML share the decoding of the other files.
func readTOMLAsJSON(path string) ([]byte, error) {
	data, err := smallfile.Read(path)
	if err != nil {
		return nil, err
	}
	table, err := parseFile(path, smallfile.Text(data))
	if err != nil {
		return nil, err
	}
	if data, err = json.Marshal(table); err != nil {
		return nil, errors.New(path + ": ignored: it holds inf or nan")
	}
	return data, nil
}

func (s codexServer) server(name string) MCPServer {
	for header, variable := range s.HeaderVariables {
		if s.Headers == nil {
			s.Headers = map[string]string{}
		}
		s.Headers[header] = "${" + variable + ":-}"
	}
	return MCPServer{
		Name: ServerName(name), Command: s.Command, Args: s.Args, Env: s.Env, Dir: s.Cwd,
		Endpoint: s.URL, Headers: s.Headers, BearerTokenEnv: s.BearerTokenEnv, OAuth: MCPOAuth{Scopes: s.Scopes},
		EnabledTools: s.EnabledTools, DisabledTools: s.DisabledTools,
		TimeoutSecs: int(min(math.Ceil(max(s.TimeoutSecs, 0)), 86400)),
	}
}

func (r *foreignReader) codexHooks() {
	var file struct {
		Hooks       map[string][]claudeHookGroup
		Description string
	}
	r.unread = r.readJSON(r.path, &file)
	r.addHooks(file.Hooks)
}
