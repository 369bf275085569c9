package acp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/coder/acp-go-sdk"
	"github.com/pelletier/go-toml/v2"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/internal/feature/sessions"
	"github.com/vtcode-go/vtcode/core/internal/setup"
)

// An opening is what the editor says of a session that it wants.
type opening struct {
	cwd     string
	dirs    []string
	servers []acp.McpServer
	// saved is the session to carry on, and replay sends its history first.
	saved  *acp.SessionId
	replay bool
}

func (a *agent) NewSession(ctx context.Context, r acp.NewSessionRequest) (acp.NewSessionResponse, error) {
	s, err := a.open(ctx, opening{cwd: r.Cwd, dirs: r.AdditionalDirectories, servers: r.McpServers})
	if err != nil {
		return acp.NewSessionResponse{}, err
	}
	return acp.NewSessionResponse{SessionId: s.id, Modes: s.modes(), ConfigOptions: s.pickers()}, nil
}

func (a *agent) LoadSession(ctx context.Context, r acp.LoadSessionRequest) (acp.LoadSessionResponse, error) {
	s, err := a.open(ctx, opening{r.Cwd, r.AdditionalDirectories, r.McpServers, &r.SessionId, true})
	if err != nil {
		return acp.LoadSessionResponse{}, err
	}
	return acp.LoadSessionResponse{Modes: s.modes(), ConfigOptions: s.pickers()}, nil
}

func (a *agent) ResumeSession(ctx context.Context, r acp.ResumeSessionRequest) (acp.ResumeSessionResponse, error) {
	s, err := a.open(ctx, opening{r.Cwd, r.AdditionalDirectories, r.McpServers, &r.SessionId, false})
	if err != nil {
		return acp.ResumeSessionResponse{}, err
	}
	return acp.ResumeSessionResponse{Modes: s.modes(), ConfigOptions: s.pickers()}, nil
}

func (a *agent) CloseSession(_ context.Context, r acp.CloseSessionRequest) (acp.CloseSessionResponse, error) {
	a.changing.Lock()
	defer a.changing.Unlock()
	if _, err := a.session(r.SessionId); err != nil {
		return acp.CloseSessionResponse{}, err
	}
	return acp.CloseSessionResponse{}, failure(codeInternal, a.close(r.SessionId))
}

// ListSessions lists those of one workspace: the editor's, or else the current folder.
func (a *agent) ListSessions(_ context.Context, r acp.ListSessionsRequest) (list acp.ListSessionsResponse, err error) {
	o := a.Options
	if r.Cwd != nil {
		o.Workspace = *r.Cwd
	}
	loaded, err := setup.Bare(o)
	if err != nil {
		return list, failure(codeInvalidParams, err)
	}
	summaries, err := sessions.ArchiveOf(loaded).List()
	for _, s := range summaries {
		list.Sessions = append(list.Sessions, acp.SessionInfo{
			SessionId: acp.SessionId(s.ID), Cwd: s.Workspace, Title: &s.Title, UpdatedAt: new(s.Updated.Format(time.RFC3339)),
		})
	}
	return list, failure(codeInternal, err)
}

// open serves a request, whose context ends once the response has been sent.
func (a *agent) open(request context.Context, o opening) (*session, error) {
	options, err := o.options(a.Options)
	if err != nil {
		return nil, failure(codeInvalidParams, err)
	}
	a.changing.Lock()
	defer a.changing.Unlock()
	if a.closed {
		return nil, context.Canceled
	}
	loaded, err := a.Load(options)
	if err != nil {
		return nil, failure(codeInternal, err)
	}
	if o.saved != nil {
		if loaded.Options.Resume, err = a.release(sessions.ArchiveOf(loaded), *o.saved); err != nil {
			return nil, err
		}
	}
	opened, err := core.OpenLoaded(request, loaded)
	if err != nil && lacksKey(loaded) {
		return nil, failure(codeAuthRequired, fmt.Errorf(`%w; an editor may not see your shell's variables, but "vtcode secret add PROVIDER" saves a key`, err))
	} else if err != nil {
		return nil, failure(codeInternal, err)
	}

	a.mu.Lock()
	s := a.newSession(opened)
	a.sessions[s.id] = s
	a.mu.Unlock()
	if o.replay {
		s.replay()
	}
	go s.follow(request.Done())
	return s, nil
}

