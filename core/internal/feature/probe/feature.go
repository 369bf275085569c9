package probe

import (
	"cmp"
	"context"
	"io"
	"sync"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/llm"
)

// A screener runs the probe on a session's calls.
type screener struct {
	host  *feature.Host
	probe Probe

	mu    sync.Mutex
	model llm.Model // opened on first use
}

// Feature screens tool output under the auto agent, if the settings name a model for it.
func Feature(h *feature.Host) (feature.Feature, error) {
	s := &screener{host: h}
	return feature.Feature{AroundCall: s.screen, OnRecord: s.probe.Observe, Close: s.close}, nil
}

func (s *screener) screen(ctx context.Context, call event.Call, effect event.Effect, run func() event.Result) event.Result {
	result := run()
	h := s.host
	env := h.Env()
	if env.Agent != event.AgentAuto || env.Config.Settings.Permissions.Auto.ProbeModel == "" || len(effect.Writes) > 0 || !h.Affords() {
		return result
	}
	model, err := s.open(ctx, env)
	if err != nil {
		h.WarnOnce("Tool output is not screened for prompt injection: " + err.Error())
		return result
	}
	h.Record(s.probe.Screen(ctx, model, cmp.Or(effect.Title, call.Name), env.Mask.Hide(result.Output))...)
	return result
}

func (s *screener) open(ctx context.Context, env *feature.Env) (_ llm.Model, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	want := config.Agent{Provider: env.Model.Info().Provider, DefaultModel: env.Config.Settings.Permissions.Auto.ProbeModel}
	if s.model != nil {
		if info := s.model.Info(); info.Provider == want.Provider && info.Model == want.DefaultModel {
			return s.model, nil
		}
		_ = s.model.(io.Closer).Close() // only idle connections
	}
	s.model, _, err = env.OpenModelOf(ctx, want, false)
	return s.model, err
}

func (s *screener) close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.model == nil {
		return nil
	}
	return s.model.(io.Closer).Close()
}
