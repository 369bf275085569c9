package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/vtcode-go/vtcode/core/unstable"
)

func (p *program) secretCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "secret", Short: "Save, list or delete provider keys"}
	cmd.AddCommand(&cobra.Command{
		Use:   "add PROVIDER",
		Short: "Save a key, typed unseen or piped to stdin",
		Args:  cobra.ExactArgs(1),
		RunE:  func(cmd *cobra.Command, args []string) error { return p.addSecret(cmd.Context(), args[0]) },
	}, &cobra.Command{
		Use:   "list",
		Short: "Show where each provider's key comes from",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return p.listSecrets() },
	}, &cobra.Command{
		Use:   "delete PROVIDER",
		Short: "Delete a saved key",
		Args:  cobra.ExactArgs(1),
		RunE:  func(_ *cobra.Command, args []string) error { return p.deleteSecret(args[0]) },
	})
	return cmd
}

// keyed loads the settings and finds the variable of a provider's key.
func (p *program) keyed(name string) (*unstable.Setup, string, error) {
	setup, err := p.load()
	if err != nil {
		return nil, "", err
	}
	variable, err := setup.KeyVariable(name)
	return setup, variable, err
}

func (p *program) addSecret(ctx context.Context, name string) error {
	setup, variable, err := p.keyed(name)
	if err != nil {
		return err
	}
	key, err := p.readKey(ctx, name)
	if err != nil {
		return err
	}
	where, err := setup.Keys.Save(variable, key)
	if err != nil {
		return err
	}
	printf(p.out, "Saved the key for %s in the %s.\n", name, where)
	if _, from := setup.Keys.Find(variable); from == unstable.KeyInEnvironment {
		printf(p.stderr, "warning: %s is set, and is used in its place\n", variable)
	}
	return nil
}

// readKey reads a key from stdin, or unseen from the terminal.
func (p *program) readKey(ctx context.Context, name string) (string, error) {
	ctx = p.interruptible(ctx)
	if !isTerminal(p.stdin) {
		return p.readStdin(ctx)
	}
	state, err := term.MakeRaw(int(p.stdin.Fd()))
	if err != nil {
		return "", err
	}
	defer term.Restore(int(p.stdin.Fd()), state) //nolint:errcheck // the terminal is gone
	console := struct {
		io.Reader
		io.Writer
	}{p.stdin, p.stderr}
	key, err := term.NewTerminal(console, "").ReadPassword("Key for " + name + ": ")
	if errors.Is(err, io.EOF) { // Ctrl+C or Ctrl+D
		err = context.Canceled
	}
	return key, err
}

func (p *program) listSecrets() error {
	setup, err := p.load()
	if err != nil {
		return err
	}
	providers, err := setup.Providers()
	if err != nil {
		return err
	}
	err = table(p.out, func(w io.Writer) {
		printf(w, "PROVIDER\tVARIABLE\tSOURCE\n")
		for _, pr := range providers {
			if pr.KeyVariable != "" {
				_, from := setup.Keys.Find(pr.KeyVariable)
				printf(w, "%s\t%s\t%s\n", pr.Name, pr.KeyVariable, cmp.Or(string(from), "none"))
			}
		}
	})
	for _, warning := range setup.Keys.Warnings() {
		printf(p.stderr, "warning: %s\n", warning)
	}
	return err
}

func (p *program) deleteSecret(name string) error {
	setup, variable, err := p.keyed(name)
	if err != nil {
		return err
	}
	if err := setup.Keys.Delete(variable); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	printf(p.out, "Deleted the saved key for %s.\n", name)
	return nil
}
