//go:build unix

package run

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/proc"
)

func TestFinishedCommandGivesItsOutput(t *testing.T) {
	f := newFixture(t, func(c *Config) { c.Env = append(c.Env, "GIT_PAGER=less", "BASH_ENV=profile", "MINE=1") })
	f.write("profile", "echo profile")
	f.write("env", "KEY="+key+"\n")
	for name, tt := range map[string]struct {
		args args
		want string
	}{
		"both streams":    {args{"cmd": "echo a; echo b >&2; printf c"}, "a\nb\nc"},
		"reopened output": {args{"cmd": "echo a; echo b >/dev/stderr; echo c | tee /dev/stdout"}, "a\nb\nc\nc\n"},
		"no input":        {args{"cmd": "cat; (: </dev/tty) 2>/dev/null || echo none"}, "none\n"},
		"environment":     {args{"cmd": "echo $GIT_PAGER $GIT_EDITOR $GIT_TERMINAL_PROMPT $MINE"}, "cat true 0 1\n"},
		"background":      {args{"cmd": "sleep 999 & echo hi"}, "hi\n"},
		"terminal":        {args{"cmd": "test -t 0 && echo yes >/dev/tty", "tty": "true"}, "yes\n"},
		"idle terminal":   {args{"cmd": "exec </dev/null >/dev/null 2>&1; sleep 0.05; echo late >/dev/tty", "tty": true}, "late\n"},
		"aliases":         {args{"command": "pwd", "cwd": ".."}, filepath.Dir(f.dir) + "\n"},
		"argument list":   {args{"cmd": []string{"printf", "%s|", "a b", "$HOME"}}, "a b|$HOME|"},
		"no escalation":   {args{"cmd": "echo a", "escalate": false}, "a\n"},
		"key":             {args{"cmd": "cat env"}, "KEY=[redacted key]\n"},
	} {
		t.Run(name, func(t *testing.T) {
			r := f.exec(t.Context(), tt.args)
			if r.Failed() || r.Text() != "exit_code: 0\n"+tt.want || r.Process.Session != "" {
				t.Errorf("got %q, want %q", r.Text(), tt.want)
			}
		})
	}
	if _, err := os.Stat(f.config.SpoolDir); err == nil {
		t.Error("small output made the spool folder")
	}
}

func TestFailuresAreDiagnosed(t *testing.T) {
	f := newFixture(t, nil)
	f.write("a.txt", "a\n")
	for cmd, tt := range map[string]struct {
		header, diagnosis string
		advise, noMatch   bool
	}{
		"echo bad; exit 3":          {header: "exit_code: 3", diagnosis: "first error"},
		"false":                     {header: "exit_code: 1", diagnosis: "no output"},
		"no-such-program":           {header: "exit_code: 127", diagnosis: "not found", advise: true},
		"./a.txt":                   {header: "exit_code: 126", diagnosis: "could not be executed"},
		"echo a; grep absent a.txt": {header: "exit_code: 1", diagnosis: "first error"},
		"grep -c absent a.txt":      {header: "exit_code: 1", diagnosis: "first error"},
		"exit 124":                  {header: "exit_code: 124", diagnosis: "timed out", advise: true},
		"kill -9 $$":                {header: "exit_code: 137", diagnosis: "killed", advise: true},
		"kill $$":                   {header: "exit_code: 143", diagnosis: "signal 15", advise: true},
		"grep absent a.txt":         {header: "exit_code: 1", diagnosis: "no match", noMatch: true},
		"grep absent none.txt":      {header: "exit_code: 2", diagnosis: "first error"},
	} {
		t.Run(cmd, func(t *testing.T) {
			r := f.exec(t.Context(), args{"cmd": cmd})
			expect(t, r, event.StatusError, tt.header)
			if !strings.Contains(r.Diagnosis, tt.diagnosis) || r.Advise != tt.advise || r.Process.NoMatch != tt.noMatch {
				t.Errorf("got %+v and %+v", r, r.Process)
			}
		})
	}
}

func TestBadArgumentsAreNamed(t *testing.T) {
	tools := newFixture(t, nil).Tools()
	for _, tt := range []struct {
		tool      int
		raw, want string
	}{
		{0, `{}`, `"cmd"`},
		{0, `{"cmd": " "}`, `"cmd"`},
		{0, `{"cmd": "a\u0000"}`, `"cmd"`},
		{0, `{"cmd": {}}`, `"cmd"`},
		{0, `{"cmd": "ls", "yield_time_ms": "soon"}`, `"yield_time_ms"`},
		{1, `{}`, `"session_id"`},
		{1, `{"session_id": 1, "action": "dance"}`, `"action"`},
	} {
		if _, err := tools[tt.tool].Prepare([]byte(tt.raw)); err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%s: got %v, want it to name %s", tt.raw, err, tt.want)
		}
	}
}

