//go:build unix

package core_test

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/unstable"
)

// hook adds one of the user's own hooks.
func (b *bench) hook(at, matcher, command string) *bench {
	return b.set(fmt.Sprintf("hooks.lifecycle.%s=[{matcher=%q, hooks=[{command=%q}]}]", at, matcher, command))
}

func TestAHookCanAskButNotAllow(t *testing.T) {
	decide := func(d string) string { return `echo '{"hookSpecificOutput":{"permissionDecision":"` + d + `"}}'` }
	b := newBench(t, call("read_file", "path", "a"), call("write_file", "path", "b", "content", "x"), agenttest.Say("ok")).attended()
	b.hook("pre_tool_use", "read_file", decide("ask")).hook("pre_tool_use", "*", decide("allow")).set("permissions.ask=write_file")
	b.write("a", "x")
	b.respond(func(r event.Record) core.Input {
		if q, ok := r.(event.ApprovalRequested); ok {
			return core.Answer{CallID: q.CallID, Decision: event.Deny}
		}
		return nil
	})
	b.say("go")
	if _, log := b.close(); len(only[event.ApprovalRequested](log)) != 2 || len(only[event.CallAdmitted](log)) != 0 {
		t.Errorf("asked %+v", only[event.ApprovalRequested](log))
	}
}

func TestAGuardWrittenForClaudeCodeGuards(t *testing.T) {
	patch := call("apply_patch", "input", "*** Begin Patch\n*** Add File: free\n+x\n*** Add File: locked\n+x\n*** End Patch")
	b := newBench(t, call("exec_command", "cmd", "true && touch locked"), writeFile("locked", "x"), writeFile("notes.md", "x"), patch, fine)
	b.hook("pre_tool_use", "Bash", `! grep -q '"tool_name":"Bash".*"command":"true && touch locked"' || exit 2`)
	b.hook("pre_tool_use", "Edit|Write", `! grep -q '"file_path":"/[^"]*/locked"' || exit 2`)
	b.say("go")
	_, log := b.close()
	var got []event.Status
	for _, call := range only[event.CallFinished](log) {
		got = append(got, call.Result.Status)
	}
	if want := []event.Status{event.StatusHookDenied, event.StatusHookDenied, event.StatusSuccess, event.StatusHookDenied}; fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("the calls ended as %v", got)
	}
}

func TestAHooksInputIsInNoFileWhileItRuns(t *testing.T) {
	b := newBench(t).hook("user_prompt_submit", "", `grep -rl "hunter"2 "$HOME" >../found; cat >../input; exit 2`)
	b.say("hunter2")
	if b.close(); b.read("../found") != "" || !strings.Contains(b.read("../input"), "hunter2") {
		t.Errorf("it read %q, and found it in %q", b.read("../input"), b.read("../found"))
	}
}

func TestAHookIsToldThisWorkspaceUnderBothNames(t *testing.T) {
	b := newBench(t, fine).hook("user_prompt_submit", "", `echo "$VT_PROJECT_DIR $CLAUDE_PROJECT_DIR" >../told`)
	b.Env = append(b.Env, "CLAUDE_PROJECT_DIR=/elsewhere")
	b.say(strings.Repeat("more than a pipe holds, which the hook leaves unread. ", 2000))
	if got, want := b.read("../told"), b.session.Status().Workspace; got != want+" "+want+"\n" {
		t.Errorf("it was told %q", got)
	}
}

func TestAHookNeitherGetsNorTellsAKey(t *testing.T) {
	const key = "gsk-5b1c9d0e77aa"
	b := newBench(t, fine).hook("user_prompt_submit", "", `{ cat; env; } >../told; cat ../key`)
	b.Env = append(b.Env, "GROQ_API_KEY="+key)
	b.write("../key", "found "+key)
	b.say("use " + key)
	holds(t, b.read("../told"), "use [redacted key]", "!"+key)
	holds(t, b.lastSent(), "found [redacted key]", "!"+key)
}

