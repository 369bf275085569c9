package runloop

import (
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/policy"
)

// The most times that the policies may keep the loop going.
const (
	// maxPromptsInARow holds while the model makes no call.
	maxPromptsInARow = 25
	// maxPrompts holds between two messages of the user's.
	maxPrompts = 300
)

const runawayReason = `A rule keeps asking for more, so the work was stopped. Type "continue" to go on.`

// A runawayGuard makes a turn end, and the turns that follow it, whatever the
// policies say. Each of vtcode's own rules gives up long before.
type runawayGuard struct {
	inARow, total int
	// policyOpens says that a policy asked for the next turn, not the user.
	policyOpens bool
}

// Observe implements [event.Observer].
func (g *runawayGuard) Observe(record event.Record) {
	if reply, ok := record.(event.Reply); ok && len(reply.Calls()) > 0 {
		g.inARow = 0
	}
	if _, ok := record.(event.MessageQueued); ok { // the user is there, and has spoken
		g.inARow, g.total = 0, 0
	}
}

// begin is called as a run of turns starts, or a compaction between turns.
func (g *runawayGuard) begin() {
	if g.policyOpens {
		g.policyOpens = false
		return
	}
	*g = runawayGuard{}
}

func (g *runawayGuard) spent() bool { return g.inARow >= maxPromptsInARow || g.total >= maxPrompts }

// bound counts a verdict that keeps the loop going, and halts it if there were too many.
func (g *runawayGuard) bound(at policy.Point, v policy.Verdict) policy.Verdict {
	_, atCall := at.(policy.BeforeCall)
	_, atRequest := at.(policy.BeforeRequest)
	prompts := v.Action == policy.Continue && !atRequest
	decidesAgain := !atCall && (v.Action == policy.Run || v.Action == policy.Ask || v.Action == policy.Compact)
	if !prompts && !decidesAgain {
		return v
	}
	if g.spent() {
		halt := policy.Verdict{Action: policy.Halt, Limit: event.LimitUser, Reason: runawayReason}
		if ending, ok := at.(policy.TurnEnding); ok {
			halt.Records = v.Records    // the turn's receipt is among them
			if ending.End.Limit == "" { // otherwise the turn's end says why none follows
				halt.Records = append(halt.Records, event.Note{Text: runawayReason, Warning: true})
			}
		}
		return halt
	}
	g.inARow++
	if prompts {
		g.total++
	}
	return v
}

// allowsTurn counts a turn that a policy would open with these records, and reports
// whether it may. One that delivers a queued message is the user's own.
func (g *runawayGuard) allowsTurn(opening []event.Record) bool {
	queued := func(r event.Record) bool {
		message, ok := r.(event.UserMessage)
		return ok && message.QueueID != ""
	}
	if len(opening) == 0 || slices.ContainsFunc(opening, queued) {
		return true
	}
	if g.spent() {
		return false
	}
	g.inARow++
	g.total++
	g.policyOpens = true
	return true
}
