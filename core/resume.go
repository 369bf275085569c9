package core

import (
	"context"
	"fmt"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/guard"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/runloop"
)

// openLog starts the session's log, or takes over a saved one.
func (s *Session) openLog(setup *Setup) (err error) {
	archive, o := setup.Archive(), setup.Options
	if o.Resume != "" {
		return s.takeOver(archive, o.Resume)
	}
	s.id, s.log = store.NewID(), store.Memory()
	if !o.AnswerOnly && setup.Config.Settings.History.Persistence != "none" {
		s.dir = archive.folder.Dir(s.id)
		if s.log, err = archive.folder.Create(s.id); err != nil {
			return err
		}
	}
	// Assembling meets any error again, and then removes the session.
	_ = s.log.Append(event.SessionStarted{Format: event.FormatVersion, ID: s.id, Workspace: setup.Sources.Workspace})
	return nil
}

// takeOver opens a saved log, and ends what its last process left open.
func (s *Session) takeOver(archive Archive, name string) (err error) {
	if s.id, err = archive.Find(name); err != nil {
		return err
	}
	damaged := 0
	if s.log, damaged, err = archive.folder.Open(s.id); err != nil {
		return err
	}
	s.dir = archive.folder.Dir(s.id)

	if _, ended := store.Last[event.SessionEnded](s.log); ended < s.log.Seq() {
		// This is what the process would have appended, had it not been killed. An
		// error is kept by the log, and fails the opening.
		_ = s.log.Append(runloop.Unfinished(s.log.Unended(), context.Canceled)...)
		_ = s.log.Append(runloop.Conclude(s.log.Unended(), false))
	}
	_, started := store.Last[event.SegmentStarted](s.log)
	_, compacted := store.Last[event.Compacted](s.log)
	s.opened, s.segment = s.log.Seq(), max(started, compacted)
	if fork := s.log.Summary(); len(fork.ForkOf) > 0 && fork.Updated.Before(fork.Started) {
		_ = s.say("This is a copy of session %s, which stays as it was.", fork.ForkOf[len(fork.ForkOf)-1])
	}
	if damaged > 0 {
		s.reportDamage(damaged)
	}
	return nil
}

// reportDamage warns once, as the damage stays in the file.
func (s *Session) reportDamage(lines int) {
	warning := event.Note{Warning: true, Text: fmt.Sprintf("Skipped what was damaged in this session's log (lines: %d).", lines)}
	for e := range s.log.Since(0) {
		if e.Record == warning {
			return
		}
	}
	s.warn(warning.Text)
}

// addArchive adds what follows from a session's outliving its process.
func (s *Session) addArchive(parts *runloop.Config) error {
	parts.Policies = append(parts.Policies, &guard.EndedJobs{})
	if s.dir != "" {
		s.cleanups = append(s.cleanups, func() error {
			c := s.rig.current()
			c.prune(context.WithoutCancel(s.ctx))
			return nil
		})
	}
	return nil
}
