//go:build unix

package changes

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
	"github.com/vtcode-go/vtcode/core/policy"
)

func TestRestoreIsExactAndCanBeUndone(t *testing.T) {
	setup := `mkdir -p d/e empty ro out; echo 1 >d/e/a; printf '\0\377' >bin; printf 'x\r\n' >crlf; echo '* text' >.gitattributes
		echo 1 >run; chmod 751 run; chmod 710 d; ln -s run link; : >zero; echo 1 >file; echo 1 >ro/a; echo 1 >'odd
name'; printf '.env\nout\n' >.gitignore; echo 1 >.env; echo 1 >out/db; ` + commit + "; echo dirty >file; echo new >untracked"
	script := `mv d moved; ln -s moved d; rmdir empty; printf '\0' >bin; echo y >crlf; chmod 600 run; rm -r link zero file untracked odd* .env out
		echo >link; mkdir -p file/sub new/empty; echo >file/sub/a; echo 2 >ro/a; chmod 500 ro`
	if runtime.GOOS == "linux" {
		script += `; echo >"$(printf 'caf\351')"`
	}
	eachWay(t, setup, func(f *fixture) {
		before := f.dump()
		f.command(script)
		after := f.dump()
		f.sh("rm -rf .git")
		f.reopen()
		for _, step := range []struct {
			turn int
			want string
		}{{1, before}, {Undo, after}, {Redo, before}} {
			f.revert(step.turn)
			f.is(step.want)
		}
	})
}

func TestRandomTurnsAreUndoneExactlyAndSoIsEveryRestore(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	paths := []string{"a", "b", "a/a", "a/b", "b/a", "a/a/a"}
	steps := []string{"echo %[3]d >%[1]s", "mkdir -p %[1]s", "rm -rf %[1]s", "mv %[1]s %[2]s", "ln -s none%[3]d %[1]s", "chmod 7%[3]d0 %[1]s"}
	for i := range 10 {
		f := newFixture(t, "")
		if i%2 == 0 {
			f.limit(asLarge)
		}
		var starts, replaced []string
		for range 5 {
			script := []string{"set +e"}
			for range 6 {
				script = append(script, fmt.Sprintf(steps[random.IntN(len(steps))], paths[random.IntN(len(paths))], paths[random.IntN(len(paths))], random.IntN(8)))
			}
			starts = append(starts, f.dump())
			f.command(strings.Join(script, "; ") + "; true")
			f.turn()
		}
		for _, turn := range random.Perm(5) {
			if now := f.dump(); now != starts[turn] {
				replaced = append(replaced, now)
			}
			f.revert(turn + 1)
			f.is(starts[turn])
		}
		last := f.dump()
		for _, want := range slices.Backward(replaced) {
			f.revert(Undo)
			f.is(want)
		}
		for range replaced {
			f.revert(Redo)
		}
		f.is(last)
	}
}

func TestUsersChangesConflictAndAreKept(t *testing.T) {
	f := newFixture(t, "for f in agent between since other; do echo 1 >$f; done")
	f.command("for f in agent between since; do echo 2 >$f; done")
	f.sh("echo my only copy >between")
	f.command("echo 3 >between")
	f.sh("echo mine >since; echo mine >other")
	p := f.preview(1)
	f.expect(fmt.Sprint(p.Conflicts), "[between since]")
	if _, err := f.Rewind(t.Context(), Rewind{Turn: 1, Files: true, Overwrite: []string{"since"}}); err == nil {
		t.Error("a conflict was left open, and there was no error")
	}
	f.must(f.force(1))
	_, kept, _ := strings.Cut(strings.TrimSuffix(p.String(), "."), "during a turn is in ")
	f.reopen()
	f.expect(f.sh("cat between since other "+kept), "1\n1\nmine\nmy only copy\n")
	if !strings.Contains(fmt.Sprint(f.warnings), kept) {
		t.Errorf("the user was told %q", f.warnings)
	}
}

