package instructions

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
	"github.com/vtcode-go/vtcode/core/internal/text/mdfile"
	"github.com/vtcode-go/vtcode/core/internal/text/plain"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
)

const (
	maxFile = 256 << 10 // bytes
	// maxTotal bounds the bytes of the files that are read together.
	maxTotal = 512 << 10
	// maxHops is how many imports may follow from one another, as in Claude Code.
	maxHops = 4
	// maxEntries bounds the files and folders in one .claude/rules.
	maxEntries = 2000
)

var (
	errOutside = errors.New("it leads outside the repository or to a hidden file")
	errAbove   = errors.New("it is above the repository, and outside your home folder")
	errIgnored = errors.New("its folder is ignored by Git")
)

// A reader gathers files, each once, with what they import.
type reader struct {
	Places
	// repository is where links and imports must stay, or empty for the user's own files.
	repository string
	// seen holds the resolved paths and the texts so far.
	seen     map[string]bool
	size     int
	files    []File
	warnings []string
	// unread holds the keys of rules' front matter that have no effect.
	unread []string
}

// read adds the file at path, and reports whether there is one.
func (r *reader) read(path string) bool {
	if path == "" || !fspath.Exists(path) {
		return false
	}
	r.skip(path, r.add(path, File{}, nil))
	return true
}

// readClaudeFolder reads a .claude folder, whose rules' patterns start from base.
func (r *reader) readClaudeFolder(dir, base string) {
	if !fspath.Exists(dir) {
		return
	}
	r.read(filepath.Join(dir, "CLAUDE.md"))
	room := maxEntries
	r.readRules(filepath.Join(dir, "rules"), base, &room)
	if room < 0 {
		r.warn("%s has over %d files, and the rest are left out of the prompt", r.Workspace.Show(filepath.Join(dir, "rules")), maxEntries)
	}
}

// readRules follows links, since people share rules that way.
func (r *reader) readRules(dir, base string, room *int) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return
	}
	target := fspath.Resolve(dir)
	if r.seen[target] {
		return
	}
	r.seen[target] = true
	if r.repository != "" && !fspath.WithinAsSpelt(target, r.repository) {
		r.skip(dir, errOutside)
		return
	}
	entries, err := os.ReadDir(dir)
	r.skip(dir, err)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		*room--
		switch {
		case *room < 0:
			return
		case !entry.IsDir() && strings.EqualFold(filepath.Ext(path), ".md"):
			r.skip(path, r.add(path, File{base: base}, nil))
		case !entry.Type().IsRegular():
			r.readRules(path, base, room)
		case entry.Name()[0] != '.':
			r.skip(path, errors.New("a rule's name must end in .md"))
		}
	}
}

// add reads a file and its imports. f has what is known of it beforehand, and
// importers are the resolved paths of the files that led here.
func (r *reader) add(path string, f File, importers []string) error {
	target := fspath.Resolve(path)
	switch {
	case slices.Contains(importers, target):
		r.warn("%s imports %s, which makes a loop; each file is used once", f.Importer, r.Workspace.Show(path))
		return nil
	case r.seen[target] || r.seen[f.key(target)] || r.excludes(path) || r.excludes(target):
		return nil
	case len(importers) > maxHops:
		return fmt.Errorf("it is over %d imports away from %s", maxHops, r.Workspace.Show(importers[0]))
	case !r.allows(target, len(importers) > 0):
		return errOutside
	}
	text, err := r.text(path, target)
	if err != nil {
		return err
	}
	f.Path = r.Workspace.Show(path)
	if f.base != "" && f.Importer == "" {
		text = r.scope(&f, text)
	}
	if !strings.HasPrefix(strings.ToUpper(filepath.Base(target)), "AGENTS.") {
		text = mdfile.WithoutComments(text)
	}
	f.Text = strings.TrimSpace(text)
	// People keep copies of one text under both names.
	r.seen[f.key(target)] = true
	if f.Text != "" && !r.seen[f.key(f.Text)] {
		r.seen[f.key(f.Text)] = true
		r.files, r.size = append(r.files, f), r.size+len(f.Text)
	}
	r.addImports(f, append(slices.Clip(importers), target))
	return nil
}

