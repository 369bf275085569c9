package app

import (
	"context"
	"errors"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/unstable"
)

// With a custom provider selected and no key, discovery asks no server.
const userSettings = `[agent]
provider = "acme"
credential_storage_mode = "file"

[[custom_providers]]
name = "acme"
model = "model-1"
models = ["model-2"]
base_url = "https://acme.invalid/v1"
profiles.model-2.supports_reasoning_effort = true

[[custom_providers]]
name = "acmelocked"
model = "model-3"
base_url = "https://acme.invalid/v1"
api_key_env = "LOCKED_KEY"
`

// A fakeSession has real settings and keys in a scratch home, and no model.
type fakeSession struct {
	entries chan event.Entry
	fold    event.Fold
	// folded says that fold has been shown the entries in advance.
	folded    bool
	notices   chan Notice
	workspace string
	opened    int64
	looks     atomic.Int32 // at the repository

	mu      sync.Mutex
	setup   *unstable.Setup
	inputs  []core.Input
	refusal error
	jobs    []event.Job
	model   string
	file    string // in the editor
	printed string // by the status command, which fails if this is empty
}

func newFakeSession(t testing.TB, overrides ...string) *fakeSession {
	home := t.TempDir()
	s := &fakeSession{entries: make(chan event.Entry), notices: make(chan Notice), workspace: filepath.Join(home, "shop"), model: "model-1"}
	options := core.Options{Workspace: s.workspace, Env: []string{"HOME=" + home, "USERPROFILE=" + home, "VTCODE_TRUST_WORKSPACE=full-auto"}, Overrides: overrides}
	err := os.Mkdir(s.workspace, 0o700)
	if err == nil {
		sources, _ := unstable.Locate(options) // loading reports the error
		path := sources.Target(false)
		err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(userSettings), 0o600))
	}
	if err == nil {
		s.setup, err = unstable.Load(options)
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *fakeSession) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

func (s *fakeSession) Events(ctx context.Context, _ int64) iter.Seq[event.Entry] {
	return func(yield func(event.Entry) bool) {
		for {
			select {
			case e, open := <-s.entries:
				if !s.folded {
					s.locked(func() { s.fold.Observe(e.Record) })
				}
				if !open || !yield(e) {
					return
				}
			case <-ctx.Done():
				return
			}
		}
	}
}

func (s *fakeSession) Submit(in core.Input) (err error) {
	s.locked(func() {
		if err = s.refusal; err == nil {
			s.inputs = append(s.inputs, in)
		}
	})
	return err
}

func (s *fakeSession) Status() core.Status {
	status := core.Status{Workspace: s.workspace, Agent: "build", Sandbox: "off", Model: llm.Info{Window: 100_000, Effort: "high"}}
	status.Agent = string(s.State().Agent)
	s.locked(func() { status.Model.Source = event.Source{Provider: "acme", Model: s.model} })
	return status
}

func (s *fakeSession) State() (state event.State) {
	s.locked(func() { state = s.fold.State() })
	return state
}

func (s *fakeSession) Setup() (setup *unstable.Setup) {
	s.locked(func() { setup = new(*s.setup) })
	return setup
}

func (s *fakeSession) Set(key, value string, local bool) (path string, err error) {
	if s.locked(func() { path, err = s.setup.Set(key, value, local) }); err == nil {
		s.entries <- event.Entry{Record: event.SettingsReloaded{}}
	}
	return path, err
}

func (s *fakeSession) StatusLine(_ context.Context, settings config.StatusLine) (line string, err error) {
	if line, ok := strings.CutPrefix(settings.Command, "echo "); ok {
		return line, nil
	}
	if s.locked(func() { line = s.printed }); line == "" {
		err = errors.New("exit code 1")
	}
	return line, err
}

func (s *fakeSession) Jobs() (jobs []event.Job) {
	s.locked(func() { jobs = slices.Clone(s.jobs) })
	return jobs
}

func (s *fakeSession) EditorFile() (path string) {
	s.locked(func() { path = s.file })
	return path
}

func (s *fakeSession) Repo(context.Context) unstable.Repo {
	s.looks.Add(1)
	return unstable.Repo{Branch: "main", Dirty: true}
}

func (s *fakeSession) Opened() int64                      { return s.opened }
func (s *fakeSession) SaveKey(provider, key string) error { return s.Setup().SaveKey(provider, key) }
func (s *fakeSession) Commands() []core.Command {
	return []core.Command{{Name: "mode"}, {Name: "model"}, {Name: "status"}, {Name: "usage", Aliases: []string{"cost"}}, {Name: "verify", Usage: "[on|off]"}}
}

func (s *fakeSession) PastPrompts() []string { return []string{"fix the cart", "add a discount"} }

func (s *fakeSession) Withdraw() (event.UserMessage, bool) {
	return event.UserMessage{Text: "queued"}, true
}

func (s *fakeSession) Files(context.Context) ([]string, error) {
	return []string{"cart/cart.go", "cart/cart_test.go", "docs/price list.md", "go.mod"}, nil
}

func (s *fakeSession) Scopes() []string { return []string{"uncommitted", "turn", "session", "branch"} }

func (s *fakeSession) Changes(context.Context, string) ([]event.FileChange, error) {
	return []event.FileChange{change("cart.go"), change("docs/price.go")}, nil
}

func (s *fakeSession) RevertChange(string, event.FileChange, int) error {
	return errors.New("the file has changed")
}

func typed(text string) core.Typed { return core.Typed{Text: text, Steer: true} }

// spooled returns a command of whose output only a file has the whole.
func spooled(t testing.TB, output string) event.CallFinished {
	call := ran("make", 0, "a preview\n")
	call.Result.Process.SpoolPath = filepath.Join(t.TempDir(), "spool")
	if err := os.WriteFile(call.Result.Process.SpoolPath, []byte(output), 0o600); err != nil {
		t.Fatal(err)
	}
	return call
}