func TestWhatALongCommandDoesNotNameNeedsConfirming(t *testing.T) {
	f := newFixture(t, "mkdir src; touch src/a named notes gone")
	f.Stage(t.Context(), event.Call{}, event.Effect{Class: event.Mutation, Command: "fmt ./src/ >named"}, func() event.Result {
		f.sh("for f in src/a named notes; do echo 2 >$f; done; rm gone")
		f.commands.calls[0].since = time.Now().Add(-time.Minute)
		return event.Result{}
	})
	f.expect(fmt.Sprint(f.preview(1).Conflicts), "[notes]")
}

func TestAnotherSessionsWorkNeedsConfirming(t *testing.T) {
	f := newFixture(t, "")
	other := f.another("other")
	f.Stage(t.Context(), event.Call{}, event.Effect{Class: event.Mutation, Command: "touch ours theirs"}, func() event.Result {
		f.sh("echo >ours")
		other.write("theirs", "x")
		return event.Result{}
	})
	f.expect(fmt.Sprint(f.preview(1).Conflicts), "[theirs]")
	f.expect(fmt.Sprint(other.preview(1).Conflicts), "[]")
}

func TestIgnoredOutputNeverStandsInTheWay(t *testing.T) {
	f := newFixture(t, "printf '*.log\\n*.db\\n*.bin\\n' >.gitignore; echo 1 >a; echo 1 >dev.db; echo 1 >gone.db")
	large := "dd if=/dev/zero of=app.bin bs=1 count=1 seek=9000000 2>/dev/null"
	f.sh(large)
	f.command("echo 2 >a; echo >new.log; echo >rebuilt.log")
	f.expect(f.check("echo 2 >dev.db; rm gone.db; echo >test.log; "+large), "")
	f.sh("echo again >rebuilt.log")
	f.expect(fmt.Sprint(f.preview(1).Optional), "[dev.db rebuilt.log test.log]")
	f.revert(1)
	f.expect(f.sh("cat a dev.db gone.db; ls *.log"), "1\n2\n1\nrebuilt.log\ntest.log\n")
	f.must(f.force(1))
	f.expect(f.sh("cat dev.db; ls"), "1\na\napp.bin\ndev.db\ngone.db\n")
}

const uncopied = "printf 'data\\n*.bin\\n' >.gitignore; mkdir data data/sub node_modules; touch data/1 data/2 data/3 node_modules/a small.bin; echo KEY=" + testKey +
	" >keys; dd if=/dev/zero of=big.bin bs=1 count=1 seek=9000000 2>/dev/null; echo 1 >a; git init -q; git add a .gitignore"

func TestWhatCannotBeUndoneIsNamedAtOnce(t *testing.T) {
	f := newFixture(t, uncopied)
	f.limit(func(l *limits) { l.ignoredEntries = 2 })
	f.expect(f.command("git clean -fdxq"), "delete big.bin, delete keys, delete small.bin, lost big.bin, lost data, lost keys")
	if said := fmt.Sprint(f.warnings); !strings.Contains(said, "keys (holds a provider key)") {
		t.Errorf("the user was told %s", said)
	}
	if err := f.force(1); !errors.Is(err, ErrIncomplete) || !strings.Contains(err.Error(), "big.bin, data, keys") {
		t.Error(err)
	}
	f.expect(f.sh("ls"), "a\nsmall.bin\n")
}

func TestWhatACommandNamesInAFolderThatWasNotEnteredIsCovered(t *testing.T) {
	f := newFixture(t, uncopied+"; echo old >data/2; echo old >data/3")
	f.limit(func(l *limits) { l.ignoredEntries = 2 })
	f.expect(f.command("rm -r data/1 data/s*; echo new >data/2; cat data/3"), "delete data/1, update data/2, lost data/sub")
	f.keepUnentered(t.Context(), event.Effect{Command: "rm data/3"})
	f.sh("rm data/3")
	f.die()
	f.resume()
	if err := f.force(1); !errors.Is(err, ErrIncomplete) {
		t.Error(err)
	}
	f.expect(f.sh("cat data/1 data/2 data/3"), "old\nold\n")
}

