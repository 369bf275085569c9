package verify

import (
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
