// Package bridges has Codex or Copilot take the steps of a turn, while the session's
// model is one of theirs.
package bridges

import (
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/feature/changes"
	"github.com/vtcode-go/vtcode/core/internal/feature/review"
	"github.com/vtcode-go/vtcode/core/internal/model/bridge"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/model/systemprompt"
	"github.com/vtcode-go/vtcode/core/runloop"
)

// Feature puts a switch in front of the native runtime.
func Feature(h *feature.Host) (feature.Feature, error) {
	program := &bridge.Runtime{Log: h.Log, Session: h.ID, Config: func() bridge.StepConfig { return stepConfig(h) }}
	choose := func() (*bridge.Model, runloop.Runtime) {
		env := h.Applied().Env
		model, _ := env.Model.(*bridge.Model)
		if tracker, ok := feature.Find[*changes.Tracker](h); ok && model != nil && model.Edits && !env.ReadOnly() && h.Parent == nil {
			return model, tracker.Runtime(program, true)
		}
		return model, program
	}
	return feature.Feature{
		AroundStep: func(native runloop.Runtime) runloop.Runtime { return &bridge.Switch{Runtime: native, Choose: choose} },
	}, nil
}

// stepConfig turns the Env into limits that the program keeps to unasked.
func stepConfig(h *feature.Host) bridge.StepConfig {
	applied := h.Applied()
	env, settings := applied.Env, applied.Settings
	model := env.Model.(*bridge.Model)
	answerOnly := env.Options.AnswerOnly
	untrusted := h.Attended() && !env.Trusted()

	job := bridge.Job{
		Instructions: applied.Request.System,
		ReadOnly:     answerOnly || untrusted || env.ReadOnly() || review.UnderWay(h),
		Reach:        bridge.Reach{Network: settings.Sandbox.Network},
		NeverAsk:     answerOnly || env.Agent == event.AgentAuto,
		AnswerOnly:   answerOnly,
		Unsaved:      answerOnly,
	}
	for _, spec := range applied.Request.Tools {
		if slices.Contains(model.Tools, spec.Name) {
			job.Tools = append(job.Tools, spec)
		}
	}
	for _, root := range settings.Sandbox.WritableRoots {
		job.WritableRoots = append(job.WritableRoots, env.Workspace().Abs(root))
	}
	if model.Independent && !answerOnly {
		job.Instructions = brief(applied.Facts)
		if len(settings.Permissions.Deny)+len(settings.Permissions.Ask)+len(settings.Hooks.Lifecycle.PreToolUse) > 0 {
			h.WarnOnce("Except for rules that deny reading a path, permission rules and hooks hold only for the calls that " + model.Name + " asks about, and not within its own sandbox.")
		}
	}
	return bridge.StepConfig{Model: model, Job: job, Wrap: h.WrapModel, Spools: h.Spools()}
}

// brief returns those parts of the system prompt that a program's own lacks.
func brief(facts systemprompt.Facts) string {
	sections := []string{prompts.Text("bridge_brief"), facts.Memory, facts.Check, facts.Mode}
	if facts.Unattended {
		sections = append(sections, prompts.Text("unattended"))
	}
	return strings.Join(slices.DeleteFunc(sections, func(s string) bool { return s == "" }), "\n\n")
}
