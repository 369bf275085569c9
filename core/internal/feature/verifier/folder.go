package verifier

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
	"github.com/vtcode-go/vtcode/core/tool"
)

// A folder is a place that may be a project. If past is set it is seen without
// the files that the session added, and with the earlier content of others.
type folder struct {
	*Finder
	dir     string
	past    bool
	earlier map[string][]byte
}

// isNew reports whether the file at path is one that the folder is seen without.
func (d folder) isNew(path string) bool {
	data, changed := d.earlier[path]
	made, known := d.made[path]
	return d.past && (made || !known && changed && data == nil)
}

// altered reports whether what just changed can keep the folder's tests from
// being found, as adding a test cannot.
func (d folder) altered() bool {
	for path := range d.earlier {
		if tool.Workspace(d.dir).Contains(path) && (!d.isNew(path) || !named(path, pythonTests+" "+scriptTests)) {
			return true
		}
	}
	return false
}

func (d folder) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		path := filepath.Join(d.dir, name)
		_, err := os.Stat(path)
		return !d.isNew(path) && (d.earlier[path] != nil || err == nil)
	})
}

// text returns the first of the named files that there is, or nothing.
func (d folder) text(names ...string) string {
	for _, name := range names {
		path := filepath.Join(d.dir, name)
		if d.isNew(path) {
			continue
		}
		if data := d.earlier[path]; data != nil {
			return string(smallfile.Text(data))
		}
		if data, err := smallfile.Read(path); err == nil {
			return string(smallfile.Text(data))
		}
	}
	return ""
}

// upward yields the folder and those above it, as far as the root.
func (d folder) upward(yield func(folder) bool) {
	for yield(d) && d.dir != string(d.Root) && d.dir != filepath.Dir(d.dir) {
		d.dir = filepath.Dir(d.dir)
	}
}

// with returns the command line if its program is installed, and else nothing.
func (d folder) with(program, args string) string {
	for _, dir := range filepath.SplitList(d.Path) {
		if filepath.IsAbs(dir) && runnable(filepath.Join(dir, program)) {
			return program + " " + args
		}
	}
	return ""
}

// glob returns the names that match a pattern now, or did before they changed.
func (d folder) glob(pattern string) []string {
	names, _ := fs.Glob(os.DirFS(d.dir), pattern)
	for changed := range d.earlier {
		name := tool.Workspace(d.dir).Show(changed)
		if matched, _ := path.Match(pattern, name); matched {
			names = append(names, name)
		}
	}
	return names
}

// hasTests reports whether a file at or below the folder is [named] by patterns.
// A project too large to search is taken to have one.
func (d folder) hasTests(patterns string) (found bool) {
	isTest := func(file string) bool { return named(file, patterns) && !d.isNew(file) }
	for file := range d.earlier {
		if tool.Workspace(d.dir).Contains(file) && isTest(file) {
			return true
		}
	}
	budget := 20_000
	_ = fs.WalkDir(os.DirFS(d.dir), ".", func(name string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() && name != "." && (e.Name()[0] == '.' || e.Name() == "node_modules" || e.Name() == "venv") {
			return fs.SkipDir
		}
		budget--
		if found = budget < 0 || isTest(filepath.Join(d.dir, name)); found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// named reports whether a file's name matches one of a list of patterns. One that
// ends in a slash is the name of a folder above the file.
func named(file, patterns string) bool {
	name := filepath.Base(file)
	for pattern := range strings.FieldsSeq(patterns) {
		if matched, _ := path.Match(pattern, name); matched || strings.HasSuffix(pattern, "/") && strings.Contains("/"+filepath.ToSlash(file), "/"+pattern) {
			return true
		}
	}
	return false
}
