package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/unstable"
	"github.com/vtcode-go/vtcode/ui/app"
	"github.com/vtcode-go/vtcode/ui/panichook"
	"github.com/vtcode-go/vtcode/updater"
)

// restartedVariable tells the new program that it has taken over from the old.
const restartedVariable = "VTCODE_RESTARTED"

// updates is the updater as a terminal session meets it: a notice at the start,
// the command /update, and a restart into the same session.
type updates struct {
	requests chan string // the arguments of /update
	notices  chan app.Notice
	busy     atomic.Bool
	// installed is the new program's path. It is read once watch has stopped.
	installed string
}

func newUpdates(version string) *updates {
	u := &updates{requests: make(chan string, 1), notices: make(chan app.Notice, 1)}
	if os.Getenv(restartedVariable) != "" && os.Unsetenv(restartedVariable) == nil {
		u.notices <- app.Notice{Text: "Restarted as vtcode " + version + "."}
	}
	return u
}

func (u *updates) command() core.Command {
	run := func(argument string) error {
		if argument = strings.ToLower(argument); argument != "" && argument != "stay" {
			return errors.New("usage: /update [stay]")
		}
		if u.busy.Swap(true) {
			return errors.New("an update is under way")
		}
		u.requests <- argument
		return nil
	}
	return core.Command{Name: "update", Usage: "[stay]", Summary: "Install the newest release and restart, or stay on this one", Run: run}
}

// watch serves a session until stop is called, which returns any panic.
func (u *updates) watch(ctx context.Context, session *unstable.Session, from func() *updater.Updater) (stop func() error) {
	ctx, cancel := context.WithCancel(ctx)
	tell := func(n app.Notice) {
		select {
		case u.notices <- n:
		case <-ctx.Done():
		}
	}
	var done sync.WaitGroup
	var crash error
	done.Go(func() {
		defer panichook.Recover(func(err error) { crash = err; _, _ = session.Close() })
		offered := from().Notice(ctx)
		if offered != "" {
			tell(app.Notice{Text: fmt.Sprintf("vtcode %s is out. Update and restart: /update. Stay: /update stay.", offered)})
		}
		for {
			select {
			case <-ctx.Done():
				return
			case argument := <-u.requests:
				if argument == "stay" {
					tell(app.Notice{Text: stay(from(), offered)})
				} else {
					u.install(ctx, session, from(), tell)
				}
				u.busy.Store(false)
			}
		}
	})
	return func() error {
		cancel()
		done.Wait()
		return crash
	}
}

func stay(from *updater.Updater, offered string) string {
	if offered == "" {
		return "No newer release is on offer."
	}
	if err := from.Stay(offered); err != nil {
		return err.Error()
	}
	return fmt.Sprintf("vtcode %s will not be offered again.", offered)
}

// install updates the program, and ends the session once no turn is running.
func (u *updates) install(ctx context.Context, session *unstable.Session, from *updater.Updater, tell func(app.Notice)) {
	tell(app.Notice{Text: "Looking for a release", Progress: true})
	result, err := from.Update(ctx, false, func(p updater.Progress) { tell(app.Notice{Text: p.String(), Progress: true}) })
	switch {
	case err != nil:
		tell(app.Notice{Text: "Not updated: " + err.Error()})
	case result.Installed == "":
		tell(app.Notice{Text: fmt.Sprintf("vtcode %s is up to date.", from.Version)})
	case session.Setup().Config.Settings.History.Persistence == "none":
		tell(app.Notice{Text: fmt.Sprintf("Installed vtcode %s, which the next start uses. This session is not saved, so it stays open.", result.Latest)})
	default:
		tell(app.Notice{Text: fmt.Sprintf("Installed vtcode %s; restarting when this turn ends", result.Latest), Progress: true})
		for session.Idle(ctx) == nil {
			if session.HandOver(session.Status().ID) == nil {
				u.installed = result.Installed
				return
			}
		}
	}
}

// relaunch replaces this process with program, carrying on a closed session. It
// returns only if that fails.
func (p *program) relaunch(program string, session *unstable.Session) error {
	status, g := session.Status(), &p.flags
	argv := []string{program, "--workspace", status.Workspace}
	for _, c := range g.configs {
		argv = append(argv, "--config", c)
	}
	// A saved session knows its model and agent better than the flags do.
	remembered := []string{"--provider", "--model", "--reasoning-effort", "--agent"}
	for _, f := range g.settings {
		if !session.Saved() || !slices.Contains(remembered, f.Name) {
			argv = append(argv, f.Name, f.Value)
		}
	}
	for name, on := range map[string]bool{"--no-color": g.noColor, "--debug": g.debug, "--full-auto": g.fullAuto && !session.Saved()} {
		if on {
			argv = append(argv, name)
		}
	}
	if session.Saved() {
		argv = append(argv, "--resume="+status.ID)
	}
	err := syscall.Exec(program, argv, append(os.Environ(), restartedVariable+"=1"))
	for i := range argv {
		argv[i] = quote(argv[i])
	}
	return fmt.Errorf("the update is installed, but vtcode could not restart (%w); run: %s", err, strings.Join(argv, " "))
}
