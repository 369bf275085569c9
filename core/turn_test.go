//go:build unix

package core_test

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/llm"
)

// statuses spells how each call of a log ended.
func statuses(log []event.Record) string {
	var all []string
	for _, c := range only[event.CallFinished](log) {
		all = append(all, string(c.Result.Status))
	}
	return strings.Join(all, " ")
}

func TestCancellingAtAnApprovalAnswersItAndRunsNothing(t *testing.T) {
	b := newBench(t, agenttest.Join(shell("touch a"), shell("touch b"))).attended().set("permissions.ask=exec_command")
	b.respond(func(r event.Record) core.Input {
		if _, ok := r.(event.ApprovalRequested); ok {
			return core.Cancel{}
		}
		return nil
	})
	turn := b.say("go")
	late := b.session.Submit(core.Answer{CallID: "call_1", Decision: event.AllowOnce})
	_, log := b.close()
	answers := only[event.ApprovalResolved](log)
	if turn.Outcome != event.Cancelled || late == nil || len(answers) != 1 || answers[0].Decision != event.Unanswered || statuses(log) != "cancelled cancelled" {
		t.Errorf("got %+v, %+v and %s; a late answer got %v", turn, answers, statuses(log), late)
	}
}

func TestCancellingEndsTheWaitBeforeARetry(t *testing.T) {
	busy := agenttest.Status(429, "busy")
	busy.Header = map[string][]string{"Retry-After": {"59"}}
	b := newBench(t, busy)
	b.must(b.open().Submit(core.Prompt{Text: "go"}))
	awaitRecord[event.AttemptFailed](b, nil)
	b.must(b.session.Submit(core.Cancel{}))
	if end, _ := b.close(); end.Subtype != event.SubtypeCancelled {
		t.Errorf("got %+v", end)
	}
}

func TestATurnStopsOnceItsWorkspaceIsGone(t *testing.T) {
	b := newBench(t)
	b.model.Add(after(func() { b.must(os.Remove(b.Workspace)) }, writeFile("a", "x")))
	if turn := b.say("go"); turn.Outcome != event.Blocked || b.read("a") != "(missing)" {
		t.Errorf("got %+v", turn)
	}
}

func TestASpentBudgetPaysForNoSummary(t *testing.T) {
	b := jarBench(t, 128_000).set("agent.harness.max_budget_usd=4")
	b.model.About.Price = llm.Price{Input: 10_000} // a dollar a request
	b.chat(1, 4)
	b.say("/compact")
	if _, log := b.close(); !noted(log, "max_budget_usd") {
		t.Errorf("the notes are %v", only[event.Note](log))
	}
}

func TestOutputThatSaysTooLongIsOnlyOutput(t *testing.T) {
	b := newBench(t)
	b.resultOf(shell("echo prompt is too long: 9 tokens; false"))
	_, log := b.close()
	budgets := only[event.TokenBudget](log)
	if len(only[event.Compacting](log)) > 0 || len(budgets) != 2 {
		t.Fatalf("got %+v", log)
	}
	if last := budgets[1]; last.SystemPrompt == 0 || last.ToolSchemas == 0 || last.MessageHistory <= budgets[0].MessageHistory || last.OnWireTools != len(b.model.Requests()[1].Tools) {
		t.Errorf("the requests were measured as %+v", budgets)
	}
}

func TestCommandsFollowTheSettingsForOutputAndWaits(t *testing.T) {
	b := newBench(t).set("context.dynamic.tool_output_threshold=1024", "timeouts.long_running_command_ceiling_seconds=1")
	holds(t, b.resultOf(shell("sleep 600")), "still running")
	b.close()
	holds(t, b.set("timeouts.long_running_command_ceiling_seconds=600").resultOf(shell("touch a.md; seq 500")), "spool_path")
}

func TestWaitingForASubagentTripsNoLimit(t *testing.T) {
	b, l := newBench(t).set("agent.harness.max_tool_calls_per_turn=1"), newLatch()
	glance := call("agent", "action", "wait", "id", "agent_1", "timeout_ms", "0")
	b.play(cast{
		"go": slices.Concat(
			[]agenttest.Reply{spawn("work", "background", "true")}, slices.Repeat([]agenttest.Reply{glance}, 6),
			[]agenttest.Reply{after(func() { close(l.open) }, call("agent", "action", "wait", "id", "agent_1")), b.told(fine, "Found it.")},
		),
		"work": {l.hold(agenttest.Say("Found it."))},
	}).say("go")
	if end, log := b.close(); end.Subtype != event.SubtypeSuccess || len(only[event.Notice](log)) > 0 {
		t.Errorf("got %+v after %+v", end, only[event.Notice](log))
	}
}

