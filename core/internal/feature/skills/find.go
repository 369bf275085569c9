package skills

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/vtcode-go/vtcode/core/internal/system/git"
	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
	"github.com/vtcode-go/vtcode/core/tool"
)

// The limits on one folder of skills, commands or agents.
const (
	maxEntries = 5000
	maxDepth   = 4
	maxName    = 128
)

// A file is a definition, with its name settled and its path resolved.
type file struct {
	document
	path string
	// alias is the name that its path gives it.
	alias string
	// repository is the folder that it belongs to, or empty for the user's own.
	repository tool.Workspace
}

// A layout picks the definitions among the entries of the folder rel, by the
// names that they have unless they give their own. It says whether there may be
// more in the folders below.
type layout func(rel string, entries []fs.DirEntry) (found []candidate, deeper bool)

// A candidate with no name looks like a definition, but is not where one is read.
type candidate struct{ base, name string }

// skillFiles stops at a SKILL.md, as the rest of its folder is its own material.
func skillFiles(rel string, entries []fs.DirEntry) (found []candidate, deeper bool) {
	if rel == "" {
		for _, loose := range namedByPath(rel, entries, false) {
			found = append(found, candidate{base: loose.base})
		}
		return found, true
	}
	i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), "SKILL.md") })
	if i < 0 {
		return nil, true
	}
	return []candidate{{entries[i].Name(), filepath.Base(rel)}}, false
}

func commandFiles(rel string, entries []fs.DirEntry) ([]candidate, bool) {
	return namedByPath(rel, entries, false), true
}

func agentFiles(rel string, entries []fs.DirEntry) ([]candidate, bool) {
	return namedByPath(rel, entries, true), true
}

func namedByPath(rel string, entries []fs.DirEntry, withTOML bool) (found []candidate) {
	for _, e := range entries {
		if base := e.Name(); (isMarkdown(base) || isTOML(base) && withTOML) && !strings.EqualFold(base, "README.md") {
			name := filepath.Join(rel, strings.TrimSuffix(base, filepath.Ext(base)))
			found = append(found, candidate{base, strings.ReplaceAll(name, string(filepath.Separator), ":")})
		}
	}
	return found
}

func isMarkdown(path string) bool { return strings.EqualFold(filepath.Ext(path), ".md") }

func isTOML(path string) bool { return filepath.Ext(path) == ".toml" }

// A search gathers the definitions of one kind.
type search struct {
	workspace tool.Workspace
	layout    layout
	// repository is where links must stay, or empty in the user's own folders.
	repository tool.Workspace
	entries    int
	found      []file
	warnings   []string
	// named holds the text of each name so far.
	named map[string]string
	// loose are the files that are not where a definition is read, and hidden
	// those that differ from an earlier one of their name.
	loose, hidden []string
	// unread holds, by name, the parts of a definition's values that have no effect.
	unread map[string][]string
}

// load reads the folders, of which the first is vtcode's own and the others
// belong to Claude Code or Codex.
func load(p Places, l layout, folders ...string) *search {
	s := &search{workspace: p.Workspace, layout: l, named: map[string]string{}, unread: map[string][]string{}}
	if !p.Compat {
		folders = folders[:1]
	}
	visit := func(dir string, repository tool.Workspace) {
		s.repository, s.entries = repository, 0
		s.walk(dir, "", maxDepth)
	}
	above := git.FromRoot(string(p.Workspace))
	root, home := tool.Workspace(p.Workspace.Resolve(above[0])), p.Workspace.Resolve(p.Dirs.Home)
	for _, dir := range slices.Backward(above) {
		if p.Dirs.Home != "" && dir == home {
			break
		}
		for _, folder := range folders {
			visit(filepath.Join(dir, folder), root)
		}
	}
	for _, folder := range folders {
		if dir := p.usersFolder(folder); filepath.IsAbs(dir) {
			visit(dir, "")
		}
	}
	s.found = slices.DeleteFunc(s.found, func(f file) bool { return p.Hidden != nil && p.Hidden(f.path) })
	return s
}

// usersFolder returns the user's own counterpart of a workspace's folder.
func (p Places) usersFolder(folder string) string {
	switch owner, kind, _ := strings.Cut(folder, "/"); owner {
	case ".claude":
		return filepath.Join(p.Dirs.Claude, kind)
	case ".codex":
		return filepath.Join(p.Dirs.Codex, kind)
	}
	return filepath.Join(p.Dirs.Home, folder)
}

