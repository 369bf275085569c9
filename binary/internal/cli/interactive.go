package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/unstable"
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
	defer p.leaveWorktree(ctx)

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
		options.Workspace, options.Resume = unstable.ArchiveOf(session.Setup()).Holding(next).Workspace(), next
		if setup, err = p.prepare(options); err != nil {
			return err
		}
	}
}

// prepareOpening asks all that has to be asked before the first session opens.
func (p *program) prepareOpening(ctx context.Context, options core.Options, o opening) (*unstable.Setup, error) {
	setup, err := p.prepare(options)
	if err != nil {
		return nil, err
	}
	id, err := p.find(ctx, unstable.ArchiveOf(setup), o)
	if home := unstable.ArchiveOf(setup).Holding(id).Workspace(); home != setup.Sources.Workspace {
		options.Workspace = home
		if setup, err = p.prepare(options); err != nil {
			return nil, err
		}
	}
	if err == nil {
		err = p.introduce(ctx, setup, id == "")
	}
	if err == nil && o.fork {
		id, err = unstable.ArchiveOf(setup).Fork(id)
	}
	setup.Options.Resume = id
	return setup, err
}

// show has a session on screen until it ends, and closes it.
func (p *program) show(ctx context.Context, session *unstable.Session, prompt string, updates *updates) (event.SessionEnded, error) {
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
func (p *program) takeLeave(session *unstable.Session, end event.SessionEnded) {
	if answer := unstable.LastAnswer(session.Events(context.Background(), session.Opened())); answer != "" {
		printf(p.stdout, "%s\n\n", answer)
	}
	if !end.Receipt.Empty() {
		printf(p.stdout, "%s\n", end.Receipt)
	}
	p.nameSession(session)
}
