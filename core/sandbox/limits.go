package sandbox

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
	"github.com/vtcode-go/vtcode/core/internal/system/toolchain"
	"github.com/vtcode-go/vtcode/core/sandbox/internal/jail"
)

// Config says what a session's commands may reach. A relative path is taken from
// the workspace.
type Config struct {
	// Workspace is an absolute path.
	Workspace string
	// ReadOnly leaves only the temp folder and the build caches writable.
	ReadOnly bool
	// Network opens the host's network.
	Network bool
	// Gate says which hosts commands may reach while the network is not open. With
	// none, they reach no host.
	Gate Gate
	// Escalation says that a command can be let out of the sandbox, so that
	// explanations may suggest it.
	Escalation bool
	// AddDirs are as writable as the workspace.
	AddDirs []string
	// Env is the commands' environment, which says where the home folder, the
	// temp folder and the caches are.
	Env []string
	// PassEnv are patterns for the variables that commands get even if they hold a
	// credential.
	PassEnv []string
	// Protected paths can be read but never written, whether or not they exist.
	Protected []string
	// WorkspaceSettings is the protected file that is read as a repository's own
	// vtcode.toml, if any. Git may check out another version that is no looser.
	WorkspaceSettings string
	// Hidden paths or globs can be neither read nor written. The usual places
	// for credentials are hidden too.
	Hidden []string
	// Readable folders stay readable inside a hidden one. The sandbox creates
	// them if need be, and keeps redacted copies of settings files in the first.
	Readable []string
}

// Limits say what commands and the file tools may read and write. They are safe
// for concurrent use.
type Limits struct {
	network      bool
	gate         Gate
	escalation   bool
	env          environment
	given        []string // the environment, before anything is withheld
	passEnv      []string
	workspace    string
	temp         string
	settingsFile string
	// grants are settled once, so that nothing a command does can widen them.
	grants   []grant
	projects []string // the workspace and the added folders
	readable []string
	// protected and hidden are as given, since their links may change.
	protected, hidden []string
	hiddenNow         []string // where hidden led at the start
	globs             []fspath.Pattern
	searches          []*search // for the globs
	settings          []*settingsFile
	// gitDirs are the workspace's own, which its commits write to.
	gitDirs []string
	// copyDir and overlay are where commands write in place of the workspace.
	copyDir string
	overlay *jail.Overlay
}

// A grant gives access to a folder. The deepest one counts, then the latest.
type grant struct {
	path   string
	access jail.Access
	// program, for a cache, is the one for whose sake it is created.
	program string
	links   []string
}

// NewLimits works out the limits for a config. It only reads the file system.
func NewLimits(c Config) Limits {
	r := fspath.Resolver{}
	l := Limits{network: c.Network, env: newEnvironment(c.Env), given: c.Env, passEnv: c.PassEnv, workspace: r.Resolve(c.Workspace)}
	l.gate, l.escalation = c.Gate, c.Escalation
	if c.WorkspaceSettings != "" {
		l.settingsFile = fspath.From(l.workspace, c.WorkspaceSettings)
	}
	if c.Network { // which a proxy would refuse without its password
		l.passEnv = append(slices.Clip(l.passEnv), "*_PROXY", "*_proxy")
	}
	l.temp = r.Resolve(cmp.Or(l.env.path("$TMPDIR"), "/tmp"))
	for _, dir := range append(slices.Clone(c.AddDirs), l.workspace) {
		l.projects = append(l.projects, r.ResolveFrom(l.workspace, dir))
	}
	for _, dir := range c.Readable {
		l.readable = append(l.readable, r.ResolveFrom(l.workspace, dir))
	}
	for _, path := range c.Protected {
		l.protected = append(l.protected, fspath.From(l.workspace, path))
	}
	for _, path := range slices.Concat(l.env.paths(credentials), c.Hidden) {
		path = fspath.From(l.workspace, strings.TrimSuffix(path, "/**"))
		l.hidden, l.hiddenNow = append(l.hidden, path), append(l.hiddenNow, r.Resolve(path))
		if pattern, isGlob := fspath.ParseGlob(path); isGlob {
			l.globs = append(l.globs, pattern)
		}
	}
	l.searches = newSearches(l.globs)
	if !c.Network { // with it, they are how private dependencies are fetched
		for _, path := range l.env.paths(registrySettings) {
			l.settings = append(l.settings, &settingsFile{path: r.Resolve(path)})
		}
	}
	l.grant(r, c.ReadOnly)
	return l
}

