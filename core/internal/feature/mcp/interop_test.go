package mcp

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
)

func TestTheReferenceServerWorksOverEachTransport(t *testing.T) {
	program := testenv.StrictProgram(t, "mcp-server-everything")
	if t.Parallel(); !testenv.Offline(t) {
		return
	}
	for port, transport := range map[string]string{"3911": "streamableHttp", "3912": "sse"} {
		listener := exec.CommandContext(t.Context(), program, transport)
		listener.Env = append(os.Environ(), "PORT="+port)
		stderr, err := listener.StderrPipe()
		if err := errors.Join(err, listener.Start()); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = listener.Wait() })
		for lines := bufio.NewScanner(stderr); !strings.Contains(lines.Text(), "port "+port); {
			if !lines.Scan() {
				t.Fatal("the server did not listen")
			}
		}
	}

	for _, server := range []config.MCPServer{
		{Name: "s", Command: program, Args: []string{"stdio"}},
		{Name: "s", Endpoint: "http://127.0.0.1:3911/mcp"},
		{Name: "s", Endpoint: "http://127.0.0.1:3912/sse"},
	} {
		c := using(t, server)
		holds(t, c.run(t.Context(), "mcp__s__echo", `{"message": "héllo"}`).Output, "Echo: héllo")
		holds(t, c.run(t.Context(), "mcp__s__get-sum", `{"a": 2, "b": 40}`).Output, "42")
		equal(t, strings.Count(c.run(t.Context(), "mcp__s__get-structured-content", `{"location": "Chicago"}`).Output, "temperature"), 1)
		equal(t, len(c.run(t.Context(), "mcp__s__get-tiny-image", `{}`).Images), 1)
		equal(t, c.run(t.Context(), "mcp__s__get-sum", `{"a": "x"}`).Status, event.StatusError)
		holds(t, c.prompt("mcp__s__args-prompt", "Oslo"), "Oslo")
		resource, err := c.Read(t.Context(), c.Resources()[0])
		equal(t, err, nil)
		holds(t, resource.Output, "Everything")
		holds(t, c.Instructions(func(string) bool { return true }), "Everything")
		equal(t, len(c.warnings), 0)
	}
}

// notImplemented are the scenarios that the SDK lists as failing too. It knows
// the last as auth/enterprise-managed-authorization.
var notImplemented = []string{"auth/client-credentials-basic", "auth/client-credentials-jwt", "auth/cross-app-access-complete-flow"}

func TestTheConformanceScenariosPass(t *testing.T) {
	program := testenv.StrictProgram(t, "conformance")
	if t.Parallel(); !testenv.Offline(t) {
		return
	}
	list, err := exec.Command(program, "list", "--client").Output()
	scenarios := regexp.MustCompile(`(?m)^  - (\S+)`).FindAllStringSubmatch(string(list), -1)
	if err != nil || len(scenarios) < 26 {
		t.Fatalf("%v\n%s", err, list)
	}
	for _, match := range scenarios {
		scenario := match[1]
		if slices.Contains(notImplemented, scenario) {
			continue
		}
		cmd := exec.Command(program, "client", "--command", os.Args[0]+" conform", "--scenario", scenario, "--timeout", "120000")
		cmd.Dir = t.TempDir()
		out, err := cmd.CombinedOutput()
		count := regexp.MustCompile(`Passed: [1-9]\d*/\d+, 0 failed, 0 warnings`).Find(out)
		if t.Logf("%s: %s", scenario, count); err != nil || count == nil {
			t.Errorf("%s: %v\n%s", scenario, err, out)
		}
	}
}

// conform calls each of a server's tools, as a user who takes every first option.
func conform(endpoint string) error {
	ctx := context.Background()
	c := newClient(ctx, ".")
	defer c.Close()
	c.Ask = func(_ context.Context, asked event.QuestionAsked) event.QuestionAnswered {
		answers := map[string]event.Choice{}
		for _, q := range asked.Questions {
			answers[q.ID] = event.Choice{Selected: q.Options[0].Label}
		}
		return event.QuestionAnswered{Answers: answers}
	}
	server := config.MCPServer{Name: "s", Endpoint: endpoint}
	if strings.HasPrefix(os.Getenv("MCP_CONFORMANCE_SCENARIO"), "auth/") {
		return conformSignedIn(c, server)
	}
	return callEach(c.with(server))
}

// conformSignedIn signs in, and does so again if a call says that it must.
func conformSignedIn(c *client, server config.MCPServer) error {
	var given struct {
		ID     string `json:"client_id"`
		Secret string `json:"client_secret"`
	}
	_ = json.Unmarshal([]byte(os.Getenv("MCP_CONFORMANCE_CONTEXT")), &given) // most have none
	c.Getenv = func(string) string { return given.Secret }
	server.OAuth = config.MCPOAuth{ClientID: cmp.Or(given.ID, "https://conformance-test.local/client-metadata.json"), ClientSecretEnv: "SECRET"}
	for again := true; ; again = false {
		if err := Login(c.ctx, c.Config, server, visit); err != nil {
			return err
		}
		err := callEach(c.with().with(server))
		if err == nil || !again || !strings.Contains(err.Error(), "vtcode mcp login") {
			return err
		}
	}
}

func callEach(c *client) error {
	specs, _ := c.Offer(false)
	for _, spec := range specs {
		if result := c.run(c.ctx, spec.Name, `{"a": 1, "b": 2}`); result.Failed() {
			return errors.New(result.Output)
		}
	}
	if len(c.warnings) > 0 {
		return errors.New(<-c.warnings)
	}
	return nil
}
