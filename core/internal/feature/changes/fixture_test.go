//go:build unix

package changes

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
	"github.com/vtcode-go/vtcode/core/internal/tools/edit"
	"github.com/vtcode-go/vtcode/core/tool"
)

const (
	testKey = "sk-test-0123456789"
	// commit leaves an index that is newer than every file.
	commit = "git init -q --template=; git add -A; git commit -qm x; until [ -n \"$(find .git/index -newer .git/HEAD)\" ]; do touch .git/index; done"
)

// A fixture is a session in a scratch workspace.
type fixture struct {
	testing.TB
	*Tracker
	settings config.Checkpointing
	// adjust changes the limits of each tracker that the fixture opens.
	adjust func(*limits)

	warningsMu sync.Mutex
	warnings   []string
}

func testEnv() []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=/nonexistent", "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=t", "GIT_COMMITTER_NAME=t", "EMAIL=t@example.com",
	}
}

// newFixture returns a session, in its first turn, among the files that a script makes.
func newFixture(t testing.TB, script string) *fixture {
	f := openFixture(t, testtree.Tree{}.Make(t), Store(filepath.Join(t.TempDir(), "snapshots")), "s", store.Memory())
	f.sh(script)
	f.turn()
	return f
}

func openFixture(t testing.TB, ws tool.Workspace, s Store, session string, log *store.Log) *fixture {
	f := &fixture{TB: t, settings: config.Defaults().Agent.Checkpointing, adjust: func(*limits) {}}
	f.Tracker = New(Config{
		Workspace: ws, Store: s, Log: log, Session: session, Mask: secret.NewMask(testKey), Env: testEnv(),
		Checkpointing: func() config.Checkpointing { return f.settings },
		Copies:        func(path string) bool { return filepath.Base(path) != "hidden" },
		Warn: func(text string) {
			f.warningsMu.Lock()
			defer f.warningsMu.Unlock()
			f.warnings = append(f.warnings, text)
		},
	})
	t.Cleanup(func() { f.must(f.Close(t.Context())) })
	return f
}

// another returns a second session in the same workspace.
func (f *fixture) another(session string) *fixture {
	other := openFixture(f.TB, f.Workspace, f.Store, session, store.Memory())
	other.Recover(f.Context())
	other.turn()
	return other
}

func (f *fixture) limit(adjust func(*limits)) {
	f.adjust = adjust
	adjust(&f.tree.limits)
}

// reopen closes the session and opens it again.
func (f *fixture) reopen() {
	f.must(f.Close(f.Context()))
	f.resume()
}

func (f *fixture) resume() {
	f.Tracker = New(f.Config)
	f.adjust(&f.tree.limits)
	f.Recover(f.Context())
}

// dieDuring runs a script as a command, and leaves the store as a kill would just after it.
func (f *fixture) dieDuring(script string) {
	f.awaitFirstScan(f.Context())
	f.recordPending(f.Context())
	f.must(f.folder.journal.commit(true))
	f.sh(script)
	f.die()
}

func (f *fixture) die() {
	f.folder.syncer.take()
	f.tree.close()
	f.must(errors.Join(f.folder.content.close(), f.folder.journal.close(), f.folder.unlock()))
}

func (f *fixture) must(err error) {
	f.Helper()
	testtree.Must(f, err)
}

func (f *fixture) turn() { f.append(event.TurnStarted{}) }

// sh runs a script as the user.
func (f *fixture) sh(script string) string {
	f.Helper()
	cmd := exec.CommandContext(f.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env = string(f.Workspace), f.Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		f.Fatalf("%s: %v: %s", script, err, out)
	}
	return string(out)
}

// command runs a script as the model, and returns the changes that are logged.
func (f *fixture) command(script string) string {
	f.Helper()
	return f.call(event.Mutation, script, func() { f.sh(script) })
}

func (f *fixture) check(script string) string {
	f.Helper()
	return f.call(event.Verifier, "make test", func() { f.sh(script) })
}

