//go:build unix

package snapshot

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
)

func (f *fixture) save(id string, changes []Change) {
	f.Helper()
	testtree.Must(f, f.store.Create(id).Add(f.Context(), f.Tree, changes, false))
}

func (f *fixture) plan(ids ...string) []Restoration {
	f.Helper()
	plan, err := f.store.Plan(ids, f.Mask)
	testtree.Must(f, err)
	return plan
}

// undo restores what can be, saving the present as "s/undo" plus the first ID.
func (f *fixture) undo(ids ...string) string {
	f.Helper()
	id := "s/undo" + filepath.Base(ids[0])
	_, err := f.Restore(f.Context(), slices.DeleteFunc(f.plan(ids...), func(r Restoration) bool { return r.Lost != "" }), f.store.Create(id), recorded)
	testtree.Must(f, err)
	return id
}

func recorded() error { return nil }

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

func TestRestoreIsExactAndCanBeUndone(t *testing.T) {
	setup := `mkdir -p d/e empty ro; echo 1 >d/e/a; printf '\0\377' >bin; printf 'x\r\n' >crlf; echo '* text' >.gitattributes
		echo 1 >run; chmod 751 run; chmod 710 d; ln -s run link; : >zero; echo 1 >file; echo 1 >ro/a; echo 1 >'odd
name'; ` + commit + "; echo dirty >file; echo new >untracked"
	script := `mv d moved; ln -s moved d; rmdir empty; printf '\0' >bin; echo y >crlf; chmod 600 run; rm link zero file untracked odd*
		echo >link; mkdir -p file/sub new/empty; echo >file/sub/a; echo 2 >ro/a; chmod 500 ro`
	if runtime.GOOS == "linux" {
		script += `; echo >"$(printf 'caf\351')"`
	}
	eachWay(t, setup, func(f *fixture) {
		before := f.dump()
		f.save("s/1", f.watch(script))
		after := f.dump()
		f.sh("rm -rf .git")
		testtree.Must(f, f.Close())
		f.Tree = NewTree(f.Config)

		undone := f.undo("s/1")
		f.is(before)
		redone := f.undo(undone)
		f.is(after)
		f.undo(redone)
		f.is(before)
	})
}

func TestRandomTurnsAreUndoneExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	paths := []string{"a", "b", "a/a", "a/b", "b/a", "a/a/a"}
	steps := []string{"echo %[3]d >%[1]s", "mkdir -p %[1]s", "rm -rf %[1]s", "mv %[1]s %[2]s", "ln -s none%[3]d %[1]s", "chmod 7%[3]d0 %[1]s"}
	for range 10 {
		f := newFixture(t, "")
		var states, ids []string
		for turn := range 5 {
			script := []string{"set +e"}
			for range 6 {
				script = append(script, fmt.Sprintf(steps[random.IntN(len(steps))], paths[random.IntN(len(paths))], paths[random.IntN(len(paths))], random.IntN(8)))
			}
			states, ids = append(states, f.dump()), append(ids, fmt.Sprint("s/", turn))
			f.save(ids[turn], f.watch(strings.Join(script, "; ")+"; true"))
		}
		for _, turn := range random.Perm(5) {
			if plan := f.plan(ids[turn:]...); slices.ContainsFunc(plan, func(r Restoration) bool { return r.Conflict || r.Lost != "" }) {
				t.Fatalf("the plan has a conflict or a loss: %+v", plan)
			}
			ids = append(ids, f.undo(ids[turn:]...))
			f.is(states[turn])
		}
	}
}