func TestAGuardThatHangsRefusesAndIsKilled(t *testing.T) {
	b := newBench(t, call("read_file", "path", "a"), agenttest.Say("ok"))
	b.set(`hooks.lifecycle.pre_tool_use=[{hooks=[{command="echo $$ >../pid; exec sleep 600", timeout_seconds=1}]}]`)
	b.say("go")
	if pid, err := strconv.Atoi(strings.TrimSpace(b.read("../pid"))); err == nil && syscall.Kill(pid, 0) == nil {
		t.Error("the hook still runs")
	}
	if _, log := b.close(); only[event.CallFinished](log)[0].Result.Status != event.StatusHookDenied {
		t.Errorf("the call ended as %+v", only[event.CallFinished](log))
	}
}

func TestQueuedAndSteeringMessagesPassThePromptHook(t *testing.T) {
	b := newBench(t, call("read_file", "path", "a"), agenttest.Say("ok")).attended()
	b.hook("user_prompt_submit", ".*password.*", "echo not that >&2; exit 2").set("permissions.ask=read_file")
	s := b.open()
	b.respond(func(r event.Record) core.Input {
		q, ok := r.(event.ApprovalRequested)
		if !ok {
			return nil
		}
		for _, p := range []core.Prompt{{Text: "my\npassword", Steer: true}, {Text: "harmless", Steer: true}, {Text: "password again"}} {
			if err := s.Submit(p); err != nil {
				t.Error(err)
			}
		}
		return core.Answer{CallID: q.CallID, Decision: event.Deny}
	})
	if end := b.say("go"); end.Outcome != event.Blocked || !strings.Contains(end.Reason, "not that") {
		t.Errorf("the queued message ended as %+v", end)
	}
	if _, queued := s.Withdraw(); queued {
		t.Error("a refused message is still queued")
	}
	if _, log := b.close(); len(only[event.UserMessage](log)) != 2 || !strings.Contains(b.lastSent(), "harmless") {
		t.Errorf("delivered %+v", only[event.UserMessage](log))
	}
}

func TestAWorkspaceHookRunsOnlyAsApproved(t *testing.T) {
	b := newBench(t, agenttest.Say("1"), agenttest.Say("2"), agenttest.Say("3"), agenttest.Say("4")).attended()
	b.hook("stop", "", "printf u >>../ran")
	long := "printf w >>../ran # " + strings.Repeat("long ", 100)
	configure := func(command string) {
		b.write("../new.toml", fmt.Sprintf("[[hooks.lifecycle.stop]]\nhooks = [{command = %q}]\n", command))
		b.must(os.Rename(b.Workspace+"/../new.toml", b.Workspace+"/vtcode.toml"))
	}
	configure(long)
	closeSession := func() {
		_, err := b.session.Close()
		b.must(err)
		b.session = nil
	}
	b.say("unapproved")
	closeSession()

	setup, err := unstable.Load(b.Options)
	b.must(err)
	if held := setup.Config.Held; len(held.Lines) != 1 || !strings.Contains(held.Lines[0], long) {
		t.Fatalf("the approval shows %q", held.Lines)
	}
	b.must(setup.Remember(func(r *unstable.Trust) { r.Approved = setup.Config.Held.Digest }))
	b.say("approved")

	configure("printf x >>../ran")
	for e := range b.session.Events(t.Context(), b.session.Opened()) {
		if _, ok := e.Record.(event.SettingsReloaded); ok {
			break
		}
	}
	b.say("changed during the session")
	closeSession()
	b.say("changed before it")
	if b.close(); b.read("../ran") != "u"+"wu"+"u"+"u" {
		t.Errorf("the hooks that ran are %q", b.read("../ran"))
	}
}

func TestCompactionRunsItsHook(t *testing.T) {
	summary := agenttest.Say("A summary.")
	summary.Forever = true
	b := newBench(t, agenttest.Say(strings.Repeat("words ", 2000)), summary).hook("pre_compact", "manual", "cat >../input")
	b.say("go")
	b.say("/compact")
	if input := b.read("../input"); !strings.Contains(input, `"hook_event_name":"PreCompact","trigger":"manual"`) {
		t.Errorf("the hook read %s", input)
	}
	b = newBench(t, agenttest.Status(400, "prompt is too long"), summary).hook("pre_compact", "auto", "cat >../input")
	b.say("go")
	holds(t, b.read("../input"), `"trigger":"auto"`)
}