func TestWhatTheUserSavesToAnIgnoredFileIsKept(t *testing.T) {
	f := newFixture(t, "echo .env >.gitignore; echo 1 >.env")
	f.command("echo 2 >.env")
	f.sh("echo mine >.env")
	f.command("git init -q; git clean -fqX")
	f.expect(f.sh("cat "+f.folder.dir+"/0*/*-.env"), "mine\n")
}

func TestACommandThatPlainlyDestroysWhatHasNoCopyAsksFirst(t *testing.T) {
	f := newFixture(t, uncopied)
	f.limit(func(l *limits) { l.ignoredEntries = 2 })
	f.command("dd if=/dev/zero of=made.bin bs=1 count=1 seek=9000000 2>/dev/null")
	for command, want := range map[string]string{
		"rm -rf data": "data", "rm data/1": "", "cd data && rm -rf *": "data/sub", "rm *.bin": "big.bin", "sudo rm -r -- .": "big.bin data keys",
		"git clean -fdx": "big.bin data keys", "git -C . clean -fd": "keys", "git clean -fX": "big.bin data", "sh -c 'rm keys'": "keys",
		"git clean -ndx": "", "rm -rf a small.bin node_modules made.bin .git": "", "echo rm keys": "", "rm ../keys": "", "rm data/none": "",
	} {
		v := f.Check(t.Context(), policy.BeforeCall{Effect: event.Effect{Class: event.Mutation, Command: command}}, policy.Verdict{})
		named := slices.DeleteFunc([]string{"big.bin", "data", "data/sub", "keys", "made.bin"}, func(name string) bool { return !strings.Contains(v.Reason, name+" (") })
		if strings.Join(named, " ") != want || (v.Action == policy.Ask) != (want != "") {
			t.Errorf("%s: %+v", command, v)
		}
	}
}

const branches = "echo 1 >a; " + commit + `; git branch -M main; git checkout -qb side; echo 2 >a; git commit -qam side; git checkout -q main
	echo 3 >a; git commit -qam second; git tag v1; for n in 4 5; do echo $n >a; git stash -q; done`

const describeHistory = "git fsck --no-dangling --no-progress 2>&1; git for-each-ref; git stash list; git log --all --format=%H; git status -sb"

func TestDestroyedHistoryComesBack(t *testing.T) {
	const prune = "; git reflog expire --expire=now --all; git gc -q --prune=now"
	for name, script := range map[string]string{
		"removed": "rm -rf .git", "with the files": "rm -rf .git a", "started again": "rm -rf .git; git init -q; git add -A; git commit -qm new",
		"reset": "git reset -q --hard HEAD~" + prune, "amended": "git commit -q --amend -m other", "branch": "git branch -qD side" + prune,
		"stash": "git stash drop -q 'stash@{1}'", "objects": "rm -rf .git/objects/*",
	} {
		t.Run(name, func(t *testing.T) {
			for _, packing := range []string{"", "; git gc -q"} {
				f := newFixture(t, branches+packing)
				f.limit(asLarge)
				before := f.sh(describeHistory)
				f.command(script)
				f.reopen()
				f.revert(1)
				f.expect(f.sh(describeHistory), before)
			}
		})
	}
}

func TestADeletedRepositoryIsReportedOnceThoughSomeFilesRemain(t *testing.T) {
	for _, command := range []string{"rm -rf .git", "rm -rf .git/HEAD .git/refs .git/objects"} {
		f := newFixture(t, "git init -q")
		f.expect(f.command(command), "delete .git")
	}
}

func TestHistoryThatOnlyGrewIsLeftAlone(t *testing.T) {
	f := newFixture(t, branches)
	f.command("echo 9 >a; git commit -qam more; git branch new; git pack-refs --all")
	after := f.sh("git for-each-ref")
	f.revert(1)
	f.expect(f.sh("git for-each-ref; cat a"), after+"3\n")
}

func TestRestoringHistoryAsksAboutTheUsersCommitsAndCanBeUndone(t *testing.T) {
	f := newFixture(t, branches)
	f.command("git commit -q --amend -m other")
	f.sh("git commit -q --allow-empty -m mine")
	after := f.sh(describeHistory)
	f.expect(fmt.Sprint(f.preview(1).Conflicts), "[.git]")
	f.must(f.force(1))
	f.expect(f.sh("git log -1 --format=%s"), "second\n")
	f.revert(Undo)
	f.expect(f.sh(describeHistory), after)
}

