// Package skills reads the Markdown files with which people extend vtcode:
// skills, custom commands and agent definitions. They are only ever text, so
// nothing in them is run.
//
// Each kind is looked for in the workspace, then in each folder above it up to
// the root of its repository, then in the home folder. The first of a name
// wins. A file that cannot be used is skipped with a warning.
package skills

import (
	"slices"
	"strings"
)

// A Prompt is a skill or a custom command: text that the user sends by name.
type Prompt struct {
	// Name is in lower case, and Hint describes the arguments.
	Name, Description, Hint string
	// Path is the file, with links resolved, and Text its body.
	Path, Text string
	// UserOnly keeps a skill out of the list that the model is shown.
	UserOnly bool
}

// An Agent is the definition of a subagent.
type Agent struct {
	// Model is empty for the parent's own.
	Name, Description, Prompt, Model string
	// Tools names the tools that it may use. Nil means no limit.
	Tools []string
	// Path is the file, with links resolved.
	Path string
}

// Skills returns the skills, each of which is a folder with a SKILL.md.
func Skills(workspace, home string) (skills []Prompt, warnings []string) {
	files, warnings := load(workspace, home, skillFiles, ".agents/skills", ".claude/skills", ".codex/skills")
	return prompts(files), warnings
}

// Commands returns the custom commands. The file git/sync.md is named git:sync.
func Commands(workspace, home string) (commands []Prompt, warnings []string) {
	files, warnings := load(workspace, home, markdownFiles, ".vtcode/commands", ".claude/commands")
	return prompts(files), warnings
}

// Agents returns the agent definitions. Claude Code's names for tools are
// translated, and its short names for models stand for the parent's model.
func Agents(workspace, home string) (agents []Agent, warnings []string) {
	files, warnings := load(workspace, home, markdownFiles, ".vtcode/agents", ".claude/agents")
	for _, f := range files {
		a := Agent{Name: f.Name, Description: f.Description, Prompt: f.body, Model: f.Model, Tools: toolNames(f.Tools), Path: f.path}
		if slices.Contains([]string{"inherit", "haiku", "sonnet", "opus"}, a.Model) {
			a.Model = ""
		}
		agents = append(agents, a)
	}
	return agents, warnings
}

func prompts(files []file) (found []Prompt) {
	for _, f := range files {
		found = append(found, Prompt{f.Name, f.Description, f.Hint.usage(), f.path, f.body, bool(f.UserOnly)})
	}
	return found
}

// Expand returns the text with arguments in place of each $ARGUMENTS, or after
// it if there is none.
func (p Prompt) Expand(arguments string) string {
	if strings.Contains(p.Text, "$ARGUMENTS") {
		return strings.ReplaceAll(p.Text, "$ARGUMENTS", arguments)
	}
	return strings.TrimSpace(p.Text + "\n\n" + arguments)
}

func toolNames(written list) []string {
	if written == nil {
		return nil
	}
	names := []string{}
	for _, name := range written.words() {
		for _, own := range ownTools(name) {
			if !slices.Contains(names, own) {
				names = append(names, own)
			}
		}
	}
	return names
}

// claudeTools pairs each of Claude Code's tools with those that do its job.
var claudeTools = [...][2]string{
	{"Read", "read_file"},
	{"Grep", "code_search"}, {"Glob", "code_search"}, {"LS", "code_search"},
	{"Bash", "exec_command"}, {"Bash", "write_stdin"},
	{"Edit", "edit_file"}, {"Edit", "apply_patch"}, {"MultiEdit", "edit_file"}, {"MultiEdit", "apply_patch"},
	{"Write", "write_file"}, {"Write", "apply_patch"},
	{"WebFetch", "web_fetch"},
	{"Agent", "agent"}, {"Task", "agent"},
}

// ownTools returns the tools that do the job of one of Claude Code's, and any
// other name as it is.
func ownTools(name string) (own []string) {
	for _, pair := range claudeTools {
		if pair[0] == name {
			own = append(own, pair[1])
		}
	}
	if own == nil {
		return []string{name}
	}
	return own
}
