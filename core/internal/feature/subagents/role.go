package subagents

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/skills"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/text/claude"
)

// The limits on the system prompt's list of custom agents, in bytes.
const (
	maxList        = 4000
	maxDescription = 300
)

// A Role is what one agent is and may do. The zero Role is the session's own agent.
type Role struct {
	ID string
	event.Subagent
	Depth int
	// Prompt is its section of the system prompt.
	Prompt string
	// definitions are its own and its owners', each of which limits its tools.
	definitions []skills.Agent
}

// Has reports whether the agent may use a tool.
func (r Role) Has(tool string) bool {
	return !slices.ContainsFunc(r.definitions, func(a skills.Agent) bool { return !a.Has(tool) })
}

// Call names one of the agent's calls in the session's log.
func (r Role) Call(id string) string { return r.ID + "/" + id }

// Narrow fits a session's settings to the agent.
func (r Role) Narrow(s *config.Settings) {
	if loops := &s.Tools.MaxToolLoops; r.MaxTurns > 0 {
		*loops = min(cmp.Or(*loops, r.MaxTurns), r.MaxTurns)
	}
	// The other events are those of the user's own conversation.
	hooks := s.Hooks.Lifecycle
	s.Hooks.Lifecycle = config.Lifecycle{PreToolUse: hooks.PreToolUse, PostToolUse: hooks.PostToolUse, PostToolUseFailure: hooks.PostToolUseFailure, PreCompact: hooks.PreCompact}
	s.UI.ToolDisplayMode = ""
}

func builtIn() []skills.Agent {
	return []skills.Agent{
		{Name: "default"},
		{Name: "explorer", ReadOnly: true, Prompt: prompts.Text("subagent_explorer")},
		{Name: "plan", ReadOnly: true, Prompt: prompts.Text("subagent_plan")},
		{Name: "worker", Prompt: prompts.Text("subagent_worker")},
	}
}

// definitions returns the built-in types and then the custom ones, less those that
// the settings disable.
func (t *Team) definitions() []skills.Agent {
	all := builtIn()
	for _, custom := range t.Custom() {
		if slices.ContainsFunc(all, func(a skills.Agent) bool { return a.Name == custom.Name }) {
			t.Unused("The agent in " + custom.Path + " is not used, since a built-in type has its name")
		} else {
			all = append(all, custom)
		}
	}
	disabled := t.Limits().Disabled
	return slices.DeleteFunc(all, func(a skills.Agent) bool { return slices.Contains(disabled, a.Name) })
}

// Section returns the part of a system prompt that lists the custom types, or "".
func (t *Team) Section() string {
	var entries []skills.Entry
	for _, a := range t.definitions() {
		if a.Path != "" {
			entries = append(entries, skills.Entry{Label: a.Name, Description: a.Description})
		}
	}
	list, leftOut := skills.List(entries, maxList, maxDescription)
	if len(leftOut) > 0 {
		t.Unused(fmt.Sprintf("%d agents do not fit in the model's list, so it uses one only if you name it", len(leftOut)))
	}
	if list == "" {
		return ""
	}
	return prompts.Text("custom_agents") + list
}

// cast returns the role of a subagent, less its ID. It has nothing that its owner lacks.
func (t *Team) cast(owner Role, as event.Subagent) (Role, error) {
	all := t.definitions()
	if !slices.ContainsFunc(all, func(a skills.Agent) bool { return a.Name == as.Type }) {
		as.Type = claude.AgentType(as.Type) // which a skill written for Claude Code may ask for
	}
	var names []string
	for _, a := range all {
		names = append(names, a.Name)
		if a.Name != as.Type {
			continue
		}
		r := Role{Subagent: as, Depth: owner.Depth + 1, Prompt: a.Prompt, definitions: append(slices.Clip(owner.definitions), a)}
		if a.MaxTurns > 0 {
			r.MaxTurns = min(cmp.Or(r.MaxTurns, a.MaxTurns), a.MaxTurns)
		}
		r.Owner, r.Model = owner.ID, cmp.Or(as.Model, a.Model, owner.Model)
		r.ReadOnly = as.ReadOnly || owner.ReadOnly || t.Planning() || a.ReadOnly
		if r.ReadOnly {
			r.Prompt += "\n" + prompts.Text("subagent_read_only")
		}
		r.Prompt = strings.TrimSpace(prompts.Text("subagent", strings.TrimSpace(r.Prompt)))
		return r, nil
	}
	return Role{}, fmt.Errorf("there is no agent_type %.40q; use one of %s", as.Type, strings.Join(names, ", "))
}
