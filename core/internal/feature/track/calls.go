package track

import (
	"context"
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/snapshot"
	"github.com/vtcode-go/vtcode/core/runloop"
)

// Stage is the [runloop.Stage] that records what each call changes.
func (t *Tracker) Stage(ctx context.Context, call event.Call, e event.Effect, run func() event.Result) (result event.Result) {
	by, watched := t.causeOf(call, e)
	switch {
	case !watched:
		return run()
	case len(e.Writes) == 0 || e.Command != "" || e.Session != "":
		t.watch(ctx, by, func() { result = run() })
	case slices.ContainsFunc(e.Writes, snapshot.IsRules):
		// The scans take in the files that the new rules would hide.
		t.watch(ctx, by, func() { result = t.edit(ctx, by, e.Writes, run) })
	default:
		return t.edit(ctx, by, e.Writes, run)
	}
	return result
}

// edit records what an edit tool does to the files that it names.
func (t *Tracker) edit(ctx context.Context, by cause, paths []string, run func() event.Result) (result event.Result) {
	ctx = context.WithoutCancel(ctx)
	t.mu.Lock()
	defer t.mu.Unlock()
	changes := t.tree.Edit(paths, func() { result = run() })
	by.reported = result.Changes
	t.record(ctx, by, changes, nil)
	return result
}

// causeOf reports whether a call can change anything. Waiting on a command does
// whatever the running commands do.
func (t *Tracker) causeOf(call event.Call, e event.Effect) (by cause, watched bool) {
	by = cause{callID: call.ID, class: e.Class}
	if e.Session != "" && e.Input == "" {
		t.mu.Lock()
		defer t.mu.Unlock()
		by.class = t.commands.class()
		return by, len(t.commands.live) > 0
	}
	return by, e.Class != event.Inspection
}

// watch records what changes on disk while work runs, even if it is cancelled.
func (t *Tracker) watch(ctx context.Context, by cause, work func()) {
	ctx = context.WithoutCancel(ctx)
	t.mu.Lock()
	t.catchUp()
	// With nothing left running, changes since the last call are the user's own.
	earlier, active := t.commands.background(), t.commands.active()
	t.commands.prune()
	if changes, err := t.tree.Refresh(ctx); active {
		t.record(ctx, earlier, changes, err)
	} else {
		t.history = append(t.history, changes...)
	}
	t.catchUp()
	t.commands.calls = append(t.commands.calls, &by)
	t.tree.Expose(true)
	t.mu.Unlock()

	defer func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.commands.calls = slices.DeleteFunc(t.commands.calls, func(c *cause) bool { return c == &by })
		t.commands.ran = true
		_ = t.scan(ctx, t.commands.blame(by))
		t.outlast(ctx)
	}()
	work()
}

// scan records what has changed since the last look.
func (t *Tracker) scan(ctx context.Context, by cause) error {
	t.catchUp()
	t.commands.prune() // first, so that the scan sees the last thing that they did
	changes, err := t.tree.Scan(ctx)
	t.record(ctx, by, changes, err)
	t.tree.Expose(t.commands.active())
	return err
}

// Sweep records what commands have changed in the background, if any could have.
func (t *Tracker) Sweep(ctx context.Context) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.commands.active() && !t.isClosed() {
		_ = t.scan(context.WithoutCancel(ctx), t.commands.background())
	}
}

// Runtime returns inner, made to look for what was changed in the background
// before a reply can end the turn. If editsItself is set, as for another agent
// with tools of its own, each step is watched like a command.
func (t *Tracker) Runtime(inner runloop.Runtime, editsItself bool) runloop.Runtime {
	return runtime{inner, t, editsItself}
}

type runtime struct {
	runloop.Runtime
	tracker     *Tracker
	editsItself bool
}

func (r runtime) Step(ctx context.Context, out runloop.Output) (reply event.Reply, err error) {
	t, step := r.tracker, func() { reply, err = r.Runtime.Step(ctx, out) }
	if r.editsItself {
		t.watch(ctx, cause{class: event.Mutation}, step)
		return reply, err
	}
	if step(); err != nil || len(reply.Calls()) > 0 {
		return reply, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.catchUp(); t.commands.active() || t.Unattended && t.commands.ran {
		_ = t.scan(context.WithoutCancel(ctx), t.commands.background())
	}
	return reply, nil
}