func TestWhatAHookAnswersTakesEffect(t *testing.T) {
	const halt, more, no = `echo '{"continue":false,"stopReason":"enough"}'`, `echo '{"additionalContext":"a hint"}'`, "echo a reason >&2; exit 2"
	for _, c := range []struct {
		at, command string
		outcome     event.Outcome
		requests    int
		calls, sent string
	}{
		{"session_start", halt, event.Blocked, 0, "", ""},
		{"session_start", no, event.Completed, 2, "success success", ""},
		{"user_prompt_submit", halt, event.Blocked, 0, "", ""},
		{"pre_tool_use", halt, event.Blocked, 1, "hook_denied cancelled", ""},
		{"pre_tool_use", more, event.Completed, 2, "success success", "a hint"},
		{"post_tool_use", no, event.Completed, 2, "success success", "a reason"},
		{"post_tool_use", more, event.Completed, 2, "success success", "a hint"},
		{"stop", halt, event.Blocked, 2, "success success", ""},
	} {
		t.Run(c.at, func(t *testing.T) {
			script := []agenttest.Reply{agenttest.Join(writeFile("a.md", ""), writeFile("b.md", "")), fine}
			b := newBench(t, script[:c.requests]...).hook(c.at, "", c.command)
			turn := b.say("go")
			_, log := b.close()
			if c.sent != "" {
				holds(t, b.lastSent(), c.sent)
			}
			if turn.Outcome != c.outcome || statuses(log) != c.calls || strings.Contains(turn.Reason, "enough") != (c.command == halt) {
				t.Errorf("%s: the calls ended as %q, and the turn as %+v", c.command, statuses(log), turn)
			}
		})
	}
}

func TestAStopHookSendsTheModelBackAgainAfterACallButNotOnceToolsAreOff(t *testing.T) {
	b := newBench(t, fine, counting(1), fine, counting(2), agenttest.Say("So far.")).set("agent.harness.max_tool_calls_per_turn=1")
	turn := b.hook("stop", "", "echo more >&2; exit 2").say("go")
	if b.close(); turn.Outcome != event.Blocked || turn.Final != "So far." {
		t.Errorf("got %+v", turn)
	}
}

func TestOnlyAGuardRefusesByTimingOut(t *testing.T) {
	for at, want := range map[string]event.Outcome{"user_prompt_submit": event.Blocked, "stop": event.Completed} {
		t.Run(at, func(t *testing.T) {
			t.Parallel()
			b := newBench(t, fine).set("hooks.lifecycle." + at + `=[{hooks=[{command="sleep 600", timeout_seconds=1}]}]`)
			if turn := b.say("go"); turn.Outcome != want {
				t.Errorf("got %+v", turn)
			}
		})
	}
}

func TestAHookKnowsItsSessionAndThatItWasResumed(t *testing.T) {
	b := newBench(t, fine).hook("session_start", "resume", `{ cat; echo "$VT_SESSION_ID"; } >>../told; echo '{"systemMessage":"hello"}'`)
	b.hook("pre_tool_use", "", "cat >>../call").set("permissions.deny=exec_command(echo denied)").say("one")
	b.close()
	holds(t, b.read("../told"), "(missing)")
	b.resultOf(counting(1))
	b.resultOf(shell("echo denied"))
	holds(t, b.read("../told"), `"session_id":"`+b.Resume, `"cwd":"`+b.Workspace, `"source":"resume"}`+"\n"+b.Resume)
	holds(t, b.read("../call"), `"tool_use_id":"call_1"`, "!echo denied")
	if _, log := b.close(); strings.Count(b.read("../told"), "SessionStart") != 1 || !noted(log, "hello") {
		t.Errorf("it was told %s, and the notes are %v", b.read("../told"), only[event.Note](log))
	}
}
