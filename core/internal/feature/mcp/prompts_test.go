package mcp

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vtcode-go/vtcode/core/config"
)

// prompt returns the text of a server's prompt, or the error.
func (c *client) prompt(name string, words ...string) string {
	c.WaitForExtras(c.ctx)
	all := c.Prompts()
	i := slices.IndexFunc(all, func(p Prompt) bool { return p.Name == name })
	if i < 0 {
		return c.Status()
	}
	result, err := all[i].Get(c.ctx, words)
	if err != nil {
		return err.Error()
	}
	return result.Output
}

// withExtras returns the sample server with instructions, a prompt and a resource.
func withExtras() *sdk.Server {
	s := sample(&sdk.ServerOptions{Instructions: "Echo first."})
	arguments := []*sdk.PromptArgument{{Name: "who", Required: true}, {Name: "how"}}
	s.AddPrompt(&sdk.Prompt{Name: "Say hi", Arguments: arguments}, func(_ context.Context, r *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
		text := "Greet " + r.Params.Arguments["who"] + ": " + r.Params.Arguments["how"]
		return &sdk.GetPromptResult{Messages: []*sdk.PromptMessage{{Role: "user", Content: &sdk.TextContent{Text: text}}}}, nil
	})
	s.AddResource(&sdk.Resource{URI: "notes://today"}, func(context.Context, *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
		return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{Text: "Buy milk."}}}, nil
	})
	return s
}

func TestAServersInstructionsPromptsAndResourcesAreOffered(t *testing.T) {
	c := using(t, overHTTP(t, handler(withExtras())))
	holds(t, c.Instructions(func(string) bool { return true }), "Echo first.")
	equal(t, c.Instructions(func(string) bool { return false }), "")
	equal(t, c.prompt("mcp__s__say_hi", "Ann", "very", "warmly"), "Greet Ann: very warmly")
	equal(t, c.prompt("mcp__s__say_hi"), "type /mcp__s__say_hi WHO [HOW]")
	holds(t, c.Status(), "prompts: /mcp__s__say_hi", "resources: @s:notes://today")

	names := c.Mentions("See @s:notes://today, (@s:notes://gone) @other:x me@s:x @s:")
	equal(t, strings.Join(names, " "), "s:notes://today s:notes://gone")
	result, _ := c.Read(t.Context(), names[0])
	holds(t, result.Output, "Buy milk.")
	_, err := c.Read(t.Context(), names[1])
	holds(t, fmt.Sprint(err), "the MCP server s", "not found")
}

func TestTheOlderTransportWorksWithASignIn(t *testing.T) {
	s := sample(nil)
	server := overHTTP(t, &guarded{next: sdk.NewSSEHandler(func(*http.Request) *sdk.Server { return s }, nil)})
	server.Endpoint, server.Transport = server.Endpoint+"/sse", config.SSETransport
	c := idle(t)
	equal(t, Login(t.Context(), c.Config, server, visit), nil)
	equal(t, c.with(server).say("echo", "old"), "old")
}

func TestAnOlderServerCannotSendCallsElsewhere(t *testing.T) {
	elsewhere := overHTTP(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("it was contacted") }))
	server := overHTTP(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "event: endpoint\ndata: %s\n\n", elsewhere.Endpoint)
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}))
	server.Transport = config.SSETransport
	holds(t, <-using(t, server).warnings, "it redirects to")
}

func TestTheSettingsChooseAServersTools(t *testing.T) {
	server := overStdio(t)
	server.EnabledTools, server.DisabledTools = []string{"echo", "pid", "getenv"}, []string{"pid"}
	c := using(t, server)
	equal(t, c.offered(false), "echo getenv")
	equal(t, c.say("getenv", projectVariable), c.Dir)
}
