package run

import (
	"fmt"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/crash"
)

// Move makes every call that has been prepared stop waiting for its command,
// even one that is yet to start it. The commands run on as sessions.
func (c *Commands) Move() {
	c.mu.Lock()
	defer c.mu.Unlock()
	close(c.moved)
	c.moved = make(chan struct{})
}

func (c *Commands) nextMove() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.moved
}

// Follow makes a job of a session, unless it is one already. It calls started
// before it returns, and ended from a goroutine when the command ends.
func (c *Commands) Follow(session string, started, ended func(event.Job)) {
	cmd := c.find(session)
	c.mu.Lock()
	defer c.mu.Unlock()
	if cmd == nil || cmd.followed || c.closed {
		return
	}
	cmd.followed = true
	job := event.Job{ID: session, Title: oneLine(cmd.text, maxTitle), Status: event.JobRunning, Direct: cmd.direct}
	started(job)
	c.tasks.Go(func() {
		defer crash.Recover(cmd.origin)
		exit, err := cmd.job.Exit()
		job.Status, job.ExitCode, job.Output = event.JobFailed, &exit.Code, cmd.kept()
		switch {
		case cmd.stopped.Load() || cmd.killed.Load():
			job.Status = event.JobStopped
		case err != nil:
			job.ExitCode = nil
		case exit.Code == 0:
			job.Status = event.JobCompleted
		}
		ended(job)
	})
}

// Output returns the end of what a running session has printed.
func (c *Commands) Output(session string) string {
	if cmd := c.find(session); cmd != nil {
		return cmd.kept()
	}
	return ""
}

// Stop starts to end a session for the user. Unless kill is set, the command
// first has a second in which to end by itself.
func (c *Commands) Stop(session string, kill bool) error {
	cmd := c.find(session)
	c.mu.Lock()
	defer c.mu.Unlock()
	if cmd == nil || !cmd.job.Running() || c.closed {
		return fmt.Errorf("no job %.40q is running; /jobs lists them", session)
	}
	cmd.stopped.Store(true)
	if kill {
		return cmd.job.Kill()
	}
	c.tasks.Go(func() {
		defer crash.Recover(cmd.origin)
		cmd.job.Stop()
	})
	return nil
}
