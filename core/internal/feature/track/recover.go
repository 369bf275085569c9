package track

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/gate"
)

// Recover records what the calls of the session's last process changed, if that
// was killed or ran out of disk. A call whose changes cannot be found counts as
// a change to code, so that the gate still asks for a check, and an edit as one
// to each file that it names.
func (t *Tracker) Recover(ctx context.Context) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.catchUp()
	changes, err := t.tree.Recover(ctx)
	t.record(ctx, cause{class: event.Mutation, unsure: err == nil}, changes, err)
	watched := t.tree.Exposed()
	t.tree.Expose(false)

	var dirs []string
	var edits []event.FileChange
	for _, effect := range t.lost.effects {
		if effect.Class == event.Mutation && len(effect.Writes) == 0 && !watched {
			dirs = append(dirs, cmp.Or(effect.Dir, string(t.Tree.Workspace)))
		}
		for _, path := range effect.Writes {
			name := t.Tree.Workspace.Show(path)
			if !watched {
				edits = append(edits, event.FileChange{Path: name, Kind: event.FileUpdated})
			}
			if !gate.IsProse(name) && !t.tree.Ignores(ctx, path) {
				dirs = append(dirs, filepath.Dir(path))
			}
		}
	}
	if len(dirs)+len(edits) > 0 {
		t.append(event.FilesChanged{Changes: edits, Code: len(dirs) > 0, Checks: t.checks(ctx, dirs, nil)})
	}
}

// lostCalls folds the effects of the calls that the last process left with no result.
type lostCalls struct {
	effects []event.Effect
	running map[string]event.Effect
	ended   bool
}

func (l *lostCalls) Observe(r event.Record) {
	switch r := r.(type) {
	case event.SessionEnded:
		if l.ended {
			l.effects = nil
		}
		l.ended = true
	case event.CallAdmitted:
		if l.ended || l.running == nil {
			*l = lostCalls{running: map[string]event.Effect{}}
		}
		l.running[r.CallID] = r.Effect
	case event.CallFinished:
		if effect, ok := l.running[r.CallID]; ok && r.Result.Code == event.CodeLost {
			l.effects = append(l.effects, effect)
		}
		delete(l.running, r.CallID)
	}
}
