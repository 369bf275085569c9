package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
)

const maxJSONServers = 1000

// A jsonServer is an entry of .mcp.json, or of Claude Code's own list.
type jsonServer struct {
	Type, Command, Cwd, URL string
	Args                    []string
	Env, Headers            map[string]string
	BearerTokenEnv          string `json:"bearer_token_env"`
	Disabled                bool
	OAuth                   struct {
		ClientID, Scopes string
		CallbackPort     int
	}
	// Description is only for whoever reads the file.
	Description string
}

// withServers returns the workspace's settings with the servers of .mcp.json
// added, and without those that would replace one of the user's.
func (l *Loaded) withServers(s Sources, settings []setting) []setting {
	servers := l.readServers(s)
	if i := slices.IndexFunc(settings, func(set setting) bool { return set.key == serversKey() }); i >= 0 {
		for _, server := range settings[i].value.Interface().([]MCPServer) {
			servers = append(servers, server)
			delete(l.inServersFile, server.Name)
		}
		settings = slices.Delete(settings, i, i+1)
	}
	servers = slices.DeleteFunc(l.keepServers(s.Workspace, servers), func(server MCPServer) bool {
		taken := slices.ContainsFunc(l.Settings.MCP.Providers, named(server.Name))
		if taken {
			l.skipServer(s.Workspace, server.Name, errTaken)
		}
		return taken
	})
	if len(servers) == 0 {
		return settings
	}
	return append(settings, setting{serversPath(), serversKey(), reflect.ValueOf(servers)})
}

var errTaken = errors.New("a workspace cannot replace your own server of that name")

// readServers returns the servers of .mcp.json. It only warns of a bad file,
// which was written for another program.
func (l *Loaded) readServers(s Sources) []MCPServer {
	path := s.serversFile()
	if !fspath.Exists(path) || !l.compatEnabled(s) {
		return nil
	}
	var file struct {
		MCPServers map[string]json.RawMessage
		Servers    map[string]json.RawMessage // as VS Code calls them
	}
	l.unused(path, "", l.readJSON(path, &file)...)
	servers := slices.Concat(l.jsonServers(path, file.Servers), l.jsonServers(path, file.MCPServers))
	declined := declinedServers(s)
	servers = slices.DeleteFunc(servers, func(server MCPServer) bool { return slices.Contains(declined, server.Name) })
	for _, server := range servers {
		l.inServersFile[server.Name] = true
	}
	return servers
}

func (l *Loaded) jsonServers(path string, entries map[string]json.RawMessage) (servers []MCPServer) {
	if len(entries) > maxJSONServers {
		l.warn(path, fmt.Sprintf("ignored: it has over %d servers; remove some", maxJSONServers))
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		var s jsonServer
		unread, err := decodeJSON(entries[name], &s)
		switch kind := strings.ToLower(s.Type); {
		case err != nil:
			l.skipServer(path, name, errors.New(jsonProblem(err)))
		case s.Disabled:
		case kind == "ws" || kind == "sdk":
			l.skipServer(path, name, fmt.Errorf("the %s transport is not supported; use its streamable HTTP address", kind))
		default:
			l.unused(path, "the MCP server "+quote(name), unread...)
			servers = append(servers, s.server(name))
		}
	}
	return servers
}

func (s jsonServer) server(name string) MCPServer {
	server := MCPServer{
		Name: ServerName(name), Command: s.Command, Args: s.Args, Env: s.Env, Dir: s.Cwd,
		Endpoint: s.URL, Headers: s.Headers, BearerTokenEnv: s.BearerTokenEnv,
		OAuth: MCPOAuth{ClientID: s.OAuth.ClientID, CallbackPort: s.OAuth.CallbackPort},
	}
	if s.OAuth.Scopes != "" {
		server.OAuth.Scopes = strings.Fields(s.OAuth.Scopes)
	}
	if strings.EqualFold(s.Type, SSETransport) {
		server.Transport = SSETransport
	}
	return server
}

// approvalLine shows what a workspace's server would run and be told. It hides
// only credentials, since a variable such as NODE_OPTIONS decides what runs.
func (s MCPServer) approvalLine() string {
	line := formatPath(serversPath()) + " += " + serversKey().Elem.format(reflect.ValueOf(s.masked(namesCredential)))
	if names := s.variables(); len(names) > 0 {
		line += " # is given your $" + escape(strings.Join(names, ", $"))
	}
	return line
}
