//go:build unix

package changes

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
	"github.com/vtcode-go/vtcode/core/tool"
)

func TestCommandIsJudgedByWhatReallyChanged(t *testing.T) {
	for _, tc := range []struct{ name, setup, script, want string }{
		{"each kind", "echo 1 >a; echo 1 >b", "echo 2 >a; rm b; mkdir d; echo >d/c", "update a, delete b, add d/c"},
		{"same bytes", "echo 1 >a; echo 1 >b; " + commit, "touch a; rm b; echo 1 >b", ""},
		{"mode", "echo 1 >a; " + commit, "chmod +x a", "update a"},
		{"size and mtime kept", "echo 1 >a; touch -t 200101010000 a; " + commit, "echo 2 >a; touch -t 200101010000 a", "update a"},
		{"committed", "echo 1 >a; " + commit, "echo 2 >a; git commit -qam y", "update a"},
		{"only a commit", "echo 1 >a; " + commit + "; echo 2 >a", "git commit -qam y", ""},
		{"new ignored files", "echo '*.log' >.gitignore", "mkdir d; echo >d/b.log", ""},
		{"destroyed ignored files", "echo '.env*' >.gitignore; echo 1 >.env; echo 1 >.env2", "rm .env; echo >.env2", "delete .env, update .env2"},
		{"ignored in the same breath", "echo 1 >a", "printf 'a\\nb\\n' >.gitignore; echo 2 >a; echo >b", "add .gitignore, update a, add b"},
		{"ignored by a new folder", "", "mkdir d; echo '*' >d/.gitignore; echo >d/a", "add d/.gitignore, add d/a"},
		{"excluded in the same breath", "echo 1 >a; " + commit, "mkdir -p .git/info; echo b >.git/info/exclude; echo >b", "add b"},
		{"no longer ignored", "echo a >.gitignore; echo >a", "rm .gitignore", "delete .gitignore"},
		{"a .ignore file hides nothing", "echo a >.ignore", "echo >a", "add a"},
		{"folders that may be source", "", "for d in build coverage target vendor; do mkdir $d; echo >$d/a; done", "add build/a, add coverage/a, add target/a, add vendor/a"},
		{"dependencies and caches", "mkdir src", "mkdir node_modules src/__pycache__; touch node_modules/a src/__pycache__/a", ""},
		{"tracked dependencies", "mkdir node_modules; echo 1 >node_modules/a; " + commit, "echo 2 >node_modules/a; echo >node_modules/new", "update node_modules/a"},
		{"tracked beats ignored", "mkdir d; echo 1 >d/a; " + commit + "; echo d >.gitignore", "cd d; echo 2 >a; echo >new", "update d/a"},
		{"newly tracked", "echo b >.gitignore; " + commit, "echo >b; git add -f b", "add b"},
		{"newly tracked beside an ignored file", "echo '*.x' >.gitignore; echo >a.x; " + commit, "echo >b.x; git add -f b.x", "add b.x"},
		{"untracked in the same breath", "echo 1 >a; " + commit + "; echo a >.gitignore", "git rm -q --cached a; echo 2 >a", "update a"},
		{"a split index", "echo 1 >a; " + commit + "; git update-index --split-index; echo a >.gitignore", "echo 2 >a", "update a"},
		{"special modes", "echo 1 >a", "chmod u+s a", "update a"},
		{"nested repository", "mkdir n; (cd n; echo 1 >a; " + commit + "); git init -q e", "echo 2 >n/a; echo >e/b", "add e/b, update n/a"},
		{"links", "echo >a; ln -s a l", "rm l; ln -s b l; ln -s / root", "update l, add root"},
		{"hard links", "mkdir d e; echo 1 >d/a; echo 1 >d/b; ln d/a e/a", "echo 2 >e/a; ln d/b e/b; echo 2 >e/b", "update d/a, update d/b, update e/a, add e/b"},
		{"a new hard link", "mkdir d e; echo 1 >d/a", "ln d/a e/a; echo 2 >e/a", "update d/a, add e/a"},
		{"a hard link to another file", "mkdir d e; echo 1 >d/a; echo 0 >e/a; ln e/a e/b", "ln -f d/a e/a; echo 2 >e/a", "update d/a, update e/a"},
		{"pipes", "mkfifo p .gitignore; echo >a", "rm a; mkfifo a q", "delete a"},
		{"file for folder", "mkdir d; echo >d/a; echo >f", "rm -r d f; echo >d; mkdir f; echo >f/a", "add d, delete d/a, delete f, add f/a"},
		{"folder for folder", "mkdir -p d/e; echo 1 >d/e/a", "mv d old; mkdir -p d/e; echo 2 >d/e/a", "update d/e/a, add old/e/a"},
		{"the history", "echo >a; " + commit, "rm -rf .git", "delete .git"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			eachWay(t, tc.setup, func(f *fixture) {
				f.expect(f.command(tc.script), tc.want)
				version := f.Version(f.Context())
				if confirmed, err := f.Confirm(f.Context()); confirmed != version || err != nil {
					f.Errorf("a scan found more: %v, %v", f.Between(version, confirmed), err)
				}
			})
		})
	}
}

