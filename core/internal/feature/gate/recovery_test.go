package gate_test

import (
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/policy"
)

// ownRun takes a turn as far as vtcode's own run of the verifier, which has the
// given result, and returns what the gate does next.
func (s *story) ownRun(result event.Result) policy.Verdict {
	done := policy.TextReply{Reply: event.Reply{Stop: event.StopEnd, Parts: []event.Part{{Kind: event.PartText, Text: "Done."}}}}
	s.decide(done)
	id := s.decide(done).Call.ID
	if result.Process != nil {
		s.see(event.CallAdmitted{CallID: id, Effect: command("go test ./...")})
	}
	return s.see(event.CallFinished{CallID: id, Result: result}).decide(done)
}

func (s *story) blocked() policy.Action {
	return s.decide(policy.TurnEnding{End: event.TurnEnded{Outcome: event.Blocked}}).Action
}

func TestARefusedRunBlocksTheTurn(t *testing.T) {
	if v := begin(t, true).edits(1).ownRun(event.Result{}); v.Action != policy.Halt || !strings.Contains(v.Reason, "not allowed") {
		t.Errorf("got %+v", v)
	}
}

func TestAVerifierThatFindsNoTestsIsNone(t *testing.T) {
	s, result := begin(t, true).edits(1), exit(1)
	result.Output = "No tests found, exiting with code 1"
	if v := s.ownRun(result); v.Action != policy.Pass || s.receipt().Verification != event.NoVerifier {
		t.Errorf("got %+v and %s", v, s.receipt())
	}
}

func TestTheHandoffHasTheEndOfTheOutputUntilAPass(t *testing.T) {
	s, result := begin(t, true, func(v *config.Verification) { v.MaxConsecutiveFailures = 1 }).edits(1), exit(1)
	result.Output = "start" + strings.Repeat("é", 2000)
	s.ownRun(result)
	if v := s.expect("Done.", 0, "", policy.Halt); !strings.HasSuffix(v.Reason, "\n"+strings.Repeat("é", 2000)) {
		t.Errorf("got %.200s", v.Reason)
	}
	s.run("go test ./...", 0).see(event.TurnStarted{Auto: true}).edits(1)
	s.expect("Done.", 0, "check_your_work exec_command verifier_report", policy.Pass)
}

func TestACompletedStepEarnsMoreTurns(t *testing.T) {
	s := begin(t, true).edits(6)
	for _, want := range []policy.Action{policy.Continue, policy.Continue, policy.Halt} {
		if got := s.blocked(); got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
	if s.see(event.TrackerUpdated{Steps: []event.Step{{Status: event.StepCompleted}}}).blocked() != policy.Continue {
		t.Error("no turn was started")
	}
}

func TestAFailureFromBeforeIsPutToTheModelOnce(t *testing.T) {
	s := begin(t, true).run("go test ./...", 1).edits(1).run("go test ./...", 1)
	if s.expect("Done.", 1, "failed_before", policy.Halt); !s.receipt().FailedBefore {
		t.Errorf("got %s", s.receipt())
	}
}

func TestPlanningIsNotHeldBack(t *testing.T) {
	begin(t, true).edits(6).see(event.AgentChanged{Agent: event.AgentPlan}).expect("A plan.", 1, "", policy.Pass)
}
