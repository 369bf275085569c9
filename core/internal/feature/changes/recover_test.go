//go:build unix

package changes

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
	"github.com/vtcode-go/vtcode/core/tool"
)

func TestRecoverFindsWhatAKilledCommandDid(t *testing.T) {
	eachWay(t, "mkdir d; echo 1 >d/a; echo 1 >b; echo 1 >c; echo x >.gitignore; echo >x; "+commit, func(f *fixture) {
		before := f.dump()
		f.command("echo 2 >b")
		f.dieDuring("rm -rf d x .git; echo 3 >b; touch c; echo e >>.gitignore; echo >e; printf torn >>" + f.folder.journal.path)
		seq := f.Config.Log.Seq()
		f.resume()
		f.expect(f.loggedSince(seq), "delete .git, update .gitignore, update b, delete d/a, add e, delete x")
		f.must(f.force(1))
		f.is(before)
		f.expect(f.sh("git status -s; git log --format=%s"), "x\n")
	})
}

func TestAnySessionSavesWhatAKilledOneDidAndDropsItsOtherCopies(t *testing.T) {
	f := newFixture(t, "echo 1 >a; seq 100000 >untouched")
	f.dieDuring("rm a")
	f.another("other").command("echo >later")
	if size := sizeOfFiles(f.folder.dir); size > 1000 {
		t.Errorf("the killed session still has %d bytes", size)
	}
	f.resume()
	f.must(f.force(1))
	f.expect(f.sh("cat a; ls"), "1\na\nlater\nuntouched\n")
}

func TestARecoveryThatFailsKeepsEveryCopyForTheNext(t *testing.T) {
	f := newFixture(t, "echo 1 >a")
	f.dieDuring("rm a")
	// A link to itself cannot be opened.
	f.sh("cd " + f.folder.dir + "; mv journal ../../aside; ln -s journal journal")
	f.resume()
	f.command("echo >b")
	if err := f.force(1); err == nil {
		t.Error("a restore ran that no journal could record")
	}
	f.must(f.Close(t.Context()))
	f.sh("cd " + f.folder.dir + "; mv ../../aside journal")
	f.resume()
	f.must(f.force(1))
	f.expect(f.sh("cat a; ls"), "1\na\n")
}

// The sample is what the first release stored for a session of three turns. Its second
// turn was reverted, and it was killed during "rm c.txt; echo four >a.txt".
func TestAStoreOfFormat1StillRestores(t *testing.T) {
	t.Run("with its own copy", func(t *testing.T) { restoreFormat1(t, `"at":22`) })
	t.Run("with Git's copy", func(t *testing.T) { restoreFormat1(t, `"lent":true`) })
}

// restoreFormat1 has the journal give another place for the copy of c.txt.
func restoreFormat1(t *testing.T, place string) {
	const session = "20270102-183638-iwakkit3"
	root := testtree.Tree{
		"work/.gitignore": "*.log\n", "work/mine.log": "mine\n", "work/a.txt": "four\n", "work/new.txt": "new\n",
	}.Make(t)
	sample := testtree.Read(t, "testdata/format-1")
	for name, text := range sample {
		sample[name] = strings.NewReplacer("/sample/work", root.Abs("work"), `"at":22`, place).Replace(text)
	}
	sample.Write(t, root)
	log, _, err := store.Folder(root.Abs("sessions")).Open(session)
	testtree.Must(t, err)
	t.Cleanup(func() { testtree.Must(t, log.Close()) })
	f := openFixture(t, tool.Workspace(root.Abs("work")), Store(root.Abs("snapshots")), session, log)
	f.sh("chmod 644 * .gitignore; git init -q; echo sea | git hash-object -w --stdin")
	f.Recover(t.Context())

	const show = "for f in * d/*; do [ ! -f $f ] || echo $f $(cat $f); done"
	for _, step := range []struct {
		turn int
		want string
	}{
		{Undo, "a.txt three\nmine.log mine\nnew.txt new\n"}, // reverses the old release's restore
		{3, "a.txt two\nc.txt sea\nmine.log mine\nnew.txt new\n"},
		{1, "a.txt one\nc.txt sea\nlink one\nmine.log mine\nd/b.txt bee\n"},
	} {
		f.must(f.force(step.turn))
		f.expect(f.sh(show), step.want)
		f.reopen()
	}
	f.expect(f.sh("readlink link; git status -s --ignored mine.log"), "a.txt\n!! mine.log\n")
	if exists(join(f.folder.dir, formerTreeName)) {
		t.Error("the killed session's working files stay")
	}
}

func FuzzReadJournal(f *testing.F) {
	entries := appendEntry(nil, "/a", "b", &entry{revision: revision{stamp: stamp{size: 1}}})
	f.Add(entries, []byte(`{"steps":[{"path":"\"/a\""}]}`))
	f.Fuzz(func(t *testing.T, entries, rest []byte) {
		data := appendFrame(appendFrame(appendFrame(nil, entriesFrame, entries), runningFrame, nil), intentFrame, rest)
		i := readJournal(bytes.NewReader(append(data, rest...)))
		for path := range i.entries {
			if !strings.Contains(fmt.Sprintf("%s%s", entries, rest), path) {
				t.Errorf("made up %q", path)
			}
		}
	})
}

func TestAnEditWaitsUntilItsWayBackIsOnTheDisk(t *testing.T) {
	f := newFixture(t, "echo 1 >a")
	path := f.Workspace.Abs("a")
	f.Stage(f.Context(), event.Call{}, event.Effect{Class: event.Mutation, Writes: []string{path}}, func() event.Result {
		f.Committing(map[string]string{path: "2\n"})
		if unsynced := f.folder.syncer.take(); len(unsynced) > 0 {
			t.Errorf("the edit may start before %q are synced", unsynced)
		}
		return event.Result{}
	})
}
