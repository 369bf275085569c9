package guard

import (
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/policy"
)

// Inbox delivers the messages that came during a turn: one that steers before
// the next request, and any other as the next episode. A message waits in the
// log until the log holds its delivery, so a resume delivers it exactly once.
// An Inbox is safe to copy.
type Inbox struct{ waiting []event.MessageQueued }

// Observe implements [policy.Policy].
func (in *Inbox) Observe(r event.Record) {
	switch r := r.(type) {
	case event.MessageQueued:
		in.waiting = append(in.waiting, r)
	case event.UserMessage:
		in.remove(r.QueueID)
	case event.MessageWithdrawn:
		in.remove(r.QueueID)
	}
}

func (in *Inbox) remove(id string) {
	in.waiting = slices.DeleteFunc(slices.Clone(in.waiting), func(q event.MessageQueued) bool { return q.Message.QueueID == id })
}

// Waiting returns the messages that wait, oldest first.
func (in *Inbox) Waiting() []event.MessageQueued { return in.waiting }

// Decide implements [policy.Policy].
func (in *Inbox) Decide(at policy.Point) (v policy.Verdict) {
	switch at.(type) {
	case policy.BeforeRequest:
		for _, q := range in.waiting {
			if q.Steer {
				v.Records = append(v.Records, q.Message)
			}
		}
	case policy.Idle:
		if len(in.waiting) > 0 {
			v = policy.Verdict{Action: policy.Continue, Records: []event.Record{in.waiting[0].Message}}
		}
	}
	return v
}