func TestTheSessionsOwnRulesHideNothing(t *testing.T) {
	for _, hide := range []string{"echo 'conftest*' >>.gitignore", "mkdir -p .git/info; echo 'conftest*' >>.git/info/exclude", "rm d/.gitignore"} {
		setup := "mkdir d; printf '*.log\\nd/conftest*\\n' >.gitignore; echo '!conftest*' >d/.gitignore; " + commit
		eachWay(t, setup, func(f *fixture) {
			dir := "."
			if strings.HasPrefix(hide, "rm") {
				dir = "d"
			}
			name := func(file string) string { return f.Workspace.Show(f.Workspace.Abs(dir + "/" + file)) }
			f.command(hide)
			f.expect(f.command("cd "+dir+"; echo >conftest.py; echo >a.log"), "add "+name("conftest.py"))
			f.reopen()
			f.expect(f.command("cd "+dir+"; echo >conftest2.py"), "add "+name("conftest2.py"))
			f.expect(f.check("cd "+dir+"; echo >conftest.out"), "")
		})
	}
}

func TestTheUsersNewRulesHold(t *testing.T) {
	eachWay(t, "mkdir out; echo >out/a; echo out >.gitignore", func(f *fixture) {
		f.command("true")
		f.sh("echo '*.log' >.gitignore")
		f.expect(f.command("echo 2 >out/a; echo >b.log"), "update out/a")
	})
}

func TestTheUsersPersonalRulesHold(t *testing.T) {
	for _, setup := range []string{"echo '*.swp' >../rules; git config core.excludesFile ../rules", "mkdir -p ../git; echo '*.swp' >../git/ignore"} {
		f := newFixture(t, "git init -q; "+setup)
		f.Env = append(f.Env, "XDG_CONFIG_HOME="+f.Workspace.Abs(".."))
		f.expect(f.command("touch a a.swp"), "add a")
	}
}

func TestChangeWithinOneClockTickIsFound(t *testing.T) {
	eachWay(t, "echo 0 >a", func(f *fixture) {
		for i := range 200 {
			write := func() { f.must(os.WriteFile(f.Workspace.Abs("a"), []byte{byte(i % 2), 0}, 0o600)) }
			f.expect(f.call(event.Mutation, "", write), "update a")
		}
	})
}

func TestWideTreeIsScannedInParallel(t *testing.T) {
	f := newFixture(t, "")
	files := testtree.Tree{}
	for i := range 3 * serialEntries {
		files[fmt.Sprintf("d%d/f%d", i%40, i)] = fmt.Sprint(i)
	}
	files.Write(t, f.Workspace)
	f.expect(f.command("echo >d39/f39; rm d7/f47"), "update d39/f39, delete d7/f47")
	f.expect(f.command("echo >d0/f0"), "update d0/f0")
}

