package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/recap"
	"github.com/vtcode-go/vtcode/core/trust"
	"github.com/vtcode-go/vtcode/ui/app"
	"github.com/vtcode-go/vtcode/updater"
)

// interact runs a new session in the terminal, starting with prompt if there is one.
func (p *program) interact(ctx context.Context, prompt string) error {
	return p.attend(ctx, opening{prompt: prompt})
}

// attend runs a session in the terminal, and then each successor in turn.
func (p *program) attend(ctx context.Context, o opening) error {
	if !isTerminal(p.stdin) || !isTerminal(p.stdout) {
		return usagef(`a session needs a terminal; in a script, use "vtcode exec PROMPT"`)
	}
	if len(p.flags.images) > 0 && strings.TrimSpace(o.prompt) == "" {
		return usagef("--image needs a prompt to go with; in a session, attach a file with @PATH")
	}
	ctx = p.interruptible(ctx)
	options := p.flags.options()
	updates := newUpdates(p.Version)
	options.Interactive, options.Commands = true, []core.Command{updates.command()}
	setup, err := p.prepareOpening(ctx, options, o)
	if errors.Is(err, app.ErrDeclined) {
		return exitCode(event.ExitInterrupted)
	} else if err != nil {
		return err
	}
	defer p.nameWorktree()

	for prompt := o.prompt; ; prompt = "" {
		session, err := p.open(ctx, setup)
		if err != nil {
			return err
		}
		end, err := p.show(ctx, session, prompt, updates)
		next, ok := session.Successor()
		if !ok || err != nil || ctx.Err() != nil {
			return ended(end, err)
		}
		if updates.installed != "" {
			return p.relaunch(updates.installed, session)
		}
		options.Workspace, options.Resume = session.Status().Workspace, next
		if setup, err = p.prepare(options); err != nil {
			return err
		}
	}
}

// prepareOpening asks all that has to be asked before the first session opens.
func (p *program) prepareOpening(ctx context.Context, options core.Options, o opening) (*core.Setup, error) {
	setup, err := p.prepare(options)
	if err != nil {
		return nil, err
	}
	id, err := p.find(ctx, setup.Archive(), o)
	if err == nil {
		err = p.settleTrust(ctx, setup)
	}
	if err == nil && id == "" {
		err = p.onboard(ctx, setup)
	}
	if err == nil && o.fork {
		id, err = setup.Archive().Fork(id)
	}
	setup.Options.Resume = id
	return setup, err
}

// show has a session on screen until it ends, and closes it.
func (p *program) show(ctx context.Context, session *core.Session, prompt string, updates *updates) (event.SessionEnded, error) {
	defer session.Close() // for a panic

	if strings.TrimSpace(prompt) != "" {
		if err := session.Submit(core.Typed{Text: prompt, Files: p.flags.images}); err != nil {
			return event.SessionEnded{}, usageError{err}
		}
	}
	stopUpdates := updates.watch(ctx, session, func() *updater.Updater { return p.updater(session.Setup().Config.Settings.Update) })
	err := app.Run(ctx, app.Options{
		Session: session, Terminal: p.display(), Notices: updates.notices,
		FirstFrame: func() {
			// On the screen's own terminal, the trace waits for the exit.
			if p.phases.mark("first_ui_render"); !isTerminal(p.stderr) {
				p.phases.print(p.stderr)
			}
		},
	})
	err = cmp.Or(stopUpdates(), err)
	end, closeErr := session.Close()
	p.takeLeave(session, end)
	return end, cmp.Or(closeErr, err)
}

// takeLeave puts in the scrollback what is worth keeping of a closed session.
func (p *program) takeLeave(session *core.Session, end event.SessionEnded) {
	if answer := recap.LastAnswer(session.Events(context.Background(), session.Opened())); answer != "" {
		printf(p.stdout, "%s\n\n", answer)
	}
	if !end.Receipt.Empty() {
		printf(p.stdout, "%s\n", end.Receipt)
	}
	p.nameSession(session)
}

// choose asks a question outside any session.
func (p *program) choose(ctx context.Context, title, text string, options ...app.Option) (int, error) {
	return app.Choose(ctx, app.Question{
		Title: title, Text: text, Options: options,
		Terminal: p.askingDisplay(),
	})
}

// settleTrust asks what has to be asked before a workspace's first session,
// and before its own settings loosen anything.
func (p *program) settleTrust(ctx context.Context, setup *core.Setup) error {
	answered := os.Getenv("VTCODE_TRUST_WORKSPACE") != ""

	if setup.Trust.Level == trust.Unset && !setup.NeedsFullTrust() {
		i, err := p.choose(ctx, "Do you trust this folder?", setup.Sources.Workspace,
			app.Option{Label: "Yes", Detail: "Edit and run sandboxed commands here without asking"},
			app.Option{Label: "Yes, and allow the auto agent", Detail: "Do all that the sandbox permits without asking"},
			app.Option{Label: "No", Detail: "Ask before every edit, and every command that is not read-only"})
		if err != nil {
			return err
		}
		level := []trust.Level{trust.ToolsPolicy, trust.FullAuto, trust.Untrusted}[i]
		if err := setup.Remember(func(r *trust.Record) { r.Level = level }); err != nil {
			return err
		}
	}

	if held := setup.Config.Held; len(held.Lines) > 0 {
		question := "Apply this folder's own settings?"
		if held.Digest == "" {
			question = "Apply these settings from Claude Code and Codex?"
		}
		i, err := p.choose(ctx, question, strings.Join(held.Lines, "\n"),
			app.Option{Label: "No", Detail: "Ignore them for this session"},
			app.Option{Label: "Yes", Detail: "Apply them, and ask again if they change"})
		if err == nil && i == 1 {
			err = setup.Config.ApproveForeign(setup.Sources)
		}
		if err == nil && i == 1 {
			err = setup.Remember(func(r *trust.Record) { r.Approved = cmp.Or(held.Digest, r.Approved) })
		}
		if err != nil && !errors.Is(err, app.ErrDeclined) {
			return err
		}
	}

	if !setup.NeedsFullTrust() || answered {
		return nil
	}
	i, err := p.choose(ctx, "Allow the auto agent in this folder?", setup.Sources.Workspace,
		app.Option{Label: "No", Detail: "Leave vtcode"},
		app.Option{Label: "Yes", Detail: "Do all that the sandbox permits without asking"})
	if err != nil || i == 0 {
		return cmp.Or(err, app.ErrDeclined)
	}
	return setup.Remember(func(r *trust.Record) { r.Level = trust.FullAuto })
}
