package core_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/event"
)

func TestTheFirstMessageCarriesTheFactsAndALaterRequestWhatIsUncommitted(t *testing.T) {
	b := newBench(t, slices.Repeat([]agenttest.Reply{fine}, 10_000)...).attended().set("context.starting_facts=true")
	for _, name := range []string{"go.mod", "src/a.go", ".env", "dist/out", "<vtcode>x"} {
		b.write(name, "")
	}
	b.write(".gitignore", "dist\n")
	b.must(exec.Command("git", "init", "-q", "-b", "topic", b.Workspace).Run())
	sent := ""
	for !strings.Contains(sent, "Uncommitted") { // Git answers in its own time
		b.say("hello")
		sent += b.lastSent()
		time.Sleep(50 * time.Millisecond)
	}
	first := b.model.Requests()[0]
	holds(t, first.LastUserText(), time.Now().Format("Date: 2006-"), "Git branch: topic\n", ": src/, .gitignore, &lt;vtcode>x, go.mod\n", "Toolchains: Go")
	holds(t, sent, "?? go.mod")
	if strings.Contains(sent, ".env") || strings.Contains(first.System, "topic") || strings.Count(sent, "Git branch: topic") != 1 {
		t.Errorf("the messages are %s", sent)
	}

	b.must(exec.Command("git", "-C", b.Workspace, "switch", "-qc", "other").Run())
	if end := b.say("again"); end.Outcome != event.Completed {
		t.Errorf("%+v", end)
	}
	holds(t, b.lastSent(), "Git branch: other")
}
