package skills

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/model/systemprompt"
)

// The limits on the system prompt's list of skills.
const (
	maxListed      = 8000 // bytes
	maxDescription = 500  // characters
)

// Feature lists the skills in the system prompt, and makes a slash command of each
// skill and custom command. It reads their files afresh each time.
func Feature(h *feature.Host) (feature.Feature, error) {
	return feature.Feature{
		Prompt:   func(_ *feature.Env, facts *systemprompt.Facts) { facts.Skills = section(h) },
		Commands: func() []feature.Command { return slashCommands(h) },
	}, nil
}

func section(h *feature.Host) string {
	var list strings.Builder
	left := 0
	for _, skill := range usable(h, Skills) {
		line := fmt.Sprintf("\n- %s (%q): %.*s", skill.Name, h.Env().Workspace().Show(skill.Path), maxDescription, skill.Description)
		switch {
		case skill.UserOnly:
		case list.Len()+len(line) > maxListed:
			left++
		default:
			list.WriteString(line)
		}
	}
	if left > 0 {
		h.WarnOnce(fmt.Sprintf("%d skills do not fit in the model's list, so only /NAME uses them. Shorten their descriptions, or remove some.", left))
	}
	if list.Len() == 0 {
		return ""
	}
	return prompts.Text("skills") + list.String()
}

// usable reads skills or commands, less those that the model may not read.
func usable(h *feature.Host, load func(workspace, home string) ([]Prompt, []string)) []Prompt {
	sources := h.Env().Sources
	found, warnings := load(sources.Workspace, sources.Dirs.Home)
	for _, warning := range warnings {
		h.WarnOnce(warning)
	}
	return slices.DeleteFunc(found, func(p Prompt) bool { return h.Hides(p.Path) })
}

// slashCommands puts the skills first, so that one wins over a custom command of its name.
func slashCommands(h *feature.Host) (commands []feature.Command) {
	found := usable(h, Skills)
	for i, skill := range found {
		found[i].Text = prompts.Text("skill", skill.Name, filepath.Dir(skill.Path), skill.Text)
	}
	for _, p := range append(found, usable(h, Commands)...) {
		commands = append(commands, feature.Command{
			Name:        p.Name,
			Usage:       fmt.Sprintf("%.40s", p.Hint),
			Summary:     fmt.Sprintf("%.100s", p.Description),
			Expand:      p.Expand,
			UserDefined: true,
		})
	}
	return commands
}
