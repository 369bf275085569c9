package cli

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/vtcode-go/vtcode/core/unstable"
	"github.com/vtcode-go/vtcode/ui/app"
)

// choose asks a question outside any session.
func (p *program) choose(ctx context.Context, title, text string, options ...app.Option) (int, error) {
	return app.Choose(ctx, app.Question{Title: title, Text: text, Options: options, Terminal: p.askingDisplay()})
}

// introduce asks what has to be asked before a workspace's first session, and before
// its own settings loosen anything. Esc at the choice of a provider goes back to the
// question of trust, if that has just been answered.
func (p *program) introduce(ctx context.Context, setup *unstable.Setup, newSession bool) error {
	for {
		var err error
		firstVisit := setup.Trust.Level == unstable.TrustUnset && !setup.NeedsFullTrust()
		if firstVisit {
			err = p.askTrust(ctx, setup)
		}
		if err == nil {
			err = p.askHeldSettings(ctx, setup)
		}
		if err == nil {
			err = p.askFullTrust(ctx, setup)
		}
		if err != nil || !newSession {
			return err
		}
		if err = p.onboard(ctx, setup); !firstVisit || !errors.Is(err, app.ErrBack) {
			return err
		}
		if err := setup.Remember(func(r *unstable.Trust) { r.Level = unstable.TrustUnset }); err != nil {
			return err
		}
	}
}

func (p *program) askTrust(ctx context.Context, setup *unstable.Setup) error {
	i, err := p.choose(ctx, "Do you trust this folder?",
		setup.Sources.Workspace+"\n\nvtcode has a model read, edit and run commands here. Files that you did not write can mislead a model, so trust only code that you know.",
		app.Option{Label: "Yes", Detail: "Edit and run sandboxed commands without asking, except risky ones"},
		app.Option{Label: "Yes, and allow auto mode", Detail: "Also offer, on Shift+Tab, a mode that does all the sandbox permits"},
		app.Option{Label: "No", Detail: "Ask before every edit, and every command that is not read-only"})
	if err != nil {
		return err
	}
	level := []unstable.TrustLevel{unstable.TrustToolsPolicy, unstable.TrustFullAuto, unstable.TrustNone}[i]
	return setup.Remember(func(r *unstable.Trust) { r.Level = level })
}

func (p *program) askHeldSettings(ctx context.Context, setup *unstable.Setup) error {
	held := setup.Config.Held
	if len(held.Lines) == 0 || held.Key() == setup.Trust.Refused {
		return nil
	}
	question := "Apply this folder's own settings?"
	if held.Digest == "" {
		question = "Apply these settings from Claude Code and Codex?"
	}
	const yes, never = 1, 2
	i, err := p.choose(ctx, question, held.Explain(),
		app.Option{Label: "Not now", Detail: "Ignore them, and ask next time"},
		app.Option{Label: "Yes", Detail: "Apply them, and ask again if they change"},
		app.Option{Label: "Never", Detail: "Ignore them, and ask again only if they change"})
	switch {
	case errors.Is(err, app.ErrDeclined):
		return nil
	case i == never:
		return setup.Remember(func(r *unstable.Trust) { r.Refused = held.Key() })
	case i != yes:
		return err
	}
	if err := setup.Config.ApproveForeign(setup.Sources); err != nil {
		return err
	}
	return setup.Remember(func(r *unstable.Trust) { r.Approved = cmp.Or(held.Digest, r.Approved) })
}

func (p *program) askFullTrust(ctx context.Context, setup *unstable.Setup) error {
	if !setup.NeedsFullTrust() || os.Getenv("VTCODE_TRUST_WORKSPACE") != "" {
		return nil
	}
	i, err := p.choose(ctx, "Allow auto mode in this folder?", setup.Sources.Workspace,
		app.Option{Label: "No", Detail: "Leave vtcode"},
		app.Option{Label: "Yes", Detail: "Do all that the sandbox permits without asking"})
	if err != nil || i == 0 {
		return cmp.Or(err, app.ErrDeclined)
	}
	return setup.Remember(func(r *unstable.Trust) { r.Level = unstable.TrustFullAuto })
}
