package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/vtcode-go/vtcode/core/unstable"
)

func (p *program) acpCommands() []*cobra.Command {
	var login bool
	cmd := &cobra.Command{
		Use:   "acp",
		Short: "Serve an editor over the Agent Client Protocol",
		Long: `Serve an editor over version 1 of the Agent Client Protocol, on stdin and stdout.
The editor starts this command, and chooses the workspace of each session.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if login {
				return p.signIn(cmd.Context())
			}
			if p.worktree.wanted || len(p.flags.images) > 0 {
				return usagef("acp takes neither --worktree nor --image, since the editor chooses folders and sends prompts")
			}
			options := p.flags.options()
			options.Version = p.Version
			return unstable.ServeACP(p.interruptible(cmd.Context()), p.stdin, p.stdout, unstable.ACPConfig{Options: options, Load: p.prepare})
		},
	}
	cmd.Flags().BoolVar(&login, "login", false, "choose a provider and save its key, in place of serving")
	return []*cobra.Command{cmd}
}

// signIn is what an editor runs in a terminal for a user who has no key.
func (p *program) signIn(ctx context.Context) error {
	if !isTerminal(p.stdin) {
		return usagef(`--login needs a terminal; "vtcode secret add PROVIDER" takes a key on stdin`)
	}
	setup, err := p.load()
	if err != nil {
		return err
	}
	if name := setup.Config.Settings.Agent.Provider; name != "" {
		return p.addSecret(ctx, name)
	}
	return p.chooseProvider(ctx, setup)
}
