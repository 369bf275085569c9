package verify

import (
	"maps"
	"sync"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/policy"
)

// subagentPacing paces a subagent's changes together with those of its session,
// whose log lists them all. It can only refuse a call.
type subagentPacing struct {
	pacing   policy.Policy
	parent   *store.Log
	observed int64
	// prefix starts the ID of the subagent's calls in the parent's log.
	prefix string
}

// Observe does nothing. What an earlier run checked says nothing of the files as they are now.
func (*subagentPacing) Observe(event.Record) {}

// count takes in the subagent's new batches.
func (s *subagentPacing) count(record event.Record) {
	s.parent.CatchUp(&s.observed, s.pacing.Observe)
	switch r := record.(type) {
	case event.Reply:
		s.pacing.Observe(r)
	case event.CallAdmitted:
		r.CallID = s.prefix + r.CallID
		s.pacing.Observe(r)
	case event.CallFinished:
		r.CallID = s.prefix + r.CallID
		s.pacing.Observe(r)
	}
}

func (s *subagentPacing) Decide(at policy.Point) policy.Verdict {
	if _, ok := at.(policy.BeforeCall); !ok {
		return policy.Verdict{}
	}
	s.parent.CatchUp(&s.observed, s.pacing.Observe)
	return s.pacing.Decide(at)
}

// sessionPacing is the pacing of the user's session, as of an entry of its log. Each
// subagent starts from a copy, and so need not read that log from its beginning.
type sessionPacing struct {
	mu       sync.Mutex
	pacing   *pacing
	observed int64
}

func (v *Verifier) pacingOfSubagent(callPrefix string) *subagentPacing {
	s := &v.sessionPacing
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pacing == nil {
		s.pacing = v.newPacing()
	}
	v.Log.CatchUp(&s.observed, s.pacing.Observe)
	own := *s.pacing
	own.attempts = maps.Clone(own.attempts)
	return &subagentPacing{pacing: &own, parent: v.Log, observed: s.observed, prefix: callPrefix}
}
