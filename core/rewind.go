package core

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/track"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
)

type (
	// A Checkpoint is the moment just before one of the user's turns.
	Checkpoint = track.Checkpoint
	// A RewindPreview is what restoring files would do.
	RewindPreview = track.Preview
	// A Rewind says what to take back to a checkpoint.
	Rewind = track.Rewind
)

// UndoRestore takes the place of a turn, and names the moment before the last
// restore of files, or the last rewind of the conversation.
const UndoRestore = track.Undo

// Checkpoints lists the user's turns, oldest first.
func (s *Session) Checkpoints() []Checkpoint { return s.timeline().Checkpoints }

func (s *Session) timeline() track.Timeline {
	c := s.rig.current()
	return track.Read(s.log.Since(0), c.snapshots())
}

// rewinder returns a tracker that knows only what the log does.
func (s *Session) rewinder() *track.Tracker {
	c := s.rig.current()
	return track.New(c.tracking(s.id, s.log, s.warnOnce))
}

// PreviewRewind says what restoring the files from before a turn would do.
func (s *Session) PreviewRewind(turn int) (RewindPreview, error) {
	if s.tracker != nil {
		s.tracker.Sweep(s.ctx)
	}
	return s.rewinder().Preview(turn)
}

// Rewind takes the conversation, the files or both back, and returns the files
// that it changed. The session must be idle.
//
// It first stops what the turns since then left running. Should that change one
// more file as it ends, the conflict is an error like any other.
func (s *Session) Rewind(r Rewind) (restored []string, err error) {
	s.mu.Lock()
	busy := s.whileIdle(func(ctx context.Context) {
		if s.canRewind(r) {
			err = s.stopRewound(ctx, r.Turn)
		}
		if err == nil {
			restored, err = s.rewindTo(ctx, r)
		}
	})
	e := s.episode
	s.mu.Unlock()
	if busy != nil {
		return nil, busy
	}
	<-e.done
	return restored, err
}

// canRewind reports whether r is worth stopping commands for. If not, trying it says why.
func (s *Session) canRewind(r Rewind) bool {
	if !r.Files {
		return r.Conversation
	}
	preview, err := s.PreviewRewind(r.Turn)
	return err == nil && !slices.ContainsFunc(preview.Conflicts, func(path string) bool { return !r.Settles(path) })
}

// whileIdle starts a rewind's work as an episode. The caller holds s.mu.
func (s *Session) whileIdle(work func(context.Context)) error {
	if s.episode != nil || s.ctx.Err() != nil {
		return errors.New("a session can be rewound only while it is open and idle; stop the turn first")
	}
	if err := s.overview().jobs.Quiet(); err != nil {
		return err
	}
	s.start(func(ctx context.Context) []event.Record {
		work(ctx)
		return nil
	})
	return nil
}

func rewindCommands() []Command {
	return []Command{{"rewind", "[TURN|undo]", "Take the conversation, the files or both back to before a turn", (*Session).rewind}}
}

func (s *Session) rewind(argument string) error {
	turn, ok := parseTurn(argument)
	switch {
	case !ok && argument != "":
		return errors.New("usage: /rewind [TURN|undo]")
	case s.loop.Unattended:
		return errors.New(`/rewind asks questions, and nobody is here to answer; use "vtcode revert"`)
	case len(s.Checkpoints()) == 0:
		return errors.New("there is no turn to rewind yet")
	}
	return s.whileIdle(func(ctx context.Context) {
		if err := s.askAndRewind(ctx, turn); err != nil {
			s.warn("Rewind: " + err.Error())
		}
	})
}

// parseTurn reads an argument or a label that starts with a number or "undo".
func parseTurn(text string) (turn int, ok bool) {
	word, _, _ := strings.Cut(strings.TrimSpace(text), ":")
	if strings.EqualFold(word, "undo") {
		return UndoRestore, true
	}
	turn, err := strconv.Atoi(word)
	return turn, err == nil && turn > 0
}

// The answers to /rewind's questions.
const (
	rewindBoth         = "Conversation and files"
	rewindConversation = "Conversation only"
	rewindFiles        = "Files only"
	rewindKeep         = "Keep them"
	rewindOverwrite    = "Overwrite them"
)

// askAndRewind does nothing once a question is dismissed.
func (s *Session) askAndRewind(ctx context.Context, turn int) error {
	t := s.timeline()
	if turn == 0 {
		answer := s.askRewind(ctx, event.Question{ID: "turn", Text: "Go back to before which turn? Choose one, or type its number.", Options: turnOptions(t)})
		var ok bool
		if turn, ok = parseTurn(answer); answer == "" {
			return nil
		} else if !ok {
			return fmt.Errorf("%q is not the number of a turn", answer)
		}
	}
	preview, err := s.PreviewRewind(turn)
	if err != nil && (turn == UndoRestore && !t.Rewound || turn > len(t.Checkpoints)) {
		return err
	}
	question, running := scopeQuestion(t, turn, preview, err), s.runningSince(t.Entry(turn))
	if len(running) > 0 {
		question.Text += "\nThese will be stopped first:\n" + strings.Join(running, "\n")
	}
	scope := s.askRewind(ctx, question, shownChanges(preview)...)
	r := Rewind{Turn: turn, Conversation: scope == rewindBoth || scope == rewindConversation, Files: scope == rewindBoth || scope == rewindFiles}
	if !r.Conversation && !r.Files {
		return nil
	}
	if err := s.stopRewound(ctx, turn); err != nil {
		return err
	}
	if r.Files {
		// Commands may have changed more since the question, and the user too.
		if preview, err = s.PreviewRewind(turn); err != nil || len(preview.Conflicts) > 0 && !s.settleConflicts(ctx, &r, preview.Conflicts) {
			return err
		}
	}
	restored, err := s.rewindTo(ctx, r)
	return errors.Join(err, s.reportRewind(r, preview, restored, err == nil))
}

