package changes

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"path"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/tool"
)

// A Checkpoint is the moment just before one of the user's turns.
type Checkpoint struct {
	// Turn counts the user's turns from 1, as [event.Rewound] does.
	Turn    int       `json:"turn"`
	Message string    `json:"message"`
	Time    time.Time `json:"time"`
	// Files are those that the turn changed, sorted.
	Files []string `json:"files"`
	// Restorable says that every snapshot since then is still there.
	Restorable bool `json:"restorable"`
	// Rewound says that the conversation no longer has the turn.
	Rewound bool `json:"rewound"`

	snapshots int // how many came before it
	seq       int64
	named     bool
}

// Undo and Redo take the place of a turn. Undo names the moment before the last
// restore that still stands, and Redo the moment before the last Undo that does.
const (
	Undo = -1
	Redo = -2
)

// A Timeline is what a log says about rewinding.
type Timeline struct {
	Checkpoints []Checkpoint
	snapshots   []string
	// logged has the changes that the log lists for each snapshot.
	logged map[string][]event.FileChange
	// reversible has the snapshots that Undo and Redo would each restore, the next last.
	reversible map[int][]string
	// conversation is Undo or Redo, whichever would reverse its last rewind, or 0.
	conversation int
	lastRewind   int64 // the entry of the last rewind or restore
}

// Read folds a log into its timeline.
func Read(entries iter.Seq[event.Entry], s Store) Timeline {
	var fold timelineFold
	for e := range entries {
		fold.observe(e)
	}
	return fold.timeline(s)
}

// Timeline returns the session's own, without reading its log again.
func (t *Tracker) Timeline() Timeline {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.timeline()
}

// timeline is [Tracker.Timeline] for a caller that holds t.mu.
func (t *Tracker) timeline() Timeline {
	t.catchUp()
	return t.fold.timeline(t.Store)
}

// A timelineFold is a timeline in the making. It only appends to the lists that it has handed out.
type timelineFold struct {
	Timeline
	marks event.Marks[[]int]
	kept  []int // the turns of the conversation
	// snapshot is the one that changes now belong to, and restoring says that a restore made it.
	snapshot  string
	restoring bool
}

func (f *timelineFold) observe(e event.Entry) {
	if f.logged == nil {
		f.logged, f.reversible = map[string][]event.FileChange{}, map[int][]string{}
	}
	f.marks.Observe(e.Record, &f.kept)
	if title, opens := event.TurnTitle(e.Record); opens && !f.current().named {
		current := f.current()
		current.Message, current.named = title, true
	}
	switch r := e.Record.(type) {
	case event.TurnStarted:
		if !r.Auto {
			f.Checkpoints = append(f.Checkpoints, Checkpoint{Turn: len(f.Checkpoints) + 1, Time: e.Time, snapshots: len(f.snapshots), seq: e.Seq})
			f.snapshot = ""
			f.kept = append(slices.Clip(f.kept), len(f.Checkpoints))
		}
	case event.Rewound:
		f.rewound(r)
		f.lastRewind = e.Seq
	case event.SnapshotStarted:
		f.snapshot, f.restoring = r.ID, false
		f.snapshots = append(f.snapshots, r.ID)
	case event.FilesRestored:
		f.snapshot, f.restoring = r.Snapshot, true
		f.restored(r)
		f.lastRewind = e.Seq
	case event.FilesChanged:
		current := f.current()
		for _, c := range r.Changes {
			f.logged[f.snapshot] = append(f.logged[f.snapshot], event.FileChange{Path: c.Path, Kind: c.Kind})
			if !f.restoring {
				current.Files = append(current.Files, c.Path)
			}
		}
	}
}

// current returns the latest turn, or a spare one before the first.
func (f *timelineFold) current() *Checkpoint {
	if len(f.Checkpoints) == 0 {
		return &Checkpoint{}
	}
	return &f.Checkpoints[len(f.Checkpoints)-1]
}

func (f *timelineFold) timeline(s Store) Timeline {
	t := f.Timeline
	t.Checkpoints, t.logged, t.reversible = slices.Clone(t.Checkpoints), maps.Clone(t.logged), maps.Clone(t.reversible)
	intact := len(t.snapshots)
	for intact > 0 && s.has(t.snapshots[intact-1]) {
		intact--
	}
	for i := range t.Checkpoints {
		c := &t.Checkpoints[i]
		c.Files = slices.Compact(slices.Sorted(slices.Values(c.Files)))
		c.Restorable = c.snapshots >= intact
		_, kept := slices.BinarySearch(f.kept, c.Turn)
		c.Rewound = !kept
	}
	return t
}

func (t *Timeline) rewound(r event.Rewound) {
	if r.Turn == 0 && t.conversation == Undo {
		t.conversation = Redo
	} else {
		t.conversation = Undo
	}
}

func (t *Timeline) restored(r event.FilesRestored) {
	t.snapshots = append(t.snapshots, r.Snapshot)
	pop := func(way int) { t.reversible[way] = t.reversible[way][:max(len(t.reversible[way])-1, 0)] }
	reversedBy := Undo
	switch {
	case r.Undo:
		pop(Undo)
		reversedBy = Redo
	case r.Redo:
		pop(Redo)
	}
	t.reversible[reversedBy] = append(slices.Clip(t.reversible[reversedBy]), r.Snapshot)
}

// ReversesFiles reports whether [Undo] or [Redo] has a restore to reverse.
func (t Timeline) ReversesFiles(way int) bool { return len(t.reversible[way]) > 0 }

// ReversesConversation reports whether [Undo] or [Redo] has a rewind of the conversation to reverse.
func (t Timeline) ReversesConversation(way int) bool { return t.conversation == way }

// Entry returns the number of the entry that a rewind to a turn, [Undo] or [Redo]
// goes back to. No entry comes after that of a turn which does not exist.
func (t Timeline) Entry(turn int) int64 {
	switch {
	case turn < 0 && t.lastRewind > 0:
		return t.lastRewind
	case turn >= 1 && turn <= len(t.Checkpoints):
		return t.Checkpoints[turn-1].seq
	}
	return math.MaxInt64
}

// since returns the snapshots that lie between a turn's start and now.
func (t Timeline) since(turn int) ([]string, error) {
	switch reversible := t.reversible[turn]; {
	case len(reversible) > 0:
		return reversible[len(reversible)-1:], nil
	case turn == Undo:
		return nil, errors.New("this session has no restore to undo")
	case turn == Redo:
		return nil, errors.New("this session has no undo to reverse")
	case turn < 1 || turn > len(t.Checkpoints):
		return nil, fmt.Errorf("there is no turn %d: this session has %d", turn, len(t.Checkpoints))
	}
	return t.snapshots[t.Checkpoints[turn-1].snapshots:], nil
}

// unrecorded returns the first change that the log has for each absolute path whose
// trail lacks it, as when a list was removed or cut short.
func (t Timeline) unrecorded(ids []string, trails map[string]*trail, ws tool.Workspace) map[string]event.ChangeKind {
	kinds := map[string]event.ChangeKind{}
	for i, id := range ids {
		for _, c := range t.logged[id] {
			// The log does not spell these as they are on the disk.
			if path.Base(c.Path) == ".git" || strings.ContainsRune(c.Path, utf8.RuneError) || strings.Contains(c.Path, secret.Marker) {
				continue
			}
			absolute := ws.Abs(c.Path)
			if trail := trails[absolute]; kinds[absolute] == "" && (trail == nil || !slices.Contains(ids[:i+1], trail.snapshot)) {
				kinds[absolute] = c.Kind
			}
		}
	}
	return kinds
}
