//go:build unix

package changes

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/overwrite"
)

// dieDuringEdit announces an edit that writes "new" to a and b, has a script do
// part of it, and leaves the store as a kill would then.
func (f *fixture) dieDuringEdit(script string) {
	a, b := f.Workspace.Abs("a"), f.Workspace.Abs("b")
	var editing sync.WaitGroup
	editing.Go(func() {
		f.Stage(f.Context(), event.Call{}, event.Effect{Class: event.Mutation, Writes: []string{a, b}}, func() event.Result {
			f.Committing(map[string]string{a: "new\n", b: "new\n"})
			runtime.Goexit()
			return event.Result{}
		})
	})
	editing.Wait()
	f.sh("temp=" + overwrite.Temp(a) + "; " + script)
	f.die()
}

func TestAKilledEditIsRolledBackUnlessItWasFinished(t *testing.T) {
	for name, tc := range map[string]struct{ old, script, want, warning string }{
		"not begun":            {"old", "echo new >$temp", "old old", ""},
		"half done":            {"old", "echo new >a; echo new >$temp", "old old", "rolled back"},
		"set aside":            {"old", "mv a $temp", "old old", "rolled back"},
		"finished":             {"old", "mv a $temp; echo new >a; echo new >b", "new new", ""},
		"since edited":         {"old", "echo new >a; echo mine >b", "old mine", "rolled back"},
		"a key set aside":      {testKey, "mv a $temp; echo new >a", testKey + " " + testKey, "rolled back"},
		"a key with no copy":   {testKey, "echo new >a", "new " + testKey, "could not put that right"},
		"a key's mode differs": {testKey, "chmod 700 a", testKey + " " + testKey, "rolled back"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, "echo "+tc.old+" >a; cp a b")
			f.dieDuringEdit(tc.script)
			f.resume()
			f.expect(f.sh("echo $(cat a b); ls -A"), tc.want+"\na\nb\n")
			if said := strings.Join(f.warnings, "\n"); !strings.Contains(said, tc.warning) || tc.warning == "" && said != "" {
				t.Errorf("the user was told %q", said)
			}
		})
	}
}

func TestAKilledRestoreIsFinished(t *testing.T) {
	f := newFixture(t, "echo old >a; echo old >b")
	f.command("echo new >a; echo new >b; echo new >c")
	plan, err := f.plan(t.Context(), 1)
	f.must(err)
	_, err = f.prepareRestore(Rewind{Turn: 1}, plan.restorations)
	f.must(err)
	f.must(apply(plan.restorations[:1]))
	f.die()
	f.resume()
	f.expect(f.sh("cat *"), "old\nold\n")
	f.expect(fmt.Sprint(f.warnings), "[vtcode was stopped during a restore, which has now been finished.]")
	f.revert(Undo)
	f.expect(f.sh("cat *"), "new\nnew\nnew\n")
}

func TestALostCallThatNoJournalAccountsForMayHaveChangedAnything(t *testing.T) {
	for class, want := range map[event.Class]string{event.Mutation: "unknown", event.Inspection: ""} {
		f := newFixture(t, "")
		f.command("true")
		f.append(
			event.CallAdmitted{CallID: "c", Effect: event.Effect{Class: class}},
			event.CallFinished{CallID: "c", Result: event.Result{Status: event.StatusCancelled, Code: event.CodeLost}},
		)
		f.die()
		f.resume()
		f.expect(f.loggedSince(0), want)
	}
}

func TestAKilledCommandsIgnoredOutputIsSavedButNotLogged(t *testing.T) {
	f := newFixture(t, "echo data >.gitignore; mkdir data; echo old >data/1; touch data/2 data/3")
	f.limit(func(l *limits) { l.ignoredEntries = 2 })
	f.command("true")
	f.keepUnentered(t.Context(), event.Effect{Command: "echo new >data/1"})
	f.sh("echo new >data/1")
	f.die()
	f.resume()
	f.expect(f.loggedSince(0), "")
	f.must(f.force(1))
	f.expect(f.sh("cat data/1"), "old\n")
}

func TestAKillLosesNothingOfARepositoryThatCameToBeIgnored(t *testing.T) {
	f := newFixture(t, "mkdir n; cd n; echo 1 >a; "+commit)
	f.limit(asLarge)
	f.command("true")
	f.sh("echo n >.gitignore")
	f.command("true")
	f.must(f.folder.journal.rewrite(&f.tree.root, string(f.Workspace))) // as in a long session
	f.dieDuring("rm n/a")
	f.resume()
	f.must(f.force(1))
	f.expect(f.sh("cat n/a"), "1\n")
}

func TestRecoveryFindsOnlyWhatWasNotYetRecorded(t *testing.T) {
	f := newFixture(t, "touch a b c; mkdir node_modules; touch node_modules/a")
	f.command("rm a")
	f.dieDuring("rm b")
	seq := f.Config.Log.Seq()
	f.resume()
	f.expect(f.loggedSince(seq), "delete b")
}

func TestADamagedFrameEndsTheJournal(t *testing.T) {
	data := appendFrame(appendFrame(nil, runningFrame, nil), idleFrame, []byte("x"))
	data[len(data)-1]++
	if !readJournal(strings.NewReader(string(data))).running {
		t.Error("the damaged frame was read")
	}
}

func TestADamagedCopyIsNotRestored(t *testing.T) {
	f := newFixture(t, "echo old >a")
	f.command("echo new >a")
	f.reopen()
	for _, name := range listNames(f.folder.dir) {
		if path := join(f.folder.dir, name); strings.HasPrefix(name, packPrefix) {
			pack, err := os.ReadFile(path)
			f.must(err)
			f.must(os.WriteFile(path, []byte(strings.Replace(string(pack), "old\n", "bad\n", 1)), 0o600))
		}
	}
	if err := f.force(1); err == nil {
		t.Error("there was no error")
	}
	f.expect(f.sh("cat a"), "new\n")
}
