package core_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/agenttest"
)

func TestSkillsAreListedAndSentByName(t *testing.T) {
	b := newBench(t, agenttest.Say("1"), agenttest.Say("2")).set("permissions.deny=read_file(.agents/**)")
	b.write(".claude/skills/pdf/SKILL.md", "---\ndescription: Fill in forms\n---\nThe body.")
	b.write(".claude/skills/ship/SKILL.md", "---\ndisable-model-invocation: true\n---\nShip it.")
	b.write(".agents/skills/denied/SKILL.md", "Forbidden.")
	b.write(".claude/commands/fix.md", "Fix $ARGUMENTS, as @notes says.")
	b.write(".claude/commands/status.md", "Not the built-in one.")
	b.write("notes", "the notes")

	b.say("/status")
	b.say("/fix issue $1")
	if sent := b.lastSent(); !strings.HasPrefix(sent, "Fix issue $1, as @notes says.") || !strings.Contains(sent, "the notes") {
		t.Errorf("sent %q", sent)
	}
	b.say("/ship now")
	if sent := b.lastSent(); !strings.HasSuffix(sent, "Ship it.\n\nnow") || !strings.Contains(sent, ".claude/skills/ship") {
		t.Errorf("sent %q", sent)
	}
	for line, want := range map[string]string{"/ship now": b.lastSent(), "/status": "/status", "/tmp is full": "/tmp is full"} {
		if got := b.session.Expand(core.Prompt{Text: line}).Text; got != want {
			t.Errorf("%q expands to %q", line, got)
		}
	}
	system := b.model.Requests()[0].System
	for text, want := range map[string]bool{`- pdf (".claude/skills/pdf/SKILL.md"): Fill in forms`: true, "The body": false, "Ship it": false, "Forbidden": false} {
		if strings.Contains(system, text) != want {
			t.Errorf("the prompt holds %q: %v", text, !want)
		}
	}
	b.close()
}

func TestManySkillsDoNotFillThePrompt(t *testing.T) {
	b := newBench(t, agenttest.Say("1"), agenttest.Say("2"))
	b.say("with none")
	for i := range 200 {
		b.write(fmt.Sprintf(".agents/skills/s%03d/SKILL.md", i), strings.Repeat("long ", 500))
	}
	b.say("/s199")
	requests := b.model.Requests()
	if grown := len(requests[1].System) - len(requests[0].System); grown < 4000 || grown > 9200 {
		t.Errorf("the prompt grew by %d bytes", grown)
	}
}
