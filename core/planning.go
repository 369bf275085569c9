package core

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/changes"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/model/systemprompt"
	"github.com/vtcode-go/vtcode/core/internal/tools/question"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/planning"
	"github.com/vtcode-go/vtcode/core/runloop"
	"github.com/vtcode-go/vtcode/core/trust"
)

// addPlanning adds plan mode, the tracker and questions.
func (s *Session) addPlanning(parts *runloop.Config) error {
	r := s.rig
	s.addTracker(parts)

	asker := &question.Tool{
		Ask:      func(ctx context.Context, q event.QuestionAsked) event.QuestionAnswered { return s.loop.Ask(ctx, q) },
		Withdraw: r.refresh,
	}
	mayAsk := func(c choices) bool { return c.Options.Interactive && !asker.Banned }
	r.toolbox.add(mayAsk, asker)

	r.sections = append(r.sections, func(c choices, f *systemprompt.Facts) {
		if c.agent == event.AgentPlan && mayAsk(c) {
			f.Mode = prompts.Text("plan_mode", prompts.Text("plan_may_ask"))
		} else if c.agent == event.AgentPlan {
			f.Mode = prompts.Text("plan_mode", prompts.Text("plan_may_not_ask"))
		}
	})
	r.filters = append(r.filters, func(c choices, m llm.Model) llm.Model {
		if c.agent == event.AgentPlan {
			return planning.HideBlocks(m)
		}
		return m
	})

	parts.Policies = slices.Insert(parts.Policies, 0,
		planning.Drafts(),
		planning.ReadOnly(func() bool { return r.enforced }),
		planning.Retry(&r.settings.Agent.Harness.Continuation),
		planning.Approval(func() bool { return parts.Unattended && r.current().fullAuto() }),
	)
	if !parts.Unattended {
		parts.Policies = append(parts.Policies, planning.Interview())
	}
	parts.Effects = append(parts.Effects, planFiles{s})
	s.intakes = slices.Insert(s.intakes, 0, s.planIntake)
	return nil
}

// allow returns an error if the workspace is not trusted enough for an agent.
func (c choices) allow(agent event.Agent) error {
	if agent == event.AgentAuto && c.Trust.Level != trust.FullAuto {
		return fmt.Errorf("the auto agent needs full-auto trust in this workspace: start vtcode with --full-auto, or with %s=full-auto", trustVariable)
	}
	return nil
}

// fullAuto reports whether full-auto is both configured and allowed.
func (c choices) fullAuto() bool {
	return c.Config.Settings.Automation.FullAuto.Enabled && c.allow(event.AgentAuto) == nil
}

func planCommands() []Command {
	return []Command{
		{"plan", "[off|PROMPT]", "Research and propose a plan before anything changes", (*Session).planCommand},
		{"mode", "[build|plan|auto]", "Switch to an agent, or to the next one", (*Session).modeCommand},
		{"tasks", "", "Show the task list", (*Session).showTasks},
	}
}

func (s *Session) planCommand(argument string) error {
	on := s.rig.current().agent == event.AgentPlan
	switch off := strings.EqualFold(argument, "off"); {
	case off && !on:
		return errors.New("plan mode is not on")
	case off:
		return s.modeCommand(string(s.earlierAgent()))
	case argument == "":
		return s.modeCommand(string(event.AgentPlan))
	case !on:
		if err := s.modeCommand(string(event.AgentPlan)); err != nil {
			return err
		}
	}
	return s.prompt(Prompt{Text: argument, Files: s.mentions(argument)})
}

func (s *Session) modeCommand(argument string) error {
	c, agent := s.rig.current(), event.Agent(strings.ToLower(argument))
	agents := []event.Agent{event.AgentBuild, event.AgentPlan, event.AgentAuto}
	if agent == "" {
		allowed := slices.DeleteFunc(slices.Clone(agents), func(a event.Agent) bool { return c.allow(a) != nil })
		agent = allowed[(slices.Index(allowed, c.agent)+1)%len(allowed)]
	}
	switch {
	case !slices.Contains(agents, agent):
		return errors.New("usage: /mode [build|plan|auto]")
	case s.episode != nil:
		return errors.New("the mode cannot change during a turn; let it end, or cancel it")
	case c.allow(agent) != nil:
		return c.allow(agent)
	}
	return s.switchAgent(agent)
}

// switchAgent changes the agent between turns. Leaving plan mode this way
// withdraws the ready plan, whose file stays.
func (s *Session) switchAgent(agent event.Agent) error {
	var records []event.Record
	note := "The agent is " + string(agent) + "."
	if agent != s.rig.current().agent {
		if plan, ok := s.overview().plan.Ready(); ok {
			records = append(records, event.PlanResolved{Path: plan.Path, Decision: event.PlanCancel})
			note += " The plan stays in " + plan.Path
		}
		records = append(records, event.AgentChanged{Agent: agent})
	}
	s.rig.change(func(c *choices) { c.agent = agent })
	return s.log.Append(append(records, event.Note{Text: note})...)
}

// rewindTo carries a rewind out, and takes the agent back with the conversation.
func (s *Session) rewindTo(ctx context.Context, r Rewind) (restored []string, err error) {
	err = s.withTracker(func(tracker *changes.Tracker) (err error) {
		restored, err = tracker.Rewind(ctx, r)
		return err
	})
	if c, agent := s.rig.current(), s.overview().plan.Agent(); r.Conversation && agent != c.agent && c.allow(agent) == nil {
		err = errors.Join(err, s.switchAgent(agent))
	}
	return restored, err
}

// earlierAgent returns the agent to go back to from plan mode.
func (s *Session) earlierAgent() event.Agent {
	if agent := s.overview().plan.Earlier(); s.rig.current().allow(agent) == nil {
		return agent
	}
	return event.AgentBuild
}
