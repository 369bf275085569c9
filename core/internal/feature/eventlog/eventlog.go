// Package eventlog copies a session's JSON events to the file that the settings name.
package eventlog

import (
	"context"
	"errors"
	"os"
	"syscall"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/thread"
)

// Thread returns what turns the entries of this process into JSON events. It must be
// called before the session's first request.
func Thread(h *feature.Host) thread.Thread {
	_, started := store.Last[event.SegmentStarted](h.Log)
	_, compacted := store.Last[event.Compacted](h.Log)
	return thread.Thread{ID: h.ID, LogPath: h.Log.Path(), Segment: max(started, compacted)}
}

// Feature starts the copying.
func Feature(h *feature.Host) (feature.Feature, error) {
	path := h.Env().Config.Settings.Agent.Harness.EventLogPath
	if path == "" {
		return feature.Feature{}, nil
	}
	warn := func(err error) { h.Warn("The events are not being copied: " + err.Error()) }
	// O_NONBLOCK, or a FIFO that nobody reads would hold the session up.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		warn(err)
		return feature.Feature{}, nil
	}
	events := Thread(h).Project(h.Log.Follow(context.WithoutCancel(h.Context()), h.Opened))
	h.Go(func() {
		if err := errors.Join(thread.Write(file, events), file.Close()); err != nil {
			warn(err)
		}
	})
	return feature.Feature{}, nil
}
