package permit

import (
	"errors"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
)

// parsePath reads a pattern in which / is the workspace, // the root and ~/ the
// home folder. As in .gitignore, a name with no slash matches at any depth.
func parsePath(pattern string, c Config) (*fspath.Pattern, error) {
	root := string(c.Workspace)
	switch {
	case strings.HasPrefix(pattern, "//"):
		root = filepath.VolumeName(root) + string(filepath.Separator)
	case pattern == "~" || strings.HasPrefix(pattern, "~/"):
		root, pattern = c.Home, pattern[1:]
	case !strings.Contains(strings.TrimSuffix(pattern, "/"), "/") && strings.Trim(pattern, "./") != "":
		pattern = "**/" + pattern
	}
	pattern = path.Clean("./" + pattern)
	if root == "" {
		return nil, errors.New("the home folder is unknown; set HOME, or start the path with //")
	}
	if !doublestar.ValidatePattern(pattern) {
		return nil, errors.New("the path is not a valid glob; check its brackets and braces")
	}
	return new(fspath.NewPattern(root, pattern)), nil
}
