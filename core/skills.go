package core

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/feature/skills"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/model/systemprompt"
	"github.com/vtcode-go/vtcode/core/runloop"
	"github.com/vtcode-go/vtcode/core/tool"
)

// The limits on the system prompt's list of skills.
const (
	maxSkillList        = 8000 // bytes
	maxSkillDescription = 500  // characters
)

// addSkills lists the skills in the system prompt.
func (s *Session) addSkills(*runloop.Config) error {
	s.rig.sections = append(s.rig.sections, func(c choices, facts *systemprompt.Facts) {
		facts.Skills = s.listSkills(tool.Workspace(c.Sources.Workspace))
	})
	return nil
}

func (s *Session) listSkills(ws tool.Workspace) string {
	var list strings.Builder
	left := 0
	for _, skill := range s.usable(skills.Skills) {
		line := fmt.Sprintf("\n- %s (%q): %.*s", skill.Name, ws.Show(skill.Path), maxSkillDescription, skill.Description)
		switch {
		case skill.UserOnly:
		case list.Len()+len(line) > maxSkillList:
			left++
		default:
			list.WriteString(line)
		}
	}
	if left > 0 {
		s.warnOnce(fmt.Sprintf("%d skills do not fit in the model's list, so only /NAME uses them. Shorten their descriptions, or remove some.", left))
	}
	if list.Len() == 0 {
		return ""
	}
	return prompts.Text("skills") + list.String()
}

// usable reads skills or commands afresh, less those that the model may not read.
func (s *Session) usable(load func(workspace, home string) ([]skills.Prompt, []string)) []skills.Prompt {
	if s.rig.permit == nil {
		return nil
	}
	sources := s.rig.current().Sources
	found, warnings := load(sources.Workspace, sources.Dirs.Home)
	for _, warning := range warnings {
		s.warnOnce(warning)
	}
	return slices.DeleteFunc(found, func(p skills.Prompt) bool { return s.rig.permit.Hides(p.Path) })
}

// ownPrompts returns what /NAME can send: skills, and then custom commands,
// where no built-in command or earlier one has the name.
func (s *Session) ownPrompts() []skills.Prompt {
	found := s.usable(skills.Skills)
	for i, skill := range found {
		found[i].Text = prompts.Text("skill", skill.Name, filepath.Dir(skill.Path), skill.Text)
	}
	taken := map[string]bool{}
	for _, c := range Commands() {
		taken[c.Name] = true
	}
	return slices.DeleteFunc(append(found, s.usable(skills.Commands)...), func(p skills.Prompt) bool {
		defer func() { taken[p.Name] = true }()
		return taken[p.Name]
	})
}

// ownCommands lists the slash commands that the user and the workspace define.
func (s *Session) ownCommands() (commands []Command) {
	for _, p := range s.ownPrompts() {
		commands = append(commands, Command{
			Name: p.Name, Usage: fmt.Sprintf("%.40s", p.Hint), Summary: fmt.Sprintf("%.100s", p.Description),
			run: func(s *Session, argument string) error {
				return s.prompt(Prompt{Text: p.Expand(argument), Files: s.mentions(argument)})
			},
		})
	}
	return commands
}

// Expand puts the text of a skill or custom command in place of a leading
// /NAME, and leaves any other prompt as it is. It is for front ends that take
// no [Typed] lines.
func (s *Session) Expand(p Prompt) Prompt {
	if name, argument, ok := parseCommand(p.Text); ok {
		for _, own := range s.ownPrompts() {
			if own.Name == name {
				p.Text = own.Expand(argument)
			}
		}
	}
	return p
}
