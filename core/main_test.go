package core_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/sandbox"
	"github.com/vtcode-go/vtcode/core/unstable"
)

func TestMain(m *testing.M) {
	sandbox.Main()
	os.Exit(m.Run())
}

// A bench is a scratch home and workspace, with a scripted model. Change its
// Options before open.
type bench struct {
	*testing.T
	core.Options
	home  string
	model *agenttest.Model
	// session is the one that open returned last.
	session *unstable.Session
}

// newBench returns an unattended bench with the sandbox off.
func newBench(t *testing.T, replies ...agenttest.Reply) *bench {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	b := &bench{T: t, home: filepath.Join(dir, "home"), model: agenttest.NewModel(replies...)}
	b.Options = core.Options{
		Workspace: filepath.Join(dir, "work"), Model: b.model,
		// Listing models would start an installed Codex or Copilot, which calls home.
		Overrides: []string{"sandbox.mode=off", "context.starting_facts=false", "language_servers.enabled=false", "agent.codex_app_server.command=absent-codex", "auth.copilot.command=absent-copilot"},
		Env:       []string{"HOME=" + b.home, "PATH=" + os.Getenv("PATH")},
	}
	b.must(os.Mkdir(b.Workspace, 0o700))
	return b
}

func (b *bench) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// set overrides settings, each as KEY=VALUE.
func (b *bench) set(settings ...string) *bench {
	b.Overrides = append(b.Overrides, settings...)
	return b
}

// attended makes the session interactive, in a workspace with full trust.
func (b *bench) attended() *bench {
	b.Interactive = true
	b.Env = append(b.Env, "VTCODE_TRUST_WORKSPACE=full-auto")
	return b
}

// write creates a file, at a path relative to the workspace.
func (b *bench) write(name, content string) {
	b.Helper()
	path := filepath.Join(b.Workspace, name)
	b.must(os.MkdirAll(filepath.Dir(path), 0o700))
	b.must(os.WriteFile(path, []byte(content), 0o600))
}

// read returns a file of the workspace, or "(missing)".
func (b *bench) read(name string) string {
	data, err := os.ReadFile(filepath.Join(b.Workspace, name))
	if err != nil {
		return "(missing)"
	}
	return string(data)
}

// open opens a session, which is closed when the test ends at the latest.
func (b *bench) open() *unstable.Session {
	b.Helper()
	opened, err := core.Open(b.Context(), b.Options)
	b.must(err)
	s := &unstable.Session{Session: opened}
	b.session = s
	b.Cleanup(func() { _, _ = s.Close() })
	return s
}

// say types a line into the session, opening one if need be, and waits for idle.
func (b *bench) say(line string) event.TurnEnded {
	b.Helper()
	if b.session == nil {
		b.open()
	}
	end, err := b.session.Run(b.Context(), core.Typed{Text: line})
	b.must(err)
	return end
}

// try types a command, waits for idle, and returns the command's failure.
func (b *bench) try(line string) error {
	if b.session == nil {
		b.open()
	}
	_, err := b.session.Run(b.Context(), core.Typed{Text: line})
	return err
}

// close ends the session, checks that its model was sent nothing wrong and has
// nothing left to say, and returns the whole log.
func (b *bench) close() (event.SessionEnded, []event.Record) {
	b.Helper()
	end, err := b.session.Close()
	b.must(err)
	b.must(b.model.Err())
	if n := b.model.Remaining(); n > 0 {
		b.Errorf("%d scripted replies were not asked for", n)
	}
	var records []event.Record
	for e := range b.session.Events(b.Context(), 0) {
		if e.Seq > 0 {
			records = append(records, e.Record)
		}
	}
	b.Resume, b.session = b.session.Status().ID, nil // the next open resumes it
	return end, records
}

// respond calls answer with each new record, and submits what it returns.
func (b *bench) respond(answer func(event.Record) core.Input) {
	s := b.session
	if s == nil {
		s = b.open()
	}
	done := make(chan struct{})
	b.Cleanup(func() { _, _ = s.Close(); <-done })
	go func() {
		defer close(done)
		for e := range s.Events(b.Context(), s.Opened()) {
			if in := answer(e.Record); in != nil {
				if err := s.Submit(in); err != nil {
					b.Errorf("submitting %+v: %v", in, err)
				}
			}
		}
	}()
}

// lastSent returns the newest user message of the model's last request.
func (b *bench) lastSent() string {
	requests := b.model.Requests()
	return requests[len(requests)-1].LastUserText()
}

// only returns the records of type R.
func only[R event.Record](records []event.Record) (found []R) {
	for _, record := range records {
		if r, ok := record.(R); ok {
			found = append(found, r)
		}
	}
	return found
}

// call returns a reply that calls a tool with string arguments, given in pairs.
func call(name string, pairs ...string) agenttest.Reply {
	args := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		args[pair[0]] = pair[1]
	}
	encoded, _ := json.Marshal(args)
	return agenttest.Call(name, string(encoded))
}

// shell returns a reply that runs a command and waits for it.
func shell(cmd string) agenttest.Reply {
	return call("exec_command", "cmd", cmd, "yield_time_ms", "600000")
}
