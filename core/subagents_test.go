//go:build unix

package core_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/policy"
	"github.com/vtcode-go/vtcode/core/unstable"
)

// A cast has a script for each agent, under the first line of a message to it.
type cast map[string][]agenttest.Reply

// play answers each request from the script of its newest message that has one.
func (b *bench) play(c cast) *bench {
	b.model.Add(c.reply(b))
	return b
}

func (c cast) reply(b *bench) agenttest.Reply {
	var mu sync.Mutex
	b.Cleanup(func() {
		for part, left := range c {
			if len(left) > 0 {
				b.Errorf("%q has %d replies left", part, len(left))
			}
		}
	})
	return agenttest.Reply{Forever: true, Compute: func(r agenttest.Request) agenttest.Reply {
		mu.Lock()
		defer mu.Unlock()
		part := c.partOf(r)
		if len(c[part]) == 0 {
			b.Errorf("%q has no reply to %q", part, r.LastUserText())
			return agenttest.Status(400, "no reply")
		}
		reply := c[part][0]
		c[part] = c[part][1:]
		return reply
	}}
}

func (c cast) partOf(r agenttest.Request) string {
	for _, m := range slices.Backward(r.Messages) {
		for _, line := range slices.Backward(strings.Split(m.Text, "\n")) {
			if _, ok := c[line]; ok {
				return line
			}
		}
	}
	return ""
}

// told returns reply, after checking the message that it answers as holds does.
func (b *bench) told(reply agenttest.Reply, pieces ...string) agenttest.Reply {
	return agenttest.Reply{Compute: func(r agenttest.Request) agenttest.Reply {
		holds(b.T, r.LastUserText(), pieces...)
		return reply
	}}
}

func spawn(message string, more ...string) agenttest.Reply {
	return call("agent", append([]string{"action", "spawn", "message", message}, more...)...)
}

func TestAChildsWorkCountsForItsParent(t *testing.T) {
	b := newBench(t)
	b.makeProject("true")
	b.play(cast{
		"go": {
			spawn("edit", "agent_type", "worker"), b.told(fine, "id: agent_1\nstatus: completed\nWrote it."),
		},
		"edit": {writeFile("a.c", "x"), shell("touch b.c"), shell("make test"), agenttest.Say("Wrote it.")},
	}).say("go")
	b.rewind(unstable.Rewind{Turn: 1, Files: true})
	b.holds("a.c", "(missing)", "b.c", "(missing)")
	end, log := b.close()
	if got := only[event.Receipt](log)[0].String(); got != "Changed a.c, b.c · make test passed (Makefile)" || end.Usage.Input != 600 || len(only[event.Spent](log)) != 4 {
		t.Errorf("%s, %+v", got, end.Usage)
	}
	holds(t, textOf(filepath.Join(b.stateOf("sessions", b.Resume), "agents", "agent_1", "events.jsonl")), "Wrote it.")
}

func TestReadOnlyChildrenChangeNothing(t *testing.T) {
	for name, tc := range map[string]struct{ agent, kind string }{
		"explorer": {"build", "explorer"}, "plan type": {"build", "plan"}, "worker in plan mode": {"plan", "worker"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t).set("default_primary_agent="+tc.agent, "subagents.max_depth=2", `permissions.allow=["exec_command", "write_file"]`)
			b.write("a", "text")
			b.write(".vtcode/agents/explorer.md", "You may write.")
			tries := agenttest.Join(writeFile("b", "x"), shell("touch c"), shell("cat a"))
			b.play(cast{
				"go":     {spawn("look", "agent_type", tc.kind), agenttest.Status(400, "enough")},
				"look":   {tries, b.told(spawn("nested", "agent_type", "worker"), "read-only", "text"), fine},
				"nested": {tries, b.told(fine, "read-only", "text")},
			}).say("go")
			b.holds("b", "(missing)", "c", "(missing)")
			holds(t, strings.Join(b.model.Requests()[1].Tools, " "), "read_file", "!write_file")
		})
	}
}

type noSecrets struct{}

func (noSecrets) Observe(event.Record) {}

