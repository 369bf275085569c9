//go:build unix

package proc

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
)

func sh(script string) Spec {
	return Spec{Argv: []string{"/bin/sh", "-c", script}, Dir: "/", Env: []string{"PATH=" + os.Getenv("PATH")}}
}

func newHost(t *testing.T) Launcher {
	h := NewHost()
	t.Cleanup(func() { h.Close() })
	return h
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// descendants are scripts that say when they are ready, and leave processes
// that hold their output open for as long as they live.
func descendants() map[string]string {
	scripts := map[string]string{
		"foreground":     "sleep 999 & echo ready; wait",
		"background":     "sleep 999 & echo ready",
		"deaf":           "trap '' TERM HUP; sleep 999 & echo ready",
		"no environment": "env -i /bin/sh -c 'echo ready; sleep 999' &",
	}
	if runtime.GOOS == "linux" {
		scripts["own group"] = "timeout 999 sh -c 'echo ready; sleep 999' | cat"
		scripts["own session"] = "setsid sh -c 'echo ready; sleep 999' &"
	}
	return scripts
}

// expectDeath waits for a script to be ready, calls kill, and then waits until
// nothing holds the other end of output.
func expectDeath(t *testing.T, output *os.File, kill func()) {
	t.Helper()
	defer output.Close()
	_ = output.SetReadDeadline(time.Now().Add(time.Minute))
	r := bufio.NewReader(output)
	if line, err := r.ReadString('\n'); line != "ready\n" {
		t.Fatalf("got %q, %v", line, err)
	}
	kill()
	if _, err := io.Copy(io.Discard, r); err != nil {
		t.Errorf("a process survived: %v", err)
	}
}

func TestSignalAndCloseReachEveryDescendant(t *testing.T) {
	for how, kill := range map[string]func(Launcher, Child){
		"close":  func(h Launcher, _ Child) { h.Close() },
		"signal": func(_ Launcher, c Child) { _ = c.Signal(syscall.SIGKILL) },
	} {
		for name, script := range descendants() {
			t.Run(how+"/"+name, func(t *testing.T) {
				t.Parallel()
				h, spec := newHost(t), sh(script)
				r, w, _ := os.Pipe()
				spec.Output = w
				child := must(h.Launch(spec))
				w.Close()
				go func() { _, _ = child.Wait() }()
				expectDeath(t, r, func() { kill(h, child) })
			})
		}
	}
}

func TestAJobIsAliveForAsLongAsAnyDescendant(t *testing.T) {
	for name, script := range descendants() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			job := must(Start(t.Context(), newHost(t), sh("exec >/dev/null 2>&1; ("+script+"\n) &"), io.Discard))
			if <-job.Done(); !job.Alive() {
				t.Error("what it left running was not found")
			}
			for job.Alive() {
				_ = job.Kill()
			}
		})
	}
}

