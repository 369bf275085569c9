package config

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
	"github.com/vtcode-go/vtcode/core/internal/system/git"
)

// A foreignFile is a file of settings that belongs to Claude Code or Codex.
type foreignFile struct {
	path  string
	scope scope
	parse func(*foreignReader)
}

// A scope says whose a file is, and so which approval covers it.
type scope int

const (
	userScope scope = iota
	workspaceScope
	// aboveScope is a folder above the workspace, in its repository. Only what
	// restricts is taken from there, since its hooks expect to run in that folder.
	aboveScope
)

// foreignFiles lists those that exist: an administrator's, the user's, and then the
// repository's from its root down.
func (s Sources) foreignFiles() (files []foreignFile) {
	add := func(scope scope, read func(*foreignReader), dir string, names ...string) {
		for _, name := range names {
			if path := filepath.Join(dir, name); fspath.Exists(path) {
				files = append(files, foreignFile{path, scope, read})
			}
		}
	}
	addCodex := func(scope scope, dir string) {
		if !fspath.Exists(dir) {
			return
		}
		add(scope, (*foreignReader).codexConfig, dir, "config.toml")
		add(scope, (*foreignReader).codexHooks, dir, "hooks.json")
		add(scope, (*foreignReader).codexRules, dir, matching(dir, "rules/*.rules")...)
	}
	if fspath.Exists(s.Dirs.Claude) {
		if dir := s.Dirs.ClaudeManaged; fspath.Exists(dir) {
			add(userScope, (*foreignReader).claudeSettings, dir, "managed-settings.json")
			add(userScope, (*foreignReader).claudeSettings, dir, matching(dir, "managed-settings.d/*.json")...)
		}
		add(userScope, (*foreignReader).claudeSettings, s.Dirs.Claude, "settings.json")
	}
	addCodex(userScope, s.Dirs.Codex)
	for _, dir := range git.FromRoot(s.Workspace) {
		scope := aboveScope
		if dir == s.Workspace {
			scope = workspaceScope
		}
		// In the home folder, these are the user's own again.
		if claude := filepath.Join(dir, ".claude"); fspath.Exists(claude) {
			if realPath(claude) != realPath(s.Dirs.Claude) {
				add(scope, (*foreignReader).claudeSettings, claude, "settings.json")
			}
			add(scope, (*foreignReader).claudeSettings, claude, localSettings)
		}
		if codex := filepath.Join(dir, ".codex"); fspath.Exists(codex) && realPath(codex) != realPath(s.Dirs.Codex) {
			addCodex(scope, codex)
		}
	}
	return files
}

func matching(dir, glob string) []string {
	names, _ := fs.Glob(os.DirFS(dir), glob) // only a malformed glob fails
	return names
}

// compatEnabled says what compat.enabled will be once the command line is merged.
func (l *Loaded) compatEnabled(s Sources) bool {
	ahead := newLoaded()
	ahead.Settings.Compat = l.Settings.Compat
	_ = ahead.loadCommandLine(s) // Load meets the same error
	return ahead.Settings.Compat.Enabled
}

// loadForeign adds what Claude Code's and Codex's files set. No fault in one of
// them is an error.
func (l *Loaded) loadForeign(s Sources) error {
	if !l.Settings.Compat.Enabled {
		return nil
	}
	l.nameOtherClaudeFiles(filepath.Join(s.Workspace, ".claude"))
	files := s.foreignFiles()
	if path := s.claudeStateFile(); fspath.Exists(path) {
		files = append(files, foreignFile{path, userScope, (*foreignReader).claudeServers})
	}
	if len(files) == 0 {
		return nil
	}
	approved, err := loadApprovals(s)
	if err != nil {
		return err
	}
	r := &foreignReader{Loaded: l, sources: s, approved: approved, seen: map[string]bool{}}
	for _, file := range files {
		r.foreignFile = file
		r.shown = s.show(r.path)
		r.parse(r)
		r.unused(r.path, "", r.unread...)
		if len(r.above) > 0 {
			r.Unused = append(r.Unused, fmt.Sprintf("%s: its %s apply only when vtcode starts in that folder", r.path, strings.Join(r.above, " and ")))
		}
		r.unread, r.above = nil, nil
	}
	return nil
}