func TestUsersChangesConflict(t *testing.T) {
	f := newFixture(t, "for f in agent between since other; do echo 1 >$f; done")
	f.save("s/1", f.watch("for f in agent between since; do echo 2 >$f; done"))
	f.sh("echo mine >between")
	f.save("s/2", f.watch("echo 3 >>between"))
	f.sh("echo mine >since; echo mine >other")
	var got []string
	for _, r := range f.plan("s/1", "s/2") {
		got = append(got, fmt.Sprint(filepath.Base(r.Path), " ", r.Conflict))
	}
	if want := []string{"agent false", "between true", "since true"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestKeysAndHiddenFilesAreNeverCopied(t *testing.T) {
	f := newFixture(t, "echo KEY="+testKey+" >.env; echo private >hidden; echo 1 >a")
	f.save("s/1", f.watch("mv .env moved; echo >hidden; echo 2 >a"))
	f.undo("s/1")
	if got := f.sh("cat a moved"); got != "1\nKEY="+testKey+"\n" {
		t.Errorf("the files hold %q", got)
	}
	stored := dump(t, string(f.store))
	if strings.Contains(stored, testKey) || strings.Contains(stored, "private") {
		t.Errorf("the store holds a secret:\n%s", stored)
	}
	for _, line := range slices.Collect(strings.Lines(stored))[1:] {
		if !strings.HasSuffix(strings.Fields(line)[1], "------") {
			t.Errorf("not private: %s", line)
		}
	}
}

func TestDamagedSnapshotGivesNoPlan(t *testing.T) {
	for _, damage := range []string{"rm -r $PWD", "rm " + sum([]byte("1\n")), "echo x >" + sum([]byte("1\n")), "echo '{' >>" + stepsName} {
		f := newFixture(t, "echo 1 >a")
		f.save("s/1", f.watch("echo 2 >a; echo >b"))
		f.sh("cd " + f.store.dir("s/1") + "; " + damage)
		if plan, err := f.store.Plan([]string{"s/1"}, f.Mask); plan != nil || !errors.Is(err, errMissing) {
			t.Errorf("after %s: %v, %v", damage, plan, err)
		}
	}
}

func TestRestoreNeverWritesThroughALink(t *testing.T) {
	f, outside := newFixture(t, "mkdir d; echo 1 >d/a"), t.TempDir()
	f.save("s/1", f.watch("rm d/a"))
	f.sh("rmdir d; ln -s " + outside + " d")
	_, err := f.Restore(t.Context(), f.plan("s/1"), f.store.Create("s/2"), recorded)
	if names, _ := listNames(outside); err == nil || len(names) > 0 {
		t.Errorf("wrote %v, with error %v", names, err)
	}
}

func TestPruneKeepsTheNewestAndOpenTrees(t *testing.T) {
	f := newFixture(t, "")
	ids := []string{"old/1", "s/1", "s/2", "s/3"}
	for i, id := range ids {
		f.save(id, f.watch("echo >>a"))
		when := time.Now().Add(time.Duration(i-len(ids)) * time.Hour)
		testtree.Must(t, os.Chtimes(f.store.dir(id), when, when))
	}
	for _, tc := range []struct {
		count int
		age   time.Duration
		kept  int
	}{{9, 9 * time.Hour, 4}, {3, 9 * time.Hour, 3}, {9, 90 * time.Minute, 1}, {9, 0, 0}} {
		f.store.Prune(tc.count, tc.age)
		for i, id := range ids {
			if want := i >= len(ids)-tc.kept; f.store.Has(id) != want {
				t.Errorf("%+v: has %s is not %v", tc, id, want)
			}
		}
	}
	if _, err := os.Stat(f.Dir); err != nil || !slices.Equal(f.store.Sessions(), []string{"s"}) {
		t.Errorf("sessions %v, open tree: %v", f.store.Sessions(), err)
	}
}

func TestTheOnlyCopyOfAMovedFileConflicts(t *testing.T) {
	f := newFixture(t, "echo '*.local' >.gitignore; echo 1 >a.local; echo 2 >b.local; echo 3 >hidden; echo 4 >plain; echo 5 >replaced; touch -t 200101010000 *")
	f.save("s/1", f.watch("mv a.local a; mv b.local replaced; mv hidden shown; mv plain renamed; echo 6 >made"))
	f.save("s/2", f.watch("mv made remade; touch -t 200101010000 remade"))
	var conflicts []string
	for _, r := range f.plan("s/1", "s/2") {
		if r.Conflict {
			conflicts = append(conflicts, filepath.Base(r.Path))
		}
	}
	if want := []string{"a", "replaced", "shown"}; !slices.Equal(conflicts, want) {
		t.Errorf("the conflicts are %q, want %q", conflicts, want)
	}
}

func TestPruneDropsTheOldestPastTheStoresSize(t *testing.T) {
	f := newFixture(t, "")
	for _, id := range []string{"s/1", "s/2", "s/3"} {
		f.save(id, f.watch("echo >>a"))
		sparse := filepath.Join(f.store.dir(id), "sparse")
		testtree.Must(t, errors.Join(os.WriteFile(sparse, nil, 0o600), os.Truncate(sparse, maxStore*2/5)))
	}
	f.store.Prune(9, time.Hour)
	if f.store.Has("s/1") || !f.store.Has("s/2") || !f.store.Has("s/3") {
		t.Errorf("the store holds %v", f.store.items())
	}
}

func TestAFullSnapshotLeavesWhatItCouldNotSave(t *testing.T) {
	f := newFixture(t, "echo 1 >a; echo 1 >b")
	w := f.store.Create("s/1")
	w.size = maxSnapshot - len("1\n")
	testtree.Must(t, w.Add(t.Context(), f.Tree, f.watch("echo 2 >a; echo 2 >b"), false))
	f.undo("s/1")
	if got := f.sh("cat a b"); got != "1\n2\n" {
		t.Errorf("the files hold %q", got)
	}
}

func TestRestoreKeepsHardLinksButNeverWritesThroughANewOne(t *testing.T) {
	eachWay(t, "echo 1 >a; ln a twin; echo 2 >b; echo 3 >other; chmod 444 other; "+commit, func(f *fixture) {
		before := f.dump()
		f.save("s/1", f.watch("echo x >a; chmod 400 a; ln -f other b"))
		f.undo("s/1")
		f.is(before)
		f.sh("test a -ef twin && ! test b -ef other")
	})
}
