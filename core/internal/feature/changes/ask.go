package changes

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/policy"
)

// Check is the [runloop.Check] that has the user asked before a command plainly
// deletes something of which there is no copy.
func (t *Tracker) Check(ctx context.Context, at policy.Point, v policy.Verdict) policy.Verdict {
	call, ok := at.(policy.BeforeCall)
	if !ok || t.Unattended || v.Action > policy.Ask || call.Effect.Class == event.Inspection || !t.undoes() {
		return v
	}
	deletions := deletionsOf(call.Effect.Command, cmp.Or(call.Effect.Dir, string(t.Workspace)))
	if len(deletions) == 0 {
		return v
	}
	t.awaitFirstScan(ctx)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.recordPending(ctx)
	lost := t.tree.lostBy(ctx, deletions)
	if len(lost) == 0 {
		return v
	}
	reason := "it would delete what /rewind cannot bring back: " + nameSome(lost)
	if v.Action == policy.Ask {
		reason = v.Reason + "; " + reason
	}
	v.Action, v.Reason, v.Grants = policy.Ask, reason, nil
	return v
}

// lostBy names what deletions would take that has no backup, and that the session did not make.
func (t *tree) lostBy(ctx context.Context, deletions []deletion) (lost []string) {
	add := func(path string, e *entry) {
		if e.backup.isMissing() && e.class != skipped && !e.madeByCommand {
			lost = append(lost, fmt.Sprintf("%s (%s)", t.Workspace.Show(path), e.backup.missing()))
		}
	}
	var unknown []string
	for _, d := range deletions {
		top := t.find(d.path)
		if top == nil {
			unknown = append(unknown, d.path)
			continue
		}
		consider := func(path string, e *entry) {
			if e.backup.isMissing() && t.deletes(ctx, d, path, e) {
				add(path, e)
			}
		}
		consider(d.path, top)
		top.each(d.path, func(dir string, e *entry) { consider(join(dir, e.name), e) })
	}
	for _, f := range t.findUnentered(ctx, unknown) {
		add(f.path, f.entry)
	}
	slices.Sort(lost)
	return slices.Compact(lost)
}

// deletes reports whether d takes e, which is at or below its path.
func (t *tree) deletes(ctx context.Context, d deletion, path string, e *entry) bool {
	switch {
	case !d.clean:
		return true
	case e.class.isInGitFolder() || t.repoOf(path).tracks(ctx, path):
		return false
	case e.class == ignored || e.class == ignoredBySession:
		return d.ignored
	}
	return d.untracked
}
