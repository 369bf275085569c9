package runloop

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/system/crash"
	"github.com/vtcode-go/vtcode/core/policy"
	"github.com/vtcode-go/vtcode/core/tool"
)

// A Stage is a part of the pipeline that does I/O, and so cannot be a policy,
// such as bounding a call's output. It calls run to go on with the call. The
// stages of adjacent inspections run concurrently.
type Stage func(ctx context.Context, call event.Call, effect event.Effect, run func() event.Result) event.Result

// A job is a call on its way down the pipeline: classify, admit, run, bound,
// record. The stage that stops it sets refusal.
type job struct {
	call    event.Call
	action  tool.Action
	refusal *event.Result
	// started says that the runtime is already running the call.
	started bool
}

func (j *job) refuse(status event.Status, text string) {
	j.refusal = &event.Result{Status: status, Output: text}
}

func (j *job) alone() bool {
	return j.refusal == nil && (j.action.Ordered || j.action.Effect.Class != event.Inspection)
}

// batch gives each call of a reply its one result. Adjacent inspections run
// together, and any other call runs alone. It returns the verdict that halted
// the turn, or else one that continues it.
func (l *Loop) batch(ctx context.Context, reply event.Reply) policy.Verdict {
	next := policy.Verdict{Action: policy.Continue}
	var inspections sync.WaitGroup
	defer inspections.Wait()
	slots := make(chan struct{}, max(l.Parallel(), 1))
	overlapping := false

	for _, call := range reply.Calls() {
		j := &job{call: call}
		switch {
		case ctx.Err() != nil || next.Action == policy.Halt:
			j.refuse(event.StatusCancelled, prompts.Text("call_skipped"))
		case reply.Stop == event.StopLength && reply.Parts[len(reply.Parts)-1].Call == call:
			j.refuse(event.StatusError, prompts.Text("call_cut_off"))
		default:
			l.classify(j)
		}
		if j.alone() && overlapping {
			// What the inspections read can change what this call does.
			inspections.Wait()
			overlapping = false
			l.classify(j)
		}
		if j.refusal == nil {
			if v := l.admit(ctx, j); v.Action == policy.Halt {
				next = v
			}
		}

		switch {
		case j.refusal != nil:
			l.finish(j, *j.refusal, 0)
		case j.alone():
			l.run(ctx, j)
		default:
			slots <- struct{}{}
			overlapping = true
			inspections.Go(func() {
				defer func() { <-slots }()
				l.run(ctx, j)
			})
		}
	}
	return next
}

// interject is [Output.Call]. It returns the result as the log holds it, and the
// verdict on going on.
func (l *Loop) interject(ctx context.Context, reply event.Reply, own *OwnCall) (result event.Result, v policy.Verdict) {
	l.record(reply)
	j, before := &job{call: reply.Calls()[0]}, l.observed
	if own == nil {
		l.classify(j)
	} else {
		j.action, j.started = own.Action, own.Started
	}
	if j.refusal == nil {
		v = l.admit(ctx, j)
	}
	if j.refusal == nil {
		l.run(ctx, j)
	} else {
		l.finish(j, *j.refusal, 0)
	}
	result = l.resultOf(j.call.ID, before)
	if v.Action != policy.Halt {
		v = l.settle(ctx, policy.BeforeRequest{})
	}
	return result, v
}

// Call sends a call of vtcode's own down the pipeline, and returns its result.
// It is for a [Check], or for when no turn is running.
func (l *Loop) Call(ctx context.Context, call event.Call) event.Result {
	before := l.Log.Seq()
	l.batch(ctx, event.Reply{Parts: []event.Part{{Kind: event.PartCall, Call: call}}})
	return l.resultOf(call.ID, before)
}

// resultOf returns a call's result as the log holds it, after the entry numbered seq.
func (l *Loop) resultOf(callID string, seq int64) event.Result {
	for e := range l.Log.Since(seq) {
		if finished, ok := e.Record.(event.CallFinished); ok && finished.CallID == callID {
			return finished.Result
		}
	}
	return event.Result{}
}

// classify has the call's tool work out its effect.
func (l *Loop) classify(j *job) {
	l.catchUp()
	t := l.FindTool(j.call.Name)
	if t == nil {
		j.refuse(event.StatusNoTool, prompts.Text("unknown_tool", j.call.Name, l.offeredNames()))
		return
	}
	args := json.RawMessage(cmp.Or(strings.TrimSpace(j.call.Args), "{}"))
	err := json.Unmarshal(args, new(struct{}))
	if err != nil {
		err = errors.New(prompts.Text("malformed_arguments", err))
	} else {
		j.action, err = t.Prepare(args)
	}
	if err != nil {
		j.refusal = new(tool.Failure(err))
	}
}

