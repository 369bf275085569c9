package guard

import (
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/policy"
)

// inbox delivers the messages that came during a turn: one that steers before
// the next request, and any other as the next turn. A message waits in the log
// until the log holds its delivery, so a resume delivers it exactly once.
type inbox struct{ state func() event.State }

func (inbox) Observe(event.Record) {}

func (in inbox) Decide(at policy.Point) (v policy.Verdict) {
	switch at.(type) {
	case policy.BeforeRequest:
		for _, queued := range in.state().Queue {
			if queued.Steer {
				v.Records = append(v.Records, queued.Message)
			}
		}
	case policy.Idle:
		if queue := in.state().Queue; len(queue) > 0 && !queue[0].IsCommand() {
			v = policy.Verdict{Action: policy.Continue, Records: []event.Record{queue[0].Message}}
		}
	}
	return v
}
