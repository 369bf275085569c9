package bridge

import (
	"context"

	"github.com/vtcode-go/vtcode/core/compaction"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/runloop"
)

// A Switch gives each step to the native runtime, or to a program, which it
// stops once another model has taken over.
type Switch struct {
	// Runtime is the native one, which follows the conversation throughout.
	runloop.Runtime
	// Choose returns the model and its runtime, or no model if it is not a program's.
	Choose func() (*Model, runloop.Runtime)

	running *Model
}

func (s *Switch) current() (*Model, runloop.Runtime) {
	if model, runtime := s.Choose(); model != nil {
		return model, runtime
	}
	return nil, s.Runtime
}

// Step implements [runloop.Runtime].
func (s *Switch) Step(ctx context.Context, out runloop.Output) (event.Reply, error) {
	model, runtime := s.current()
	if s.running != nil && s.running != model {
		s.running.Close()
	}
	s.running = model
	return runtime.Step(ctx, out)
}

// Fill implements [runloop.Runtime].
func (s *Switch) Fill() compaction.Fill {
	_, runtime := s.current()
	return runtime.Fill()
}

// Compact implements [runloop.Runtime].
func (s *Switch) Compact(ctx context.Context, out runloop.Output, why event.Compacting, with compaction.Config) (event.Compacted, error) {
	_, runtime := s.current()
	return runtime.Compact(ctx, out, why, with)
}
