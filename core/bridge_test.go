//go:build unix

package core_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/unstable"
)

func TestABrokenBridgeFailsTheTurnWithTheCause(t *testing.T) {
	type results = map[string]string
	for name, c := range map[string]struct {
		program string
		script  fakeScript
		want    string
	}{
		"codex logged out":   {"codex", fakeScript{Results: results{"account/read": `{"requiresOpenaiAuth": true}`}}, `run "codex login"`},
		"copilot logged out": {"copilot", fakeScript{Results: results{"auth.getStatus": `{}`}}, `run "copilot login"`},
		"silent at first":    {"codex", fakeScript{Results: results{"initialize": ""}}, "did not answer initialize"},
		"silent later":       {"copilot", fakeScript{Results: results{"ping": ""}, Turns: [][]string{nil}}, "did not answer"},
		"dying":              {"codex", fakeTurns([]string{"die out of memory"}), "exited with code 7: out of memory"},
		"dying in a call":    {"codex", fakeTurns([]string{codexItem("started", `"id": "1", "type": "webSearch"`), "die oops"}), "code 7: oops"},
		"babbling":           {"codex", fakeTurns([]string{"print Welcome!"}), "cannot read a message"},
		"misshapen":          {"codex", fakeTurns([]string{"notify item/agentMessage/delta " + inTurn(`"delta": 1`)}), "cannot read item/agentMessage/delta"},
		"nameless":           {"codex", fakeScript{Results: results{"thread/start": "{}"}}, "names no thread"},
		"refusing":           {"copilot", fakeScript{Results: results{"session.create": "!no such model"}}, "no such model"},
		"codex failing": {"codex", fakeTurns([]string{
			`notify turn/completed {"threadId": "T", "turn": {"id": "U", "status": "failed", "error": {"message": "usage limit"}}}`,
		}), "codex: usage limit"},
		"copilot aborting": {"copilot", fakeTurns([]string{copilotEvent("session.idle", `"aborted": true`)}), "aborted"},
		"copilot failing":  {"copilot", fakeTurns([]string{copilotEvent("session.error", `"message": "quota"`), copilotEvent("session.idle", "")}), "copilot: quota"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBench(t)
			if b.fake(c.program, c.script); strings.HasPrefix(name, "silent") {
				b.set("agent.codex_app_server.startup_timeout_secs=1", "auth.copilot.startup_timeout_secs=1")
			}
			b.ends(b.say("hello"), event.Failed, c.want)
			if end, _ := b.close(); end.ExitCode != event.ExitError {
				t.Errorf("exit code %d", end.ExitCode)
			}
		})
	}
}

func TestOnlyAnInstalledBridgeIsOffered(t *testing.T) {
	b := newBench(t)
	b.fake("copilot", fakeScript{Results: map[string]string{
		"model/list {}": `{"data": [{"model": "big"}], "nextCursor": "2"}`, `model/list {"cursor":"2"}`: `{"data": [{"model": "small"}], "nextCursor": null}`,
	}})
	b.set("auth.copilot.command=no-such-program")
	var offered []string
	for list := range b.loaded().Models(t.Context()) {
		for _, m := range list.Models {
			offered = append(offered, fmt.Sprint(m.Provider+":"+m.Model, m.Efforts))
		}
	}
	b.mentions(strings.Join(offered, " "), "codex:default[]", "codex:big", "codex:small", "!copilot:")
	_, err := core.Open(t.Context(), b.Options)
	b.mentions(fmt.Sprint(err), "no-such-program", "auth.copilot.command")
}

func TestCodexIsNotHeardBeyondItsTurn(t *testing.T) {
	b := newBench(t)
	sent := b.fake("codex", fakeTurns(codexSays("Mine.",
		"notify novelty [1]", "request novelty {}", codexItem("completed", `"type": "novelty", "text": 1`),
		codexItem("completed", `"type": "agentMessage", "text": "Looking."`),
		`request item/fileChange/requestApproval {"threadId": "other", "turnId": "U"}`,
		`notify turn/completed {"threadId": "T", "turn": {"id": "earlier", "status": "failed"}}`)))
	b.ends(b.say("hello"), event.Completed, "Mine.")
	b.mentions(sent(), "code -32601", `{"decision":"decline"}`)
}