func (l *Loop) offeredNames() string {
	const most = 20 // The built-in tools come first.
	var names []string
	for _, spec := range l.offered[:min(len(l.offered), most)] {
		names = append(names, spec.Name)
	}
	if len(names) != len(l.offered) || len(names) == 0 {
		names = append(names, "the others on offer")
	}
	return strings.Join(names, ", ")
}

// admit puts the call to the policies and, if they say so, to the user.
func (l *Loop) admit(ctx context.Context, j *job) policy.Verdict {
	v := l.consult(ctx, policy.BeforeCall{Call: j.call, Effect: j.action.Effect})
	switch {
	case j.started:
		l.admitLate(j, v)
		return v
	case v.Err != nil:
		j.refuse(event.StatusCancelled, prompts.Text("call_skipped"))
	case v.Action > policy.Ask:
		j.refuse(cmp.Or(v.Status, event.StatusRejected), prompts.Text("refused", v.Reason))
	case v.Action == policy.Ask:
		l.approve(ctx, j, v)
	}
	if j.refusal == nil && ctx.Err() == nil {
		l.record(event.CallAdmitted{CallID: j.call.ID, Tool: j.call.Name, Effect: j.action.Effect})
	}
	if j.refusal == nil && ctx.Err() != nil {
		j.refuse(event.StatusCancelled, prompts.Text("call_skipped"))
	}
	return v
}

// admitLate records a call that is past refusing, and says so if a rule would have.
func (l *Loop) admitLate(j *job, v policy.Verdict) {
	effect := j.action.Effect
	if v.Action == policy.Deny {
		l.record(
			event.Notice{Rule: "ran_unasked", Text: prompts.Text("ran_unasked", effect.Title, v.Reason)},
			event.Note{Warning: true, Text: fmt.Sprintf("%s: this ran without asking, although %s", effect.Title, v.Reason)},
		)
	}
	l.record(event.CallAdmitted{CallID: j.call.ID, Tool: j.call.Name, Effect: effect})
	j.action.Effect.Writes = nil // a stage would take them to be as they were before the call
}

func (l *Loop) run(ctx context.Context, j *job) {
	// This result stands if the tool panics.
	result := event.Result{Status: event.StatusError, Output: prompts.Text("call_lost")}
	start := time.Now()
	defer func() { l.finish(j, result, time.Since(start)) }()
	defer crash.Recover(ctx)

	result = l.through(ctx, j, l.Stages)
}

func (l *Loop) through(ctx context.Context, j *job, stages []Stage) event.Result {
	if len(stages) > 0 {
		return stages[0](ctx, j.call, j.action.Effect, func() event.Result { return l.through(ctx, j, stages[1:]) })
	}
	result := j.action.Run(ctx, func(tail string) {
		l.Log.Publish(event.CallProgress{CallID: j.call.ID, Tail: tail})
	})
	result.Status = cmp.Or(result.Status, event.StatusSuccess)
	return result
}

func (l *Loop) finish(j *job, result event.Result, took time.Duration) {
	if result.Diagnosis == "" {
		result.Diagnosis = diagnose(j.call.Name, result)
	}
	l.append(event.CallFinished{
		CallID: j.call.ID, Tool: j.call.Name, Title: cmp.Or(j.action.Effect.Title, j.call.Name),
		Result: result, Duration: took,
	})
}

// diagnose explains a failure that its tool did not, in under 300 characters.
func diagnose(name string, result event.Result) string {
	var next string
	switch result.Status {
	case event.StatusError:
		next = "The arguments probably do not fit the tool or the files as they are; correct them and call again."
	case event.StatusNoTool:
		next = "The name is probably misspelt; call a tool that is on offer."
	case event.StatusRejected, event.StatusHookDenied:
		next = "A rule or the user refused it; do without it, or say what is needed."
	default:
		return ""
	}
	observed, _, _ := strings.Cut(strings.TrimPrefix(result.Text(), "error: "), "\n")
	return fmt.Sprintf("%.40s: %.150s. %s", name, strings.TrimRight(observed, ".:"), next)
}
