package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/llm"
)

const (
	// MaxRecalled is how many characters of a conversation the model is shown
	// when it writes to the memory.
	MaxRecalled = 12_000
	// summaryTimeout is how long the end of a session waits for its summary.
	summaryTimeout = 15 * time.Second
)

// An Editor changes the memory on behalf of a session.
type Editor struct {
	File  File
	Keys  secret.Mask
	Model llm.Model
	// Record appends to the log. Its error lasts, so the next turn meets one
	// that is dropped here.
	Record func(...event.Record) error
	// Ask puts a question to the user. The choice is zero if it was dismissed.
	Ask func(context.Context, event.Question) event.Choice
	// LastAnswer returns the model's newest answer, or "".
	LastAnswer func() string
}

var (
	errForTheModel = errors.New("the message is not about the memory")
	errUnconfirmed = errors.New("the user did not confirm the change")
)

// Take deals with a message that asks to remember or forget, and reports
// whether it was one. Any other is for the conversation.
func (e Editor) Take(ctx context.Context, message event.UserMessage) bool {
	wanted := classify(message.Text)
	if wanted == noIntent || len(message.Images) > 0 || message.Origin != "" {
		return false
	}
	c, err := e.propose(ctx, wanted, message.Text)
	if err == nil {
		err = e.confirm(ctx, c)
	}
	note := event.Note{Text: "The memory is unchanged."}
	switch {
	case errors.Is(err, errForTheModel):
		return false
	case err == nil:
		note.Text = "Updated the memory.\n" + c.String()
	case !errors.Is(err, errUnconfirmed) && ctx.Err() == nil:
		note = event.Note{Text: "The memory is unchanged: " + err.Error(), Warning: true}
	}
	_ = e.Record(note)
	if message.QueueID != "" {
		_ = e.Record(event.MessageWithdrawn{QueueID: message.QueueID})
	}
	return true
}

// propose has the model work out the change that a message asks for.
func (e Editor) propose(ctx context.Context, wanted intent, message string) (c change, err error) {
	lines, _, err := e.File.Read()
	if wanted == forget && len(lines) == 0 {
		return c, errForTheModel
	}
	if err == nil && wanted != forget {
		err = checkKeys(message, e.Keys)
	}
	if err != nil {
		return c, err
	}
	referent := ""
	if wanted == rememberAnswer {
		referent = e.referent(ctx)
		if referent == "" {
			return c, errUnconfirmed
		}
	}
	reply, err := e.consult(ctx, "memory_editor", question(lines, message, referent))
	if err != nil {
		return c, err
	}
	if c, err = parseChange(reply, lines, e.Keys); err == nil && c.empty() {
		_ = e.Record(event.Note{Text: "The memory is unchanged, and the message goes to the model."})
		return c, errForTheModel
	}
	return c, err
}

// referent returns what "remember it" means: the last answer, or else what the
// user says that it means.
func (e Editor) referent(ctx context.Context) string {
	text := e.LastAnswer()
	if text == "" {
		text = e.Ask(ctx, event.Question{ID: "memory_subject", Header: "Memory", Text: "What should be remembered?"}).Other
	}
	return fmt.Sprintf("%.*s", MaxRecalled, strings.TrimSpace(text))
}

// confirm makes a change if the user agrees, and the log holds that.
func (e Editor) confirm(ctx context.Context, c change) error {
	const save, pass = "Save", "Send to the model"
	choice := e.Ask(ctx, event.Question{ID: "memory", Header: "Memory", Text: c.String(), Closed: true, Options: []event.Option{
		{Label: save, Description: "Make this change for every session in this workspace"},
		{Label: pass, Description: "Change nothing, and treat it as an ordinary message"},
		{Label: "Cancel", Description: "Change nothing"},
	}})
	switch {
	case choice.Selected == pass:
		return errForTheModel
	case choice.Selected != save:
		return errUnconfirmed
	}
	if err := e.Record(); err != nil {
		return err
	}
	return e.File.apply(c)
}

// Summarize saves one line about a session, which the model writes from its dialogue.
func (e Editor) Summarize(ctx context.Context, session, dialogue string) error {
	ctx, cancel := context.WithTimeout(ctx, summaryTimeout)
	defer cancel()
	summary, err := e.consult(ctx, "memory_summary", dialogue)
	if err == nil {
		summary, err = oneFact(summary, e.Keys)
	}
	if err == nil {
		err = e.File.summarize(session, summary)
	}
	if err != nil {
		return fmt.Errorf("no summary of this session was remembered: %w", err)
	}
	return nil
}

// consult asks the model a question, with a section of words as its prompt.
func (e Editor) consult(ctx context.Context, section, text string) (string, error) {
	reply, spent, err := llm.Ask(ctx, e.Model, "memory", prompts.Text(section), e.Keys.Hide(text))
	if err != nil {
		return "", err
	}
	if err := e.Record(spent); err != nil || reply.Stop != event.StopEnd {
		return "", cmp.Or(err, errors.New("the model did not finish its reply"))
	}
	return reply.Text(), nil
}
