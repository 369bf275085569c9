package track

import (
	"context"

	"github.com/vtcode-go/vtcode/core/event"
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

	if watched {
		return
	}
	var lost event.FilesChanged
	for _, effect := range t.lost.effects {
		lost.Unknown = lost.Unknown || effect.Class == event.Mutation && len(effect.Writes) == 0
		for _, path := range effect.Writes {
			lost.Changes = append(lost.Changes, event.FileChange{Path: t.Tree.Workspace.Show(path), Kind: event.FileUpdated})
			lost.Unknown = true
		}
	}
	if lost.Unknown {
		t.append(lost)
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
