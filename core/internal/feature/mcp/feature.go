package mcp

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/feature/attach"
	"github.com/vtcode-go/vtcode/core/internal/model/systemprompt"
	"github.com/vtcode-go/vtcode/core/policy"
)

// How long after a server began to start a request still waits for its tools.
const (
	attendedStartWait   = 3 * time.Second
	unattendedStartWait = 10 * time.Second
)

// servers joins a catalog to a session.
type servers struct {
	host    *feature.Host
	catalog *Catalog
}

// Feature adds the tools of MCP servers, which start in the background. A subagent
// uses those of its parent. The service is the [*Pool].
func Feature(h *feature.Host) (feature.Feature, error) {
	if h.Parent != nil {
		return forSubagent(h), nil
	}
	s := servers{host: h, catalog: &Catalog{Pool: newPool(h)}}
	s.followSettings()
	if h.Attended() {
		h.Go(s.followReloads)
	}
	return feature.Feature{
		Tools:  s.tools,
		Prompt: s.prompt,
		Check: func(ctx context.Context, at policy.Point, v policy.Verdict) policy.Verdict {
			v.Records = s.attachResources(ctx, v.Records) // of the messages that steer
			return s.awaitStart(ctx, at, v)
		},
		BeforeTurn: s.attachResources,
		Commands:   s.commands,
		Service:    s.catalog.Pool,
		Close:      s.catalog.Close,
	}, nil
}

func forSubagent(h *feature.Host) feature.Feature {
	pool, ok := feature.Find[*Pool](h.Parent)
	if env := h.Env(); !ok || env.Role.ReadOnly || len(env.Config.Settings.MCP.Providers) == 0 {
		return feature.Feature{}
	}
	s := servers{host: h, catalog: &Catalog{Pool: pool}}
	onRecord := func(r event.Record) {
		if _, ok := r.(event.CallFinished); ok {
			h.Refresh() // the call may have loaded tools
		}
	}
	return feature.Feature{Tools: s.tools, Prompt: s.prompt, OnRecord: onRecord}
}

func newPool(h *feature.Host) *Pool {
	c := ConfigOf(&h.Env().Setup, h.Refresh)
	c.Launcher = h.Launcher.Host
	c.Env = func() []string { return h.Env().CommandEnv() }
	c.Picture = func(data []byte) ([]event.Image, error) { return attach.Picture(h, data) }
	c.Warn, c.Changed = h.WarnOnce, h.Refresh
	if h.Attended() {
		c.Ask = h.Ask
	}
	return NewPool(h.Context(), c)
}

// offer returns what the model is told of: the tools, and a section on those that it must search for.
func (s servers) offer(env *feature.Env) (specs []event.ToolSpec, section string) {
	if env.Agent == event.AgentPlan { // which would refuse every call
		return nil, ""
	}
	settings := env.Config.Settings.Tools
	mayDefer := settings.ClientToolSearch && env.Role.Has(searchTool)
	if mayDefer && settings.HostedToolSearch && env.Model.Info().SearchesTools {
		return s.catalog.OfferDeferred()
	}
	return s.catalog.Offer(mayDefer)
}

func (s servers) tools(env *feature.Env) []feature.Tool {
	specs, _ := s.offer(env)
	offered, deferred := map[string]bool{}, map[string]bool{}
	for _, spec := range specs {
		offered[spec.Name], deferred[spec.Name] = true, spec.Deferred
	}
	list := feature.OfferIf(offered[searchTool], s.catalog)
	for _, remote := range slices.Concat(s.catalog.tools()...) {
		list = append(list, feature.Tool{Tool: remote, Offered: offered[remote.spec.Name], Deferred: deferred[remote.spec.Name]})
	}
	return list
}

func (s servers) prompt(env *feature.Env, facts *systemprompt.Facts) {
	_, facts.Deferred = s.offer(env)
	if env.Agent != event.AgentPlan {
		facts.Deferred = strings.TrimSpace(facts.Deferred + "\n\n" + s.catalog.Instructions(env.Role.Has))
	}
}

func (s servers) followSettings() { s.catalog.Use(s.host.Env().Config.Settings.MCP.Providers) }

// followReloads starts and stops servers as the settings change, even between turns.
func (s servers) followReloads() {
	for e := range s.host.Log.Follow(s.host.Context(), s.host.Opened) {
		if _, ok := e.Record.(event.SettingsReloaded); ok {
			s.followSettings()
		}
	}
}

// awaitStart has the next request offer the tools of those servers that start in time.
func (s servers) awaitStart(ctx context.Context, at policy.Point, v policy.Verdict) policy.Verdict {
	if _, ok := at.(policy.BeforeRequest); !ok {
		return v
	}
	s.followSettings()
	if s.host.Attended() {
		s.catalog.Wait(ctx, attendedStartWait)
		return v
	}
	for _, name := range s.catalog.Wait(ctx, unattendedStartWait) {
		s.host.WarnOnce(fmt.Sprintf("The MCP server %s is not ready after %v; its tools are offered when it is.", name, unattendedStartWait))
	}
	return v
}
