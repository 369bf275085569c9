package rewind

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/changes"
	"github.com/vtcode-go/vtcode/core/internal/feature/sessions"
	"github.com/vtcode-go/vtcode/core/internal/setup"
	"github.com/vtcode-go/vtcode/core/runloop"
)

// SessionCheckpoints are the checkpoints of one saved session.
type SessionCheckpoints struct {
	Session     string               `json:"session"`
	Checkpoints []changes.Checkpoint `json:"checkpoints"`
	timeline    changes.Timeline
}

// Snapshots lists the saved sessions that have snapshots, oldest first.
func Snapshots(s *setup.Setup) (list []SessionCheckpoints) {
	for _, id := range changes.StoreOf(s.StateDir()).Sessions() {
		var t changes.Timeline
		err := sessions.ArchiveOf(s).Read(id, func(entries iter.Seq[event.Entry]) { t = changes.Read(entries, changes.StoreOf(s.StateDir())) })
		if err == nil && len(t.Checkpoints) > 0 { // one that cannot be read has no turn to offer
			list = append(list, SessionCheckpoints{id, t.Checkpoints, t})
		}
	}
	return list
}

// Revert restores the files of a saved session to before a turn, [changes.Undo] or
// [changes.Redo], and returns those that it changed, even with [changes.ErrIncomplete].
// It needs no model. With no session given, only one may have that turn.
//
// First confirm is shown what would happen. It settles the conflicts in the
// [changes.Rewind], or clears its Files to stop.
func Revert(ctx context.Context, s *setup.Setup, session string, turn int, confirm func(changes.Preview, *changes.Rewind) error) (restored []string, err error) {
	if session == "" {
		session, err = sessionWith(s, turn)
	} else {
		session, err = sessions.ArchiveOf(s).Find(session)
	}
	if err != nil {
		return nil, err
	}
	log, _, err := s.StateDir().Sessions().Open(session)
	if err != nil {
		return nil, err
	}
	var warnings []string
	tracker := changes.New(changes.ConfigOf(s, session, log, func(text string) {
		warnings = append(warnings, text)
		_ = log.Append(event.Note{Text: text, Warning: true}) // the restore meets the same error
	}))
	defer func() { err = cmp.Or(err, errors.Join(tracker.Close(ctx), log.Close())) }()
	if err := log.Append(runloop.Unfinished(log.Since(0), context.Canceled)...); err != nil {
		return nil, err
	}
	tracker.Recover(ctx)
	preview, err := tracker.Preview(ctx, turn)
	if err != nil {
		return nil, err
	}
	preview.Notes = append(preview.Notes, warnings...)
	r := changes.Rewind{Turn: turn, Files: true}
	if err := confirm(preview, &r); err != nil {
		return nil, err
	}
	return tracker.Rewind(ctx, r)
}

func sessionWith(s *setup.Setup, turn int) (string, error) {
	var ids []string
	for _, saved := range Snapshots(s) {
		if saved.timeline.ReversesFiles(turn) || slices.ContainsFunc(saved.Checkpoints, func(c changes.Checkpoint) bool { return c.Turn == turn }) {
			ids = append(ids, saved.Session)
		}
	}
	what := fmt.Sprintf("a turn %d", turn)
	switch turn {
	case changes.Undo:
		what = "a restore to undo"
	case changes.Redo:
		what = "an undo to reverse"
	}
	switch len(ids) {
	case 0:
		return "", fmt.Errorf(`no session with snapshots has %s; "vtcode snapshots" lists them`, what)
	case 1:
		return ids[0], nil
	}
	return "", fmt.Errorf("%d sessions have %s; choose one with --session (the newest are %s)", len(ids), what, strings.Join(ids[max(len(ids)-3, 0):], ", "))
}
