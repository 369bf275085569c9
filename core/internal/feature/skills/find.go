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
}

// A layout picks the definitions among the entries of the folder rel, by the
// names that they have unless they give their own. It says whether there may be
// more in the folders below.
type layout func(rel string, entries []fs.DirEntry) (found []candidate, deeper bool)

type candidate struct{ base, name string }

// skillFiles stops at a SKILL.md, as the rest of its folder is its own material.
func skillFiles(rel string, entries []fs.DirEntry) ([]candidate, bool) {
	i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), "SKILL.md") })
	if i < 0 || rel == "" {
		return nil, true
	}
	return []candidate{{entries[i].Name(), filepath.Base(rel)}}, false
}

func markdownFiles(rel string, entries []fs.DirEntry) (found []candidate, deeper bool) {
	for _, e := range entries {
		if base := e.Name(); isMarkdown(base) && !strings.EqualFold(base, "README.md") {
			name := filepath.Join(rel, strings.TrimSuffix(base, filepath.Ext(base)))
			found = append(found, candidate{base, strings.ReplaceAll(name, string(filepath.Separator), ":")})
		}
	}
	return found, true
}

func isMarkdown(path string) bool { return strings.EqualFold(filepath.Ext(path), ".md") }

// A search gathers the definitions of one kind.
type search struct {
	workspace tool.Workspace
	layout    layout
	// repository is where links must stay, or empty in the user's own folders.
	repository tool.Workspace
	entries    int
	found      []file
	named      map[string]bool
	warnings   []string
}

func load(workspace, home string, l layout, folders ...string) ([]file, []string) {
	s := search{workspace: tool.Workspace(workspace), layout: l, named: map[string]bool{}}
	visit := func(base string, repository tool.Workspace) {
		for _, folder := range folders {
			s.repository, s.entries = repository, 0
			s.walk(filepath.Join(base, folder), "", maxDepth)
		}
	}
	root, realHome := git.Root(workspace), s.workspace.Resolve(home)
	for dir := workspace; home == "" || dir != realHome; dir = filepath.Dir(dir) {
		visit(dir, tool.Workspace(s.workspace.Resolve(root)))
		if dir == root {
			break
		}
	}
	if home != "" {
		visit(home, "")
	}
	return s.found, s.warnings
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
	if s.entries += len(entries); s.entries > maxEntries {
		s.skip(top, fmt.Errorf("what is past its first %d files is not read", maxEntries))
		return
	}
	s.skip(dir, err)
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return strings.HasPrefix(e.Name(), ".") })
	found, deeper := s.layout(rel, entries)
	for _, c := range found {
		path := filepath.Join(dir, c.base)
		s.skip(path, s.read(path, c.name))
	}
	for _, entry := range entries {
		if deeper && !entry.Type().IsRegular() {
			s.walk(top, filepath.Join(rel, entry.Name()), depth-1)
		}
	}
}

var errLeaves = errors.New("it links to something that is not the repository's own Markdown")

func (s *search) allows(target string) bool {
	return s.repository == "" || s.repository.Contains(target)
}

func (s *search) read(path, name string) error {
	path = s.workspace.Resolve(path)
	// A link to .env or .git/config would stay inside the repository.
	if !s.allows(path) || s.repository != "" && !isMarkdown(path) {
		return errLeaves
	}
	data, err := smallfile.Read(path)
	if err != nil {
		return err
	}
	doc, err := parse(data)
	if err != nil {
		return err
	}
	doc.Name = commandName(cmp.Or(doc.Name, name))
	if doc.Name == "" || len(doc.Name) > maxName {
		return fmt.Errorf("its name must have from 1 to %d letters or digits", maxName)
	}
	if !s.named[doc.Name] {
		s.found, s.named[doc.Name] = append(s.found, file{doc, path}), true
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
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) && r != '_' && r != ':'
	}), "-")
}
