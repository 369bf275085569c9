package feature

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/setup"
	"github.com/vtcode-go/vtcode/core/internal/system/confine"
	"github.com/vtcode-go/vtcode/core/internal/system/crash"
	"github.com/vtcode-go/vtcode/core/runloop"
	"github.com/vtcode-go/vtcode/core/spool"
)

// A Place is where a session's records and files are.
type Place struct {
	ID  string
	Log *store.Log
	// Dir is the session's folder, or empty if it is not saved.
	Dir string
	// SpoolDir takes output that is too long for the model.
	SpoolDir string
	// Opened is the number of the last entry from an earlier process, or 0.
	Opened int64
}

// A Host is what a feature sees of its session. It is safe for concurrent use.
type Host struct {
	Place
	// Owner runs the work of the user's own session, also for a subagent.
	Owner
	// Parent is set for a subagent, and is the user's own session.
	Parent *Host
	// Launcher starts commands, under the sandbox's limits once those are set.
	Launcher *confine.Launcher
	// Hides reports whether a path is kept from the model.
	Hides func(path string) bool
	// Screen masks the secrets in a text that is no call's result, and from then on everywhere.
	Screen func(text string) string
	// RunApart carries out a task in a new session, and closes that. A subagent has none.
	RunApart func(context.Context, *setup.Setup, event.UserMessage) (event.SessionEnded, error)
	// Loop is nil until every feature has been built.
	Loop *runloop.Loop

	ctx      context.Context
	list     []Entry
	features atomic.Pointer[[]Feature]

	updating sync.Mutex
	env      atomic.Pointer[Env]
	applied  Applied

	folding sync.Mutex
	fold    event.Fold
	folded  int64 // the last entry that fold has seen

	warned     sync.Map // the texts that WarnOnce has been given
	background background
}

// NewHost returns the host of a session that has these features. Its work ends with ctx.
func NewHost(ctx context.Context, place Place, env Env, list []Entry) *Host {
	h := &Host{Place: place, Launcher: confine.New(), Hides: func(string) bool { return false }, ctx: ctx, list: list}
	h.Screen = func(text string) string { return text }
	h.env.Store(&env)
	h.features.Store(new([]Feature))
	h.Refresh()
	h.applied.Settings = env.Config.Settings
	return h
}

// NewSubagent returns the host of one of the session's subagents.
func (h *Host) NewSubagent(ctx context.Context, place Place, env Env) *Host {
	child := NewHost(ctx, place, env, h.list)
	child.Parent = h
	child.Owner = h.Owner
	return child
}

// Root returns the user's own session.
func (h *Host) Root() *Host { return cmp.Or(h.Parent, h) }

// Context ends when the session closes.
func (h *Host) Context() context.Context { return h.ctx }

// Attended reports whether a person follows the session.
func (h *Host) Attended() bool { return h.Env().Options.Interactive }

// State returns where the log leaves the session.
func (h *Host) State() event.State {
	h.folding.Lock()
	defer h.folding.Unlock()
	h.Log.CatchUp(&h.folded, h.fold.Observe)
	return h.fold.State()
}

// stateCursor feeds the state from a reading of the log that starts at its beginning.
// Another goroutine may be asking for the state meanwhile.
func (h *Host) stateCursor() store.Cursor {
	return store.Cursor{Seen: new(int64), Observe: func(e event.Entry) {
		h.folding.Lock()
		defer h.folding.Unlock()
		if e.Seq > h.folded {
			h.folded = e.Seq
			h.fold.Observe(e.Record)
		}
	}}
}

// Affords reports whether the budget allows another request.
func (h *Host) Affords() bool {
	return !h.Env().Config.Settings.Agent.Harness.OverBudget(h.Root().State().Cost)
}

// Record appends to the log. The log keeps a failure, and the loop ends the turn with it.
func (h *Host) Record(records ...event.Record) { _ = h.Log.Append(records...) }

// Say tells the user something, as the answer to a command.
func (h *Host) Say(format string, args ...any) error {
	return h.Log.Append(event.Note{Text: fmt.Sprintf(format, args...)})
}

// Warn tells the user of something that does not stop the session.
func (h *Host) Warn(text string) { h.Root().Record(event.Note{Text: text, Warning: true}) }

// WarnOnce is [Host.Warn] for what would otherwise be said again and again.
func (h *Host) WarnOnce(text string) {
	if _, seen := h.Root().warned.LoadOrStore(text, true); !seen {
		h.Warn(text)
	}
}

// Ask puts questions to the user. There are no answers if they are dismissed, or
// if nobody is there.
func (h *Host) Ask(ctx context.Context, q event.QuestionAsked) event.QuestionAnswered {
	return h.Loop.Ask(ctx, q)
}

// AskOne is [Host.Ask] for one question.
func (h *Host) AskOne(ctx context.Context, q event.Question) event.Choice {
	return h.Ask(ctx, event.QuestionAsked{Rule: q.ID, Questions: []event.Question{q}}).Answers[q.ID]
}

// Spools returns the folder that takes the session's long output.
func (h *Host) Spools() spool.Folder {
	return spool.Folder{Path: h.SpoolDir, Keys: h.Env().Mask.Keys()}
}

// closeTimeout is how long a closing session waits for work to end by itself.
const closeTimeout = 5 * time.Second

// ClosingContext returns a context that bounds a wait while the session closes.
func (h *Host) ClosingContext() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(h.ctx), closeTimeout)
}

// background counts the goroutines that a closing session waits for.
type background struct {
	mu      sync.Mutex
	closed  bool
	running sync.WaitGroup
}

// Go calls do in a goroutine, unless the session has closed. It must return
// once the log has closed, since the session waits for it.
func (h *Host) Go(do func()) {
	b := &h.background
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.closed {
		b.running.Go(func() {
			defer crash.Recover(h.ctx)
			do()
		})
	}
}

// FirstRequestDelay is how long work in the background waits at the start of a
// turn, so that it does not compete with sending the request.
const FirstRequestDelay = 15 * time.Millisecond

// GoSoon is [Host.Go] after [FirstRequestDelay].
func (h *Host) GoSoon(do func()) {
	h.Go(func() {
		select {
		case <-time.After(FirstRequestDelay):
			do()
		case <-h.ctx.Done():
		}
	})
}

// Wait returns when all that [Host.Go] started has.
func (h *Host) Wait() {
	b := &h.background
	b.mu.Lock()
	b.closed = true
	b.mu.Unlock()
	b.running.Wait()
}
