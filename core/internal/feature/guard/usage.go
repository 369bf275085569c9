package guard

import (
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/policy"
)

// planningSeconds is the tool time of a planning turn, unless one is set.
const planningSeconds = 600

// usage bounds how many calls a turn runs, and for how long. Waits are free.
type usage struct {
	*scope
	calls int
	// Calls that overlap count once: a group takes as long as its slowest.
	running       map[string]bool
	spent, latest time.Duration
}

func (u *usage) Observe(r event.Record) {
	switch r := r.(type) {
	case event.CallAdmitted:
		if waits(r.Effect) {
			return
		}
		if len(u.running) == 0 {
			u.running, u.spent, u.latest = map[string]bool{}, u.spent+u.latest, 0
		}
		u.running[r.CallID] = true
		u.calls++
	case event.CallFinished:
		if u.running[r.CallID] {
			delete(u.running, r.CallID)
			u.latest = max(u.latest, r.Duration)
		}
	}
}

func (u *usage) read(at policy.Point) policy.Verdict {
	call, ok := at.(policy.BeforeCall)
	if !ok || waits(call.Effect) {
		return policy.Verdict{}
	}
	harness := u.settings.Agent.Harness
	if limit := harness.MaxToolCallsPerTurn; limit > 0 && u.calls >= limit {
		return tripped("it reached its limit of %d tool calls (agent.harness.max_tool_calls_per_turn)", limit)
	}
	seconds := harness.MaxToolWallClockSecs
	if seconds == 0 && u.Planning {
		seconds = planningSeconds
	}
	if seconds > 0 && u.spent+u.latest >= time.Duration(seconds)*time.Second {
		return tripped("it reached its limit of %d seconds of tool time (agent.harness.max_tool_wall_clock_secs)", seconds)
	}
	return policy.Verdict{}
}
