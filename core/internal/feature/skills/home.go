package skills

import (
	"path/filepath"
	"strings"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/tool"
)

func inHome(workspace, home string) Places {
	dirs := config.Dirs{Home: home, Claude: filepath.Join(home, ".claude"), Codex: filepath.Join(home, ".codex")}
	return Places{Workspace: tool.Workspace(workspace), Dirs: dirs, Compat: true}
}

// Skills is [FindSkills] for a workspace and a home folder.
func Skills(workspace, home string) ([]Prompt, []string) {
	found, report := FindSkills(inHome(workspace, home))
	return found, report.Warnings
}

// Commands is [FindCommands] for a workspace and a home folder.
func Commands(workspace, home string) ([]Prompt, []string) {
	found, report := FindCommands(inHome(workspace, home))
	return found, report.Warnings
}

// Agents is [FindAgents] for a workspace and a home folder.
func Agents(workspace, home string) ([]Agent, []string) {
	found, report := FindAgents(inHome(workspace, home))
	return found, report.Warnings
}

// Expand returns the text with arguments in place of each $ARGUMENTS, or after
// it if there is none.
func (p Prompt) Expand(arguments string) string {
	if strings.Contains(p.Text, "$ARGUMENTS") {
		return strings.ReplaceAll(p.Text, "$ARGUMENTS", arguments)
	}
	return strings.TrimSpace(p.Text + "\n\n" + arguments)
}
