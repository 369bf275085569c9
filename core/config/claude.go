package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	quick "github.com/segmentio/encoding/json"

	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
	"github.com/vtcode-go/vtcode/core/internal/system/git"
	"github.com/vtcode-go/vtcode/core/internal/text/claude"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
)

// maxClaudeState bounds .claude.json, which grows with each project that is opened.
const maxClaudeState = 64 << 20

const localSettings = "settings.local.json"

// claudeFile is what is used of a settings.json.
type claudeFile struct {
	Permissions            json.RawMessage
	Hooks                  map[string][]claudeHookGroup
	DisableAllHooks        bool
	ClaudeMdExcludes       []string
	DisabledMcpjsonServers []string
}

func (r *foreignReader) claudeSettings() {
	var file claudeFile
	r.unread = r.readJSON(r.path, &file)

	var permissions struct{ Deny, Ask, Allow []string }
	unread, err := decodeJSON(file.Permissions, &permissions)
	if err != nil {
		r.warn(r.path, "ignored in part: in permissions, "+jsonProblem(err))
	}
	for _, key := range unread {
		r.unread = append(r.unread, "permissions."+key)
	}
	r.claudeRules("deny", permissions.Deny)
	r.claudeRules("ask", permissions.Ask)
	r.claudeRules("allow", permissions.Allow)

	for _, glob := range file.ClaudeMdExcludes {
		r.restrict(glob, "context", "exclude_instructions")
	}
	// A repository's disableAllHooks cannot turn off the user's own hooks.
	r.hooksOff = r.hooksOff || file.DisableAllHooks && r.scope == userScope
	if r.hooksOff || file.DisableAllHooks || len(file.Hooks) == 0 {
		return
	}
	// Nor can it lift a guard that the user has approved, since a command can create the local file.
	r.onlyApproved = r.scope != userScope && peekClaudeFile(filepath.Join(filepath.Dir(r.path), localSettings)).DisableAllHooks
	before := len(r.added)
	r.addHooks(file.Hooks)
	if r.onlyApproved && len(r.added) > before {
		r.warn(r.path, `the hooks that you approved still run despite disableAllHooks; "/permissions withdraw settings" stops them`)
	}
	r.onlyApproved = false
}

// nameOtherClaudeFiles names the set-up in a .claude folder that nothing reads:
// features that vtcode lacks, and hooks and servers that belong in another file.
func (l *Loaded) nameOtherClaudeFiles(dir string) {
	if !fspath.Exists(dir) {
		return
	}
	names := []string{"hooks.json", "mcp.json", ".mcp.json", "launch.json", "output-styles", "workflows"}
	l.unused(dir, "", slices.DeleteFunc(names, func(name string) bool { return !fspath.Exists(filepath.Join(dir, name)) })...)
}

// peekClaudeFile reads a file whose faults are reported when its turn comes.
func peekClaudeFile(path string) (file claudeFile) {
	newLoaded().readJSON(path, &file)
	return file
}

// declinedServers lists those of .mcp.json that the user has turned down in Claude Code.
func declinedServers(s Sources) (names []string) {
	for _, file := range s.foreignFiles() {
		if strings.HasPrefix(filepath.Base(file.path), "settings.") {
			for _, name := range peekClaudeFile(file.path).DisabledMcpjsonServers {
				names = append(names, ServerName(name))
			}
		}
	}
	return names
}

var ruleLists = map[string]claude.List{"deny": claude.Deny, "ask": claude.Ask, "allow": claude.Allow}

func (r *foreignReader) claudeRules(list string, texts []string) {
	for _, text := range texts {
		rule := claude.ParseRule(text)
		if name, ok := deniedAgent(rule); ok && list == "deny" {
			r.restrict(name, "subagents", "disabled")
			continue
		}
		own, err := r.translate(rule, ruleLists[list])
		r.addRules(list, text, own, err)
	}
}

// addRules adds the translation of a rule, or says why there is none. A rule
// that would have stopped something gets a warning at every start.
func (r *foreignReader) addRules(list, text string, own []string, err error) {
	switch {
	case err != nil && (list == "allow" || errors.Is(err, claude.ErrNoSuchTool)):
		r.unread = append(r.unread, "the "+list+" rule "+text)
		return
	case err != nil:
		r.warn(r.path, fmt.Sprintf("the %s rule %s does not apply: %s", list, shorten(quote(text)), escape(err.Error())))
		return
	}
	for _, rule := range own {
		if list == "allow" {
			r.loosen(rule, "permissions", list)
		} else {
			r.restrict(rule, "permissions", list)
		}
	}
}

