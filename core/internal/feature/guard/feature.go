package guard

import (
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/policy"
)

// Feature keeps each turn in bounds, and delivers the messages that were queued.
func Feature(h *feature.Host) (feature.Feature, error) {
	settings := h.Settings()
	policies := []policy.Policy{
		costBudget{settings: settings, state: h.Root().State},
		UsableReply(),
		&Interruption{},
		inbox{state: h.State},
	}
	if !h.Attended() {
		policies = append(policies, TurnBudget(settings))
	}
	policies = append(policies, Limits(settings, !h.Attended()))
	if h.Attended() {
		policies = append(policies, FoldedOutput(settings))
	}
	return feature.Feature{Policies: policies, Check: workspaceExists(h.Env().Sources.Workspace)}, nil
}
