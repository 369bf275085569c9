package changes

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/crash"
	"github.com/vtcode-go/vtcode/core/internal/system/proc"
)

// What a command leaves behind is no child of ours, so its end is polled for,
// at intervals that double.
const firstPoll, slowestPoll = 20 * time.Millisecond, 2 * time.Second

// commands is what may be changing the workspace, for the session and its subagents.
type commands struct {
	// calls are those being watched now.
	calls []*cause
	// live had something running at the last look, or have started since.
	live []*command
	// ran says that the user's current turn has had a call watched.
	ran bool
}

type command struct {
	*proc.Job
	class event.Class
	// seq is the log's last entry when it started.
	seq int64
	// awaited says that it has outlived a call, and a goroutine waits for its end.
	awaited bool
}

func (c *commands) active() bool { return len(c.calls)+len(c.live) > 0 }

func (c *commands) prune() {
	c.live = slices.DeleteFunc(c.live, func(cmd *command) bool { return !cmd.Alive() })
}

// class is Verifier if only test, build or lint runs are under way.
func (c *commands) class() event.Class {
	if len(c.live) == 0 || slices.ContainsFunc(c.live, func(cmd *command) bool { return cmd.class == event.Mutation }) {
		return event.Mutation
	}
	return event.Verifier
}

// likelyCause returns by, unless a call that is still running is there to make changes.
// A check must not take those for its own.
func (c *commands) likelyCause(by cause) cause {
	if i := slices.IndexFunc(c.calls, func(call *cause) bool { return call.class == event.Mutation }); i >= 0 {
		return *c.calls[i]
	}
	return by
}

// admitted lets another agent's step name what its own calls do.
func (c *commands) admitted(e event.Effect) {
	for _, call := range c.calls {
		if call.delegated {
			call.words = slices.Concat(call.words, wordsOf(e.Command), e.Writes)
		}
	}
}

// Started tells the tracker of a command that a watched call has started. What
// changes on disk is the session's doing for as long as anything of it is alive.
func (t *Tracker) Started(job *proc.Job, class event.Class) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.commands.live = append(t.commands.live, &command{Job: job, class: class, seq: t.Log.Seq()})
}

// sweepAfterExits sweeps once the last process of each live command has exited, so
// that what the user changes after that is not put down to it.
func (t *Tracker) sweepAfterExits(ctx context.Context) {
	for _, cmd := range t.commands.live {
		if !cmd.awaited && t.lifetime.Err() == nil {
			cmd.awaited = true
			ctx := context.WithoutCancel(ctx)
			t.background.Go(func() {
				defer crash.Recover(ctx)
				t.await(ctx, cmd)
				t.Sweep(ctx)
			})
		}
	}
}

// await returns when nothing of a command is alive, ctx ends or the tracker closes.
func (t *Tracker) await(ctx context.Context, cmd *command) {
	for done, wait := cmd.Done(), firstPoll; cmd.Alive(); {
		var poll <-chan time.Time
		if done == nil {
			poll, wait = time.After(wait), min(2*wait, slowestPoll)
		}
		select {
		case <-done:
			done = nil
		case <-poll:
		case <-ctx.Done():
			return
		case <-t.lifetime.Done():
			return
		}
	}
}

// startedAfter returns the commands since an entry of the log that are still alive.
func (t *Tracker) startedAfter(seq int64) []*command {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(t.commands.live), func(cmd *command) bool { return cmd.seq < seq || !cmd.Alive() })
}

// Leftovers reports whether a command since an entry of the log has ended, and left
// something running.
func (t *Tracker) Leftovers(seq int64) bool {
	return slices.ContainsFunc(t.startedAfter(seq), func(cmd *command) bool { return !cmd.Running() })
}

// Stop ends all that is alive of the commands since an entry of the log, and records
// the last that they did. It waits for no longer than ctx lasts.
func (t *Tracker) Stop(ctx context.Context, seq int64) {
	var stopping sync.WaitGroup
	for _, cmd := range t.startedAfter(seq) {
		stopping.Go(func() {
			defer crash.Recover(ctx)
			cmd.Stop()
			t.await(ctx, cmd)
		})
	}
	stopping.Wait()
	t.Sweep(ctx)
}
