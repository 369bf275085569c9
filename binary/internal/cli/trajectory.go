package cli

import (
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/unstable"
)

func (p *program) trajectoryCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "trajectory [ID]",
		Short: "Sum up a session's calls, tokens and cache use",
		Long:  "Sum up the calls, tokens and cache use of a session, or of this workspace's newest.",
		Args:  cobra.MaximumNArgs(1),
		RunE:  func(_ *cobra.Command, args []string) error { return p.trajectory(append(args, core.Latest)[0]) },
	}
}

func (p *program) trajectory(name string) error {
	setup, err := p.load()
	if err != nil {
		return err
	}
	id, err := unstable.ArchiveOf(setup).Find(name)
	if err != nil {
		return err
	}
	var t unstable.Trajectory
	if err := unstable.ArchiveOf(setup).Read(id, func(entries iter.Seq[event.Entry]) { t = unstable.Trace(entries) }); err != nil {
		return err
	}
	return table(p.out, func(w io.Writer) {
		printf(w, "Session\t%s\n", id)
		printTotals(w, t)
		printf(w, "\nREQUEST\tSYSTEM TOKENS\tTOOL TOKENS\tHISTORY TOKENS\tTOOLS\n")
		budget := func(name string, b event.TokenBudget) {
			printf(w, "%s\t%d\t%d\t%d\t%d\n", name, b.SystemPrompt, b.ToolSchemas, b.MessageHistory, b.OnWireTools)
		}
		budget("first", t.First)
		budget("last", t.Last)
		printTools(w, t.Tools)
	})
}

func printTotals(w io.Writer, t unstable.Trajectory) {
	u := t.Usage
	printf(w, "Turns\t%d\n", t.Turns)
	printf(w, "Replies\t%d; retries: %d\n", t.Replies, t.Retries)
	printf(w, "Tokens\t%d in, %d out, %d of them reasoning\n", u.Input, u.Output, u.Reasoning)
	printf(w, "Cache\t%d read (%.0f%% of input), %d written; prefixes: %d\n",
		u.CachedInput, 100*float64(u.CachedInput)/float64(max(u.Input, 1)), u.CacheCreation, t.Prefixes)
	if t.Cost > 0 {
		printf(w, "Cost\t$%.4f\n", t.Cost)
	}
}

func printTools(w io.Writer, tools []unstable.ToolUse) {
	if len(tools) > 0 {
		printf(w, "\nTOOL\tCALLS\tBYTES\tTIME\tRESULTS\n")
	}
	for _, use := range tools {
		var results []string
		for _, status := range slices.Sorted(maps.Keys(use.Results)) {
			results = append(results, fmt.Sprintf("%d %s", use.Results[status], status))
		}
		// The name of a tool that does not exist is whatever the model sent.
		name := strings.Join(strings.Fields(use.Name), " ")
		printf(w, "%.60s\t%d\t%d\t%v\t%s\n", name, use.Calls, use.Bytes, use.Time.Round(time.Millisecond), strings.Join(results, ", "))
	}
}