func TestKeysAndHiddenFilesAreNeverCopied(t *testing.T) {
	eachWay(t, "echo KEY="+testKey+" >.env; echo private >hidden; echo 1 >a; "+commit, func(f *fixture) {
		f.command("mv .env moved; echo >hidden; echo 2 >a")
		if err := f.force(1); !errors.Is(err, ErrIncomplete) {
			f.Error(err)
		}
		f.expect(f.sh("cat a moved"), "1\nKEY="+testKey+"\n")
		stored := dump(f, f.folder.dir)
		if strings.Contains(stored, testKey) || strings.Contains(stored, "private") {
			f.Errorf("the store holds a secret:\n%s", stored)
		}
		for line := range strings.Lines(stored) {
			if !strings.HasSuffix(strings.Fields(line)[1], "------") {
				f.Errorf("not private: %s", line)
			}
		}
	})
}

func TestDamageToASnapshotIsNoticed(t *testing.T) {
	for damage, want := range map[string]error{
		"rm -r 0*": errMissing, ": >$(echo 0*/" + listName + ")": errMissing, "echo '{' >>$(echo 0*/" + listName + ")": errMissing,
		"cd 0*; head -n 1 " + listName + " >x; mv x " + listName: ErrIncomplete, "rm pack-*": ErrIncomplete,
	} {
		f := newFixture(t, "echo 1 >a")
		f.command("echo 2 >a")
		f.reopen()
		f.sh("cd " + f.folder.dir + "; " + damage)
		if _, err := f.Rewind(t.Context(), Rewind{Turn: 1, Files: true}); !errors.Is(err, want) {
			t.Errorf("after %s: %v", damage, err)
		}
		f.expect(f.sh("cat a"), "2\n")
	}
}

func TestRestoreNeverWritesThroughALink(t *testing.T) {
	f, outside := newFixture(t, "mkdir d; echo 1 >d/a"), t.TempDir()
	f.command("rm d/a")
	f.sh("rmdir d; ln -s " + outside + " d")
	if err := f.force(1); err == nil || len(listNames(outside)) > 0 {
		t.Errorf("wrote %v, with error %v", listNames(outside), err)
	}
}

func TestTheOnlyCopyOfAMovedFileConflicts(t *testing.T) {
	f := newFixture(t, "mkdir node_modules; echo 1 >node_modules/a; echo 3 >hidden; echo 4 >plain; touch -t 200101010000 * */*")
	f.command("mv node_modules/a a; mv hidden shown; mv plain renamed; echo 6 >made")
	f.command("mv made remade; touch -t 200101010000 remade")
	f.expect(fmt.Sprint(f.preview(1).Conflicts), "[a shown]")
}

func TestRestoreKeepsHardLinksButNeverWritesThroughANewOne(t *testing.T) {
	eachWay(t, "echo 1 >a; ln a twin; echo 2 >b; echo 3 >other; chmod 444 other; "+commit, func(f *fixture) {
		before := f.dump()
		f.command("echo x >a; chmod 400 a; ln -f other b")
		f.revert(1)
		f.is(before)
		f.sh("test a -ef twin && ! test b -ef other")
	})
}

func TestEditOutsideTheWorkspaceIsSaved(t *testing.T) {
	added, f := testtree.Tree{"a.c": "old"}.Make(t), newFixture(t, "")
	f.expect(f.write(added.Abs("a.c"), "new"), "update "+added.Abs("a.c"))
	f.revert(1)
	f.expect(testtree.Read(t, added)["a.c"], "old")
}

