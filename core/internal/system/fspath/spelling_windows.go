package fspath

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

// gitBashDrive matches the start of /c/work, and of the /C:/work in a file URI.
var gitBashDrive = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^/([A-Za-z]):?(?:/|$)`) })

// Native rewrites the other ways to spell the start of a path, so that the result is
// either plainly relative or starts like C:\ or \\host\share. What a path leaves out
// is taken from the folder dir.
func Native(dir, path string) string {
	path = filepath.FromSlash(gitBashDrive().ReplaceAllString(path, `$1:/`))
	for _, prefix := range []string{`\\?\`, `\\.\`, `\??\`} {
		rest, found := strings.CutPrefix(path, prefix)
		switch {
		case found && hasDrive(rest):
			path = rest
		case found && strings.HasPrefix(strings.ToUpper(rest), `UNC\`):
			path = `\\` + rest[len(`UNC\`):]
		}
	}
	if hasDrive(path) {
		drive, rest := strings.ToUpper(path[:2]), path[2:]
		if !strings.HasPrefix(rest, `\`) && drive == filepath.VolumeName(dir) { // as in C:notes.txt
			return dir + `\` + rest
		}
		return drive + `\` + strings.TrimPrefix(rest, `\`)
	}
	if filepath.VolumeName(path) == "" && path != "" && os.IsPathSeparator(path[0]) {
		return filepath.VolumeName(dir) + path
	}
	return path
}

func hasDrive(path string) bool { return len(filepath.VolumeName(path)) == len("C:") && path[1] == ':' }

// IsAlias reports whether an absolute path names a device such as NUL, or a stream of
// a file such as .env::$DATA, which no rule about that file would match.
func IsAlias(path string) bool {
	volume := filepath.VolumeName(path)
	rest := strings.TrimLeft(path[len(volume):], `\`)
	return strings.Contains(volume, "?") || strings.HasPrefix(volume, `\\.`) || rest != "" && !filepath.IsLocal(rest)
}

// storedSpelling gives the part of a path that exists its true case and long names.
// From the other names it drops the final dots and spaces, as Windows would.
func storedSpelling(path string) string {
	parent := filepath.Dir(path)
	if name := strings.TrimRight(filepath.Base(path), ". "); name != "" && parent != path {
		path = filepath.Join(parent, name)
	}
	if stored, err := filepath.EvalSymlinks(path); err == nil {
		return stored
	}
	if parent != path {
		return filepath.Join(storedSpelling(parent), filepath.Base(path))
	}
	return path
}
