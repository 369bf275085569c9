//go:build unix

package snapshot

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
	"github.com/vtcode-go/vtcode/core/tool"
)

const (
	testKey = "sk-test-0123456789"
	// commit leaves an index that is newer than every file.
	commit = "git init -q; git add -A; git commit -qm x; until [ -n \"$(find .git/index -newer .git/HEAD)\" ]; do touch .git/index; done"
)

type fixture struct {
	testing.TB
	*Tree
	store    Store
	warnings []string
}

// newFixture returns an unscanned tree of the files that a script makes.
func newFixture(t testing.TB, script string) *fixture {
	f := &fixture{TB: t, store: Store(t.TempDir())}
	f.Tree = NewTree(Config{
		Workspace: testtree.Tree{}.Make(t), Dir: f.store.TreeDir("s"), Mask: secret.NewMask(testKey),
		Env: []string{
			"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1",
			"GIT_AUTHOR_NAME=t", "GIT_COMMITTER_NAME=t", "EMAIL=t@example.com",
		},
		Copies: func(path string) bool { return filepath.Base(path) != "hidden" },
		Warn:   func(text string) { f.warnings = append(f.warnings, text) },
	})
	t.Cleanup(func() { testtree.Must(t, f.Close()) })
	f.sh(script)
	return f
}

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

// watch returns what a script changes.
func (f *fixture) watch(script string) []Change {
	f.Helper()
	_, err := f.Refresh(f.Context())
	testtree.Must(f, err)
	f.sh(script)
	changes, err := f.Scan(f.Context())
	testtree.Must(f, err)
	return changes
}

func (f *fixture) expect(changes []Change, want string) {
	f.Helper()
	var got []string
	for _, c := range changes {
		if c.Kind() != "" {
			got = append(got, fmt.Sprint(c.Kind(), " ", f.Workspace.Show(c.Path)))
		}
	}
	if strings.Join(got, ", ") != want {
		f.Errorf("found %q, want %q", got, want)
	}
}

// eachWay runs a test on a tree that copies files, and on one that borrows Git's.
func eachWay(t *testing.T, setup string, test func(*fixture)) {
	for name, borrowAt := range map[string]int64{"copied": borrowAt, "borrowed": 0} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, setup)
			f.borrowAt = borrowAt
			test(f)
		})
	}
}

func TestScanFindsWhatReallyChanged(t *testing.T) {
	for _, tc := range []struct{ name, setup, script, want string }{
		{"each kind", "echo 1 >a; echo 1 >b", "echo 2 >a; rm b; mkdir d; echo >d/c", "update a, delete b, add d/c"},
		{"same bytes", "echo 1 >a; echo 1 >b; " + commit, "touch a; rm b; echo 1 >b", ""},
		{"mode", "echo 1 >a; " + commit, "chmod +x a", "update a"},
		{"size and mtime kept", "echo 1 >a; touch -t 200101010000 a; " + commit, "echo 2 >a; touch -t 200101010000 a", "update a"},
		{"committed", "echo 1 >a; " + commit, "echo 2 >a; git commit -qam y", "update a"},
		{"only a commit", "echo 1 >a; " + commit + "; echo 2 >a", "git commit -qam y", ""},
		{"ignored without Git", "echo '*.log' >.gitignore; echo >a.log", "echo 2 >a.log; mkdir d; echo >d/b.log", ""},
		{"ignored in the same breath", "echo 1 >a", "printf 'a\\nb\\n' >.gitignore; echo 2 >a; echo >b", "add .gitignore, update a, add b"},
		{"ignored by a new folder", "", "mkdir d; echo '*' >d/.gitignore; echo >d/a", "add d/.gitignore, add d/a"},
		{"excluded in the same breath", "echo 1 >a; " + commit, "mkdir -p .git/info; echo b >.git/info/exclude; echo >b", "add b"},
		{"no longer ignored", "echo a >.gitignore; echo >a", "rm .gitignore", "delete .gitignore"},
		{"a .ignore file hides nothing", "echo a >.ignore", "echo >a", "add a"},
		{"build folders", "mkdir src", "mkdir node_modules target src/build src/__pycache__; touch node_modules/a target/a src/build/a src/__pycache__/a", "add src/build/a"},
		{"tracked beats ignored", "mkdir vendor; echo 1 >vendor/a; echo 1 >b; " + commit + "; echo b >.gitignore", "echo 2 >vendor/a; echo >vendor/new; echo 2 >b", "update b, update vendor/a"},
		{"newly tracked", "echo b >.gitignore; " + commit, "echo >b; git add -f b", "add b"},
		{"nested repository", "mkdir -p n/dist e; (cd n; echo >go.mod; echo 1 >dist/a; " + commit + "); git init -q e", "echo 2 >n/dist/a; echo >e/b", "add e/b, update n/dist/a"},
		{"links", "echo >a; ln -s a l", "rm l; ln -s b l; ln -s / root", "update l, add root"},
		{"pipes", "mkfifo p .gitignore; echo >a", "rm a; mkfifo a q", "delete a"},
		{"file for folder", "mkdir d; echo >d/a; echo >f", "rm -r d f; echo >d; mkdir f; echo >f/a", "add d, delete d/a, delete f, add f/a"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			eachWay(t, tc.setup, func(f *fixture) {
				f.expect(f.watch(tc.script), tc.want)
				again, _ := f.Refresh(f.Context())
				f.expect(again, "")
			})
		})
	}
}

