// Package hooks runs the user's commands at points in a session's life, and
// turns what they answer into verdicts. A hook can only tighten a verdict.
package hooks

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/setup"
	"github.com/vtcode-go/vtcode/core/internal/system/crash"
	"github.com/vtcode-go/vtcode/core/internal/system/environ"
	"github.com/vtcode-go/vtcode/core/internal/system/proc"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/internal/system/stdio"
	"github.com/vtcode-go/vtcode/core/internal/tools/permit"
	"github.com/vtcode-go/vtcode/core/policy"
	"github.com/vtcode-go/vtcode/core/runloop"
	"github.com/vtcode-go/vtcode/core/tool"
)

// Config says where hooks come from and where they run.
type Config struct {
	// Settings returns the hooks that may run now. It is called for each event,
	// so one that has lost its approval runs no more.
	Settings func() config.Lifecycle
	// Env returns the environment, without keys, and the mask that hides them.
	Env      func() ([]string, secret.Mask)
	Launcher proc.Launcher
	// Transcript is empty if the log is not saved.
	Workspace, SessionID, Transcript string
	Resumed                          bool
	Log                              *store.Log
	// Stages surround a hook as they do a command, which puts its changes in the log.
	Stages []runloop.Stage
	// Warn must say each thing only once.
	Warn func(string)
}

// Hooks plugs into a loop as a check, a stage and an observer, and into its
// session before each turn and at the close.
type Hooks struct {
	Config

	standing      policy.Standing
	sentBack      policy.Allowance
	stopHasSpoken bool // in this turn
	compacted     bool // since the last request

	// running lets one event's hooks run at a time, so that each change on
	// disk has one cause.
	running sync.Mutex

	started atomic.Bool

	mu sync.Mutex
	// due is what hooks asked for where no verdict could be given.
	due policy.Verdict
	// stopBackground ends each hook that is still running in the background.
	stopBackground map[int]context.CancelFunc
	nextBackground int
	background     sync.WaitGroup
}

// New returns the hooks of a session.
func New(c Config) *Hooks {
	return &Hooks{
		Config:         c,
		stopBackground: map[int]context.CancelFunc{},
		sentBack:       policy.Allowance{Rule: "stop_hook", Limit: 1},
	}
}

// fire runs an event's hooks that match value, and returns their answer.
func (h *Hooks) fire(ctx context.Context, at int, value string, in input) answer {
	k := kinds(h.Settings())[at]
	return h.runAll(ctx, k, k.matching(value, in))
}

// fireWatched is fire for the hooks whose changes to files are recorded.
func (h *Hooks) fireWatched(ctx context.Context, at int, value string, in input) (a answer) {
	k := kinds(h.Settings())[at]
	hooks := k.matching(value, in)
	if len(hooks) == 0 {
		return a
	}
	h.running.Lock()
	defer h.running.Unlock()

	call := event.Call{ID: "hook_" + rand.Text()[:12], Name: k.key}
	effect := event.Effect{Class: event.Mutation, Dir: h.Workspace}
	for _, hook := range hooks {
		effect.Command += hook.Command + "\n"
	}
	run := func() event.Result {
		a = h.runAll(ctx, k, hooks)
		return event.Result{Status: event.StatusSuccess}
	}
	for _, stage := range slices.Backward(h.Stages) {
		inner := run
		run = func() event.Result { return stage(ctx, call, effect, inner) }
	}
	run()
	return a
}

func (h *Hooks) runAll(ctx context.Context, k kind, hooks []firing) (all answer) {
	if len(hooks) == 0 {
		return all
	}
	if err := Check(h.Settings()); err != nil {
		h.Warn(err.Error())
	}
	env, mask := h.Env()
	own := map[string]string{"VT_SESSION_ID": h.SessionID, "VT_HOOK_EVENT": k.name}
	for _, name := range setup.ProjectVariables {
		own[name] = h.Workspace
	}
	env = stdio.Environment(env, own)

	for _, f := range hooks {
		f.in.SessionID, f.in.Transcript, f.in.Cwd, f.in.Event = h.SessionID, h.Transcript, h.Workspace, k.name
		if f.If != "" && !permit.MayCover(f.If, tool.Workspace(h.Workspace), environ.Home(env), f.in.call) {
			continue
		}
		if f.Background {
			h.inBackground(ctx, k, f.Hook, env, mask, string(encode(f.in)))
			continue
		}
		all = all.and(h.runOne(ctx, k, f.Hook, env, mask, string(encode(f.in))))
	}
	if k.watches && all.refusal != "" {
		h.Warn(fmt.Sprintf("A %s hook says: %s", k.key, all.refusal))
	}
	if all.message != "" {
		_ = h.Log.Append(event.Note{Text: all.message, Warning: true}) // the loop meets the same error
	}
	return all
}

