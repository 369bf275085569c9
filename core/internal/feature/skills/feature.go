package skills

import (
	"fmt"
	"path/filepath"

	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/model/systemprompt"
	"github.com/vtcode-go/vtcode/core/internal/setup"
	"github.com/vtcode-go/vtcode/core/policy"
)

// The limits on the system prompt's list of skills, in bytes.
const (
	maxListed      = 8000
	maxDescription = 500
)

// Feature lists the skills in the system prompt, and makes a slash command of each
// skill and custom command. It reads their files afresh each time.
func Feature(h *feature.Host) (feature.Feature, error) {
	return feature.Feature{
		Prompt:   func(_ *feature.Env, facts *systemprompt.Facts) { facts.Skills = section(h) },
		Policies: []policy.Policy{new(inlineCommands)},
		Commands: func() []feature.Command { return slashCommands(h) },
	}, nil
}

// PlacesOf returns where a workspace's definitions are looked for.
func PlacesOf(s *setup.Setup, hidden func(path string) bool) Places {
	return Places{Workspace: s.Workspace(), Dirs: s.Sources.Dirs, Compat: s.Config.Settings.Compat.Enabled, Hidden: hidden}
}

// Usable returns the definitions of one kind, and tells the user what was left out.
func Usable[T any](h *feature.Host, find func(Places) ([]T, Report)) []T {
	found, report := find(PlacesOf(&h.Env().Setup, h.Hides))
	for _, warning := range report.Warnings {
		h.WarnOnce(warning)
	}
	h.NameOnce(report.Unused...)
	return found
}

func section(h *feature.Host) string {
	var entries []Entry
	for _, skill := range Usable(h, FindSkills) {
		if !skill.UserOnly {
			entries = append(entries, Entry{fmt.Sprintf("%s (%q)", skill.Name, h.Env().Workspace().Show(skill.Path)), skill.Description})
		}
	}
	list, leftOut := List(entries, maxListed, maxDescription)
	if len(leftOut) > 0 {
		h.WarnOnce(fmt.Sprintf("%d skills do not fit in the model's list, so only /NAME uses them. Remove some.", len(leftOut)))
	}
	if list == "" {
		return ""
	}
	return prompts.Text("skills") + list
}

// slashCommands puts the skills first, so that one wins over a custom command of its name.
func slashCommands(h *feature.Host) (commands []feature.Command) {
	for _, skill := range Usable(h, FindSkills) {
		frame := func(text string) string { return prompts.Text("skill", skill.Name, filepath.Dir(skill.Path), text) }
		commands = appendCommand(commands, h, skill, frame)
	}
	for _, command := range Usable(h, FindCommands) {
		commands = appendCommand(commands, h, command, func(text string) string { return text })
	}
	return commands
}

func appendCommand(commands []feature.Command, h *feature.Host, p Prompt, frame func(text string) string) []feature.Command {
	if p.ModelOnly {
		return commands
	}
	expand := func(argument string) feature.Draft {
		x := p.Expand(Invocation{Workspace: h.Env().Workspace(), SessionID: h.ID, Arguments: argument})
		for _, path := range x.Refused {
			h.Warn(fmt.Sprintf("/%s names %.200q, which is not one of its repository's files, so that is not attached.", p.Name, path))
		}
		return feature.Draft{Text: frame(x.Text), Files: x.Files, Commands: x.Commands}
	}
	return append(commands, feature.Command{
		Name:        p.Name,
		Aliases:     []string{p.Alias},
		Usage:       fmt.Sprintf("%.40s", p.Hint),
		Summary:     fmt.Sprintf("%.100s", p.Description),
		Expand:      expand,
		UserDefined: true,
	})
}
