package network

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/setup"
	"github.com/vtcode-go/vtcode/core/runloop"
)

func attendedGate(t *testing.T) *Gate {
	s, err := setup.Bare(setup.Options{Workspace: t.TempDir(), Env: []string{"HOME=" + t.TempDir()}, Interactive: true})
	if err != nil {
		t.Fatal(err)
	}
	h := feature.NewHost(t.Context(), feature.Place{Log: store.Memory()}, feature.Env{Setup: *s}, nil)
	h.Loop = runloop.New(runloop.Config{Log: h.Log})
	return newGate(h)
}

// open waits for the question on the screen, and checks which hosts it is about.
func open(t *testing.T, g *Gate, hosts string) event.QuestionAsked {
	t.Helper()
	time.Sleep(gatherTime)
	synctest.Wait()
	asked := g.host.State().Questions
	if len(asked) != 1 || asked[0].Questions[0].ID != hosts {
		t.Fatalf("want a question about %s, got %+v", hosts, asked)
	}
	return asked[0]
}

func answer(t *testing.T, g *Gate, hosts, label string) {
	t.Helper()
	if err := g.host.Loop.Answer(event.QuestionAnswered{ID: open(t, g, hosts).ID, Answers: map[string]event.Choice{hosts: {Selected: label}}}); err != nil {
		t.Fatal(err)
	}
}

func TestHostsThatArriveTogetherAreOneQuestion(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := attendedGate(t)
		var connections sync.WaitGroup
		connect := func(host string, port uint16, want bool) {
			connections.Go(func() {
				if got := g.Ask(t.Context(), host, port, ""); got != want {
					t.Errorf("%s got %t", host, got)
				}
			})
			synctest.Wait()
		}
		connect("a.test", 443, true)
		connect("b.test", 443, true)
		connect("a.test", 80, true)
		open(t, g, "a.test b.test")
		connect("b.test", 443, true)
		connect("localhost", 5432, false)
		if time.Sleep(time.Hour); !g.Holding() {
			t.Error("nothing is held")
		}
		answer(t, g, "a.test b.test", allowSession)
		answer(t, g, "localhost:5432", deny)
		connections.Wait()
		if g.Observe(event.ApprovalsWithdrawn{}); g.Allows("a.test", 443) {
			t.Error("a withdrawn host is still allowed")
		}
	})
}

func TestAQuestionOutlastsARetryButNotItsCommand(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := attendedGate(t)
		try := func() {
			ctx, cancel := context.WithTimeout(t.Context(), 15*time.Second)
			defer cancel()
			if g.Ask(ctx, "a.test", 443, "") {
				t.Error("it was allowed")
			}
		}
		try()
		first := open(t, g, "a.test")
		if try(); open(t, g, "a.test").ID != first.ID {
			t.Error("the retry was a new question")
		}
		time.Sleep(retryTime)
		if synctest.Wait(); len(g.host.State().Questions) > 0 || g.Holding() || len(g.denied) > 0 {
			t.Errorf("the question is still open, or counts as denied: %v", g.denied)
		}
	})
}
