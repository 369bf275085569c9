package attempts

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/feature/verify"
	"github.com/vtcode-go/vtcode/core/internal/log/export"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/setup"
	"github.com/vtcode-go/vtcode/core/internal/system/crash"
	"github.com/vtcode-go/vtcode/core/internal/system/git"
	"github.com/vtcode-go/vtcode/core/internal/system/sidecopy"
	"github.com/vtcode-go/vtcode/core/internal/text/plain"
	"github.com/vtcode-go/vtcode/core/policy"
)

// maxDialogue is how many characters of the earlier conversation an attempt is told.
const maxDialogue = 16_000

// An attempt is one try at the task.
type attempt struct {
	host   *feature.Host
	number int
	model  string // empty for the session's own
	began  time.Time

	copy  *sidecopy.Copy
	setup setup.Setup // its workspace is in the copy
	end   event.SessionEnded
	// failure says why its last turn did not complete, or why it could not run.
	failure string
}

// race runs the attempts, and stops the rest once one has passed.
func race(ctx context.Context, h *feature.Host, o order, task event.UserMessage) (all []*attempt, winner *attempt) {
	if earlier := export.Dialogue(h.Log.Since(0), maxDialogue); earlier != "User: "+task.Text {
		task.Text = prompts.Text("attempt_context", earlier, task.Text)
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	_ = h.Say("Trying the task in %d copies of the workspace.", o.count) // the log keeps a failure
	var running sync.WaitGroup
	var first sync.Once
	for i := range o.count {
		a := &attempt{host: h, number: i + 1, began: time.Now()}
		if len(o.models) > 0 {
			a.model = o.models[i%len(o.models)]
		}
		all = append(all, a)
		running.Go(func() {
			defer crash.Recover(ctx)
			if err := a.run(ctx, task); err != nil {
				a.failure = err.Error()
			}
			if ctx.Err() == nil {
				_ = h.Say("Attempt %d: %s", a.number, a.outcome())
			}
			if a.passed() {
				first.Do(func() { winner = a })
				stop()
			}
		})
	}
	running.Wait()
	return all, winner
}

func (a *attempt) run(ctx context.Context, task event.UserMessage) (err error) {
	env := a.host.Env()
	c := verify.SideCopyOf(a.host)
	c.Root, c.Env = git.Root(env.Sources.Workspace), git.Unpin(env.Options.Env)
	c.Scratch = filepath.Join(env.DataDir(), "attempts", filepath.Base(string(env.StateDir())))
	if a.copy, err = sidecopy.Make(ctx, c, env.Sources.Workspace); err != nil {
		return err
	}
	a.setup = env.Setup
	a.setup.Sources.Workspace = a.copy.Dir
	options, settings := &a.setup.Options, &a.setup.Config.Settings
	options.Workspace, options.Env, options.Resume, options.Outputs = a.copy.Dir, a.copy.Env, "", nil
	options.Interactive, options.Approve, options.Policies = false, nil, []policy.Policy{sharedBudget{a}}
	settings.DefaultPrimaryAgent, settings.Automation.FullAuto.Enabled = string(env.Agent), env.FullAuto() && env.Agent == event.AgentAuto
	settings.Agent.Harness.EventLogPath, settings.Agent.PersistentMemory.AutoWrite = "", false

	own := env.Model.Info()
	settings.Agent.Provider, settings.Agent.DefaultModel = own.Provider, own.Model
	if a.model != "" {
		settings.Agent = env.WithModel(settings.Agent, a.model)
	}
	a.end, err = a.host.RunApart(ctx, &a.setup, task)
	return err
}

func (a *attempt) passed() bool {
	receipt := a.end.Receipt
	checked := receipt.Verification == event.VerificationPassed || receipt.Accepted
	return a.failure == "" && a.end.Subtype == event.SubtypeSuccess && checked && len(receipt.ChangedFiles) > 0
}

func (a *attempt) outcome() string {
	if a.end.Receipt.Unchecked() || a.failure == "" {
		return a.end.Receipt.String()
	}
	return plain.Line(a.failure)
}

func (a *attempt) describe() string {
	text := fmt.Sprintf("Attempt %d: %s", a.number, a.outcome())
	if a.copy != nil {
		text += "\n  " + a.copy.Dir
	}
	return text
}

// finish removes the attempt's session and, unless it is to be kept, its copy.
func (a *attempt) finish(keep bool) {
	if a.copy == nil {
		return
	}
	_ = os.RemoveAll(string(a.setup.StateDir())) // what is left does no harm
	if keep {
		a.copy.Keep()
	} else {
		a.copy.Remove()
	}
}

// sharedBudget is the rule that an attempt spends the budget of the user's session.
type sharedBudget struct{ attempt *attempt }

func (b sharedBudget) Observe(r event.Record) {
	a := b.attempt
	if usage, cost := event.Spending(r); usage != (event.Usage{}) || cost > 0 {
		a.host.Record(event.Spent{Purpose: "attempt", Usage: usage, Cost: cost})
	}
	if end, ok := r.(event.TurnEnded); ok {
		a.failure = ""
		if end.Outcome != event.Completed {
			a.failure = cmp.Or(end.Reason, string(end.Outcome))
		}
	}
}

func (b sharedBudget) Decide(at policy.Point) policy.Verdict {
	if _, ok := at.(policy.BeforeRequest); !ok || b.attempt.host.Affords() {
		return policy.Verdict{}
	}
	return policy.Verdict{Action: policy.Halt, Limit: event.LimitCost, Reason: "The attempts have spent the budget (agent.harness.max_budget_usd)."}
}
