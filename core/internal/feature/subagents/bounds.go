package subagents

import (
	"sync"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/policy"
)

// Bounds is the policy that holds a subagent to its role and to the rules of its
// session. Those rules are folds over the session's log, so the subagent has
// copies of its own that read that log. They can only refuse, and record nothing.
type Bounds struct {
	Role Role
	// Log is the session's. Observers, Budget, Rules and Pacing all see it.
	Log       *store.Log
	Observers []event.Observer
	// Budget judges requests. Rules, Pacing and Shared judge calls.
	Budget policy.Policy
	Rules  []policy.Policy
	// Pacing also sees the subagent's batches, so that they count as the session's own do.
	Pacing policy.Policy
	// Shared are the session's very own, which have seen its log already.
	Shared []policy.Policy

	observed int64
	// working says that the subagent's log has been replayed. What an earlier run
	// checked says nothing of the files as they are now.
	working bool
}

// Begin is called once the subagent's loop has replayed its log.
func (b *Bounds) Begin() { b.working = true }

func (b *Bounds) catchUp() {
	b.Log.CatchUp(&b.observed, func(r event.Record) {
		for _, o := range b.Observers {
			o.Observe(r)
		}
		for _, p := range append([]policy.Policy{b.Budget, b.Pacing}, b.Rules...) {
			p.Observe(r)
		}
	})
}

// Observe implements [policy.Policy].
func (b *Bounds) Observe(r event.Record) {
	if !b.working {
		return
	}
	b.catchUp()
	switch r := r.(type) {
	case event.Reply:
		b.Pacing.Observe(r)
	case event.CallAdmitted:
		r.CallID = b.Role.Call(r.CallID)
		b.Pacing.Observe(r)
	case event.CallFinished:
		r.CallID = b.Role.Call(r.CallID)
		b.Pacing.Observe(r)
	}
}

// Decide implements [policy.Policy].
func (b *Bounds) Decide(at policy.Point) (v policy.Verdict) {
	b.catchUp()
	switch call, ok := at.(policy.BeforeCall); {
	case !ok:
		v = b.Budget.Decide(at)
	case !b.Role.Has(call.Call.Name):
		v = policy.Verdict{Action: policy.Deny, Status: event.StatusNoTool, Reason: prompts.Text("unknown_tool", call.Call.Name)}
	case b.Role.ReadOnly && !readsOnly(call.Effect):
		v = policy.Verdict{Action: policy.Deny, Reason: prompts.Text("subagent_read_only")}
	default:
		v = policy.Decide(append(append([]policy.Policy{b.Pacing}, b.Rules...), b.Shared...), at)
	}
	v.Records = nil
	return v
}

func readsOnly(e event.Effect) bool {
	return e.Class == event.Inspection && e.Escalate == "" && len(e.Writes) == 0
}

// Share returns policies made safe for a session and its subagents to use at once.
func Share(policies []policy.Policy) (shared []policy.Policy) {
	mu := new(sync.Mutex)
	for _, p := range policies {
		shared = append(shared, locked{mu, p})
	}
	return shared
}

type locked struct {
	mu    *sync.Mutex
	inner policy.Policy
}

func (l locked) Observe(r event.Record) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.inner.Observe(r)
}

func (l locked) Decide(at policy.Point) policy.Verdict {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.inner.Decide(at)
}
