package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/mcp"
	"github.com/vtcode-go/vtcode/core/internal/model/systemprompt"
	"github.com/vtcode-go/vtcode/core/internal/system/crash"
	"github.com/vtcode-go/vtcode/core/policy"
	"github.com/vtcode-go/vtcode/core/runloop"
)

// How long after a server began to start a request still waits for its tools.
const (
	attendedPatience   = 3 * time.Second
	unattendedPatience = 10 * time.Second
)

// addMCP adds the tools of MCP servers, which start in the background.
func (s *Session) addMCP(parts *runloop.Config) error {
	r := s.rig
	catalog := &mcp.Catalog{Pool: s.newPool(r.current())}
	s.cleanups = append(s.cleanups, catalog.Close)

	r.offerServers(parts, catalog, func(c choices) ([]event.ToolSpec, string) {
		if c.agent == event.AgentPlan { // which would refuse every call
			return nil, ""
		}
		return catalog.Offer(c.Config.Settings.Tools.ClientToolSearch)
	})
	parts.Reviews = append(parts.Reviews, func(ctx context.Context, at policy.Point, v policy.Verdict) policy.Verdict {
		if _, ok := at.(policy.BeforeRequest); ok {
			s.awaitServers(ctx, catalog.Pool)
		}
		return v
	})

	s.useServers(catalog.Pool)
	if !parts.Unattended {
		s.followers.Go(func() {
			defer crash.Recover(s.ctx)
			for e := range s.log.Follow(s.ctx, s.opened) {
				if _, ok := e.Record.(event.SettingsReloaded); ok {
					s.useServers(catalog.Pool)
				}
			}
		})
	}
	return nil
}

// offerServers makes a catalog's tools callable, and tells the model what offer returns.
func (r *rig) offerServers(parts *runloop.Config, catalog *mcp.Catalog, offer func(choices) (specs []event.ToolSpec, section string)) {
	r.toolbox.add(never, catalog) // it is among the late ones when it is needed
	r.toolbox.late = func(c choices) []event.ToolSpec {
		specs, _ := offer(c)
		return specs
	}
	r.sections = append(r.sections, func(c choices, facts *systemprompt.Facts) { _, facts.Deferred = offer(c) })
	parts.Late = catalog.Find
}

func (s *Session) newPool(c choices) *mcp.Pool {
	config := mcp.Config{
		Launcher: s.rig.launcher.Host, Dir: c.Sources.Workspace,
		Env:    func() []string { return s.Setup().commandEnv() },
		Getenv: c.Options.Getenv, Proxy: c.Options.proxy, Version: c.Options.version(),
		Picture: s.Picture, Warn: s.warnOnce,
		Changed: s.rig.refresh,
	}
	if c.Options.Interactive {
		config.Ask = func(ctx context.Context, q event.QuestionAsked) event.QuestionAnswered { return s.loop.Ask(ctx, q) }
	}
	return mcp.NewPool(s.ctx, config)
}

// useServers brings the pool into line with the settings.
func (s *Session) useServers(pool *mcp.Pool) {
	pool.Use(s.rig.current().Config.Settings.MCP.Providers)
}

// awaitServers runs on the loop's goroutine, and has the next request offer the
// tools of those servers that start in time.
func (s *Session) awaitServers(ctx context.Context, pool *mcp.Pool) {
	s.useServers(pool)
	if !s.loop.Unattended {
		pool.Wait(ctx, attendedPatience)
	} else {
		for _, name := range pool.Wait(ctx, unattendedPatience) {
			s.warnOnce(fmt.Sprintf("The MCP server %s is not ready after %v; its tools are offered when it is.", name, unattendedPatience))
		}
	}
	s.rig.Observe(nil) // no record comes between here and the request
}

func mcpCommands() []Command {
	return []Command{{"mcp", "[restart NAME]", "Show the MCP servers and their tools, or restart one", (*Session).mcpCommand}}
}

func (s *Session) mcpCommand(argument string) error {
	pool, words := s.pool(), strings.Fields(argument)
	switch {
	case pool == nil:
		return errors.New("this session has no tools")
	case len(words) == 2 && words[0] == "restart":
		if err := pool.Restart(words[1]); err != nil {
			return err
		}
	case len(words) > 0:
		return errors.New("type /mcp, or /mcp restart NAME")
	}
	return s.say("%s", cmp.Or(pool.Status(), `There are no MCP servers; "vtcode mcp add" adds one.`))
}

func (s *Session) pool() *mcp.Pool {
	if s.rig.toolbox == nil {
		return nil
	}
	for _, t := range s.rig.toolbox.all() {
		if catalog, ok := t.(*mcp.Catalog); ok {
			return catalog.Pool
		}
	}
	return nil
}
