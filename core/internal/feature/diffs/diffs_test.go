package diffs

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/changes"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
	"github.com/vtcode-go/vtcode/core/internal/text/diff"
)

const key = "sk-test-0123456789"

type fixture struct {
	*testing.T
	Comparer
}

// newFixture returns a session in a repository that has committed what a script makes.
func newFixture(t *testing.T, script string) fixture {
	ws, mask := testtree.Tree{}.Make(t), secret.NewMask(key)
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=/nonexistent", "GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=t", "GIT_COMMITTER_NAME=t", "EMAIL=t@example.com"}
	hides := func(path string) bool { return filepath.Base(path) == ".env" }
	f := fixture{t, Comparer{
		Tracker: changes.New(changes.Config{
			Workspace: ws, Store: changes.Store(t.TempDir()), Log: store.Memory(), Session: "s", Mask: mask, Env: env, Warn: func(string) {},
			Checkpointing: func() config.Checkpointing { return config.Defaults().Agent.Checkpointing },
			Copies:        func(path string) bool { return !hides(path) },
		}),
		Hides: hides,
		Git: func(ctx context.Context, script string, args ...string) (string, error) {
			cmd := exec.CommandContext(ctx, "sh", append([]string{"-c", script, "sh"}, args...)...)
			cmd.Dir, cmd.Env = string(ws), env
			out, err := cmd.CombinedOutput()
			if err != nil {
				err = fmt.Errorf("%w: %s", err, out)
			}
			return mask.Hide(string(out)), err
		},
	}}
	t.Cleanup(func() { testtree.Must(t, f.Tracker.Close(t.Context())) })
	f.sh("git init -q -b main; " + script + "; git add -A; git commit -qm one")
	return f
}

func (f fixture) sh(script string) string {
	f.Helper()
	out, err := f.Git(f.Context(), "set -e; "+script)
	testtree.Must(f, err)
	return out
}

// turn has the agent run a script in a new turn.
func (f fixture) turn(script string) {
	testtree.Must(f, f.Tracker.Log.Append(event.TurnStarted{}))
	f.Tracker.Stage(f.Context(), event.Call{ID: "c"}, event.Effect{Class: event.Mutation, Command: script}, func() event.Result {
		return event.Result{Output: f.sh(script)}
	})
}

func (f fixture) changes(scope Scope) []event.FileChange {
	f.Helper()
	found, err := f.Changes(f.Context(), scope)
	testtree.Must(f, err)
	return found
}

func (f fixture) lists(scope Scope, want string) {
	f.Helper()
	var got []string
	for _, c := range f.changes(scope) {
		got = append(got, fmt.Sprintf("%s %s +%d -%d", c.Kind, strings.TrimPrefix(c.From+">"+c.Path, ">"), c.Added, c.Removed))
	}
	if strings.Join(got, ", ") != want {
		f.Errorf("%s has %q, want %q", scope, got, want)
	}
}

func TestEachScopeStartsAtItsOwnPoint(t *testing.T) {
	f := newFixture(t, "echo a >a; echo b >b; echo c >c; seq 9 >old")
	f.lists(Session, "")
	f.sh("git checkout -qb topic; git mv old new; git commit -qm two; echo mine >>c")
	f.turn("echo A >a")
	f.turn("rm b; echo d >'d é'")
	f.lists(Turn, "delete b +0 -1, add d é +1 -0")
	f.lists(Session, "update a +1 -1, delete b +0 -1, add d é +1 -0")
	f.lists(Uncommitted, "update a +1 -1, delete b +0 -1, update c +1 -0, add d é +1 -0")
	f.lists(Branch, "update a +1 -1, delete b +0 -1, update c +1 -0, add d é +1 -0, update old>new +0 -0")
}