func TestCommandThatCannotStartSaysWhy(t *testing.T) {
	f := newFixture(t, nil)
	expect(t, f.exec(t.Context(), args{"cmd": "ls", "workdir": "absent"}), event.StatusError, `"workdir"`, " absent ")
	expect(t, f.exec(t.Context(), args{"cmd": ": " + strings.Repeat("x", 3<<20)}), event.StatusError, "too long")
	f.Close()
	expect(t, f.exec(t.Context(), args{"cmd": "ls"}), event.StatusError, "shutting down")
}

func TestOutputLimitFollowsClassRequestAndWindow(t *testing.T) {
	for name, tt := range map[string]struct {
		args          args
		window, limit int
	}{
		"mutation":     {args{"cmd": "seq 50000; touch x"}, 0, 8192},
		"inspection":   {args{"cmd": "seq 50000"}, 200_000, 40_000},
		"asked for":    {args{"cmd": "seq 50000", "max_output_tokens": 500}, 0, 2000},
		"small window": {args{"cmd": "seq 50000"}, 8000, 4000},
	} {
		t.Run(name, func(t *testing.T) {
			r := newFixture(t, func(c *Config) { c.Limits = fixed(Limits{Window: tt.window}) }).exec(t.Context(), tt.args)
			expect(t, r, event.StatusSuccess, "spool_path: "+r.Process.SpoolPath+"\nspooled_bytes: 288894\nspool_complete: true\n1\n", "\n50000\n")
			if n := len(r.Output); n > tt.limit || n < tt.limit*8/10 {
				t.Errorf("the output has %d bytes, want nearly %d", n, tt.limit)
			}
		})
	}
}

func TestACommandRunsAsItWasTyped(t *testing.T) {
	f := newFixture(t, nil)
	r := f.exec(t.Context(), args{"cmd": "make() { seq 9; return 1; }; make test | tail -1"})
	if expect(t, r, event.StatusSuccess, "exit_code: 0"); r.Output != "9\n" {
		t.Errorf("the output is %q", r.Output)
	}
}

func TestCancellingStopsTheCommandAndKeepsItsOutput(t *testing.T) {
	for name, tt := range map[string]struct{ cmd, want string }{
		"heeds TERM":   {"trap 'echo tidy; exit 9' TERM; seq 12; while :; do sleep 0.05; done", "12\n"},
		"ignores TERM": {"trap '' TERM; seq 12; sleep 999", "exit_code: 137"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, nil)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			f.progress = func(tail string) {
				if tail == "3\n4\n5\n6\n7\n8\n9\n10\n11\n12" {
					cancel()
				}
			}
			expect(t, f.exec(ctx, args{"cmd": tt.cmd}), event.StatusCancelled, "\n1\n2\n", tt.want)
		})
	}
}

func TestShellFallsBackToSh(t *testing.T) {
	f := newFixture(t, func(c *Config) { c.Env = []string{"PATH=.:/absent"} })
	expect(t, f.exec(t.Context(), args{"cmd": "echo $0"}), event.StatusSuccess, "\n/bin/sh\n")
}

// noting is a launcher whose programs end with a note, or are lost.
type noting struct {
	proc.Launcher
	proc.Child
	note string
	err  error
}

func (n noting) Launch(spec proc.Spec) (_ proc.Child, err error) {
	n.Child, err = n.Launcher.Launch(spec)
	return n, err
}

func (n noting) Wait() (proc.Exit, error) {
	exit, _ := n.Child.Wait()
	exit.Note = n.note
	return exit, n.err
}

func TestOnlyEscalationLeavesTheSandbox(t *testing.T) {
	f := newFixture(t, func(c *Config) {
		c.Limits = fixed(Limits{Confined: true})
		c.Launcher, c.Unconfined = noting{Launcher: c.Launcher, note: "undid\na hook"}, c.Launcher
		c.Denied = func(output string) string { return "The sandbox stopped " + strings.Repeat(output, 200) }
	})
	call := args{"cmd": "echo that; false"}
	expect(t, f.exec(t.Context(), call), event.StatusError, "note: undid\nnote: a hook\n", "The sandbox stopped that")
	call["escalate"] = "needs the network"
	if r := f.exec(t.Context(), call); r.Text() != "exit_code: 1\nthat\n" {
		t.Errorf("got %q", r.Text())
	}
	for f, want := range map[*fixture]string{f: "needs the network", newFixture(t, nil): ""} {
		exec := f.Tools()[0]
		effect, offered := f.prepare(exec, call).Effect, strings.Contains(string(exec.Spec().Schema), "escalate")
		if effect.Escalate != want || effect.Dir != f.dir || effect.Command != call["cmd"] || offered != (want != "") {
			t.Errorf("got %+v with the schema %s", effect, exec.Spec().Schema)
		}
	}
}

func TestLostCommandDoesNotPass(t *testing.T) {
	f := newFixture(t, func(c *Config) { c.Launcher = noting{Launcher: c.Launcher, err: errors.New("the sandbox died")} })
	expect(t, f.exec(t.Context(), args{"cmd": "true"}), event.StatusError, "exit_code: -1", "the sandbox died")
}
