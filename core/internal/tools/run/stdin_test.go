//go:build unix

package run

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
)

func TestSessionIsFollowedToItsEnd(t *testing.T) {
	f := newFixture(t, nil)
	id := f.session("echo first; read x <gate; echo second; exit 4", false, "first")
	if r := f.stdin(t.Context(), args{"session_id": 1, "yield_time_ms": 1}); r.Failed() || r.Text() != "session_id: 1\nstatus: still running" {
		t.Errorf("a poll got %q", r.Text())
	}
	f.openGate()
	r := f.stdin(t.Context(), args{"session_id": id, "action": "wait"})
	if r.Text() != "exit_code: 4\nsecond\n" || r.Process.Session != id || !strings.HasPrefix(r.Process.Command, "echo first") {
		t.Errorf("the wait got %q and %+v", r.Text(), r.Process)
	}
	r = f.stdin(t.Context(), args{"session_id": id, "action": "wait"})
	if expect(t, r, event.StatusError, "Do not poll"); r.Code != event.CodeSessionNotFound {
		t.Errorf("the code is %q", r.Code)
	}
}

func TestWaitingNeverKills(t *testing.T) {
	f := newFixture(t, func(c *Config) { c.Limits = fixed(Limits{MaxWait: 20 * time.Millisecond}) })
	wait := args{"session_id": f.session("sleep 999", false, ""), "action": "wait", "wait_timeout_seconds": 1 << 62}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	expect(t, f.stdin(ended, wait), event.StatusCancelled, "still running")
	expect(t, f.stdin(t.Context(), wait), event.StatusSuccess, "still running")
}

func TestAWaitEndsAtItsOwnTimeout(t *testing.T) {
	f := newFixture(t, nil)
	expect(t, f.stdin(t.Context(), args{"session_id": f.session("sleep 999", false, ""), "action": "wait", "wait_timeout_seconds": 1}), event.StatusSuccess, "still running")
}

func TestTyping(t *testing.T) {
	for name, tt := range map[string]struct {
		cmd, chars string
		tty        bool
		status     event.Status
		want       string
	}{
		"a line":           {"read x; echo got $x", "it\n", true, event.StatusSuccess, "it\ngot it\n"},
		"end of input":     {"cat", "\x04", true, event.StatusSuccess, "exit_code: 0"},
		"Ctrl+C":           {"read x", "\x03", true, event.StatusError, "exit_code: 130"},
		"Ctrl+C on a pipe": {"read x <gate", "\x03", false, event.StatusError, "exit_code: 130"},
		"closed stdin":     {"sleep 999", "y\n", false, event.StatusError, "with tty set"},
		"nobody reading":   {"sleep 999", strings.Repeat("y\n", 1<<20), true, event.StatusError, "not reading"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, nil)
			id := f.session("echo ready; "+tt.cmd, tt.tty, "ready\n")
			expect(t, f.stdin(t.Context(), args{"session_id": id, "chars": tt.chars, "action": "wait"}), tt.status, tt.want)
		})
	}
}

func TestOnlyTypingAndKillingAreMutations(t *testing.T) {
	f := newFixture(t, nil)
	for _, tt := range []struct {
		action, chars string
		want          event.Class
	}{
		{"", "", event.Inspection},
		{"poll", "", event.Inspection},
		{"wait", "", event.Inspection},
		{"", "y", event.Mutation},
		{"poll", "y", event.Mutation},
		{"kill", "", event.Mutation},
	} {
		got := f.prepare(f.Tools()[1], args{"session_id": "7", "action": tt.action, "chars": tt.chars}).Effect
		if got.Class != tt.want || got.Session != "7" || got.Input != tt.chars {
			t.Errorf("%+v: got %+v", tt, got)
		}
	}
}

func TestCallsAtOnceShareOutputAndAllSeeTheEnd(t *testing.T) {
	f := newFixture(t, nil)
	id := f.session("read x <gate; echo once", false, "")
	results := make([]event.Result, 4)
	var wg sync.WaitGroup
	for i := range results {
		action := f.prepare(f.Tools()[1], args{"session_id": id, "action": "wait"})
		wg.Go(func() { results[i] = action.Run(t.Context(), func(string) {}) })
	}
	f.openGate()
	wg.Wait()
	var output strings.Builder
	for _, r := range results {
		expect(t, r, event.StatusSuccess, "exit_code: 0")
		output.WriteString(r.Output)
	}
	if output.String() != "once\n" {
		t.Errorf("together they got %q", &output)
	}
}

func TestSessionIDsGoOnAfterAResume(t *testing.T) {
	f := newFixture(t, nil)
	f.Tools()[0].(event.Observer).Observe(event.CallFinished{Result: event.Result{Process: &event.Process{Session: "7"}}})
	if id := f.session("sleep 999", false, ""); id != "8" {
		t.Errorf("the id is %s", id)
	}
}

func TestKillingASessionMakesRoomForAnother(t *testing.T) {
	f := newFixture(t, nil)
	var wg sync.WaitGroup
	for range maxSessions + 8 { // the limit holds for calls that are made together
		wg.Go(func() { f.exec(t.Context(), args{"cmd": "sleep 999", "yield_time_ms": 0}) })
	}
	wg.Wait()
	expect(t, f.exec(t.Context(), args{"cmd": "true"}), event.StatusError, "32 others have not ended", "action kill")
	expect(t, f.stdin(t.Context(), args{"session_id": 5, "action": "kill"}), event.StatusSuccess, "exit_code: 143")
	expect(t, f.exec(t.Context(), args{"cmd": "true"}), event.StatusSuccess)
}

func TestOnlyTheLatestUnaskedEndsAreKept(t *testing.T) {
	f := newFixture(t, nil)
	var ids []string
	for range maxSessions + 1 {
		call := f.prepare(execTool{f.Commands}, args{"cmd": "read x <gate"})
		f.Move()
		id := call.Run(t.Context(), nil).Process.Session
		f.openGate()
		<-f.find(id).job.Done()
		ids = append(ids, id)
	}
	f.exec(t.Context(), args{"cmd": "true"})
	expect(t, f.stdin(t.Context(), args{"session_id": ids[0]}), event.StatusError, event.CodeSessionNotFound)
	expect(t, f.stdin(t.Context(), args{"session_id": ids[1]}), event.StatusSuccess, "exit_code: 0")
}

func TestCloseLetsCommandsTidyUp(t *testing.T) {
	f := newFixture(t, nil)
	f.session("trap ': >tidied; exit' TERM; echo ready; while :; do sleep 0.05; done", false, "ready")
	if err := f.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(f.dir, "tidied")); err != nil {
		t.Error(err)
	}
}

func TestCancellingAWaitLeavesTheCommandAndStoppingItIsNoFailure(t *testing.T) {
	f := newFixture(t, nil)
	wait := args{"session_id": f.session("read x <gate; echo on; sleep 999", false, ""), "action": "wait"}
	ctx, cancel := context.WithCancel(t.Context())
	f.progress = func(string) { cancel() }
	f.openGate()
	expect(t, f.stdin(ctx, wait), event.StatusCancelled, "still running")
	if err := f.Stop("1", true); err != nil {
		t.Fatal(err)
	}
	expect(t, f.stdin(t.Context(), wait), event.StatusCancelled, "the user stopped it")
}
