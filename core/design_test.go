package core_test

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/policy"
	"github.com/vtcode-go/vtcode/core/unstable"
)

// decides is a program's policy that is only its Decide.
type decides func(policy.Point) policy.Verdict

func (decides) Observe(event.Record)                    {}
func (d decides) Decide(at policy.Point) policy.Verdict { return d(at) }

// at returns a policy that gives a verdict at each point of type P, and otherwise passes.
func at[P policy.Point](v policy.Verdict) policy.Policy {
	return decides(func(point policy.Point) policy.Verdict {
		if _, ok := point.(P); ok {
			return v
		}
		return policy.Verdict{}
	})
}

func TestASlowCommandHoldsUpNoInputAndCanBeCancelled(t *testing.T) {
	loading, cancelled := make(chan struct{}), make(chan struct{})
	reached := sync.OnceFunc(func() { close(loading) })
	left := sync.OnceFunc(func() { close(cancelled) })
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		reached()
		<-r.Context().Done()
		left()
	}))
	defer server.Close()
	b := newBench(t, fine).attended()
	b.set("provider_overrides.ollama.base_url=" + server.URL + "/v1")
	s := b.open()
	before := s.Status().Model.Source

	b.must(s.Submit(core.Typed{Text: "/model ollama:x"}))
	<-loading
	if _, ok := s.Withdraw(); ok || s.State().InTurn {
		t.Error("something is queued or running")
	}
	b.must(s.Submit(core.Cancel{}))
	<-cancelled
	b.must(s.Idle(t.Context()))
	if end := b.say("hello"); end.Final != "Fine." || s.Status().Model.Source != before {
		t.Errorf("%+v from %+v", end, s.Status().Model)
	}
}

func TestAVerdictThatDoesNotFitItsPointFailsTheTurn(t *testing.T) {
	for want, p := range map[string]policy.Policy{
		"Block at policy.BeforeCall":    at[policy.BeforeCall](policy.Verdict{Action: policy.Block}),
		"Continue at policy.BeforeCall": at[policy.BeforeCall](policy.Verdict{Action: policy.Continue}),
		"Deny at policy.BeforeRequest":  at[policy.BeforeRequest](policy.Verdict{Action: policy.Deny}),
		"Ask at policy.BeforeRequest":   at[policy.BeforeRequest](policy.Verdict{Action: policy.Ask}),
		"cannot hold a *event.Note":     at[policy.BeforeCall](policy.Verdict{Records: []event.Record{&event.Note{}}}),
		"cannot hold a event.Delta":     at[policy.BeforeCall](policy.Verdict{Records: []event.Record{event.Delta{}}}),
		`custom record "a" is not JSON`: at[policy.BeforeCall](policy.Verdict{Records: []event.Record{event.Custom{Name: "a", Data: []byte("{")}}}),
	} {
		b := newBench(t, writeFile("a.md", "x"))
		b.Policies = []policy.Policy{p}
		end, err := core.Run(t.Context(), b.Options, "go")
		if err != nil || end.ExitCode != event.ExitError || b.read("a.md") != "(missing)" {
			t.Errorf("%s: %+v, %v", want, end, err)
		}
		b.Resume, b.Policies = core.Latest, nil
		ends := only[event.TurnEnded](recordsSoFar(t, b.open()))
		holds(t, ends[0].Reason, want, "core_test.decides")
	}
}

// recordsSoFar returns what a session's log now holds.
func recordsSoFar(t *testing.T, s *unstable.Session) (records []event.Record) {
	now, cancel := context.WithCancel(t.Context())
	cancel()
	for e := range s.Events(now, 0) {
		records = append(records, e.Record)
	}
	return records
}

func TestAProgramsOwnRecordSurvivesAResume(t *testing.T) {
	own := event.Custom{Name: "audit", Data: []byte(`{"requests":1}`)}
	b := newBench(t, fine, fine)
	b.Policies = []policy.Policy{at[policy.BeforeRequest](policy.Verdict{Records: []event.Record{own}})}
	b.say("go")
	_, _ = b.session.Close()
	b.Resume, b.session = core.Latest, nil
	b.say("again")
	_, log := b.close()
	if got := only[event.Custom](log); !reflect.DeepEqual(got, []event.Custom{own, own}) || strings.Contains(b.lastSent(), "audit") {
		t.Errorf("%+v", got)
	}
}

