package store

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func turn(message string) []event.Record {
	return []event.Record{event.TurnStarted{}, event.UserMessage{Text: message}, event.TurnEnded{Outcome: event.Completed}}
}

// begin returns the open log of a new session with a turn for each message.
func begin(t testing.TB, f Folder, id string, messages ...string) *Log {
	t.Helper()
	l, err := f.Create(id)
	must(t, err)
	t.Cleanup(func() { _ = l.Close() })
	must(t, l.Append(event.SessionStarted{Format: event.FormatVersion, ID: id}))
	for _, message := range messages {
		must(t, l.Append(turn(message)...))
	}
	return l
}

// plant makes a session "s" whose log is exactly content.
func plant(t testing.TB, content string) Folder {
	t.Helper()
	f := Folder(t.TempDir())
	must(t, os.Mkdir(f.Dir("s"), 0o700))
	must(t, os.WriteFile(f.logPath("s"), []byte(content), 0o600))
	return f
}

// contents returns the log of the session "s".
func contents(t testing.TB, f Folder) string {
	t.Helper()
	data, err := os.ReadFile(f.logPath("s"))
	must(t, err)
	return string(data)
}

func read(f Folder) (entries []event.Entry, err error) {
	err = f.Read("s", func(all iter.Seq[event.Entry]) { entries = slices.Collect(all) })
	return entries, err
}

func note(seq int) string {
	return fmt.Sprintf(`{"seq":%d,"parent":%d,"time":"2026-01-02T03:04:05Z","type":"note","data":{"text":"n"}}`, seq, seq-1)
}

func seqs(entries []event.Entry) (all []int64) {
	for _, e := range entries {
		all = append(all, e.Seq)
	}
	return all
}

func listed(t *testing.T, f Folder) (ids []string) {
	t.Helper()
	list, err := f.List()
	must(t, err)
	for _, s := range list {
		ids = append(ids, s.ID)
	}
	return ids
}

func TestReplayEqualsWhatWasDelivered(t *testing.T) {
	f := Folder(t.TempDir())
	l := begin(t, f, "s")
	l.Hide([]string{"sk-secret-12345"})
	must(t, l.Append(turn("a\x00b \xff <&> \u2028 sk-secret-12345 "+strings.Repeat("long ", 100_000))...))
	must(t, l.Append(turn("later")...))
	saved, err := read(f)
	must(t, err)
	if !reflect.DeepEqual(saved, slices.Collect(l.Since(0))) || strings.Contains(contents(t, f), "sk-secret") {
		t.Errorf("read %.500v\nwant %.500v, with no key", saved, slices.Collect(l.Since(0)))
	}
}

func TestDamageCostsOnlyTheDamagedRecords(t *testing.T) {
	nuls := strings.Repeat("\x00", 4096)
	for name, c := range map[string]struct {
		log     string
		want    []int64
		damaged int
	}{
		"torn end":               {note(1) + "\n" + note(2)[:30], []int64{1}, 1},
		"only the newline lost":  {note(1) + "\n" + note(2), []int64{1, 2}, 0},
		"NULs at the end":        {note(1) + "\n" + nuls, []int64{1}, 1},
		"NULs before a record":   {note(1) + "\n" + nuls + note(5) + "\n", []int64{1, 5}, 1},
		"NULs after half of one": {note(1) + "\n" + note(2)[:30] + nuls + note(5) + "\n", []int64{1, 5}, 1},
		"NULs for a newline":     {note(1) + nuls + note(5) + "\n", []int64{1, 5}, 1},
		"garbage":                {"junk\n" + note(2) + "\n{}\n[1]\n" + note(3) + "\n", []int64{2, 3}, 3},
		"a repeated line":        {note(1) + "\n" + note(1) + "\n" + note(2) + "\n", []int64{1, 2}, 1},
		"CRLF and a blank line":  {note(1) + "\r\n\r\n" + note(2) + "\r\n", []int64{1, 2}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			f := plant(t, c.log)
			l, damaged, err := f.Open("s")
			must(t, err)
			if got := seqs(slices.Collect(l.Since(0))); !slices.Equal(got, c.want) || damaged != c.damaged {
				t.Errorf("got %v with %d damaged, want %v with %d", got, damaged, c.want, c.damaged)
			}
			must(t, l.Append(event.Note{Text: "next"}))
			must(t, l.Close())
			again, err := read(f)
			must(t, err)
			if len(again) != len(c.want)+1 || !strings.HasPrefix(contents(t, f), c.log) {
				t.Errorf("after one more record: %v in %q", seqs(again), contents(t, f))
			}
		})
	}
}

