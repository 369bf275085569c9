package shell

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// maxPath is the length past which an operand names no file.
const maxPath = 4096

func isRooted(name string) bool {
	return name == "~" || strings.HasPrefix(name, "~/") || path.IsAbs(name) || filepath.IsAbs(name)
}

// locate returns name as seen from dir, or "" if that is not known.
func locate(dir, name string) string {
	for _, home := range []string{"$HOME", "${HOME}"} {
		if rest, ok := strings.CutPrefix(name, home); ok && isRooted("~"+rest) {
			name = "~" + rest
		}
	}
	switch {
	case isRooted(name):
	case dir == "" || len(dir) > maxPath:
		return ""
	case dir != ".":
		name = dir + "/" + name
	}
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return "~/" + path.Clean("./"+rest) // so that ".." cannot cancel the "~"
	}
	return path.Clean(name)
}

func (a *analysis) appendPath(paths []string, dir, name string) []string {
	if dir == "" || len(dir) > maxPath {
		dir = "." // a guess serves a rule that forbids better than nothing does
	}
	if name == "" || len(name) > maxPath || !a.spend(len(dir)+len(name)) {
		return paths
	}
	return append(paths, locate(dir, name))
}

// operands records the arguments that may name files, also as --flag=FILE and @FILE.
func (a *analysis) operands(args []string, dir string) {
	if dir != a.dir {
		a.Paths = a.appendPath(a.Paths, dir, ".")
	}
	if listed("echo printf", args[0]) {
		return
	}
	for i, arg := range args {
		if !isFlag(arg) && (i > 0 || strings.Contains(arg, "/")) {
			a.Paths = a.appendPath(a.Paths, dir, arg)
		}
		if at := strings.LastIndexAny(arg, "=@"); at >= 0 {
			a.Paths = a.appendPath(a.Paths, dir, arg[at+1:])
		}
	}
}

// workFolder returns the folder of a call, after git -C.
func workFolder(c call) string {
	if program(c.args) != "git" {
		return c.dir
	}
	own := len(c.args) - len(skipFlags(c.args[1:], gitValued, ""))
	return folderAfter(c.words[:own], "-C", c.dir)
}

// follow tracks the shell's folder across a call.
func (a *analysis) follow(c call) {
	if !listed("cd pushd popd", c.args[0]) {
		return
	}
	a.moves++
	last := c.words[len(c.words)-1]
	switch {
	case len(c.args) == 1 && last.text == "cd":
		a.dir = "~"
	case len(c.args) == 1 || last.kind != literal || strings.HasPrefix(last.text, "-"):
		a.dir = ""
	default:
		a.dir = locate(a.dir, last.text)
	}
}

// yieldsFlag reports whether a pattern may expand to a flag that is not
// spelled out, as * does beside a file named --output=x.
func (a *analysis) yieldsFlag(w word) bool {
	if w.kind != pattern {
		return false
	}
	if start := w.text[:w.fixed]; start != "" {
		return start[0] == '-' && !strings.Contains(start, "=")
	}
	// After one cd, which may have failed, the shell is in one of two folders.
	if strings.Contains(w.text, "{") || a.start == "" || a.moves > 1 || a.dir == "" || a.dir[0] == '~' {
		return true
	}
	first, _, _ := strings.Cut(w.text, "/")
	suffix := first[strings.LastIndexAny(first, "*?[]")+1:]
	if strings.Contains(first, "[") {
		suffix = ""
	}
	dir := filepath.FromSlash(a.dir)
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(a.start, dir)
	}
	return !a.spend(maxPath) || hasFlagName(dir, suffix) || a.moves > 0 && hasFlagName(a.start, suffix)
}

func hasFlagName(dir, suffix string) bool {
	entries, _ := os.ReadDir(dir) // the shell cannot list what this cannot
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool {
		return strings.HasPrefix(e.Name(), "-") && strings.HasSuffix(e.Name(), suffix)
	})
}
