package sessions

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/setup"
	"github.com/vtcode-go/vtcode/core/runloop"
)

// Open starts the log of a new session, or takes over the saved one that the options name.
func Open(s *setup.Setup) (place feature.Place, err error) {
	if s.Options.Resume != "" {
		place, err = takeOver(ArchiveOf(s), s.Options.Resume)
	} else {
		place, err = create(s)
	}
	place.SpoolDir = filepath.Join(s.StateDir().Spools(), place.ID)
	return place, err
}

func create(s *setup.Setup) (place feature.Place, err error) {
	place = feature.Place{ID: store.NewID(), Log: store.Memory()}
	if !s.Options.AnswerOnly && s.Config.Settings.History.Persistence != "none" {
		folder := s.StateDir().Sessions()
		place.Dir = folder.Dir(place.ID)
		if place.Log, err = folder.Create(place.ID); err != nil {
			return place, err
		}
	}
	// The log keeps an error, which then fails the opening.
	_ = place.Log.Append(event.SessionStarted{Format: event.FormatVersion, ID: place.ID, Workspace: s.Sources.Workspace})
	return place, nil
}

// takeOver opens a saved log, and ends what its last process left open.
func takeOver(archive Archive, name string) (feature.Place, error) {
	id, err := archive.Find(name)
	if err != nil {
		return feature.Place{}, err
	}
	log, damaged, err := archive.folder.Open(id)
	if err != nil {
		return feature.Place{}, err
	}
	// The log keeps an error from any of these, which then fails the opening.
	if _, ended := store.Last[event.SessionEnded](log); ended < log.Seq() {
		// This is what the process would have appended, had it not been killed.
		_ = log.Append(runloop.Unfinished(log.Unended(), context.Canceled)...)
		_ = log.Append(runloop.Conclude(log.Unended(), false))
	}
	place := feature.Place{ID: id, Log: log, Dir: archive.folder.Dir(id), Opened: log.Seq()}
	if fork := log.Summary(); len(fork.ForkOf) > 0 && fork.Updated.Before(fork.Started) {
		source := fork.ForkOf[len(fork.ForkOf)-1]
		_ = log.Append(event.Note{Text: "This is a copy of session " + source + ", which stays as it was."})
	}
	if damaged > 0 {
		reportDamage(log, damaged)
	}
	return place, nil
}

// reportDamage warns once, as the damage stays in the file.
func reportDamage(log *store.Log, lines int) {
	warning := event.Note{Warning: true, Text: fmt.Sprintf("Skipped what was damaged in this session's log (lines: %d).", lines)}
	for e := range log.Since(0) {
		if e.Record == warning {
			return
		}
	}
	_ = log.Append(warning)
}

// DiscardIfEmpty removes what is not worth keeping once a log has closed: the spools
// of a session that is not saved, and a session in which nothing was said.
func DiscardIfEmpty(place feature.Place) error {
	if place.Log.Saved() || place.Opened > 0 {
		return nil
	}
	return errors.Join(os.RemoveAll(place.SpoolDir), os.RemoveAll(place.Dir))
}
