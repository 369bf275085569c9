package core_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/unstable"
)

// told returns all that the user was told in a log.
func told(log []event.Record) string {
	var notes []string
	for _, note := range only[event.Note](log) {
		notes = append(notes, note.Text)
	}
	return strings.Join(notes, "\n")
}

// wantCount checks how often a text is in another.
func (b *bench) wantCount(text, part string, want int) {
	b.Helper()
	if got := strings.Count(text, part); got != want {
		b.Errorf("%q is there %d times, want %d:\n%s", part, got, want, text)
	}
}

// history returns the messages of the model's last request.
func (b *bench) history() string {
	requests := b.model.Requests()
	return fmt.Sprint(requests[len(requests)-1].Messages)
}

func (b *bench) approveForeign() {
	b.Helper()
	setup, err := unstable.Load(b.Options)
	b.must(err)
	b.must(setup.Config.ApproveForeign(setup.Sources))
}

func TestASubfoldersInstructionsComeOnceAndKeepTheCache(t *testing.T) {
	b := newBench(t, call("read_file", "path", "web/a.js"), shell("cat api/b.go web/a.js"), fine, call("read_file", "path", "web/a.js"), fine)
	for name, text := range map[string]string{"web/AGENTS.md": "web-rule", "api/CLAUDE.md": "api-rule", "db/AGENTS.md": "db-rule", "web/a.js": "a", "api/b.go": "b"} {
		b.write(name, text)
	}
	b.say("go")
	_, _ = b.session.Close()
	b.Resume, b.session = core.Latest, nil
	b.say("again")
	b.say("/status")

	requests := b.model.Requests()
	b.wantCount(requests[1].LastUserText(), "web-rule", 1)
	for part, want := range map[string]int{"web-rule": 1, "api-rule": 1, "db-rule": 0} {
		b.wantCount(b.history(), part, want)
	}
	for i := 1; i < len(requests); i++ {
		if !requests[i].Extends(requests[i-1]) {
			t.Errorf("request %d does not extend the one before", i)
		}
	}
	_, log := b.close()
	b.wantCount(told(log), "api/CLAUDE.md (sent when", 1)
}

func TestInstructionsAndAHooksContextComeAgainAfterACompaction(t *testing.T) {
	b := newBench(t, call("read_file", "path", "web/a.js"), agenttest.Say(strings.Repeat("Long. ", 5000)), fine, fine, agenttest.Say("A summary."), fine)
	b.write("web/AGENTS.md", "web-rule")
	b.write("web/a.js", "a")
	b.write(".claude/settings.json", `{"hooks": {"SessionStart": [{"matcher": "compact", "hooks": [{"command": "echo hook-context"}]}]}}`)
	b.approveForeign()
	for _, line := range []string{"go", "on", "and on", "/compact", "more"} {
		b.say(line)
	}
	b.wantCount(b.lastSent(), "web-rule", 1)
	b.wantCount(b.history(), "hook-context", 1)
	b.close()
}

func TestInstructionsComeAgainWhenAPlanStartsWithAFreshContext(t *testing.T) {
	read := call("read_file", "path", "web/a.js")
	b := newBench(t, read, fine, read, fine)
	b.write("web/AGENTS.md", "web-rule")
	b.write("web/a.js", "a")
	b.say("go")
	b.must(b.session.Host().Log.Append(event.ContextReset{}))
	b.say("again")
	b.wantCount(b.history(), "web-rule", 1)
}

func TestInstructionsComeAgainAfterARewind(t *testing.T) {
	read := call("read_file", "path", "web/a.js")
	b := newBench(t, read, fine, read, fine).attended()
	b.write("web/AGENTS.md", "web-rule")
	b.write("web/a.js", "a")
	b.say("go")
	b.must(b.session.Host().Log.Append(event.Rewound{Turn: 1}))
	b.say("again")
	b.wantCount(b.history(), "web-rule", 1)
}

