package run

import (
	"context"
	"io"
	"sync"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/crash"
)

// A Watcher is asked about each command just before it starts. It returns nil
// unless it wants to follow that command.
type Watcher func(context.Context, event.Effect) *Watch

// A Watch follows one command to its end, however many calls that takes.
type Watch struct {
	// Output gets a copy of all that the command prints.
	Output io.Writer
	// Session is called if the command outlives its call.
	Session func(id string)
	// Ended is called once, before any call reports the end. The exit code is nil
	// if the command did not start, was stopped or was lost.
	Ended func(exitCode *int)

	once sync.Once
}

// endWatch tells the watch how its command ended. It waits for the command.
func (c *command) endWatch() {
	if c.watcher == nil {
		return
	}
	c.watcher.once.Do(func() {
		exit, err := c.job.Exit()
		if err != nil || c.stopped.Load() || c.killed.Load() {
			c.watcher.Ended(nil)
			return
		}
		c.watcher.Ended(&exit.Code)
	})
}

// awaitWatch ends the watch of a command when it exits, as no call may be waiting for it.
func (c *Commands) awaitWatch(cmd *command) {
	if cmd.watcher != nil {
		c.tasks.Go(func() {
			defer crash.Recover(cmd.origin)
			cmd.endWatch()
		})
	}
}