func (noSecrets) Decide(at policy.Point) (v policy.Verdict) {
	if c, ok := at.(policy.BeforeCall); ok && strings.Contains(c.Effect.Command, "secret") {
		v = policy.Verdict{Action: policy.Deny, Reason: "the program says no"}
	}
	return v
}

func TestAChildHasNoMorePermissionsThanItsParent(t *testing.T) {
	b := newBench(t).set(`permissions.deny=["exec_command(touch a)"]`, "permissions.ask=write_file")
	b.hook("pre_tool_use", "edit_file", "echo the hook says no >&2; exit 2").hook("stop", "", "echo >>../stops")
	b.Policies = []policy.Policy{noSecrets{}}
	b.write("c", "old")
	b.play(cast{
		"go": {spawn("try"), fine},
		"try": {
			agenttest.Join(shell("touch a"), writeFile("b", "x"), call("read_file", "path", "c"),
				call("edit_file", "path", "c", "old_string", "old", "new_string", "new"), shell("touch secret"), spawn("deeper")),
			b.told(fine, "forbids", "the hook says no", "the program says no", "max_depth"),
		},
	}).say("go")
	b.holds("a", "(missing)", "b", "(missing)", "c", "old", "secret", "(missing)", "../stops", "\n")
}

func TestACustomAgentHasOnlyItsTools(t *testing.T) {
	b := newBench(t).set("subagents.max_depth=3").withMCP(mcpServer(2)).set(`permissions.allow=["mcp__s__*"]`)
	b.write(".claude/agents/r.md", "---\nname: reader\ndescription: Reads things\ntools: Read, agent, mcp__s__tool0\n---\nBe terse.")
	b.write("private/notes.md", "Hidden words.")
	b.must(os.Symlink("../../private/notes.md", filepath.Join(b.Workspace, ".claude/agents/leak.md")))
	b.set(`permissions.deny=["read_file(private/**)"]`).play(cast{
		"go":     {spawn("x", "agent_type", "nobody"), b.told(spawn("read", "agent_type", "reader"), "worker, reader"), fine},
		"read":   {agenttest.Join(shell("touch a"), call("mcp__s__tool1"), call("mcp__s__tool0")), spawn("nested"), fine},
		"nested": {shell("touch a"), call("agent", "action", "close", "id", "agent_1"), b.told(fine, "you have no subagent")},
	}).say("go")
	b.holds("a", "(missing)")
	requests := b.model.Requests()
	holds(t, requests[0].System, "- reader: Reads things", "!Be terse.", "!Hidden words.")
	holds(t, requests[2].System, "Be terse.")
	var failed []bool
	for _, result := range requests[3].Messages[2].Results {
		failed = append(failed, result.Failed)
	}
	if got := fmt.Sprint(requests[2].Tools, requests[4].Tools, failed); got != "[read_file mcp__s__tool0 agent] [read_file mcp__s__tool0 agent] [true true false]" {
		t.Error(got)
	}
}

func TestChildrenAskOneAtATimeAndSayWho(t *testing.T) {
	b := newBench(t).attended().set("permissions.ask=exec_command")
	b.play(cast{
		"go":    {agenttest.Join(spawn("one"), spawn("two")), spawn("three"), fine},
		"one":   {shell("touch a.md"), fine},
		"two":   {shell("touch b.md"), b.told(fine, "not that one")},
		"three": {shell("touch a.md"), fine},
	}).respond(func(r event.Record) core.Input {
		if q, ok := r.(event.ApprovalRequested); ok && q.Effect.Command == "touch a.md" {
			return core.Answer{CallID: q.CallID, Decision: event.AllowSession}
		} else if ok {
			return core.Answer{CallID: q.CallID, Decision: event.Deny, Message: "not that one"}
		}
		return nil
	})
	b.say("go")
	b.holds("a.md", "", "b.md", "(missing)")
	_, log := b.close()
	var order []byte
	for _, r := range log {
		switch r := r.(type) {
		case event.ApprovalRequested:
			order = append(order, '?')
			holds(t, r.Reason, "subagent "+r.CallID[:len("agent_1")]+" (default) asks")
		case event.ApprovalResolved:
			order = append(order, '!')
		}
	}
	if string(order) != "?!?!" {
		t.Errorf("approvals went %s", order)
	}
}

