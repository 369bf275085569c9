package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/unstable"
)

type execOptions struct {
	json, noVerify bool
	resume, schema string
	verify, accept []string
	// attempts is nil unless the flag is given.
	attempts      *int
	attemptModels []string
	// sdk says that Codex's SDK is the caller.
	sdk bool
}

func (p *program) execCommand() *cobra.Command {
	var o execOptions
	var attempts int
	cmd := &cobra.Command{
		Use:   "exec [PROMPT]",
		Short: "Carry out a task unattended",
		Long: `Carry out a task with nobody watching. Progress goes to stderr and the final
answer to stdout. Piped input is added to the prompt, or is the prompt if there
is none.

Exit codes: 0 completed, 1 error, 2 usage, 3 blocked, 130 interrupted.`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("attempts") || o.attemptModels != nil {
				o.attempts = &attempts
			}
			return p.exec(cmd.Context(), o, args)
		},
	}
	cmd.Flags().IntVar(&attempts, "attempts", 0, "try the task `N` times in copies of the workspace, and apply the first that passes")
	cmd.Flags().StringSliceVar(&o.attemptModels, "attempt-models", nil, "give the attempts these `MODELS` in turn, each as [PROVIDER:]MODEL")
	flags := cmd.PersistentFlags()
	flags.BoolVar(&o.json, "json", false, "print events on stdout, one JSON object a line")
	p.flags.declareEvents(flags)
	flags.StringArrayVar(&o.verify, "verify", nil, "use `COMMAND` as the suite, which must pass")
	flags.StringSliceVar(&o.accept, "accept", nil, "also exit 0 on these `OUTCOMES`: failed_before, tests_changed, unverified, failed")
	flags.BoolVar(&o.noVerify, "no-verify", false, "skip the final check")
	flags.StringVar(&o.schema, "output-schema", "", "answer in JSON that fits the JSON Schema in `FILE`")
	p.declareCodex(flags, &o)

	var last bool
	resume := &cobra.Command{
		Use:   "resume --last|ID [PROMPT]",
		Short: "Carry on a saved session unattended",
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case last:
				o.resume = core.Latest
			case len(args) == 0 || args[0] == "":
				return usagef("name a session, or pass --last for this workspace's newest")
			default:
				o.resume, args = args[0], args[1:]
			}
			return p.exec(cmd.Context(), o, args)
		},
	}
	resume.Flags().BoolVar(&last, "last", false, "carry on this workspace's newest session")
	cmd.AddCommand(resume)
	return cmd
}

func (p *program) exec(ctx context.Context, o execOptions, args []string) (err error) {
	options := p.flags.options()
	options.Resume, options.OutputSchema = o.resume, o.schema
	if options.Overrides, err = fromCodex(options.Overrides, o.sdk, os.Getenv(codexKeyVariable) != ""); err != nil {
		return err
	}
	const verification = "agent.harness.verification."
	switch {
	case len(o.verify) > 1:
		return usagef("--verify takes one command; join several with &&")
	case len(o.verify) > 0 && o.noVerify:
		return usagef("--verify cannot go with --no-verify")
	case len(o.verify) > 0:
		options.Flags = append(options.Flags,
			config.Flag{Name: "--verify", Key: verification + "required", Value: o.verify[0]},
			config.Flag{Name: "--verify", Key: verification + "enabled", Value: "true"})
	case o.noVerify:
		options.Flags = append(options.Flags, config.Flag{Name: "--no-verify", Key: verification + "enabled", Value: "false"})
	}
	for _, outcome := range o.accept {
		options.Flags = append(options.Flags, config.Flag{Name: "--accept", Key: verification + "accept", Value: outcome})
	}
	if o.schema != "" && missing(o.schema) {
		return usagef("--output-schema %s: there is no such file", o.schema)
	}
	return p.unattended(ctx, options, o, unstable.Output{JSON: o.json || o.sdk}, args, func(typed, piped string) string { return typed + "\n\n" + piped })
}

func (p *program) askCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "ask PROMPT",
		Short: "Print one answer, with no tools",
		Long:  "Print one answer, with no tools and no saved session. Piped input goes before the prompt.",
		RunE:  func(cmd *cobra.Command, args []string) error { return p.ask(cmd.Context(), args) },
	}
}

func (p *program) ask(ctx context.Context, args []string) error {
	options := p.flags.options()
	options.AnswerOnly = true
	return p.unattended(ctx, options, execOptions{}, unstable.Output{Stream: isTerminal(p.stdout)}, args, func(typed, piped string) string { return piped + "\n\n" + typed })
}

// unattended runs one prompt in a session that nobody watches.
func (p *program) unattended(ctx context.Context, o core.Options, task execOptions, out unstable.Output, args []string, arrange func(typed, piped string) string) error {
	ctx, o.Outputs = p.interruptible(ctx), []*os.File{p.stdout, p.stderr}
	setup, err := p.prepare(o)
	if err != nil {
		return err
	}
	prompt, err := p.promptFrom(ctx, args, arrange)
	if err != nil {
		return err
	}
	defer p.leaveWorktree(ctx)
	session, err := p.open(ctx, setup)
	if err != nil {
		return err
	}
	if p.worktree.wanted {
		defer p.nameSession(session)
	}
	if task.attempts != nil {
		if err := session.Attempts(*task.attempts, task.attemptModels); err != nil {
			_, _ = session.Close() // nothing has happened in it
			return usageError{err}
		}
	}
	p.phases.mark("dispatch_ready")
	p.phases.print(p.stderr)
	out.Stdout, out.Stderr, out.Quiet = p.stdout, p.stderr, p.flags.quiet
	return ended(unstable.Exec(ctx, session, prompt, out))
}
