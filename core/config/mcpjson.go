package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
)

const maxJSONServers = 1000

// A jsonServer is an entry of .mcp.json.
type jsonServer struct {
	Type, Command, URL string
	Args               []string
	Env, Headers       map[string]string
	BearerTokenEnv     string `json:"bearer_token_env"`
	Disabled           bool
}

// withServers returns the workspace's settings with the servers of .mcp.json
// added, and without those that would replace one of the user's.
func (l *Loaded) withServers(s Sources, settings []setting) []setting {
	servers := l.readServers(s.serversFile())
	if i := slices.IndexFunc(settings, func(set setting) bool { return set.key == serversKey() }); i >= 0 {
		servers = append(servers, settings[i].value.Interface().([]MCPServer)...)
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

// readServers only warns of a bad file, which may have been written for another program.
func (l *Loaded) readServers(path string) (servers []MCPServer) {
	data, err := smallfile.Read(path)
	if ignoreMissing(err) != nil {
		l.Warnings = append(l.Warnings, err.Error())
	}
	if len(data) == 0 {
		return nil
	}
	var file struct{ MCPServers map[string]json.RawMessage }
	if err := json.Unmarshal(smallfile.Text(data), &file); err != nil {
		l.warn(path, "ignored: "+jsonProblem(err))
	}
	if len(file.MCPServers) > maxJSONServers {
		l.warn(path, fmt.Sprintf("ignored: it has over %d servers; remove some", maxJSONServers))
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(file.MCPServers)) {
		var s jsonServer
		switch err := json.Unmarshal(file.MCPServers[name], &s); {
		case err != nil:
			l.skipServer(path, name, errors.New(jsonProblem(err)))
		case s.Disabled:
		case s.Type == "sse" || s.Type == "ws":
			l.skipServer(path, name, fmt.Errorf("the %s transport is not supported; use its streamable HTTP address", s.Type))
		default:
			servers = append(servers, MCPServer{
				Name: ServerName(name), Command: s.Command, Args: s.Args, Env: s.Env,
				Endpoint: s.URL, Headers: s.Headers, BearerTokenEnv: s.BearerTokenEnv,
			})
		}
	}
	return servers
}

func jsonProblem(err error) string {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return shorten(escape(fmt.Sprintf("%s cannot hold a JSON %s", cmp.Or(wrong.Field, "it"), wrong.Value)))
	}
	return "bad JSON: " + escape(err.Error())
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
