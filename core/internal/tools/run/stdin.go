package run

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/tool"
)

// stdinTool is write_stdin.
type stdinTool struct{ *Commands }

type stdinArgs struct {
	Session     string `json:"session_id" alias:"session,id" required:"true"`
	Action      string `json:"action"`
	Chars       string `json:"chars" alias:"input,text,stdin"`
	YieldMS     int    `json:"yield_time_ms" alias:"yield_ms"`
	WaitSeconds int    `json:"wait_timeout_seconds" alias:"timeout_seconds,timeout"`
}

func (stdinTool) Spec() event.ToolSpec { return prompts.Tool("write_stdin") }

func (t stdinTool) Prepare(raw json.RawMessage) (tool.Action, error) {
	return tool.WithArgs(raw, stdinArgs{YieldMS: 1000}, t.prepare)
}

func (t stdinTool) prepare(args stdinArgs) (tool.Action, error) {
	args.Session = strings.TrimSpace(args.Session)
	args.Action = strings.ToLower(strings.TrimSpace(args.Action))
	verb, class := "Check on", event.Inspection
	switch args.Action {
	case "", "write", "poll":
	case "wait":
		verb = "Wait for"
	case "kill":
		verb, class, args.Chars = "Stop", event.Mutation, ""
	default:
		return tool.Action{}, fmt.Errorf(`the argument "action" must be write, poll, wait or kill, not %.60q`, args.Action)
	}
	// Text is typed under any action, so it decides the class.
	if args.Chars != "" {
		verb, class = "Type into", event.Mutation
	}
	// Looking now lets every call of a batch learn how the command ended.
	cmd, name := t.find(args.Session), "session "+args.Session
	if cmd != nil {
		name = cmd.text
	}
	moved := t.nextMove()
	return tool.Action{
		Effect: event.Effect{Class: class, Title: verb + " " + oneLine(name, maxTitle), Session: args.Session, Input: args.Chars},
		Run: func(ctx context.Context, progress func(string)) event.Result {
			cmd = cmp.Or(cmd, t.find(args.Session))
			if cmd == nil {
				return sessionNotFound(args.Session)
			}
			return t.resume(ctx, cmd, args, moved, progress)
		},
	}, nil
}

// resume carries out a call on a session. Cancelling it leaves the command running.
func (t stdinTool) resume(ctx context.Context, cmd *command, args stdinArgs, moved <-chan struct{}, progress func(string)) event.Result {
	maxWait := t.waitTime(args.YieldMS, time.Millisecond)
	switch {
	case !cmd.job.Running() && args.Chars != "":
		return t.report(cmd, "nothing was typed, as the command had ended")
	case !cmd.job.Running():
		return t.report(cmd)
	case ctx.Err() != nil:
		return cancelled(t.report(cmd))
	case args.Action == "kill":
		cmd.killed.Store(true)
		cmd.job.Stop()
		return killed(t.report(cmd))
	case args.Chars != "":
		if err := cmd.send(ctx, args.Chars, maxWait); err != nil {
			return untyped(ctx, t.report(cmd), err)
		}
	}
	if args.Action == "wait" {
		maxWait = t.waitTime(cmp.Or(max(args.WaitSeconds, 0), math.MaxInt), time.Second)
	}
	note := cmd.watch(ctx, maxWait, moved, progress)
	if ctx.Err() != nil && cmd.job.Running() {
		return cancelled(t.report(cmd))
	}
	return t.report(cmd, note)
}
