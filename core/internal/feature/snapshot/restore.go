package snapshot

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/overwrite"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/tool"
)

// errMissing says that a snapshot is gone or damaged.
var errMissing = errors.New("a snapshot is missing: it was pruned or damaged, or checkpointing was off")

// A Restoration is the change that would put one path back.
type Restoration struct {
	Change
	// Conflict says that it would discard what may be the user's own work.
	Conflict bool
	// Lost, if set, says why it cannot be made: no copy may be kept of one side.
	Lost string
	// Content is what the path would hold.
	Content []byte
	// joined says that the path has since become a name of another file, which a
	// write in place would change too.
	joined bool
}

// Present returns what the path holds now.
func (r Restoration) Present() []byte { return r.before.held }

// A trail is what some snapshots say of one path.
type trail struct {
	first   step
	dir     string // of the snapshot that has the first step
	last    State
	doubted bool
}

// Plan returns, in order of path, what would undo the snapshots, which are given
// oldest first. It changes nothing.
func (s Store) Plan(ids []string, mask secret.Mask) (plan []Restoration, err error) {
	trails, err := s.trails(ids)
	if err != nil {
		return nil, err
	}
	for _, path := range slices.Sorted(maps.Keys(trails)) {
		t, now := trails[path], look(path)
		if now.State == t.first.Before {
			continue
		}
		r := Restoration{Change: Change{Path: path, before: now, after: t.first.Before}}
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
			r.joined = overwrite.Links(info) > 1 && now.inode != t.first.Inode
		}
		stamp, _ := lstat(path)
		r.Conflict = r.Kind() != "" && (t.doubted || now.State != t.last && stamp.unread() != t.last)
		switch {
		case now.hasContent() && now.held == nil:
			r.Lost = "it is over 64 MiB or unreadable, so it cannot be saved first"
		case mask.Finds(now.held):
			r.Lost = "it holds a key, so it cannot be saved first"
		}
		switch want := r.after; {
		case !want.hasContent():
		case want.Sum == now.Sum:
			r.Content, r.Lost = now.held, ""
		case !t.first.Saved && strings.HasPrefix(want.Sum, unreadMark):
			r.Lost = "it was never copied: it was over 64 MiB, unreadable, or in too large a workspace"
		case !t.first.Saved:
			r.Lost = "no copy was kept: it held a key, was hidden, or did not fit"
		default:
			if r.Content, err = os.ReadFile(filepath.Join(t.dir, filepath.Base(want.Sum))); err != nil || sum(r.Content) != want.Sum {
				return nil, errMissing
			}
		}
		plan = append(plan, r)
	}
	return plan, nil
}

func (s Store) trails(ids []string) (map[string]*trail, error) {
	trails := map[string]*trail{}
	var moved []step
	known := map[string]bool{"": true} // the sums of what the agent wrote, or a restore brings back
	for _, id := range ids {
		data, err := os.ReadFile(filepath.Join(s.dir(id), stepsName))
		if err != nil {
			return nil, errMissing
		}
		for line := range bytes.Lines(data) {
			var next step
			if json.Unmarshal(line, &next) != nil || !filepath.IsAbs(string(next.Path)) {
				return nil, errMissing
			}
			t := trails[string(next.Path)]
			if t == nil {
				t = &trail{first: next, dir: s.dir(id), last: next.Before}
				trails[string(next.Path)] = t
			}
			// Where one step does not start as the last ended, the user came between.
			t.last, t.doubted = next.After, t.doubted || next.Unsure || next.Before != t.last
			known[next.Before.Sum] = known[next.Before.Sum] || next.Saved
			known[next.After.Sum] = known[next.After.Sum] || !next.Moved
			if next.Moved {
				moved = append(moved, next)
			}
		}
	}
	// What came from a path that cannot be restored, such as an ignored one, may be the only copy.
	for _, m := range moved {
		if !known[m.After.Sum] {
			trails[string(m.Path)].doubted = true
		}
	}
	return trails, nil
}

// Restore saves the present side of a plan to undo, has record note that, and only
// then carries the plan out. It returns the changes that it made, even with an error.
func (t *Tree) Restore(ctx context.Context, plan []Restoration, undo *Writer, record func() error) (made []Change, err error) {
	var changes []Change
	var paths []string
	size := 0
	for _, r := range plan {
		changes, paths, size = append(changes, r.Change), append(paths, r.Path), size+len(r.Present())
	}
	if size > maxSnapshot {
		return nil, fmt.Errorf("the files to replace are over %d MiB, too much to save first: remove the largest yourself", maxSnapshot>>20)
	}
	if err := undo.Add(ctx, t, changes, false); err != nil {
		return nil, fmt.Errorf("the present files cannot be saved first: %w", err)
	}
	if err := record(); err != nil {
		undo.Abandon()
		return nil, err
	}
	made = t.Edit(paths, func() { err = apply(plan) })
	return made, err
}

// apply opens folders from the top, clears the way from the bottom, fills in from
// the top, and only then gives folders modes that may shut it out.
func apply(plan []Restoration) (err error) {
	for _, r := range plan {
		if r.before.Mode.IsDir() {
			_ = os.Chmod(r.Path, r.before.Mode|0o700) // what it stops fails below
		}
	}
	for _, r := range slices.Backward(plan) {
		err = errors.Join(err, r.clear())
	}
	for _, r := range plan {
		err = errors.Join(err, r.fill())
	}
	for _, r := range slices.Backward(plan) {
		if r.after.Mode.IsDir() && look(r.Path).Mode.IsDir() {
			err = errors.Join(err, os.Chmod(r.Path, r.after.Mode))
		}
	}
	return err
}

// clear removes what cannot be replaced in place. A folder that still holds
// something, such as ignored files, stays.
func (r Restoration) clear() error {
	switch now := r.before; {
	case now.State == State{}, now.Mode.IsDir() && r.after.Mode.IsDir():
		return nil
	case now.Mode.IsDir():
		if os.Remove(r.Path) != nil {
			return os.Chmod(r.Path, now.Mode)
		}
		return nil
	case now.Mode.IsRegular() && r.after.hasContent() && r.after.Mode.IsRegular() && !r.joined:
		return nil
	}
	return os.Remove(r.Path)
}

func (r Restoration) fill() error {
	if r.after == (State{}) {
		return nil
	}
	parent := filepath.Dir(r.Path)
	if tool.Workspace(parent).Resolve(parent) != parent {
		return fmt.Errorf("%s now lies behind a link: remove the link and try again", r.Path)
	}
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return err
	}
	switch {
	case r.after.Mode.IsDir():
		return os.MkdirAll(r.Path, 0o700)
	case r.after.Mode&fs.ModeSymlink != 0:
		return os.Symlink(string(r.Content), r.Path)
	case r.after.Sum != r.before.Sum || !r.before.Mode.IsRegular() || r.joined:
		if r.before.Mode.IsRegular() && r.before.hasContent() {
			_ = os.Chmod(r.Path, r.before.Mode|0o200) // so that it can be written in place
		}
		if err := overwrite.File(r.Path, r.Content, 0o600); err != nil {
			return fmt.Errorf("cannot write %s: %w", r.Path, err)
		}
	}
	if now, _ := lstat(r.Path); now.Mode == r.after.Mode {
		return nil // it may be another user's, whose mode we could not set
	}
	return os.Chmod(r.Path, r.after.Mode)
}