func TestUnreadableLogIsRefusedUntouched(t *testing.T) {
	for log, want := range map[string]string{
		`{"seq":1,"type":"session_started","data":{"format":2}}` + "\n" + note(2)[:20]: "format 2",
		`{"seq":"one","type":"header","data":{"format":7,"id":[]}}` + "\n{\"x\":":      "format 7",
		note(1) + "\n" + `{"seq":2,"type":"hologram","data":{}}`:                       `"hologram"; it needs a newer vtcode`,
		"junk": "no readable record",
		"":     "no readable record",
	} {
		f := plant(t, log)
		_, _, openErr := f.Open("s")
		_, forkErr := f.Fork("s")
		for _, err := range []error{openErr, forkErr} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q: got %v, want %q", log, err, want)
			}
		}
		if contents(t, f) != log {
			t.Errorf("%q became %q", log, contents(t, f))
		}
		must(t, f.Free("s"))
	}
}

func TestOpenSessionIsNeitherOpenedNorDeleted(t *testing.T) {
	f := Folder(t.TempDir())
	l := begin(t, f, "s", "hello")
	if _, _, err := f.Open("s"); !errors.Is(err, ErrInUse) {
		t.Errorf("opening: %v", err)
	}
	if err := f.Delete("s"); !errors.Is(err, ErrInUse) {
		t.Errorf("deleting: %v", err)
	}
	must(t, l.Close())
	must(t, f.Delete("s"))
	if left, _ := f.ids(); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}

func TestFailedWriteStopsTheFileButNotTheFeed(t *testing.T) {
	f := Folder(t.TempDir())
	l := begin(t, f, "s")
	before, working := contents(t, f), l.file
	var err error
	l.file, err = os.Open(f.logPath("s")) // every write fails
	must(t, err)
	first := l.Append(turn("lost")...)
	must(t, l.file.Close())
	l.file = working

	if later := l.Append(event.Note{}); first == nil || !errors.Is(later, first) || !errors.Is(l.Close(), first) {
		t.Errorf("got %v, then %v", first, later)
	}
	if contents(t, f) != before || len(slices.Collect(l.Since(0))) != 5 || l.Saved() {
		t.Errorf("%d delivered, saved %v, and the file has %q", len(slices.Collect(l.Since(0))), l.Saved(), contents(t, f))
	}
}

func TestNewFoldersAreSyncedByTheFirstCheckpoint(t *testing.T) {
	root := t.TempDir()
	f := Folder(filepath.Join(root, "sessions"))
	l, err := f.Create("s")
	must(t, err)
	defer l.Close()
	if want := []string{f.Dir("s"), string(f), root}; !slices.Equal(l.unsynced, want) {
		t.Errorf("due: %v, want %v", l.unsynced, want)
	}
	must(t, errors.Join(l.Append(event.Note{}), l.Checkpoint()))
	if len(l.unsynced) > 0 {
		t.Errorf("still due: %v", l.unsynced)
	}
}

func TestRewoundPointsBeforeItsTurn(t *testing.T) {
	l := Memory()
	must(t, l.Append(slices.Concat([]event.Record{event.SessionStarted{}}, turn("1"), []event.Record{event.TurnStarted{Auto: true}}, turn("2"))...))
	for _, c := range []struct{ turn, parent int }{{2, 5}, {1, 1}, {9, 10}} {
		must(t, l.Append(event.Rewound{Turn: c.turn}))
		if e := l.held[len(l.held)-1]; e.Parent != int64(c.parent) {
			t.Errorf("turn %d: the parent is %d, want %d", c.turn, e.Parent, c.parent)
		}
	}
}

func TestFindTakesAUniquePrefix(t *testing.T) {
	f := Folder(filepath.Join(t.TempDir(), "sessions"))
	begin(t, Folder(filepath.Dir(string(f))), "outside")
	for _, id := range []string{"ab", "abc", "b1"} {
		begin(t, f, id)
	}
	for prefix, want := range map[string]string{"ab": "ab", "b": "b1", "a": "2 sessions", "z": "no session", "": "no session", "../outside": "no session"} {
		if id, err := f.Find(prefix); id != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q: got %q, %v; want %s", prefix, id, err, want)
		}
	}
}

func TestListGoesByWhatWasLastSaid(t *testing.T) {
	f := Folder(t.TempDir())
	must(t, begin(t, f, "b", "older").Close())
	begin(t, f, "a", "newer") // stays open, as if killed
	begin(t, f, "silent")
	l, _, err := f.Open("b")
	must(t, err)
	must(t, errors.Join(l.Append(event.Note{}, event.TurnEnded{}, event.SessionEnded{}), l.Checkpoint()))
	if got := listed(t, f); !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("after only opening: %v", got)
	}
	must(t, errors.Join(l.Append(turn("again")...), l.Close()))
	if got := listed(t, f); !slices.Equal(got, []string{"b", "a"}) {
		t.Errorf("after a message: %v", got)
	}
}

