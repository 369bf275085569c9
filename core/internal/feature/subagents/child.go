package subagents

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/feature/permissions"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/setup"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/policy"
	"github.com/vtcode-go/vtcode/core/runloop"
)

// A child is the session in which a subagent runs. It is assembled like any other,
// from fewer features, and its Env follows its parent's.
type child struct {
	parent *feature.Host
	team   *Team
	role   Role
	model  llm.Model
	host   *feature.Host
	// noticed counts the team's notices that the child has taken in.
	noticed int
}

// assemble returns the subagent's loop, and the function that takes it down.
func (c *child) assemble(ctx context.Context, log *store.Log) (*runloop.Loop, func() error, error) {
	closeModel, err := c.openModel(ctx)
	if err != nil {
		return nil, nil, err
	}
	place := feature.Place{ID: c.parent.ID, Log: log, SpoolDir: filepath.Join(c.parent.SpoolDir, c.role.ID)}
	if c.team.Folder != "" {
		place.Dir = c.team.Folder.Dir(c.role.ID)
	}
	ctx, stop := context.WithCancel(ctx)
	c.host = c.parent.NewSubagent(ctx, place, c.env())
	takeDown := func() error {
		stop()
		return errors.Join(c.host.Close(), closeModel())
	}
	if err := c.host.Assemble(c.feature); err != nil {
		return nil, nil, errors.Join(err, takeDown())
	}
	loop := c.host.Loop
	if !loop.Unattended || loop.Approver != nil {
		loop.Approver = c.askParent
	}
	loop.Unattended = true // which leaves its questions unasked
	return loop, takeDown, nil
}

// openModel opens a model of the parent's provider, unless the parent's was given to it.
func (c *child) openModel(ctx context.Context) (closeModel func() error, err error) {
	parent := c.parent.Env()
	info := parent.Model.Info()
	want := parent.Config.Settings.Agent
	want.Provider = info.Provider
	want.DefaultModel = cmp.Or(c.role.Model, info.Model)
	want.ReasoningEffort = info.Effort
	if given := parent.Options.Model; given != nil && given.Info().Source == info.Source && want.DefaultModel == info.Model {
		c.model = given
		return func() error { return nil }, nil
	}
	if c.model, _, err = parent.OpenModelOf(ctx, want, false); err != nil {
		return nil, err
	}
	closeModel = c.model.(io.Closer).Close
	if want.Harness.MaxBudgetUSD > 0 && info.Price != (llm.Price{}) && c.model.Info().Price == (llm.Price{}) {
		err = fmt.Errorf("the price of %s is unknown, so the budget could not hold it; leave out the model", want.DefaultModel)
		return nil, errors.Join(err, closeModel())
	}
	return closeModel, nil
}

// env returns the parent's Env as it now stands, narrowed to the role.
func (c *child) env() feature.Env {
	env := *c.parent.Env()
	readOnly := c.role.ReadOnly || env.Agent == event.AgentPlan
	env.Model = c.model
	env.Options.Tools = nil
	env.Role = feature.Role{CallPrefix: c.role.Call(""), ReadOnly: readOnly, MayUse: c.role.Has}
	if readOnly && env.Sandboxed() {
		env.Config.Settings.Sandbox.Mode = setup.SandboxReadOnly
	}
	if env.Agent == event.AgentPlan {
		env.Agent = event.AgentBuild // it proposes no plan
	}
	c.role.Narrow(&env.Config.Settings)
	return env
}

// feature is the outermost of the child's features.
func (c *child) feature(h *feature.Host) (feature.Feature, error) {
	f := c.team.offer(c.role, h.Log)
	f.Policies = []policy.Policy{feature.JudgeCalls(c.judge)}
	f.OnRecord = func(r event.Record) {
		c.followParent()
		if usage, cost := event.Spending(r); usage != (event.Usage{}) || cost != 0 {
			c.parent.Record(event.Spent{Purpose: "subagent " + c.role.ID, Usage: usage, Cost: cost})
		} else if note, ok := r.(event.Note); ok && note.Warning {
			c.parent.WarnOnce(note.Text)
		}
	}
	return f, nil
}

// followParent keeps the child's settings and approvals in step with the parent's.
func (c *child) followParent() {
	changed := false
	guard, guarded := feature.Find[*permissions.Guard](c.host)
	news := c.team.notices.since(c.parent.Log, c.noticed)
	c.noticed += len(news)
	for _, r := range news {
		switch r.(type) {
		case event.SettingsReloaded, event.AgentChanged:
			changed = true
		case event.ApprovalRequested, event.ApprovalResolved, event.ApprovalsWithdrawn:
			if guarded {
				guard.Observe(r)
			}
		}
	}
	if changed {
		c.host.Update(func(env *feature.Env) { *env = c.env() })
	}
}

// judge holds the subagent to its role.
func (c *child) judge(call policy.BeforeCall) policy.Verdict {
	effect := call.Effect
	readsOnly := effect.Class == event.Inspection && effect.Escalate == "" && len(effect.Writes) == 0
	switch {
	case !c.role.Has(call.Call.Name):
		return policy.Verdict{Action: policy.Deny, Status: event.StatusNoTool, Reason: prompts.Text("unknown_tool", call.Call.Name)}
	case c.role.ReadOnly && !readsOnly:
		return policy.Verdict{Action: policy.Deny, Reason: prompts.Text("subagent_read_only")}
	}
	return policy.Verdict{}
}

// askParent asks for an approval in the subagent's name.
func (c *child) askParent(ctx context.Context, request event.ApprovalRequested) event.ApprovalResolved {
	request.CallID = c.role.Call(request.CallID)
	request.Reason = fmt.Sprintf("subagent %s (%s) asks: %s", c.role.ID, c.role.Type, request.Reason)
	return c.parent.Loop.Approve(ctx, request)
}
