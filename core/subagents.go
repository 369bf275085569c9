package core

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/skills"
	"github.com/vtcode-go/vtcode/core/internal/feature/subagents"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/model/systemprompt"
	"github.com/vtcode-go/vtcode/core/runloop"
)

// addSubagents adds the agent tool.
func (s *Session) addSubagents(parts *runloop.Config) error {
	team := subagents.Config{
		Log: s.log, Workspace: s.rig.current().Sources.Workspace, Unattended: parts.Unattended,
		Keys:     func() []string { return s.Setup().knownKeys() },
		Limits:   func() config.Subagents { return s.rig.current().Config.Settings.Subagents },
		Planning: func() bool { return s.rig.current().agent == event.AgentPlan },
		Custom:   s.customAgents, Assemble: s.assembleChild, Started: s.jobStarted, Ended: s.jobEnded,
	}
	if s.dir != "" {
		team.Folder = store.Folder(filepath.Join(s.dir, "agents"))
	}
	s.team = subagents.New(s.ctx, team)
	s.offerTeam(s.team, subagents.Role{})
	if parts.Unattended {
		parts.Runtime = s.team.Runtime(parts.Runtime)
	}
	s.cleanups = append(s.cleanups, func() error {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(s.ctx), closeTimeout)
		defer cancel()
		s.team.StopAll(ctx)
		return nil
	})
	return nil
}

// offerTeam gives the agent tool to a session whose agent has this role.
func (s *Session) offerTeam(team *subagents.Team, role subagents.Role) {
	agent := team.Tool(role, s.log)
	offered := func(choices) bool { return team.MayDelegate(role) && role.Has(agent.Spec().Name) }
	s.rig.toolbox.add(offered, agent)
	s.rig.sections = append(s.rig.sections, func(c choices, facts *systemprompt.Facts) {
		if offered(c) {
			facts.Skills = strings.TrimSpace(facts.Skills + "\n\n" + team.Section())
		}
	})
}

func (s *Session) customAgents() []skills.Agent {
	sources := s.rig.current().Sources
	agents, warnings := skills.Agents(sources.Workspace, sources.Dirs.Home)
	for _, warning := range warnings {
		s.warnOnce(warning)
	}
	return slices.DeleteFunc(agents, func(a skills.Agent) bool { return s.rig.permit.Hides(a.Path) })
}
