// Package plan joins plan mode to a session: its rules and prompt, the commands that
// switch between agents, and the user's answer to a plan. Package planning has the
// form of a plan, and the rules themselves.
package plan

import (
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/feature/questions"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/model/systemprompt"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/planning"
	"github.com/vtcode-go/vtcode/core/policy"
)

// A mode is one session's side of plan mode.
type mode struct {
	host     *feature.Host
	listener planning.Listener
}

// Feature adds plan mode. A subagent changes nothing while its parent is in it.
func Feature(h *feature.Host) (feature.Feature, error) {
	if h.Parent != nil {
		return feature.Feature{Policies: []policy.Policy{readOnly(h)}}, nil
	}
	m := &mode{host: h}
	approvesItself := func() bool { return !h.Attended() && h.Env().FullAuto() }
	policies := []policy.Policy{
		planning.Drafts(h.State),
		readOnly(h),
		planning.Retry(h.State, &h.Settings().Agent.Harness.Continuation),
		planning.Approval(h.State, approvesItself),
		feature.Watch(&m.listener),
	}
	if h.Attended() {
		policies = append(policies, planning.Interview(h.State))
	}
	return feature.Feature{
		Prompt:      m.prompt,
		Policies:    policies,
		BeforeTurn:  m.beforeTurn,
		AroundModel: hidePlans,
		OnRecord:    m.savePlan,
		Commands:    m.commands,
	}, nil
}

func readOnly(h *feature.Host) policy.Policy {
	return feature.JudgeCalls(func(call policy.BeforeCall) policy.Verdict {
		if h.Root().State().Agent != event.AgentPlan {
			return policy.Verdict{}
		}
		// A subagent's sandbox may date from before plan mode.
		confined := h.Parent == nil && h.Launcher.Report().Enforced
		return planning.JudgeCall(call.Effect, confined)
	})
}

func (m *mode) prompt(env *feature.Env, facts *systemprompt.Facts) {
	if env.Agent != event.AgentPlan {
		return
	}
	asking := "plan_may_not_ask"
	if questions.MayAsk(m.host) {
		asking = "plan_may_ask"
	}
	facts.Mode = prompts.Text("plan_mode", prompts.Text(asking))
}

func hidePlans(env *feature.Env, model llm.Model) llm.Model {
	if env.Agent != event.AgentPlan {
		return model
	}
	return planning.HideBlocks(model)
}

// savePlan saves each valid plan, and only then records it as proposed.
func (m *mode) savePlan(r event.Record) {
	h := m.host
	reply, ok := r.(event.Reply)
	if !ok || h.Env().Agent != event.AgentPlan {
		return
	}
	plan, ok := planning.Proposed(reply)
	if !ok {
		return
	}
	proposed, err := plan.Save(h.Env().StateDir().Plans(h.ID))
	if err != nil {
		h.Warn("Cannot save the plan: " + err.Error())
		return
	}
	h.Record(proposed)
}
