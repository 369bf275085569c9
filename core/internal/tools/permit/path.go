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
	if len(pattern) > 2 && strings.ContainsAny(pattern[:1], `"'`) && pattern[0] == pattern[len(pattern)-1] {
		pattern = pattern[1 : len(pattern)-1]
	}
	if !strings.HasPrefix(pattern, `\!`) {
		pattern = filepath.ToSlash(pattern) // so on Windows a backslash escapes nothing else
	}
	for _, home := range []string{"$HOME", "${HOME}", "%USERPROFILE%"} {
		if rest, ok := strings.CutPrefix(pattern, home); ok && (rest == "" || rest[0] == '/') {
			pattern = "~" + rest
		}
	}
	root := string(c.Workspace)
	drive, onDrive := cutDrive(pattern)
	switch first, _, nested := strings.Cut(pattern, "/"); {
	case isVariable(first), nested && len(first) > 1 && first[0] == '~':
		return nil, errors.New("only ~ and $HOME are expanded; write the path out, starting with // for the root")
	case strings.HasPrefix(pattern, "!"):
		return nil, errors.New(`a rule has no exceptions; if the name starts with !, put a backslash before it`)
	case drive != "":
		root, pattern = drive, onDrive
	case strings.HasPrefix(pattern, "//") || c.isAbsolute(pattern):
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

// cutDrive splits a pattern that starts with a Windows drive, as C:/work and //c/work
// do. The drive is "" for any other.
func cutDrive(pattern string) (drive, rest string) {
	first, rest, _ := strings.Cut(strings.TrimLeft(pattern, "/"), "/")
	if strings.HasPrefix(pattern, "//") && len(first) == 1 {
		first += ":"
	}
	if first == "" || filepath.VolumeName(first) != first {
		return "", pattern
	}
	return strings.ToUpper(first) + string(filepath.Separator), rest
}

// isVariable tells $XDG_CONFIG_HOME from a file such as $id.tsx.
func isVariable(name string) bool {
	name, marked := strings.CutPrefix(name, "$")
	return marked && name != "" && (name[0] == '{' || strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789") == "")
}

// isAbsolute reports whether a pattern with one slash can only have been meant from
// the root: it spells out the workspace or the home folder, and the workspace has no
// folder of that name.
func (c Config) isAbsolute(pattern string) bool {
	if !strings.HasPrefix(pattern, "/") {
		return false
	}
	spells := func(dir string) bool { return len(dir) > 1 && fspath.Within(filepath.Clean(pattern), dir) }
	first, _, nested := strings.Cut(pattern[1:], "/")
	return nested && (spells(string(c.Workspace)) || spells(c.Home)) && !fspath.Exists(c.Workspace.Abs(first))
}