const writes, onlyReads = `"permissions":"vtcode-write"`, `"permissions":"vtcode-read"`

func TestCodexGetsTheLimitsOfTheSession(t *testing.T) {
	for name, c := range map[string]struct {
		arrange func(*bench)
		line    string
		want    []string
	}{
		"build":     {func(*bench) {}, "go", []string{"on-request", writes, `"network":{"enabled":false}`, `!"enabled":true`, `!"model"`}},
		"wider":     {func(b *bench) { b.set("sandbox.network=true", "sandbox.writable_roots=/srv") }, "go", []string{`"enabled":true`, `"/srv":true`}},
		"chosen":    {func(b *bench) { b.set("agent.default_model=big", "agent.reasoning_effort=low") }, "go", []string{`"model":"big"`, `"effort":"low"`}},
		"auto":      {func(b *bench) { b.attended().set("default_primary_agent=auto") }, "go", []string{`"never"`, writes}},
		"untrusted": {func(b *bench) { b.Interactive = true }, "go", []string{"on-request", onlyReads}},
		"read-only": {func(b *bench) { b.set("sandbox.mode=read-only") }, "go", []string{onlyReads}},
		"plan":      {func(b *bench) { b.set("default_primary_agent=plan") }, "go", []string{onlyReads, "# Plan mode", "!" + writes}},
		"ask":       {func(b *bench) { b.AnswerOnly = true }, "go", []string{onlyReads, `"never"`, `"ephemeral":true`}},
		"review": {func(b *bench) {
			b.attended().must(exec.CommandContext(b.Context(), "git", "init", "-q", b.Workspace).Run())
		}, "/review", []string{onlyReads, "value.cfg"}},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			sent := b.fake("codex", fakeTurns(codexSays("No findings.")))
			b.Env = append(b.Env, "OPENAI_API_KEY=sk-0123456789abcdef")
			b.valueProject()
			c.arrange(b)
			b.say(c.line)
			b.mentions(sent(), append(c.want, "[app-server --listen stdio://]", "!sk-0123")...)
		})
	}
}

func TestCodexApprovalsPassTheRulesAndThenTheUser(t *testing.T) {
	b := newBench(t).attended().set(`permissions.deny=["exec_command(rm *)"]`)
	sent := b.fake("codex", fakeTurns(
		codexSays("Done.", b.codexAsks("rm x"), b.codexAsks("ls"), b.codexRan("ls"), b.codexAsks("ls"), b.codexRan("ls"), b.codexRan("rm y")),
		codexSays("What next?", b.codexAsks("ls"))))
	b.respond(func(r event.Record) core.Input {
		if asked, ok := r.(event.ApprovalRequested); ok {
			return core.Answer{CallID: asked.CallID, Decision: event.AllowSession}
		}
		return nil
	})
	b.say("tidy up")
	b.say("/plan look")
	records := b.expectCalls("permission_rejected Run rm x", "success Run ls", "success Run ls", "success Run rm y", "permission_rejected Run ls")
	if asked, log := only[event.ApprovalRequested](records), sent(); len(asked) != 1 || strings.Count(log, `"accept"`) != 2 || strings.Count(log, `"decline"`) != 2 {
		t.Errorf("asked %v, and sent %s", asked, log)
	}
	b.mentions(fmt.Sprint(only[event.Note](records)), "Run rm y: this ran without asking", "hold only for the calls that codex asks about")
}

