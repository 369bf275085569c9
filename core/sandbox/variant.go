package sandbox

import (
	"os"
	"slices"

	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
	"github.com/vtcode-go/vtcode/core/sandbox/internal/jail"
)

// WithOverlay returns limits under which commands find root at its own path and
// may change it, while the real folder stays as it is. What they write goes to
// layers, an empty folder. Both paths are free of links.
//
// A sandbox with these limits is not enforced where no overlay can be mounted.
func (l Limits) WithOverlay(root, layers string) Limits {
	l = l.withReadOnly(root)
	l.overlay = &jail.Overlay{Path: []byte(root), Layers: []byte(layers)}
	return l
}

// WithCopy returns limits under which commands can only read root, and may write
// to dir, which holds a copy of it. Both paths are free of links.
func (l Limits) WithCopy(root, dir string) Limits {
	l = l.withReadOnly(root)
	// Landlock cannot take back a part of a writable folder.
	l.grants = slices.DeleteFunc(l.grants, func(g grant) bool { return g.access == jail.Write && fspath.Within(root, g.path) })
	l.grants = append(l.grants, grant{path: dir, access: jail.Write})
	l.copyDir = dir
	return l
}

// withReadOnly takes away every grant in root and in its Git directory.
func (l Limits) withReadOnly(root string) Limits {
	closed := append([]string{root}, l.gitDirs...)
	l.grants = slices.DeleteFunc(slices.Clone(l.grants), func(g grant) bool { return deepest(closed, g.path) > 0 })
	for _, dir := range closed {
		l.grants = append(l.grants, grant{path: dir, access: jail.Read})
	}
	return l
}

// withOverlay opens the overlay's folder to writes. Of the rules below it only
// those that hide stay, since any other would show the real file.
func withOverlay(plan jail.Plan, overlay *jail.Overlay) jail.Plan {
	root := string(overlay.Path)
	rule, _ := jail.NewRule(root, jail.Write) // if the folder has gone, mounting says so
	plan.Rules = slices.DeleteFunc(plan.Rules, func(r jail.Rule) bool { return r.Access != jail.Hide && fspath.Within(r.Path, root) })
	after := slices.IndexFunc(plan.Rules, func(r jail.Rule) bool { return r.Path >= root })
	if after < 0 {
		after = len(plan.Rules)
	}
	plan.Rules = slices.Insert(plan.Rules, after, rule)
	plan.Overlay = overlay
	return plan
}

// OpenOverlay opens the folder given to [Limits.WithOverlay] as commands see it.
// It fails if no overlay could be mounted.
func (s *Sandbox) OpenOverlay() (*os.Root, error) {
	<-s.ready
	if s.err != nil {
		return nil, s.err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.jail.OpenFolder(string(s.limits.overlay.Path))
}
