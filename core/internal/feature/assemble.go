package feature

import (
	"context"
	"errors"
	"slices"

	"github.com/vtcode-go/vtcode/core/compaction"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/policy"
	"github.com/vtcode-go/vtcode/core/runloop"
	"github.com/vtcode-go/vtcode/core/tool"
)

// Assemble builds the features of the session's kind, with outer around them, and
// then its loop. Whether or not it fails, the caller must call [Host.Close].
func (h *Host) Assemble(outer ...Builder) error {
	builders := slices.Clone(outer)
	for _, entry := range h.list {
		if entry.In&h.scope() != 0 {
			builders = append(builders, entry.Build)
		}
	}
	for _, build := range slices.Backward(builders) {
		f, err := build(h)
		if err != nil {
			return err
		}
		h.features.Store(new(append([]Feature{f}, h.builtFeatures()...)))
	}
	h.applied.Settings = h.Env().Config.Settings
	folds := []store.Cursor{h.stateCursor()}
	for _, f := range h.builtFeatures() {
		if f.Replay != nil {
			folds = append(folds, *f.Replay)
		}
	}
	h.Loop = runloop.New(h.loopConfig(), folds...)
	h.Log.Shed()
	return h.Log.Err()
}

func (h *Host) scope() Scope {
	switch {
	case h.Parent != nil:
		return Subagent
	case h.Env().Options.AnswerOnly:
		return AnswerOnly
	}
	return Full
}

// builtFeatures returns those that have been built so far, in the order of the list.
func (h *Host) builtFeatures() []Feature { return *h.features.Load() }

// Stages returns the AroundCall of each feature that has been built so far.
func (h *Host) Stages() (stages []runloop.Stage) {
	for _, f := range h.builtFeatures() {
		if f.AroundCall != nil {
			stages = append(stages, f.AroundCall)
		}
	}
	return stages
}

func (h *Host) loopConfig() runloop.Config {
	c := runloop.Config{
		Log:        h.Log,
		Runtime:    runloop.NewNative(h.Log, func() runloop.RequestConfig { return h.applied.Request }),
		FindTool:   func(name string) tool.Tool { return h.applied.tools[name] },
		Stages:     h.Stages(),
		OnRecord:   h.onRecord,
		Parallel:   func() int { return h.Settings().Agent.Harness.MaxParallelToolCalls },
		Unattended: !h.Attended(),
		Compaction: func() compaction.Config {
			// The model is the bare one, since AroundModel is for replies in the conversation.
			return compaction.Config{Model: h.applied.Env.Model, Settings: h.Settings(), Spools: h.Spools()}
		},
	}
	if approve := h.Env().Options.Approve; approve != nil {
		c.Approver = func(ctx context.Context, r event.ApprovalRequested) event.ApprovalResolved {
			return event.ApprovalResolved{Decision: approve(ctx, r)}
		}
	}
	for _, f := range slices.Backward(h.builtFeatures()) {
		if f.AroundStep != nil {
			c.Runtime = f.AroundStep(c.Runtime)
		}
	}
	for _, f := range h.builtFeatures() {
		c.Policies = append(c.Policies, f.Policies...)
		if f.Check != nil {
			c.Checks = append(c.Checks, f.Check)
		}
	}
	// A check may have changed the Env, and no record need come before the request.
	c.Checks = append(c.Checks, func(_ context.Context, _ policy.Point, v policy.Verdict) policy.Verdict {
		h.Apply()
		return v
	})
	for _, t := range h.tools(h.Env()) {
		if observer, ok := t.Tool.(event.Observer); ok {
			c.Observers = append(c.Observers, observer)
		}
	}
	return c
}

func (h *Host) onRecord(r event.Record) {
	if _, ok := r.(event.AgentChanged); ok {
		// The state has the latest agent, where the loop may be catching up on older records.
		h.Update(func(e *Env) { e.Agent = h.State().Agent })
	}
	for _, f := range h.builtFeatures() {
		if f.OnRecord != nil {
			f.OnRecord(r)
		}
	}
	h.Apply()
}

// Do does a piece of work, and then runs the turn that it opens. Only the
// session's owner calls it.
func (h *Host) Do(ctx context.Context, work Work) {
	opening := work(ctx)
	if opening == nil {
		return
	}
	h.Refresh() // instruction files may have changed
	h.Loop.CatchUp()
	for _, f := range h.builtFeatures() {
		if f.BeforeTurn != nil && opening != nil {
			opening = f.BeforeTurn(ctx, opening)
		}
	}
	if opening != nil {
		h.Loop.Run(ctx, opening...)
	}
}

// Close closes the features, and ends every process that they started.
func (h *Host) Close() (err error) {
	for _, f := range h.builtFeatures() {
		if f.Close != nil {
			err = errors.Join(err, f.Close())
		}
	}
	return errors.Join(err, h.Launcher.Close())
}
