package changes

import (
	"slices"
	"strings"
	"time"

	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
)

// A trail is what some snapshots say of one path.
type trail struct {
	first    step
	snapshot string // the one that has the first step
	steps    []step
	// mayBeOthers says that the user, or another session, may have had a hand in it.
	mayBeOthers bool
	// ignored and output say that every step is so.
	ignored, output bool
}

// knows reports whether a state is one that the path started with or a step left.
// Any other is somebody else's work.
func (t *trail) knows(is func(state) bool) bool {
	return is(t.first.Before) || slices.ContainsFunc(t.steps, func(s step) bool { return is(s.After) })
}

// trails follows each path through snapshots, which are given oldest first. If one
// is missing or damaged it returns what the others say, and [errMissing].
func (s Store) trails(ids []string) (trails map[string]*trail, err error) {
	trails = map[string]*trail{}
	var moved []step
	restorable := map[digest]bool{{}: true} // what the agent wrote, or a restore brings back
	for _, id := range ids {
		list, listErr := readList(s.dir(id))
		if listErr != nil {
			err = listErr
		}
		for _, next := range list.steps {
			t := trails[string(next.Path)]
			if t == nil {
				t = &trail{first: next, snapshot: id, ignored: true, output: true}
				trails[string(next.Path)] = t
			}
			t.mayBeOthers = t.mayBeOthers || next.Unsure || !t.knows(func(s state) bool { return s == next.Before })
			t.ignored, t.output = t.ignored && next.Ignored, t.output && next.Output
			t.steps = append(t.steps, next)

			restorable[next.Before.Sum] = restorable[next.Before.Sum] || next.Saved
			restorable[next.After.Sum] = restorable[next.After.Sum] || !next.Moved
			if next.Moved {
				moved = append(moved, next)
			}
		}
	}
	// What came from a path that cannot be restored may be the only copy.
	for _, m := range moved {
		if !restorable[m.After.Sum] {
			trails[string(m.Path)].mayBeOthers = true
		}
	}
	return trails, err
}

// markOthersWork marks the trails in which a command is credited with a change
// that another session recorded at the same time.
func (s Store) markOthersWork(trails map[string]*trail, own []string) {
	start := time.Now().UnixMilli()
	for _, t := range trails {
		start = min(start, t.first.From)
	}
	for _, other := range s.snapshots() {
		isOwn := slices.ContainsFunc(own, func(id string) bool { return strings.HasPrefix(id, other.session+"/") })
		if file, _ := lstat(join(other.dir, listName)); isOwn || time.Unix(0, file.mtime).Add(fspath.CoarsestTick).UnixMilli() < start {
			continue
		}
		list, _ := readList(other.dir)
		for _, theirs := range list.steps {
			overlaps := func(ours step) bool {
				return !ours.Direct && ours.To > 0 && ours.From <= theirs.To && theirs.From <= ours.To
			}
			if t := trails[string(theirs.Path)]; t != nil && slices.ContainsFunc(t.steps, overlaps) {
				t.mayBeOthers = true
			}
		}
	}
}
