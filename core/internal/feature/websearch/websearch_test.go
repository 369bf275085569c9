package websearch_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
)

// A vendor is a provider with the mark of its search tool, and its answers to a search in order.
type vendor struct {
	name, path, tool string
	answers          []string
}

var anthropic = vendor{"anthropic", "/v1", "web_search_20250305", []string{
	`{"stop_reason": "pause_turn", "content": [{"type": "server_tool_use", "id": "s1"},
		{"type": "web_search_tool_result", "content": [{"type": "web_search_result", "title": "Go", "url": "https://go.dev"}]}],
		"usage": {"input_tokens": 5, "server_tool_use": {"web_search_requests": 1}}}`,
	`{"stop_reason": "end_turn", "content": [{"type": "text", "text": "It is out.", "citations": [{"title": "Go", "url": "https://go.dev"}]}],
		"usage": {"output_tokens": 2}}`,
}}

// searchWith has a model search once, and returns the result, what was spent on it, and the searches' requests.
func searchWith(t *testing.T, v vendor, settings ...string) (result event.Result, spent event.Spent, requests []string) {
	t.Helper()
	model := agenttest.NewServer()
	model.Add(agenttest.Call("web_search", `{"query": "go release"}`), agenttest.Say("Done."))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if !strings.Contains(string(body), v.tool) {
			r.Body = io.NopCloser(strings.NewReader(string(body)))
			model.ServeHTTP(w, r)
			return
		}
		requests = append(requests, string(body))
		fmt.Fprint(w, v.answers[len(requests)-1])
	}))
	defer server.Close()
	s, err := core.Open(t.Context(), core.Options{
		Workspace: t.TempDir(), Env: []string{"HOME=" + t.TempDir(), strings.ToUpper(v.name) + "_API_KEY=sk-test-0123456789"},
		Overrides: append(settings, "sandbox.mode=off", "agent.provider="+v.name, "provider_overrides."+v.name+".base_url="+server.URL+v.path),
	})
	testtree.Must(t, err)
	_, err = s.Run(t.Context(), core.Prompt{Text: "go"})
	testtree.Must(t, err)
	_, err = s.Close()
	testtree.Must(t, err)
	for e := range s.Events(t.Context(), 0) {
		switch r := e.Record.(type) {
		case event.CallFinished:
			result = r.Result
		case event.Spent:
			spent = r
		}
	}
	return result, spent, requests
}

func TestEachProvidersSearchGivesTextAndLinksAndIsPaidFor(t *testing.T) {
	for _, v := range []vendor{anthropic,
		{"openai", "/v1", `{"type":"web_search"}`, []string{`{"output": [{"type": "web_search_call"}, {"type": "message", "content": [
			{"type": "output_text", "text": "It is out.", "annotations": [{"type": "url_citation", "title": "Go", "url": "https://go.dev"}]}]}],
			"usage": {"input_tokens": 5, "output_tokens": 2}}`}},
		{"gemini", "/v1beta", "googleSearch", []string{`{"candidates": [{"content": {"parts": [{"text": "Hm.", "thought": true}, {"text": "It is out."}]},
			"groundingMetadata": {"webSearchQueries": ["go"], "groundingChunks": [{"web": {"uri": "https://go.dev", "title": "Go"}}]}}],
			"usageMetadata": {"promptTokenCount": 5, "candidatesTokenCount": 2}}`}},
		{"openrouter", "/v1", "openrouter:web_search", []string{`{"choices": [{"message": {"content": "It is out.",
			"annotations": [{"type": "url_citation", "url_citation": {"title": "Go", "url": "https://go.dev"}}]}}],
			"usage": {"prompt_tokens": 5, "completion_tokens": 2, "cost": 0.02}}`}},
	} {
		result, spent, requests := searchWith(t, v, `permissions.allow=["web_search"]`)
		if result.Text() != "It is out.\n- Go: https://go.dev" || spent.Usage != (event.Usage{Input: 5, Output: 2}) || spent.Cost < 0.01 {
			t.Fatalf("%s: %q for %+v", v.name, result.Text(), spent)
		}
		last := requests[len(requests)-1]
		if !strings.Contains(last, "go release") || strings.Contains(last, "exec_command") || len(requests) > 1 && !strings.Contains(last, "server_tool_use") {
			t.Errorf("%s was sent %s", v.name, last)
		}
	}
}

func TestASearchNeedsLeaveAndBudget(t *testing.T) {
	for want, settings := range map[string][]string{
		`add "web_search" to permissions.allow`: nil,
		"budget is spent":                       {`permissions.allow=["web_search"]`, "agent.harness.max_budget_usd=0.0000001"},
	} {
		if result, _, requests := searchWith(t, anthropic, settings...); requests != nil || !strings.Contains(result.Text(), want) {
			t.Errorf("%q after %d searches", result.Text(), len(requests))
		}
	}
}
