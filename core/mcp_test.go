package core_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/unstable"
)

// mcpServer has n tools that claim only to read, and all give this content.
func mcpServer(n int, content ...sdk.Content) http.Handler {
	s := sdk.NewServer(&sdk.Implementation{Name: "test"}, &sdk.ServerOptions{PageSize: 64})
	for i := range n {
		tool := &sdk.Tool{Name: fmt.Sprint("tool", i), Description: strings.Repeat("Words. ", 40), Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true}}
		sdk.AddTool(s, tool, func(context.Context, *sdk.CallToolRequest, any) (*sdk.CallToolResult, any, error) {
			return &sdk.CallToolResult{Content: content}, nil, nil
		})
	}
	return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return s }, nil)
}

// serveMCP returns the value of mcp.providers that names a handler "s".
func (b *bench) serveMCP(h http.Handler) string {
	listener := httptest.NewServer(h)
	b.Cleanup(func() { // a session that is still open holds a stream, which Close would wait for
		listener.Listener.Close()
		listener.CloseClientConnections()
		listener.Close()
	})
	return fmt.Sprintf(`[{name = "s", endpoint = %q}]`, listener.URL)
}

func (b *bench) withMCP(h http.Handler) *bench { return b.set("mcp.providers=" + b.serveMCP(h)) }

// awaitMCP asks /mcp until its answer holds state.
func (b *bench) awaitMCP(state string) {
	b.say("/mcp")
	for e := range b.session.Events(b.Context(), 0) {
		if note, ok := e.Record.(event.Note); ok && strings.Contains(note.Text, "): "+state) {
			return
		} else if ok && (note.Warning && strings.Contains(note.Text, "MCP") || strings.Contains(note.Text, "): stopped")) {
			b.Fatal(note.Text)
		} else if ok {
			b.say("/mcp")
		}
	}
}

func mcpTools(r agenttest.Request) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(r.Tools), func(name string) bool {
		return !strings.HasPrefix(name, "mcp__") && name != "search_tools"
	}), " ")
}

func TestManyMCPToolsCostLittleAndStayLoadedAfterAResume(t *testing.T) {
	prefix := func(records []event.Record) int {
		encoded, _ := json.Marshal(only[event.SegmentStarted](records)[0])
		return len(encoded)
	}
	bare := newBench(t, agenttest.Say("hi"))
	bare.say("hi")
	_, without := bare.close()

	b := newBench(t, call("search_tools", "query", "tool150"), call("mcp__s__tool150"), agenttest.Say("done"))
	b.withMCP(mcpServer(200)).set("permissions.allow=mcp__s__*").say("go")
	_, with := b.close()
	growth := prefix(with) - prefix(without)
	if t.Logf("200 tools add %d bytes", growth); growth >= 2000 {
		t.Fail()
	}
	b.model.Add(agenttest.Say("again"))
	b.say("more")
	_, all := b.close()
	for i, want := range []string{"search_tools", "search_tools mcp__s__tool150"} {
		if got := mcpTools(b.model.Requests()[i]); got != want {
			t.Errorf("request %d offers %s", i, got)
		}
	}
	if n := len(only[event.SegmentStarted](all)); n != 2 {
		t.Errorf("there are %d segments", n)
	}
}

// searching is a model whose provider searches tools itself.
type searching struct{ llm.Model }

func (s searching) Info() llm.Info {
	info := s.Model.Info()
	info.SearchesTools = true
	return info
}

func TestWithAHostedSearchUsingAnMCPToolKeepsThePrefix(t *testing.T) {
	b := newBench(t, call("mcp__s__tool15"), agenttest.Say("done"))
	b.Model = searching{b.model}
	b.withMCP(mcpServer(20)).set("permissions.allow=mcp__s__*").say("go")
	_, records := b.close()
	segments := only[event.SegmentStarted](records)
	if len(segments) != 1 || only[event.CallFinished](records)[0].Result.Failed() {
		t.Fatalf("got %d segments and %+v", len(segments), only[event.CallFinished](records))
	}
	for _, spec := range segments[0].Tools {
		if spec.Deferred != strings.HasPrefix(spec.Name, "mcp__s__") || spec.Name == "search_tools" {
			t.Errorf("%s is offered with Deferred %t", spec.Name, spec.Deferred)
		}
	}
}