func TestACommandsInlineShellRunsUnderTheRules(t *testing.T) {
	b := newBench(t, fine)
	b.write(".claude/settings.json", `{"permissions": {"deny": ["Bash(touch:*)"]}}`)
	b.write(".claude/commands/save_all.md", "---\nname: Save\nallowed-tools: Bash(touch:*)\n---\nState: !`echo $1$((6*7))` !`touch ran`")
	b.say("/save_all st")
	b.wantCount(b.history(), "st42", 1)
	b.wantCount(b.history(), "forbids", 1)
	b.holds("ran", "(missing)")
	b.close()
}

func TestAnAgentForAnotherProvidersModelStartsAndADeniedOneDoesNot(t *testing.T) {
	spawn := func(name string) agenttest.Reply {
		return call("agent", "action", "spawn", "agent_type", name, "message", "x")
	}
	b := newBench(t, spawn("Explore"), spawn("a"), fine, fine)
	b.write(".claude/settings.json", `{"permissions": {"deny": ["Agent(Explore)"]}}`)
	b.write(".claude/agents/a.md", "---\nmodel: claude-haiku-4-5\ndisallowedTools: Write, Edit\n---\nReview.")
	b.say("go")
	requests := b.model.Requests()
	b.wantCount(requests[1].LastUserText(), "there is no agent_type", 1)
	tools := strings.Join(requests[2].Tools, " ")
	b.wantCount(tools, "exec_command", 1)
	b.wantCount(tools, "write_file", 0)
	b.close()
}

func TestWhatIsNotUsedIsNamedToAPersonOnce(t *testing.T) {
	b := newBench(t, fine, fine).attended()
	b.write(".claude/settings.json", `{"statusLine": {"command": "x"}, "permissions": {"deny": ["Bash(curl * | sh)"]}}`)
	b.write(".claude/commands/status.md", "Mine.")
	for _, want := range []int{1, 0} {
		b.say("/help")
		b.say("go")
		_, _ = b.session.Close()
		var log []event.Record
		for e := range b.session.Events(b.Context(), 0) {
			log = append(log, e.Record)
		}
		b.session = nil
		b.wantCount(told(log), "does not use statusLine", want)
		b.wantCount(told(log), "not offered as /status", want)
		b.wantCount(told(log), "does not apply", 1)
	}
}

func TestPermissionsShowsAndWithdrawsWhatWasSaved(t *testing.T) {
	b := newBench(t, shell("touch a"), shell("touch a"), fine, shell("touch a"), fine)
	b.Interactive = true
	b.write(".claude/settings.json", `{"permissions": {"allow": ["Bash(make:*)"]}}`)
	b.approveForeign()
	setup, err := unstable.Load(b.Options)
	b.must(err)
	b.must(setup.Remember(func(r *unstable.Trust) {
		r.Level, r.Allow, r.Hosts = unstable.TrustToolsPolicy, []string{"web_fetch(go.dev)"}, []string{"example.com"}
	}))
	b.respond(func(r event.Record) core.Input {
		if asked, ok := r.(event.ApprovalRequested); ok {
			return core.Answer{CallID: asked.CallID, Decision: event.AllowSession}
		}
		return nil
	})
	for _, line := range []string{"go", "/permissions", "/permissions withdraw 2", "/status", "/permissions withdraw all", "/status", "again"} {
		b.say(line)
	}
	if _, err := b.session.Run(b.Context(), core.Typed{Text: "/permissions withdraw 1"}); err == nil {
		t.Error("a rule was withdrawn twice")
	}
	_, log := b.close()
	for part, want := range map[string]int{
		"host example.com": 1, "1         allow web_fetch(go.dev)": 2, "tools-policy": 2, "not given": 1, "none approved": 1,
		"allow exec_command(make *) (.claude/settings.json)": 1,
	} {
		b.wantCount(told(log), part, want)
	}
	if asked := only[event.ApprovalRequested](log); len(asked) != 2 {
		t.Errorf("asked %d times", len(asked))
	}
}