func TestEditIsNotFoundTwice(t *testing.T) {
	eachWay(t, "echo 1 >a", func(f *fixture) {
		f.expect(f.patch("*** Update File: a", "-1", "+2", "*** Add File: d/b", "+1"), "update a, add d/b")
		version := f.Version(f.Context())
		f.expect(f.command("echo 3 >d/b"), "update d/b")
		f.expect(fmt.Sprint(spell(f.Between(version, f.Version(f.Context())))), "[update d/b]")
	})
}

func TestTooLargeATreeSaysSoAndStillUndoesEdits(t *testing.T) {
	f := newFixture(t, "touch a b c")
	f.limit(func(l *limits) { l.entries = 2 })
	f.expect(f.write("a", "new"), "update a")
	version := f.Version(t.Context())
	f.expect(f.command("true"), "unknown")
	if now, err := f.Confirm(t.Context()); !errors.Is(err, ErrTooLarge) || now == version {
		t.Errorf("Confirm: %v, %v", now, err)
	}
	f.revert(1)
	f.expect(f.sh("cat a"), "")
}

func TestUncommittedWorkIsCopiedFirst(t *testing.T) {
	f := newFixture(t, "echo 1 >main; echo '*.tmp' >.gitignore; "+commit+"; seq 300 >main; for i in $(seq 50); do seq 40 >f$i; seq 40 >$i.tmp; done")
	f.limit(func(l *limits) { l.copyBytes, l.ignoredBytes = 2000, 100 })
	f.expect(f.command("git checkout -q main; rm f9"), "delete f9, update main, lost f9")
	if err := f.force(1); !errors.Is(err, ErrIncomplete) {
		t.Error(err)
	}
	f.expect(f.sh("tail -n 1 main"), "300\n")
}

func TestLargeRepositoryIsBorrowedNotCopied(t *testing.T) {
	f := newFixture(t, "echo clean >a; echo 1 >b; printf 'x\\r\\n' >crlf; echo '* text' >.gitattributes; "+commit+"; echo dirty >b")
	f.limit(asLarge)
	for range 2 { // the second time, Git is not asked for sizes
		f.command("true")
		if pack := f.sh("cat " + f.folder.dir + "/pack-*"); strings.Contains(pack, "clean") || !strings.Contains(pack, "dirty") || !strings.Contains(pack, "x\r\n") {
			t.Errorf("the store holds %q", pack)
		}
		f.reopen()
	}
	f.command("rm a b")
	f.sh("git commit -qa --amend --allow-empty -m y; git reflog expire --expire=now --all; git gc -q --prune=now")
	f.revert(1)
	f.expect(f.sh("cat a b"), "clean\ndirty\n")
}

func TestALongSessionKeepsOnlyTheLatestCopies(t *testing.T) {
	f := newFixture(t, "mkdir d; echo kept >d/kept; echo 0 >big")
	before := f.dump()
	for i := range 24 {
		f.call(event.Mutation, "", func() { testtree.Tree{"big": strings.Repeat(fmt.Sprintf("%8d", i), 1<<18)}.Write(t, f.Workspace) })
		if size := f.folder.content.size(); size > 24<<20 {
			t.Fatalf("after %d changes the copies take %d bytes", i, size)
		}
	}
	f.dieDuring("rm -r d big")
	f.resume()
	f.must(f.force(1))
	f.is(before)
}

func TestRepositoryRunsNothingAndIsLeftAlone(t *testing.T) {
	f := newFixture(t, "echo 1 >a; echo '* filter=f' >.gitattributes; echo x >.gitignore; echo >x; "+commit+`
		for key in core.fsmonitor filter.f.clean filter.f.smudge; do git config $key "touch $PWD/.git/ran; cat"; done`)
	f.limit(asLarge)
	git := func() string { return fmt.Sprint(testtree.Read(t, tool.Workspace(f.Workspace.Abs(".git")))) }
	before := git()
	f.command("echo 2 >a")
	f.revert(1)
	if git() != before {
		t.Error(".git changed")
	}
}

