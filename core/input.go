package core

import (
	"cmp"
	"context"
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/feature/attach"
	"github.com/vtcode-go/vtcode/core/internal/feature/jobs"
	"github.com/vtcode-go/vtcode/core/internal/feature/permissions"
	"github.com/vtcode-go/vtcode/core/internal/feature/plan"
	"github.com/vtcode-go/vtcode/core/internal/feature/sessions"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
)

// MaxPrompt is the size of the longest message, in bytes.
const MaxPrompt = attach.MaxText

// An Input is something that a front end tells a session.
type Input interface{ input() }

type (
	// Prompt is a message for the model. During a turn it is queued: until
	// the current batch of calls ends if it steers, else until the turn does.
	Prompt struct {
		Text   string
		Images []event.Image
		// Files are attached: text as read_file shows it, and images as images.
		Files []string
		// Commands run before the model answers, and are judged as its own would be.
		Commands []string
		Steer    bool
	}

	// Typed is a line that the user typed: a slash command, a shell command
	// after "!", or else a [Prompt], to which each @path attaches that file.
	Typed Prompt

	// Answer resolves an [event.ApprovalRequested].
	Answer event.ApprovalResolved

	// Choices resolve an [event.QuestionAsked]. With no answers, they dismiss it.
	Choices event.QuestionAnswered

	// PlanChoice decides on the plan of the last [event.PlanProposed].
	PlanChoice struct{ Decision event.PlanDecision }

	// Cancel interrupts the running turn or command, if there is one.
	Cancel struct{}

	// Background moves the command that is running, or just starting, to the
	// background. It is refused if there is none, or if 3 are already there.
	Background struct{}

	// StopJob ends a job. A command has a second to end by itself, unless Kill
	// is set. An [event.JobEnded] follows.
	StopJob struct {
		ID   string
		Kill bool
	}
)

func (Prompt) input()     {}
func (Typed) input()      {}
func (Answer) input()     {}
func (Choices) input()    {}
func (PlanChoice) input() {}
func (Cancel) input()     {}
func (Background) input() {}
func (StopJob) input()    {}

// Submit hands the session an input, and waits for nothing that the input starts.
// An error means that it was not taken. A command that is taken and then fails
// leaves a warning in the log.
func (s *Session) Submit(in Input) error { return s.submit(in, s.owner.warn) }

// Run submits an input and waits until the session is idle again, cancelling the
// work if ctx ends. It returns the end of the last turn, or a command's failure.
func (s *Session) Run(ctx context.Context, in Input) (event.TurnEnded, error) {
	before := s.host.Log.Seq()
	failure := make(chan error, 1)
	if err := s.submit(in, func(err error) { failure <- err }); err != nil {
		return event.TurnEnded{}, err
	}
	defer context.AfterFunc(ctx, s.owner.cancelAll)()
	s.owner.awaitIdle(context.WithoutCancel(ctx))
	select {
	case err := <-failure:
		return event.TurnEnded{}, err
	default:
	}
	if end, seq := store.Last[event.TurnEnded](s.host.Log); seq > before {
		return end, nil
	}
	return event.TurnEnded{}, nil
}

// Idle waits until the session has nothing running and nothing that it is about to
// run. It is an error if ctx ends or the session closes first.
func (s *Session) Idle(ctx context.Context) error {
	s.owner.awaitIdle(ctx)
	return cmp.Or(ctx.Err(), s.host.Context().Err())
}

// Withdraw takes back the newest message that is still queued.
func (s *Session) Withdraw() (event.UserMessage, bool) { return s.owner.withdrawNewest() }

// submit passes the failure of a command to failed.
func (s *Session) submit(in Input, failed func(error)) error {
	h := s.host
	if h.Context().Err() != nil {
		return store.ErrClosed
	}
	switch in := in.(type) {
	case Prompt:
		return s.prompt(in)
	case Typed:
		err := s.typed(in, failed)
		if err == nil {
			sessions.RememberLine(h, in.Text)
		}
		return err
	case Answer:
		s.learnSecrets(in.Message)
		return permissions.Answer(h, event.ApprovalResolved(in))
	case Choices:
		for _, choice := range in.Answers {
			s.learnSecrets(choice.Other)
		}
		return h.Loop.Answer(event.QuestionAnswered(in))
	case PlanChoice:
		return plan.Choose(h, in.Decision)
	case Cancel:
		s.owner.Cancel()
	case Background:
		return jobs.MoveToBackground(h)
	case StopJob:
		return jobs.Stop(h, in.ID, in.Kill)
	}
	return nil
}

func (s *Session) typed(line Typed, failed func(error)) error {
	name, argument, isCommand := feature.ParseCommand(line.Text)
	if !isCommand {
		line.Files = attach.Mentions(s.host, line.Text, line.Files...)
		return s.prompt(Prompt(line))
	}
	command, err := s.host.FindCommand(name)
	if err != nil {
		return err
	}
	s.learnSecrets(argument)
	if command.Expand != nil {
		draft := command.Expand(argument)
		files := attach.Mentions(s.host, argument, slices.Concat(line.Files, draft.Files)...)
		return s.prompt(Prompt{Text: draft.Text, Images: line.Images, Files: files, Commands: draft.Commands})
	}
	if command.AtOnce {
		return command.Run(s.host.Context(), argument)
	}
	return s.owner.command(line.Text, command, argument, failed)
}

// learnSecrets adds the tokens in a text of the user's to the mask, before a record holds them.
func (s *Session) learnSecrets(text string) {
	if text != "" {
		s.host.Screen(text)
	}
}

// prompt reads the attachments at once, since they must be as the user saw them.
func (s *Session) prompt(p Prompt) error {
	message, err := attach.Compose(s.host, event.UserMessage{Text: p.Text, Images: p.Images, Commands: p.Commands}, p.Files)
	if err != nil {
		return err
	}
	return s.owner.Send(message, p.Steer)
}
