package skills

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/text/claude"
	"github.com/vtcode-go/vtcode/core/llm"
)

// An Agent is the definition of a subagent.
type Agent struct {
	// Model is empty for the parent's own.
	Name, Description, Prompt, Model string
	// Tools names the tools that it may use, and nil means all. Denied are taken
	// away from those. A name that ends in * stands for all that start so.
	Tools, Denied []string
	ReadOnly      bool
	// MaxTurns bounds its batches of calls, unless it is 0.
	MaxTurns int
	// Path is the file, with links resolved.
	Path string
}

// FindAgents returns the agent definitions. Claude Code's names for tools are
// translated, and its short names for models stand for the parent's model.
func FindAgents(p Places) (agents []Agent, _ Report) {
	s := load(p, agentFiles, ".vtcode/agents", ".claude/agents", ".codex/agents")
	for _, f := range s.found {
		a, unread := f.agent()
		agents, s.unread[f.name] = append(agents, a), unread
	}
	return agents, s.report("agents")
}

// agent also returns the values that have no effect.
func (f file) agent() (a Agent, unread []string) {
	const separators = ", \n"
	a = Agent{Name: f.name, Description: f.description, Prompt: f.body, Model: f.Line("model"), Path: f.path}
	if alias, _, _ := strings.Cut(strings.ToLower(a.Model), "["); slices.Contains([]string{"inherit", "default", "haiku", "sonnet", "opus", "fable"}, alias) {
		a.Model = ""
	}
	a.Tools, unread = toolNames(f.List("tools", separators))
	a.Denied, _ = toolNames(f.List("disallowedTools", separators))
	a.MaxTurns, _ = strconv.Atoi(f.Line("maxTurns")) // anything else is no limit
	for key, readOnly := range map[string]string{"permissionMode": "plan", "sandbox_mode": "read-only"} {
		if mode := f.Line(key); mode == readOnly {
			a.ReadOnly = true
		} else if mode != "" && mode != "default" {
			unread = append(unread, key+": "+mode)
		}
	}
	if names := f.List("skills", separators); len(names) > 0 {
		a.Prompt += "\n\n" + prompts.Text("agent_skills", strings.Join(names, ", "))
	}
	return a, unread
}

// toolNames returns vtcode's names for a list of tools, and the entries that it
// cannot follow in full.
func toolNames(written []string) (names, unread []string) {
	if written == nil {
		return nil, nil
	}
	names = []string{}
	for _, entry := range written {
		rule := claude.ParseRule(entry)
		own := claude.OwnTools(rule.Tool)
		switch server, isMCP := strings.CutPrefix(rule.Tool, "mcp__"); {
		case isMCP && !strings.Contains(server, "__") && !strings.HasSuffix(server, "*"):
			own = []string{rule.Tool + "__*"}
		case own == nil && strings.IndexFunc(rule.Tool, unicode.IsUpper) == 0: // none of vtcode's starts so
			unread = append(unread, "the tool "+rule.Tool)
		case own == nil:
			own = []string{rule.Tool}
		case rule.Pattern != "":
			unread = append(unread, "patterns after "+rule.Tool)
		}
		names = append(names, own...)
	}
	slices.Sort(names)
	slices.Sort(unread)
	return slices.Compact(names), slices.Compact(unread)
}

// Has reports whether the definition lets the agent use a tool.
func (a Agent) Has(tool string) bool {
	fits := func(name string) bool {
		start, open := strings.CutSuffix(name, "*")
		return name == tool || open && strings.HasPrefix(tool, start)
	}
	return (a.Tools == nil || slices.ContainsFunc(a.Tools, fits)) && !slices.ContainsFunc(a.Denied, fits)
}

// ModelIsElsewhere reports whether the agent asks for a model of Claude Code's or
// Codex's own vendor, in a session that is served by another.
func (a Agent) ModelIsElsewhere(session llm.Info) bool {
	provider, family := "anthropic", "claude-"
	if isTOML(a.Path) {
		provider, family = "openai", "gpt-"
	}
	return strings.HasPrefix(a.Model, family) && session.Provider != provider && !strings.HasPrefix(session.Model, family)
}
