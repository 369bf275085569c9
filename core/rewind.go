package core

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/changes"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
)

type (
	// A Checkpoint is the moment just before one of the user's turns.
	Checkpoint = changes.Checkpoint
	// A RewindPreview is what restoring files would do.
	RewindPreview = changes.Preview
	// A Rewind says what to take back to a checkpoint.
	Rewind = changes.Rewind
)

// These take the place of a turn.
const (
	// UndoRestore names the moment before the last restore of files that still
	// stands, or the last rewind of the conversation.
	UndoRestore = changes.Undo
	// RedoRestore names the moment before the last such undo.
	RedoRestore = changes.Redo
)

// ErrIncompleteRewind says that a rewind did all that it could, and left some files
// as they were.
var ErrIncompleteRewind = changes.ErrIncomplete

// Checkpoints lists the user's turns, oldest first.
func (s *Session) Checkpoints() []Checkpoint { return s.timeline().Checkpoints }

func (s *Session) timeline() changes.Timeline {
	c := s.rig.current()
	return changes.Read(s.log.Since(0), c.snapshots())
}

// withTracker calls use with the session's tracker. A session with no tools gets one for the call.
func (s *Session) withTracker(use func(*changes.Tracker) error) error {
	if s.tracker != nil {
		return use(s.tracker)
	}
	c := s.rig.current()
	tracker := changes.New(c.tracking(s.id, s.log, s.warnOnce))
	tracker.Recover(s.ctx)
	return errors.Join(use(tracker), tracker.Close(s.ctx))
}

// PreviewRewind says what restoring the files from before a turn would do.
func (s *Session) PreviewRewind(turn int) (preview RewindPreview, err error) {
	err = s.withTracker(func(tracker *changes.Tracker) (err error) {
		preview, err = tracker.Preview(s.ctx, turn)
		return err
	})
	return preview, err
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
	return []Command{{"rewind", "[TURN|undo|redo]", "Take the conversation, the files or both back to before a turn", (*Session).rewind}}
}

func (s *Session) rewind(argument string) error {
	turn, ok := parseTurn(argument)
	switch {
	case !ok && argument != "":
		return errors.New("usage: /rewind [TURN|undo|redo]")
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

// parseTurn reads an argument or a label that starts with a number, "undo" or "redo".
func parseTurn(text string) (turn int, ok bool) {
	word, _, _ := strings.Cut(strings.TrimSpace(text), ":")
	switch strings.ToLower(word) {
	case "undo":
		return UndoRestore, true
	case "redo":
		return RedoRestore, true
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
	if err != nil && (turn < 0 && !t.ReversesConversation(turn) || turn > len(t.Checkpoints)) {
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
		if preview, err = s.PreviewRewind(turn); err != nil || !s.settleConflicts(ctx, &r, preview) {
			return err
		}
	}
	restored, err := s.rewindTo(ctx, r)
	return errors.Join(err, s.reportRewind(r, preview, restored, err == nil || errors.Is(err, ErrIncompleteRewind)))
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
	switch {
	case r.Conversation && whole:
		said = append(said, "The conversation is back to before "+moment(r.Turn)+".")
	case len(restored) == 0:
		return s.say("%s", strings.Join(append(said, "No file was changed."), " "))
	}
	return s.say("%s %s reverses that.", strings.Join(said, " "), reversal(r.Turn))
}

// reversal returns the command that reverses a rewind to turn.
func reversal(turn int) string {
	if turn == UndoRestore {
		return "/rewind redo"
	}
	return "/rewind undo"
}

func moment(turn int) string {
	switch turn {
	case UndoRestore:
		return "the last rewind"
	case RedoRestore:
		return "the last undo"
	}
	return fmt.Sprintf("turn %d", turn)
}

// askRewind returns the answer to one question, or nothing.
func (s *Session) askRewind(ctx context.Context, q event.Question, shown ...event.FileChange) string {
	q.Header = "Rewind"
	choice := s.loop.Ask(ctx, event.QuestionAsked{Rule: "rewind", Questions: []event.Question{q}, Changes: shown}).Answers[q.ID]
	return choice.Selected + choice.Other
}

func (s *Session) settleConflicts(ctx context.Context, r *Rewind, preview RewindPreview) (settled bool) {
	conflicts := slices.Concat(preview.Conflicts, preview.Optional)
	if len(conflicts) == 0 {
		return true
	}
	const most = 40
	listed := strings.Join(conflicts[:min(len(conflicts), max(most, len(preview.Conflicts)))], "\n")
	if more := len(conflicts) - max(most, len(preview.Conflicts)); more > 0 {
		listed += fmt.Sprintf("\nand %d more ignored files", more)
	}
	switch s.askRewind(ctx, event.Question{
		ID: "conflicts", Closed: true, Text: "These files may hold your own changes:\n" + listed,
		Options: []event.Option{{Label: rewindKeep, Description: "Restore only the others"}, {Label: rewindOverwrite, Description: reversal(r.Turn) + " brings them back"}},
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
func turnOptions(t changes.Timeline) (options []event.Option) {
	const most, width = 8, 60
	for _, c := range slices.Backward(t.Checkpoints) {
		if !c.Rewound && len(options) < most {
			options = append(options, event.Option{
				Label:       fmt.Sprintf("%d: %s", c.Turn, textfile.Clip(strings.Join(strings.Fields(c.Message), " "), 0, width)),
				Description: c.Time.Local().Format("Jan 2 15:04") + " · changed " + nameFiles(c.Files, 1),
			})
		}
	}
	if t.ReversesFiles(UndoRestore) || t.ReversesConversation(UndoRestore) {
		options = append(options, event.Option{Label: "undo", Description: "Reverse the last rewind"})
	}
	if t.ReversesFiles(RedoRestore) || t.ReversesConversation(RedoRestore) {
		options = append(options, event.Option{Label: "redo", Description: "Reverse the last undo"})
	}
	return options
}

// scopeQuestion offers what can be rewound. why says why the files cannot be.
func scopeQuestion(t changes.Timeline, turn int, preview RewindPreview, why error) event.Question {
	files, labels := preview.String(), []string{rewindBoth, rewindConversation, rewindFiles}
	switch {
	case why != nil:
		files, labels = fmt.Sprintf("Note that %v.", why), []string{rewindConversation}
	case turn < 0 && !t.ReversesConversation(turn):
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
