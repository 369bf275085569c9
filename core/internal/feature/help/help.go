// Package help has the commands that tell of a session or end its work: /help,
// /status, /usage, /stop and /exit.
package help

import (
	"context"
	"fmt"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/feature"
)

// A Row is one line of /status.
type Row struct{ Name, Value string }

// A Reporter is a service that adds to /status.
type Reporter interface{ StatusRows() []Row }

// Feature adds the commands.
func Feature(h *feature.Host) (feature.Feature, error) {
	command := func(name, summary string, run func(*feature.Host) error, aliases ...string) feature.Command {
		return feature.Command{Name: name, Aliases: aliases, Summary: summary, Run: func(context.Context, string) error { return run(h) }}
	}
	atOnce := func(c feature.Command) feature.Command {
		c.AtOnce = true
		return c
	}
	return feature.Feature{Commands: feature.Commands(
		command("help", "List the commands", listCommands),
		command("status", "Show the session, model, mode, sandbox and suite", showStatus),
		atOnce(command("stop", "Cancel the running turn", stop)),
		atOnce(command("exit", "Save the session and leave", exit, "quit")),
		command("usage", "Show the tokens used and their cost", showUsage, "cost"),
	)}, nil
}

func listCommands(h *feature.Host) error {
	var lines []string
	for _, c := range h.Commands() {
		lines = append(lines, fmt.Sprintf("%-36s %s", "/"+c.Name+" "+c.Usage, c.Summary))
	}
	return h.Say("%s", strings.Join(lines, "\n"))
}

func showStatus(h *feature.Host) error {
	env := h.Env()
	model := env.Model.Info()
	rows := []Row{
		{"Session", h.ID},
		{"Workspace", env.Sources.Workspace},
		{"Model", model.Model + " on " + model.Provider},
		{"Mode", string(env.Agent)},
		{"Sandbox", env.Config.Settings.Sandbox.Mode},
	}
	for _, reporter := range feature.FindAll[Reporter](h) {
		rows = append(rows, reporter.StatusRows()...)
	}
	var lines []string
	for _, row := range rows {
		lines = append(lines, fmt.Sprintf("%-10s %s", row.Name, row.Value))
	}
	return h.Say("%s", strings.Join(lines, "\n"))
}

func showUsage(h *feature.Host) error {
	state := h.State()
	used, cost := state.Usage, fmt.Sprintf("$%.4f", state.Cost)
	if state.Cost == 0 && used.Input > 0 {
		cost = "not known for this model"
	}
	return h.Say("Input   %d tokens, %d of them from the cache\nOutput  %d tokens, %d of them reasoning\nCost    %s",
		used.Input, used.CachedInput, used.Output, used.Reasoning, cost)
}

func stop(h *feature.Host) error {
	h.Cancel()
	return nil
}

func exit(h *feature.Host) error {
	h.Exit()
	return nil
}
