package core

import (
	"context"
	"errors"
	"os"
	"syscall"

	"github.com/vtcode-go/vtcode/core/internal/system/crash"
	"github.com/vtcode-go/vtcode/core/thread"
)

// Thread returns what turns the entries after [Session.Opened] into JSON events.
func (s *Session) Thread() thread.Thread {
	return thread.Thread{ID: s.id, LogPath: s.log.Path(), Segment: s.segment}
}

// export copies the session's JSON events to the file that the settings name.
func (s *Session) export(c choices) {
	path := c.Config.Settings.Agent.Harness.EventLogPath
	if path == "" {
		return
	}
	warn := func(err error) {
		if err != nil {
			s.warn("The events are not being copied: " + err.Error())
		}
	}
	// O_NONBLOCK, or a FIFO that nobody reads would hold the session up.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND|syscall.O_NONBLOCK, 0o600)
	if warn(err); err == nil {
		s.followers.Go(func() {
			defer crash.Recover(s.ctx)
			entries := s.Events(context.WithoutCancel(s.ctx), s.opened)
			warn(errors.Join(thread.Write(file, s.Thread().Project(entries)), file.Close()))
		})
	}
}
