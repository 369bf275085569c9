package sandbox

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
	"github.com/vtcode-go/vtcode/core/internal/system/hosts"
	"github.com/vtcode-go/vtcode/core/sandbox/internal/jail"
)

// A view is the limits as they fall on the file system at one moment. All its
// paths are resolved.
type view struct {
	limits Limits
	fspath.Resolver
	protected, hidden []string
	vital             []string // those of protected that the config named
	// links lead to protected or hidden paths, so they must stay as they are.
	links   []string
	gitDirs []string
	// includes are the files that Git's settings load.
	includes []string
	// hookFolders are those that core.hooksPath names.
	hookFolders []string
}

func (l Limits) look() *view {
	v := &view{limits: l, Resolver: fspath.Resolver{}}
	for _, path := range l.protected {
		v.protect(path)
	}
	v.vital = slices.Clone(v.protected)
	for _, path := range l.hidden {
		v.hidden = append(v.hidden, v.trace(path))
	}
	for _, dir := range l.projects {
		v.protectRepository(dir)
	}
	return v
}

// trace resolves a path and notes the links on the way.
func (v *view) trace(path string) string {
	path, links := v.Trace(path)
	v.links = append(v.links, links...)
	return path
}

func (v *view) protect(path string) { v.protected = append(v.protected, v.trace(path)) }

func (v *view) access(path string) jail.Access {
	switch {
	case v.limits.copyDir != "" && fspath.Within(path, v.limits.copyDir):
		return jail.Write
	case v.limits.hides(v.hidden, path):
		return jail.Hide
	case deepest(v.protected, path) > 0 || deepest(v.limits.readable, path) > 0:
		return jail.Read
	}
	return v.limits.granted(path)
}

// movable reports whether, but for a rule of its own, a command could create,
// replace or remove the path.
func (v *view) movable(path string) bool {
	parent := filepath.Dir(path)
	return parent != path && v.access(parent).Writable()
}

// hideFound hides the files that take a search to find, and returns the stand-ins
// of those that have one.
func (v *view) hideFound() (standIns map[string]string) {
	for _, s := range v.limits.searches {
		for _, path := range s.latest() {
			v.hidden = append(v.hidden, v.Resolve(path))
		}
	}
	standIns = map[string]string{}
	for _, f := range v.limits.settings {
		if text := f.redacted(); text != "" && !v.limits.hides(v.hidden, f.path) {
			v.hidden = append(v.hidden, f.path)
			if !v.movable(f.path) { // or it could be committed
				standIns[f.path] = v.limits.standIn(text)
			}
		}
	}
	return standIns
}

// plan states the view as rules for the files that exist.
func (v *view) plan() jail.Plan {
	standIns := v.hideFound()
	paths := slices.Concat(v.protected, v.hidden, v.limits.readable, v.gitDirs)
	for _, g := range v.limits.grants {
		if v.Resolve(g.path) == g.path {
			paths = append(paths, g.path)
		}
	}
	rules := map[string]jail.Rule{}
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return v.Absent(path) }) {
		access := v.access(path)
		if path != "/" && access == v.access(filepath.Dir(path)) && !slices.Contains(v.gitDirs, path) {
			continue
		}
		// Each folder above gets a rule too, or a command could move it away
		// and put another in its place.
		for rules[path].Path == "" {
			rule, exists := jail.NewRule(path, v.access(path))
			if !exists {
				break
			}
			rule.StandIn = standIns[path]
			rules[path] = rule
			if parent := filepath.Dir(path); v.movable(parent) {
				path = parent
			}
		}
	}
	l := v.limits
	plan := jail.Plan{
		Network: l.network, Temp: l.temp, Vital: v.vital, Publish: l.overlay == nil && l.copyDir == "",
		AllowsPort: func(port uint16) bool { return l.gate != nil && l.gate.Allows(hosts.Localhost, port) },
	}
	for _, path := range slices.Sorted(maps.Keys(rules)) {
		plan.Rules = append(plan.Rules, rules[path])
	}
	if v.limits.overlay != nil {
		return withOverlay(plan, v.limits.overlay)
	}
	return plan
}

// needed lists the folders that must exist before a command starts, since it
// could not create them itself.
func (l Limits) needed() []string {
	dirs := slices.Clone(l.readable)
	for _, g := range l.grants {
		if g.program != "" && !l.granted(filepath.Dir(g.path)).Writable() && l.env.installed(g.program) {
			dirs = append(dirs, g.path)
		}
	}
	return dirs
}

// create makes the folders that are missing. One that cannot be made is left to
// fail the command that wants it.
func create(dirs []string) {
	for _, dir := range dirs {
		_ = os.MkdirAll(dir, 0o700)
	}
}
