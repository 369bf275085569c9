package core_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/testing/testllama"
)

// over makes the bench talk to a built-in provider that h stands in for.
func (b *bench) over(provider string, window int, h http.Handler) *bench {
	server := httptest.NewServer(h)
	b.Cleanup(server.Close)
	b.Model = nil
	b.Env = append(b.Env, strings.ToUpper(provider)+"_API_KEY=sk-test-0123456789")
	return b.set("agent.provider="+provider, "provider_overrides."+provider+".base_url="+server.URL,
		fmt.Sprintf("provider_overrides.%s.context_window=%d", provider, window))
}

// withoutCompaction is a server that cannot compact.
func withoutCompaction(server http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/compact") || r.Header.Get("Anthropic-Beta") != "" {
			http.NotFound(w, r)
			return
		}
		server.ServeHTTP(w, r)
	})
}

func TestRequestsStayValidAcrossCompactions(t *testing.T) {
	for _, c := range []struct {
		provider string
		size     int
		mode     event.CompactionMode
	}{
		{"openai", 300, event.CompactedByProvider}, {"anthropic", 300, event.CompactedByProvider},
		{"openai", 300, event.CompactedLocally}, {"anthropic", 300, event.CompactedLocally}, {"anthropic", 3000, event.CompactedLocally},
		{"gemini", 300, event.CompactedLocally}, {"deepseek", 300, event.CompactedLocally}, {"mistral", 3000, event.CompactedLocally},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			counter := &beanCounter{steps: 60 + 30_000/c.size, size: c.size, reasoning: "One more."}
			server := agenttest.NewServer(counter.script(t))
			var h http.Handler = server
			if c.mode == event.CompactedLocally {
				h = withoutCompaction(server)
			}
			b := jarBench(t, 0).over(c.provider, 12_000, h)
			b.completes(firstInstruction)
			b.close()
			sent := server.Requests()
			b.completes("And now?")
			_, records := b.close()
			b.must(server.Err())

			compactions := only[event.Compacted](records)
			if len(compactions) < 2 || slices.ContainsFunc(compactions, func(got event.Compacted) bool { return got.Mode != c.mode }) {
				t.Fatalf("got %d compactions, the first %+v", len(compactions), compactions[:min(1, len(compactions))])
			}
			resumed := server.Requests()[len(sent)]
			if !resumed.Extends(newest(sent)) || strings.Count(allText(resumed), "<memory>") > 1 || (resumed.Summary != "") != (c.mode == event.CompactedByProvider) {
				t.Errorf("resumed with %q and\n%.3000s", resumed.Summary, allText(resumed))
			}
			if spent := only[event.Spent](records); len(spent) != counter.summaries || len(spent) > 0 && spent[0].Usage.Input == 0 {
				t.Errorf("%d summaries cost %+v", counter.summaries, spent)
			}
			// Anthropic's signatures cover the messages before them.
			for i, r := range sent[1:] {
				if c.provider == "anthropic" && !r.Compact && !r.Extends(sent[i]) && bytes.Contains(r.Body, []byte(`{"type":"thinking"`)) {
					t.Fatalf("request %d changes the history and keeps its thinking", i+1)
				}
			}
		})
	}
}

func TestAnotherModelCanReadWhatAProviderCompacted(t *testing.T) {
	for provider, c := range map[string]struct{ other, reads string }{
		"openai":    {"gpt-4.1", "answer 1."},
		"anthropic": {"claude-haiku-4-5", "The notes."},
	} {
		t.Run(provider, func(t *testing.T) {
			server := agenttest.NewServer(agenttest.Say("answer 1."+beans(1, 900)), agenttest.Say("answer 2."), agenttest.Say("The notes."),
				agenttest.Reply{Text: "Fine.", Forever: true})
			b := jarBench(t, 0).over(provider, 100_000, server)
			for _, line := range []string{firstInstruction, "More.", "/compact", "And?"} {
				b.say(line)
			}
			holds(t, allText(newest(server.Requests())), firstInstruction, "!"+c.reads)
			b.say("/model " + c.other)
			b.completes("And now?")
			b.must(server.Err())
			if last := newest(server.Requests()); last.Summary != "" || !strings.Contains(allText(last), c.reads) {
				t.Errorf("got %q and\n%s", last.Summary, allText(last))
			}
		})
	}
}