func TestVtcodeChecksCodexsWorkWhateverCodexRan(t *testing.T) {
	const fix, spoil = "echo 42 > value.cfg", "echo 43 > value.cfg"
	for name, steps := range map[string]func(*bench) []string{
		"sound": func(b *bench) []string {
			return []string{"sh " + fix, b.codexRan(fix), b.codexRan("make test"), b.codexRan("ls")}
		},
		"changed after": func(b *bench) []string { return []string{"sh " + spoil, b.codexRan("make test"), b.codexRan(spoil)} },
		"never ended":   func(b *bench) []string { return []string{"sh " + spoil, b.codexStarts("make test")} },
		"unreported":    func(*bench) []string { return []string{"sh " + spoil} },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBench(t)
			b.valueProject()
			sent := b.fake("codex", fakeTurns(codexSays("All tests pass.", steps(b)...), codexSays("All tests pass.")))
			b.say("fix the value")
			code, receipt := event.ExitBlocked, "Changed value.cfg · make test failed, as it did before the changes (Makefile)"
			if name == "sound" {
				code, receipt = 0, "Changed value.cfg · make test passed (Makefile)"
			}
			if end, _ := b.close(); end.ExitCode != code || end.Receipt.String() != receipt || (strings.Count(sent(), "turn/start") == 1) != (code == 0) {
				t.Errorf("ended with %d: %v", end.ExitCode, end.Receipt)
			}
		})
	}
}

func TestOverlappingCallsAreLoggedOneAtATime(t *testing.T) {
	b := newBench(t)
	b.fake("codex", fakeTurns(codexSays("Done.",
		b.codexStarts("ls a"), b.codexStarts("ls b"), b.codexRan("ls b"), b.codexRan("ls a"),
		b.codexStarts("serve"), codexItem("completed", `"type": "agentMessage", "text": "It is up."`), b.codexRan("serve"))))
	b.say("go")
	records := b.expectCalls("success Run ls a", "success Run ls b", "success Run serve", "success Ended: Run serve")
	b.mentions(fmt.Sprint(only[event.Note](records)), "Run serve: its exit is unknown")
}

