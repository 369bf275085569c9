package permit

import (
	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/policy"
	"github.com/vtcode-go/vtcode/core/tool"
)

// MayCover reports whether a rule covers any part of a call, as it would in the
// deny list. Where the rule or the command cannot be parsed, it may.
func MayCover(rule string, workspace tool.Workspace, home string, call policy.BeforeCall) bool {
	decide := func(deny ...string) (policy.Verdict, error) {
		p, err := New(Config{Workspace: workspace, Home: home, Rules: config.Permissions{Deny: deny}, Auto: true, Trusted: true})
		if err != nil {
			return policy.Verdict{}, err
		}
		return p.Decide(call), nil
	}
	with, err := decide(rule)
	without, _ := decide()
	return err != nil || with.Action != without.Action || with.Reason != without.Reason
}