// report returns the warnings, and names the keys that nothing has read.
func (s *search) report(kind string) Report {
	var unread []string
	users := map[string][]string{}
	for _, f := range s.found {
		for _, key := range append(f.Unread(), s.unread[f.name]...) {
			if users[key] == nil {
				unread = append(unread, key)
			}
			users[key] = append(users[key], f.name)
		}
	}
	report := Report{Warnings: s.warnings}
	for i, key := range unread {
		unread[i] = fmt.Sprintf("%.60s (%s", key, users[key][0])
		if len(users[key]) > 1 {
			unread[i] += fmt.Sprintf(" and %d more", len(users[key])-1)
		}
		unread[i] += ")"
	}
	if len(unread) > 0 {
		report.Unused = []string{fmt.Sprintf("In the files of %s, vtcode does not use %.4000s", kind, strings.Join(unread, ", "))}
	}
	if len(s.loose) > 0 {
		report.Unused = append(report.Unused, fmt.Sprintf("A skill must be a folder with a SKILL.md, so vtcode does not use %.4000s", strings.Join(s.loose, ", ")))
	}
	if len(s.hidden) > 0 {
		report.Unused = append(report.Unused, fmt.Sprintf("Other %s have the same names, so vtcode does not use %.4000s", kind, strings.Join(s.hidden, ", ")))
	}
	return report
}

// walk reads the folder rel of top. It follows links, since installers of
// skills link one copy into the folder of each program.
func (s *search) walk(top, rel string, depth int) {
	dir := filepath.Join(top, rel)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() || depth == 0 {
		return
	}
	if !s.allows(s.workspace.Resolve(dir)) {
		s.skip(dir, errLeaves)
		return
	}
	entries, err := os.ReadDir(dir)
	s.entries += len(entries)
	if s.entries > maxEntries {
		s.skip(top, fmt.Errorf("what is past its first %d files is not read", maxEntries))
		return
	}
	s.skip(dir, err)
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return strings.HasPrefix(e.Name(), ".") })
	found, deeper := s.layout(rel, entries)
	for _, c := range found {
		path := filepath.Join(dir, c.base)
		if c.name == "" {
			s.loose = append(s.loose, s.workspace.Show(path))
			continue
		}
		s.skip(path, s.read(path, c.name))
	}
	for _, entry := range entries {
		if !deeper || entry.Type().IsRegular() {
			continue
		}
		// A link to a folder may lead somewhere only on its author's machine.
		if path := filepath.Join(dir, entry.Name()); !entry.IsDir() && !isMarkdown(path) && !isTOML(path) {
			_, err := os.Stat(path)
			s.skip(path, err)
		}
		s.walk(top, filepath.Join(rel, entry.Name()), depth-1)
	}
}

var errLeaves = errors.New("it links to something that is not the repository's own Markdown")

func (s *search) allows(target string) bool {
	return s.repository == "" || s.repository.Contains(target)
}

func (s *search) read(link, name string) error {
	path := s.workspace.Resolve(link)
	// A link to .env or .git/config would stay inside the repository.
	if !s.allows(path) || s.repository != "" && !isMarkdown(path) && (!isTOML(path) || filepath.Base(path) != filepath.Base(link)) {
		return errLeaves
	}
	data, err := smallfile.Read(path)
	if err != nil {
		return err
	}
	doc, err := parse(link, data)
	if err != nil {
		return err
	}
	doc.name = commandName(cmp.Or(doc.name, name))
	if doc.name == "" || len(doc.name) > maxName {
		return fmt.Errorf("its name must have from 1 to %d letters or digits", maxName)
	}
	if earlier, taken := s.named[doc.name]; !taken {
		s.found, s.named[doc.name] = append(s.found, file{doc, path, commandName(name), s.repository}), doc.body
	} else if earlier != doc.body {
		s.hidden = append(s.hidden, s.workspace.Show(link))
	}
	return nil
}

// skip warns of err, if there is one, once.
func (s *search) skip(path string, err error) {
	if err == nil {
		return
	}
	if warning := fmt.Sprintf("Skipped %s: %v", s.workspace.Show(path), textfile.Cause(err)); !slices.Contains(s.warnings, warning) {
		s.warnings = append(s.warnings, warning)
	}
}

// commandName makes a name into one that can be typed after a slash.
func commandName(name string) string {
	name = strings.ReplaceAll(name, ": ", ":")
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) && r != '_' && r != ':'
	}), "-")
}