func TestLargeRepositoryIsBorrowedNotCopied(t *testing.T) {
	f := newFixture(t, "echo clean >a; echo 1 >b; "+commit+"; echo dirty >b")
	f.borrowAt = 0
	f.save("s/1", f.watch("rm a b"))
	if pack := f.sh("cat " + f.Dir + "/pack"); strings.Contains(pack, "clean") || !strings.Contains(pack, "dirty") {
		t.Errorf("the pack holds %q", pack)
	}
	f.sh("git commit -qa --amend --allow-empty -m y; git reflog expire --expire=now --all; git gc -q --prune=now")
	f.undo("s/1")
	if got := f.sh("cat a b"); got != "clean\ndirty\n" {
		t.Errorf("restored %q", got)
	}
}

func TestNewRulesHideOnlyLaterFiles(t *testing.T) {
	f := newFixture(t, "echo a >.gitignore; echo 1 >a; echo 1 >b; mkdir d; echo 1 >d/old")
	f.expect(f.watch("printf 'b*\\nd' >.gitignore"), "update .gitignore")
	f.expect(f.watch("for f in a b b2 d/old d/new; do echo 2 >$f; done"), "update a, update b, update d/old")
}

func TestChangeWithinOneClockTickIsFound(t *testing.T) {
	f := newFixture(t, "echo 0 >a")
	f.watch("")
	for i := range 200 {
		testtree.Must(t, os.WriteFile(f.Workspace.Abs("a"), []byte{byte(i % 2), 0}, 0o600))
		changes, _ := f.Scan(t.Context())
		f.expect(changes, "update a")
	}
}

func TestWideTreeIsScannedInParallel(t *testing.T) {
	f := newFixture(t, "")
	files := testtree.Tree{}
	for i := range 3 * alone {
		files[fmt.Sprintf("d%d/f%d", i%40, i)] = fmt.Sprint(i)
	}
	files.Write(t, f.Workspace)
	f.expect(f.watch("echo >d39/f39; rm d7/f47"), "update d39/f39, delete d7/f47")
}

func TestEditIsNotFoundTwice(t *testing.T) {
	f := newFixture(t, "echo 1 >a")
	f.watch("")
	f.expect(f.Edit([]string{f.Workspace.Abs("a"), f.Workspace.Abs("d/b")}, func() { f.sh("echo 2 >a; mkdir d; echo >d/b") }), "update a, add d/b")
	f.sh("echo 3 >d/b")
	changes, _ := f.Scan(t.Context())
	f.expect(changes, "update d/b")
}

func TestIgnoresNeedsNoScan(t *testing.T) {
	f := newFixture(t, "mkdir dist; echo >dist/kept; "+commit+"; echo out/ >.gitignore")
	for path, want := range map[string]bool{"a.go": false, "out/new/a": true, "dist/kept": false, "dist/new": true, ".git/config": true, "../a": true} {
		if got := f.Ignores(t.Context(), f.Workspace.Abs(path)); got != want {
			t.Errorf("Ignores(%s) = %v", path, got)
		}
	}
	if len(f.store.Sessions()) > 0 {
		t.Error("the store was touched")
	}
}

func TestTooLargeATreeSaysSo(t *testing.T) {
	f := newFixture(t, "touch a b c")
	f.limit = 2
	if _, err := f.Refresh(t.Context()); !errors.Is(err, ErrTooLarge) {
		t.Errorf("Refresh: %v", err)
	}
	if _, err := f.Scan(t.Context()); !errors.Is(err, ErrTooLarge) {
		t.Errorf("Scan: %v", err)
	}
}

func TestFileTooCostlyToReadStillCounts(t *testing.T) {
	f := newFixture(t, "echo 1 >small; seq 9999 >large")
	f.maxRead = 2 * perFile
	f.expect(f.watch("touch small; echo >>large"), "update large")
	if len(f.warnings) == 0 {
		t.Error("no warning")
	}
}

