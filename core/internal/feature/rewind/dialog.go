package rewind

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/feature/changes"
	"github.com/vtcode-go/vtcode/core/internal/text/plain"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
)

func command(h *feature.Host, argument string) error {
	turn, ok := parseTurn(argument)
	switch {
	case !ok && argument != "":
		return errors.New("usage: /rewind [TURN|undo|redo]")
	case !h.Attended():
		return errors.New(`/rewind asks questions, and nobody is here to answer; use "vtcode revert"`)
	case turn >= 0 && len(Timeline(h).Checkpoints) == 0:
		return errors.New("there is no turn to rewind yet")
	}
	if err := checkIdle(h); err != nil {
		return err
	}
	return h.Enqueue(func(ctx context.Context) []event.Record {
		if err := askAndRewind(ctx, h, turn); err != nil {
			h.Warn("Rewind: " + err.Error())
		}
		return nil
	})
}

// parseTurn reads an argument or a label that starts with a number, "undo" or "redo".
func parseTurn(text string) (turn int, ok bool) {
	word, _, _ := strings.Cut(strings.TrimSpace(text), ":")
	switch strings.ToLower(word) {
	case "undo":
		return changes.Undo, true
	case "redo":
		return changes.Redo, true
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
func askAndRewind(ctx context.Context, h *feature.Host, turn int) error {
	t := Timeline(h)
	if turn == 0 {
		answer := askRewind(ctx, h, event.Question{ID: "turn", Text: "Go back to before which turn? Choose one, or type its number.", Options: turnOptions(t)})
		var ok bool
		if turn, ok = parseTurn(answer); answer == "" {
			return nil
		} else if !ok {
			return fmt.Errorf("%q is not the number of a turn", answer)
		}
	}
	preview, err := Preview(h, turn)
	if err != nil && (turn < 0 && !t.ReversesConversation(turn) || turn > len(t.Checkpoints)) {
		return err
	}
	question, running := scopeQuestion(t, turn, preview, err), runningSince(h, t.Entry(turn))
	if len(running) > 0 {
		question.Text += "\nThese will be stopped first:\n" + strings.Join(running, "\n")
	}
	scope := askRewind(ctx, h, question, shownChanges(preview)...)
	r := changes.Rewind{Turn: turn, Conversation: scope == rewindBoth || scope == rewindConversation, Files: scope == rewindBoth || scope == rewindFiles}
	if !r.Conversation && !r.Files {
		return nil
	}
	if err := stopRewound(ctx, h, turn); err != nil {
		return err
	}
	if r.Files {
		// Commands may have changed more since the question, and the user too.
		if preview, err = Preview(h, turn); err != nil || !settleConflicts(ctx, h, &r, preview) {
			return err
		}
	}
	restored, err := carryOut(ctx, h, r)
	return errors.Join(err, reportRewind(h, r, preview, restored, err == nil || errors.Is(err, changes.ErrIncomplete)))
}

// reportRewind says what became of each file, and of the conversation.
func reportRewind(h *feature.Host, r changes.Rewind, preview changes.Preview, restored []string, whole bool) error {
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
	mention := func(verb string, files []string) {
		if len(files) > 0 {
			said = append(said, verb+" "+nameFiles(files, most)+".")
		}
	}
	mention("Restored", back)
	mention("Removed", removed)
	mention("Kept", r.Keep)
	switch {
	case r.Conversation && whole:
		said = append(said, "The conversation is back to before "+moment(r.Turn)+".")
	case len(restored) == 0:
		return h.Say("%s", strings.Join(append(said, "No file was changed."), " "))
	}
	return h.Say("%s %s reverses that.", strings.Join(said, " "), reversal(r.Turn))
}

// reversal returns the command that reverses a rewind to turn.
func reversal(turn int) string {
	if turn == changes.Undo {
		return "/rewind redo"
	}
	return "/rewind undo"
}

func moment(turn int) string {
	switch turn {
	case changes.Undo:
		return "the last rewind"
	case changes.Redo:
		return "the last undo"
	}
	return fmt.Sprintf("turn %d", turn)
}

// askRewind returns the answer to one question, or nothing.
func askRewind(ctx context.Context, h *feature.Host, q event.Question, shown ...event.FileChange) string {
	q.Header = "Rewind"
	choice := h.Ask(ctx, event.QuestionAsked{Rule: "rewind", Questions: []event.Question{q}, Changes: shown}).Answers[q.ID]
	return choice.Selected + choice.Other
}

func settleConflicts(ctx context.Context, h *feature.Host, r *changes.Rewind, preview changes.Preview) (settled bool) {
	conflicts := slices.Concat(preview.Conflicts, preview.Optional)
	if len(conflicts) == 0 {
		return true
	}
	const most = 40
	listed := strings.Join(conflicts[:min(len(conflicts), max(most, len(preview.Conflicts)))], "\n")
	if more := len(conflicts) - max(most, len(preview.Conflicts)); more > 0 {
		listed += fmt.Sprintf("\nand %d more ignored files", more)
	}
	switch askRewind(ctx, h, event.Question{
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
				Label:       fmt.Sprintf("%d: %s", c.Turn, textfile.Clip(plain.Line(c.Message), 0, width)),
				Description: c.Time.Local().Format("Jan 2 15:04") + " · changed " + nameFiles(c.Files, 1),
			})
		}
	}
	if t.ReversesFiles(changes.Undo) || t.ReversesConversation(changes.Undo) {
		options = append(options, event.Option{Label: "undo", Description: "Reverse the last rewind"})
	}
	if t.ReversesFiles(changes.Redo) || t.ReversesConversation(changes.Redo) {
		options = append(options, event.Option{Label: "redo", Description: "Reverse the last undo"})
	}
	return options
}

// scopeQuestion offers what can be rewound. why says why the files cannot be.
func scopeQuestion(t changes.Timeline, turn int, preview changes.Preview, why error) event.Question {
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
func shownChanges(preview changes.Preview) (shown []event.FileChange) {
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
