// Package runloop is the one loop behind every front end: ask the policies,
// take a step, run its calls, append to the log.
//
// The loop holds no rules. It knows what to do with each kind of verdict, and
// the policies know when to give one.
package runloop

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"

	"github.com/vtcode-go/vtcode/core/compaction"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/policy"
	"github.com/vtcode-go/vtcode/core/tool"
)

// A Runtime produces the replies of a turn.
type Runtime interface {
	event.Observer

	// Step returns the next reply to the conversation that it has observed.
	Step(ctx context.Context, out Output) (event.Reply, error)

	// Fill measures the request that Step would make, and does no I/O.
	Fill() compaction.Fill

	// Compact returns the record that shortens the conversation.
	Compact(ctx context.Context, out Output, why event.Compacting, with compaction.Config) (event.Compacted, error)
}

// Output is how a runtime reports on a step while it lasts.
type Output struct {
	// Record appends to the log. The runtime has observed the records when it
	// returns, and the step's context has ended if they could not be saved.
	Record func(...event.Record)
	// Emit delivers a piece of the reply.
	Emit func(event.Delta)
	// Call is for a runtime that cannot end its step to have a call run. It
	// records a reply with one call, sends that down the pipeline, and lets the
	// policies have their say as after any batch. If own is nil, the call is to
	// one of the loop's tools. Unless goOn is set, the step must return at once.
	Call func(ctx context.Context, reply event.Reply, own *OwnCall) (result event.Result, goOn bool)
	// HasFallback says that another model can take over, so an outage is not waited out.
	HasFallback bool
}

// An OwnCall is one that a runtime runs itself. Its Run lets the call go ahead
// if it is waiting for that, and returns its result.
type OwnCall struct {
	tool.Action
	// Started says that the runtime did not ask, so it is too late to refuse.
	Started bool
}

// A Check is a rule that does I/O, such as running a hook, and so cannot be a
// policy. It is given the verdict so far, and returns that or a higher one.
type Check func(context.Context, policy.Point, policy.Verdict) policy.Verdict

// Config is the parts that a loop is made of.
type Config struct {
	Log      *store.Log
	Runtime  Runtime
	Policies []policy.Policy
	// FindTool returns the tool with a name, on offer or not, or nil.
	FindTool func(name string) tool.Tool
	// Checks may tighten the policies' verdict, each in turn.
	Checks []Check
	// Stages surround the running of each admitted call, the first outermost.
	Stages []Stage
	// Observers see every record, as do the runtime and the policies.
	Observers []event.Observer
	// OnRecord, if set, sees only new records, never replayed ones, and may do I/O.
	OnRecord func(event.Record)
	// Compaction is needed if a policy ever calls for one.
	Compaction func() compaction.Config
	// Parallel says how many inspections may run at once.
	Parallel func() int
	// Unattended denies a call that would need the user's approval.
	Unattended bool
	// Approver, if set, decides on such a call instead.
	Approver func(context.Context, event.ApprovalRequested) event.ApprovalResolved
}

// A Loop runs the turns of one session. [Loop.Run], [Loop.Compact] and
// [Loop.Waiting] are called one at a time, and its other methods from any goroutine.
type Loop struct {
	Config
	runaway  runawayGuard
	observed int64 // Seq of the last entry that the observers have seen
	approval mailbox[event.ApprovalResolved]
	question mailbox[event.QuestionAnswered]
	abort    atomic.Pointer[context.CancelCauseFunc] // ends the current run
	// approving is held from a request to its answer, as subagents ask too.
	approving chan struct{}
	// offered are the tools that the model has been told of.
	offered []event.ToolSpec
}

// New returns a loop that carries on from whatever the log holds. The other folds
// catch up in the same reading of it.
func New(c Config, others ...store.Cursor) *Loop {
	l := &Loop{Config: c, approving: make(chan struct{}, 1)}
	l.Observers = append([]event.Observer{c.Runtime, &l.runaway}, c.Observers...)
	for _, p := range c.Policies {
		l.Observers = append(l.Observers, p)
	}
	c.Log.CatchUpAll(append(others, store.Cursor{Seen: &l.observed, Observe: func(e event.Entry) { l.observe(e.Record) }})...)
	return l
}

// Run performs a turn that starts with the opening records, and each turn that
// the policies add to it. It returns the end of the last. The
// first turn is the user's, unless the opening has its own [event.TurnStarted].
//
// Ending ctx cancels the turn, or fails it if the context has a cause.
func (l *Loop) Run(ctx context.Context, opening ...event.Record) event.TurnEnded {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	l.abort.Store(&abort)

	l.runaway.begin()
	if len(opening) == 0 || opening[0].Type() != (event.TurnStarted{}).Type() {
		l.record(event.TurnStarted{})
	}
	l.record(opening...)
	for {
		end := l.turn(ctx)
		next := l.consult(ctx, policy.TurnEnding{End: end})
		if next.Err != nil && end.Outcome == event.Completed {
			end = stopped(next)
		}
		end.Continues = next.Action == policy.Continue && end.Limit == "" && ctx.Err() == nil
		l.record(end)
		if err := l.Log.Checkpoint(); err != nil || !end.Continues {
			return end
		}
		l.record(event.TurnStarted{Auto: true})
	}
}

