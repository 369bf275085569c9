package network

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/setup"
	"github.com/vtcode-go/vtcode/core/runloop"
	"github.com/vtcode-go/vtcode/core/sandbox"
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
		expect := func(host string, port uint16, want bool) {
			connections.Go(func() {
				if got := g.Ask(t.Context(), host, port, ""); got != want {
					t.Errorf("%s got %t", host, got)
				}
			})
			synctest.Wait()
		}
		expect("a.test", 443, true)
		expect("b.test", 443, true)
		expect("a.test", 80, true)
		open(t, g, "a.test b.test")
		expect("b.test", 443, true)
		expect("localhost", 5432, false)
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
		if g.Holding() {
			t.Error("a connection that has gone is held")
		}
		if try(); open(t, g, "a.test").ID != first.ID {
			t.Error("the retry was a new question")
		}
		time.Sleep(retryTime)
		if synctest.Wait(); len(g.host.State().Questions) > 0 || g.Holding() || len(g.denied) > 0 {
			t.Errorf("the question is still open, or counts as denied: %v", g.denied)
		}
	})
}

// connect has a connection wait for its answer, which it then sends.
func connect(t *testing.T, g *Gate, host, via string) <-chan bool {
	allowed := make(chan bool, 1)
	go func() { allowed <- g.Ask(t.Context(), host, 443, via) }()
	synctest.Wait()
	return allowed
}

func TestAllowOnceLastsUntilACommandStartsAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := attendedGate(t)
		during := func(effect event.Effect, work func()) {
			g.aroundCall(t.Context(), event.Call{}, effect, func() event.Result { work(); return event.Result{} })
		}
		expect := func(want bool) func() {
			return func() {
				if g.Allows("a.test", 443) != want {
					t.Errorf("the host is allowed: %t", !want)
				}
			}
		}
		command := event.Effect{Command: "curl"}
		during(command, func() {
			allowed := connect(t, g, "a.test", "")
			answer(t, g, "a.test", allowOnce)
			<-allowed
			during(command, expect(true))
		})
		during(event.Effect{Command: "curl", Session: "1"}, expect(true))
		during(event.Effect{}, expect(true))
		during(command, expect(false))
	})
}

func TestAnAnsweredHostIsNotAskedAboutAgain(t *testing.T) {
	for label, want := range map[string]bool{allowSession: true, deny: false} {
		synctest.Test(t, func(t *testing.T) {
			g := attendedGate(t)
			first := connect(t, g, "a.test", "")
			answer(t, g, "a.test", label)
			if <-first != want || g.Ask(t.Context(), "a.test", 443, "") != want {
				t.Errorf("%s did not hold", label)
			}
		})
	}
}

func TestAQuestionSaysWhatIsPrivate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := attendedGate(t)
		connect(t, g, "a.test", "")
		connect(t, g, "localhost", "")
		connect(t, g, "10.0.0.1", "")
		connect(t, g, "10.0.0.2", "b.test")
		q := open(t, g, "a.test localhost:443 10.0.0.1:443 10.0.0.2:443").Questions[0]
		const want = "a.test, localhost:443 (a server of yours, outside the sandbox), 10.0.0.1:443 (a private address), 10.0.0.2:443 (the private address of b.test)."
		if q.Header != "Connect to a.test and 3 more" || !strings.Contains(q.Text, want) {
			t.Errorf("got %+v", q)
		}
	})
}

func TestAQuestionHasABoundedNumberOfHosts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := attendedGate(t)
		var names []string
		for i := range maxHosts + 1 {
			names = append(names, fmt.Sprintf("h%d.test", i))
			connect(t, g, names[i], "")
		}
		answer(t, g, strings.Join(names[:maxHosts], " "), deny)
		if q := open(t, g, names[maxHosts]).Questions[0]; q.Header != "Connect to "+names[maxHosts] {
			t.Errorf("got %+v", q)
		}
	})
}

func TestOnlyAnswersToItsOwnQuestionsAllowAHost(t *testing.T) {
	g := attendedGate(t)
	g.Observe(event.QuestionAnswered{Rule: "other", Answers: map[string]event.Choice{"a.test": {Selected: allowSession}}})
	if g.Allows("a.test", 443) {
		t.Error("the host is allowed")
	}
}

func TestAnAnnouncementSaysWhenThePortIsAnother(t *testing.T) {
	for port, want := range map[uint16]string{80: "localhost:8080 (its own port, 80, is taken here)", 8080: "localhost:8080"} {
		if got := announcement(sandbox.Server{Port: port, Address: "localhost:8080"}); !strings.HasSuffix(got, want) {
			t.Errorf("got %q", got)
		}
	}
}