func TestCancellingABridgeStopsItsCommandsAndKeepsTheThread(t *testing.T) {
	b := newBench(t).set("agent.harness.verification.enabled=false")
	sent := b.fake("codex", fakeTurns(
		[]string{"sh echo 43 > value.cfg; exec 3>held; sleep 600 &", b.codexStarts("sleep 600")}, codexSays("Back.")))
	b.valueProject()
	b.fifo("held")
	held, err := os.OpenFile(filepath.Join(b.Workspace, "held"), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	b.must(err)
	defer held.Close()
	b.respond(func(r event.Record) core.Input {
		if _, ok := r.(event.CallAdmitted); ok {
			return core.Cancel{}
		}
		return nil
	})
	b.ends(b.say("wait"), event.Cancelled, "")
	_, err = io.ReadAll(held) // it ends once the command has gone
	b.must(err)
	b.ends(b.say("again"), event.Completed, "Back.")
	b.mentions(sent(), `turn/interrupt {"threadId":"T","turnId":"U"}`, "thread/resume")
	b.rewind(unstable.Rewind{Turn: 1, Files: true, Overwrite: []string{"value.cfg"}}) // no call named it
	b.holds("value.cfg", "41\n")
	b.expectCalls("cancelled Run sleep 600")
}

func TestSteeringThatComesTooLateStartsAnotherTurn(t *testing.T) {
	b := newBench(t).attended()
	script := fakeTurns(codexSays("Hello.", b.codexAsks("ls"), b.codexRan("ls")), codexSays("Bonjour."))
	script.Results = map[string]string{"turn/steer": "!no active turn"}
	sent := b.fake("codex", script)
	b.respond(func(r event.Record) core.Input {
		if asked, ok := r.(event.ApprovalRequested); ok {
			b.must(b.session.Submit(core.Prompt{Text: "in French", Steer: true}))
			return core.Answer{CallID: asked.CallID, Decision: event.AllowOnce}
		}
		return nil
	})
	b.ends(b.say("greet me"), event.Completed, "Bonjour.")
	b.mentions(sent(), `turn/steer {"expectedTurnId":"U"`)
	b.mentions(sent()[strings.LastIndex(sent(), "turn/start"):], "in French", "!greet me")
}

func TestAdviceDoesNotInterruptARequestOfCodex(t *testing.T) {
	b := newBench(t).attended()
	sent := b.fake("codex", fakeTurns(codexSays("Listed.", b.codexRan("ls")), codexSays("Again.")))
	b.ends(b.say("list"), event.Completed, "Listed.")
	b.ends(b.say("again"), event.Completed, "Again.")
	b.mentions(sent(), "!turn/steer", "folds away")
}

func TestABridgeThatIgnoresALimitIsStopped(t *testing.T) {
	b := newBench(t).set("agent.harness.max_tool_calls_per_turn=1")
	sent := b.fake("codex", fakeTurns([]string{
		b.codexRan("ls a"), b.codexRan("ls b"), "await turn/interrupt", `notify turn/completed {"threadId": "T", "turn": {"id": "U"}}`,
	}))
	b.ends(b.say("go"), event.Blocked, "max_tool_calls_per_turn")
	b.mentions(sent()[strings.LastIndex(sent(), "turn/start"):], "Tools are off", onlyReads)
}

func TestAConversationMovesBetweenABridgeAndAModel(t *testing.T) {
	b := newBench(t)
	sent := b.fake("codex", fakeTurns(codexSays("From Codex.", b.codexRan("ls")), codexSays("Again.")))
	server := b.served(agenttest.Say("From the model."))
	b.Env = append(b.Env, "GROQ_API_KEY=gsk_0123456789")
	native := b.open().Status().Model
	b.say("/model codex:default")
	b.say("one")
	b.say("/compact")
	b.say("/model " + native.Provider + ":" + native.Model)
	b.ends(b.say("two"), event.Completed, "From the model.")
	b.must(server.Err())
	heard(b, server, "From Codex.", "exit_code: 0")
	b.awaitFakeExit()
	b.say("/model codex:default")
	b.say("three")
	b.mentions(sent()[strings.LastIndex(sent(), "thread/start"):], "user: one", "assistant: From the model.", "three")
	_, records := b.close()
	b.mentions(fmt.Sprint(only[event.Note](records)), "codex shortens its conversation by itself")
}

func TestAThreadThatNoLongerFitsIsReplacedFromTheLog(t *testing.T) {
	b := newBench(t)
	script := fakeTurns(codexSays("Noted."))
	script.Results = map[string]string{"thread/resume": "!no such thread"}
	sent := b.fake("codex", script)
	newest := func() string { return sent()[strings.LastIndex(sent(), "thread/start"):] }
	b.say("keep this")
	b.say("a regret")
	b.rewind(unstable.Rewind{Turn: 2, Conversation: true})
	b.say("after the rewind")
	b.mentions(newest(), "user: keep this", "!a regret")
	b.close()
	b.ends(b.say("after the loss"), event.Completed, "Noted.")
	b.mentions(newest(), "user: after the rewind", "after the loss")
}

func TestABridgeAnswersOutsideTheConversation(t *testing.T) {
	b := newBench(t)
	sent := b.fake("codex", fakeTurns(codexSays("SAFE")))
	model, _, err := b.loaded().OpenModel(t.Context())
	b.must(err)
	if reply, _, err := llm.Ask(t.Context(), model, "probe", "Judge it.", "Is it safe?"); err != nil || reply.Text() != "SAFE" {
		t.Errorf("got %+v, %v", reply, err)
	}
	b.mentions(sent(), "Judge it.", "Is it safe?", onlyReads)
}

func TestCopilotsCallsGoDownThePipeline(t *testing.T) {
	b := newBench(t).set(`permissions.deny=["exec_command(rm *)", "read_file(secret.txt)"]`)
	view := func(name string) []string {
		return []string{
			copilotEvent("tool.execution_start", `"toolCallId": %q, "toolName": "view"`, name),
			copilotEvent("permission.requested", `"permissionRequest": {"kind": "read", "toolCallId": %[1]q, "path": %[1]q}`, name),
			"await session.permissions.handlePendingPermissionRequest",
			copilotEvent("tool.execution_complete", `"toolCallId": %q, "success": true, "result": {"content": "41"}`, name),
		}
	}
	sent := b.fake("copilot", fakeTurns(copilotSays("Done.",
		copilotCalls("exec_command", `{"cmd": "rm value.cfg"}`), copilotCalls("write_file", `{"path": "x", "content": "x"}`),
		view("secret.txt"), view("value.cfg"),
		copilotCalls("exec_command", `{"cmd": "echo 42 > value.cfg"}`), copilotCalls("exec_command", `{"cmd": "make test"}`))))
	b.Env = append(b.Env, "COPILOT_ALLOW_ALL=true")
	b.hook("post_tool_use", "view", "touch \"$HOME/hooked\"").valueProject()
	b.ends(b.say("fix it"), event.Completed, "Done.")
	records := b.expectCalls("permission_rejected Run rm value.cfg", "invalid_tool write_file", "permission_rejected Read secret.txt",
		"success Read value.cfg", "success Run echo 42 > value.cfg", "success Run make test")
	_, hooked := os.Stat(filepath.Join(b.home, "hooked"))
	if receipts := only[event.Receipt](records); hooked != nil || !slices.ContainsFunc(receipts, func(r event.Receipt) bool { return r.Verification == event.VerificationPassed }) {
		t.Errorf("hook: %v; receipts: %v", hooked, receipts)
	}
	b.mentions(sent(), "--no-custom-instructions", `"reject"`, `"approve-once"`, "forbids this command", `"name":"apply_patch"`,
		`!"name":"read_file"`, "!COPILOT_ALLOW_ALL", "!session.abort")
}

func TestCodexIsToldOfEachHiddenFileOnceItExists(t *testing.T) {
	b := newBench(t).attended().set(`permissions.deny=["read_file(**/*.pem)"]`)
	sent := b.fake("codex", fakeTurns(codexSays("Done.")))
	b.write(".env", "OPENAI_API_KEY=sk-0123456789abcdef\n")
	b.say("first")
	b.say("second")
	b.mentions(sent(), `/.env":"deny"`, `/state/vtcode":"deny"`, "!.pem", "!thread/resume")
	b.write("late.pem", "")
	b.say("third")
	b.mentions(sent(), "thread/resume", `/late.pem":"deny"`)
}

func TestABenchFindsNoRealProgram(t *testing.T) {
	b, dir := newBench(t), t.TempDir()
	for _, name := range []string{"codex", "copilot"} {
		b.must(os.WriteFile(filepath.Join(dir, name), nil, 0o700))
	}
	b.Env = append(b.Env, "PATH="+dir)
	if found := b.loaded().Bridges(); len(found) > 0 {
		t.Errorf("found %v", found)
	}
}

func TestCodexSaysOnceWhyItIsTryingAgain(t *testing.T) {
	b := newBench(t)
	retry := "notify error " + inTurn(`"willRetry": true, "error": {"message": "Reconnecting", "additionalDetails": "no route"}`)
	b.fake("codex", fakeTurns(codexSays("Back.", retry, retry)))
	b.ends(b.say("hello"), event.Completed, "Back.")
	_, records := b.close()
	if notes := fmt.Sprint(only[event.Note](records)); strings.Count(notes, "codex is trying again: no route") != 1 {
		t.Errorf("the notes are %s", notes)
	}
}

func TestACallThatCodexCutShortIsNoSuccess(t *testing.T) {
	b := newBench(t)
	ended := func(cmd, status string) string {
		return codexItem("completed", codexCommand+`, "status": %q`, cmd, cmd, b.Workspace, status)
	}
	b.fake("codex", fakeTurns([]string{
		ended("ls a", "interrupted"), ended("ls b", "failed"), ended("ls c", "declined"), b.codexStarts("ls d"),
		`notify turn/completed {"threadId": "T", "turn": {"id": "U", "status": "interrupted"}}`,
	}))
	b.ends(b.say("go"), event.Failed, "ended as interrupted")
	b.expectCalls("error Run ls a", "error Run ls b", "permission_rejected Run ls c", "cancelled Run ls d")
}

func TestABridgesThreadIsResumedAndAForkGetsACopy(t *testing.T) {
	for program, c := range map[string]struct {
		turn                         []string
		opened, resume, fork, thread string
	}{
		"codex":   {codexSays("Yes."), "\ninitialized ", "thread/resume", "thread/fork", `"threadId":"T"`},
		"copilot": {copilotSays("Yes."), "--disable-builtin-mcps", "session.resume", "sessions.fork", `"sessionId":"S"`},
	} {
		b, script := newBench(t), fakeTurns(c.turn)
		script.Results = map[string]string{"thread/fork": usualResults["thread/start"], "sessions.fork": usualResults["session.create"]}
		sent := b.fake(program, script)
		request := func(method string) string { return regexp.MustCompile(method + " .*").FindString(sent()) }
		b.say("one")
		b.close()
		b.say("two")
		b.close()
		b.mentions(sent(), c.opened, `":"`+b.Workspace+`"`, "!"+c.fork)
		b.mentions(request(c.resume), c.thread)
		var err error
		b.Resume, err = unstable.ArchiveOf(b.loaded()).Fork(b.Resume)
		b.must(err)
		b.ends(b.say("three"), event.Completed, "Yes.")
		b.mentions(request(c.fork), c.thread)
	}
}

func TestCodexMayWriteOnceItsPlanIsApproved(t *testing.T) {
	b := planBench(t).set("agent.harness.continuation.auto_continue_tracker=false")
	sent := b.fake("codex", fakeTurns(codexSays("<proposed_plan>"+planText+"</proposed_plan>"), codexSays("Which?")))
	b.say("write notes")
	b.say("lgtm but in French")
	b.mentions(sent(), "!"+writes)
	b.say("ship it")
	b.mentions(sent()[strings.LastIndex(sent(), "turn/start"):], writes, "Implement it now")
}

func TestCopilotHasOnlyTheListedToolsAndIsToldOfACancel(t *testing.T) {
	b := newBench(t).set(`auth.copilot.available_tools=["grep"]`, `auth.copilot.vtcode_tool_allowlist=["exec_command"]`)
	sent := b.fake("copilot", fakeTurns(append(copilotCalls("exec_command", `{"cmd": "sleep 600", "yield_time_ms": 600000}`)[:1],
		"await session.abort", copilotEvent("session.idle", `"aborted": true`))))
	b.respond(func(r event.Record) core.Input {
		if _, ok := r.(event.CallAdmitted); ok {
			return core.Cancel{}
		}
		return nil
	})
	b.ends(b.say("wait"), event.Cancelled, "")
	b.mentions(sent(), `"availableTools":["grep","exec_command"]`, "session.abort")
	b.expectCalls("cancelled Run sleep 600")
}

func TestWhatABridgeThinksAndSpendsIsPassedOn(t *testing.T) {
	for program, turn := range map[string][]string{
		"codex": codexSays("Done.",
			codexItem("completed", `"type": "reasoning", "summary": ["Hm."]`),
			"notify thread/tokenUsage/updated "+inTurn(`"tokenUsage": {"last": {"inputTokens": 9, "cachedInputTokens": 4, "outputTokens": 2}}`)),
		"copilot": {
			`notify session.event {"sessionId": "other", "event": {"type": "session.idle", "data": {}}}`,
			copilotEvent("assistant.usage", `"inputTokens": 9, "cacheReadTokens": 4, "outputTokens": 2`),
			copilotEvent("assistant.message", `"content": "Done.", "reasoningText": "Hm."`), copilotEvent("session.idle", ""),
		},
	} {
		b := newBench(t)
		b.fake(program, fakeTurns(turn))
		b.ends(b.say("go"), event.Completed, "Done.")
		end, records := b.close()
		if reply := only[event.Reply](records)[0]; reply.Reasoning() != "Hm." || end.Usage != (event.Usage{Input: 9, CachedInput: 4, Output: 2}) {
			t.Errorf("%s: got %+v, which cost %+v", program, reply, end.Usage)
		}
	}
}

func TestCodexIsAnsweredWhenItCallsOneOfOurTools(t *testing.T) {
	b := newBench(t)
	calls := func(name string) string {
		return "request item/tool/call " + inTurn(`"tool": %q, "arguments": {"action": "list"}`, name)
	}
	sent := b.fake("codex", fakeTurns(codexSays("Done.", calls("task_tracker"), calls("write_file"))))
	b.ends(b.say("go"), event.Completed, "Done.")
	if !regexp.MustCompile(`(?s)"success":true.*no tool named.*"success":false`).MatchString(sent()) {
		t.Errorf("sent %s", sent())
	}
}
