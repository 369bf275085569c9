package main

import (
	"bufio"
	"bytes"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/unstable"
)

// killedSteps are the commands of the task's replies. Each writes a number of
// its own to the ledger, and some leave processes behind.
var killedSteps = [][]string{
	{"echo %d >>ledger"},
	{"echo %d >>ledger; (sleep 600 &)", "echo %d >>ledger"},
	{"echo %d >>ledger; sleep 600"},
	{"seq 20000; echo %d >>ledger"},
	{"(setsid sleep 600 &); echo %d >>ledger"},
}

// A victim is a workspace whose task is killed and then resumed.
type victim struct {
	*testing.T
	*world
	dir, sandbox string
	numbers      atomic.Int64
}

// next is a model that goes on from whatever the history holds.
func (v *victim) next(req agenttest.Request) (reply agenttest.Reply) {
	step := len(req.Messages) / 2
	if step >= len(killedSteps) {
		return agenttest.Say("Done.")
	}
	for _, format := range killedSteps[step] {
		wait := 600_000
		if strings.HasSuffix(format, "sleep 600") {
			wait = 1
		}
		args := fmt.Sprintf(`{"cmd": %q, "yield_time_ms": %d}`, fmt.Sprintf(format, v.numbers.Add(1)), wait)
		reply = agenttest.Join(reply, agenttest.Call("exec_command", args))
	}
	return reply
}

func (v *victim) command(args ...string) *exec.Cmd {
	cmd := exec.Command("vtcode", append([]string{"exec", "--json", "--no-verify", "--sandbox", v.sandbox}, args...)...)
	cmd.Dir, cmd.Env = v.dir, append([]string{"PATH=" + os.Getenv("PATH")}, v.env...)
	return cmd
}

// kill starts the task, and kills it a moment after it has printed some events.
func (v *victim) kill(events int, moment time.Duration) {
	cmd := v.command("work")
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		v.Fatal(err)
	}
	lines := bufio.NewReader(stdout)
	for range events {
		_, _ = lines.ReadString('\n') // a run that has ended is one more point
	}
	time.Sleep(moment)
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
}

// awaitNoSurvivor returns once no process works in the folder. The dead tell
// nobody but their parents, so it has to keep looking.
func (v *victim) awaitNoSurvivor() {
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		links, _ := filepath.Glob("/proc/[0-9]*/cwd")
		links = slices.DeleteFunc(links, func(link string) bool { dir, _ := os.Readlink(link); return dir != v.dir })
		if len(links) == 0 {
			return
		} else if time.Now().After(deadline) {
			v.Fatalf("left behind: %v", links)
		}
	}
}

func (v *victim) ledger() []string {
	data, _ := os.ReadFile(filepath.Join(v.dir, "ledger"))
	return strings.Fields(string(data))
}

// check compares what ran with the log, and with the history that the model was last sent.
func (v *victim) check() {
	setup, err := unstable.Load(core.Options{Workspace: v.dir, Env: v.env})
	if err != nil {
		v.Fatal(err)
	}
	var entries []event.Entry
	err = unstable.ArchiveOf(setup).Read(core.Latest, func(all iter.Seq[event.Entry]) { entries = slices.Collect(all) })
	if err != nil {
		v.Fatal(err)
	}
	var called, admitted, finished []string
	for _, e := range entries {
		switch r := e.Record.(type) {
		case event.Reply:
			for _, call := range r.Calls() {
				called = append(called, call.ID)
			}
		case event.CallAdmitted:
			admitted = append(admitted, r.Effect.Command)
		case event.CallFinished:
			finished = append(finished, r.CallID)
		}
	}
	if !slices.Equal(called, finished) {
		v.Errorf("the calls %v have the results %v", called, finished)
	}
	requests, ran := v.server.Requests(), v.ledger()
	last := slices.MaxFunc(requests, func(a, b agenttest.Request) int { return len(a.Body) - len(b.Body) })
	for i, number := range ran {
		command := "echo " + number + " "
		if slices.Contains(ran[:i], number) || strings.Count(strings.Join(admitted, "\n"), command) != 1 || !bytes.Contains(last.Body, []byte(command)) {
			v.Errorf("command %s of %v did not run once, or is not in the history:\n%s", number, ran, admitted)
		}
	}
}

func TestKilledAtAnyPointASessionResumesWhole(t *testing.T) {
	points := 24
	if os.Getenv("VTCODE_TEST_STRICT") == "1" {
		points = 200
	}
	for seed := range uint64(points) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			w, err := newWorld(t.TempDir())
			if err != nil {
				t.Fatal(err)
			}
			defer w.close()
			v := &victim{T: t, world: w, sandbox: "off"}
			if v.dir, err = filepath.EvalSymlinks(t.TempDir()); err != nil {
				t.Fatal(err)
			}
			if seed%2 == 1 && enforced() {
				v.sandbox = "workspace-write"
			}
			w.server.Add(agenttest.Reply{Compute: v.next, Forever: true})

			random := rand.New(rand.NewPCG(seed, 0))
			v.kill(random.IntN(18), time.Duration(random.IntN(4000))*time.Microsecond)
			v.awaitNoSurvivor()

			out, err := v.command("resume", "--last", "go on").CombinedOutput()
			if bytes.Contains(out, []byte("no saved session")) && len(w.server.Requests()) == 0 {
				return // it died before its first turn
			}
			if err != nil || w.server.Err() != nil {
				t.Fatalf("resuming: %v, %v\n%s", err, w.server.Err(), out)
			}
			v.awaitNoSurvivor()
			v.check()
		})
	}
}