// Waiting returns the opening of a turn that is due, such as a message that was
// queued during the last one, or nil.
func (l *Loop) Waiting() []event.Record {
	v := l.decide(policy.Idle{})
	if v.Err != nil {
		l.record(event.Note{Text: v.Err.Error(), Warning: true})
	}
	if v.Action != policy.Continue {
		return nil
	}
	if !l.runaway.allowsTurn(v.Records) {
		l.record(event.Note{Text: runawayReason, Warning: true})
		return nil
	}
	return v.Records
}

func (l *Loop) output() Output {
	return Output{Record: l.record, Emit: func(d event.Delta) { l.Log.Publish(d) }}
}

func (l *Loop) turn(ctx context.Context) event.TurnEnded {
	var midStep policy.Verdict
	out := l.output()
	out.Call = func(ctx context.Context, reply event.Reply, own *OwnCall) (result event.Result, goOn bool) {
		result, midStep = l.interject(ctx, reply, own)
		return result, !blocks(midStep) && ctx.Err() == nil
	}
	for ctx.Err() == nil {
		if v := l.settle(ctx, policy.BeforeRequest{}); blocks(v) {
			return stopped(v)
		}
		reply, err := l.Runtime.Step(ctx, out)
		if ctx.Err() != nil {
			break
		}

		var v policy.Verdict
		var end event.TurnEnded // unless a policy steps in
		switch {
		case blocks(midStep):
			v = midStep
		case err != nil:
			v, end = l.settle(ctx, policy.RequestFailed{Err: err}), event.TurnEnded{Outcome: event.Failed, Reason: err.Error()}
		case len(reply.Calls()) == 0:
			l.record(reply)
			v = l.settle(ctx, policy.TextReply{Reply: reply})
			end = event.TurnEnded{Outcome: event.Completed, Final: cmp.Or(v.Final, reply.Text())}
		default:
			l.record(reply)
			v = l.batch(ctx, reply)
		}
		switch {
		case ctx.Err() != nil:
		case blocks(v):
			return stopped(v)
		case v.Action != policy.Continue:
			return end
		}
	}
	return interrupted(context.Cause(ctx))
}

// settle consults the policies until they want no call, question or compaction.
func (l *Loop) settle(ctx context.Context, at policy.Point) policy.Verdict {
	for ctx.Err() == nil {
		switch v := l.consult(ctx, at); v.Action {
		case policy.Run:
			l.Call(ctx, v.Call)
		case policy.Ask:
			l.Ask(ctx, v.Question)
		case policy.Compact:
			l.compact(ctx, v.Compaction)
			if _, failed := at.(policy.RequestFailed); failed {
				return policy.Verdict{Action: policy.Continue}
			}
		default:
			return v
		}
	}
	return policy.Verdict{}
}

func blocks(v policy.Verdict) bool { return v.Action == policy.Block || v.Action == policy.Halt }

// stopped returns the end of a turn that a verdict blocks or fails.
func stopped(v policy.Verdict) event.TurnEnded {
	if v.Err != nil {
		return event.TurnEnded{Outcome: event.Failed, Reason: v.Err.Error()}
	}
	return event.TurnEnded{
		Outcome: event.Blocked, Reason: v.Reason, Limit: v.Limit,
		Final: cmp.Or(v.Final, v.Reason), Fallback: v.Final == "",
	}
}

func interrupted(cause error) event.TurnEnded {
	if errors.Is(cause, context.Canceled) {
		return event.TurnEnded{Outcome: event.Cancelled, Reason: "interrupted"}
	}
	return event.TurnEnded{Outcome: event.Failed, Reason: cause.Error()}
}

// consult asks the policies and appends the records of their verdict.
func (l *Loop) consult(ctx context.Context, at policy.Point) policy.Verdict {
	v := l.decide(at)
	for _, check := range l.Checks {
		// Once the turn is cancelled, nothing follows from a verdict but its records.
		if checked := check(ctx, at, v); checked.Action >= v.Action || ctx.Err() != nil {
			v = checked
		}
	}
	v = l.runaway.bound(at, v)
	l.record(v.Records...)
	return v
}

func (l *Loop) decide(at policy.Point) policy.Verdict {
	l.catchUp()
	return policy.Decide(l.Policies, at)
}

// record appends to the log and shows the observers everything new.
func (l *Loop) record(records ...event.Record) {
	l.append(records...)
	l.catchUp()
}

// append is the part of record that any goroutine may call. Nothing may happen
// unrecorded, so a failure ends the run.
func (l *Loop) append(records ...event.Record) {
	if err, abort := l.Log.Append(records...), l.abort.Load(); err != nil && abort != nil {
		(*abort)(err)
	}
}

// catchUp feeds the observers from the log. Live records and replayed ones
// take this same path, on the loop's goroutine.
func (l *Loop) catchUp() {
	l.Log.CatchUp(&l.observed, func(r event.Record) {
		l.observe(r)
		if l.OnRecord != nil {
			l.OnRecord(r)
		}
	})
}

func (l *Loop) observe(r event.Record) {
	if segment, ok := r.(event.SegmentStarted); ok {
		l.offered = segment.Tools
	}
	for _, o := range l.Observers {
		o.Observe(r)
	}
}

// CatchUp shows the policies what was appended while no turn ran.
func (l *Loop) CatchUp() { l.catchUp() }