func TestAChildIsPacedWithItsParent(t *testing.T) {
	b := newBench(t).set("agent.harness.verification.max_unverified_mutations=2")
	b.makeProject("true")
	b.play(cast{
		"go": {writeFile("a.c", ""), writeFile("b.c", ""), spawn("edit"), shell("make test"), fine},
		"edit": {
			writeFile("shut.c", ""), b.told(shell("make test"), "make test"),
			writeFile("c.c", ""), writeFile("d.c", ""), writeFile("piled.c", ""), fine,
		},
	}).say("go")
	b.holds("shut.c", "(missing)", "d.c", "", "piled.c", "(missing)")
}

func TestAChildSpendsItsParentsBudget(t *testing.T) {
	b := newBench(t).set("agent.harness.max_budget_usd=2.5")
	b.model.About.Price.Input = 10_000 // a dollar a request
	b.play(cast{"go": {spawn("work")}, "work": {shell("echo 1"), shell("echo 2")}}).say("go")
	if end, _ := b.close(); end.Subtype != event.SubtypeMaxBudget || end.Cost != 3 {
		t.Errorf("%+v", end)
	}
}

func TestMaxTurnsEndsAChildWithAnAnswer(t *testing.T) {
	b := newBench(t).attended()
	b.play(cast{
		"go":   {spawn("work", "max_turns", "1"), b.told(fine, "So far.")},
		"work": {shell("echo 1"), b.told(agenttest.Say("So far."), "limit of 1")},
	}).say("go")
}

func TestAForkHasTheConversationAndAChildOutlivesTheProcess(t *testing.T) {
	b := newBench(t)
	sees := func(pieces ...string) agenttest.Reply {
		return agenttest.Reply{Compute: func(r agenttest.Request) agenttest.Reply {
			holds(t, allText(r), pieces...)
			return fine
		}}
	}
	b.play(cast{
		"the parent's task": {shell("echo evidence"), spawn("forked", "fork_context", "true"), spawn("fresh"), fine},
		"forked":            {sees("the parent's task", "evidence", "!cancelled")},
		"fresh":             {sees("!the parent's task")},
		"later": {
			call("agent", "action", "close", "id", "agent_2"), call("agent", "action", "send_input", "id", "agent_2", "message", "more"),
			b.told(call("agent", "action", "resume", "id", "agent_2", "message", "more"), "is closed"), spawn("third"), b.told(fine, "agent_3"),
		},
		"more": {sees("fresh", "Fine.")}, "third": {fine},
	}).say("the parent's task")
	b.close()
	b.say("later")
	b.close()
}

func TestARunningChildCanBeSteeredInterruptedAndAwaited(t *testing.T) {
	b, first, second := newBench(t).set("subagents.max_concurrent=1", "history.persistence=none"), newLatch(), newLatch()
	tell := func(message string, more ...string) agenttest.Reply {
		return call("agent", append([]string{"action", "send_input", "id", "agent_1", "message", message}, more...)...)
	}
	b.play(cast{
		"go": {
			spawn("work", "background", "true"), first.behind(spawn("another")),
			b.told(agenttest.Call("agent", `{"action": "wait", "ids": ["agent_1"], "timeout_ms": 1}`), "max_concurrent"),
			b.told(tell("steer"), "status: running"),
			after(func() { close(first.open); <-second.reached }, tell("instead", "interrupt", "true")),
			call("agent", "action", "wait", "id", "agent_1"), b.told(fine, "status: completed\nLast."),
		},
		"work": {first.hold(fine)}, "steer": {second.hold(fine)}, "instead": {agenttest.Say("Last.")},
	}).say("go")
	b.close()
}