func (l *Limits) grant(r fspath.Resolver, readOnly bool) {
	add := func(path string, access jail.Access, program string) {
		path, links := r.Trace(path)
		l.grants = append(l.grants, grant{path, access, program, links})
	}
	for _, dir := range l.env.paths("/tmp $TMPDIR") {
		add(dir, jail.Scratch, "")
	}
	home := r.Resolve(l.env.path("$HOME"))
	for program, templates := range toolchain.Caches() {
		for _, dir := range l.env.paths(templates) {
			if !fspath.Within(home, r.Resolve(dir)) {
				add(dir, jail.Write, program)
			}
		}
	}
	access := jail.Write
	if readOnly {
		access = jail.Read
	}
	l.gitDirs = ownGitDir(r, l.workspace)
	for _, dir := range slices.Concat(l.gitDirs, l.projects) {
		add(dir, access, "")
	}
	if l.granted(filepath.Dir(home)) == jail.Scratch && l.granted(home) == jail.Scratch {
		l.grants = slices.Insert(l.grants, 0, grant{path: home, access: jail.Read})
	}
	// A repository or an earlier command may have planted a link to any folder.
	l.grants = slices.DeleteFunc(slices.Clone(l.grants), func(g grant) bool {
		return slices.ContainsFunc(g.links, func(link string) bool {
			return l.granted(link).Writable() || fspath.Within(link, l.workspace)
		})
	})
}

// HiddenPaths returns the paths and globs that are hidden, credentials included.
func (l Limits) HiddenPaths() []string {
	paths := slices.Clone(l.hidden)
	for _, f := range l.settings {
		if f.redacted() != "" {
			paths = append(paths, f.path)
		}
	}
	return paths
}

// granted returns the access to a path if nothing were protected or hidden.
func (l Limits) granted(path string) jail.Access {
	best := grant{access: jail.Read}
	for _, g := range l.grants {
		if len(g.path) >= len(best.path) && fspath.Within(path, g.path) {
			best = g
		}
	}
	return best.access
}

// Writable reports whether the absolute path may be created, changed or removed.
// It follows links, and looks at the Git directory as it is now.
func (l Limits) Writable(path string) bool { return l.WritableNow()(path) }

// WritableNow returns a [Limits.Writable] that serves many paths in one look at the
// file system. It is not safe for concurrent use.
func (l Limits) WritableNow() func(path string) bool {
	v := l.look()
	return func(path string) bool {
		path = v.Resolve(path)
		return !l.Hidden(path) && v.access(path).Writable()
	}
}

// Hidden reports whether the absolute path may not even be read. It goes by
// names, which is fast enough for every file of a search: the caller must have
// resolved the path's links.
func (l Limits) Hidden(path string) bool {
	path = filepath.Clean(path)
	return l.hides(l.hiddenNow, path) || slices.ContainsFunc(l.globs, func(p fspath.Pattern) bool { return p.Covers(path) }) ||
		slices.ContainsFunc(l.settings, func(f *settingsFile) bool { return f.path == path && f.redacted() != "" })
}

// hides reports whether path is in one of hidden, and in no readable folder there.
func (l Limits) hides(hidden []string, path string) bool {
	return deepest(hidden, path) > deepest(l.readable, path)
}

// deepest returns the length of the longest of dirs that holds path, or 0.
func deepest(dirs []string, path string) (length int) {
	for _, dir := range dirs {
		if len(dir) > length && fspath.Within(path, dir) {
			length = len(dir)
		}
	}
	return length
}
