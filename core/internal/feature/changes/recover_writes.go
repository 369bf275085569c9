package changes

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/vtcode-go/vtcode/core/internal/system/overwrite"
)

// settle finishes a restore that was killed, or rolls back such an edit, and removes
// their temporary files. It leaves any file that somebody has changed since. It
// returns the changes of an edit that stand.
func (t *Tracker) settle(folder *sessionFolder, i intent) (standing []change) {
	temps := readTemps(i.Steps)
	var restorations []*restoration
	var needsTemps []string
	finished, possible := true, true
	for _, s := range i.Steps {
		now, _ := look(string(s.Path))
		from, want := s.After, s.Before
		if i.Restore {
			from, want = want, from
		}
		finished = finished && now.sum == s.After.Sum
		// A file may have been set aside, or not yet have its mode.
		isOurs := now.sum == from.Sum || now.sum == want.Sum || !now.state().hasContent()
		if !isOurs || now.state() == want {
			continue
		}
		r := &restoration{path: string(s.Path), now: now, want: want}
		var err error
		if r.content, err = folder.content.get(want.Sum); err != nil && want.hasContent() {
			// A file with a key has no copy in the store.
			if _, r.content = look(temps[want.Sum]); now.sum == want.Sum {
				_, r.content = look(r.path)
			}
			needsTemps = append(needsTemps, temps[want.Sum])
			possible = possible && r.content != nil
		}
		restorations = append(restorations, r)
	}

	needed := i.Announced && (i.Restore || !finished) && len(restorations) > 0
	var err error
	if needed && possible {
		for _, r := range restorations {
			if r.want.Mode.IsDir() && exists(t.Store.mirrorDir(r.path)) {
				_ = t.Store.restoreObjects(r.path) // the next restore tries again
			}
		}
		// A temporary file would keep a new folder from being removed.
		removeTemps(i.Steps, needsTemps)
		err = apply(restorations)
	}
	switch {
	case !needed:
	case err != nil || !possible:
		t.Warn(fmt.Sprintf("vtcode was stopped while it wrote %s and other files, and could not put that right. Check them; .vtcode-*.tmp files beside them have the rest.", restorations[0].path))
	case i.Restore:
		t.Warn("vtcode was stopped during a restore, which has now been finished.")
	default:
		t.Warn("vtcode was stopped during an edit, which has now been rolled back.")
	}
	if !needed || possible && err == nil {
		removeTemps(i.Steps, nil)
	}
	if i.Restore {
		return nil
	}
	for _, s := range i.Steps {
		before := revision{stamp{mode: s.Before.Mode, inode: s.Inode, size: s.Size}, s.Before.Sum, notRead}
		if s.Saved {
			before.backup = inStore
		} else if s.Missing != "" {
			before.backup = notWritten
		}
		if now, _ := look(string(s.Path)); !now.is(s.Before) {
			c := change{path: string(s.Path), before: before, after: now}
			if s.Ignored {
				c.class = ignored
			}
			standing = append(standing, c)
		}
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
