package changes

import (
	"context"
	"slices"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/runloop"
)

// Stage is the [runloop.Stage] that records what each call changes.
func (t *Tracker) Stage(ctx context.Context, call event.Call, e event.Effect, run func() event.Result) (result event.Result) {
	by := cause{callID: call.ID, class: e.Class, words: wordsOf(e.Command + " " + e.Input)}
	watched := e.Class != event.Inspection
	if e.Session != "" && e.Input == "" { // waiting on a command does whatever the running commands do
		t.mu.Lock()
		by.class, watched = t.commands.class(), len(t.commands.live) > 0
		t.mu.Unlock()
	}
	switch {
	case !watched:
		return run()
	case len(e.Writes) > 0 && e.Command == "" && e.Session == "":
		return t.edit(ctx, by, e.Writes, run)
	}
	t.watch(ctx, by, e, func() { result = run() })
	return result
}

// watch records what changes on disk while work runs, even if it is cancelled.
func (t *Tracker) watch(ctx context.Context, by cause, e event.Effect, work func()) {
	t.awaitFirstScan(ctx)
	t.mu.Lock()
	t.recordPending(ctx)
	t.dropOutdatedCopies()
	by.since = time.Now()
	t.commands.calls = append(t.commands.calls, &by)
	t.commitJournal()
	unentered := t.keepUnentered(ctx, e)
	t.mu.Unlock()

	defer func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.catchUp()
		t.commands.calls = slices.DeleteFunc(t.commands.calls, func(c *cause) bool { return c == &by })
		t.commands.ran = true
		t.commands.prune() // first, so that the last thing that they did is seen
		t.record(context.WithoutCancel(ctx), by, changesTo(unentered))
		t.findAndRecord(ctx, t.commands.likelyCause(by), search{})
		t.sweepAfterExits(ctx)
	}()
	work()
}

// recordPending records what has changed since the last look, other than at the
// end of a call. The caller holds t.mu.
func (t *Tracker) recordPending(ctx context.Context) {
	t.catchUp()
	by := t.currentCause()
	t.commands.prune()
	t.findAndRecord(ctx, by, search{})
}

// currentCause returns what may have made changes since the last look. With nothing
// left running, they are the user's own.
func (t *Tracker) currentCause() cause {
	switch {
	case len(t.commands.calls) > 0:
		return t.commands.likelyCause(*t.commands.calls[0])
	case len(t.commands.live) > 0:
		return cause{class: t.commands.class(), background: true, since: t.tree.updated}
	}
	return cause{user: true}
}

// recordMissed scans for what notifications did not tell, such as a write through a
// hard link in another folder. The caller holds t.mu, and has taken in the rest.
func (t *Tracker) recordMissed(ctx context.Context) {
	if !t.tree.notifies() {
		return
	}
	by := t.currentCause()
	if by.user && t.commands.ran {
		by = cause{class: event.Mutation, background: true}
	}
	t.findAndRecord(ctx, by, search{everywhere: true})
}

// Sweep records what commands have changed in the background, if any could have.
func (t *Tracker) Sweep(ctx context.Context) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.commands.active() && t.scanned.Load() {
		t.recordPending(ctx)
	}
}

// Runtime returns inner, made to set up the watch while the model works on its first
// reply, and to look for late changes before a reply can end the turn. If editsItself
// is set, as for another agent with tools of its own, each step is watched like a command.
func (t *Tracker) Runtime(inner runloop.Runtime, editsItself bool) runloop.Runtime {
	return watchedRuntime{inner, t, editsItself}
}

type watchedRuntime struct {
	runloop.Runtime
	tracker     *Tracker
	editsItself bool
}

func (r watchedRuntime) Step(ctx context.Context, out runloop.Output) (reply event.Reply, err error) {
	t, step := r.tracker, func() { reply, err = r.Runtime.Step(ctx, out) }
	if r.editsItself {
		t.watch(ctx, cause{class: event.Mutation, delegated: true}, event.Effect{}, step)
		return reply, err
	}
	t.scheduleFirstScan(ctx)
	if step(); err == nil && len(reply.Calls()) == 0 {
		t.beforeTurnEnds(ctx)
	}
	return reply, err
}

func (t *Tracker) beforeTurnEnds(ctx context.Context) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.catchUp()
	switch {
	case t.Unattended && t.commands.ran && !t.commands.active():
		// A process that escaped notice may have written it, and nobody else is there.
		t.findAndRecord(ctx, cause{class: event.Mutation, background: true, since: t.tree.updated}, search{everywhere: true})
	case t.commands.ran || t.commands.active():
		t.recordPending(ctx)
		t.recordMissed(ctx)
	}
	if !t.Unattended { // closing syncs, and comes next
		t.folder.syncer.hurry()
	}
}
