package guard

import (
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/policy"
)

// fuse stops a model that keeps making calls which are refused or invalid. A
// batch's refusals count once.
type fuse struct {
	*scope
	streak, total int
	counted       bool
}

func (f *fuse) Observe(r event.Record) {
	switch r := r.(type) {
	case event.Reply:
		f.counted = false
	case event.FilesChanged:
		f.total = 0
	case event.CallFinished:
		switch c := f.batch.find(r.CallID); {
		case c == nil || r.Result.Status == event.StatusCancelled:
		case c.admitted:
			f.streak = 0
			if c.effect.Class == event.Verifier && !r.Result.Failed() {
				f.total = 0
			}
		case !f.counted:
			f.streak, f.total, f.counted = f.streak+1, f.total+1, true
		}
	}
}

func (f *fuse) read(at policy.Point) policy.Verdict {
	limit, factor := f.settings.Tools.MaxConsecutiveBlockedToolCallsPerTurn, 2
	if f.Planning {
		factor = 4
	}
	switch at := at.(type) {
	case policy.TurnEnding:
		if at.End.Outcome == event.Blocked {
			return policy.Verdict{Records: []event.Record{event.Refusals{Streak: f.streak, Total: f.total, StreakCap: limit, TotalCap: factor * limit}}}
		}
	case policy.BeforeRequest:
		const key = "tools.max_consecutive_blocked_tool_calls_per_turn"
		if limit > 0 && f.streak > limit {
			return tripped("more than %d calls in a row were refused or invalid (%s)", limit, key)
		}
		if limit > 0 && f.total > factor*limit {
			return tripped("more than %d calls were refused or invalid with no progress between them (%d times %s)", factor*limit, factor, key)
		}
	}
	return policy.Verdict{}
}
