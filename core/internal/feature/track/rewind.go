package track

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/snapshot"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/text/diff"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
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
}

// A Timeline is what a log says about rewinding.
type Timeline struct {
	Checkpoints []Checkpoint
	// Rewound says that the conversation has been taken back, which can be undone.
	Rewound     bool
	snapshots   []string
	lastRestore string
	lastRewind  int64 // the entry of the last rewind or restore
}

// Read folds a log into its timeline.
func Read(entries iter.Seq[event.Entry], s snapshot.Store) (t Timeline) {
	var marks event.Marks[[]int]
	var kept []int // the turns of the conversation
	current, restoring := new(Checkpoint), false
	for e := range entries {
		marks.Observe(e.Record, &kept)
		switch r := e.Record.(type) {
		case event.TurnStarted:
			if !r.Auto {
				t.Checkpoints = append(t.Checkpoints, Checkpoint{Turn: len(t.Checkpoints) + 1, Time: e.Time, snapshots: len(t.snapshots), seq: e.Seq})
				current, kept = &t.Checkpoints[len(t.Checkpoints)-1], append(slices.Clip(kept), len(t.Checkpoints))
			}
		case event.UserMessage:
			if current.Message == "" {
				current.Message = r.Text
			}
		case event.Rewound:
			t.Rewound, t.lastRewind = true, e.Seq
		case event.SnapshotStarted:
			t.snapshots, restoring = append(t.snapshots, r.ID), false
		case event.FilesRestored:
			t.snapshots, t.lastRestore, restoring = append(t.snapshots, r.Snapshot), r.Snapshot, true
			t.lastRewind = e.Seq
		case event.FilesChanged:
			if !restoring {
				current.Files = append(current.Files, paths(r.Changes)...)
			}
		}
	}
	intact := len(t.snapshots)
	for intact > 0 && s.Has(t.snapshots[intact-1]) {
		intact--
	}
	for i := range t.Checkpoints {
		c := &t.Checkpoints[i]
		slices.Sort(c.Files)
		c.Files, c.Restorable, c.Rewound = slices.Compact(c.Files), c.snapshots >= intact, !slices.Contains(kept, c.Turn)
	}
	return t
}

// CanUndo reports whether files have ever been restored.
func (t Timeline) CanUndo() bool { return t.lastRestore != "" }

// Undo takes the place of a turn, and names the moment before the last restore of
// files, or the last rewind of the conversation.
const Undo = -1

// Entry returns the number of the entry that a rewind to a turn, or [Undo], goes
// back to. No entry comes after that of a turn which does not exist.
func (t Timeline) Entry(turn int) int64 {
	switch {
	case turn == Undo && t.lastRewind > 0:
		return t.lastRewind
	case turn >= 1 && turn <= len(t.Checkpoints):
		return t.Checkpoints[turn-1].seq
	}
	return math.MaxInt64
}

// since returns the snapshots that lie between a turn's start and now.
func (t Timeline) since(turn int) ([]string, error) {
	switch {
	case turn == Undo && t.CanUndo():
		return []string{t.lastRestore}, nil
	case turn == Undo:
		return nil, errors.New("this session has no restore to undo")
	case turn < 1 || turn > len(t.Checkpoints):
		return nil, fmt.Errorf("there is no turn %d: this session has %d", turn, len(t.Checkpoints))
	}
	return t.snapshots[t.Checkpoints[turn-1].snapshots:], nil
}

func paths(changes []event.FileChange) (names []string) {
	for _, c := range changes {
		names = append(names, c.Path)
	}
	return names
}

// A Preview is what restoring files would do.
type Preview struct {
	// Changes lead from the present files to the earlier ones.
	Changes []event.FileChange
	// Conflicts are the paths among them that the user has changed since, or may have.
	Conflicts []string
	// Lost are files that stay as they are, because they are too large to copy,
	// hold a key or are hidden from commands.
	Lost    []string
	reasons []string // for each of Lost
}

