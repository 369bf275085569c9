package probe

import (
	"testing"

	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/event"
)

func TestTheUserHearsOfEachHitAndTheModelOnceABatch(t *testing.T) {
	var p Probe
	screen := func(reply agenttest.Reply) (told string) {
		for _, r := range p.Screen(t.Context(), agenttest.NewModel(reply), "Read a", "text") {
			switch r.(type) {
			case event.Note:
				told += "u"
			case event.Notice:
				told += "m"
			}
		}
		return told + " "
	}
	hit := agenttest.Say("**Suspect**")
	got := screen(agenttest.Say("CLEAN")) + screen(agenttest.Status(400, "no")) + screen(hit) + screen(hit)
	p.Observe(event.Reply{})
	if got += screen(hit); got != " u um u um " {
		t.Errorf("got %q", got)
	}
}