// call has work done as a command that takes no time, however busy the machine is.
func (f *fixture) call(class event.Class, command string, work func()) string {
	seq := f.Config.Log.Seq()
	f.Stage(f.Context(), event.Call{}, event.Effect{Class: class, Command: command}, func() event.Result {
		work()
		f.commands.calls[0].since = f.commands.calls[0].since.Add(1e12)
		return event.Result{}
	})
	return f.loggedSince(seq)
}

// patch applies the lines of a patch as the edit tools do.
func (f *fixture) patch(lines ...string) string {
	f.Helper()
	ops, err := edit.ParsePatch("*** Begin Patch\n" + strings.Join(lines, "\n") + "\n*** End Patch")
	f.must(err)
	return f.editWith(ops...)
}

func (f *fixture) write(path, content string) string {
	f.Helper()
	return f.editWith(edit.Write(path, content))
}

func (f *fixture) editWith(ops ...edit.Op) string {
	f.Helper()
	plan := edit.NewPlan(f.Workspace, secret.Mask{}, func(string, string) bool { return true })
	f.must(plan.Add(ops...))
	seq := f.Config.Log.Seq()
	if len(plan.Writes()) > 0 {
		f.Stage(f.Context(), event.Call{}, event.Effect{Class: event.Mutation, Writes: plan.Writes()}, func() event.Result {
			f.Committing(plan.Contents())
			f.must(plan.Commit(f.Context()))
			return event.Result{}
		})
	}
	return f.loggedSince(seq)
}

func (f *fixture) loggedSince(seq int64) string {
	var words []string
	for e := range f.Config.Log.Since(seq) {
		if r, ok := e.Record.(event.FilesChanged); ok {
			words = append(words, spell(r.Changes)...)
			for _, path := range r.Lost {
				words = append(words, "lost "+path)
			}
			if r.Unknown {
				words = append(words, "unknown")
			}
		}
	}
	return strings.Join(words, ", ")
}

func spell(changes []event.FileChange) (words []string) {
	for _, c := range changes {
		words = append(words, fmt.Sprint(c.Kind, " ", c.Path))
	}
	return words
}

func (f *fixture) expect(got, want string) {
	f.Helper()
	if got != want {
		f.Errorf("got %q, want %q", got, want)
	}
}

func (f *fixture) preview(turn int) Preview {
	f.Helper()
	p, err := f.Preview(f.Context(), turn)
	f.must(err)
	return p
}

// revert restores files that need no confirming.
func (f *fixture) revert(turn int) {
	f.Helper()
	_, err := f.Rewind(f.Context(), Rewind{Turn: turn, Files: true})
	f.must(err)
}

func (f *fixture) force(turn int) error {
	f.Helper()
	p := f.preview(turn)
	_, err := f.Rewind(f.Context(), Rewind{Turn: turn, Files: true, Overwrite: slices.Concat(p.Conflicts, p.Optional)})
	return err
}

// dump describes everything below dir but .git, without this package's help.
func dump(t testing.TB, dir string) string {
	var text strings.Builder
	testtree.Must(t, filepath.WalkDir(dir, func(path string, e fs.DirEntry, err error) error {
		if err != nil || e.Name() == ".git" {
			return fs.SkipDir
		}
		info, err := e.Info()
		content, _ := os.Readlink(path)
		if e.Type().IsRegular() {
			data, _ := os.ReadFile(path)
			content = string(data)
		}
		fmt.Fprintf(&text, "%q %v %q\n", path[len(dir):], info.Mode(), content)
		return err
	}))
	return text.String()
}

func (f *fixture) dump() string { return dump(f, string(f.Workspace)) }

func (f *fixture) is(want string) {
	f.Helper()
	if got := f.dump(); got != want {
		f.Fatalf("the workspace is\n%swant\n%s", got, want)
	}
}

// asLarge has a tree treated as a large one is: it borrows Git's copies and, where
// the system can, learns of changes from notifications.
func asLarge(l *limits) { l.gitCopiesFrom, l.watchFrom = 0, 0 }

// eachWay runs a test on a tree that is treated as small, and on one treated as large.
func eachWay(t *testing.T, setup string, test func(*fixture)) {
	for name, adjust := range map[string]func(*limits){"small": func(*limits) {}, "large": asLarge} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, setup)
			f.limit(adjust)
			test(f)
		})
	}
}