// A foreignReader takes the settings from one file after another.
type foreignReader struct {
	*Loaded
	sources  Sources
	approved approvals
	// seen holds the items so far, since one that two files set counts once.
	seen map[string]bool
	// servers are those so far, whether approved or held.
	servers []MCPServer
	// hooksOff says that the user has disabled Claude Code's hooks.
	hooksOff bool
	// onlyApproved drops an item that would otherwise be held.
	onlyApproved bool

	// The file at hand, with what is not used of it, and what is not used only
	// because it is above the workspace.
	foreignFile
	shown         string
	unread, above []string
}

// restrict adds an item to a list, with no approval.
func (r *foreignReader) restrict(item any, path ...string) {
	set := listOf(item, path)
	if line := set.String(); !r.seen[line] {
		r.seen[line] = true
		r.merge(layer{name: r.shown, file: r.path}, []setting{set})
	}
}

// loosen adds an item to a list if the user has approved it, and else holds it.
func (r *foreignReader) loosen(item any, path ...string) {
	if r.scope == aboveScope {
		kind := map[string]string{"permissions": "allow rules", "hooks": "hooks", "mcp": "servers"}[path[0]]
		if !slices.Contains(r.above, kind) {
			r.above = append(r.above, kind)
		}
		return
	}
	set := listOf(item, path)
	line := set.String()
	digest := digestOf(line)
	approved := r.approved[r.scope][digest]
	if r.seen[line] || r.onlyApproved && !approved {
		return
	}
	r.seen[line] = true
	r.items[r.scope] = append(r.items[r.scope], digest)
	if approved {
		r.merge(layer{name: r.shown, file: r.path}, []setting{set})
	} else {
		r.Held.add(r.shown, set)
	}
}

// listOf returns the setting that adds one item to the list at path.
func listOf(item any, path []string) setting {
	key := schema().find(path...)
	return setting{path, key, reflect.Append(key.fresh(), reflect.ValueOf(item))}
}

// addServer holds or adds a server, unless an earlier one has its name.
func (r *foreignReader) addServer(server MCPServer) {
	if err := server.check(); err != nil {
		r.skipServer(r.path, server.Name, err)
		return
	}
	earlier := slices.Concat(r.Settings.MCP.Providers, r.heldServers, r.servers)
	if i := slices.IndexFunc(earlier, named(server.Name)); i >= 0 {
		if earlier[i].Target() != server.Target() {
			r.Unused = append(r.Unused, fmt.Sprintf("%s: the MCP server %s is not used, as another file has one of that name", r.path, quote(server.Name)))
		}
		return
	}
	if r.scope != aboveScope {
		r.servers = append(r.servers, server)
	}
	r.loosen(server, serversPath()...)
}

// show names a file briefly.
func (s Sources) show(path string) string {
	for _, base := range []struct{ dir, as string }{{s.Workspace, ""}, {s.Dirs.Home, "~/"}} {
		if rel, err := filepath.Rel(base.dir, path); err == nil && filepath.IsLocal(rel) {
			return escape(base.as + filepath.ToSlash(rel))
		}
	}
	return escape(path)
}

// unused names what vtcode has no use for in a file, or in a part of it.
func (l *Loaded) unused(file, part string, names ...string) {
	if len(names) == 0 {
		return
	}
	if part != "" {
		part = ", in " + shorten(part)
	}
	l.Unused = append(l.Unused, fmt.Sprintf("%s%s: vtcode does not use %s", file, part, listed(names)))
}

// listed joins names for a message, each once.
func listed(names []string) string {
	const most = 60
	var shown []string
	seen := map[string]bool{}
	for _, name := range names {
		if !seen[name] && len(shown) < most {
			shown = append(shown, shorten(escape(name)))
		}
		seen[name] = true
	}
	if len(seen) > most {
		shown = append(shown, fmt.Sprintf("and %d more", len(seen)-most))
	}
	return strings.Join(shown, ", ")
}
