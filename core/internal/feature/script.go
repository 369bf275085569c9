package feature

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/vtcode-go/vtcode/core/internal/system/git"
	"github.com/vtcode-go/vtcode/core/internal/system/proc"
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
	spec := h.scriptSpec(git.ShellScript(script), args)
	spec.Aside = true
	return h.capture(ctx, h.Launcher, spec)
}

// UserScript runs a shell script of the user's own, outside the sandbox, and returns
// what it printed.
func (h *Host) UserScript(ctx context.Context, script string, args ...string) (string, error) {
	return h.capture(ctx, h.Launcher.Host, h.scriptSpec(script, args))
}

func (h *Host) scriptSpec(script string, args []string) proc.Spec {
	env := h.Env()
	return proc.Spec{Argv: append([]string{"/bin/sh", "-c", script, "sh"}, args...), Dir: env.Sources.Workspace, Env: env.CommandEnv()}
}

func (h *Host) capture(ctx context.Context, launcher proc.Launcher, spec proc.Spec) (string, error) {
	var out cappedBuffer
	job, err := proc.Start(h.ctx, launcher, spec, &out)
	if err != nil {
		return "", err
	}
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
