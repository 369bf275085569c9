package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

func (p *program) root() *cobra.Command {
	var version bool
	root := &cobra.Command{
		Use:   "vtcode [PROMPT]",
		Short: "A coding agent for the terminal",
		Long: `vtcode has a model read, edit and run commands in your repository until a
task is done. With no command it opens an interactive session.`,
		Example: `  vtcode
  vtcode exec "fix the failing test"
  git diff | vtcode ask "what does this change?"`,
		Args:          cobra.ArbitraryArgs,
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			p.phases.mark("flags")
			if version {
				printf(p.out, "vtcode %s\n", p.Version)
				return exitCode(0)
			}
			if p.flags.print && cmd.HasParent() {
				return usagef("--print takes a prompt, not the command %q; use one or the other", cmd.Name())
			}
			return p.flags.check(cmd.Flags())
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if p.flags.print {
				return p.ask(cmd.Context(), args)
			}
			if len(args) == 1 && cmd.ArgsLenAtDash() < 0 {
				if p.worktree.wanted && p.worktree.name == "" && len(strings.Fields(args[0])) == 1 {
					return usagef(`--worktree takes no name; did you mean "vtcode -w %s"? To send the word to the model, put -- before it`, args[0])
				}
				if meant := commandMeant(cmd, args[0]); meant != "" {
					return usagef(`there is no command %q; did you mean "vtcode %s"? To send the word to the model, put -- before it`, args[0], meant)
				}
			}
			return p.interact(cmd.Context(), strings.Join(args, " "))
		},
	}
	// Cobra's own takes a template, which keeps the linker from dropping 3.5 MB of unused methods.
	root.Flags().BoolVarP(&version, "version", "v", false, "print the version")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return usagef("%w; see \"%s --help\"", err, cmd.CommandPath())
	})
	root.SetOut(p.out)
	p.flags.declare(root)
	p.addResumeFlags(root)
	p.worktree.declare(root.PersistentFlags())
	root.AddCommand(
		p.execCommand(), p.askCommand(), p.reviewCommand(), p.continueCommand(), p.resumeCommand(), p.forkCommand(),
		p.sessionsCommand(), p.trajectoryCommand(), p.snapshotsCommand(), p.revertCommand(),
		p.modelsCommand(), p.configCommand(), p.secretCommand(),
		p.doctorCommand(), p.initCommand(), p.updateCommand(), p.allocatorCommand(),
	)
	root.AddCommand(slices.Concat(p.mcpCommands(), p.acpCommands(), p.webMCPCommands(), p.bridgeCommands())...)
	root.InitDefaultCompletionCmd()
	strict(root)
	return root
}

// otherSpellings are the commands of other agents, and ours for the same job.
var otherSpellings = [][2]string{{"login", "secret add"}, {"auth", "secret add"}, {"logout", "secret delete"}, {"upgrade", "update"}, {"version", "--version"}}

// commandMeant returns the command that a prompt of one word was probably meant to be, or "".
func commandMeant(root *cobra.Command, word string) string {
	for _, pair := range otherSpellings {
		if word == pair[0] {
			return pair[1]
		}
	}
	// Most short words are within two letters of some command.
	const shortWord = 5
	root.SuggestionsMinimumDistance = 2
	if similar := root.SuggestionsFor(word); len(word) > shortWord && len(similar) > 0 {
		return similar[0]
	}
	return ""
}

// strict makes a wrong argument, and a missing or unknown subcommand, a usage
// error for every command below parent.
func strict(parent *cobra.Command) {
	for _, cmd := range parent.Commands() {
		if !cmd.Runnable() {
			cmd.Args = cobra.ArbitraryArgs
			cmd.RunE = func(cmd *cobra.Command, _ []string) error {
				var names []string
				for _, sub := range cmd.Commands() {
					names = append(names, sub.Name())
				}
				return usagef("%q needs one of: %s", cmd.CommandPath(), strings.Join(names, ", "))
			}
		}
		check := cmd.Args
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			if check != nil && check(cmd, args) != nil {
				return usagef("wrong arguments; usage: %s", cmd.UseLine())
			}
			return nil
		}
		strict(cmd)
	}
}
