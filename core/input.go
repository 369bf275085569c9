package core

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/trust"
)

// The limits on what a front end submits.
const (
	// MaxPrompt is the size of the longest message, in bytes.
	MaxPrompt = 16 << 20
	maxQueued = 16
)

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
		Steer bool

		// origin and id are set for the prompt of a paired web page.
		origin, id string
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

	// Cancel interrupts the running turn, if there is one.
	Cancel struct{}
)

func (Prompt) input()     {}
func (Typed) input()      {}
func (Answer) input()     {}
func (Choices) input()    {}
func (PlanChoice) input() {}
func (Cancel) input()     {}

// Submit hands the session an input, and returns without waiting for the work
// that it starts. An error means that the input was not taken.
func (s *Session) Submit(in Input) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.submit(in)
}

func (s *Session) submit(in Input) error {
	if s.ctx.Err() != nil {
		return store.ErrClosed
	}
	switch in := in.(type) {
	case Prompt:
		return s.prompt(in)
	case Typed:
		err := s.typed(in)
		if err == nil {
			s.rememberPrompt(in.Text)
		}
		return err
	case Answer:
		return s.answer(in)
	case Choices:
		return s.loop.Answer(event.QuestionAnswered(in))
	case PlanChoice:
		return s.choosePlan(in.Decision)
	case Background:
		return s.moveToBackground()
	case StopJob:
		return s.stopJob(in)
	case Cancel:
		if s.episode != nil && (s.verifier == nil || !s.verifier.Interrupt()) {
			s.episode.cancel()
		}
	}
	return nil
}

func (s *Session) typed(line Typed) error {
	if s.episode != nil && needsIdle(line.Text) {
		return s.queueCommand(line.Text)
	}
	if name, argument, ok := parseCommand(line.Text); ok {
		return s.command(name, argument)
	}
	if command, ok := strings.CutPrefix(line.Text, "!"); ok {
		return s.direct(strings.TrimSpace(command))
	}
	line.Files = append(line.Files, s.mentions(line.Text)...)
	return s.prompt(Prompt(line))
}

func (s *Session) prompt(p Prompt) error {
	switch {
	case strings.TrimSpace(p.Text) == "" && len(p.Images) == 0:
		return errors.New("the message is empty")
	case len(p.Text) > MaxPrompt:
		return fmt.Errorf("the message is over %d MiB; save it in a file and name that", MaxPrompt>>20)
	}
	message := event.UserMessage{Text: p.Text, Images: p.Images, Origin: p.origin, QueueID: p.id}
	if err := s.attach(&message, p.Files); err != nil {
		return err
	}
	if editor := s.editorContext(); editor.Path != "" && p.origin == "" {
		message.Attachments = append(message.Attachments, editor)
	}
	if s.episode == nil && !slices.ContainsFunc(s.queued(), func(q event.MessageQueued) bool { return q.Steer }) {
		s.begin(message)
		return nil
	}
	message.QueueID = cmp.Or(p.id, rand.Text())
	if s.episode == nil {
		// A cancelled turn left steering behind, which the model must read first.
		defer s.begin() // with no opening, it takes up the queue
		return s.log.Append(event.MessageQueued{Message: message, Steer: true})
	}
	return s.enqueue(event.MessageQueued{Message: message, Steer: p.Steer})
}

func (s *Session) enqueue(q event.MessageQueued) error {
	if len(s.queued()) >= maxQueued {
		return fmt.Errorf("%d messages are already waiting; send this one when they have been read", maxQueued)
	}
	return s.log.Append(q)
}

// Withdraw takes back the newest message that is still queued.
func (s *Session) Withdraw() (event.UserMessage, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	queued := s.queued()
	if len(queued) == 0 {
		return event.UserMessage{}, false
	}
	message := queued[len(queued)-1].Message
	return message, s.log.Append(event.MessageWithdrawn{QueueID: message.QueueID}) == nil
}

func (s *Session) queued() []event.MessageQueued {
	return s.overview().inbox.Waiting()
}

// answer passes a decision to the loop, and saves the rules of an "always".
func (s *Session) answer(a Answer) error {
	question, _ := store.Last[event.ApprovalRequested](s.log)
	if err := s.loop.Resolve(event.ApprovalResolved(a)); err != nil || a.Decision != event.AllowAlways {
		return err
	}
	sources := s.rig.current().Sources
	err := trust.Update(sources.Dirs, sources.Workspace, func(r *trust.Record) {
		r.Allow = slices.Compact(slices.Sorted(slices.Values(append(r.Allow, question.Grants...))))
	})
	if err != nil {
		s.warn("Allowed for this session only: " + err.Error())
	}
	return nil
}