func TestAnEmptyAnswerFromTheProviderFallsBackToASummary(t *testing.T) {
	for _, provider := range []string{"openai", "anthropic"} {
		server := agenttest.NewServer(agenttest.Say(beans(1, 900)), agenttest.Say("Two."), agenttest.Reply{}, agenttest.Say("The notes."), agenttest.Say("Fine."))
		b := jarBench(t, 0).over(provider, 100_000, server)
		for _, line := range []string{firstInstruction, "More.", "/compact", "And?"} {
			b.say(line)
		}
		holds(t, allText(newest(server.Requests())), "The notes.", "!beans\n")
	}
}

func TestChainingSendsOnlyWhatIsNew(t *testing.T) {
	forgetful := agenttest.NewServer(openJar(3, 50), agenttest.Say("Done."), agenttest.Say("The notes."), openJar(4, 50), agenttest.Say("Fine."))
	first := agenttest.NewServer(agenttest.Join(agenttest.Think("Hm."), openJar(1, 900)), openJar(2, 50))
	var requests atomic.Int32
	b := jarBench(t, 0).set("agent.response_chaining=true").over("openai", 100_000, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) <= 2 {
			first.ServeHTTP(w, r)
		} else {
			forgetful.ServeHTTP(w, r)
		}
	}))
	b.completes(firstInstruction)
	b.say("/compact")
	b.completes("And?")
	b.must(first.Err())
	holds(t, string(first.Requests()[1].Body), `"store":true`, `"instructions"`, `"tools"`, "jar 1", "!"+firstInstruction)
	var chained []bool
	for _, r := range slices.Concat(first.Requests(), forgetful.Requests()) {
		chained = append(chained, r.Previous != "")
	}
	// The third is refused and sent again whole, and the sixth is the compaction.
	if want := []bool{false, true, true, false, true, false, false, true}; !slices.Equal(chained, want) {
		t.Errorf("got %v, want %v", chained, want)
	}
}

// The tiny model writes only noise, so the script answers whatever is short
// enough, and llama-server refuses the rest in its own words.
func TestALongTaskSurvivesLlamaServersOverflow(t *testing.T) {
	const window, key = 24_064, "sk-test-0123456789"
	llama := httputil.NewSingleHostReverseProxy(testllama.Start(t, window, key))
	counter := &beanCounter{steps: 2000, size: 400}
	script := agenttest.NewServer(counter.script(t))
	var overflows atomic.Int32
	b := jarBench(t, 0).over("deepseek", 200_000, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		// A token is a byte here, and the margin is for the JSON around them.
		if r.Body = io.NopCloser(bytes.NewReader(body)); len(body) < 2*window {
			script.ServeHTTP(w, r)
			return
		}
		overflows.Add(1)
		r.URL.Path = "/v1" + r.URL.Path
		llama.ServeHTTP(w, r)
	}))
	b.completes(firstInstruction)
	_, records := b.close()
	b.must(script.Err())
	if learnt := only[event.WindowLearnt](records); counter.done != 2000 || len(learnt) != int(overflows.Load()) || learnt[0].Window != window {
		t.Errorf("got %+v after %d overflows, and %+v", counter, overflows.Load(), learnt)
	}
}

func TestAProviderDoesNotCompactWhatTheUserHasGivenAFocus(t *testing.T) {
	server := agenttest.NewServer(agenttest.Say(beans(1, 900)), agenttest.Say("Two."), agenttest.Say("The notes."))
	b := jarBench(t, 0).over("openai", 100_000, server)
	for _, line := range []string{firstInstruction, "More.", "/compact the parser"} {
		b.say(line)
	}
	holds(t, allText(newest(server.Requests())), "dwell on: the parser")
}
