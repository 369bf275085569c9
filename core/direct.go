package core

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
)

// direct runs a command that the user typed after "!". It is the user's own
// act, so no policy judges it and no sandbox holds it. It starts no turn, and
// the model reads its output with the next message.
func (s *Session) direct(command string) error {
	if s.rig.toolbox == nil {
		return errors.New("this session runs no commands")
	}
	action, err := s.rig.toolbox.commands.Direct(command)
	if err != nil {
		return errors.New("a command must follow the ! on the line")
	}
	id, name := event.DirectCall+rand.Text()[:12], s.rig.toolbox.commands.Tools()[0].Spec().Name
	s.start(func(ctx context.Context) []event.Record {
		if s.log.Append(event.CallAdmitted{CallID: id, Tool: name, Effect: action.Effect}) != nil {
			return nil
		}
		began := time.Now()
		result := action.Run(ctx, func(tail string) { s.log.Publish(event.CallProgress{CallID: id, Tail: tail}) })
		_ = s.log.Append( // the next turn meets the same error
			event.CallFinished{CallID: id, Tool: name, Title: action.Effect.Title, Result: result, Duration: time.Since(began)},
			event.Notice{Rule: "direct_command", Text: prompts.Text("direct_command", command, result.Text())})
		return nil
	})
	return nil
}
