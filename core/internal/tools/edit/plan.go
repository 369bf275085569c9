// Package edit is the one engine behind the tools that change files. It works
// out in memory what some operations would do, and then does all of it or none.
package edit

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
	"github.com/vtcode-go/vtcode/core/internal/system/overwrite"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
	"github.com/vtcode-go/vtcode/core/tool"
)

// A state is what a path holds.
type state struct {
	exists bool
	data   string
	// link is the target of a symbolic link.
	link string
	// info describes source, the file whose mode, owner and attributes are to be
	// kept. It is nil for a new file.
	info   fs.FileInfo
	source string
	// known says that the model has seen all of data.
	known bool
}

func (s state) same(t state) bool {
	return s.exists == t.exists && s.link == t.link && s.data == t.data
}

// A file is a path, with links in its folders resolved, that a plan involves.
type file struct {
	path          string
	before, after state
	movedFrom     *file
	places        int
	tolerance     tolerance
}

func (f *file) changed() bool { return !f.before.same(f.after) }

// A Plan is a set of changes that have been worked out but not made.
type Plan struct {
	workspace tool.Workspace
	mask      secret.Mask
	knows     func(path, data string) bool
	files     []*file
}

// NewPlan returns an empty plan. knows reports whether the model has seen the
// whole of a file that now holds data.
func NewPlan(workspace tool.Workspace, mask secret.Mask, knows func(path, data string) bool) *Plan {
	return &Plan{workspace: workspace, mask: mask, knows: knows}
}

// Add works out what ops would do, in order, and writes nothing. Its error may
// quote the files in [Plan.Reads], and leaves the plan fit only for that call.
func (p *Plan) Add(ops ...Op) error {
	for _, op := range ops {
		if err := p.do(op); err != nil {
			return fmt.Errorf("%s: %w", p.workspace.Show(p.workspace.Abs(op.path)), textfile.Cause(err))
		}
	}
	changed := p.changed()
	for i, f := range changed {
		if err := p.check(f, changed[:i]); err != nil {
			return p.failed(f, err)
		}
	}
	return nil
}

// Reads returns the paths that the plan has looked at.
func (p *Plan) Reads() []string { return paths(p.files) }

// Writes returns the paths that [Plan.Commit] would create, change or remove.
func (p *Plan) Writes() []string { return paths(p.changed()) }

// Contents returns what [Plan.Commit] would leave at each path that it writes: a
// file's bytes or a link's target. A path that it would remove is left out.
func (p *Plan) Contents() map[string]string {
	contents := map[string]string{}
	for _, f := range p.changed() {
		if f.after.exists {
			contents[f.path] = cmp.Or(f.after.link, f.after.data)
		}
	}
	return contents
}

func paths(files []*file) (paths []string) {
	for _, f := range files {
		paths = append(paths, f.path)
	}
	return paths
}

func (p *Plan) changed() []*file {
	return slices.DeleteFunc(slices.Clone(p.files), func(f *file) bool { return !f.changed() })
}

func (p *Plan) failed(f *file, err error) error {
	return fmt.Errorf("%s: %w", p.workspace.Show(f.path), textfile.Cause(err))
}

// entry resolves the links in the folders of path, but not a link that it names.
func (p *Plan) entry(path string) string {
	return filepath.Join(p.workspace.Resolve(filepath.Dir(path)), filepath.Base(path))
}

// open returns the file that name means after the operations so far.
func (p *Plan) open(name string, follow bool) (*file, error) {
	if strings.HasSuffix(name, "/") {
		return nil, textfile.Regular(fs.ModeDir)
	}
	given := p.workspace.Abs(name)
	path := p.entry(given)
	for _, f := range p.files {
		// The disk cannot say where a path leads once the plan has changed a link on it.
		through := f.path != given && tool.Workspace(f.path).Contains(given) && f.changed()
		if through || f.path == path && follow && f.after.link != "" && f.changed() {
			return nil, fmt.Errorf("the patch also changes %s, which leads to it; use a patch for each", p.workspace.Show(f.path))
		}
		if f.path == path && f.after.link == "" {
			return f, nil
		}
	}
	if follow {
		path = p.workspace.Resolve(path)
	}
	if i := slices.Index(p.Reads(), path); i >= 0 {
		return p.files[i], nil
	}
	f := &file{path: path}
	p.files = append(p.files, f)
	var err error
	if f.before, err = load(path); err == nil && follow && f.before.link != "" {
		err = errors.New("it is a loop of links; name a regular file")
	}
	f.before.known = p.knows(path, f.before.data)
	f.after = f.before
	return f, err
}

func load(path string) (s state, err error) {
	if s.info, err = os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return state{}, nil
	} else if err != nil {
		return state{}, err
	}
	s.exists, s.source = true, path
	if s.info.Mode()&fs.ModeSymlink != 0 {
		s.link, err = os.Readlink(path)
		return s, err
	}
	f, _, err := textfile.Open(path)
	if err != nil {
		return state{}, err
	}
	defer f.Close()
	if s.info.Size() > MaxSize {
		return state{}, errLarge
	}
	var data strings.Builder
	data.Grow(int(s.info.Size()))
	_, err = io.Copy(&data, io.LimitReader(f, MaxSize+1))
	if s.data = data.String(); !fits(s.data) {
		return state{}, errLarge
	}
	return s, err
}

// check returns why f, which changes along with others, must not be written.
func (p *Plan) check(f *file, others []*file) error {
	if !fits(f.after.data) {
		return errLarge
	}
	if f.before.exists && f.before.link == "" && (f.before.info.Mode()&0o222 == 0 || !overwrite.Writable(f.path)) {
		return errors.New("it is read-only; leave it, or ask the user whether to make it writable")
	}
	for _, other := range others {
		if fspath.Fold(f.path) == fspath.Fold(other.path) {
			return fmt.Errorf("it differs from %s only in letter case, which this system ignores; rename it with a command", p.workspace.Show(other.path))
		}
		if f.after.exists && other.after.exists && os.SameFile(f.before.info, other.before.info) {
			return fmt.Errorf("it is the same file as %s; change it under one name", p.workspace.Show(other.path))
		}
	}
	if p.writesMarker(f) {
		return errors.New(secret.Marker + " stands for a key that is hidden from you, and writing it would destroy the key; " +
			"edit only the text beside it")
	}
	return nil
}

// writesMarker reports whether f would get the mask's marker where a key was,
// in f itself or in a file that the plan copies it from.
func (p *Plan) writesMarker(f *file) bool {
	if len(p.mask.Keys()) == 0 {
		return false
	}
	_, before, _ := decode(f.origin().data)
	_, after, _ := decode(f.after.data)
	markers := strings.Count(after, secret.Marker)
	if markers == 0 {
		return false
	}
	return slices.ContainsFunc(p.files, func(source *file) bool {
		_, text, _ := decode(source.before.data)
		return markers > strings.Count(before, secret.Marker) && p.mask.Hide(text) != text
	}) || slices.ContainsFunc(p.mask.Keys(), func(key string) bool {
		return strings.Contains(before, key) && !strings.Contains(after, key)
	})
}

// origin returns what the content of f was before the plan, wherever it was.
func (f *file) origin() state {
	if f.movedFrom != nil {
		return f.movedFrom.before
	}
	return f.before
}
