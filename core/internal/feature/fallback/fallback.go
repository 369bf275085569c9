// Package fallback moves a session on to another model when its own cannot be had.
package fallback

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/vtcode-go/vtcode/core/compaction"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/policy"
	"github.com/vtcode-go/vtcode/core/provider"
	"github.com/vtcode-go/vtcode/core/runloop"
)

type fallback struct {
	host *feature.Host
	// tried says that this turn has had its move, so a further outage is waited out.
	tried bool
	// left is the model that was given up, until its successor has replied.
	left   llm.Model
	opened []io.Closer
}

// Feature obeys agent.fallback_model, and moves a key with no billing from the
// provider's default model to a free one.
func Feature(h *feature.Host) (feature.Feature, error) {
	f := &fallback{host: h}
	return feature.Feature{
		AroundStep: func(inner runloop.Runtime) runloop.Runtime { return runtime{inner, f} },
		Check:      f.check,
		OnRecord:   f.onRecord,
		Close:      f.close,
	}, nil
}

func (f *fallback) name() string { return f.host.Settings().Agent.FallbackModel }

func (f *fallback) canMove() bool { return f.name() != "" && !f.tried || f.left != nil }

// runtime keeps a request from waiting out an outage while there is a model to move to.
type runtime struct {
	runloop.Runtime
	*fallback
}

func (r runtime) Step(ctx context.Context, out runloop.Output) (event.Reply, error) {
	out.HasFallback = r.canMove()
	return r.Runtime.Step(ctx, out)
}

func (r runtime) Compact(ctx context.Context, out runloop.Output, why event.Compacting, with compaction.Config) (event.Compacted, error) {
	out.HasFallback = r.canMove()
	return r.Runtime.Compact(ctx, out, why, with)
}

func (f *fallback) onRecord(r event.Record) {
	switch r.(type) {
	case event.TurnStarted:
		f.tried, f.left = false, nil
	case event.Reply:
		f.left = nil
	}
}

func (f *fallback) check(ctx context.Context, at policy.Point, v policy.Verdict) policy.Verdict {
	failed, ok := at.(policy.RequestFailed)
	failure, fromModel := errors.AsType[*llm.Error](failed.Err)
	if !ok || !fromModel || v.Action > policy.Continue {
		return v
	}
	name := f.name()
	if name == "" && failure.Instead != "" && f.host.Settings().Agent.DefaultModel == "" {
		name = failure.Instead
	}
	switch left := f.left; {
	case left != nil:
		f.left = nil
		return f.use(left, failure)
	case name == "" || f.tried || !failure.Unavailable && failure.Fault != llm.Transient:
		return v
	}
	f.tried = true
	now := f.host.Env().Model
	model, err := f.open(ctx, name)
	if err == nil && model.Info().Source != now.Info().Source {
		f.left = now
		return f.use(model, failure)
	}
	if err != nil {
		v.Records = append(v.Records, event.Note{Warning: true, Text: fmt.Sprintf("The fallback model %s cannot be used: %v", name, err)})
	}
	if failure.Unavailable && failure.Fault == llm.Transient {
		v.Action = policy.Continue // and this time wait
	}
	return v
}

func (f *fallback) open(ctx context.Context, name string) (llm.Model, error) {
	env := f.host.Env()
	model, _, err := env.OpenModelNamed(ctx, name, env.Model.Info().Provider, "")
	if err != nil {
		return nil, err
	}
	hosted, ok := model.(provider.Model)
	if !ok {
		return nil, errors.Join(errors.New("a program with its own login cannot take over a turn"), model.(io.Closer).Close())
	}
	f.opened = append(f.opened, hosted.Closer)
	return model, nil
}

// use makes model the session's, and has the request sent again.
func (f *fallback) use(model llm.Model, cause *llm.Error) policy.Verdict {
	f.host.Update(func(env *feature.Env) { env.Model = model })
	info := model.Info()
	note := event.Note{Warning: true, Text: fmt.Sprintf("%v. Switching to %s on %s.", cause, info.Model, info.Provider)}
	return policy.Verdict{Action: policy.Continue, Records: []event.Record{note}}
}

func (f *fallback) close() (err error) {
	for _, connection := range f.opened {
		err = errors.Join(err, connection.Close())
	}
	return err
}
