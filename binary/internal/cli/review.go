package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/unstable"
)

func (p *program) reviewCommand() *cobra.Command {
	var target unstable.ReviewTarget
	var json bool
	cmd := &cobra.Command{
		Use:   "review",
		Short: "Review changes, without altering anything",
		Long: `Review the uncommitted changes, or those of a range of commits. The findings go
to stdout, each with its severity, file and line.

Exit codes: 0 reviewed, with or without findings, 1 error, 2 usage, 3 blocked,
130 interrupted.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) > 0 && len(target.Files) == 0 || slices.Contains(args, ""):
				return usagef("review takes no argument; use --target RANGE or --files FILE")
			case p.worktree.wanted || len(p.flags.images) > 0:
				return usagef("review takes neither --worktree nor --image, since it reads this workspace's diff")
			}
			target.Files = append(target.Files, args...) // a shell turns --files *.go into one value and further arguments
			return p.review(cmd.Context(), target, json)
		},
	}
	cmd.Flags().StringVar(&target.Range, "target", "", "review this `RANGE`, such as main...HEAD")
	cmd.Flags().StringArrayVar(&target.Files, "files", nil, "review only this `FILE`, folder or pattern; can be repeated")
	cmd.Flags().BoolVar(&json, "json", false, "print events on stdout, the last with the findings")
	p.flags.declareEvents(cmd.Flags())
	return cmd
}

func (p *program) review(ctx context.Context, target unstable.ReviewTarget, json bool) error {
	ctx = p.interruptible(ctx)
	options := p.flags.options()
	// A review needs no plan, no more trust and no check, whatever the settings say.
	options.Flags = append(options.Flags,
		config.Flag{Name: "review", Key: "default_primary_agent", Value: "build"},
		config.Flag{Name: "review", Key: "agent.harness.verification.enabled", Value: "false"})
	setup, err := p.prepare(options)
	if err != nil {
		return err
	}
	session, err := unstable.Open(ctx, setup)
	if err != nil {
		return err
	}
	return ended(unstable.Review(ctx, session, target, unstable.Output{Stdout: p.stdout, Stderr: p.stderr, JSON: json, Quiet: p.flags.quiet}))
}
