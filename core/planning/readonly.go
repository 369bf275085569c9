package planning

import (
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/policy"
)

// JudgeCall is the rule that plan mode changes nothing, whatever the permissions
// allow. confined says whether a sandbox keeps commands from writing to the
// workspace, which lets any command run.
func JudgeCall(effect event.Effect, confined bool) policy.Verdict {
	if allows(effect, confined) {
		return policy.Verdict{}
	}
	allowed := "plan_allows_reads"
	if confined {
		allowed = "plan_allows_checks"
	}
	return policy.Verdict{Action: policy.Deny, Reason: prompts.Text("plan_refused", prompts.Text(allowed))}
}

func allows(e event.Effect, confined bool) bool {
	switch {
	case e.Escalate != "" || len(e.Writes) > 0:
		return false
	case e.Class == event.Inspection:
		return true
	}
	// What is typed into a running command could reach one that may write.
	return confined && (e.Class == event.Verifier || e.Command != "" && e.Session == "")
}
