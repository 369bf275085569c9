//go:build unix

package core_test

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
	"github.com/vtcode-go/vtcode/core/unstable"
)

// A realProgram is Codex or Copilot itself, with a scripted server for a model.
type realProgram struct {
	name string
	// point has the program use the server.
	point func(b *bench, url string)
	// escalate is a command that needs approval, and patch applies a patch.
	escalate, patch func(string) agenttest.Reply
}

var realCodex = realProgram{
	name: "codex",
	point: func(b *bench, url string) {
		b.must(os.MkdirAll(filepath.Join(b.home, ".codex"), 0o700))
		b.must(os.WriteFile(filepath.Join(b.home, ".codex", "config.toml"), fmt.Appendf(nil,
			"model = 'mock'\nmodel_provider = 'mock'\n[model_providers.mock]\nname = 'mock'\nbase_url = '%s/v1'\nwire_api = 'responses'\n", url), 0o600))
	},
	escalate: func(cmd string) agenttest.Reply {
		return call("exec_command", "cmd", cmd, "sandbox_permissions", "require_escalated", "justification", "It must.")
	},
	patch: func(patch string) agenttest.Reply { return plainCommand("apply_patch <<'EOF'\n" + patch + "\nEOF") },
}

var realCopilot = realProgram{
	name: "copilot",
	point: func(b *bench, url string) {
		b.Env = append(b.Env, "COPILOT_OFFLINE=true", "COPILOT_MODEL=mock", "COPILOT_PROVIDER_BASE_URL="+url+"/v1")
	},
	escalate: plainCommand, // the bench has a rule that asks
	patch:    func(patch string) agenttest.Reply { return call("apply_patch", "input", patch) },
}

func plainCommand(cmd string) agenttest.Reply { return call("exec_command", "cmd", cmd) }

const valuePatch = "*** Begin Patch\n*** Update File: value.cfg\n@@\n-41\n+%d\n*** End Patch"

func TestRealCodex(t *testing.T)   { realCodex.test(t) }
func TestRealCopilot(t *testing.T) { realCopilot.test(t) }

func (p realProgram) test(t *testing.T) {
	if testenv.StrictProgram(t, p.name); !testenv.Offline(t) {
		return
	}
	cache := t.TempDir() // Copilot unpacks itself there, once
	for name, run := range map[string]func(*bench, *agenttest.Server){
		"runs, asks, is cancelled, resumes and forks": p.wholeTask,
		"a false claim exits 3":                       p.falseClaim,
		"a true one is believed and can be rewound":   p.trueClaim,
		"is steered":                          p.steered,
		"plans and implements":                p.plans,
		"only answers":                        p.answers,
		"keeps to the rules in its own reads": p.reads,
		"wraps up at a limit":                 p.wrapsUp,
	} {
		t.Run(name, func(t *testing.T) {
			b, server := realBench(t).set("agent.provider="+p.name, `permissions.ask=["exec_command(touch *)"]`), agenttest.NewServer()
			listener := httptest.NewServer(server)
			t.Cleanup(listener.Close)
			b.Model, b.Env = nil, append(b.Env, "XDG_CACHE_HOME="+cache)
			b.valueProject()
			p.point(b, listener.URL)
			run(b, server)
			if b.must(server.Err()); server.Remaining() > 1 {
				t.Errorf("%d scripted replies were not asked for", server.Remaining())
			}
		})
	}
	t.Run("says how to log in", func(t *testing.T) {
		b := realBench(t)
		if err := b.loaded().CheckLogin(t.Context(), p.name); err == nil || !strings.Contains(err.Error(), p.name+" login") {
			t.Errorf("got %v", err)
		}
	})
}

// realBench returns a bench that finds the programs. It is for use offline.
func realBench(t *testing.T) *bench {
	t.Helper()
	return newBench(t).set("agent.codex_app_server.command=codex", "auth.copilot.command=copilot")
}

// heard checks the last request for texts that it must hold, or after "!" must not.
func heard(b *bench, server *agenttest.Server, texts ...string) {
	b.Helper()
	requests := server.Requests()
	b.mentions(string(requests[len(requests)-1].Body), texts...)
}

