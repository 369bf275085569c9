package network

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/system/hosts"
)

// maxHosts bounds one question, and the hint with which a run ends.
const maxHosts = 20

// A Gate is a [sandbox.Gate] that follows the settings and the user's answers.
type Gate struct {
	host *feature.Host

	mu sync.Mutex
	// granted lasts for the session, once until the next command, and denied for the turn.
	granted, once, denied map[hosts.Pattern]bool
	// refused are the hosts that there was nobody to ask about.
	refused map[string]bool
	// questions are those not yet answered, oldest first.
	questions []*question
	commands  int // whose calls are running
}

func newGate(h *feature.Host) *Gate {
	return &Gate{
		host: h, refused: map[string]bool{},
		granted: map[hosts.Pattern]bool{}, once: map[hosts.Pattern]bool{}, denied: map[hosts.Pattern]bool{},
	}
}

// Allows implements [sandbox.Gate].
func (g *Gate) Allows(host string, port uint16) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.allows(hosts.Target{Host: host, Port: port})
}

func (g *Gate) allows(to hosts.Target) bool {
	env := g.host.Env()
	saved := patterns(slices.Concat(env.Config.Settings.Sandbox.AllowHosts, env.Trust.Hosts))
	all := slices.AppendSeq(slices.AppendSeq(saved, maps.Keys(g.granted)), maps.Keys(g.once))
	return slices.ContainsFunc(all, func(p hosts.Pattern) bool { return p.Covers(to) })
}

// patterns leaves out what is malformed, which the settings have refused already.
func patterns(texts []string) (list []hosts.Pattern) {
	for _, text := range texts {
		if pattern, err := hosts.ParsePattern(text); err == nil {
			list = append(list, pattern)
		}
	}
	return list
}

// Ask implements [sandbox.Gate].
func (g *Gate) Ask(ctx context.Context, host string, port uint16, via string) bool {
	to := hosts.Target{Host: host, Port: port}
	if q := g.join(to, via); q != nil {
		defer g.leave(q)
		select {
		case <-q.answered:
		case <-ctx.Done():
		}
	}
	return g.Allows(host, port)
}

// Holding reports whether some connection waits for the user.
func (g *Gate) Holding() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.ContainsFunc(g.questions, func(q *question) bool { return q.waiting > 0 })
}

// Observe keeps what the session has been allowed, also over a resume.
func (g *Gate) Observe(r event.Record) {
	switch r := r.(type) {
	case event.ApprovalsWithdrawn:
		g.mu.Lock()
		defer g.mu.Unlock()
		clear(g.granted)
		clear(g.once)
	case event.QuestionAnswered:
		g.mu.Lock()
		defer g.mu.Unlock()
		for id, choice := range r.Answers {
			if r.Rule != rule || !lasts(choice.Selected) {
				continue
			}
			for _, pattern := range patterns(strings.Fields(id)) {
				g.granted[pattern] = true
			}
		}
	}
}

// aroundCall ends what was allowed once, when the next command starts alone.
func (g *Gate) aroundCall(_ context.Context, _ event.Call, effect event.Effect, run func() event.Result) event.Result {
	if effect.Command == "" || effect.Session != "" {
		return run()
	}
	g.mu.Lock()
	g.commands++
	if g.commands == 1 {
		clear(g.once)
	}
	g.mu.Unlock()
	defer func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.commands--
	}()
	return run()
}

func (g *Gate) forgetDenials() {
	g.mu.Lock()
	defer g.mu.Unlock()
	clear(g.denied)
}

func (g *Gate) unasked() []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Sorted(maps.Keys(g.refused))
}
