// Package app is the interactive terminal session. It draws a session's
// records and submits what the user types; the behaviour is all in core.
package app

import (
	"context"
	"iter"
	"time"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/unstable"
	"github.com/vtcode-go/vtcode/ui/terminal"
)

// Session is what the interface needs of a [unstable.Session].
type Session interface {
	Events(ctx context.Context, after int64) iter.Seq[event.Entry]
	Opened() int64
	Submit(core.Input) error
	Withdraw() (event.UserMessage, bool)
	Status() core.Status
	State() event.State
	Commands() []core.Command
	PastPrompts() []string
	Jobs() []event.Job

	Setup() *unstable.Setup
	Set(key, value string, local bool) (path string, err error)
	SaveKey(provider, key string) error

	Files(context.Context) ([]string, error)
	Repo(context.Context) unstable.Repo
	Scopes() []string
	Changes(ctx context.Context, scope string) ([]event.FileChange, error)
	RevertChange(scope string, shown event.FileChange, hunk int) error
	EditorFile() string
	StatusLine(context.Context, config.StatusLine) (string, error)
}

// Options configure [Run]. Only Session is required.
type Options struct {
	Session  Session
	Terminal terminal.Config
	// FirstFrame is called once the composer is on screen. Keys wait until it returns.
	FirstFrame func()
	// Notices brings news that is no part of the session.
	Notices <-chan Notice
}

// A Notice is one row above the composer. It replaces the one before, so an
// empty one clears the row.
type Notice struct {
	Text string
	// Progress marks work that is under way. Any other notice goes when the
	// user next sends something.
	Progress bool
}

// Run shows a session until the user leaves, ctx ends or the session closes,
// none of which is an error. It always restores the terminal, and returns a
// panic in any of its goroutines as a panichook.Error.
func Run(ctx context.Context, o Options) error {
	return terminal.Run(ctx, o.Terminal, func(ctx context.Context, term *terminal.Terminal) {
		u := newUI(newHost(ctx, term), o.Session)
		defer u.removePastedImages()
		u.draw()
		if o.FirstFrame != nil {
			o.FirstFrame()
		}
		u.watchStatus()
		for _, prompt := range o.Session.PastPrompts() {
			u.draft.Remember(prompt)
		}
		inbox := newInbox()
		term.Go(func() { inbox.fill(ctx, o.Session.Events(ctx, 0)) })
		u.loop(inbox, o.Notices)
	})
}

// loop draws a frame after each change. Keys are answered at once, and entries
// when the inbox says that they are due.
func (u *ui) loop(inbox *inbox, notices <-chan Notice) {
	for !u.leaving {
		select {
		case <-u.ctx.Done():
			return
		case <-inbox.closed:
			return
		case in := <-u.term.Inputs:
			u.press(in)
			for n := len(u.term.Inputs); n > 0 && !u.leaving; n-- {
				u.press(<-u.term.Inputs)
			}
		case <-inbox.due.C:
			inbox.take(u.observe)
			if u.state.replaying() {
				continue
			}
			u.refresh()
		case apply := <-u.results:
			apply()
		case notice, open := <-notices:
			if !open {
				notices = nil
				continue
			}
			u.notice = notice
		case <-u.alarm(inbox):
			if inbox.waiting() {
				continue
			}
		}
		if !time.Now().Before(u.exitBy) {
			u.exitBy = time.Time{}
		}
		u.draw()
	}
}

// alarm fires when the passing of time next changes the screen. For an idle
// session it is nil.
func (u *ui) alarm(inbox *inbox) <-chan time.Time {
	switch {
	case inbox.waiting(): // a frame is on its way
	case u.state.working() && u.composing():
		return time.After(spinnerStep - time.Since(u.state.started)%spinnerStep)
	case u.watchingJobs() && len(u.state.RunningJobs()) > 0:
		return time.After(spinnerStep)
	case !u.exitBy.IsZero():
		return time.After(time.Until(u.exitBy))
	case u.dialog() != nil:
		return u.dialog().Listening()
	case u.composing() && u.transcript.Ticking():
		return time.After(time.Second)
	}
	return nil
}
