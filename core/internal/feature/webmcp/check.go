package webmcp

import (
	"context"
	"fmt"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/proc"
	"github.com/vtcode-go/vtcode/core/internal/system/shell"
	"github.com/vtcode-go/vtcode/core/internal/system/stdio"
)

const (
	checkTimeout = 10 * time.Minute
	// maxOutput is how much of the end of a check's output a page gets.
	maxOutput = 256 << 10
)

// A Runner runs the shell script of a check that the rules have let through.
type Runner func(ctx context.Context, script string) (exitCode int, output string, err error)

// Shell returns the runner that has launcher start each check in dir.
func Shell(launcher proc.Launcher, dir string, env []string) Runner {
	return func(ctx context.Context, script string) (int, string, error) {
		ctx, cancel := context.WithTimeoutCause(ctx, checkTimeout, fmt.Errorf("the check was stopped after %v; run a smaller part of it", checkTimeout))
		defer cancel()
		out := stdio.Tail{Size: maxOutput}
		spec, err := proc.POSIXScript(script, nil, dir, env)
		if err != nil {
			return 0, "", err
		}
		job, err := proc.Start(ctx, launcher, spec, &out)
		if err != nil {
			return 0, "", err
		}
		defer job.Stop()
		select {
		case <-job.Done():
		case <-ctx.Done():
			return 0, "", context.Cause(ctx)
		}
		exit, err := job.Exit()
		return exit.Code, out.String() + exit.Note, err
	}
}

func (c call) check(ctx context.Context) (any, error) {
	script, ok := literal(c.Command)
	if !ok {
		return nil, invalid.errorf("the command must be one program and its arguments, with no pipe, redirect or substitution")
	}
	root := string(c.root)
	if !c.permits("exec_command", event.Effect{Class: shell.Analyze(script, root).Class, Command: script, Dir: root}) {
		return nil, denied.errorf("this command needs approval, or a rule forbids it, or the sandbox is not enforced")
	}
	code, output, err := c.server.config.Run(ctx, script)
	return struct {
		ExitCode int    `json:"exit_code"`
		Output   string `json:"output"`
	}{code, c.mask.Hide(output)}, err
}

// literal returns the script that runs the words of command with nothing
// expanded, so that the rules judge exactly what runs.
func literal(command string) (script string, ok bool) {
	argv, ok := shell.Words(command)
	for i, word := range argv {
		var err error
		if argv[i], err = syntax.Quote(word, syntax.LangPOSIX); err != nil {
			return "", false
		}
	}
	return strings.Join(argv, " "), ok && len(argv) > 0
}
