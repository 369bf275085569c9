package core_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/event"
)

func TestASettingChangesWhatItNames(t *testing.T) {
	for setting, applies := range map[string]func(*bench) bool{
		"tools.client_tool_search=false": func(b *bench) bool {
			b.withMCP(mcpServer(15)).resultOf(shell("true"))
			return strings.Contains(mcpTools(b.model.Requests()[0]), "mcp__s__tool14")
		},
		"ide_context.enabled=false": func(b *bench) bool {
			b.Env = append(b.Env, "VT_IDE_CONTEXT_FILE="+b.Workspace+"/ide.json")
			b.attended().write("ide.json", `{"version": 1, "active_file": {"path": "a.go"}}`)
			return b.open().EditorFile() == ""
		},
		"context.dynamic.tool_output_threshold=1024": func(b *bench) bool {
			return strings.Contains(b.resultOf(shell("sh -c 'seq 1000; :' >&2")), "spool_path")
		},
		"timeouts.long_running_command_ceiling_seconds=1": func(b *bench) bool {
			return !strings.Contains(b.resultOf(shell("sleep 600")), "exit_code")
		},
		"tools.max_consecutive_blocked_tool_calls_per_turn=1": func(b *bench) bool {
			b.model.Add(runaway(func(n int) agenttest.Reply { return call(fmt.Sprint("tool", n)) }))
			b.say("go")
			return len(b.model.Requests()) == 3
		},
		"context.max_context_tokens=3000": func(b *bench) bool {
			b.model.Add(agenttest.Reply{Text: "Fine.", Forever: true})
			b.say(strings.Repeat("many words ", 4000))
			_, records := b.close()
			return len(only[event.Compacting](records)) > 0
		},
		"sandbox.network=true": func(b *bench) bool { return b.loaded().SandboxConfig().Network },
		"agent.harness.verification.default_verifier_override='test -f b.c'": func(b *bench) bool {
			b.model.Add(writeFile("a.c", ""), alwaysDone)
			return b.say("go").Outcome == event.Blocked
		},
		"agent.harness.verification.fix_edits=1": func(b *bench) bool {
			b.set("agent.harness.verification.max_unverified_mutations=1").write("Makefile", "test:\n\ttest -f b.c\n")
			b.model.Add(shell("touch a.c"), shell("make test"), shell("touch b.c"), shell("touch c.c"), agenttest.Reply{Text: "Done.", Forever: true})
			b.say("go")
			return b.read("b.c")+b.read("c.c") == "(missing)"
		},
		"agent.harness.max_parallel_tool_calls=1": func(b *bench) bool {
			b.resultOf(agenttest.Join(shell("ls ."), shell("ls .."), shell("ls -a"), shell("ls -l")))
			_, records := b.close()
			running, most := 0, 0
			for _, r := range records {
				switch r.(type) {
				case event.CallAdmitted:
					running++
				case event.CallFinished:
					running--
				}
				most = max(most, running)
			}
			return most <= 2 // the next call is admitted while it waits
		},
	} {
		t.Run(setting, func(t *testing.T) {
			t.Parallel()
			if !applies(newBench(t).set(setting)) {
				t.Error("it has no effect")
			}
		})
	}
}

func TestAReloadKeepsTheModelAndTheAgent(t *testing.T) {
	b := newBench(t).attended()
	server := b.served(agenttest.Say("One."), agenttest.Say("Two."))
	b.Env = append(b.Env, "GROQ_API_KEY=gsk-0123456789")
	b.say("one")
	b.write("../home/.config/vtcode/vtcode.toml", "default_primary_agent = 'plan'\nagent.default_model = 'other'")
	await(b, func(event.SettingsReloaded) bool { return true })
	b.say("two")
	if sent := server.Requests(); sent[1].Model != sent[0].Model || b.session.Status().Agent != "build" {
		t.Errorf("%s went on as %s", sent[1].Model, b.session.Status().Agent)
	}
}

func TestTheUsersLimitOnTheAgeOfSnapshotsHolds(t *testing.T) {
	b, then := newBench(t).set("agent.checkpointing.max_age_days=1"), time.Now().AddDate(0, 0, -2)
	old, _ := filepath.Glob(b.stateOf("snapshots", b.saved("task", shell("touch notes.md"))+"/*"))
	b.must(os.Chtimes(old[0], then, then))
	b.saved("later", shell("touch more.md"))
	if _, err := os.Stat(old[0]); err == nil {
		t.Error("it was kept")
	}
}
