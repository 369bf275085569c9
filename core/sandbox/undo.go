package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
)

// A baseline records the protected paths that the system cannot keep a command
// from changing: those that do not exist, links, and for some methods all.
type baseline struct {
	limits      Limits
	nodes       map[string]*node
	gitDirs     []string
	includes    []string
	hookFolders []string
	vital       []string
}

// record takes a baseline. nests says that what exists is safe, so that a change
// to it must be the user's.
func (v *view) record(nests bool) baseline {
	b := baseline{v.limits, map[string]*node{}, v.gitDirs, v.includes, v.hookFolders, v.vital}
	for _, path := range slices.Concat(v.protected, v.links) {
		if v.movable(path) && (!nests || !fspath.Exists(path) || slices.Contains(v.links, path)) {
			b.nodes[path] = b.read(path)
		}
	}
	return b
}

func (b baseline) read(path string) *node {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	dir, err := b.limits.openFolder(path)
	if err != nil {
		return &node{mode: fs.ModeIrregular} // unlike anything that was recorded
	}
	defer dir.Close()
	return readNode(dir, filepath.Base(path))
}

// changes returns what belongs at each path that now holds something else.
func (b baseline) changes() map[string]*node {
	wanted := map[string]*node{}
	for path, before := range b.nodes {
		newRepository := before == nil && filepath.Base(path) == ".git" && isDir(path)
		if newRepository || !fspath.Exists(filepath.Dir(path)) {
			continue
		}
		found := b.read(path)
		if b.guardsConfig(path) && found != nil && found.mode.IsRegular() && (before == nil || before.mode.IsRegular()) {
			if riskyChange(before.text(), found.data) == "" {
				b.nodes[path] = found
				continue
			}
			if kept := keepHarmlessChanges(before.text(), found.data); kept != before.text() {
				before = &node{mode: found.mode, data: kept}
			}
		}
		if !before.equal(found) {
			wanted[path] = before
		}
	}
	for _, gitDir := range b.gitDirs {
		if fspath.Exists(gitDir) && !isDir(gitDir) {
			maps.DeleteFunc(wanted, func(path string, _ *node) bool { return fspath.Within(path, gitDir) })
			wanted[gitDir] = nil // it now points to some other repository
		}
	}
	for _, gitDir := range b.newGitDirs() {
		for name := range strings.FieldsSeq(gitControls) {
			path := filepath.Join(gitDir, name)
			found := b.read(path)
			if safe := defuse(path, found); !safe.equal(found) {
				wanted[path] = safe
			}
		}
	}
	return wanted
}

// newGitDirs finds the repositories, worktrees and submodules made since.
func (b baseline) newGitDirs() []string {
	now := &view{limits: b.limits, Resolver: fspath.Resolver{}}
	for _, gitDir := range b.gitDirs {
		now.protectGitDir(gitDir, "")
	}
	for _, dir := range b.limits.projects {
		if dotGit := filepath.Join(dir, ".git"); isDir(dotGit) {
			now.protectGitDir(dotGit, "")
		}
	}
	return slices.DeleteFunc(now.gitDirs, func(gitDir string) bool {
		return slices.Contains(b.gitDirs, gitDir) || !b.limits.granted(gitDir).Writable()
	})
}

// defuse returns what may stay of one of the controls of a new Git directory.
func defuse(path string, n *node) *node {
	switch name := filepath.Base(path); {
	case n == nil:
	case name == "hooks" && n.mode.IsDir():
		samples := maps.Clone(n.children)
		maps.DeleteFunc(samples, func(hook string, _ *node) bool { return !strings.HasSuffix(hook, ".sample") })
		return &node{mode: n.mode, children: samples}
	case name == "hooks" || !n.mode.IsRegular():
	case name != "commondir":
		return &node{mode: n.mode, data: keep(n.data, setting.places)}
	case n.data == "../..\n" && commonDir(filepath.Dir(path)) != filepath.Dir(path):
		return n
	}
	return nil
}

// undo reverts the changes and returns a note on each. sure says that a command has
// just ended. If not, they may be the user's or background work's, and those to
// vtcode's own files are only reported.
func (b baseline) undo(sure bool) (notes []string) {
	changes := b.changes()
	for _, path := range slices.Sorted(maps.Keys(changes)) {
		shown := b.limits.show(path)
		if !sure && deepest(b.vital, path) > 0 {
			notes = append(notes, shown+", which is protected, changed while a command ran in the background; check it unless the user changed it.")
			continue
		}
		saved, err := b.replace(path, changes[path])
		note := fmt.Sprintf("The sandbox undid a change to %s, which is protected", shown)
		if err != nil {
			note = fmt.Sprintf("The sandbox could not undo a change to %s (%v): check it before running git or vtcode", shown, err)
		} else if saved != "" {
			note += "; the changed copy is in " + saved
		}
		notes = append(notes, note+".")
	}
	return notes
}

// replace puts wanted at path. It saves what was there in a temp folder, as that
// may be the work of the user while the command ran.
func (b baseline) replace(path string, wanted *node) (saved string, err error) {
	dir, err := b.limits.openFolder(path)
	if err != nil {
		return "", err
	}
	defer dir.Close()
	name := filepath.Base(path)
	if found := readNode(dir, name); found != nil {
		if saved, err = save(b.limits.temp, name, found); err != nil {
			return "", err
		}
	}
	if err := dir.RemoveAll(name); err != nil {
		return "", err
	}
	return saved, wanted.write(dir, name)
}

func save(temp, name string, n *node) (string, error) {
	folder, err := os.MkdirTemp(temp, "vtcode-undone-")
	if err != nil {
		return "", err
	}
	dir, err := os.OpenRoot(folder)
	if err != nil {
		return "", err
	}
	defer dir.Close()
	return folder, n.write(dir, name)
}
