//go:build unix

package core_test

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"testing"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/policy"
)

// slowCommand adds /slow, which runs until the latch is opened.
func (b *bench) slowCommand() latch {
	slow := newLatch()
	b.Commands = []core.Command{{Name: "slow", Run: func(string) error {
		close(slow.reached)
		<-slow.open
		return nil
	}}}
	return slow
}

func TestCancelReachesTheWorkThatACommandHasYetToStart(t *testing.T) {
	for _, line := range []string{"!touch made", "/plan look around"} {
		b := newBench(t).attended()
		slow := b.slowCommand()
		s := b.open()
		b.must(s.Submit(core.Typed{Text: "/slow"}))
		<-slow.reached
		b.must(s.Submit(core.Typed{Text: line}))
		b.must(s.Submit(core.Cancel{}))
		close(slow.open)
		b.must(s.Idle(t.Context()))
		if b.read("made") != "(missing)" || len(b.model.Requests()) > 0 {
			t.Errorf("%s ran although it was cancelled", line)
		}
	}
}

func TestStopAndExitDoNotWaitForASlowCommand(t *testing.T) {
	for _, line := range []string{"/stop", "/exit"} {
		b := newBench(t).attended()
		slow, request := b.slowCommand(), make(chan context.Context, 1)
		reply := fine
		reply.Hook = func(ctx context.Context) {
			request <- ctx
			<-ctx.Done()
		}
		b.model.Add(reply)
		s := b.open()
		b.must(s.Submit(core.Prompt{Text: "go"}))
		turn := <-request
		b.must(s.Submit(core.Typed{Text: "/slow"}))
		<-slow.reached
		b.must(s.Submit(core.Typed{Text: line}))
		if turn.Err() == nil {
			t.Errorf("%s left the turn running", line)
		}
		close(slow.open)
	}
}

func TestAMessageBehindASlowCommandWaitsInTheLog(t *testing.T) {
	b := newBench(t, fine).attended()
	slow := b.slowCommand()
	s := b.open()
	b.must(s.Submit(core.Typed{Text: "/slow"}))
	<-slow.reached
	b.must(s.Submit(core.Prompt{Text: "hello"}))
	if queue := s.State().Queue; len(queue) != 1 {
		t.Errorf("the queue is %+v", queue)
	}
	close(slow.open)
	b.must(s.Idle(t.Context()))
	holds(t, b.lastSent(), "hello")
}

func TestARuleThatIsStoppedBetweenTurnsIsReportedAndLeavesCompactWorking(t *testing.T) {
	goOn := policy.Verdict{Action: policy.Continue, Records: []event.Record{event.Notice{Rule: "more", Text: "More."}}}
	for name, p := range map[string]policy.Policy{"ending": at[policy.TurnEnding](goOn), "idle": at[policy.Idle](goOn)} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t).attended().set("history.persistence=none", "agent.checkpointing.enabled=false")
			model := &tireless{}
			b.Model, b.Policies = model, []policy.Policy{p}
			b.say("go")
			holds(t, fmt.Sprint(only[event.Note](recordsSoFar(t, b.session))), "A rule keeps asking for more")
			b.say("/compact")
			if len(only[event.Compacting](recordsSoFar(t, b.session))) != 1 {
				t.Error("/compact did nothing")
			}
		})
	}
}

func TestARuleThatRepeatsADeliveredMessageLetsTheSessionRest(t *testing.T) {
	b := newBench(t, agenttest.Say("Once.")).attended()
	again := event.UserMessage{Text: "go", QueueID: "delivered"}
	b.Policies = []policy.Policy{at[policy.Idle](policy.Verdict{Action: policy.Continue, Records: []event.Record{again}})}
	b.ends(b.say("go"), event.Completed, "Once.")
}

func TestAWorkerKeepsTheMCPToolsOfAReadOnlySandbox(t *testing.T) {
	b := newBench(t).set("sandbox.mode=read-only").attended().withMCP(mcpServer(1))
	b.awaitMCP("ready")
	b.play(cast{"go": {spawn("look", "agent_type", "worker"), fine}, "look": {fine}}).say("go")
	requests := b.model.Requests()
	if parent, child := mcpTools(requests[0]), mcpTools(requests[1]); parent == "" || child != parent {
		t.Errorf("the session has %q, and its subagent %q", parent, child)
	}
}

func TestAProgramsQuestionDoesNotHideWhyThePermissionRulesAsk(t *testing.T) {
	b := newBench(t, shell("touch made"), fine).set(`permissions.ask=["exec_command(touch *)"]`)
	b.Policies = []policy.Policy{at[policy.BeforeCall](policy.Verdict{Action: policy.Ask, Reason: "the audit asks"})}
	var reason string
	b.Approve = func(_ context.Context, r event.ApprovalRequested) event.Decision {
		reason = r.Reason
		return event.AllowOnce
	}
	b.say("go")
	holds(t, reason, "the audit asks", "exec_command(touch *)")
}

// slowDisk is a logger that holds the loop just after it has recorded a turn's end,
// which is where a session waits for the disk.
type slowDisk latch

func (d slowDisk) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte("outcome=")) {
		close(d.reached)
		<-d.open
	}
	return len(line), nil
}

func TestNothingIsRefusedOnceTheLogSaysThatTheTurnHasEnded(t *testing.T) {
	answer := func(b *bench, line string) string {
		b.must(b.session.Submit(core.Typed{Text: line}))
		return awaitRecord[event.Note](b, nil).Text
	}
	for name, act := range map[string]func(*bench){
		"mode":      func(b *bench) { holds(b.T, answer(b, "/mode"), "The mode is plan.") },
		"hand over": func(b *bench) { b.must(b.session.HandOver("")) },
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, fine).attended()
			disk := slowDisk(newLatch())
			b.Logger = slog.New(slog.NewTextHandler(disk, nil))
			b.must(b.open().Submit(core.Prompt{Text: "go"}))
			<-disk.reached
			defer close(disk.open)
			act(b)
		})
	}
}
