package core

import (
	"cmp"
	"context"
	"io"
	"sync"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/probe"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/runloop"
)

// A screener runs the injection probe under the auto agent.
type screener struct {
	session *Session
	probe   probe.Probe

	mu    sync.Mutex
	model llm.Model // opened on first use
}

func (s *Session) addScreening(parts *runloop.Config) error {
	sc := &screener{session: s}
	s.cleanups = append(s.cleanups, sc.close)
	parts.Stages = append(parts.Stages, sc.stage)
	parts.Observers = append(parts.Observers, &sc.probe)
	return nil
}

func (sc *screener) stage(ctx context.Context, call event.Call, effect event.Effect, run func() event.Result) event.Result {
	result := run()
	c := sc.session.rig.current()
	if c.agent != event.AgentAuto || c.Config.Settings.Permissions.Auto.ProbeModel == "" || len(effect.Writes) > 0 || !sc.session.affords(c) {
		return result
	}
	model, err := sc.open(ctx, c)
	if err != nil {
		sc.session.warnOnce("Tool output is not screened for prompt injection: " + err.Error())
		return result
	}
	output := secret.NewMask(c.knownKeys()...).Hide(result.Output)
	_ = sc.session.log.Append(sc.probe.Screen(ctx, model, cmp.Or(effect.Title, call.Name), output)...) // recording the result meets the same error
	return result
}

func (sc *screener) open(ctx context.Context, c choices) (_ llm.Model, err error) {
	sc.mu.Lock()
	defer sc.mu.Unlock()
	want := config.Agent{Provider: c.model.Info().Provider, DefaultModel: c.Config.Settings.Permissions.Auto.ProbeModel}
	if sc.model == nil || sc.model.Info().Provider != want.Provider || sc.model.Info().Model != want.DefaultModel {
		if sc.model != nil {
			_ = sc.model.(io.Closer).Close() // only idle connections
		}
		sc.model, _, err = c.openModel(ctx, want, false)
	}
	return sc.model, err
}

func (sc *screener) close() error {
	sc.mu.Lock()
	defer sc.mu.Unlock()
	if sc.model == nil {
		return nil
	}
	return sc.model.(io.Closer).Close()
}
