// Package skills reads the files with which people extend vtcode: skills,
// custom commands and agent definitions.
//
// Each kind is looked for in the workspace, then in each folder above it up to
// the root of its repository, then in the home folder. The first of a name
// wins. A file that cannot be used is skipped with a warning.
package skills

import (
	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/tool"
)

// Places says where definitions are looked for.
type Places struct {
	Workspace tool.Workspace
	Dirs      config.Dirs
	// Compat adds the folders of Claude Code and Codex.
	Compat bool
	// Hidden, if set, claims the files that the model may not read.
	Hidden func(path string) bool
}

// A Report says what a search left out.
type Report struct {
	// Warnings name the files that were skipped, and Unused the keys and files that have no effect.
	Warnings, Unused []string
}

// A Prompt is a skill or a custom command: text that the user sends by name.
type Prompt struct {
	// Name is in lower case, and Hint describes the arguments.
	Name, Description, Hint string
	// Alias is the name that its path gives it, which is Claude Code's for it.
	Alias string
	// Path is the file, with links resolved, and Text its body.
	Path, Text string
	// UserOnly keeps a skill out of the list that the model is shown, and
	// ModelOnly out of the slash commands.
	UserOnly, ModelOnly bool

	// arguments names the arguments, in order.
	arguments  []string
	repository tool.Workspace
}

// FindSkills returns the skills, each of which is a folder with a SKILL.md.
func FindSkills(p Places) ([]Prompt, Report) {
	s := load(p, skillFiles, ".agents/skills", ".claude/skills", ".codex/skills")
	skills := promptsOf(s.found)
	return skills, s.report("skills")
}

// FindCommands returns the custom commands. The file git/sync.md is named git:sync.
func FindCommands(p Places) ([]Prompt, Report) {
	s := load(p, commandFiles, ".vtcode/commands", ".claude/commands", ".codex/prompts")
	commands := promptsOf(s.found)
	return commands, s.report("commands")
}

func promptsOf(files []file) (found []Prompt) {
	for _, f := range files {
		found = append(found, Prompt{
			Name: f.name, Alias: f.alias, Description: f.description, Hint: f.Line("argument-hint"), Path: f.path, Text: f.body,
			UserOnly: f.Flag("disable-model-invocation", false), ModelOnly: !f.Flag("user-invocable", true),
			arguments: f.List("arguments", ", "), repository: f.repository,
		})
	}
	return found
}
