package ignore

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
)

// maxFileSize bounds how much of an ignore file is read.
const maxFileSize = 4 << 20

// A rule is one line of an ignore file.
type rule struct {
	glob string
	// prefix and suffix are the plain text at the ends of glob, which turns
	// most names away without a match being run.
	prefix, suffix string
	// base is the length of the path of the file's folder, with its separator.
	base                        int
	negated, anchored, onlyDirs bool
}

// parse appends the rules in text, which apply below the folder dir.
func parse(rules []rule, text, dir string) []rule {
	base := len(join(dir, ""))
	for line := range strings.Lines(strings.TrimPrefix(text, textfile.BOM)) {
		line = strings.TrimRight(line, "\r\n")
		glob := strings.TrimRight(line, " ")
		if strings.HasSuffix(glob, `\`) && glob != line {
			glob += " "
		}
		if glob == "" || glob[0] == '#' {
			continue
		}
		r := rule{base: base}
		glob, r.negated = strings.CutPrefix(glob, "!")
		glob, r.onlyDirs = strings.CutSuffix(glob, "/")
		r.anchored = strings.Contains(glob, "/")
		r.glob = translate(strings.TrimPrefix(glob, "/"))
		r.prefix, r.suffix = r.glob, r.glob
		if i := strings.IndexAny(r.glob, `*?[\`); i >= 0 {
			r.prefix, r.suffix = r.glob[:i], r.glob[strings.LastIndexAny(r.glob, `*?[]\/`)+1:]
		}
		if doublestar.ValidatePattern(r.glob) {
			rules = append(rules, r)
		}
	}
	return rules
}

// translate respells a pattern of Git's for doublestar, which gives braces a
// meaning, lacks named classes, and lets "a/**" match "a" itself.
func translate(glob string) string {
	if strings.ContainsAny(glob, "{}:") {
		glob = strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`,
			"[:digit:]", "0-9", "[:lower:]", "a-z", "[:upper:]", "A-Z", "[:alpha:]", "a-zA-Z",
			"[:alnum:]", "a-zA-Z0-9", "[:xdigit:]", "a-fA-F0-9", "[:space:]", " \t\r\n", "[:blank:]", " \t",
		).Replace(glob)
	}
	if strings.HasSuffix(glob, "/**") {
		glob += "/*"
	}
	return glob
}

func (r *rule) matches(path, name string, isDir bool) bool {
	if r.anchored {
		name = filepath.ToSlash(path[r.base:])
	}
	return (isDir || !r.onlyDirs) && strings.HasPrefix(name, r.prefix) && strings.HasSuffix(name, r.suffix) &&
		doublestar.MatchUnvalidated(r.glob, name)
}

// A scope holds the rules in force in a folder, weakest first. Those of
// .ignore files outrank Git's, and reach into nested repositories.
type scope struct{ git, own []rule }

func (s scope) ignores(path, name string, isDir bool) bool {
	for _, rules := range [][]rule{s.own, s.git} {
		for i := range slices.Backward(rules) {
			if rules[i].matches(path, name, isDir) {
				return !rules[i].negated
			}
		}
	}
	return false
}

// enter returns the scope inside dir, where has says which names exist.
func (s scope) enter(dir string, has func(name string) bool) scope {
	s.git = GitRules{git: s.git}.Enter(dir, has, Read).git
	if has(".ignore") {
		s.own = parse(slices.Clip(s.own), Read(join(dir, ".ignore")), dir)
	}
	return s
}

// GitDirs returns the Git folder of the repository at dir, and the one that it
// shares with its other worktrees. A submodule or a linked worktree has only a
// file that points to them.
func GitDirs(dir string) (own, common string) {
	follow := func(from, path string) string {
		path = strings.TrimSpace(path)
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(from, path)
	}
	own = join(dir, ".git")
	if path, ok := strings.CutPrefix(Read(own), "gitdir:"); ok {
		own = follow(dir, path)
	}
	return own, follow(own, Read(join(own, "commondir")))
}

// Read returns a file's text, or nothing if it cannot be read.
func Read(path string) string {
	f, _, err := textfile.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	data, _ := io.ReadAll(io.LimitReader(f, maxFileSize))
	return string(data)
}
