package plan

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/feature/attach"
)

func (m *mode) commands() []feature.Command {
	return []feature.Command{{
		Name: "plan", Usage: "[off|PROMPT]", Summary: "Research and propose a plan before anything changes",
		Run:          m.planCommand,
		WaitsForIdle: feature.Always,
	}, {
		Name: "mode", Usage: "[build|plan|auto]", Summary: "Switch to a mode, or to the next one",
		Run: m.modeCommand,
		// A bare /mode is refused during a turn, as the agent that comes next may change.
		WaitsForIdle: func(argument string) bool { return argument != "" },
	}}
}

func (m *mode) planCommand(_ context.Context, argument string) error {
	h := m.host
	planning := h.Env().Agent == event.AgentPlan
	switch off := strings.EqualFold(argument, "off"); {
	case off && !planning:
		return errors.New("plan mode is not on")
	case off:
		return SwitchAgent(h, agentBeforePlan(h))
	case argument == "":
		return SwitchAgent(h, event.AgentPlan)
	}
	message, err := attach.Compose(h, event.UserMessage{Text: argument}, attach.Mentions(h, argument))
	if err == nil && !planning {
		err = SwitchAgent(h, event.AgentPlan)
	}
	if err != nil {
		return err
	}
	return h.Enqueue(feature.Turn(message))
}

func (m *mode) modeCommand(_ context.Context, argument string) error {
	env := m.host.Env()
	agents := []event.Agent{event.AgentBuild, event.AgentPlan, event.AgentAuto}
	agent := event.Agent(strings.ToLower(argument))
	if agent == "" {
		allowed := slices.DeleteFunc(slices.Clone(agents), func(a event.Agent) bool { return env.CheckAgent(a) != nil })
		agent = allowed[(slices.Index(allowed, env.Agent)+1)%len(allowed)]
	}
	switch {
	case !slices.Contains(agents, agent):
		return errors.New("usage: /mode [build|plan|auto]")
	case m.host.Working():
		return errors.New("the mode cannot change during a turn; let it end, or cancel it")
	case env.CheckAgent(agent) != nil:
		return env.CheckAgent(agent)
	}
	return SwitchAgent(m.host, agent)
}

// SwitchAgent changes the agent between turns. Leaving plan mode this way
// withdraws the ready plan, whose file stays.
func SwitchAgent(h *feature.Host, agent event.Agent) error {
	var records []event.Record
	note := "The mode is " + string(agent) + "."
	if agent != h.Env().Agent {
		if plan := h.State().Plan; plan != nil {
			records = append(records, event.PlanResolved{Path: plan.Path, Decision: event.PlanCancel})
			note += " The plan stays in " + plan.Path
		}
		records = append(records, event.AgentChanged{Agent: agent})
	}
	h.Update(func(env *feature.Env) { env.Agent = agent })
	return h.Log.Append(append(records, event.Note{Text: note})...)
}

// agentBeforePlan returns the agent to go back to from plan mode.
func agentBeforePlan(h *feature.Host) event.Agent {
	if agent := h.State().AgentBeforePlan; h.Env().CheckAgent(agent) == nil {
		return agent
	}
	return event.AgentBuild
}