// translate returns a rule of the file at hand in vtcode's terms.
func (r *foreignReader) translate(rule claude.Rule, list claude.List) ([]string, error) {
	anchor := ""
	switch r.scope {
	case userScope:
		if managed := r.sources.Dirs.ClaudeManaged; managed == "" || !fspath.Within(r.path, managed) {
			anchor = filepath.Dir(r.path)
		}
	case aboveScope:
		anchor = filepath.Dir(filepath.Dir(r.path))
		if isFileRule(rule) && strings.Contains(strings.TrimSuffix(rule.Pattern, "/"), "/") && !strings.ContainsAny(rule.Pattern[:1], "/~!") {
			rule.Pattern = "/" + strings.TrimPrefix(rule.Pattern, "./") // it was written for that folder
		}
	}
	own, err := rule.Translate(list, anchor)
	if err != nil {
		return nil, err
	}
	return own, r.sources.checkEach(own)
}

func isFileRule(rule claude.Rule) bool {
	return slices.Contains([]string{"Read", "Edit", "Write", "MultiEdit"}, rule.Tool)
}

// checkEach returns only the reason why a rule is refused, as the rule is not
// the text that the user wrote.
func (s Sources) checkEach(rules []string) error {
	for _, rule := range rules {
		if s.CheckRule == nil {
			break
		}
		if err := s.CheckRule(rule); err != nil {
			if reason := errors.Unwrap(err); reason != nil {
				return reason
			}
			return err
		}
	}
	return nil
}

// deniedAgent returns the type of subagent that a rule such as Agent(Explore) names.
func deniedAgent(rule claude.Rule) (name string, ok bool) {
	if rule.Tool != "Agent" && rule.Tool != "Task" || rule.Pattern == "" || strings.ContainsAny(rule.Pattern, ":*") {
		return "", false
	}
	return claude.AgentType(rule.Pattern), true
}

// translateOwnRules lets vtcode's own files hold rules in Claude Code's form.
func translateOwnRules(set setting) setting {
	list, ok := ruleLists[set.path[len(set.path)-1]]
	if !ok || set.path[0] != "permissions" {
		return set
	}
	rules := []string{}
	for _, text := range set.value.Interface().([]string) {
		own, err := claude.ParseRule(text).Translate(list, "")
		if err != nil {
			own = []string{text}
		}
		rules = append(rules, own...)
	}
	set.value = reflect.ValueOf(rules)
	return set
}

// claudeStateFile is where Claude Code keeps the user's servers.
func (s Sources) claudeStateFile() string {
	switch s.Dirs.Claude {
	case "":
		return ""
	case filepath.Join(s.Dirs.Home, ".claude"):
		return filepath.Join(s.Dirs.Home, ".claude.json")
	}
	return filepath.Join(s.Dirs.Claude, ".claude.json")
}

// claudeServers adds the servers that the user gave to this project, and then
// those for every project. The rest of the file is Claude Code's own state.
func (r *foreignReader) claudeServers() {
	type servers struct {
		MCPServers map[string]json.RawMessage `json:"mcpServers"`
		Disabled   []string                   `json:"disabledMcpServers"`
	}
	var file struct {
		servers
		Projects map[string]servers `json:"projects"`
	}
	data, err := readLarge(r.path)
	if err == nil && len(data) > 0 {
		err = quick.Unmarshal(data, &file)
	}
	if err != nil {
		r.warn(r.path, "its MCP servers are ignored: "+readProblem(data, err))
		return
	}
	project, ok := file.Projects[filepath.ToSlash(r.sources.Workspace)]
	if !ok {
		project = file.Projects[filepath.ToSlash(git.Root(r.sources.Workspace))]
	}
	for _, name := range project.Disabled {
		delete(project.MCPServers, name)
		delete(file.MCPServers, name)
	}
	r.scope = workspaceScope
	for _, server := range r.jsonServers(r.path, project.MCPServers) {
		r.addServer(server)
	}
	r.scope = userScope
	for _, server := range r.jsonServers(r.path, file.MCPServers) {
		r.addServer(server)
	}
}

func readLarge(path string) ([]byte, error) {
	f, info, err := textfile.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if info.Size() > maxClaudeState {
		return nil, fmt.Errorf("it is over %d MiB", maxClaudeState>>20)
	}
	text := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = text.ReadFrom(textfile.Unmark(io.LimitReader(f, maxClaudeState)))
	return text.Bytes(), err
}

// readProblem does not quote the parser, whose errors quote a file that holds keys.
func readProblem(data []byte, err error) string {
	if data == nil {
		return escape(textfile.Cause(err).Error())
	}
	return "it is not the JSON that Claude Code writes"
}
