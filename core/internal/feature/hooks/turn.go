package hooks

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/policy"
)

// Observe implements [event.Observer].
func (h *Hooks) Observe(r event.Record) {
	h.standing.Observe(r)
	h.sentBack.Observe(r)
	switch r := r.(type) {
	case event.TurnStarted:
		h.sentBack.Refill()
		h.stopHasSpoken = false
	case event.CallAdmitted:
		h.sentBack.Refill()
	case event.Compacted:
		h.compacted = true
	case event.TokenBudget: // a request has gone out since
		h.compacted = false
	case event.Notice:
		h.stopHasSpoken = h.stopHasSpoken || r.Rule == h.sentBack.Rule
	}
}

// CheckVerdict is the [runloop.Check] that runs the hooks of calls, of steering
// messages, of compaction and of a turn's last reply.
func (h *Hooks) CheckVerdict(ctx context.Context, at policy.Point, v policy.Verdict) policy.Verdict {
	due := h.takeDue()
	_ = h.Log.Append(due.Records...) // the loop meets the same error
	due.Records = nil
	if _, ending := at.(policy.TurnEnding); ending {
		v.Action = max(v.Action, due.Action) // and the turn's receipt stands
		return v
	}
	v = tighten(v, due)

	if v.Action == policy.Compact {
		h.beforeCompact(ctx, v.Compaction.Trigger)
	}
	switch at := at.(type) {
	case policy.BeforeRequest:
		v = h.afterCompact(ctx, h.steer(ctx, v))
	case policy.BeforeCall:
		if v.Action <= policy.Ask {
			v = h.beforeCall(ctx, at, v)
		}
	case policy.TextReply:
		if v.Action == policy.Pass || v.Action == policy.WrapUp {
			v = h.beforeStop(ctx, cmp.Or(v.Final, at.Reply.Text()), v)
		}
	}
	return v
}

// beforeCompact cannot stop the compaction, without which no request would fit.
func (h *Hooks) beforeCompact(ctx context.Context, trigger event.Trigger) {
	if trigger != event.TriggerManual {
		trigger = event.TriggerAuto
	}
	a := h.fireWatched(ctx, preCompact, string(trigger), input{Trigger: string(trigger)})
	if trigger == event.TriggerAuto { // otherwise there may be no turn to end
		h.postpone(a.halted())
	}
}

// afterCompact lets the hooks that were written for Claude Code put back their context.
func (h *Hooks) afterCompact(ctx context.Context, v policy.Verdict) policy.Verdict {
	if h.compacted && v.Action != policy.Compact {
		h.compacted = false
		a := h.fireWatched(ctx, sessionStart, compactSource, input{Source: compactSource})
		_ = h.Log.Append(notices(a.context)...) // the loop meets the same error
	}
	return v
}

func callInput(call event.Call, e event.Effect) input {
	return input{ToolName: call.Name, ToolUseID: call.ID, ToolInput: json.RawMessage(cmp.Or(strings.TrimSpace(call.Args), "{}")), call: policy.BeforeCall{Call: call, Effect: e}}
}

func (h *Hooks) beforeCall(ctx context.Context, at policy.BeforeCall, v policy.Verdict) policy.Verdict {
	a := h.fireWatched(ctx, preToolUse, at.Call.Name, callInput(at.Call, at.Effect))
	switch {
	case ctx.Err() != nil:
		v = tighten(v, policy.Verdict{Action: policy.Deny, Status: event.StatusCancelled, Reason: "the turn was interrupted"})
	case a.halt != "":
		v = tighten(v, a.halted())
	case a.refusal != "":
		v = tighten(v, policy.Verdict{Action: policy.Deny, Status: event.StatusHookDenied, Reason: prompts.Text("hook_refused", a.refusal)})
	case a.question != "":
		// No saved rule would keep the hook from asking again.
		v.Action, v.Grants, v.Reason = policy.Ask, nil, strings.TrimPrefix(v.Reason+"; a hook asks: "+a.question, "; ")
	}
	v.Records = append(v.Records, notices(a.context)...)
	return v
}

// Stage is the [runloop.Stage] that runs the hooks that follow a call. It must
// be outside those of [Config.Stages].
func (h *Hooks) Stage(ctx context.Context, call event.Call, e event.Effect, run func() event.Result) event.Result {
	result := run()
	in := callInput(call, e)
	in.ToolResponse = &response{Status: string(result.Status), Output: result.Output}
	if result.Process != nil {
		in.ToolResponse.ExitCode = result.Process.ExitCode
	}
	for _, change := range result.Changes {
		in.ToolResponse.ChangedFiles = append(in.ToolResponse.ChangedFiles, change.Path)
	}
	in.failed = result.Failed() || in.ToolResponse.ExitCode != nil && *in.ToolResponse.ExitCode != 0
	a := h.fireWatched(ctx, postToolUse, call.Name, in)
	if in.failed {
		in.Error = cmp.Or(result.Output, string(result.Status))
		a = a.and(h.fireWatched(ctx, postToolUseFailure, call.Name, in))
	}
	v := a.halted()
	v.Records = notices(strings.TrimSpace(a.refusal + "\n" + a.context))
	h.postpone(v)
	return result
}

// beforeStop lets the stop hooks send the model back, once between two calls.
func (h *Hooks) beforeStop(ctx context.Context, final string, v policy.Verdict) policy.Verdict {
	a := h.fireWatched(ctx, stop, "", input{StopActive: new(h.stopHasSpoken), LastMessage: final})
	var by policy.Verdict
	switch {
	case a.halt != "":
		by = a.halted()
	case a.refusal != "":
		by = policy.Verdict{Action: policy.Block, Reason: "a stop hook is not satisfied: " + a.refusal, Limit: event.LimitUser}
		if !h.standing.ToolsOff && v.Action != policy.WrapUp {
			by = h.sentBack.Prompt(prompts.Text("stop_hook", a.refusal), by)
		}
	}
	if by.Action == policy.Block && v.Action == policy.WrapUp {
		by.Action = policy.Halt // which alone outranks it
	}
	by.Final, by.Records = final, append(by.Records, notices(a.context)...)
	return tighten(v, by)
}
