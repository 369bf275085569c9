package feature

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/vtcode-go/vtcode/core/internal/system/git"
	"github.com/vtcode-go/vtcode/core/internal/system/proc"
	"github.com/vtcode-go/vtcode/core/internal/system/stdio"
)

// The limits on a script of vtcode's own.
const (
	// MaxScriptOutput is how many bytes of its output are kept.
	MaxScriptOutput = 32 << 20
	// GitTimeout is how long one that reads the repository may take.
	GitTimeout = 10 * time.Second
)

// GitScript runs a shell script that reads the repository, and returns what it
// printed. Git runs programs that the repository's own config names, so this needs
// the sandbox or the user's trust.
func (h *Host) GitScript(ctx context.Context, script string, args ...string) (string, error) {
	if !h.Env().Trusted() && !h.Launcher.Report().Enforced {
		return "", errors.New("with no sandbox, Git is not run in a workspace that you have not trusted")
	}
	ctx, cancel := context.WithTimeout(ctx, GitTimeout)
	defer cancel()
	spec, err := proc.POSIXScript(git.ShellScript(script), args, h.Env().Sources.Workspace, h.Env().CommandEnv())
	if err != nil {
		return "", err
	}
	spec.Aside = true
	var out cappedBuffer
	job, err := proc.Start(h.ctx, h.Launcher, spec, &out)
	if err != nil {
		return "", err
	}
	return h.awaitOutput(ctx, job, &out)
}

// UserCommand runs a shell command of the user's own outside the sandbox, gives it
// some input, and returns what it printed on stdout.
func (h *Host) UserCommand(ctx context.Context, command, input string) (string, error) {
	var out cappedBuffer
	spec := proc.UserCommand(command, h.Env().Sources.Workspace, h.Env().CommandEnv())
	program, err := stdio.Start(h.ctx, h.Launcher.Host, spec, &out, io.Discard)
	if err != nil {
		return "", err
	}
	program.Feed(h.ctx, input)
	return h.awaitOutput(ctx, program.Job, &out)
}

func (h *Host) awaitOutput(ctx context.Context, job *proc.Job, out *cappedBuffer) (string, error) {
	select {
	case <-job.Done():
	case <-ctx.Done():
		job.Stop()
		if job.Running() {
			return "", ctx.Err()
		}
	}
	exit, err := job.Exit()
	if exit.Note != "" { // the sandbox tells whichever command comes next
		h.Warn(exit.Note)
	}
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return "", err
	}
	text := h.Env().Mask.Hide(out.buffer.String())
	if exit.Code != 0 {
		reason, _, _ := strings.Cut(text, "\n")
		return "", fmt.Errorf("exit code %d: %.200s", exit.Code, reason)
	}
	return text, nil
}

// cappedBuffer keeps the first MaxScriptOutput bytes written to it.
type cappedBuffer struct{ buffer bytes.Buffer }

func (b *cappedBuffer) Write(p []byte) (int, error) {
	b.buffer.Write(p[:min(len(p), MaxScriptOutput-b.buffer.Len())])
	return len(p), nil
}
