package changes

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
)

// A restoration would put one path back.
type restoration struct {
	path string
	// name is how the user is asked about it. All the files of a .git folder share one.
	name string
	now  revision
	want state
	// present is what the path holds, and content what it would hold.
	present, content []byte
	// joined says that the path has since become a name of another file, which a
	// write in place would change too.
	joined bool

	ignored, repository bool
	// conflict says that it would discard what may be somebody else's work.
	conflict bool
	// optional marks such a conflict over what is probably a build's output. It is
	// left as it is unless the user says otherwise.
	optional bool
	// lost, if set, says why it cannot be made.
	lost string
}

func (r *restoration) kind() event.ChangeKind { return kindOf(r.now.state(), r.want) }

// A plan is what would undo some snapshots.
type plan struct {
	restorations []*restoration // in order of path
	// objects are the folders of Git objects to fill from their mirrors.
	objects []string
	// kept has the files that hold what the user saved between two calls, by path.
	kept map[string][]string
}

// plan works out how to go back to before a turn, [Undo] or [Redo]. It changes
// nothing. The caller holds t.mu.
func (t *Tracker) plan(ctx context.Context, turn int) (p plan, err error) {
	timeline := t.timeline()
	ids, err := timeline.since(turn)
	if err != nil {
		return p, err
	}
	trails, err := t.Store.trails(ids)
	if err != nil || slices.ContainsFunc(ids, func(id string) bool { return !t.Store.has(id) }) {
		return p, fmt.Errorf("the files cannot be restored, and are unchanged: %w", errMissing)
	}
	t.Store.markOthersWork(trails, timeline.snapshots)
	reader := t.Store.reader()
	defer reader.close()

	p.kept = map[string][]string{}
	byPath := map[string]*restoration{}
	names := spellingsOf(maps.Keys(trails))
	for path, trail := range trails {
		if r := t.planPath(path, trail, reader, names); r != nil {
			byPath[path] = r
		}
		for _, s := range trail.steps {
			if s.Kept != "" {
				p.kept[path] = append(p.kept[path], string(s.Kept))
			}
		}
	}
	for path := range timeline.unrecorded(ids, trails, t.Workspace) {
		byPath[path] = &restoration{path: path, name: t.Workspace.Show(path), lost: "the record of its change is missing"}
	}
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		p.restorations = append(p.restorations, byPath[path])
	}
	t.planRepositories(ctx, &p, trails, turn < 0)
	return p, nil
}

// planPath returns nil if there is nothing to do at path.
func (t *Tracker) planPath(path string, trail *trail, reader *reader, names spellings) *restoration {
	first := trail.first
	now, present := names.look(path)
	if now.is(first.Before) {
		return nil
	}
	r := &restoration{
		path: path, name: t.Workspace.Show(path), now: now, present: present, want: first.Before,
		joined: now.linked && now.inode != first.Inode, ignored: trail.ignored, repository: first.Repository,
	}
	r.conflict = r.kind() != "" && (trail.mayBeOthers || !trail.knows(now.is))
	switch {
	case r.want.hasContent() && r.want.Sum == now.sum: // only the mode differs
		r.content = present
	case now.state().hasContent() && present == nil:
		r.lost = "what it holds now cannot be saved first: " + now.backup.missing()
	case t.Mask.Finds(present):
		r.lost = "what it holds now cannot be saved first: " + holdsKey.missing()
	case r.want.hasContent() || first.Missing != "":
		var err error
		if r.content, err = trail.content(reader); err != nil {
			r.lost = err.Error()
		}
	}
	if !r.ignored {
		return r
	}
	isNew := !first.Before.exists()
	if isNew && r.lost != "" {
		return nil // a large build product
	}
	r.conflict = r.conflict && now.state().exists()
	r.optional = r.conflict && (isNew || trail.output)
	return r
}