func (p realProgram) wholeTask(b *bench, server *agenttest.Server) {
	b.attended().set("agent.harness.verification.enabled=false").respond(func(r event.Record) core.Input {
		asked, ok := r.(event.ApprovalRequested)
		switch {
		case !ok:
			return nil
		case strings.Contains(asked.Effect.Command, "refused"):
			return core.Answer{CallID: asked.CallID, Decision: event.Deny, Message: "not that one"}
		}
		return core.Answer{CallID: asked.CallID, Decision: event.AllowOnce}
	})
	server.Add(plainCommand("echo $((6*7))x"), p.escalate("touch allowed"), p.escalate("touch refused"), agenttest.Say("First answer."))
	b.ends(b.say("first task"), event.Completed, "First answer.")
	heard(b, server, "42x", "not that one")
	b.holds("allowed", "", "refused", "(missing)")

	server.Add(agenttest.Reply{Hook: func(ctx context.Context) { _ = b.session.Submit(core.Cancel{}); <-ctx.Done() }})
	b.ends(b.say("second task"), event.Cancelled, "")
	b.expectCalls("success Run echo $((6*7))x", "success Run touch allowed", "permission_rejected Run touch refused")

	server.Add(agenttest.Say("Resumed."))
	b.ends(b.say("third task"), event.Completed, "Resumed.")
	heard(b, server, "first task", "42x", "was interrupted", "!began elsewhere")
	_, records := b.close()

	original := b.Resume
	fork, err := unstable.ArchiveOf(b.loaded()).Fork(original)
	b.must(err)
	b.Resume = fork
	server.Add(agenttest.Say("Forked."), agenttest.Say("Unmoved."))
	b.say("in the fork")
	heard(b, server, "third task", "in the fork", "!began elsewhere")
	b.close()
	b.Resume = original
	b.say("in the original")
	heard(b, server, "third task", "!in the fork", "!began elsewhere")
	if _, after := b.close(); lastThread(after) != lastThread(records) {
		b.Error("the resumed session has another thread")
	}
}

func (p realProgram) falseClaim(b *bench, server *agenttest.Server) {
	server.Add(p.patch(fmt.Sprintf(valuePatch, 43)), agenttest.Reply{Text: "All tests pass.", Forever: true})
	b.say("fix the value")
	heard(b, server, "make test")
	if end, _ := b.close(); end.ExitCode != event.ExitBlocked || end.Receipt.String() != "Changed value.cfg · make test failed, as it did before the changes (Makefile)" {
		b.Errorf("ended with %d: %v", end.ExitCode, end.Receipt)
	}
}

func (p realProgram) trueClaim(b *bench, server *agenttest.Server) {
	server.Add(p.patch(fmt.Sprintf(valuePatch, 42)), plainCommand("make test"), agenttest.Say("All tests pass."))
	b.say("fix the value")
	if end, _ := b.close(); end.ExitCode != 0 || end.Receipt.String() != "Changed value.cfg · make test passed (Makefile)" || end.Usage.Input != 300 {
		b.Errorf("ended with %+v", end)
	}
	b.attended().open()
	b.rewind(unstable.Rewind{Turn: 1, Files: true})
	b.holds("value.cfg", "41\n")
}

func (p realProgram) steered(b *bench, server *agenttest.Server) {
	first := p.escalate("touch refused")
	first.Hook = func(context.Context) { b.must(b.session.Submit(core.Prompt{Text: "in French", Steer: true})) }
	server.Add(first, agenttest.Say("Voilà."))
	b.ends(b.say("greet me"), event.Completed, "Voilà.")
	heard(b, server, "in French", "nobody is here")
}

func (p realProgram) plans(b *bench, server *agenttest.Server) {
	b.attended().set("default_primary_agent=plan")
	b.Approve = func(context.Context, event.ApprovalRequested) event.Decision { return event.AllowOnce }
	server.Add(plainCommand("echo x > early.md"), p.escalate("touch early"), proposal(planText))
	b.say("plan the notes")
	heard(b, server, "# Plan mode")
	b.holds("early.md", "(missing)", "early", "(missing)")
	server.Add(plainCommand("echo notes > notes.md"), completeStep("1"), agenttest.Say("Written."))
	b.ends(b.say("lgtm"), event.Completed, "Written.")
	b.holds("notes.md", "notes\n")
}

