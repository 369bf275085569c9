package bridge

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/runloop"
	"github.com/vtcode-go/vtcode/core/tool"
)

const (
	// grace is how long a running call keeps the next from being shown.
	grace = 2 * time.Second
	// maxOutput is in bytes, and tailLines is what is shown of a running call.
	maxOutput, tailLines = 16_000, 10
)

// progress is how one of the program's own calls stands.
type progress struct {
	// logged says that it has a result in the log, and left that it ran on after that.
	logged, left bool
}

// track notes an event as it arrives, which may be well before it is logged.
func (t *turn) track(e Event) {
	see := func(own Own) {
		if t.calls[own.Call.ID] == nil {
			t.calls[own.Call.ID] = &progress{}
		}
	}
	switch e := e.(type) {
	case Asked:
		see(e.Own)
	case Started:
		see(e.Own)
	case Finished:
		see(e.Own)
	case Ended:
		t.ended = true
	}
}

// call sends a call down the pipeline, as the end of the held reply.
func (t *turn) call(ctx context.Context, call event.Call, own *runloop.OwnCall) (event.Result, error) {
	call.ID = "call_" + rand.Text()[:16] // the program's are unique only within its thread
	t.held.Parts = append(t.held.Parts, event.Part{Kind: event.PartCall, Call: call})
	result, goOn := t.out.Call(ctx, t.release(), own)
	switch {
	case !goOn:
		return result, errHalted
	case t.runtime.now().ToolsOff && !t.ended:
		return result, errToolsStopped
	}
	return result, nil
}

// host runs a call to one of vtcode's tools.
func (t *turn) host(ctx context.Context, h Hosted) error {
	var stranger *runloop.OwnCall
	if !slices.ContainsFunc(t.Tools, func(spec event.ToolSpec) bool { return spec.Name == h.Call.Name }) {
		stranger = &runloop.OwnCall{Action: tool.Action{
			Effect: event.Effect{Class: event.Inspection},
			Run:    func(context.Context, func(string)) event.Result { return NoTool(h.Call.Name) },
		}}
	}
	result, err := t.call(ctx, h.Call, stranger)
	if err != nil {
		return err
	}
	t.steer(ctx, true)
	return h.Answer(ctx, result)
}

// NoTool returns the result of a call to a tool that is not on offer.
func NoTool(name string) event.Result {
	return event.Result{Status: event.StatusNoTool, Output: prompts.Text("unknown_tool", name)}
}

// decide lets a call of the program's own run if the pipeline admits it.
func (t *turn) decide(ctx context.Context, a Asked) error {
	p := t.calls[a.Call.ID]
	p.logged, p.left = true, false
	if t.AnswerOnly { // there are no rules to put it to
		return a.Answer(ctx, prompts.Text("tools_stopped"))
	}
	var admitted bool
	var failure error
	run := func(ctx context.Context, show func(string)) (result event.Result) {
		admitted, failure = true, a.Answer(ctx, "")
		if failure != nil {
			return tool.Failure(failure)
		}
		result, failure = t.await(ctx, a.Own, show)
		return result
	}
	result, err := t.call(ctx, a.Call, &runloop.OwnCall{Action: tool.Action{Effect: a.Effect, Changes: a.Changes, Run: run}})
	if err = cmp.Or(failure, err); err != nil {
		return err
	}
	t.steer(ctx, !admitted)
	if admitted {
		return nil
	}
	return a.Answer(ctx, result.Text())
}

// witness logs a call that the program did not ask about, with its result if
// it has already ended.
func (t *turn) witness(ctx context.Context, own Own, ended *event.Result) error {
	p := t.calls[own.Call.ID]
	switch {
	case p.left && ended != nil:
		own.Effect = event.Effect{Class: event.Inspection, Title: "Ended: " + own.Effect.Title}
	case p.logged:
		return nil
	}
	p.logged, p.left = true, false
	var failure error
	run := func(ctx context.Context, show func(string)) (result event.Result) {
		if ended != nil {
			return t.bound(*ended)
		}
		result, failure = t.await(ctx, own, show)
		return result
	}
	_, err := t.call(ctx, own.Call, &runloop.OwnCall{Action: tool.Action{Effect: own.Effect, Run: run}, Started: true})
	if err = cmp.Or(failure, err); err == nil {
		t.steer(ctx, false)
	}
	return err
}

// await returns the result of a running call. The log has one call at a time,
// so one that the program leaves running gets a result that says so.
func (t *turn) await(ctx context.Context, own Own, show func(string)) (event.Result, error) {
	var later []Event
	var deadline time.Time
	printed := t.Spools.New()
	defer printed.Discard()
	defer func() { t.backlog = append(later, t.backlog...) }()
	lost := func() event.Result {
		return event.Result{Status: event.StatusCancelled, Header: prompts.Text("call_lost"), Output: printed.Tail(tailLines)}
	}
	for leave := false; !leave; {
		e, err := t.next(ctx, deadline)
		if err != nil {
			return lost(), err
		}
		if p, ok := e.(Printed); ok && p.ID == own.Call.ID {
			_, _ = printed.Write([]byte(p.Text)) // it is only for show
			show(printed.Tail(tailLines))
			continue
		}
		if f, ok := e.(Finished); ok && f.Call.ID == own.Call.ID {
			return t.bound(f.Result), nil
		}
		switch e := e.(type) {
		case nil:
			leave = true
		case Ended:
			leave = true
			if e.Err != nil {
				later = append(later, e)
				return lost(), nil
			}
		case Said:
			leave = e.Text != ""
		case Streamed:
			leave = !e.Reasoning
		case Hosted, Asked, Started, Finished:
			if started, ok := e.(Started); deadline.IsZero() && (!ok || started.Call.ID != own.Call.ID) {
				deadline = time.Now().Add(grace)
			}
		}
		later = append(later, e)
	}
	t.calls[own.Call.ID].left = true
	t.out.Record(event.Note{Warning: true, Text: own.Effect.Title + ": its exit is unknown, as " + t.Model.Name + " went on without it."})
	return event.Result{Status: event.StatusSuccess, Header: prompts.Text("left_running"), Output: printed.Tail(tailLines)}, nil
}

// bound spools a result's output if that is too long.
func (t *turn) bound(result event.Result) event.Result {
	preview := t.Spools.Bound(result.Output, maxOutput)
	result.Header, result.Output = strings.TrimSpace(result.Header+"\n"+preview.Header()), preview.Text
	return result
}