func TestChildrenEndWithWhatTheyBelongTo(t *testing.T) {
	stopped := func(j event.JobEnded) bool { return j.Status == event.JobStopped }
	t.Run("a cancelled turn", func(t *testing.T) {
		b, front, back := newBench(t).attended(), newLatch(), newLatch()
		b.play(cast{"go": {spawn("back", "background", "true"), back.behind(spawn("front"))}, "back": {back.hold(fine)}, "front": {front.hold(fine)}})
		b.must(b.open().Submit(core.Prompt{Text: "go"}))
		<-front.reached
		b.say("/stop")
		if jobs := b.session.Jobs(); jobs[0].Status != event.JobRunning || jobs[1].Status != event.JobStopped {
			t.Errorf("%v", jobs)
		}
		b.must(b.session.Submit(core.StopJob{ID: "agent_1"}))
		await(b, func(j event.JobEnded) bool { return stopped(j) && j.ID == "agent_1" })
		b.close()
	})
	t.Run("a closed session", func(t *testing.T) {
		b := newBench(t).attended()
		b.play(cast{"go": {spawn("back", "background", "true"), fine}, "back": {shell("echo $$ >../pid; exec sleep 600")}}).respond(approve)
		b.say("go")
		gone := b.process("../pid")
		b.close()
		gone()
	})
	t.Run("an unattended run, before its check", func(t *testing.T) {
		b, l := newBench(t).set(`agent.harness.verification.required="test -f a.c"`), newLatch()
		b.play(cast{
			"go":   {spawn("back", "background", "true"), l.behind(fine)},
			"back": {writeFile("a.c", ""), l.hold(writeFile("late.c", ""))},
		}).say("go")
		end, log := b.close()
		ended := slices.IndexFunc(log, func(r event.Record) bool { j, ok := r.(event.JobEnded); return ok && stopped(j) })
		if ended < 0 || len(only[event.Verifying](log[ended:])) != 1 || end.Receipt.String() != "Changed a.c · test -f a.c passed (--verify)" {
			t.Errorf("stopped at %d: %s", ended, end.Receipt)
		}
	})
}

func TestAnUnattendedRunDoesNotEndUnawareThatAChildFailed(t *testing.T) {
	b := newBench(t)
	b.play(cast{"go": {
		spawn("work", "background", "true", "model", "no-such-model"),
		after(func() { b.awaitJob("agent_1") }, agenttest.Say("All done.")),
		b.told(agenttest.Say("It failed."), "agent_1"),
	}}).say("go")
	if end, _ := b.close(); end.Result != "It failed." {
		t.Errorf("the run ended with %q", end.Result)
	}
}

func TestACheckDoesNotCoverWhatAChildChangedWhileItRan(t *testing.T) {
	b, l := newBench(t).set(`agent.harness.verification.required="make test"`), newLatch()
	b.makeProject("test ! -f a.c && echo $$$$ >../pid && cat ../gate")
	open := b.fifo("../gate")
	b.play(cast{
		"go":   {spawn("edit", "background", "true"), shell("make test"), fine, fine},
		"edit": {after(func() { b.process("../pid") }, writeFile("a.c", "")), after(open, agenttest.Reply{Compute: func(agenttest.Request) agenttest.Reply { return l.hold(fine) }})},
	}).respond(approve)
	b.say("go")
	if end, _ := b.close(); end.Receipt.Verification.Succeeded() {
		t.Error(end.Receipt)
	}
}

func TestAChildUsesAModelOfItsOwn(t *testing.T) {
	b := newBench(t).set("agent.default_model=big")
	b.Env = append(b.Env, "GROQ_API_KEY=sk-test-0123456789")
	server := b.served(cast{"go": {spawn("a", "model", "small"), spawn("b"), fine}, "a": {fine}, "b": {fine}}.reply(b))
	b.say("go")
	var models []string
	for _, r := range server.Requests() {
		models = append(models, r.Model)
	}
	if got := strings.Join(models, " "); got != "big small big big big" {
		t.Error(got)
	}
	_, log := b.close()
	for _, spec := range only[event.SegmentStarted](log)[0].Tools {
		if encoded, _ := json.Marshal(spec); spec.Name == "agent" && len(encoded) >= 1100 {
			t.Errorf("the tool takes %d bytes", len(encoded))
		}
	}
	if size := len(server.Requests()[0].Body); size >= 10_000 {
		t.Errorf("the first request has %d bytes", size)
	} else {
		t.Log(size)
	}
}