// inBackground runs a hook whose answer nobody waits for. It ends by its
// timeout, or when the session does.
func (h *Hooks) inBackground(ctx context.Context, k kind, hook config.Hook, env []string, mask secret.Mask, stdin string) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	h.mu.Lock()
	defer h.mu.Unlock()
	h.nextBackground++
	id := h.nextBackground
	h.stopBackground[id] = cancel
	h.background.Go(func() {
		defer crash.Recover(ctx)
		defer cancel()
		h.runOne(ctx, k, hook, env, mask, stdin)
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.stopBackground, id)
	})
}

// endBackground gives the hooks in the background a moment to finish, and then stops them.
func (h *Hooks) endBackground() {
	defer time.AfterFunc(backgroundGrace, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		for _, stop := range h.stopBackground {
			stop()
		}
	}).Stop()
	h.background.Wait()
}

// runOne warns of a hook that fails. A guard that gives no answer at all refuses.
func (h *Hooks) runOne(ctx context.Context, k kind, hook config.Hook, env []string, mask secret.Mask, stdin string) (a answer) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(hook.TimeoutSeconds)*time.Second)
	defer cancel()
	end, err := h.execute(ctx, hook.Command, env, mask.Hide(stdin))
	if errors.Is(err, context.DeadlineExceeded) {
		err = errors.New("it timed out")
	}
	if err == nil {
		end.stdout, end.stderr = []byte(mask.Hide(string(end.stdout))), []byte(mask.Hide(string(end.stderr)))
		a, err = interpret(k, end)
	} else if k.guards {
		a.refusal = fmt.Sprintf("%.100q gave no answer: %v", hook.Command, err)
	}
	if err != nil && !errors.Is(err, context.Canceled) {
		h.Warn(strings.TrimSpace(fmt.Sprintf("The %s hook %.100q failed: %v", k.key, hook.Command, err)))
	}
	return a
}

// notices returns the record, if one is needed, that tells the model what hooks said.
func notices(said string) []event.Record {
	if said == "" {
		return nil
	}
	return []event.Record{event.Notice{Rule: "hook_context", Text: prompts.Text("hook_context", said)}}
}

// halt returns the verdict that ends the turn and starts no other.
func halt(reason string) policy.Verdict {
	return policy.Verdict{Action: policy.Halt, Reason: reason, Status: event.StatusHookDenied, Limit: event.LimitUser}
}

// halted returns the verdict for an answer of "continue": false, or one that passes.
func (a answer) halted() policy.Verdict {
	if a.halt == "" {
		return policy.Verdict{}
	}
	return halt("a hook ended the turn: " + a.halt)
}

// tighten returns the higher of two verdicts. As in [policy.Decide], the first
// keeps its records unless the second turns the loop aside.
func tighten(v, by policy.Verdict) policy.Verdict {
	if by.Action <= v.Action {
		v.Records = slices.Concat(v.Records, by.Records)
		return v
	}
	if by.Action <= policy.Ask {
		by.Records = slices.Concat(v.Records, by.Records)
	}
	return by
}

// postpone keeps a verdict for the loop's next decision.
func (h *Hooks) postpone(v policy.Verdict) {
	h.mu.Lock()
	defer h.mu.Unlock()
	records := slices.Concat(h.due.Records, v.Records)
	h.due = tighten(h.due, v)
	h.due.Records = records
}

func (h *Hooks) takeDue() (due policy.Verdict) {
	h.mu.Lock()
	defer h.mu.Unlock()
	due, h.due = h.due, due
	return due
}
