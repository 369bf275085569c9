package guard

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/policy"
)

// A step is a batch of one call, which a zero effect has refused.
type step struct {
	effect event.Effect
	output string
	took   time.Duration
}

var (
	reading = event.Effect{Class: event.Inspection, Reads: []string{"a"}}
	waiting = event.Effect{Class: event.Inspection, Session: "1"}
)

func fresh(n int) step { return step{effect: reading, output: fmt.Sprint(n)} }

// play runs a turn for up to most steps, and returns how many ran and why no more.
func play(p policy.Policy, most int, next func(n int) step) (ran int, reason string) {
	for ; ran < most; ran++ {
		if v := p.Decide(policy.BeforeRequest{}); v.Action != policy.Pass {
			return ran, v.Reason
		}
		s, call := next(ran), event.Call{ID: "c", Args: fmt.Sprint(ran)}
		p.Observe(event.Reply{Parts: []event.Part{{Kind: event.PartCall, Call: call}}})
		if v := p.Decide(policy.BeforeCall{Call: call, Effect: s.effect}); v.Action != policy.Pass {
			return ran, v.Reason
		}
		result := event.Result{Status: event.StatusRejected}
		if s.effect.Class != "" {
			p.Observe(event.CallAdmitted{CallID: "c", Effect: s.effect})
			result = event.Result{Status: event.StatusSuccess, Output: s.output}
		}
		p.Observe(event.CallFinished{CallID: "c", Result: result, Duration: s.took})
	}
	return ran, ""
}

func TestEachModeHasItsOwnLimits(t *testing.T) {
	planning, approved := event.AgentChanged{Agent: event.AgentPlan}, event.PlanResolved{Decision: event.PlanExecute}
	alternate := func(odd step) func(int) step {
		return func(n int) step { return []step{fresh(n), odd}[n%2] }
	}
	for name, c := range map[string]struct {
		opening event.Record
		loops   int
		next    func(int) step
		ran     int
		reason  string
	}{
		"planning gets 40 loops at least": {planning, 5, fresh, 40, "40 batches"},
		"and 240 at most":                 {planning, 1000, fresh, 240, "240 batches"},
		"also with the limit off":         {planning, 0, fresh, 240, "240 batches"},
		"an approved plan adds 50":        {approved, 40, fresh, 90, "90 batches"},
		"so does the user":                {event.QuestionAnswered{Rule: loopsRule, Answers: map[string]event.Choice{loopsRule: {Selected: extendLabel}}}, 40, fresh, 90, "90 batches"},
		"within the hard cap":             {approved, 20, fresh, 60, "hard cap"},
		"and unlimited stays so":          {approved, 0, fresh, 300, ""},
		"planning with nothing new":       {planning, 0, func(int) step { return step{effect: reading} }, 6, "6 batches in a row"},
		"or with too little":              {planning, 0, alternate(step{effect: reading}), 20, "10 batches showed"},
		"planning is refused more often":  {planning, 0, alternate(step{}), 66, "more than 32 calls"},
		"planning has ten minutes":        {planning, 0, alternate(step{reading, "x", 5 * time.Minute}), 4, "600 seconds"},
		"of which waits take none":        {planning, 0, alternate(step{waiting, "", time.Hour}), 240, "240 batches"},
	} {
		s := config.Defaults()
		s.Tools.MaxToolLoops = c.loops
		p := Limits(&s, true)
		p.Observe(event.TurnStarted{})
		p.Observe(c.opening)
		if ran, reason := play(p, 300, c.next); ran != c.ran || !strings.Contains(reason, c.reason) {
			t.Errorf("%s: %d steps ran, and then %q", name, ran, reason)
		}
	}
}

func TestEvidenceStaysBoundedAndStillKnowsARepeat(t *testing.T) {
	var e Evidence
	result := event.Result{Status: event.StatusSuccess}
	for n := range 2 * maxEvidence {
		result.Output = fmt.Sprint(n)
		e.Add(result)
	}
	if e.Add(result) || len(e.lines) > maxEvidence+1 {
		t.Errorf("it holds %d lines", len(e.lines))
	}
}

func BenchmarkAStep(b *testing.B) {
	p := Limits(&config.Settings{}, true)
	p.Observe(event.TurnStarted{})
	play(p, b.N, fresh)
}
