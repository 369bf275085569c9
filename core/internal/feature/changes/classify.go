package changes

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/git"
	"github.com/vtcode-go/vtcode/core/internal/system/ignore"
	"github.com/vtcode-go/vtcode/core/internal/system/toolchain"
	"github.com/vtcode-go/vtcode/core/tool"
)

// A class says how a path is treated. The first four run from the most closely
// watched to the least.
type class uint8

const (
	// source is whatever Git does not ignore.
	source class = iota
	// ignoredBySession is ignored only by a rule that the session added. It is watched as source
	// is, or a new rule would hide a change.
	ignoredBySession
	// ignored is copied if it is small, and does not raise the version.
	ignored
	// skipped is never looked into: a folder of dependencies or caches, or vtcode's own output.
	skipped
	// repository is in a .git folder, and gitObjects is such a folder's objects.
	repository
	gitObjects
)

// isSource reports whether a change to such a path raises the version.
func (c class) isSource() bool { return c == source || c == ignoredBySession }

func (c class) isInGitFolder() bool { return c == repository || c == gitObjects }

// A scope decides the class of each entry of one folder.
type scope struct {
	// rules are Git's. usersRules are the same without the session's changes, and
	// matter only if rulesDiffer.
	rules, usersRules ignore.GitRules
	rulesDiffer       bool
	repo              *repo // nil outside Git
	// The rest says what the folder is, or is inside.
	excluded, excludedByUser, dependencies, gitFolder, gitRefs bool
}

// ruleFiles has the text of the files of ignore rules, by path.
type ruleFiles struct {
	present map[string]string
	// users has those that the session changed, as they were before it did.
	users map[string]string
}

func isRuleFile(path string) bool {
	return filepath.Base(path) == ".gitignore" || strings.HasSuffix(filepath.ToSlash(path), "/.git/info/exclude")
}

// sessionChanged notes that the session has changed a file of rules.
func (r ruleFiles) sessionChanged(path string) {
	if _, noted := r.users[path]; !noted {
		r.users[path] = r.present[path]
	}
}

// noteRuleChanges reports whether the findings can change what is ignored.
func (t *tree) noteRuleChanges(found []*finding, bySession bool) (changed bool) {
	for _, f := range found {
		if f.quiet || f.entry != nil && f.entry.stamp == f.before.stamp && ignore.Read(f.path) == t.rules.present[f.path] {
			continue
		}
		if isRuleFile(f.path) && bySession {
			t.rules.sessionChanged(f.path)
		}
		changed = changed || isRuleFile(f.path) || filepath.Base(f.path) == ".git"
	}
	return changed
}

// outerScope returns what the workspace gets from the folders above it.
// It is read once, so that the session cannot hide a file with a rule outside it.
func (t *tree) outerScope(ctx context.Context) scope {
	if t.outer != nil {
		return *t.outer
	}
	t.outer = &scope{}
	personal := ""
	if root := git.Root(string(t.Workspace)); git.IsRoot(root) {
		ctx, cancel := withGitTimeout(ctx, 0)
		defer cancel()
		t.outer.repo = t.repoAt(root)
		personal = ignore.Read(tool.Workspace(root).Abs(t.outer.repo.ExcludesFile(ctx)))
	}
	t.outer.rules = ignore.Above(t.Workspace, personal)
	t.outer.usersRules = t.outer.rules
	return *t.outer
}

// enter returns the scope inside e, a folder at dir that has been listed.
// madeBySession says that any rules in it are the session's.
func (t *tree) enter(s scope, dir string, e *entry, madeBySession bool) scope {
	if !e.class.isSource() {
		return s
	}
	has := func(name string) bool { return e.folder.child(name) != nil }
	if has(".git") {
		s.repo = t.repoAt(dir)
		s.excluded, s.excludedByUser, s.dependencies = false, false, false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	s.rules = s.rules.Enter(dir, has, func(path string) string {
		if madeBySession {
			t.rules.sessionChanged(path)
		}
		t.rules.present[path] = ignore.Read(path)
		return t.rules.present[path]
	})
	if len(t.rules.users) == 0 {
		s.usersRules = s.rules
		return s
	}
	had := func(name string) bool { return has(name) || t.rules.users[join(dir, name)] != "" }
	s.usersRules = s.usersRules.Enter(dir, had, func(path string) string {
		text, changed := t.rules.users[path]
		if !changed {
			return t.rules.present[path]
		}
		s.rulesDiffer = true
		return text
	})
	return s
}

// classify returns the class of an entry of the scope's folder, and the scope to enter it with.
func (t *tree) classify(ctx context.Context, s scope, path, name string, isDir bool) (class, scope) {
	switch {
	case t.Skip != nil && slices.Contains(t.Skip(), path):
		return skipped, s
	case s.gitFolder && isDir && name == "objects" && !s.gitRefs:
		return gitObjects, s
	case s.gitFolder && strings.HasSuffix(name, ".lock"):
		return skipped, s
	case s.gitFolder || name == ".git" && !s.excluded:
		s.gitFolder = true
		s.gitRefs = s.gitRefs || name == "refs"
		return repository, s
	}
	s.dependencies = s.dependencies || isDir && toolchain.IsDependencyOrCache(name)
	if name != ".gitignore" {
		s.excluded = s.excluded || s.rules.Ignores(path, name, isDir)
		if s.rulesDiffer {
			s.excludedByUser = s.excludedByUser || s.usersRules.Ignores(path, name, isDir)
		} else {
			s.excludedByUser = s.excluded
		}
	}
	switch {
	case !s.dependencies && !s.excluded, s.repo.tracks(ctx, path):
		return source, s
	case s.dependencies:
		return skipped, s
	case s.excludedByUser:
		return ignored, s
	}
	return ignoredBySession, s
}

// reclassify applies the rules as they now stand to every entry. It goes to the
// disk only for rules, and for folders that come into view.
func (w *walk) reclassify() {
	if w.root.folder != nil {
		w.reclassifyFolder(string(w.Workspace), &w.root, w.outerScope(w.ctx))
		w.enterIgnoredFolders()
	}
}

func (w *walk) reclassifyFolder(dir string, e *entry, outer scope) {
	e.folder.scope = w.enter(outer, dir, e, false)
	for _, child := range e.folder.entries {
		if child.stamp == (stamp{}) {
			continue
		}
		path, was := join(dir, child.name), child.class
		now, inner := w.classify(w.ctx, e.folder.scope, path, child.name, child.mode.IsDir())
		if was.isSource() && !now.isSource() && w.bySession {
			now = ignoredBySession // as after "git rm --cached"
		}
		switch child.class = now; {
		case child.folder != nil:
			w.reclassifyFolder(path, child, inner)
		case now >= was || was.isInGitFolder():
		case child.mode.IsDir():
			w.open(place{path, child, inner, true})
		case child.backup.isMissing() && !was.isSource():
			w.note(path, child, false, true)
			child.revision = revision{stamp: child.stamp} // to be copied after all
		}
	}
}