func TestRevertedHunkLeavesTheOtherBytesAndCanBeUndone(t *testing.T) {
	const crlf = `seq 30 | sed 's/$/\r/' >a`
	for name, setup := range map[string]string{
		"LF": "seq 30 >a", "CRLF": crlf, "CRLF that Git hides": crlf + "; echo '* text=auto' >.gitattributes",
		"Latin-1 and no last newline": `seq 30 >a; printf '\351' >>a`,
	} {
		for _, scope := range []Scope{Uncommitted, Turn} {
			t.Run(name+" "+string(scope), func(t *testing.T) {
				const first, second = `perl -pi -e 's/^2\b/two/' a`, `perl -pi -e 's/^29\b/x/' a`
				f := newFixture(t, setup)
				want := f.sh(`perl -p -e 's/^2\b/two/' a`)
				f.turn(first + ";" + second)
				changed := f.sh("cat a")
				testtree.Must(t, f.Revert(t.Context(), scope, f.changes(scope)[0], 1))
				if got := f.sh("cat a"); got != want {
					t.Errorf("got %q, want %q", got, want)
				}
				_, err := f.Tracker.Rewind(t.Context(), changes.Rewind{Turn: changes.Undo, Files: true})
				if got := f.sh("cat a"); err != nil || got != changed {
					t.Errorf("the undo gave %q: %v", got, err)
				}
			})
		}
	}
}

func TestEveryKindOfFileCanBeReverted(t *testing.T) {
	for _, scope := range []Scope{Uncommitted, Turn} {
		f := newFixture(t, `mkdir dir; echo a >dir/run; chmod +x dir/run; printf '\0a' >binary; ln -s a link; seq 9 >old; echo a >'*'`)
		f.turn(`rm -r dir link; printf '\0b' >binary; ln -s b link; git mv old new; echo b >'*'; echo new >added`)
		for _, c := range f.changes(scope) {
			testtree.Must(t, f.Revert(t.Context(), scope, c, WholeFile))
		}
		if left := f.sh("git add -A; git status --short"); left != "" {
			t.Errorf("%s left\n%s", scope, left)
		}
	}
}

func TestRevertRefusesWhatWasNotShown(t *testing.T) {
	f := newFixture(t, "echo a >a; echo "+key+" >b")
	f.sh("echo two >a; echo none >b; echo TOKEN=1 >.env")
	shown := f.changes(Uncommitted)
	f.sh("echo three >a")
	for _, c := range shown {
		for _, hunk := range []int{0, WholeFile} {
			if err := f.Revert(t.Context(), Uncommitted, c, hunk); err == nil || strings.Contains(c.Diff, key) || strings.Contains(c.Diff, "TOKEN") {
				t.Errorf("%+v gave %v", c, err)
			}
		}
	}
	if got := f.sh("cat .env a b"); got != "TOKEN=1\nthree\nnone\n" {
		t.Errorf("the files hold %q", got)
	}
}

func TestRevertingEachHunkGivesTheEarlierText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var earlier, present string
		for range random.IntN(60) {
			line := []string{"a\n", "b\r\n", "@@ c\n", "\n", "-d\n", "e"}[random.IntN(6)]
			if random.IntN(12) > 0 {
				earlier += line
			}
			if random.IntN(12) > 0 {
				present += line
			}
		}
		hunks, _, _ := diff.Unified(earlier, present)
		for i := strings.Count("\n"+hunks, "\n@@ ") - 1; i >= 0; i-- {
			var err error
			present, err = revertHunk(hunks, i, earlier, present)
			testtree.Must(t, err)
		}
		if present != earlier {
			t.Fatalf("got %q, want %q", present, earlier)
		}
	}
}

func FuzzAnyHunkIsRevertedOrRefused(f *testing.F) {
	f.Add("@@ -1,2 +1 @@\n a\n-b\n", "a\nb\n", "a\n")
	f.Fuzz(func(t *testing.T, hunks, earlier, present string) {
		if got, _ := revertHunk(hunks, 0, earlier, present); len(got) > 2*len(earlier)+len(present) {
			t.Errorf("%q has text from neither side", got)
		}
	})
}