func TestASubagentThatFailedSaysWhyAndCanBeResumed(t *testing.T) {
	b := newBench(t)
	resume := call("agent", "action", "resume", "id", "agent_1")
	b.play(cast{
		"go": {
			agenttest.Join(call("agent", "action", "spawn"), call("agent", "action", "wait"), call("agent", "action", "close"), call("agent", "action", "dance")),
			b.told(spawn("work"), `"message"`, `"ids"`, `"id"`, `"action"`),
			b.told(resume, "status: failed", "out of order"), b.told(resume, "completed\nFound it."), b.told(fine, "completed\nFound it."),
		},
		"work": {agenttest.Status(400, "out of order"), agenttest.Say("Found it.")},
	}).say("go")
	if _, log := b.close(); statuses(log) != "error error error error error success success" {
		t.Error(statuses(log))
	}
}

// tapped is a model whose requests are seen as the loop makes them.
type tapped struct {
	llm.Model
	requests *[]llm.Request
}

func (m tapped) Stream(ctx context.Context, req llm.Request, emit func(event.Delta)) (event.Reply, error) {
	*m.requests = append(*m.requests, req)
	return m.Model.Stream(ctx, req, emit)
}

func TestEveryRequestLeavesThreeQuartersOfTheWindowToItsInput(t *testing.T) {
	var sent []llm.Request
	b := jarBench(t, 40_000)
	b.model.About.MaxOutput, b.Model = 32_000, tapped{b.model, &sent}
	b.chat(1, 4)
	b.model.Add(agenttest.Say("The notes."))
	b.say("/compact")
	b.close()
	if turn, summary := sent[0], sent[4]; turn.MaxOutput != 10_000 || turn.CacheKey != b.Resume || summary.MaxOutput != 10_000 || !summary.NoTools {
		t.Errorf("a turn asked for %d tokens under the key %q, and a summary for %d with tools off: %v", turn.MaxOutput, turn.CacheKey, summary.MaxOutput, summary.NoTools)
	}
}

func TestAnEffortThatTheNewModelLacksIsDroppedUnlessItWasChosen(t *testing.T) {
	server := agenttest.NewServer(fine)
	b := newBench(t).set("agent.reasoning_effort=high").over("openai", 100_000, server)
	if b.try("/model gpt-4.1 high") == nil {
		t.Error("the effort was taken")
	}
	b.say("/model gpt-4.1")
	b.say("go")
	holds(t, string(server.Requests()[0].Body), `"gpt-4.1"`, `!"high"`)
}

func TestOnlyTheAutoAgentScreensOutput(t *testing.T) {
	b := newBench(t).set("permissions.auto.probe_model=absent")
	b.resultOf(counting(1))
	if _, log := b.close(); noted(log, "injection") {
		t.Errorf("the notes are %v", only[event.Note](log))
	}
}

func TestAFailedTurnLeavesNoHandoff(t *testing.T) {
	b := newBench(t, agenttest.Status(400, "no"))
	b.say("go")
	if _, log := b.close(); len(only[event.HandoffWritten](log)) > 0 {
		t.Error("it left one")
	}
}

func TestASubagentWaitsForItsOwn(t *testing.T) {
	b := newBench(t).set("subagents.max_depth=2")
	b.play(cast{
		"go": {spawn("work"), fine}, "work": {spawn("deeper", "background", "true"), b.told(fine, "Found it.")}, "deeper": {agenttest.Say("Found it.")},
	}).say("go")
}

func TestAReadOnlySessionIsOfferedNoWayToEdit(t *testing.T) {
	b := newBench(t, agenttest.Status(400, "enough")).set("default_primary_agent=plan")
	b.say("go")
	holds(t, strings.Join(b.model.Requests()[0].Tools, " "), "read_file", "!edit_file", "!write_file", "!request_user_input")
}

func TestAnyToolsOutputFollowsASmallWindow(t *testing.T) {
	if sent := jarBench(t, 16_000).set("agent.harness.auto_compaction_enabled=false").resultOf(openJar(1, 30_000)); len(sent) > 17_000 {
		t.Errorf("sent %d bytes", len(sent))
	}
}

func TestAProposalThatWasCutOffIsNotRemembered(t *testing.T) {
	b := newBench(t, agenttest.Reply{Text: `{"add": ["Fact."]}`, Stop: event.StopLength}).attended()
	b.picks(saveIt)
	if b.say("remember that x"); b.remembered() != "" {
		t.Errorf("the file has %q", b.remembered())
	}
}