// release finds a saved session, and closes it if it is open here.
func (a *agent) release(archive sessions.Archive, id acp.SessionId) (string, error) {
	if err := a.close(id); err != nil {
		return "", failure(codeInternal, err)
	}
	found, err := archive.Find(string(id))
	if err == nil && found != string(id) {
		err = fmt.Errorf("%.80q is not the whole ID of a session", id)
	}
	return found, failure(codeNotFound, err)
}

func lacksKey(loaded *setup.Setup) bool {
	variable, err := loaded.KeyVariable(loaded.Config.Settings.Agent.Provider)
	if err != nil {
		return loaded.NeedsProvider()
	}
	key, _ := loaded.Keys.Find(variable)
	return key == ""
}

// close ends a session if it is open. The caller holds a.changing.
func (a *agent) close(id acp.SessionId) error {
	a.mu.Lock()
	s := a.sessions[id]
	delete(a.sessions, id)
	a.mu.Unlock()
	if s == nil {
		return nil
	}
	_, err := s.Close()
	<-s.ended
	return err
}

func (a *agent) closeAll() (err error) {
	a.changing.Lock()
	defer a.changing.Unlock()
	a.closed = true
	for _, id := range slices.Collect(maps.Keys(a.sessions)) {
		err = errors.Join(err, a.close(id))
	}
	return err
}

func (o opening) options(base core.Options) (core.Options, error) {
	for _, dir := range append([]string{o.cwd}, o.dirs...) {
		if !filepath.IsAbs(dir) {
			return base, fmt.Errorf("the folder %.200q is not an absolute path", dir)
		}
	}
	base.Workspace, base.Flags, base.Overrides = o.cwd, slices.Clone(base.Flags), slices.Clone(base.Overrides)
	for _, dir := range o.dirs {
		base.Flags = append(base.Flags, config.Flag{Name: "additionalDirectories", Key: "sandbox.writable_roots", Value: dir})
	}
	for _, server := range o.servers {
		override, err := serverOverride(server)
		if err != nil {
			return base, err
		}
		base.Overrides = append(base.Overrides, override)
	}
	return base, nil
}

// serverOverride returns the setting that adds one of the editor's MCP servers.
func serverOverride(from acp.McpServer) (string, error) {
	type server struct {
		Name      string            `toml:"name"`
		Command   string            `toml:"command,omitempty"`
		Args      []string          `toml:"args,omitempty"`
		Env       map[string]string `toml:"env,omitempty"`
		Endpoint  string            `toml:"endpoint,omitempty"`
		Transport string            `toml:"transport,omitempty"`
		Headers   map[string]string `toml:"headers,omitempty"`
	}
	to := server{Env: map[string]string{}, Headers: map[string]string{}}
	switch {
	case from.Stdio != nil:
		to.Name, to.Command, to.Args = from.Stdio.Name, from.Stdio.Command, from.Stdio.Args
		for _, variable := range from.Stdio.Env {
			to.Env[variable.Name] = variable.Value
		}
	case from.Http != nil:
		to.Name, to.Endpoint = from.Http.Name, from.Http.Url
		for _, header := range from.Http.Headers {
			to.Headers[header.Name] = header.Value
		}
	case from.Sse != nil:
		to.Name, to.Endpoint, to.Transport = from.Sse.Name, from.Sse.Url, config.SSETransport
		for _, header := range from.Sse.Headers {
			to.Headers[header.Name] = header.Value
		}
	default:
		return "", errors.New("an MCP server must use stdio, streamable HTTP or SSE")
	}
	to.Name = config.ServerName(to.Name)
	var text strings.Builder
	err := toml.NewEncoder(&text).SetTablesInline(true).Encode(map[string][]server{"providers": {to}})
	return "mcp." + text.String(), err
}
