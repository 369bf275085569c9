//go:build unix

package changes

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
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