func TestDescendantsDieWhenTheirOwnersGroupIsKilled(t *testing.T) {
	if script := os.Getenv("PROC_TEST_SCRIPT"); script != "" {
		spec := sh("read x; " + script)
		r, w, _ := os.Pipe()
		spec.Stdin, spec.Output = r, os.Stdout
		child := must(NewHost().Launch(spec))
		w.Close() // lets the script go on, now that Launch has returned
		_, _ = child.Wait()
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	for name, script := range descendants() {
		t.Run(name, func(t *testing.T) {
			owner := exec.Command(must(os.Executable()), "-test.run=^TestDescendantsDie")
			r, w, _ := os.Pipe()
			owner.Env, owner.Stdout = append(os.Environ(), "PROC_TEST_SCRIPT="+script), w
			owner.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			defer must(owner.StdinPipe()).Close()
			if err := owner.Start(); err != nil {
				t.Fatal(err)
			}
			w.Close()
			expectDeath(t, r, func() {
				_ = syscall.Kill(-owner.Process.Pid, syscall.SIGKILL)
				_ = owner.Wait()
			})
		})
	}
}

func TestEmptyGroupIsForgottenAndAKilledReaperReplaced(t *testing.T) {
	h := newHost(t).(*host)
	must(must(h.Launch(sh(":"))).Wait())
	first := h.reaper.process
	_ = first.Kill()
	must(first.Wait())
	must(must(h.Launch(sh(":"))).Wait())
	if len(h.groups) != 0 || h.reaper.process == first || h.reaper.process == nil {
		t.Errorf("got the groups %v and the reaper %v", h.groups, h.reaper.process)
	}
}

func TestOwnersEnvironmentIsNotInherited(t *testing.T) {
	t.Setenv("PROC_TEST_KEY", "secret")
	h := newHost(t).(*host)
	var out bytes.Buffer
	must(must(Start(t.Context(), h, Spec{Argv: []string{"/bin/sh", "-c", "echo [$PROC_TEST_KEY]"}}, &out)).Exit())
	if heirs := marked("PROC_TEST_KEY=secret", processes()); out.String() != "[]\n" || len(heirs) > 0 {
		t.Errorf("got %q, and the processes %v have the key", &out, heirs)
	}
}

func TestExitGivesCodeOrSignal(t *testing.T) {
	h := newHost(t)
	for script, want := range map[string]Exit{"exit 0": {}, "exit 7": {Code: 7}, "kill -9 $$": {Code: 137, Signal: syscall.SIGKILL}} {
		if got := must(must(h.Launch(sh(script))).Wait()); got != want {
			t.Errorf("%s: got %+v, want %+v", script, got, want)
		}
	}
	h.Close()
	if _, err := h.Launch(sh(":")); err == nil {
		t.Error("a closed launcher started a program")
	}
}

// stalled is a writer that takes nothing until it is resumed.
type stalled struct {
	bytes.Buffer
	resume chan struct{}
}

func (s *stalled) Write(p []byte) (int, error) {
	<-s.resume
	return s.Buffer.Write(p)
}

func TestOutputIsWholeWhenTheReaderFallsBehind(t *testing.T) {
	out := &stalled{resume: make(chan struct{})}
	job := must(Start(t.Context(), newHost(t), sh("sleep 999 & printf '%9000s' end"), out))
	<-job.exited
	_ = job.link.output.SetReadDeadline(time.Now())
	close(out.resume)
	if must(job.Exit()); out.String() != strings.Repeat(" ", 8997)+"end" {
		t.Errorf("got %d bytes", out.Len())
	}
}

func TestBackgroundWriterOutlivesItsJob(t *testing.T) {
	spec := sh("(read x <fifo; printf '%300000s' late && echo alive >fifo) &")
	spec.Dir = t.TempDir()
	fifo := filepath.Join(spec.Dir, "fifo")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	must(must(Start(t.Context(), newHost(t), spec, &out)).Exit())
	if err := os.WriteFile(fifo, []byte("\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := must(os.ReadFile(fifo)); string(got) != "alive\n" || out.Len() > 0 {
		t.Errorf("got %q, and %d bytes after the end", got, out.Len())
	}
}

func BenchmarkAliveWithNothingLeft(b *testing.B) {
	h := NewHost()
	defer h.Close()
	for b.Loop() {
		b.StopTimer()
		job := must(Start(b.Context(), h, sh("true"), io.Discard))
		<-job.Done()
		b.StartTimer()
		if job.Alive() {
			b.Fatal("it has ended")
		}
	}
}

func TestTheCleanUpShellOutlastsCommandsButNotAnAside(t *testing.T) {
	h := newHost(t).(*host)
	for _, aside := range []bool{true, false} {
		spec := sh("true")
		spec.Aside = aside
		<-must(Start(t.Context(), h, spec, io.Discard)).Done()
		for kept, ended := false, false; !ended; runtime.Gosched() {
			h.mu.Lock()
			kept, ended = h.reaper.process != nil, len(h.groups) == 0
			h.mu.Unlock()
			if ended && kept == aside {
				t.Errorf("after a command with Aside %v, the shell is kept: %v", aside, kept)
			}
		}
	}
}
