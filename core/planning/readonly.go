package planning

import (
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/policy"
)

type readOnly struct {
	policy.Standing
	confined func() bool
}

// ReadOnly returns the rule that plan mode changes nothing, whatever the
// permissions allow. confined says whether a sandbox keeps commands from
// writing to the workspace, which lets any command run.
func ReadOnly(confined func() bool) policy.Policy { return &readOnly{confined: confined} }

func (p *readOnly) Decide(at policy.Point) policy.Verdict {
	call, ok := at.(policy.BeforeCall)
	if !ok || !p.Planning || p.allows(call.Effect) {
		return policy.Verdict{}
	}
	allowed := "plan_allows_reads"
	if p.confined() {
		allowed = "plan_allows_checks"
	}
	return policy.Verdict{Action: policy.Deny, Reason: prompts.Text("plan_refused", prompts.Text(allowed))}
}

func (p *readOnly) allows(e event.Effect) bool {
	switch {
	case e.Escalate != "" || len(e.Writes) > 0:
		return false
	case e.Class == event.Inspection:
		return true
	}
	// What is typed into a running command could reach one that may write.
	return p.confined() && (e.Class == event.Verifier || e.Command != "" && e.Session == "")
}
