package changes

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
	"github.com/vtcode-go/vtcode/core/internal/tools/edit"
)

// notified returns a session that learns of changes from notifications.
func notified(t *testing.T, setup string) *fixture {
	f := newFixture(t, setup)
	f.limit(asLarge)
	if f.awaitFirstScan(t.Context()); !f.tree.notifies() || len(f.tree.polled) > 0 {
		testenv.Missing(t, "inotify in the temporary folder")
	}
	return f
}

// Two sessions see the same random work, one by notification and one by scan.
func TestNotificationsFindWhatAScanFinds(t *testing.T) {
	paths := []string{"a", "b", "c.log", "a/a", "a/b", "b/a", "a/a/a", "a/a/b", "b/a/c.log", "out", "out/a", "node_modules/a"}
	steps := []string{
		"echo %[3]d >%[1]s", "echo %[3]d >>%[1]s", "mkdir -p %[1]s", "mkdir -p $(dirname %[1]s); echo %[3]d >%[1]s", "rm -rf %[1]s",
		"mv %[1]s %[2]s", "cp -R %[1]s %[2]s", "ln -s none%[3]d %[1]s", "chmod 7%[3]d0 %[1]s", "touch %[1]s",
		"echo %[3]d >temp; mv temp %[1]s", "rm -rf %[1]s; mkdir -p %[1]s/a", "mv %[1]s ../away; mv ../away %[2]s; rm -rf ../away",
	}
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 1))
		pick := func(from []string) string { return from[random.IntN(len(from))] }
		f := notified(t, "printf '*.log\\nout/\\n' >.gitignore")
		scanned := f.another("scanned")
		scanned.awaitFirstScan(t.Context())
		for range 25 {
			script := "set +e"
			for range 1 + random.IntN(4) {
				script += "; " + fmt.Sprintf(pick(steps)+"%.0[1]s%.0[2]s", pick(paths), pick(paths), random.IntN(8))
			}
			script += "; true"
			from, scannedFrom := f.Version(t.Context()), scanned.Version(t.Context())
			switch path := pick(paths[:2]) + "/" + pick(paths[:2]) + ".txt"; random.IntN(4) {
			case 0:
				f.sh(script) // the user's
			case 1:
				if parent, ok := lstat(f.Workspace.Abs(path[:1])); !ok || parent.mode.IsDir() {
					script = "edit " + path
					f.editWith(edit.Write(path, strconv.Itoa(random.IntN(8))))
				}
			default:
				f.command(script)
			}
			got := spell(f.Between(from, f.Version(t.Context())))
			want := spell(scanned.Between(scannedFrom, scanned.Version(t.Context())))
			if fmt.Sprint(got) != fmt.Sprint(want) || describeTree(f.tree) != describeTree(scanned.tree) {
				t.Fatalf("seed %d, after %s: notified of %v and has\n%s\nscanned %v and has\n%s", seed, script, got, describeTree(f.tree), want, describeTree(scanned.tree))
			}
		}
		if len(f.tree.polled) > 0 || scanned.tree.notifies() {
			t.Errorf("seed %d: the two did not go their own ways: %v", seed, f.tree.polled)
		}
	}
}

func describeTree(t *tree) string {
	var text strings.Builder
	t.root.each("", func(dir string, e *entry) {
		if e.class != skipped {
			fmt.Fprintln(&text, join(dir, e.name), e.class, e.mode, e.sum)
		}
	})
	return text.String()
}

func TestConfirmFindsWhatNoNotificationTold(t *testing.T) {
	f := notified(t, "echo 1 >a")
	f.expect(f.command("ln a ../twin; echo 2 >../twin; rm ../twin"), "")
	seq, version := f.Config.Log.Seq(), f.Version(t.Context())
	if confirmed, err := f.Confirm(t.Context()); confirmed == version || err != nil {
		t.Errorf("the version stays %d: %v", version, err)
	}
	f.expect(f.loggedSince(seq), "update a")
	f.must(f.force(1))
	f.expect(f.sh("cat a"), "1\n")
}

func TestOverflowFallsBackToAScan(t *testing.T) {
	limit, err := os.ReadFile("/proc/sys/fs/inotify/max_queued_events")
	queue, _ := strconv.Atoi(strings.TrimSpace(string(limit)))
	if err != nil || queue > 1<<17 {
		t.Skip("the queue of events is too long to fill")
	}
	f := notified(t, "mkdir noisy quiet; touch noisy/0 noisy/1; echo 1 >quiet/a")
	got := f.call(event.Mutation, "", func() {
		for i := range queue + 1 {
			f.must(os.Chmod(f.Workspace.Abs(fmt.Sprint("noisy/", i%2)), f.tree.find(f.Workspace.Abs("noisy/0")).mode))
		}
		f.sh("rm -r quiet; mkdir quiet; echo 2 >quiet/a")
	})
	f.expect(got, "update quiet/a")
	f.expect(f.command("echo 3 >quiet/a"), "update quiet/a")
}

func TestFoldersWithNoWatchArePolled(t *testing.T) {
	f := notified(t, "")
	f.tree.limits.watchFrom = 1 << 30 // as when the system has no watches left
	f.expect(f.command("mkdir -p d/e; echo 1 >d/e/a"), "add d/e/a")
	f.expect(f.command("echo 2 >d/e/a"), "update d/e/a")
}