// reportRewind says what became of each file, and of the conversation.
func (s *Session) reportRewind(r Rewind, preview RewindPreview, restored []string, whole bool) error {
	const most = 10
	var back, removed, said []string
	sorted := slices.Sorted(slices.Values(restored))
	for _, c := range preview.Changes {
		if _, changed := slices.BinarySearch(sorted, c.Path); changed && c.Kind == event.FileDeleted {
			removed = append(removed, c.Path)
		} else if changed {
			back = append(back, c.Path)
		}
	}
	for i, files := range [][]string{back, removed, r.Keep} {
		if len(files) > 0 {
			said = append(said, []string{"Restored ", "Removed ", "Kept "}[i]+nameFiles(files, most)+".")
		}
	}
	if r.Files && len(preview.Lost) > 0 {
		s.warn(fmt.Sprintf("Could not restore %s.", nameFiles(preview.Lost, most)))
	}
	switch {
	case r.Conversation && whole:
		said = append(said, "The conversation is back to before "+moment(r.Turn)+".")
	case len(restored) == 0:
		return s.say("%s", strings.Join(append(said, "No file was changed."), " "))
	}
	return s.say("%s /rewind undo reverses that.", strings.Join(said, " "))
}

func moment(turn int) string {
	if turn == UndoRestore {
		return "the last rewind"
	}
	return fmt.Sprintf("turn %d", turn)
}

// askRewind returns the answer to one question, or nothing.
func (s *Session) askRewind(ctx context.Context, q event.Question, changes ...event.FileChange) string {
	q.Header = "Rewind"
	choice := s.loop.Ask(ctx, event.QuestionAsked{Rule: "rewind", Questions: []event.Question{q}, Changes: changes}).Answers[q.ID]
	return choice.Selected + choice.Other
}

func (s *Session) settleConflicts(ctx context.Context, r *Rewind, conflicts []string) (settled bool) {
	switch s.askRewind(ctx, event.Question{
		ID: "conflicts", Closed: true, Text: "These files may hold your own changes:\n" + strings.Join(conflicts, "\n"),
		Options: []event.Option{{Label: rewindKeep, Description: "Restore only the others"}, {Label: rewindOverwrite, Description: "/rewind undo brings them back"}},
	}) {
	case rewindKeep:
		r.Keep = conflicts
	case rewindOverwrite:
		r.Overwrite = conflicts
	default:
		return false
	}
	return true
}

// turnOptions offers the conversation's last turns, newest first.
func turnOptions(t track.Timeline) (options []event.Option) {
	const most, width = 8, 60
	for _, c := range slices.Backward(t.Checkpoints) {
		if !c.Rewound && len(options) < most {
			options = append(options, event.Option{
				Label:       fmt.Sprintf("%d: %s", c.Turn, textfile.Clip(strings.Join(strings.Fields(c.Message), " "), 0, width)),
				Description: c.Time.Local().Format("Jan 2 15:04") + " · changed " + nameFiles(c.Files, 1),
			})
		}
	}
	if t.CanUndo() || t.Rewound {
		options = append(options, event.Option{Label: "undo", Description: "Reverse the last rewind"})
	}
	return options
}

// scopeQuestion offers what can be rewound. why says why the files cannot be.
func scopeQuestion(t track.Timeline, turn int, preview RewindPreview, why error) event.Question {
	files, labels := preview.String(), []string{rewindBoth, rewindConversation, rewindFiles}
	switch {
	case why != nil:
		files, labels = fmt.Sprintf("Note that %v.", why), []string{rewindConversation}
	case turn == UndoRestore && !t.Rewound:
		labels = []string{rewindFiles}
	}
	q := event.Question{ID: "scope", Closed: true, Text: "Go back to before " + moment(turn) + "?\n" + files}
	for _, label := range append(labels, "Cancel") {
		q.Options = append(q.Options, event.Option{Label: label})
	}
	return q
}

// shownChanges bounds a preview's diffs, since the question joins the log. One that
// does not fit keeps its counts of lines.
func shownChanges(preview RewindPreview) (shown []event.FileChange) {
	const most = 40
	room := 128 << 10
	for _, c := range preview.Changes[:min(len(preview.Changes), most)] {
		if len(c.Diff) > room {
			c.Diff = ""
		}
		shown, room = append(shown, c), room-len(c.Diff)
	}
	return shown
}

// nameFiles lists up to most files, and only counts more than that.
func nameFiles(files []string, most int) string {
	if len(files) == 0 || len(files) > most {
		return fmt.Sprintf("%d files", len(files))
	}
	return strings.Join(files, ", ")
}