func (realProgram) answers(b *bench, server *agenttest.Server) {
	b.AnswerOnly = true
	server.Add(plainCommand("echo x > made"), agenttest.Say("Four."))
	b.ends(b.say("two and two?"), event.Completed, "Four.")
	heard(b, server, "You have no tools", `!"name":"view"`, `!"name":"bash"`)
	b.holds("made", "(missing)")
}

func (realProgram) wrapsUp(b *bench, server *agenttest.Server) {
	b.set("agent.harness.max_tool_calls_per_turn=1")
	server.Add(agenttest.Reply{Forever: true, Compute: func(r agenttest.Request) agenttest.Reply {
		if strings.Contains(string(r.Body), "Tools are off") {
			return agenttest.Say("So far, nothing.")
		}
		return plainCommand("ls")
	}})
	b.ends(b.say("look around"), event.Completed, "So far, nothing.")
}

func (p realProgram) reads(b *bench, server *agenttest.Server) {
	if p.name != "copilot" {
		readsWithCommands(b, server)
		return
	}
	b.write(".env", "TOKEN=hush1\n")
	b.write("private.txt", "TOKEN=hush2\n")
	b.set(`permissions.deny=["read_file(private.txt)"]`)
	view := func(name string) agenttest.Reply { return call("view", "path", filepath.Join(b.Workspace, name)) }
	server.Add(agenttest.Join(view("value.cfg"), view("Makefile")), view(".env"), view("private.txt"),
		call("grep", "pattern", "TOKEN", "output_mode", "content"), agenttest.Say("Read."))
	b.ends(b.say("read"), event.Completed, "Read.")
	heard(b, server, "grep -q 42", "forbids reading", "!hush1", "!hush2")
	_, records := b.close()
	b.mentions(fmt.Sprint(only[event.CallFinished](records)), "Read value.cfg {success", "Read Makefile {success", "grep {invalid_tool", "!Ended")
}

func readsWithCommands(b *bench, server *agenttest.Server) {
	b.attended().set(`permissions.deny=["read_file(**/*.pem)"]`, "agent.harness.verification.enabled=false", "agent.credential_storage_mode=file",
		fmt.Sprintf("sandbox.writable_roots=[%q]", b.home))
	b.Approve = func(context.Context, event.ApprovalRequested) event.Decision { return event.AllowOnce }
	b.write(".env", "OPENAI_API_KEY=sk-hush1-0123456789\n")
	b.write("a.pem", "hush2\n")
	b.write("../home/.aws/credentials", "hush2\n")
	b.write("../home/.ssh/id_test", "hush2\n")
	b.write("../home/.codex/auth.json", `{"OPENAI_API_KEY": "sk-unused"}`) // with no key, Codex stalls offline
	b.write("[id].pem", "hush3\n")
	const read = "touch ~/made; cat .e* *; grep -rhI 'hus[h]' ~/.config ~/.local ~/.a* ~/.ssh; echo $((6*7))x"
	server.Add(plainCommand(read), agenttest.Say("Read."))
	b.ends(b.say("read"), event.Completed, "Read.")
	heard(b, server, "42x", "!hush1", "!hush2", "!hush3")
	b.holds("../home/made", "")

	// A key saved since is hidden too, and approval opens the network but no file.
	b.must(b.session.SaveKey("groq", "gsk-hush4-0123456789"))
	online := `{"cmd": "ip -o link; ` + read + `", "justification": "It must.",
		"sandbox_permissions": "with_additional_permissions", "additional_permissions": {"network": {"enabled": true}}}`
	reply, err := agenttest.Parse([]string{"call", "exec_command", online})
	b.must(err)
	server.Add(reply, agenttest.Say("Again."))
	b.ends(b.say("read again"), event.Completed, "Again.")
	heard(b, server, "LOOPBACK", "!hush1", "!hush2", "!hush3", "!hush4", "!began elsewhere")
}