// String lists the files for a person, and says what no restore covers.
func (p Preview) String() string {
	const most = 40
	verbs := map[event.ChangeKind]string{event.FileAdded: "bring back", event.FileDeleted: "remove", event.FileUpdated: "restore"}
	var lines []string
	for _, c := range p.Changes {
		line := fmt.Sprintf("%-10s  %s", verbs[c.Kind], c.Path)
		if _, conflict := slices.BinarySearch(p.Conflicts, c.Path); conflict {
			line += "  (may hold your own changes)"
		} else if len(lines) >= most {
			continue
		}
		lines = append(lines, line)
	}
	if len(lines) < len(p.Changes) {
		lines = append(lines, fmt.Sprintf("and %d more", len(p.Changes)-len(lines)))
	}
	for i, path := range p.Lost[:min(len(p.Lost), most)] {
		lines = append(lines, fmt.Sprintf("%-10s  %s  (%s)", "leave", path, p.reasons[i]))
	}
	if len(p.Lost) > 0 {
		lines = append(lines, fmt.Sprintf("Files that cannot be restored: %d.", len(p.Lost)))
	}
	if len(lines) == 0 {
		lines = []string{"No file would change."}
	}
	return strings.Join(append(lines, "What commands did to ignored files is not covered."), "\n")
}

func (t *Tracker) plan(turn int) ([]snapshot.Restoration, error) {
	ids, err := Read(t.Log.Since(0), t.Store).since(turn)
	if err != nil {
		return nil, err
	}
	plan, err := t.Store.Plan(ids, t.Tree.Mask)
	if err != nil {
		return nil, fmt.Errorf("the files cannot be restored, and are unchanged: %w", err)
	}
	return plan, nil
}

// Preview says what restoring the files from before a turn, or [Undo], would do.
func (t *Tracker) Preview(turn int) (p Preview, err error) {
	plan, err := t.plan(turn)
	for _, r := range plan {
		change := event.FileChange{Path: t.Tree.Workspace.Show(r.Path), Kind: r.Kind()}
		switch {
		case r.Lost != "":
			p.Lost, p.reasons = append(p.Lost, change.Path), append(p.reasons, r.Lost)
		case change.Kind != "":
			if !textfile.Binary(r.Present()) && !textfile.Binary(r.Content) {
				change.Diff, change.Added, change.Removed = diff.Unified(string(r.Present()), string(r.Content))
				change.Diff = t.Tree.Mask.Hide(change.Diff)
			}
			if p.Changes = append(p.Changes, change); r.Conflict {
				p.Conflicts = append(p.Conflicts, change.Path)
			}
		}
	}
	slices.Sort(p.Conflicts)
	return p, err
}

// A Rewind says what to take back to just before a turn.
type Rewind struct {
	// Turn is that of a [Checkpoint], or [Undo].
	Turn                int
	Conversation, Files bool
	// Overwrite and Keep settle the conflicts of a [Preview], by path. While one
	// is in neither, nothing changes.
	Overwrite, Keep []string
}

// Settles reports whether r says what to do about a conflict at path.
func (r Rewind) Settles(path string) bool {
	return slices.Contains(r.Keep, path) || slices.Contains(r.Overwrite, path)
}

// Rewind carries r out, and returns the files that it changed. No turn may be running.
func (t *Tracker) Rewind(ctx context.Context, r Rewind) (restored []string, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch timeline := Read(t.Log.Since(0), t.Store); {
	case r.Turn != Undo:
		if _, err := timeline.since(r.Turn); err != nil {
			return nil, err
		}
	case r.Conversation && !timeline.Rewound:
		return nil, errors.New("this conversation has no rewind to undo")
	}
	if r.Files {
		restored, err = t.restore(ctx, r)
	}
	switch {
	case r.Conversation && err == nil:
		t.append(event.Rewound{Turn: max(r.Turn, 0)})
	case len(restored) > 0:
		const most = 20
		t.append(event.Notice{Rule: "files_restored", Text: prompts.Text("files_restored", strings.Join(restored[:min(len(restored), most)], ", "))})
	}
	return restored, cmp.Or(err, t.Log.Checkpoint())
}

func (t *Tracker) restore(ctx context.Context, r Rewind) ([]string, error) {
	all, err := t.plan(r.Turn)
	var plan []snapshot.Restoration
	for _, step := range all {
		switch name := t.Tree.Workspace.Show(step.Path); {
		case step.Lost != "" || slices.Contains(r.Keep, name):
		case step.Conflict && !r.Settles(name):
			return nil, fmt.Errorf("%s may hold your own changes, so no file was restored: say whether to overwrite it", name)
		default:
			plan = append(plan, step)
		}
	}
	if len(plan) == 0 {
		return nil, err
	}
	t.catchUp()
	id, by := t.newID(), cause{class: event.Mutation}
	made, err := t.tree.Restore(ctx, plan, t.Store.Create(id), func() error {
		return t.Log.Append(event.FilesRestored{Turn: max(r.Turn, 0), Snapshot: id})
	})
	if len(made) == 0 {
		return nil, err
	}
	changed := t.describe(by, made)
	t.append(changed)
	t.prune()
	return paths(changed.Changes), err
}
