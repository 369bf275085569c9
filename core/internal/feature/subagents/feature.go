package subagents

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/feature/jobs"
	"github.com/vtcode-go/vtcode/core/internal/feature/skills"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/model/systemprompt"
	"github.com/vtcode-go/vtcode/core/runloop"
)

// Feature adds the agent tool. Its service is the [*Team].
func Feature(h *feature.Host) (feature.Feature, error) {
	c := Config{
		Log:        h.Log,
		Workspace:  h.Env().Sources.Workspace,
		Unattended: !h.Attended(),
		Keys:       h.Mask().Keys,
		Limits:     func() config.Subagents { return h.Env().Config.Settings.Subagents },
		Planning:   func() bool { return h.Env().Agent == event.AgentPlan },
		Custom:     func() []skills.Agent { return customAgents(h) },
		Unused:     h.NameOnce,
		Started:    func(job event.Job) { jobs.Started(h, job) },
		Ended:      func(job event.Job) { jobs.Ended(h, job) },
	}
	if h.Dir != "" {
		c.Folder = store.Folder(filepath.Join(h.Dir, "agents"))
	}
	team := New(h.Context(), c)
	team.Assemble = func(ctx context.Context, role Role, log *store.Log) (*runloop.Loop, func() error, error) {
		return (&child{parent: h, team: team, role: role}).assemble(ctx, log)
	}

	f := team.offer(Role{}, h.Log)
	if !h.Attended() {
		f.AroundStep = team.Runtime
	}
	f.Replay = &store.Cursor{Seen: new(int64), Observe: func(e event.Entry) { team.recall(e.Record) }}
	f.Service = team
	f.Close = func() error {
		ctx, cancel := h.ClosingContext()
		defer cancel()
		team.StopAll(ctx)
		return nil
	}
	return f, nil
}

// offer returns the feature that gives the agent tool to the agent with this role and log.
func (t *Team) offer(role Role, log *store.Log) feature.Feature {
	agent := t.Tool(role, log)
	offered := func() bool { return t.MayDelegate(role) && role.Has(agent.Spec().Name) }
	return feature.Feature{
		Tools: func(*feature.Env) []feature.Tool { return feature.OfferIf(offered(), agent) },
		Prompt: func(_ *feature.Env, facts *systemprompt.Facts) {
			if offered() {
				facts.Agents = t.Section()
			}
			if role.Prompt != "" {
				facts.Mode = role.Prompt
			}
		},
	}
}

func customAgents(h *feature.Host) []skills.Agent {
	agents, session := skills.Usable(h, skills.FindAgents), h.Env().Model.Info()
	for i, a := range agents {
		if a.ModelIsElsewhere(session) {
			agents[i].Model = ""
			h.NameOnce(fmt.Sprintf("Agents that ask for the model %.80q use the session's own, since the provider is %s", a.Model, session.Provider))
		}
	}
	return agents
}
