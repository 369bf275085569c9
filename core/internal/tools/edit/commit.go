package edit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/vtcode-go/vtcode/core/internal/system/overwrite"
)

// Commit makes the plan's changes, unless a file is no longer as the plan found
// it. On any error the files and folders are as they were.
func (p *Plan) Commit(ctx context.Context) error { return p.commit(ctx, overwrite.Rename) }

func (p *Plan) commit(ctx context.Context, rename func(from, to string) error) (err error) {
	t := transaction{rename: rename, staged: map[*file]string{}, drafts: map[*file]overwrite.Draft{}}
	defer func() { err = t.end(err) }()
	changed := p.changed()
	// Whatever is slow or likely to fail comes before the first visible change.
	for _, step := range []func(*file) error{p.verify, t.stage} {
		for _, f := range changed {
			if err := cmp.Or(step(f), ctx.Err()); err != nil {
				return p.failed(f, err)
			}
		}
	}
	// Removals come last, so that a crash during a move leaves both names.
	for _, exists := range []bool{true, false} {
		for _, f := range changed {
			if f.after.exists != exists {
				continue
			}
			if err := t.swap(f); err != nil {
				return p.failed(f, err)
			}
		}
	}
	return nil
}

func (p *Plan) verify(f *file) error {
	now, err := load(f.path)
	if err != nil {
		return err
	}
	if p.entry(f.path) != f.path || !now.same(f.before) ||
		now.exists && (now.info.Mode() != f.before.info.Mode() || overwrite.Links(now.info) != overwrite.Links(f.before.info)) {
		return errors.New("it changed while this edit was waiting; read it again")
	}
	return nil
}

// A transaction changes several files, and can take the changes back.
type transaction struct {
	rename func(from, to string) error
	// drafts have the new content of each file that is rewritten, and staged names
	// the temporary file with that of any other.
	drafts  map[*file]overwrite.Draft
	staged  map[*file]string
	temps   []string
	folders []string // those it made, innermost first
	undo    []func() error
}

// temp returns an unused name beside path.
func (t *transaction) temp(path string) string {
	name := overwrite.Temp(path)
	t.temps = append(t.temps, name)
	return name
}

func (t *transaction) stage(f *file) (err error) {
	if !f.after.exists {
		return nil
	}
	if err := t.makeFolder(filepath.Dir(f.path)); err != nil {
		return err
	}
	name := t.temp(f.path)
	if f.rewritten() {
		t.drafts[f], err = overwrite.Stage(f.path, name, f.after.data, f.before.info)
		return err
	}
	t.staged[f] = name
	if f.onlyMoves() && os.Link(f.movedFrom.path, name) == nil {
		return nil // the same file, with all that it has
	}
	if err = create(name, f.after); err == nil && f.after.info != nil {
		_ = overwrite.Inherit(name, f.after.source, f.after.info) // as with mv, what cannot be copied is lost
	}
	return err
}

// onlyMoves reports whether f is a regular file under a new name and nothing else.
func (f *file) onlyMoves() bool {
	from := f.movedFrom
	return from != nil && !from.after.exists && f.after.link == "" && f.after.info == from.before.info && f.after.same(from.before)
}

// rewritten reports whether f is a regular file that stays and gets new content.
func (f *file) rewritten() bool {
	return f.before.exists && f.before.link == "" && f.after.info == f.before.info
}

func (t *transaction) makeFolder(dir string) error {
	if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
		return err
	}
	if err := t.makeFolder(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	t.folders = slices.Insert(t.folders, 0, dir)
	return nil
}

func create(path string, s state) error {
	switch {
	case s.link != "":
		return os.Symlink(s.link, path)
	case s.info != nil:
		return overwrite.Put(path, s.data, os.O_CREATE|os.O_EXCL, 0o600)
	}
	return overwrite.Put(path, s.data, os.O_CREATE|os.O_EXCL, 0o666)
}

// swap makes the change to f visible.
func (t *transaction) swap(f *file) error {
	if draft, ok := t.drafts[f]; ok {
		t.undo = append(t.undo, f.restore)
		return draft.Swap(t.rename)
	}
	if f.before.exists {
		aside := t.temp(f.path)
		if err := t.rename(f.path, aside); err != nil {
			return err
		}
		t.undo = append(t.undo, func() error { return t.rename(aside, f.path) })
	}
	if !f.after.exists {
		return nil
	}
	err := t.rename(t.staged[f], f.path)
	if err == nil {
		t.undo = append(t.undo, func() error { return overwrite.Remove(f.path) })
	}
	return err
}

// restore gives a rewritten file its content back, if it ever lost it.
func (f *file) restore() error {
	if now, err := load(f.path); err == nil && now.same(f.before) {
		return nil
	}
	return overwrite.Put(f.path, f.before.data, 0, 0)
}

// end tidies up and, after an error, takes back what was done.
func (t *transaction) end(err error) error {
	if err != nil {
		var stuck error
		for _, undo := range slices.Backward(t.undo) {
			stuck = cmp.Or(undo(), stuck)
		}
		if stuck != nil {
			// A temporary file may now be the only copy of something, so all stay.
			return fmt.Errorf("%w; undoing the rest failed too (%w), so check each file", err, stuck)
		}
		t.temps = append(t.temps, t.folders...)
	}
	for _, name := range t.temps {
		_ = overwrite.Remove(name) // most were renamed away
	}
	return err
}
