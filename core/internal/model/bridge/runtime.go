package bridge

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vtcode-go/vtcode/core/compaction"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/runloop"
	"github.com/vtcode-go/vtcode/core/spool"
)

// StepConfig is what the next step is taken with.
type StepConfig struct {
	Model *Model
	// Job needs no model or effort, and has only those of its tools that the
	// program is offered.
	Job
	// Wrap changes what the step's replies hold, as it would a model's.
	Wrap   func(llm.Model) llm.Model
	Spools spool.Folder
}

// Runtime is the [runloop.Runtime] that has a program take each step.
type Runtime struct {
	Log *store.Log
	// Session is the ID of the one that the log belongs to.
	Session string
	Config  func() StepConfig

	ledger   ledger
	observed int64
}

// Observe implements [event.Observer]. The log is read only once a step needs
// it, so that a session which uses no bridge pays nothing.
func (*Runtime) Observe(event.Record) {}

// Fill implements [runloop.Runtime], and never calls for compaction.
func (*Runtime) Fill() compaction.Fill { return compaction.Fill{} }

// Compact implements [runloop.Runtime].
func (r *Runtime) Compact(context.Context, runloop.Output, event.Compacting, compaction.Config) (event.Compacted, error) {
	return event.Compacted{}, fmt.Errorf("%s shortens its conversation by itself", r.Config().Model.Name)
}

// now returns the ledger, up to date.
func (r *Runtime) now() *ledger {
	r.Log.CatchUp(&r.observed, r.ledger.Observe)
	return &r.ledger
}

// Step implements [runloop.Runtime].
func (r *Runtime) Step(ctx context.Context, out runloop.Output) (event.Reply, error) {
	config := r.Config()
	info := config.Model.info
	config.Effort = info.Effort
	if info.Model != DefaultModel {
		config.Job.Model = info.Model
	}
	if last := r.now().segment; last.Source != info.Source || last.Effort != info.Effort || last.System != config.Instructions {
		out.Record(event.SegmentStarted{Source: info.Source, Effort: info.Effort, System: config.Instructions, Tools: config.Tools})
	}
	model := config.Wrap(&step{runtime: r, StepConfig: config, out: out})
	return model.Stream(ctx, llm.Request{}, out.Emit)
}

// A step is one request of the loop's, in the shape of a model so that the
// same wrappers apply.
type step struct {
	runtime *Runtime
	StepConfig
	out runloop.Output
	// held is what the program has said since the last reply was recorded.
	held event.Reply
}

func (s *step) Info() llm.Info { return s.Model.info }

// The ways for a turn of the program to be cut short on purpose.
var (
	errHalted       = errors.New("a rule ended the turn")
	errToolsStopped = errors.New("tools are off")
)

// Stream runs turns of the program until it has answered all that the user said.
func (s *step) Stream(ctx context.Context, _ llm.Request, emit func(event.Delta)) (event.Reply, error) {
	for {
		last := s.runtime.now().ToolsOff
		err := s.converse(ctx, emit, last)
		switch stopped := errors.Is(err, errToolsStopped); {
		case stopped && last, err == nil && s.runtime.now().owed <= 0:
			return s.release(), nil
		case stopped, err == nil:
			s.flush()
		default:
			s.flush()
			return event.Reply{}, err
		}
	}
}

// converse runs one turn of the program. Unless that ends by itself, the child is
// stopped, so that nothing of the turn runs on or is heard from again.
func (s *step) converse(ctx context.Context, emit func(event.Delta), last bool) error {
	job := s.Job
	job.Reach = s.Model.confine(job.Reach)
	child, peer, err := s.Model.connect(ctx)
	if err != nil {
		return err
	}
	job.ReadOnly, job.NeverAsk = job.ReadOnly || last, job.NeverAsk || last
	t := &turn{step: s, child: child, peer: peer, emit: emit, last: last, calls: map[string]*progress{}}
	if err = t.begin(ctx, job); err == nil {
		err = t.follow(ctx)
	}
	if !t.ended {
		t.interrupt(ctx)
		s.Model.Close()
	}
	return err
}

// begin sends the program what it has not heard.
func (t *turn) begin(ctx context.Context, job Job) (err error) {
	l := t.runtime.now()
	input, sent := slices.Clone(l.unsent), len(l.unsent)
	t.thread = event.Bridged{Provider: t.Model.Name, Session: t.runtime.Session}
	if l.thread.Provider == t.Model.Name {
		t.thread.Thread, err = t.reopen(ctx, l.thread, job)
		if _, refused := errors.AsType[*Refusal](err); refused {
			t.out.Record(event.Note{Warning: true, Text: fmt.Sprintf("%v. A new thread starts from this session's log.", err)})
		} else if err != nil {
			return err
		}
	}
	if t.thread.Thread == "" {
		sent, input = len(t.runtime.now().unsent), opening(t.runtime.Log.Since(0))
		if t.thread.Thread, err = t.peer.Open(ctx, "", job); err != nil {
			return err
		}
	}
	if len(input) == 0 {
		input = []event.Part{Notice(prompts.Text("go_on"))}
	}
	if t.thread.Turn, err = t.peer.Send(ctx, input, job); err == nil {
		t.delivered(sent)
	}
	return err
}

func (t *turn) reopen(ctx context.Context, last event.Bridged, job Job) (id string, err error) {
	id = last.Thread
	if last.Session != t.runtime.Session {
		if id, err = t.peer.Fork(ctx, last, job); err != nil {
			return "", err
		}
	}
	return t.peer.Open(ctx, id, job)
}

func (t *turn) delivered(parts int) {
	t.thread.Parts = parts
	t.out.Record(t.thread)
}

// release returns the held reply, and starts the next.
func (s *step) release() event.Reply {
	reply := s.held
	reply.Source, reply.Stop, s.held = s.Model.info.Source, event.StopEnd, event.Reply{}
	return reply
}

// flush records the held reply, or only its cost if it says nothing.
func (s *step) flush() {
	if reply := s.release(); !reply.Empty() {
		s.out.Record(reply)
	} else {
		s.spend(reply.Usage)
	}
}

func (s *step) spend(usage event.Usage) {
	if usage != (event.Usage{}) {
		s.out.Record(event.Spent{Purpose: s.Model.Name, Usage: usage})
	}
}
