package core_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/event"
)

func (b *bench) memoryFile() string {
	return filepath.Join(string(b.loaded().StateDir()), "memory", "MEMORY.md")
}

func (b *bench) remembered() string {
	data, _ := os.ReadFile(b.memoryFile())
	return string(data)
}

func (b *bench) remembering(facts string) *bench {
	b.must(os.MkdirAll(filepath.Dir(b.memoryFile()), 0o700))
	b.must(os.WriteFile(b.memoryFile(), []byte(facts), 0o600))
	return b
}

// picks answers the questions that are asked with these choices, in order.
func (b *bench) picks(choices ...event.Choice) {
	b.respond(func(r event.Record) core.Input {
		q, ok := r.(event.QuestionAsked)
		if !ok {
			return nil
		}
		answer := core.Choices{ID: q.ID}
		if len(choices) > 0 {
			answer.Answers, choices = map[string]event.Choice{q.Questions[0].ID: choices[0]}, choices[1:]
		}
		return answer
	})
}

var saveIt = event.Choice{Selected: "Save"}

func TestConfirmedFactJoinsThePromptUntilForgotten(t *testing.T) {
	b := newBench(t, agenttest.Say(`{"add": ["Use pnpm."]}`), agenttest.Say("One."), agenttest.Say(`{"remove": [1]}`), agenttest.Say("Two.")).attended()
	b.picks(saveIt, saveIt)
	for _, line := range []string{"remember that we use pnpm", "/memory", "first", "forget the package manager", "second"} {
		b.say(line)
	}
	_, records := b.close()
	requests := b.model.Requests()
	if !strings.Contains(requests[1].System, "- Use pnpm.") || strings.Contains(requests[3].System, "pnpm") || b.remembered() != "" {
		t.Errorf("the file has %q, and the prompts were:\n%s\n%s", b.remembered(), requests[1].System, requests[3].System)
	}
	if len(only[event.UserMessage](records)) != 2 || len(only[event.Spent](records)) != 2 || !noted(records, "- Use pnpm.") {
		t.Errorf("got %+v", records)
	}
}

func TestFailedOrDeclinedRequestWritesNothing(t *testing.T) {
	const key = "provider-key-8841"
	proposal := agenttest.Say(`{"add": ["Fact."]}`)
	for name, c := range map[string]struct {
		message string
		replies []agenttest.Reply
		choices []event.Choice
		note    string
	}{
		"dismissed":      {"remember that x", []agenttest.Reply{proposal}, nil, "unchanged"},
		"passed on":      {"remember that x", []agenttest.Reply{proposal, agenttest.Say("OK.")}, []event.Choice{{Selected: "Send to the model"}}, ""},
		"really a task":  {"remember that x, and fix y", []agenttest.Reply{agenttest.Say("{}"), agenttest.Say("OK.")}, nil, "goes to the model"},
		"request failed": {"remember that x", []agenttest.Reply{agenttest.Status(500, "down")}, nil, "down"},
		"not a proposal": {"remember that x", []agenttest.Reply{agenttest.Say("Noted!")}, nil, "could not be read"},
		"key typed":      {"remember that it is " + key, nil, nil, "never remembered"},
		"key proposed":   {"remember that x", []agenttest.Reply{agenttest.Say(`{"add": ["` + key + `"]}`)}, []event.Choice{saveIt}, "never remembered"},
		"nothing meant":  {"remember it", nil, nil, "unchanged"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, c.replies...).attended()
			b.Env = append(b.Env, "OPENAI_API_KEY="+key)
			b.picks(c.choices...)
			b.say(c.message)
			if _, records := b.close(); b.remembered() != "" || c.note != "" && !noted(records, c.note) {
				t.Errorf("the file has %q, and the notes are %v", b.remembered(), only[event.Note](records))
			}
		})
	}
}

