package run

import (
	"context"
	"regexp"
	"sync"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
)

// Unless the model says how long to wait, a command gets buildWait, since a result
// that says "still running" costs a request. One that will not end by itself gets serverWait.
const buildWait, serverWait = 3 * time.Minute, 10 * time.Second

var (
	announcesWatching = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(watching|waiting) for (file )?changes|ctrl.c to (quit|stop|exit)`)
	})
	announcesAddress = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(listening|serving) (on|at)\b|http://(localhost|127\.0\.0\.1|0\.0\.0\.0):\d+`)
	})
)

// awaitEnd is [command.watch] for a call that does not say how long to wait.
func (c *Commands) awaitEnd(ctx context.Context, cmd *command, class event.Class, moved <-chan struct{}, progress func(string)) (note string) {
	deadline := time.Now().Add(c.waitTime(1, buildWait))
	for wait := c.serverWait; ; wait = c.serverWait / 5 {
		note = cmd.watch(ctx, min(wait, time.Until(deadline)), moved, progress)
		switch {
		case note != "" || !cmd.job.Running() || ctx.Err() != nil || cmd.tty || time.Now().After(deadline):
			return note
		case cmd.isServer(class):
			return prompts.Text("looks_like_server")
		}
	}
}

// isServer reports whether the command seems to be waiting for requests or for
// files to change. A test run that listens on a port is no server.
func (c *command) isServer(class event.Class) bool {
	tail := c.output.Tail(progressLines)
	if announcesWatching().MatchString(tail) {
		return true
	}
	return class != event.Verifier && (announcesAddress().MatchString(tail) || c.job.Listens())
}
