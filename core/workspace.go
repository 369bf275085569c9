package core

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vtcode-go/vtcode/core/internal/system/ignore"
	"github.com/vtcode-go/vtcode/core/internal/system/proc"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/tool"
)

// The limits on what a front end is told of the workspace.
const (
	maxFiles   = 1_000_000
	maxCapture = 32 << 20
	gitTimeout = 10 * time.Second
)

// Files lists the workspace's files that are neither ignored nor hidden from
// the model, by their relative paths, in order.
func (s *Session) Files(ctx context.Context) ([]string, error) {
	ws := tool.Workspace(s.Status().Workspace)
	var mu sync.Mutex
	var paths []string
	_, err := ignore.Walk(ctx, ws, string(ws), func(path string, entry fs.DirEntry) bool {
		if s.rig.permit != nil && s.rig.permit.Hides(path) {
			return false
		}
		mu.Lock()
		defer mu.Unlock()
		if !entry.IsDir() {
			paths = append(paths, filepath.ToSlash(strings.TrimLeft(path[len(ws):], `/\`)))
		}
		return len(paths) < maxFiles
	})
	slices.Sort(paths)
	return paths, err
}

// Repo is the state of the workspace's Git repository. It is zero outside one.
type Repo struct {
	Branch string `json:"branch"`
	Dirty  bool   `json:"dirty"`
}

// Repo asks Git for the branch, and whether anything is uncommitted.
func (s *Session) Repo(ctx context.Context) (repo Repo) {
	status, _ := s.git(ctx, `git status --porcelain=v2 --branch | head -n 6`)
	for line := range strings.Lines(status) {
		if branch, ok := strings.CutPrefix(line, "# branch.head "); ok {
			repo.Branch = strings.TrimSpace(branch)
		} else if repo.Branch != "" && line[0] != '#' {
			repo.Dirty = true
		}
	}
	return repo
}

// Diff returns the uncommitted changes, new files included, as Git prints them.
func (s *Session) Diff(ctx context.Context) (string, error) {
	return s.diffOf(ctx, ReviewTarget{})
}

// git runs a script that reads the repository. Git runs programs that the
// repository's own config names, so it needs the sandbox or the user's trust.
func (s *Session) git(ctx context.Context, script string, args ...string) (string, error) {
	if s.rig.launcher == nil || !s.rig.current().trusted() && !s.rig.launcher.Report().Enforced {
		return "", errors.New("with no sandbox, Git is not run in a workspace that you have not trusted")
	}
	ctx, cancel := context.WithTimeout(ctx, gitTimeout)
	defer cancel()
	const safe = `git() { command git --no-optional-locks -c core.fsmonitor=false -c core.quotePath=false "$@"; }` + "\n"
	return s.capture(ctx, s.rig.launcher, safe+script, args...)
}

// capture runs a shell script in the workspace, and returns what it printed.
func (s *Session) capture(ctx context.Context, launcher proc.Launcher, script string, args ...string) (string, error) {
	c := s.rig.current()
	var out cappedBuffer
	spec := proc.Spec{Argv: append([]string{"/bin/sh", "-c", script, "sh"}, args...), Dir: c.Sources.Workspace, Env: c.commandEnv()}
	spec.Aside = launcher == s.rig.launcher // a status line runs too often for that
	job, err := proc.Start(s.ctx, launcher, spec, &out)
	if err != nil {
		return "", err
	}
	select {
	case <-job.Done():
	case <-ctx.Done():
		if job.Stop(); job.Running() {
			return "", ctx.Err()
		}
	}
	exit, err := job.Exit()
	if exit.Note != "" { // the sandbox tells whichever command comes next
		s.warn(exit.Note)
	}
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return "", err
	}
	text := secret.NewMask(c.knownKeys()...).Hide(out.buffer.String())
	if exit.Code != 0 {
		reason, _, _ := strings.Cut(text, "\n")
		return "", fmt.Errorf("exit code %d: %.200s", exit.Code, reason)
	}
	return text, nil
}

// cappedBuffer keeps the first maxCapture bytes written to it.
type cappedBuffer struct{ buffer bytes.Buffer }

func (b *cappedBuffer) Write(p []byte) (int, error) {
	b.buffer.Write(p[:min(len(p), maxCapture-b.buffer.Len())])
	return len(p), nil
}
