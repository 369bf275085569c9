package cli

import (
	"errors"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/vtcode-go/vtcode/core/unstable"
)

// sigTTIN stops a background job that reads the terminal. Windows has no name for it.
const sigTTIN = syscall.Signal(21)

func (p *program) webMCPCommands() []*cobra.Command {
	o := unstable.PageOptions{Input: p.stdin, Output: p.stdout, Load: loadSetup}
	serve := &cobra.Command{
		Use:   "serve --origin ORIGIN",
		Short: "Let a paired web page read the workspace and propose edits",
		Long: `Listen on the loopback address, and print a code with which a page from ORIGIN
can pair. No model is used. With --full-auto, in a workspace with full-auto
trust, the page can also apply and revert its edits and run sandboxed checks.`,
		Example: "  vtcode webmcp serve --origin http://localhost:5173",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if o.Root != "" && !isFolder(o.Root) {
				return usagef("--allowed-root %s: there is no such folder", o.Root)
			}
			signal.Ignore(sigTTIN)
			o.Options = p.flags.options()
			err := unstable.ServePages(p.interruptible(cmd.Context()), o)
			if errors.As(err, new(unstable.OriginsError)) {
				return usageError{err}
			}
			return err
		},
	}
	serve.Flags().StringArrayVar(&o.Origins, "origin", nil, "let a page from this exact `ORIGIN` pair; can be repeated")
	serve.Flags().StringVar(&o.Root, "allowed-root", "", "show pages only `DIR`")
	cmd := &cobra.Command{Use: "webmcp", Short: "Pair with a web page"}
	cmd.AddCommand(serve)
	return []*cobra.Command{cmd}
}
