package core_test

import (
	"context"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/llm"
)

// rivals is a model whose first attempt never answers, and whose others run a command.
type rivals struct {
	parrot
	command string
	cost    float64
	begun   atomic.Int32
}

func (m *rivals) Stream(ctx context.Context, req llm.Request, _ func(event.Delta)) (event.Reply, error) {
	part := event.Part{Kind: event.PartText, Text: "Fixed."}
	if len(req.Messages) == 1 {
		if m.begun.Add(1) == 1 && m.cost == 0 {
			<-ctx.Done()
			return event.Reply{}, ctx.Err()
		}
		part = event.Part{Kind: event.PartCall, Call: event.Call{Name: "exec_command", Args: `{"cmd": "` + m.command + `"}`}}
	}
	return event.Reply{Stop: event.StopEnd, Parts: []event.Part{part}, Cost: m.cost}, nil
}

func attemptsBench(t *testing.T, model *rivals) *bench {
	b := newBench(t).attended().set("default_primary_agent=auto", "agent.harness.verification.default_verifier_override=grep -q 42 value.cfg")
	b.Model = model
	b.write("value.cfg", "41\n")
	return b
}

func TestTheFirstAttemptToPassStopsTheRest(t *testing.T) {
	b := attemptsBench(t, &rivals{command: "echo 42 >value.cfg"})
	if end := b.say("/attempts 2 fix"); end.Final != "Fixed." || b.read("value.cfg") != "42\n" {
		t.Errorf("%+v, with the value %q", end, b.read("value.cfg"))
	}
	if left, _ := filepath.Glob(filepath.Join(b.home, ".local/share/vtcode/attempts/*/copy-*")); left != nil {
		t.Errorf("left behind: %v", left)
	}
	if end, _ := b.close(); end.Receipt.Verification != event.VerificationPassed {
		t.Errorf("%+v", end.Receipt)
	}
}

func TestAnAttemptNeverOverwritesWhatTheUserChangedMeanwhile(t *testing.T) {
	b := attemptsBench(t, &rivals{command: "echo 42 >value.cfg"})
	b.must(os.Chtimes(filepath.Join(b.Workspace, "value.cfg"), time.Time{}, time.Now().Add(time.Hour)))
	holds(t, b.say("/attempts 2 fix").Reason, "value.cfg has changed since the attempts began", "/attempts/")
	if got := b.read("value.cfg"); got != "41\n" {
		t.Errorf("the value is %q", got)
	}
}

func TestAttemptsShareOneBudget(t *testing.T) {
	b := attemptsBench(t, &rivals{command: "echo 43 >value.cfg", cost: 1}).set("agent.harness.max_budget_usd=2")
	end := b.say("/attempts 2 fix")
	if cost := b.session.State().Cost; end.Limit != event.LimitCost || cost < 2 || cost > 3 || b.read("value.cfg") != "41\n" {
		t.Errorf("%+v, at a cost of %v", end, cost)
	}
}
