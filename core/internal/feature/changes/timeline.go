package changes

import (
	"errors"
	"fmt"
	"iter"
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
	t := Timeline{logged: map[string][]event.FileChange{}, reversible: map[int][]string{}}
	var marks event.Marks[[]int]
	var kept []int // the turns of the conversation
	current, snapshot, restoring := new(Checkpoint), "", false
	for e := range entries {
		marks.Observe(e.Record, &kept)
		if title, opens := event.TurnTitle(e.Record); opens && !current.named {
			current.Message = title
			current.named = true
		}
		switch r := e.Record.(type) {
		case event.TurnStarted:
			if !r.Auto {
				t.Checkpoints = append(t.Checkpoints, Checkpoint{Turn: len(t.Checkpoints) + 1, Time: e.Time, snapshots: len(t.snapshots), seq: e.Seq})
				current, snapshot = &t.Checkpoints[len(t.Checkpoints)-1], ""
				kept = append(slices.Clip(kept), len(t.Checkpoints))
			}
		case event.Rewound:
			t.rewound(r)
			t.lastRewind = e.Seq
		case event.SnapshotStarted:
			snapshot, restoring = r.ID, false
			t.snapshots = append(t.snapshots, snapshot)
		case event.FilesRestored:
			snapshot, restoring = r.Snapshot, true
			t.restored(r)
			t.lastRewind = e.Seq
		case event.FilesChanged:
			t.logged[snapshot] = append(t.logged[snapshot], r.Changes...)
			if !restoring {
				current.Files = append(current.Files, paths(r.Changes)...)
			}
		}
	}
	intact := len(t.snapshots)
	for intact > 0 && s.has(t.snapshots[intact-1]) {
		intact--
	}
	for i := range t.Checkpoints {
		c := &t.Checkpoints[i]
		slices.Sort(c.Files)
		c.Files = slices.Compact(c.Files)
		c.Restorable = c.snapshots >= intact
		c.Rewound = !slices.Contains(kept, c.Turn)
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
	t.reversible[reversedBy] = append(t.reversible[reversedBy], r.Snapshot)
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

func paths(changes []event.FileChange) (names []string) {
	for _, c := range changes {
		names = append(names, c.Path)
	}
	return names
}
