// Package secrets adds the user's own secrets to a session's mask: those of the
// environment, of .env files and key files, and the tokens that turn up in text.
// Commands still read the real files.
package secrets

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/policy"
)

// A collection is what a session and its subagents have found.
type collection struct {
	finder *secret.Finder
	// walk looks through the workspace the first time, and later waits for that.
	walk func()

	mu   sync.Mutex
	keys []string
}

// Feature masks secrets in the results of calls, and sets [feature.Host.Screen] for other text.
func Feature(h *feature.Host) (feature.Feature, error) {
	c, inherited := feature.Find[*collection](h.Root())
	if !inherited {
		c = newCollection(h)
	}
	m := &masker{collection: c, host: h}
	h.Screen = m.screen
	return feature.Feature{
		Policies: []policy.Policy{feature.JudgeCalls(refuseMarker)},
		BeforeTurn: func(ctx context.Context, opening []event.Record) []event.Record {
			m.add(c.finder.Read(ctx, ""))
			return opening
		},
		// The walk is over by the time that the model has answered.
		OnRecord: func(r event.Record) {
			if _, ok := r.(event.TurnStarted); ok && !h.Env().Options.AnswerOnly {
				h.GoSoon(c.walk)
			}
		},
		AroundCall: m.aroundCall,
		Service:    c,
	}, nil
}

// refuseMarker stops a command that takes the marker for the secret, as one that
// writes a .env file back from what the model has read would destroy the secret.
func refuseMarker(call policy.BeforeCall) policy.Verdict {
	if e := call.Effect; e.Class != event.Inspection && strings.Contains(e.Command+e.Input, secret.Marker) {
		return policy.Verdict{Action: policy.Deny, Reason: prompts.Text("marker_in_command", secret.Marker)}
	}
	return policy.Verdict{}
}

func newCollection(h *feature.Host) *collection {
	env := h.Env()
	c := &collection{finder: secret.NewFinder(env.Sources.Workspace, env.CommandEnv())}
	c.walk = sync.OnceFunc(func() {
		c.finder.Walk(h.Context())
		keys := c.finder.Read(h.Context(), "")
		c.mu.Lock()
		defer c.mu.Unlock()
		c.keys = append(c.keys, keys...)
	})
	for _, entry := range env.Options.Env {
		name, value, _ := strings.Cut(entry, "=")
		c.keys = append(c.keys, secret.InVariable(name, value)...)
	}
	return c
}

// A masker keeps one agent's mask in step with the collection.
type masker struct {
	*collection
	host   *feature.Host
	hidden int // how many of the keys it has been given
}

func (m *masker) add(keys []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.keys = append(m.keys, keys...); m.hidden == len(m.keys) {
		return
	}
	fresh := slices.Clone(m.keys[m.hidden:])
	m.hidden = len(m.keys)
	if m.host.Hide(fresh); m.host.Parent != nil {
		m.host.Parent.Hide(fresh)
	}
}

func (m *masker) screen(text string) string {
	return m.inspect(m.host.Context(), text, m.host.Env().Sources.Workspace, "")
}

// inspect learns from a text that came from dir, and returns it masked.
func (m *masker) inspect(ctx context.Context, text, dir, written string) string {
	m.finder.Follow(text, dir, m.host.Env().Sources.Dirs.Home)
	m.add(m.finder.Read(ctx, written))
	m.add(m.finder.Inspect(ctx, m.host.Env().Mask.Hide(text)))
	return m.host.Env().Mask.Hide(text)
}

// aroundCall looks before a call, so that its live and saved output is masked too,
// and after it, for what the call made or found.
func (m *masker) aroundCall(ctx context.Context, call event.Call, effect event.Effect, run func() event.Result) event.Result {
	env, written := m.host.Env(), call.Args
	dir := env.Workspace().Abs(effect.Dir)
	ctx = context.WithoutCancel(ctx) // a cancelled call has output too
	m.walk()
	m.finder.Follow(effect.Command+" "+strings.Join(effect.Reads, " "), dir, env.Sources.Dirs.Home)
	m.add(m.finder.Read(ctx, ""))
	m.finder.Trust(written)

	result := run()
	result.Output = m.inspect(ctx, result.Output, dir, written)
	return result
}
