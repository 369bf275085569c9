package cli

import (
	"context"
	"os"
	"strconv"

	"github.com/vtcode-go/vtcode/core/unstable"
	"github.com/vtcode-go/vtcode/ui/app"
	"github.com/vtcode-go/vtcode/ui/terminal"
	"github.com/vtcode-go/vtcode/ui/theme"
)

// display says how this run takes the terminal over.
func (p *program) display() terminal.Config {
	return terminal.Config{NoColor: p.flags.colorless(), Getenv: os.Getenv, Hook: &p.terminal}
}

// askingDisplay is for a question outside a session, which has no settings to
// take its theme from.
func (p *program) askingDisplay() terminal.Config {
	display := p.display()
	if setup, err := unstable.Load(p.flags.options()); err == nil { // the caller has loaded them too, and reports any error
		display.Look = theme.Name(setup.Config.Settings.Agent.Theme)
	}
	return display
}

// onboard has a user with no provider and no key choose them.
func (p *program) onboard(ctx context.Context, setup *unstable.Setup) error {
	if !setup.NeedsProvider() {
		return nil
	}
	return p.chooseProvider(ctx, setup)
}

// chooseProvider saves the choices once all have been made.
func (p *program) chooseProvider(ctx context.Context, setup *unstable.Setup) error {
	start, err := app.Onboard(ctx, p.askingDisplay(), setup)
	if err == nil && start.Key != "" {
		err = setup.SaveKey(start.Provider, start.Key)
	}
	for _, s := range []struct{ key, value string }{
		{"agent.default_model", start.Model}, {"agent.reasoning_effort", start.Effort}, {"agent.provider", start.Provider},
	} {
		if err == nil && s.value != "" {
			_, err = setup.Set(s.key, strconv.Quote(s.value), false)
		}
	}
	return err
}
