//go:build unix

package run

import (
	"context"
	"encoding/json"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"go.uber.org/goleak"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/proc"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/tool"
)

const key = "sk-test-0123456789abcdefghijklmnopqrstuvwxyz"

func TestMain(m *testing.M) {
	if signal.Ignored(os.Interrupt) {
		// Commands would inherit that from a test run in the background.
		signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	}
	goleak.VerifyTestMain(m)
}

type args map[string]any

// A fixture is a workspace with commands. Its FIFO, gate, holds a command at
// `read x <gate` until the test opens it.
type fixture struct {
	*Commands
	t        testing.TB
	dir      string
	progress func(string)
}

func newFixture(t testing.TB, change func(*Config)) *fixture {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err == nil {
		err = syscall.Mkfifo(filepath.Join(dir, "gate"), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	host := proc.NewHost()
	config := Config{
		Limits:    fixed(Limits{}),
		Workspace: tool.Workspace(dir),
		Launcher:  host,
		Env:       []string{"PATH=" + os.Getenv("PATH")},
		SpoolDir:  filepath.Join(t.TempDir(), "spools"),
		Mask:      secret.NewMask(key),
	}
	if change != nil {
		change(&config)
	}
	f := &fixture{Commands: New(config), t: t, dir: dir}
	t.Cleanup(func() {
		if err := f.Close(); err != nil {
			t.Error(err)
		}
		host.Close()
	})
	return f
}

func (f *fixture) write(name, text string) {
	if err := os.WriteFile(filepath.Join(f.dir, name), []byte(text), 0o600); err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) openGate() { f.write("gate", "\n") }

func (f *fixture) prepare(t tool.Tool, a args) tool.Action {
	f.t.Helper()
	raw, _ := json.Marshal(a)
	action, err := t.Prepare(raw)
	if err != nil {
		f.t.Fatal(err)
	}
	return action
}

// exec runs a command, by default with a longer wait than a loaded machine needs.
func (f *fixture) exec(ctx context.Context, a args) event.Result {
	if a["yield_time_ms"] == nil {
		a["yield_time_ms"] = 300_000
	}
	return f.prepare(execTool{f.Commands}, a).Run(ctx, f.progress)
}

func (f *fixture) stdin(ctx context.Context, a args) event.Result {
	return f.prepare(stdinTool{f.Commands}, a).Run(ctx, f.progress)
}

// session starts a command that runs on, and polls it until it has printed ready.
func (f *fixture) session(cmd string, tty bool, ready string) string {
	f.t.Helper()
	r := f.exec(f.t.Context(), args{"cmd": cmd, "tty": tty, "yield_time_ms": 0})
	for output := r.Output; ; output += r.Output {
		if r.Failed() || r.Process.ExitCode != nil {
			f.t.Fatalf("want a running command, got %s", r.Text())
		}
		if strings.Contains(output, ready) {
			return r.Process.Session
		}
		r = f.stdin(f.t.Context(), args{"session_id": r.Process.Session, "yield_time_ms": 0})
	}
}

func expect(t *testing.T, r event.Result, status event.Status, parts ...string) {
	t.Helper()
	if r.Status != status {
		t.Errorf("the status is %s, want %s:\n%s", r.Status, status, r.Text())
	}
	if r.Status == event.StatusError && (r.Diagnosis == "" || len([]rune(r.Diagnosis)) > 300) {
		t.Errorf("bad diagnosis %q", r.Diagnosis)
	}
	for _, part := range parts {
		if !strings.Contains(r.Text(), part) {
			t.Errorf("%q is missing from:\n%s", part, r.Text())
		}
	}
}

func fixed(limits Limits) func() Limits { return func() Limits { return limits } }
