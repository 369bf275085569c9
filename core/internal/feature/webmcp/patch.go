package webmcp

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/tools/edit"
)

const (
	maxChanges = 64
	// maxKept is how many proposals are remembered, and how many applied changes.
	maxKept = 64
)

// A change is the whole new text of one file.
type change struct {
	Path string `json:"path"`
	// BaseDigest is empty for a file that must not exist yet.
	BaseDigest string `json:"base_digest"`
	// Content is a pointer so that leaving it out cannot empty a file.
	Content *string `json:"content"`
}

// An undo is a file as it was before an apply, and the digest that it got.
type undo struct {
	before file
	after  string
}

// patches holds what pages can name by an ID, which only its maker is told.
type patches struct {
	// writing lets one apply or revert run at a time.
	writing   sync.Mutex
	proposals recent[[]change]
	applied   recent[[]undo]
}

// recent keeps the last maxKept values that it was given.
type recent[T any] struct {
	mu     sync.Mutex
	ids    []string
	values []T
}

func (r *recent[T]) add(prefix string, value T) (id string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	id, old := prefix+rand.Text(), max(len(r.ids)-maxKept+1, 0)
	r.ids, r.values = append(slices.Delete(r.ids, 0, old), id), append(slices.Delete(r.values, 0, old), value)
	return id
}

func (r *recent[T]) get(id string) (value T, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := slices.Index(r.ids, id); i >= 0 {
		return r.values[i], true
	}
	return value, false
}

// A patch is a set of changes, worked out against the files as they are now.
type patch struct {
	*edit.Plan
	// before holds the files by their absolute paths.
	before map[string]file
}

func (w workspace) plan(changes []change) (patch, error) {
	if len(changes) == 0 || len(changes) > maxChanges {
		return patch{}, invalid.errorf("a proposal needs from 1 to %d changes", maxChanges)
	}
	before := map[string]file{}
	var ops []edit.Op
	for _, c := range changes {
		f, err := w.expect(c.Path, c.BaseDigest)
		if err != nil {
			return patch{}, err
		}
		if _, twice := before[f.abs]; twice || c.Content == nil {
			return patch{}, invalid.errorf("%q needs exactly one change, with its content", c.Path)
		}
		before[f.abs], ops = f, append(ops, edit.Write(f.abs, *c.Content))
	}
	return w.work(before, ops)
}

// work plans ops. That reads the files again, and must find them as in before.
func (w workspace) work(before map[string]file, ops []edit.Op) (patch, error) {
	unchanged := true
	plan := edit.NewPlan(w.root, w.mask, func(abs, data string) bool {
		f, ok := before[abs]
		unchanged = unchanged && ok && f.data == data
		return true
	})
	switch err := plan.Add(ops...); {
	case !unchanged:
		return patch{}, stale.errorf("a file changed while it was read, so nothing was done; read it again")
	case err != nil:
		return patch{}, invalid.errorf("%v", err)
	case len(plan.Writes()) == 0:
		return patch{}, invalid.errorf("the proposal changes nothing; an edit keeps a file's line endings and final newline")
	}
	return patch{plan, before}, nil
}

func (p patch) diff() string {
	var diff strings.Builder
	for _, c := range p.Changes() {
		old := "a/" + c.Path
		if c.Kind == event.FileAdded {
			old = "/dev/null"
		}
		fmt.Fprintf(&diff, "--- %s\n+++ b/%s\n%s", old, c.Path, c.Diff)
	}
	return diff.String()
}

// commit makes all of a patch's changes, or none.
func (w workspace) commit(ctx context.Context, p patch) error {
	for _, abs := range p.Writes() {
		if !w.permits("write_file", event.Effect{Class: event.Mutation, Writes: []string{abs}}) {
			return denied.errorf("changing %q needs approval, or a rule forbids it, so nothing was done", w.root.Show(abs))
		}
	}
	return p.Commit(ctx)
}

func (c call) propose(context.Context) (any, error) {
	p, err := c.plan(c.Changes)
	if err != nil {
		return nil, err
	}
	return struct {
		ProposalID string `json:"proposal_id"`
		Diff       string `json:"diff"`
	}{c.server.patches.proposals.add("proposal_", c.Changes), p.diff()}, nil
}

// proposed works out the proposal that the call names, afresh.
func (c call) proposed() (patch, error) {
	changes, ok := c.server.patches.proposals.get(c.ProposalID)
	if !ok {
		return patch{}, notFound.errorf("proposal_id names none of the last %d proposals; propose it again", maxKept)
	}
	return c.plan(changes)
}

func (c call) apply(ctx context.Context) (any, error) {
	c.server.patches.writing.Lock()
	defer c.server.patches.writing.Unlock()
	p, err := c.proposed()
	if err != nil {
		return nil, err
	}
	if err := c.commit(ctx, p); err != nil {
		return nil, err
	}
	var undos []undo
	written := maps.Collect(p.Known())
	for _, abs := range p.Writes() {
		undos = append(undos, undo{p.before[abs], digestOf(written[abs])})
	}
	return struct {
		ChangeID string `json:"change_id"`
	}{c.server.patches.applied.add("change_", undos)}, nil
}

func (c call) revert(ctx context.Context) (any, error) {
	c.server.patches.writing.Lock()
	defer c.server.patches.writing.Unlock()
	undos, ok := c.server.patches.applied.get(c.ChangeID)
	if !ok {
		return nil, notFound.errorf("change_id names none of the last %d changes", maxKept)
	}
	current := map[string]file{}
	var ops []edit.Op
	for _, u := range undos {
		if _, err := c.expect(u.before.name, u.before.digest); err == nil {
			continue // it is back already
		}
		f, err := c.expect(u.before.name, u.after)
		if err != nil {
			return nil, err
		}
		op := edit.Restore(f.abs, u.before.data)
		if u.before.digest == "" {
			op = edit.Remove(f.abs)
		}
		current[f.abs], ops = f, append(ops, op)
	}
	if len(ops) == 0 {
		return struct{}{}, nil
	}
	p, err := c.work(current, ops)
	if err != nil {
		return nil, err
	}
	return struct{}{}, c.commit(ctx, p)
}
