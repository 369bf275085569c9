package store

import (
	"context"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
)

// grow appends a page and more of turns, and sheds.
func grow(t *testing.T, l *Log) {
	t.Helper()
	for range recent {
		must(t, l.Append(turn(strings.Repeat("x", pageSize/recent))...))
	}
	l.Shed()
	if len(l.held) != recent {
		t.Fatalf("%d entries are held after shedding", len(l.held))
	}
}

func TestShedEntriesAreReadBackFromAnyPlace(t *testing.T) {
	f := plant(t, note(1)+"\n"+note(2)[:30]+"\x00"+note(3)+"\n"+note(4)[:30])
	l, _, err := f.Open("s")
	must(t, err)
	for range 3 {
		grow(t, l)
	}
	must(t, l.Close())
	all, err := read(f)
	must(t, err)

	for _, from := range []int64{0, 2, 3, l.pages[0].seq - 1, l.pages[0].seq, l.pages[1].seq + 1, l.shed - 1, l.shed, l.Seq()} {
		want := slices.DeleteFunc(slices.Clone(all), func(e event.Entry) bool { return e.Seq <= from })
		for name, got := range map[string][]event.Entry{
			"Since": slices.Collect(l.Since(from)), "Follow": slices.Collect(l.Follow(context.Background(), from)),
		} {
			if len(got)+len(want) > 0 && !reflect.DeepEqual(got, want) {
				t.Errorf("%s(%d) gave %v, want %v", name, from, seqs(got), seqs(want))
			}
		}
	}
	must(t, l.Err())
}

func TestRewindAndLastReachPastWhatWasShed(t *testing.T) {
	l := begin(t, Folder(t.TempDir()), "s", "first")
	grow(t, l)
	must(t, l.Append(event.Rewound{Turn: 2}))
	if parent := l.held[len(l.held)-1].Parent; parent != 4 {
		t.Errorf("the rewind follows entry %d", parent)
	}
	if start, seq := Last[event.SessionStarted](l); start.ID != "s" || seq != 1 {
		t.Errorf("got %+v at %d", start, seq)
	}
}

func TestALogThatCannotBeReadBackFails(t *testing.T) {
	f := Folder(t.TempDir())
	l := begin(t, f, "s")
	grow(t, l)
	must(t, os.Truncate(f.logPath("s"), pageSize/2))
	l.CatchUp(new(int64), func(event.Record) {})
	if err := l.Err(); err == nil || !strings.Contains(err.Error(), "has lost entry") {
		t.Errorf("got %v", err)
	}
}

func TestAReopenedLogIsReadBackFromTheSamePages(t *testing.T) {
	f := Folder(t.TempDir())
	l := begin(t, f, "s")
	grow(t, l)
	grow(t, l)
	must(t, l.Close())
	again, _, err := f.Open("s")
	must(t, err)
	defer again.Close()
	if len(l.pages) < 2 || !slices.Equal(again.pages, l.pages) {
		t.Errorf("written as %v, and read as %v", l.pages, again.pages)
	}
}

func TestAnOpenLogIsReadBackAfterItsFileHasMoved(t *testing.T) {
	f := Folder(t.TempDir())
	l := begin(t, f, "s")
	grow(t, l)
	must(t, os.Rename(f.Dir("s"), f.Dir("moved")))
	if n := len(slices.Collect(l.Since(0))); int64(n) != l.Seq() || l.Err() != nil {
		t.Errorf("%d of %d entries were read: %v", n, l.Seq(), l.Err())
	}
}