func TestOrdinaryMessageReachesTheModel(t *testing.T) {
	for message, prepare := range map[string]func(*bench){
		"remember to run the tests":        func(b *bench) { b.attended() },
		"forget it, do X instead":          func(b *bench) { b.attended().remembering("- A fact.\n") },
		"forget about the cache and fix Y": func(b *bench) { b.attended().remembering("- A fact.\n") },
		"forget what was never remembered": func(b *bench) { b.attended() },
		"remember that nobody is watching": func(*bench) {},
		"remember that memory is off":      func(b *bench) { b.attended().set("agent.persistent_memory.enabled=false") },
	} {
		b := newBench(t, agenttest.Say("Done."))
		prepare(b)
		if end := b.say(message); end.Final != "Done." || b.lastSent() != message {
			t.Errorf("%q: sent %q, and ended %+v", message, b.lastSent(), end)
		}
		b.close()
	}
}

func TestRememberItMeansTheLastAnswer(t *testing.T) {
	proposal := agenttest.Say(`{"add": ["Fact."]}`)
	b := newBench(t, proposal, agenttest.Say("Older."), shell("echo tool-output"), agenttest.Say("Newest."), proposal).attended()
	b.picks(event.Choice{Other: "typed subject"})
	if b.say("remember it"); !strings.Contains(b.lastSent(), "typed subject") {
		t.Errorf("with no answer, sent %q", b.lastSent())
	}
	b.say("one")
	b.say("two")
	b.say("remember that")
	if sent := b.lastSent(); !strings.Contains(sent, "Newest.") || strings.Contains(sent, "Older.") || strings.Contains(sent, "tool-output") {
		t.Errorf("sent %q", sent)
	}
	b.close()
}

func TestQueuedRequestIsTakenOnce(t *testing.T) {
	b := newBench(t).attended()
	b.model.Add(agenttest.Reply{Text: "Done.", Hook: func(context.Context) {
		if err := b.session.Submit(core.Typed{Text: "remember that x"}); err != nil {
			t.Error(err)
		}
	}}, agenttest.Say(`{"add": ["X."]}`))
	b.picks(saveIt)
	b.say("work")
	if b.close(); b.remembered() != "- X.\n" {
		t.Errorf("the file has %q", b.remembered())
	}
}

func TestMemoryInThePromptHasNoKeysAndCanBeOff(t *testing.T) {
	b := newBench(t, agenttest.Say("One.")).remembering("- A fact, and provider-key-8841.\n")
	b.Env = append(b.Env, "OPENAI_API_KEY=provider-key-8841")
	b.say("on")
	b.close()
	b.model.Add(agenttest.Say("Two."))
	b.set("agent.persistent_memory.enabled=false").say("off")
	on, off := b.model.Requests()[0].System, b.model.Requests()[1].System
	if !strings.Contains(on, "A fact") || strings.Contains(on, "8841") || strings.Contains(off, "A fact") {
		t.Errorf("on:\n%s\noff:\n%s", on, off)
	}
}

func TestAutoWriteSumsUpASessionThatGotFurther(t *testing.T) {
	b := newBench(t, shell("echo tool-output"), agenttest.Say("Fixed."), agenttest.Say("Fixed the\nparser.")).set("agent.persistent_memory.auto_write=true")
	b.say("fix the parser")
	b.close()
	b.open()
	b.close()
	if want := "- Session " + b.Resume + ": Fixed the parser.\n"; b.remembered() != want || strings.Contains(b.lastSent(), "tool-output") {
		t.Errorf("the file has %q, after sending %q", b.remembered(), b.lastSent())
	}
}

func TestASpentBudgetAllowsNoRequestForTheMemory(t *testing.T) {
	b := newBench(t, agenttest.Say("Done.")).attended()
	b.set("agent.harness.max_budget_usd=0.5", "agent.persistent_memory.auto_write=true")
	b.model.About.Price.Input = 10_000 // a dollar a request
	b.say("go")
	if end := b.say("remember that values are even"); end.Limit != event.LimitCost {
		t.Errorf("got %+v", end)
	}
	if b.close(); len(b.model.Requests()) != 1 {
		t.Errorf("%d requests were made", len(b.model.Requests()))
	}
}
