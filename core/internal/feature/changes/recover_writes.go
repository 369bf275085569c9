package changes

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/vtcode-go/vtcode/core/internal/system/overwrite"
)

// repairWrites finishes a restore that was killed, or rolls back such an edit, and
// removes their temporary files. It leaves any file that somebody has changed since.
func (t *Tracker) repairWrites(folder *sessionFolder, i intent) {
	r := planRepair(folder, i)
	if !i.Announced || len(r.restorations) == 0 || r.finished && !i.Restore {
		removeTemps(i.Steps, nil)
		return
	}
	if r.lacksContent || t.carryOut(r, i.Steps) != nil {
		t.Warn(fmt.Sprintf("vtcode was stopped while it wrote %s and other files, and could not put that right. Check them; .vtcode-*.tmp files beside them have the rest.", r.restorations[0].path))
		return
	}
	removeTemps(i.Steps, nil)
	if i.Restore {
		t.Warn("vtcode was stopped during a restore, which has now been finished.")
	} else {
		t.Warn("vtcode was stopped during an edit, which has now been rolled back.")
	}
}

// A repair is what would finish an interrupted restore, or roll back an edit.
type repair struct {
	restorations []*restoration
	// finished says that every write was made before the kill.
	finished bool
	// onlyCopies are the temporary files whose content the store lacks.
	onlyCopies   []string
	lacksContent bool
}

func planRepair(folder *sessionFolder, i intent) repair {
	temps := readTemps(i.Steps)
	r := repair{finished: true}
	names := spellings{}
	for _, s := range i.Steps {
		names.add(string(s.Path))
	}
	for _, s := range i.Steps {
		now, present := names.look(string(s.Path))
		from, want := s.After, s.Before
		if i.Restore {
			from, want = want, from
		}
		r.finished = r.finished && now.sum == s.After.Sum
		// A file may have been set aside, or not yet have its mode.
		isOurs := now.sum == from.Sum || now.sum == want.Sum || !now.state().hasContent()
		if !isOurs || now.state() == want {
			continue
		}
		content, err := folder.content.get(want.Sum)
		switch {
		case err == nil || !want.hasContent():
		case now.sum == want.Sum:
			content = present
		default: // a file with a key has no copy in the store
			_, content = look(temps[want.Sum])
			r.onlyCopies = append(r.onlyCopies, temps[want.Sum])
			r.lacksContent = r.lacksContent || content == nil
		}
		r.restorations = append(r.restorations, &restoration{path: string(s.Path), now: now, want: want, content: content})
	}
	return r
}

func (t *Tracker) carryOut(r repair, steps []step) error {
	for _, one := range r.restorations {
		if one.want.Mode.IsDir() && exists(t.Store.mirrorDir(one.path)) {
			_ = t.Store.restoreObjects(one.path) // the next restore tries again
		}
	}
	// A temporary file would keep a new folder from being removed.
	removeTemps(steps, r.onlyCopies)
	return apply(r.restorations)
}

// standingChanges returns how the paths of an intent now differ from before it.
// A restore has none, as its snapshot was written first.
func (i intent) standingChanges() (standing []change) {
	if i.Restore {
		return nil
	}
	for _, s := range i.Steps {
		now, _ := look(string(s.Path))
		if now.is(s.Before) {
			continue
		}
		before := revision{stamp{mode: s.Before.Mode, inode: s.Inode, size: s.Size}, s.Before.Sum, notRead}
		if s.Saved {
			before.backup = inStore
		} else if s.Missing != "" {
			before.backup = notWritten
		}
		c := change{path: string(s.Path), before: before, after: now}
		if s.Ignored {
			c.class = ignored
		}
		standing = append(standing, c)
	}
	return standing
}

// listTemps returns vtcode's temporary files beside the paths of steps.
func listTemps(steps []step) (temps []string) {
	var dirs []string
	for _, s := range steps {
		dirs = append(dirs, filepath.Dir(string(s.Path)))
	}
	slices.Sort(dirs)
	for _, dir := range slices.Compact(dirs) {
		for _, name := range listNames(dir) {
			if overwrite.IsTemp(name) {
				temps = append(temps, join(dir, name))
			}
		}
	}
	return temps
}

func removeTemps(steps []step, except []string) {
	for _, path := range listTemps(steps) {
		if !slices.Contains(except, path) {
			_ = os.Remove(path) // it harms nothing if it stays
		}
	}
}

// readTemps returns those files by their content.
func readTemps(steps []step) map[digest]string {
	temps := map[digest]string{}
	for _, path := range listTemps(steps) {
		r, _ := look(path)
		temps[r.sum] = path
	}
	return temps
}
