// Package policy is the seam through which rules steer the loop.
//
// A policy does no I/O. It learns everything from the records that it
// observes, so its state survives a resume, and it is tested with a list of
// records.
package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
)

// A Policy is one rule. Its methods are called from one goroutine.
type Policy interface {
	event.Observer

	// Decide gives the rule's verdict at a point, and changes no state: a
	// verdict that loses to another must leave no trace. A policy learns that
	// its verdict was followed by observing the verdict's Records.
	Decide(Point) Verdict
}

// A Point is a moment at which the loop consults the policies.
type Point interface{ point() }

type (
	// BeforeRequest precedes every request, and so follows every batch.
	BeforeRequest struct{}

	// BeforeCall precedes each call whose arguments are valid.
	BeforeCall struct {
		Call   event.Call
		Effect event.Effect
	}

	// TextReply follows a reply that has no calls. Unless a policy steps in,
	// the turn completes.
	TextReply struct{ Reply event.Reply }

	// RequestFailed follows a request that the runtime gave up on. Unless a
	// policy steps in, the turn fails.
	RequestFailed struct{ Err error }

	// TurnEnding precedes the record End. [Continue] starts another turn.
	TurnEnding struct{ End event.TurnEnded }

	// Idle is when no turn runs or is about to. [Continue] starts one, which opens
	// with the verdict's records.
	Idle struct{}

	// BetweenTurns follows a request to compact that came while no turn ran.
	BetweenTurns struct{}
)

func (BeforeRequest) point() {}
func (BeforeCall) point()    {}
func (TextReply) point()     {}
func (RequestFailed) point() {}
func (TurnEnding) point()    {}
func (Idle) point()          {}
func (BetweenTurns) point()  {}

// Action is what a verdict asks for. Each outranks those before it.
type Action int

// The actions.
const (
	Pass     Action = iota // no objection
	Block                  // end the turn as blocked, unless another rule carries it on
	Continue               // make another request, or at the turn's end another turn
	Ask                    // let the user decide on the call, or answer Question
	Deny                   // refuse the call
	Run                    // make Call, and then decide again
	WrapUp                 // run no call and prompt no more: the turn's next text is its last
	Compact                // make Compaction, and then decide again before a request
	Halt                   // end the turn as blocked, or at the turn's end start no other
)

// Verdict is a policy's answer at a point. The zero Verdict passes.
type Verdict struct {
	Action Action
	// Reason explains a refused call to the model, and anything else to the user.
	Reason string
	// Records are appended to the log. A notice among them reaches the model
	// after the results of the current batch.
	Records []event.Record
	// Status is that of a refused call, if not [event.StatusRejected].
	Status event.Status
	// Grants, with Ask, are the rules that answering "always" would save.
	Grants []string
	// Question, with Ask at any point but a call, is put to the user, and the
	// policies then decide again. The loop gives it an ID.
	Question event.QuestionAsked
	// Call, with Run, goes down the same pipeline as the model's.
	Call event.Call
	// Compaction, with Compact, is recorded as the compaction starts.
	Compaction event.Compacting
	// Final, with a verdict that ends the turn, is what the model said that
	// should stand as the final response. A blocked turn with none has Reason.
	Final string
	// Limit, with Block or Halt, names what only the user can get past.
	Limit event.Limit
	// Err, with Halt, fails the turn.
	Err error
}

// Notify returns a verdict that passes, with a notice to the model.
func Notify(rule, text string) Verdict {
	return Verdict{Records: []event.Record{event.Notice{Rule: rule, Text: text}}}
}

// Decide returns the highest-ranking verdict of the policies, the earliest
// among equals. It carries the records of each verdict that is thereby
// followed, lowest rank first: those of its own rank, and those that pass
// unless the winner turns the loop aside. An [Ask] has the reason of each policy
// that asks, since one answer settles them all.
//
// A verdict that the loop could not follow becomes a [Halt] with an error.
func Decide(policies []Policy, at Point) Verdict {
	var verdicts []Verdict
	var winner Verdict
	for _, p := range policies {
		v := p.Decide(at)
		if err := v.check(at); err != nil {
			return Verdict{Action: Halt, Err: fmt.Errorf("the policy %s is at fault: %w", nameOf(p), err)}
		}
		if v.Action > winner.Action {
			winner = v
		} else if v.Action == Ask && winner.Action == Ask && v.Reason != "" {
			winner.Reason = strings.TrimPrefix(winner.Reason+"; "+v.Reason, "; ")
		}
		if len(v.Records) > 0 {
			verdicts = append(verdicts, v)
		}
	}
	slices.SortStableFunc(verdicts, func(a, b Verdict) int { return cmp.Compare(a.Action, b.Action) })
	_, ending := at.(TurnEnding)
	winner.Records = nil
	for _, v := range verdicts {
		if v.Action == winner.Action || v.Action == Pass && (ending || winner.Action <= Continue) {
			winner.Records = append(winner.Records, v.Records...)
		}
	}
	return winner
}

// Whole returns the text of the reply at a [TextReply] that could complete a
// turn: one that is not empty, cut off or refused.
func Whole(at Point) (text string, ok bool) {
	t, ok := at.(TextReply)
	return t.Reply.Text(), ok && t.Reply.Stop == event.StopEnd && !t.Reply.Empty()
}
