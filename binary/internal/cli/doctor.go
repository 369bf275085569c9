package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/sandbox"
	"github.com/vtcode-go/vtcode/core/unstable"
)

// A check returns what it found, one fact a line, and an error if it failed.
type check struct {
	name string
	run  func(context.Context, *unstable.Setup) ([]string, error)
}

var checks = []check{{"key", checkKey}, {"sandbox", checkSandbox}, {"git", checkGit}, {"state", checkState}}

func (p *program) doctorCommand() *cobra.Command {
	var live bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the settings, key, sandbox, Git, state folder and logins",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return p.doctor(cmd.Context(), live) },
	}
	cmd.Flags().BoolVar(&live, "live", false, "also try a reply, a tool, an image and the cache on the provider, for a few cents")
	return cmd
}

func (p *program) doctor(ctx context.Context, live bool) (result error) {
	show := func(name string, facts []string, err error) {
		verdict := "pass"
		if err != nil {
			verdict, facts, result = "FAIL", append([]string{err.Error()}, facts...), exitCode(event.ExitError)
		}
		printf(p.out, "%s  %-8s %s\n", verdict, name, strings.Join(facts, "\n"+strings.Repeat(" ", 15)))
	}

	setup, err := unstable.Load(p.flags.options())
	if err == nil {
		show("config", append([]string{"the settings load"}, setup.Config.Warnings...), nil)
	} else {
		show("config", []string{"the other checks use the default settings"}, err)
		if setup, err = unstable.Bare(p.flags.options()); err != nil {
			return result
		}
	}
	for _, c := range checks {
		facts, err := c.run(ctx, setup)
		show(c.name, facts, err)
	}
	found := unstable.TakeInventory(setup)
	for _, list := range []struct {
		name  string
		lines []string
	}{
		{"guidance", found.Instructions}, {"rules", found.Rules}, {"hooks", found.Hooks}, {"servers", found.Servers},
		{"waiting", found.Held}, {"unused", found.Unused},
	} {
		if len(list.lines) > 0 {
			printf(p.out, "info  %-8s %s\n", list.name, strings.Join(list.lines, "\n"+strings.Repeat(" ", 15)))
		}
	}
	for _, bridge := range setup.Bridges() {
		switch err := setup.CheckLogin(ctx, bridge.Name); {
		case err == nil:
			show(bridge.Name, []string{"installed and logged in"}, nil)
		case strings.EqualFold(setup.Config.Settings.Agent.Provider, bridge.Name):
			show(bridge.Name, nil, err)
		default:
			show(bridge.Name, []string{"installed, and not in use", err.Error()}, nil)
		}
	}
	if live {
		checkLive(ctx, setup, p.Version, show)
	}
	return result
}

func checkKey(ctx context.Context, setup *unstable.Setup) ([]string, error) {
	model, _, err := setup.OpenModel(ctx)
	if err != nil {
		return setup.Keys.Warnings(), err
	}
	info := model.Info()
	ready := fmt.Sprintf("%s is set up for %s; \"doctor --live\" tries it", info.Provider, info.Model)
	return append([]string{ready}, setup.Keys.Warnings()...), model.(io.Closer).Close()
}

func checkSandbox(_ context.Context, setup *unstable.Setup) ([]string, error) {
	limits := sandbox.NewLimits(setup.SandboxConfig())
	box := sandbox.New(limits)
	defer box.Close()
	report := box.Report()
	switch {
	case setup.Config.Settings.Sandbox.Mode == "off":
		return []string{"off, as the settings say: commands are not confined"}, nil
	case !report.Enforced:
		return report.Lines, errors.New("cannot be enforced: a session asks before each command, and exec needs --sandbox off")
	}
	if names := limits.Withheld(); len(names) > 0 {
		report.Lines = append(report.Lines, "empty unless in sandbox.pass_env: "+strings.Join(names, ", "))
	}
	return append([]string{report.Method}, report.Lines...), nil
}

func checkGit(ctx context.Context, _ *unstable.Setup) ([]string, error) {
	version, err := exec.CommandContext(ctx, "git", "--version").Output()
	if err != nil {
		return nil, fmt.Errorf("%w; install Git", err)
	}
	return []string{strings.TrimSpace(string(version))}, nil
}

func checkState(_ context.Context, setup *unstable.Setup) ([]string, error) {
	dir := setup.Sources.Dirs.State
	probe := filepath.Join(dir, "doctor-"+rand.Text())
	defer os.Remove(probe)
	// A full disk can still take an empty file.
	if err := cmp.Or(os.MkdirAll(dir, 0o700), os.WriteFile(probe, make([]byte, 64<<10), 0o600)); err != nil {
		return nil, fmt.Errorf("%w; make room, or set XDG_STATE_HOME to a writable folder", err)
	}
	return []string{dir + " is writable"}, nil
}