// key marks a path or a text as seen for the file's patterns, so that a rule for
// some paths does not stand in for one that is for others.
func (f File) key(seen string) string {
	if f.Patterns == nil {
		return seen
	}
	return f.base + "\x00" + strings.Join(f.Patterns, ",") + "\x00" + seen
}

// allows keeps a repository, which chooses where its links and imports lead, to
// its own files.
func (r *reader) allows(target string, imported bool) bool {
	if r.repository == "" {
		return !imported || !r.Hidden(target)
	}
	inGit := slices.ContainsFunc(strings.Split(target, string(filepath.Separator)), func(name string) bool { return strings.EqualFold(name, ".git") })
	return fspath.WithinAsSpelt(target, r.repository) && !inGit && !r.Hidden(target)
}

func (r *reader) excludes(path string) bool {
	return r.repository != "" && slices.ContainsFunc(r.Exclude, func(glob string) bool {
		matched, _ := doublestar.Match(glob, filepath.ToSlash(path)) // a bad glob matches nothing
		return matched
	})
}

func (r *reader) text(path, target string) (string, error) {
	if info, err := os.Stat(target); err == nil && info.Size() > maxFile {
		return "", fmt.Errorf("it is over %d KiB", maxFile>>10)
	} else if err == nil && r.size+int(info.Size()) > maxTotal {
		return "", fmt.Errorf("the instructions would be over %d KiB in all", maxTotal>>10)
	}
	data, err := smallfile.Read(target)
	if err != nil {
		return "", err
	}
	text, guessed, err := mdfile.Text(data)
	if guessed {
		r.warn("%s is not UTF-8, so it is read as Windows-1252", r.Workspace.Show(path))
	}
	return text, err
}

// scope gives a rule the patterns of its front matter, and returns its body.
func (r *reader) scope(f *File, text string) string {
	front, body, err := mdfile.Split(text)
	if err != nil {
		r.warn("%s is used for every path: %v", f.Path, err)
		return text
	}
	for _, pattern := range front.List("paths", ",") {
		f.Patterns = append(f.Patterns, pattern)
		if !doublestar.ValidatePattern(pattern) {
			r.warn("%s has the pattern %.100q, which is not a valid glob", f.Path, pattern)
		}
	}
	r.unread = append(r.unread, front.Unread()...)
	return body
}

// unused names the keys that have no effect, if there are any.
func (r *reader) unused() []string {
	if len(r.unread) == 0 {
		return nil
	}
	keys := slices.Compact(slices.Sorted(slices.Values(r.unread)))
	return []string{fmt.Sprintf("In the files of rules, vtcode does not use %.4000s", plain.Line(strings.Join(keys, ", ")))}
}

func (r *reader) addImports(f File, importers []string) {
	dir := filepath.Dir(importers[len(importers)-1])
	tried := map[string]bool{}
	for _, word := range mdfile.Mentions(f.Text) {
		path := fspath.From(dir, filepath.FromSlash(word))
		if rest, ok := strings.CutPrefix(word, "~/"); ok {
			path = filepath.Join(r.Dirs.Home, rest)
		}
		// Most such words are people, packages and decorators.
		info, err := os.Stat(path)
		if tried[path] || (err != nil || info.IsDir()) && !strings.EqualFold(filepath.Ext(word), ".md") {
			continue
		}
		tried[path] = true
		if err == nil {
			err = r.add(filepath.Clean(path), File{Importer: f.Path, Patterns: f.Patterns, base: f.base}, importers)
		}
		if err != nil {
			r.warn("%s imports %.200q, which is left out of the prompt: %v", f.Path, word, textfile.Cause(err))
		}
	}
}

func (r *reader) skip(path string, err error) {
	if err != nil {
		r.warn("%s is left out of the prompt: %v", r.Workspace.Show(path), textfile.Cause(err))
	}
}

func (r *reader) warn(format string, args ...any) {
	const most = 50
	switch {
	case len(r.warnings) < most:
		r.warnings = append(r.warnings, fmt.Sprintf(format, args...))
	case len(r.warnings) == most:
		r.warnings = append(r.warnings, "More instruction files have faults than can be listed")
	}
}
