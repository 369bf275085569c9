package guard

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/policy"
	"github.com/vtcode-go/vtcode/core/runloop"
)

// workspaceExists returns the rule that a turn stops once its folder is gone, where
// an edit would make a new one and the model might call that done. It looks at
// the disk, so it cannot be a policy.
func workspaceExists(dir string) runloop.Check {
	return func(_ context.Context, at policy.Point, v policy.Verdict) policy.Verdict {
		switch at.(type) {
		case policy.BeforeRequest, policy.BeforeCall, policy.TextReply:
			if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
				return policy.Verdict{Action: policy.Halt, Limit: event.LimitUser, Reason: fmt.Sprintf(
					"The workspace %s no longer exists. Put it back, and type \"continue\".", dir)}
			}
		}
		return v
	}
}
