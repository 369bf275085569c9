package cli

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/unstable"
)

func (p *program) configCommand() *cobra.Command {
	var local, yes bool
	set := &cobra.Command{
		Use:   "set KEY VALUE",
		Short: "Change one setting, keeping the rest of the file as it is",
		Args:  cobra.ExactArgs(2),
		RunE:  func(_ *cobra.Command, args []string) error { return p.setConfig(local, args[0], args[1]) },
	}
	reset := &cobra.Command{
		Use:   "reset",
		Short: "Empty a settings file; saved keys stay",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return p.resetConfig(local, yes) },
	}
	for _, cmd := range []*cobra.Command{set, reset} {
		cmd.Flags().BoolVar(&local, "local", false, "write the workspace's vtcode.toml, not the user's")
	}
	reset.Flags().BoolVar(&yes, "yes", false, "do not ask first")

	cmd := &cobra.Command{Use: "config", Short: "Show or change settings"}
	cmd.AddCommand(set, reset, &cobra.Command{
		Use:   "show",
		Short: "Print each setting with the layer that it comes from",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return p.showConfig() },
	})
	return cmd
}

func (p *program) showConfig() error {
	setup, err := p.load()
	if err != nil {
		return err
	}
	for _, line := range setup.Config.Held.Lines {
		printf(p.stderr, "warning: ignored until you approve it at an interactive start: %s\n", line)
	}
	return table(p.out, func(w io.Writer) {
		for _, v := range setup.Config.Values() {
			printf(w, "%s = %s\t# %s\n", v.Key, v.Text, v.Layer)
		}
	})
}

func (p *program) setConfig(local bool, key, value string) error {
	sources, err := unstable.Locate(p.flags.options())
	if err != nil {
		return err
	}
	path, err := config.Set(sources, local, key, value)
	if err == nil {
		printf(p.out, "Set %s in %s\n", key, path)
	}
	return err
}

func (p *program) resetConfig(local, yes bool) error {
	sources, err := unstable.Locate(p.flags.options())
	if err != nil {
		return err
	}
	if !yes {
		if !isTerminal(p.stdin) {
			return usagef("this would empty %s; pass --yes to confirm", sources.Target(local))
		}
		printf(p.stderr, "Empty %s? [y/N] ", sources.Target(local))
		answer, _ := bufio.NewReader(p.stdin).ReadString('\n') // no answer is a no
		if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
			return errors.New("nothing was changed")
		}
	}
	path, err := config.Reset(sources, local)
	if err == nil {
		printf(p.out, "Emptied %s\n", path)
	}
	return err
}
