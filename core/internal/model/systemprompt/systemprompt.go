// Package systemprompt assembles the system prompt.
//
// The prompt holds nothing that changes by itself, such as the time or the
// state of Git, since any change costs the provider's cache.
package systemprompt

import (
	"runtime"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
)

// Instructions is the text of one file, such as AGENTS.md.
type Instructions struct{ Path, Text string }

// Facts are what the prompt says about one session.
type Facts struct {
	Workspace    string
	Instructions []Instructions
	// These are whole sections, or empty.
	Memory, Skills, Agents, Check, Mode, Deferred string
	// Others are the sections whose place does not matter. They come last.
	Others []string
	// Sandboxed, ReadOnly and Network describe what commands can do.
	Sandboxed, ReadOnly, Network bool
	Unattended                   bool
	// PowerShell says that commands run in it, and not in bash.
	PowerShell bool
	// Withheld names the variables that sandboxed commands find empty.
	Withheld []string
	// EditTools names the tools on offer that change files.
	EditTools []string
}

// Build returns the system prompt. Its sections are always in this order.
func Build(f Facts) string {
	sections := []string{prompts.Text("base")}
	for _, i := range f.Instructions {
		sections = append(sections, prompts.Text("instructions", i.Path, i.Text))
	}
	tools := prompts.Text("tools", strings.Join(f.EditTools, " or "))
	sections = append(sections, f.Memory, f.Skills, f.Agents, limits(f), f.Check, f.Mode, tools, f.Deferred)
	sections = append(sections, f.Others...)
	return strings.Join(slices.DeleteFunc(sections, func(s string) bool { return s == "" }), "\n\n")
}

// AnswerOnly returns the system prompt of a session that has no tools.
func AnswerOnly() string { return prompts.Text("answer_only") }

func limits(f Facts) string {
	lines := []string{prompts.Text("environment", f.Workspace, runtime.GOOS)}
	switch {
	case f.PowerShell:
		lines = append(lines, prompts.Text("powershell"))
	case runtime.GOOS == "windows":
		lines = append(lines, prompts.Text("git_bash"))
	}
	if f.Sandboxed {
		writes, network := "writes_workspace", "network_off"
		if f.ReadOnly {
			writes = "writes_scratch"
		}
		if f.Network {
			network = "network_on"
		}
		lines = append(lines, prompts.Text("sandboxed", prompts.Text(writes), prompts.Text(network)))
	}
	if len(f.Withheld) > 0 {
		lines = append(lines, prompts.Text("withheld", strings.Join(f.Withheld, ", ")))
	}
	if f.Unattended {
		lines = append(lines, prompts.Text("unattended"))
	}
	return strings.Join(lines, "\n")
}
