package core_test

import (
	"testing"

	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/event"
)

func TestPagePromptIsOnlyTextForTheModel(t *testing.T) {
	for _, c := range []struct {
		prompt   string
		planning bool
	}{
		{"implement", true}, {"abandon plan", true}, {"keep planning", true}, {"make a plan", false},
		{"remember that we use pnpm", false}, {"/exit", false}, {"!touch made", false}, {"read @notes.md", false},
	} {
		t.Run(c.prompt, func(t *testing.T) {
			b := newBench(t, agenttest.Reply{Text: "Noted.", Forever: true}).attended()
			if c.planning {
				b = planBench(t, proposal(planText), agenttest.Reply{Text: "Noted.", Forever: true}).attended()
				b.say("add notes")
			} else {
				b.open()
			}
			b.write("notes.md", "notes")
			s, agent := b.session, b.session.Status().Agent
			b.must(s.Host().Send(event.UserMessage{Text: c.prompt, Origin: "http://localhost:5173", QueueID: "page_1"}, false))
			b.must(s.Idle(t.Context()))
			_, records := b.close()
			messages := only[event.UserMessage](records)
			if len(messages) == 0 || messages[len(messages)-1].Full() != c.prompt || s.Status().Agent != agent ||
				len(only[event.PlanResolved](records))+len(only[event.Spent](records))+len(only[event.CallAdmitted](records)) > 0 {
				t.Errorf("got %+v", records)
			}
		})
	}
}