func TestVersionsAndOriginals(t *testing.T) {
	eachWay(t, "echo '*.log' >.gitignore; echo 1 >a; echo 1 >b; echo 1 >back; echo 1 >x.log; "+commit, func(f *fixture) {
		f.settings.Enabled = false
		start, err := f.Confirm(f.Context())
		f.must(err)
		if f.check("echo 2 >x.log; echo >y.log; mkdir __pycache__; touch __pycache__/a"); f.Version(f.Context()) != start {
			f.Error("a check's ignored output raised the version")
		}
		f.command("echo 2 >a; echo 2 >back; echo >temp")
		middle := f.Version(f.Context())
		f.turn()
		f.command("echo 3 >a; rm b temp; echo 1 >back")
		f.write("z.log", "edited")
		f.sh("echo >mine")
		end := f.Version(f.Context())
		f.expect(fmt.Sprint(spell(f.Between(start, end))), "[update a delete b add mine add z.log]")
		f.expect(fmt.Sprint(spell(f.Between(start, middle))), "[update a update back add temp]")

		originals := func(turn int) (words []string) {
			found, err := f.Originals(f.Context(), turn)
			f.must(err)
			for _, o := range found {
				words = append(words, string(o.Kind), f.Workspace.Show(o.Path))
				if o.Read != nil {
					data, err := o.Read()
					words = append(words, strings.TrimSpace(string(data))+map[bool]string{true: "?"}[err != nil])
				}
			}
			return words
		}
		f.expect(fmt.Sprint(originals(1)), "[update a 1 delete b 1 add z.log]")
		f.expect(fmt.Sprint(originals(2)), "[update a 2 delete b 1 update back 2 delete temp  add z.log]")
		f.reopen()
		f.expect(fmt.Sprint(f.Store.Sessions()), "[]")
		f.expect(fmt.Sprint(originals(1)), "[update a ? delete b ? update back ? add z.log]")
	})
}

func TestWhatTheUserStopsIgnoringIsWatchedAndCopied(t *testing.T) {
	for _, script := range []string{"git add -f out/a big", "rm .gitignore"} {
		eachWay(t, "printf 'out\\nbig\\n' >.gitignore; mkdir out; echo 1 >out/a; touch out/b out/c; seq 100 >big; "+commit, func(f *fixture) {
			f.tree.limits.ignoredEntries, f.tree.limits.ignoredBytes = 2, 10
			f.command("true")
			f.sh(script)
			before := f.dump()
			f.expect(f.check("echo 2 >out/a; echo 2 >big"), "update big, update out/a")
			f.must(f.force(1))
			f.is(before)
		})
	}
}

func TestAnEditComesAfterWhatTheUserPutInAFilesPlace(t *testing.T) {
	f := newFixture(t, "echo >d")
	start, err := f.Confirm(t.Context())
	f.must(err)
	f.sh("rm d; mkdir d; echo 1 >d/a")
	f.write("d/a", "2")
	f.expect(fmt.Sprint(spell(f.Between(start, f.Version(t.Context())))), "[delete d add d/a]")
}

func TestAWorkspaceInsideALargeRepositoryBorrowsOnlyItsOwnFiles(t *testing.T) {
	outer := newFixture(t, "mkdir sub; echo outer >a; echo inner >sub/a; "+commit)
	f := openFixture(t, tool.Workspace(outer.Workspace.Abs("sub")), outer.Store, "inner", store.Memory())
	f.limit(asLarge)
	f.turn()
	f.command("true")
	f.expect(f.sh("cat "+f.folder.dir+"/pack-* 2>/dev/null || true"), "")
	f.command("rm a")
	f.revert(1)
	f.expect(f.sh("cat a"), "inner\n")
}

func TestASmallRepositoryIsCopied(t *testing.T) {
	f := newFixture(t, "echo clean >a; "+commit)
	f.command("true")
	f.must(f.folder.content.close()) // which leaves the copies to be read again
	data, err := f.folder.content.get(digestOf([]byte("clean\n")))
	f.must(err)
	f.expect(string(data), "clean\n")
}