func TestRecoverFindsWhatAKilledCommandDid(t *testing.T) {
	eachWay(t, "mkdir d; echo 1 >d/a; echo 1 >b; echo 1 >c; echo x >.gitignore; echo >x; "+commit, func(f *fixture) {
		f.watch("echo 2 >b")
		if changes, _ := NewTree(f.Config).Recover(f.Context()); changes != nil {
			f.Errorf("found %v with no command running", changes)
		}
		f.Expose(true)
		f.sh("rm -r d .gitignore; echo 3 >b; touch c; echo >e; printf '{\"torn' >>" + f.Dir + "/journal")
		f.Tree = NewTree(f.Config)
		changes, err := f.Recover(f.Context())
		testtree.Must(f, err)
		f.expect(changes, "delete .gitignore, update b, delete d/a, add e")
		f.save("s/1", changes)
		f.undo("s/1")
		if got := f.sh("cat b d/a"); got != "2\n1\n" {
			f.Errorf("restored %q", got)
		}
	})
}

func TestALongSessionKeepsOnlyTheLatestCopies(t *testing.T) {
	f := newFixture(t, "mkdir d; echo kept >d/kept; echo x >.gitignore; echo >x")
	f.slack = 4 << 10
	f.watch("")
	f.Expose(true)
	for i := range 200 {
		write := func() { testtree.Tree{fmt.Sprint(i % 2): fmt.Sprintf("%1000d", i)}.Write(t, f.Workspace) }
		if i < 100 || i%2 == 0 {
			f.Edit([]string{f.Workspace.Abs(fmt.Sprint(i % 2))}, write)
		} else {
			write()
			_, _ = f.Refresh(t.Context())
		}
		if f.size() > 4*f.slack {
			t.Fatalf("after %d changes the files take %d bytes", i, f.size())
		}
	}
	before := f.dump()
	f.sh("rm -r d 0 1")
	f.Tree = NewTree(f.Config)
	changes, _ := f.Recover(t.Context())
	f.expect(changes, "delete 0, delete 1, delete d/kept")
	f.save("s/1", changes)
	f.undo("s/1")
	f.is(before)
}

func TestRepositoryRunsNothingAndIsLeftAlone(t *testing.T) {
	f := newFixture(t, "echo 1 >a; echo '* filter=f' >.gitattributes; echo x >.gitignore; echo >x; "+commit+`
		for key in core.fsmonitor filter.f.clean filter.f.smudge; do git config $key "touch $PWD/.git/ran; cat"; done`)
	f.borrowAt = 0
	git := func() string { return fmt.Sprint(testtree.Read(t, tool.Workspace(f.Workspace.Abs(".git")))) }
	before := git()
	f.save("s/1", f.watch("echo 2 >a"))
	f.undo("s/1")
	if git() != before {
		t.Error(".git changed")
	}
}

func FuzzIndexRecords(f *testing.F) {
	f.Add("100644 " + strings.Repeat("a", 40) + " 0\ta b\x00  ctime: 1:2\n  mtime: 3:4\n  size: 1\tflags: 0\n")
	f.Fuzz(func(t *testing.T, out string) {
		for name, record := range indexRecords(strings.Split(out, "\x00")) {
			if !strings.Contains(out, name) || !strings.Contains(out, record.sum) {
				t.Errorf("made up %q, %v", name, record)
			}
		}
	})
}

// The benchmarks use the tree that VTCODE_BENCH_TREE names, or else a tiny one.
func benchTree(b *testing.B) *fixture {
	f := newFixture(b, "echo 1 >a; echo 2 >b; "+commit)
	if dir := os.Getenv("VTCODE_BENCH_TREE"); dir != "" {
		f.Workspace = tool.Workspace(dir)
	}
	return f
}

func BenchmarkFirstScan(b *testing.B) {
	f := benchTree(b)
	for b.Loop() {
		tree := NewTree(f.Config)
		_, err := tree.Refresh(b.Context())
		testtree.Must(b, errors.Join(err, tree.Close()))
	}
}

func BenchmarkScan(b *testing.B) {
	f := benchTree(b)
	f.watch("")
	for b.Loop() {
		_, err := f.Scan(b.Context())
		testtree.Must(b, err)
	}
}

// BenchmarkCommand is all that watching a command costs: two scans and a snapshot.
func BenchmarkCommand(b *testing.B) {
	f := benchTree(b)
	f.watch("")
	defer os.Remove(f.Workspace.Abs("changed"))
	for i := 0; b.Loop(); i++ {
		_, _ = f.Refresh(b.Context())
		testtree.Tree{"changed": fmt.Sprint(i)}.Write(b, f.Workspace)
		changes, err := f.Scan(b.Context())
		testtree.Must(b, err)
		f.save(fmt.Sprint("s/", i), changes)
	}
}

func BenchmarkGitStatus(b *testing.B) {
	f := benchTree(b)
	for b.Loop() {
		f.sh("exec git status --porcelain")
	}
}
