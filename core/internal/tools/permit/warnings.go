package permit

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
	"github.com/vtcode-go/vtcode/core/internal/system/git"
)

// Warnings returns a line for each deny or ask rule that does less than it seems
// to. It runs Git, in the environment env, if some rule denies reading a path.
func (p *Policy) Warnings(ctx context.Context, env []string) (lines []string) {
	s := p.settings.Load()
	for _, r := range slices.Concat(s.deny, s.ask) {
		if path := s.meantAsAbsolute(r); path != "" {
			lines = append(lines, fmt.Sprintf("The rule %s matches nothing yet, since / is the workspace. For %s itself, start the path with //.", r.text, path))
		}
	}
	hiding := slices.DeleteFunc(slices.Clone(s.deny), func(r rule) bool {
		return r.family != reading || r.path == nil || !s.Workspace.Contains(r.path.Base)
	})
	if len(hiding) == 0 {
		return lines
	}
	tracked, _ := git.Repo{Dir: string(s.Workspace), Env: env}.Output(ctx, "ls-files", "-z") // there may be no repository
	var paths []string
	for name := range strings.FieldsFuncSeq(string(tracked), func(c rune) bool { return c == 0 }) {
		paths = append(paths, s.Workspace.Abs(name))
	}
	for _, r := range hiding {
		if i := slices.IndexFunc(paths, r.path.Covers); i >= 0 {
			lines = append(lines, fmt.Sprintf("The rule %s covers %s, which Git tracks. Its history still holds the file, and a command can read it there.", r.text, s.show(paths[i])))
		}
	}
	return lines
}

// meantAsAbsolute returns the path that a rule would name if / were the root, where
// that exists and the workspace has nothing like it. A single name, such as /bin,
// is more likely a folder that a build will make.
func (s *settings) meantAsAbsolute(r rule) string {
	if r.path == nil || !strings.Contains(r.text, "(/") || strings.Contains(r.text, "(//") {
		return ""
	}
	rel, err := filepath.Rel(string(s.Workspace), r.path.Base)
	first, _, nested := strings.Cut(filepath.ToSlash(rel), "/")
	if err != nil || !nested || fspath.Exists(s.Workspace.Abs(first)) || !fspath.Exists("/"+rel) {
		return ""
	}
	return "/" + rel
}
