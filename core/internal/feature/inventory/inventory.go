// Package inventory lists the instruction files, permission rules, hooks and MCP
// servers that are in force, each with where it came from.
package inventory

import (
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/feature/help"
	"github.com/vtcode-go/vtcode/core/internal/feature/instructions"
	"github.com/vtcode-go/vtcode/core/internal/feature/permissions"
	"github.com/vtcode-go/vtcode/core/internal/feature/skills"
	"github.com/vtcode-go/vtcode/core/internal/setup"
	"github.com/vtcode-go/vtcode/core/internal/system/trust"
)

// An Inventory is what a workspace is set up with, a line for each thing.
type Inventory struct {
	Instructions, Rules, Hooks, Servers []string
	// Held waits for the user's approval.
	Held []string
	// Unused was found and has no effect. Only [Take] fills it in.
	Unused []string
}

// Feature adds the inventory to /status.
func Feature(h *feature.Host) (feature.Feature, error) {
	return feature.Feature{Service: reporter{h}}, nil
}

type reporter struct{ host *feature.Host }

// StatusRows implements [help.Reporter].
func (r reporter) StatusRows() (rows []help.Row) {
	s := &r.host.Env().Setup
	set := instructions.Find(instructions.PlacesOf(s, r.host.Hides))
	found := inForce(s, set)
	if delivered, ok := feature.Find[*instructions.Delivered](r.host); ok {
		for _, path := range delivered.Paths() {
			if !slices.ContainsFunc(set.Scoped, func(f instructions.File) bool { return f.Path == path }) {
				found.Instructions = append(found.Instructions, path+" (sent when its folder was touched)")
			}
		}
	}
	add := func(name string, lines []string) {
		for _, line := range lines {
			rows, name = append(rows, help.Row{Name: name, Value: line}), ""
		}
	}
	add("Guidance", found.Instructions)
	add("Rules", found.Rules)
	add("Hooks", found.Hooks)
	add("Servers", found.Servers)
	add("Waiting", found.Held)
	return rows
}

// Take returns the inventory of a workspace, outside a session.
func Take(s *setup.Setup) Inventory {
	hidden := permissions.HiderOf(s)
	set := instructions.Find(instructions.PlacesOf(s, hidden))
	found := inForce(s, set)
	found.Unused = slices.Concat(s.Config.Unused, set.Warnings, set.Unused)

	places := skills.PlacesOf(s, hidden)
	_, ofSkills := skills.FindSkills(places)
	_, ofCommands := skills.FindCommands(places)
	_, ofAgents := skills.FindAgents(places)
	for _, report := range []skills.Report{ofSkills, ofCommands, ofAgents} {
		found.Unused = slices.Concat(found.Unused, report.Warnings, report.Unused)
	}
	return found
}

func inForce(s *setup.Setup, set instructions.Set) (found Inventory) {
	for _, f := range slices.Concat(set.Standing, set.Scoped) {
		line := f.Path
		if f.Importer != "" {
			line += " (imported by " + f.Importer + ")"
		} else if f.Patterns != nil {
			line += " (for " + strings.Join(f.Patterns, ", ") + ")"
		}
		found.Instructions = append(found.Instructions, line)
	}
	lists := map[string]*[]string{config.RuleEntry: &found.Rules, config.HookEntry: &found.Hooks, config.ServerEntry: &found.Servers}
	for _, e := range s.Config.InForce(s.Sources) {
		*lists[e.Kind] = append(*lists[e.Kind], e.Text+" ("+e.Source+")")
	}
	saved := s.Trust
	if now, err := trust.Load(s.Sources.Dirs, s.Sources.Workspace); err == nil { // the session may have saved more
		saved = now
	}
	for _, rule := range saved.Allow {
		found.Rules = append(found.Rules, "allow "+rule+" (saved by you)")
	}
	if held := s.Config.Held; len(held.Lines) > 0 {
		found.Held = []string{held.Summary()}
	}
	return found
}
