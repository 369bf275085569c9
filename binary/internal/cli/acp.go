package cli

import (
	"github.com/spf13/cobra"

	"github.com/vtcode-go/vtcode/core/unstable"
)

func (p *program) acpCommands() []*cobra.Command {
	return []*cobra.Command{{
		Use:   "acp",
		Short: "Serve an editor over the Agent Client Protocol",
		Long: `Serve an editor over version 1 of the Agent Client Protocol, on stdin and stdout.
The editor starts this command, and chooses the workspace of each session.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if p.worktree.wanted || len(p.flags.images) > 0 {
				return usagef("acp takes neither --worktree nor --image, since the editor chooses folders and sends prompts")
			}
			options := p.flags.options()
			options.Version = p.Version
			return unstable.ServeACP(p.interruptible(cmd.Context()), p.stdin, p.stdout, unstable.ACPConfig{Options: options, Load: p.prepare})
		},
	}}
}
