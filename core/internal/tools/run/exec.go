package run

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/system/shell"
	"github.com/vtcode-go/vtcode/core/spool"
	"github.com/vtcode-go/vtcode/core/tool"
)

// execTool is exec_command.
type execTool struct{ *Commands }

type execArgs struct {
	Cmd       script `json:"cmd" alias:"command,script" required:"true"`
	Workdir   string `json:"workdir" alias:"cwd,dir,working_directory"`
	TTY       bool   `json:"tty" alias:"pty"`
	YieldMS   int    `json:"yield_time_ms" alias:"yield_ms,timeout_ms"`
	MaxTokens int    `json:"max_output_tokens" alias:"max_tokens"`
	Escalate  reason `json:"escalate"`
	// These are other agents' ways to say how long to wait.
	Timeout    int  `json:"timeout"`
	Background bool `json:"run_in_background" alias:"background,is_background"`
	direct     bool
}

// A script is shell text, which some models send as a list of arguments.
type script string

func (s *script) UnmarshalJSON(data []byte) (err error) {
	var argv []string
	if json.Unmarshal(data, &argv) != nil {
		return json.Unmarshal(data, (*string)(s))
	}
	// A list of one holds a whole command line more often than a program's name.
	for i := 0; len(argv) > 1 && i < len(argv) && err == nil; i++ {
		argv[i], err = syntax.Quote(argv[i], syntax.LangBash)
	}
	*s = script(strings.Join(argv, " "))
	return err
}

// A reason says why to escalate. Some models send false for none.
type reason string

func (r *reason) UnmarshalJSON(data []byte) error {
	if strings.Trim(string(data), `" `) == "false" {
		return nil
	}
	return json.Unmarshal(data, (*string)(r))
}

func (t execTool) Spec() event.ToolSpec {
	spec := prompts.Tool("exec_command")
	if t.dialect() == shell.PowerShell {
		spec.Description = strings.Replace(spec.Description, "bash -c", "PowerShell", 1)
	}
	if limits := t.config.Limits(); !limits.Confined || limits.NoWayOut {
		// The schema is our own, and known to be valid.
		var schema, properties map[string]json.RawMessage
		_ = json.Unmarshal(spec.Schema, &schema)
		_ = json.Unmarshal(schema["properties"], &properties)
		delete(properties, "escalate")
		schema["properties"], _ = json.Marshal(properties)
		spec.Schema, _ = json.Marshal(schema)
	}
	return spec
}

// Observe skips the session ids that the log has used.
func (t execTool) Observe(r event.Record) {
	if call, ok := r.(event.CallFinished); ok && call.Result.Process != nil {
		id, _ := strconv.Atoi(strings.TrimPrefix(call.Result.Process.Session, t.Prefix))
		t.mu.Lock()
		defer t.mu.Unlock()
		t.lastID = max(t.lastID, id)
	}
}

func (t execTool) Prepare(raw json.RawMessage) (tool.Action, error) {
	return tool.WithArgs(raw, execArgs{YieldMS: unsetWait, MaxTokens: 10_000}, t.prepare)
}

// unsetWait stands for a wait that the model left to vtcode.
const unsetWait = math.MinInt32

// yieldMS returns how long the call waits for its command, or unsetWait.
func (a execArgs) yieldMS() int {
	const second = 1000
	switch {
	case a.Background:
		return second
	case a.Timeout >= second:
		return a.Timeout
	case a.Timeout > 0: // Agents differ on the unit, and nobody means so few milliseconds.
		return a.Timeout * second
	}
	return a.YieldMS
}

// Direct prepares a command of the user's own, which no sandbox holds and no
// time limit but [Limits.MaxWait] moves to the background.
func (c *Commands) Direct(command string) (tool.Action, error) {
	return execTool{c}.prepare(execArgs{Cmd: script(command), YieldMS: math.MaxInt32, Escalate: "typed by the user", direct: true})
}

func (t execTool) prepare(args execArgs) (tool.Action, error) {
	text, moved := string(args.Cmd), t.nextMove()
	switch {
	case strings.TrimSpace(text) == "":
		return tool.Action{}, errors.New(`the argument "cmd" is empty`)
	case strings.ContainsRune(text, 0):
		return tool.Action{}, errors.New(`the argument "cmd" holds a NUL byte, which no shell can take: use printf '\0'`)
	}
	dir := t.config.Workspace.Resolve(args.Workdir)
	analysis := t.dialect().Analyze(text, dir)
	effect := event.Effect{Class: analysis.Class, Title: "Run " + oneLine(text, maxTitle), Command: text, Dir: dir, Search: analysis.Search}
	if t.config.Limits().Confined {
		effect.Escalate = strings.TrimSpace(string(args.Escalate))
	}
	return tool.Action{Effect: effect, Run: func(ctx context.Context, progress func(string)) event.Result {
		if ctx.Err() != nil {
			return event.Result{Status: event.StatusCancelled, Output: "The command was cancelled before it started."}
		}
		cmd, err := t.launch(ctx, args, effect, analysis)
		if err != nil {
			return refusal(fmt.Errorf("the command did not start: %w", err))
		}
		var note string
		if wait := args.yieldMS(); wait == unsetWait {
			note = t.awaitEnd(ctx, cmd, effect.Class, moved, progress)
		} else {
			note = cmd.watch(ctx, t.waitTime(wait, time.Millisecond), moved, progress)
		}
		if ctx.Err() != nil && cmd.job.Running() {
			cmd.killed.Store(true)
			cmd.job.Stop()
			return cancelled(t.report(cmd))
		}
		return t.report(cmd, note)
	}}, nil
}

func (t execTool) launch(ctx context.Context, args execArgs, effect event.Effect, analysis shell.Command) (*command, error) {
	if info, err := os.Stat(effect.Dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf(`"workdir" must be a folder that exists, and %s is not`, t.config.Workspace.Show(effect.Dir))
	}
	cmd := &command{
		text:     effect.Command,
		search:   analysis.Search,
		tty:      args.TTY,
		confined: effect.Escalate == "",
		direct:   args.direct,
		shape:    t.shape(effect.Class, args.MaxTokens),
		held:     t.config.Held,
		origin:   ctx,
		output:   spool.Folder{Path: t.config.SpoolDir, Keys: t.config.Mask.Keys()}.New(),
	}
	launcher := t.config.Launcher
	if !cmd.confined {
		launcher = t.config.Unconfined
	}
	if t.Watcher != nil && !args.TTY && !args.direct {
		cmd.watcher = t.Watcher(ctx, effect)
	}
	describe := t.shell.Spec
	if args.TTY {
		describe = t.shell.TerminalSpec
	}
	err := t.start(cmd, launcher, describe(effect.Command, effect.Dir))
	if err != nil && cmd.watcher != nil {
		cmd.watcher.Ended(nil)
	}
	if errors.Is(err, syscall.E2BIG) {
		err = fmt.Errorf("at %d bytes it is too long for the system; put the text in a file with an edit tool", len(cmd.text))
	}
	if err == nil && t.Started != nil && !args.direct && effect.Class != event.Inspection {
		t.Started(cmd.job, effect.Class)
	}
	return cmd, err
}