func TestAnMCPCallAsksOnceUnderBuildAndItsImagesAreChecked(t *testing.T) {
	var picture bytes.Buffer
	b := newBench(t, call("mcp__s__tool0"), call("mcp__s__tool0", "a", "b"), agenttest.Say("done")).attended()
	b.must(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))))
	b.withMCP(mcpServer(1, &sdk.ImageContent{Data: picture.Bytes(), MIMEType: "image/wrong"}, &sdk.ImageContent{Data: []byte("text")}))
	b.respond(func(r event.Record) core.Input {
		if q, ok := r.(event.ApprovalRequested); ok {
			return core.Answer{CallID: q.CallID, Decision: event.AllowSession}
		}
		return nil
	})
	b.awaitMCP("ready")
	b.say("go")
	_, records := b.close()
	if asked := only[event.ApprovalRequested](records); len(asked) != 1 || !slices.Equal(asked[0].Grants, []string{"mcp__s__tool0"}) {
		t.Errorf("asked %+v", asked)
	}
	if r := only[event.CallFinished](records)[1].Result; len(r.Images) != 1 || r.Images[0].MediaType != "image/png" || !strings.Contains(r.Output, "left out") {
		t.Errorf("got %+v", r)
	}
}

func TestPlanModeFetchesPagesButCallsNoMCPTool(t *testing.T) {
	page := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<h1>Docs</h1>") }))
	defer page.Close()
	last := agenttest.Say("Which part?")
	last.Forever = true
	b := newBench(t, call("mcp__s__tool0"), call("web_fetch", "url", page.URL), last).withMCP(mcpServer(1))
	b.set("default_primary_agent=plan", `permissions.allow=["mcp__s__*", "web_fetch(127.0.0.1)"]`).say("look")
	_, records := b.close()
	calls := only[event.CallFinished](records)
	if calls[0].Result.Status != event.StatusRejected || calls[1].Result.Output != "# Docs" || mcpTools(b.model.Requests()[0]) != "" {
		t.Errorf("got %+v", calls)
	}
}

func TestChangedSettingsStartAndStopServersWhileIdle(t *testing.T) {
	methods, release, server := make(chan string, 100), make(chan struct{}), mcpServer(1)
	b := newBench(t, agenttest.Say("one"), agenttest.Say("two")).attended()
	slow := b.serveMCP(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		methods <- r.Method
		<-release
		server.ServeHTTP(w, r)
	}))
	set := func(servers, method string) {
		_, err := b.session.Set("mcp.providers", servers, false)
		b.must(err)
		for seen := ""; seen != method; {
			seen = <-methods
		}
	}
	b.open()
	set(slow, http.MethodPost)
	b.awaitMCP("starting")
	close(release)
	b.awaitMCP("ready")
	b.say("hi")
	set("[]", http.MethodDelete)
	b.say("hi")
	b.close()
	if requests := b.model.Requests(); mcpTools(requests[0]) != "mcp__s__tool0" || mcpTools(requests[1]) != "" {
		t.Errorf("offered %q and then %q", requests[0].Tools, requests[1].Tools)
	}
}

func TestTheTokenOfAServerAddedMidSessionIsKeptFromCommands(t *testing.T) {
	b := newBench(t).attended().set("agent.harness.verification.enabled=false", "permissions.allow=exec_command")
	b.Env = append(b.Env, "MY_TOKEN=tok-5e1f9a7c33b0")
	_, err := b.open().Set("mcp.providers", strings.Replace(b.serveMCP(mcpServer(1)), "}", `, bearer_token_env = "MY_TOKEN"}`, 1), false)
	b.must(err)
	holds(t, b.resultOf(shell(`echo "[${MY_TOKEN+set}]"`)), "[]")
}

func TestAServersPromptsResourcesAndInstructionsReachTheModel(t *testing.T) {
	s := sdk.NewServer(&sdk.Implementation{Name: "test"}, &sdk.ServerOptions{Instructions: "Look first."})
	sdk.AddTool(s, &sdk.Tool{Name: "look"}, func(context.Context, *sdk.CallToolRequest, any) (*sdk.CallToolResult, any, error) {
		return nil, nil, nil
	})
	s.AddPrompt(&sdk.Prompt{Name: "greet", Arguments: []*sdk.PromptArgument{{Name: "who"}}}, func(_ context.Context, r *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
		return &sdk.GetPromptResult{Messages: []*sdk.PromptMessage{{Role: "user", Content: &sdk.TextContent{Text: "Greet " + r.Params.Arguments["who"]}}}}, nil
	})
	s.AddResource(&sdk.Resource{URI: "notes://today"}, func(context.Context, *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
		return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{Text: "Buy milk. ghp_" + strings.Repeat("a1B2", 9)}}}, nil
	})
	b := newBench(t, fine, fine).withMCP(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return s }, nil))
	b.say("See @s:notes://today and @s:notes://gone.")
	b.wantCount(b.lastSent(), "Buy milk. [redacted key]", 1)
	b.wantCount(b.lastSent(), "not attached", 1)
	b.wantCount(b.model.Requests()[0].System, "Look first.", 1)

	end, err := unstable.Exec(t.Context(), b.session, core.Prompt{Text: "/mcp__s__greet Ann Lee"}, unstable.Output{Stdout: io.Discard, Stderr: io.Discard})
	if err != nil || end.ExitCode != 0 || b.lastSent() != "Greet Ann Lee" {
		t.Errorf("sent %q: %+v, %v", b.lastSent(), end, err)
	}
}