func TestListReadsALogOnlyIfItsSummaryIsLost(t *testing.T) {
	f := Folder(t.TempDir())
	for _, id := range []string{"cached", "torn"} {
		must(t, begin(t, f, id, "  fix\nthe "+strings.Repeat("é", 100), "second").Close())
	}
	must(t, os.WriteFile(f.logPath("cached"), []byte("junk"), 0o600))
	must(t, os.WriteFile(filepath.Join(f.Dir("torn"), summaryName), []byte(`{"id":"to`), 0o600))
	list, err := f.List()
	must(t, err)
	title := "fix the " + strings.Repeat("é", maxTitle-9) + "…"
	if len(list) != 2 || slices.ContainsFunc(list, func(s Summary) bool { return s.Title != title || s.Turns != 2 }) {
		t.Errorf("got %+v", list)
	}
}

func TestForkCopiesAnOpenSessionAndLeavesItAlone(t *testing.T) {
	f := Folder(t.TempDir())
	source := begin(t, f, "s", "<one>", "two")
	_, err := source.file.WriteString(note(99)[:20]) // a write that is under way
	must(t, err)
	before := contents(t, f)
	child, err := f.Fork("s")
	must(t, err)
	grandchild, err := f.Fork(child)
	must(t, err)

	l, damaged, err := f.Open(grandchild)
	must(t, err)
	defer l.Close()
	start, _ := Last[event.SessionStarted](l)
	if damaged > 0 || start.ID != grandchild || !slices.Equal(start.ForkOf, []string{"s", child}) || !reflect.DeepEqual(slices.Collect(l.Since(1)), slices.Collect(source.Since(1))) {
		t.Errorf("%d damaged in %+v", damaged, slices.Collect(l.Since(0)))
	}
	if got := listed(t, f); contents(t, f) != before || !slices.Equal(got, []string{"s", child, grandchild}) {
		t.Errorf("the list is %v, and the source %q", got, contents(t, f))
	}
}

func TestLaggingReaderMissesNoStoredRecord(t *testing.T) {
	l := Memory()
	l.Publish(event.Delta{Text: "obsolete"})
	must(t, l.Append(event.Reply{}))
	l.Publish(event.Delta{Text: "current"})
	must(t, errors.Join(l.Append(event.Note{}), l.Close()))
	var got []event.Record
	for e := range l.Follow(t.Context(), 0) {
		got = append(got, e.Record)
	}
	if want := []event.Record{event.Reply{}, event.Delta{Text: "current"}, event.Note{}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if err := l.Append(event.Note{}); !errors.Is(err, ErrClosed) {
		t.Errorf("appending after the end: %v", err)
	}
}

func FuzzReplay(f *testing.F) {
	f.Add([]byte(note(1) + "\n" + note(2)[:30] + "\x00\x00" + note(3)))
	f.Fuzz(func(t *testing.T, log []byte) {
		count := func(log string) (n int, last int64, err error) {
			var r replay
			err = r.read(strings.NewReader(log), func(event.Entry) bool { n++; return true })
			return n, r.last, err
		}
		before, last, err := count(string(log))
		if err != nil || last > 1e9 {
			return
		}
		// Whatever the damage, a record on a fresh line is read.
		if after, _, err := count(string(log) + "\n" + note(int(last)+1)); err != nil || after != before+1 {
			t.Errorf("%d entries became %d: %v", before, after, err)
		}
	})
}

func BenchmarkList5000(b *testing.B) {
	f := Folder(b.TempDir())
	for range 5000 {
		l := begin(b, f, NewID(), "fix the failing test")
		l.syncing.Stop()
		l.syncing = nil
		must(b, l.Close())
	}
	for b.Loop() {
		if list, err := f.List(); err != nil || len(list) != 5000 {
			b.Fatal(len(list), err)
		}
	}
}

func TestARunOfNULsIsNeverHeldWhole(t *testing.T) {
	f := plant(t, note(1)+"\n")
	must(t, os.Truncate(f.logPath("s"), 64<<20))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	l, damaged, err := f.Open("s")
	must(t, err)
	runtime.ReadMemStats(&after)
	must(t, l.Close())
	if taken := after.TotalAlloc - before.TotalAlloc; damaged != 1 || l.Seq() != 1 || taken > 8<<20 {
		t.Errorf("%d lines damaged, %d entries, %d bytes taken", damaged, l.Seq(), taken)
	}
}
