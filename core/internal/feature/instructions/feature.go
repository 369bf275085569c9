// Package instructions gives the model the AGENTS.md and CLAUDE.md files that apply
// to the workspace.
package instructions

import (
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/model/systemprompt"
)

// Feature puts them in the system prompt, as they are when a turn starts.
func Feature(h *feature.Host) (feature.Feature, error) {
	prompt := func(env *feature.Env, facts *systemprompt.Facts) {
		var warnings []string
		facts.Instructions, warnings = systemprompt.FindInstructions(env.Sources.Dirs.Config, env.Workspace(), h.Hides)
		for _, warning := range warnings {
			h.WarnOnce(warning)
		}
	}
	return feature.Feature{
		Prompt: prompt,
		Commands: feature.Commands(feature.Command{
			Name: "init", Summary: "Have the model write an AGENTS.md for this project",
			Expand: func(string) string { return prompts.Text("write_agents_md") },
		}),
	}, nil
}
