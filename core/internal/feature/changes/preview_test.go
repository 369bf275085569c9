//go:build unix

package changes

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
)

func TestALongPreviewStillListsEveryConflict(t *testing.T) {
	p := Preview{Changes: []event.FileChange{{Path: ".git", Kind: event.FileUpdated}}, Conflicts: []string{"f49"}, Optional: strings.Split("123456789", "")}
	for i := range 50 {
		p.Changes = append(p.Changes, event.FileChange{Path: fmt.Sprint("f", i), Kind: event.FileAdded})
	}
	for _, want := range []string{".git  (history", "f38\nbring back  f49  (may hold your own changes)\nand 10 more\n", "overwrite them: 1, 2, 3, 4, 5, 6, 7, 8 and 1 more."} {
		if !strings.Contains(p.String(), want) {
			t.Errorf("want %q in\n%s", want, p)
		}
	}
	if got := (Preview{}).String(); got != "No file would change." {
		t.Error(got)
	}
}

func TestAPreviewHasNoDiffOfBinaryContent(t *testing.T) {
	f := newFixture(t, `printf '\0' >a; echo 1 >b; echo 1 >c`)
	f.command(`echo 2 >a; printf '\0' >b; echo 2 >c`)
	for _, c := range f.preview(1).Changes {
		if (c.Diff != "") != (c.Path == "c") {
			t.Errorf("%s has the diff %q", c.Path, c.Diff)
		}
	}
}

func TestTurnsBeforeAMissingSnapshotCannotBeRestored(t *testing.T) {
	f := newFixture(t, "")
	for i := range 3 {
		f.command(fmt.Sprint("echo ", i, " >a"))
		f.turn()
	}
	f.append(event.TurnStarted{Auto: true})
	f.sh("rm -r " + f.folder.snapshotDirs()[1])
	timeline := Read(f.Config.Log.Since(0), f.Store)
	var restorable []bool
	for _, c := range timeline.Checkpoints {
		restorable = append(restorable, c.Restorable)
	}
	f.expect(fmt.Sprint(f.Turns(), restorable), "4 [false false true true]")
}

func TestWhatIsNotThereCannotBeGoneBackTo(t *testing.T) {
	f := newFixture(t, "")
	for turn, want := range map[int]string{0: "no turn 0", 2: "no turn 2", Undo: "no restore to undo", Redo: "no undo to reverse"} {
		if _, err := f.Rewind(t.Context(), Rewind{Turn: turn, Files: true}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("turn %d: %v", turn, err)
		}
		if entry := Read(f.Config.Log.Since(0), f.Store).Entry(turn); entry != math.MaxInt64 {
			t.Errorf("turn %d is at entry %d", turn, entry)
		}
	}
}