// tireless is a model that always says the same, and counts its requests.
type tireless struct {
	parrot
	requests int
	// calls has it make a call in every other reply.
	calls bool
}

func (m *tireless) Stream(context.Context, llm.Request, func(event.Delta)) (event.Reply, error) {
	part := event.Part{Kind: event.PartText, Text: "Done."}
	if m.requests++; m.calls && m.requests%2 == 1 {
		part = event.Part{Kind: event.PartCall, Call: event.Call{Name: "write_file", Args: fmt.Sprintf(`{"path": "%d.md", "content": ""}`, m.requests)}}
	}
	return event.Reply{Parts: []event.Part{part}, Stop: event.StopEnd}, nil
}

func TestNoPolicyKeepsASessionGoingForEver(t *testing.T) {
	goOn := policy.Verdict{Action: policy.Continue, Records: []event.Record{event.Notice{Rule: "more", Text: "More."}}}
	run := policy.Verdict{Action: policy.Run, Call: event.Call{ID: "own", Name: "code_search", Args: `{"query": "x"}`}}
	for name, c := range map[string]struct {
		policy policy.Policy
		calls  bool
		most   int
	}{
		"after each reply":      {at[policy.TextReply](goOn), false, 26},
		"after each turn":       {at[policy.TurnEnding](goOn), false, 26},
		"whenever idle":         {at[policy.Idle](goOn), false, 26},
		"with calls of its own": {at[policy.BeforeRequest](run), false, 0},
		"while the model works": {at[policy.TurnEnding](goOn), true, 602},
	} {
		model := &tireless{calls: c.calls}
		b := newBench(t).attended().set("history.persistence=none", "agent.checkpointing.enabled=false")
		b.Model, b.Policies = model, []policy.Policy{c.policy}
		b.say("go")
		if model.requests > c.most {
			t.Errorf("%s: %d requests", name, model.requests)
		}
		before := model.requests
		if b.say("go on"); c.most > 0 && model.requests == before {
			t.Errorf("%s: the user's next message got no answer", name)
		}
	}
}

func TestIdleWaitsForAQueuedCommand(t *testing.T) {
	b := newBench(t).attended()
	turn := newLatch()
	b.model.Add(turn.behind(fine))
	s := b.open()
	b.must(s.Submit(core.Prompt{Text: "go"}))
	b.must(s.Submit(core.Typed{Text: "!sleep 0.2; echo done >made"}))
	idle := make(chan error)
	go func() { idle <- s.Idle(t.Context()) }()
	close(turn.reached)
	b.must(<-idle)
	b.holds("made", "done\n")
}

func TestThePackagesStayFewAndSmall(t *testing.T) {
	lines, methods := 0, 0
	files, _ := filepath.Glob("*.go")
	for _, file := range files {
		if text := textOf(file); !strings.HasSuffix(file, "_test.go") {
			lines += strings.Count(text, "\n")
			methods += strings.Count(text, " *Session) ")
		}
	}
	public := 0
	_ = filepath.WalkDir(".", func(path string, entry fs.DirEntry, _ error) error {
		if entry.Name() == "internal" || entry.Name() == "testdata" {
			return filepath.SkipDir
		}
		if sources, _ := filepath.Glob(filepath.Join(path, "*.go")); len(sources) > 0 {
			public++
		}
		return nil
	})
	folders, _ := os.ReadDir("internal")
	if lines > 1200 || methods > 40 || public > 15 || len(folders) > 10 {
		t.Errorf("core has %d lines and %d methods of Session, with %d public packages and %d folders in internal; a feature belongs in a package under internal/feature",
			lines, methods, public, len(folders))
	}
}

func TestAnApprovedPlansTurnIsNotNamedAfterASteeringMessage(t *testing.T) {
	b := planBench(t, proposal(planText)).attended()
	b.say("add notes")
	steps := implementation()
	steer := func() { b.must(b.session.Submit(core.Prompt{Text: "and be brief", Steer: true})) }
	b.model.Add(after(steer, steps[0]), steps[1])
	_, err := b.session.Run(t.Context(), core.PlanChoice{Decision: event.PlanExecute})
	b.must(err)
	if turns := b.session.Checkpoints(); len(turns) != 2 || turns[0].Message != "add notes" || turns[1].Message != "Implement the plan" {
		t.Errorf("%+v", turns)
	}
}
