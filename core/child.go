package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/guard"
	"github.com/vtcode-go/vtcode/core/internal/feature/mcp"
	"github.com/vtcode-go/vtcode/core/internal/feature/review"
	"github.com/vtcode-go/vtcode/core/internal/feature/subagents"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/model/systemprompt"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/planning"
	"github.com/vtcode-go/vtcode/core/policy"
	"github.com/vtcode-go/vtcode/core/runloop"
)

// A child is the session in which a subagent runs. It is assembled like any
// other, from choices that follow its parent's, with fewer features.
type child struct {
	*Session
	parent *Session
	model  llm.Model
	bounds subagents.Bounds
}

// assembleChild returns a subagent's loop, and the function that takes it down.
func (s *Session) assembleChild(ctx context.Context, role subagents.Role, log *store.Log) (*runloop.Loop, func() error, error) {
	c := &child{
		Session: &Session{id: s.id, log: log, spoolDir: filepath.Join(s.spoolDir, role.ID), rig: &rig{warn: s.warnOnce}},
		parent:  s, bounds: subagents.Bounds{Role: role, Log: s.log, Shared: s.policies},
	}
	c.ctx, c.stop = context.WithCancelCause(ctx)
	if s.dir != "" {
		c.dir = s.team.Folder.Dir(role.ID)
	}
	c.childFeatures = []func(*runloop.Config) error{
		c.addScreening, c.addTracking, c.addCompaction, c.addWeb, c.addSkills, c.addServers, c.addHooks, c.addBounds, c.addRelay, c.addRole,
	}
	takeDown := func() error {
		c.stop(context.Canceled)
		return c.cleanUp()
	}
	err := c.connect(ctx)
	if err == nil {
		c.follow()
		err = c.assemble(ctx)
	}
	if err != nil {
		return nil, nil, errors.Join(err, takeDown())
	}
	c.bounds.Begin()
	return c.loop, takeDown, nil
}

// connect opens a model of the parent's provider, unless the parent's was given to it.
func (c *child) connect(ctx context.Context) (err error) {
	parent := c.parent.rig.current()
	info := parent.model.Info()
	want := parent.Config.Settings.Agent
	want.Provider, want.DefaultModel, want.ReasoningEffort = info.Provider, cmp.Or(c.bounds.Role.Model, info.Model), info.Effort
	if given := parent.Options.Model; given != nil && given.Info().Source == info.Source && want.DefaultModel == info.Model {
		c.model = given
		return nil
	}
	if c.model, _, err = parent.openModel(ctx, want, false); err != nil {
		return err
	}
	c.cleanups = append(c.cleanups, c.model.(io.Closer).Close)
	if want.Harness.MaxBudgetUSD > 0 && info.Price != (llm.Price{}) && c.model.Info().Price == (llm.Price{}) {
		return fmt.Errorf("the price of %s is unknown, so the budget could not hold it; leave out the model", want.DefaultModel)
	}
	return nil
}

// follow takes up the parent's choices as they now stand, narrowed to the role.
func (c *child) follow() {
	now, role := c.parent.rig.current(), c.bounds.Role
	settings := &now.Config.Settings
	now.model, now.Options.Model, now.Options.Tools, now.Options.Policies = c.model, c.model, nil, nil
	if (role.ReadOnly || now.readOnly()) && settings.Sandbox.Mode != sandboxOff {
		settings.Sandbox.Mode = sandboxReadOnly
	}
	if now.agent == event.AgentPlan {
		now.agent = event.AgentBuild // it proposes no plan, and its bounds keep it from changes
	}
	role.Narrow(settings)
	c.rig.change(func(wanted *choices) { *wanted = now })
}

// addTracking puts the child's changes into the parent's log and snapshots.
func (c *child) addTracking(parts *runloop.Config) error {
	tracker, commands := c.parent.tracker, c.rig.toolbox.commands
	commands.Prefix, commands.Started = c.bounds.Role.Call(""), tracker.Started
	c.rig.toolbox.committing = tracker.Committing
	parts.Reviews = append(parts.Reviews, tracker.Review)
	commands.Watcher = c.parent.verifier.Watch
	parts.Stages = append(parts.Stages, c.parent.verifier.Stage, func(ctx context.Context, call event.Call, e event.Effect, run func() event.Result) event.Result {
		call.ID = c.bounds.Role.Call(call.ID)
		return tracker.Stage(ctx, call, e, run)
	})
	return nil
}

// addServers adds those tools of the parent's MCP servers that the role has.
func (c *child) addServers(parts *runloop.Config) error {
	r, role := c.rig, c.bounds.Role
	catalog := &mcp.Catalog{Pool: c.parent.pool()}
	if role.ReadOnly || len(r.settings.MCP.Providers) == 0 {
		return nil
	}
	r.offerServers(parts, catalog, func(choices) ([]event.ToolSpec, string) {
		specs, section := catalog.Offer(r.settings.Tools.ClientToolSearch && role.Has(catalog.Spec().Name))
		return slices.DeleteFunc(specs, func(spec event.ToolSpec) bool { return !role.Has(spec.Name) }), section
	})
	parts.Observers = append(parts.Observers, observer(func(record event.Record) {
		if _, ok := record.(event.CallFinished); ok {
			c.follow() // the call may have loaded tools
		}
	}))
	return nil
}

func never(choices) bool { return false }

// addBounds adds the parent's pacing, budget and modes, and keeps the child's
// settings and approvals in step with the parent's.
func (c *child) addBounds(parts *runloop.Config) error {
	r, b := c.rig, &c.bounds
	b.Budget = guard.CostBudget(&r.settings)
	b.Rules = []policy.Policy{planning.ReadOnly(func() bool { return false }), review.Rule()}
	b.Pacing = c.parent.verifier.Pacing()
	b.Observers = []event.Observer{observer(func(record event.Record) {
		switch record.(type) {
		case event.SettingsReloaded, event.AgentChanged:
			c.follow()
		case event.ApprovalRequested, event.ApprovalResolved:
			r.permit.Observe(record)
		}
	})}
	parts.Policies = slices.Insert(parts.Policies, 0, policy.Policy(b))
	return nil
}

// addRelay passes the child's spending, warnings and approvals to the parent.
func (c *child) addRelay(parts *runloop.Config) error {
	relay := subagents.Relay{Role: c.bounds.Role, Log: c.parent.log, Loop: c.parent.loop, Warn: c.parent.warnOnce}
	parts.Effects = append(parts.Effects, relay)
	if !parts.Unattended || parts.Approver != nil {
		parts.Approver = relay.Approve
	}
	parts.Unattended = true // which leaves its questions unasked
	return nil
}

// addRole adds the role's prompt, and offers only its tools.
func (c *child) addRole(*runloop.Config) error {
	role, box := c.bounds.Role, c.rig.toolbox
	c.offerTeam(c.parent.team, role)
	for i, e := range box.entries {
		edits := slices.Contains(box.editors(c.model.Info()), e.Spec().Name)
		if !role.Has(e.Spec().Name) || edits && role.ReadOnly {
			box.entries[i].offered = never
		}
	}
	c.rig.sections = append(c.rig.sections, c.parent.memorySection, func(_ choices, facts *systemprompt.Facts) { facts.Mode = role.Prompt })
	return nil
}