func TestPruneKeepsTheNewestAndThoseOfOpenSessions(t *testing.T) {
	f := newFixture(t, "seq 1000 >a")
	open := f.another("open")
	open.command("echo >b")
	for range 4 {
		f.command("echo >>a")
		f.turn()
	}
	f.must(f.Close(t.Context()))
	all := slices.Concat(Read(open.Config.Log.Since(0), f.Store).snapshots, Read(f.Config.Log.Since(0), f.Store).snapshots)
	for i, id := range all {
		when := time.Now().Add(time.Duration(i-len(all)) * time.Hour)
		f.must(os.Chtimes(f.Store.dir(id), when, when))
	}
	for _, tc := range []struct {
		count int
		age   time.Duration
		room  int64
		kept  int
	}{{9, 9 * time.Hour, maxStore, 4}, {3, 9 * time.Hour, maxStore, 3}, {9, 150 * time.Minute, maxStore, 2}, {9, 9 * time.Hour, 6000, 1}} {
		f.Store.prune(tc.count, tc.age, tc.room)
		for i, id := range all {
			if want := i == 0 || i >= len(all)-tc.kept; f.Store.has(id) != want {
				t.Errorf("%+v: has %s is not %v", tc, id, want)
			}
		}
	}
	if size := sizeOfFiles(f.folder.dir); size > 6000 {
		t.Errorf("the copies of pruned snapshots stay: %d bytes", size)
	}
	f.resume()
	f.revert(4)
}

func TestHistoryThatNoSnapshotNeedsIsDropped(t *testing.T) {
	f := newFixture(t, "echo 1 >a; "+commit)
	f.command("rm -rf .git")
	f.must(f.Close(t.Context()))
	mirrors := join(string(f.Store), mirrorsName)
	if len(listNames(mirrors)) != 1 {
		t.Fatal("the history went while a snapshot needed it")
	}
	if f.Store.Prune(t.Context(), 0, time.Hour); exists(mirrors) {
		t.Error("the history stays")
	}
}

func TestWhatGitIsStillWritingIsNotKeptAsHistory(t *testing.T) {
	unfinished := ".tmp-1-pack-" + strings.Repeat("0", 40) + ".pack"
	f := newFixture(t, "echo 1 >a; "+commit+"; git repack -q; touch .git/objects/pack/"+unfinished)
	f.command("rm -rf .git")
	kept := listNames(join(f.tree.mirrorOf(f.Workspace.Abs(".git/objects")).objects(), "pack"))
	if len(kept) == 0 || slices.Contains(kept, unfinished) {
		t.Errorf("the packs kept are %q", kept)
	}
}

func TestAKeptConflictStaysWhileTheRestIsRestored(t *testing.T) {
	f := newFixture(t, "echo 1 >a; echo 1 >b")
	f.command("echo 2 >a; echo 2 >b")
	f.sh("echo mine >a")
	r := Rewind{Turn: 1, Files: true, Keep: []string{"a"}}
	restored, err := f.Rewind(t.Context(), r)
	f.must(err)
	f.expect(fmt.Sprint(restored, r.Settles("a"), r.Settles("b")), "[b] true false")
	f.expect(f.sh("cat a b"), "mine\n1\n")
}

func TestAnIncompleteRestoreStillRewindsTheConversation(t *testing.T) {
	f := newFixture(t, "echo 1 >a")
	f.command("dd if=/dev/zero of=a bs=1 count=1 seek=70000000 2>/dev/null")
	f.expect(fmt.Sprint(f.preview(1).Lost), "[a]")
	if _, err := f.Rewind(t.Context(), Rewind{Turn: 1, Files: true, Conversation: true}); !errors.Is(err, ErrIncomplete) {
		t.Error(err)
	}
	f.expect(fmt.Sprint(Read(f.Config.Log.Since(0), f.Store).Checkpoints[0].Rewound), "true")
}

func TestOnlyLostBranchesAndTagsBringHistoryBack(t *testing.T) {
	for script, want := range map[string]bool{
		"git tag -d v1": true, "git update-ref -d refs/remotes/o/main": false, "echo 6 >a; git stash -q": false, "git branch -q d/new": false,
	} {
		f := newFixture(t, branches+"; git update-ref refs/remotes/o/main HEAD; git pack-refs --all")
		f.command(script)
		if changes := spell(f.preview(1).Changes); slices.Contains(changes, "update .git") != want {
			t.Errorf("%s: %v", script, changes)
		}
	}
}
