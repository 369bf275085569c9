package mcp

import (
	"bufio"
	"context"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
)

func TestTheReferenceServerWorksOverBothTransports(t *testing.T) {
	program := testenv.Program(t, "mcp-server-everything")
	if t.Parallel(); !testenv.Offline(t) {
		return
	}
	listener := exec.CommandContext(t.Context(), program, "streamableHttp")
	listener.Env = append(os.Environ(), "PORT=3911")
	stderr, err := listener.StderrPipe()
	if err := errors.Join(err, listener.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Wait() })
	for lines := bufio.NewScanner(stderr); !strings.Contains(lines.Text(), "listening"); {
		if !lines.Scan() {
			t.Fatal("the server did not listen")
		}
	}

	for _, server := range []config.MCPServer{
		{Name: "s", Command: program, Args: []string{"stdio"}},
		{Name: "s", Endpoint: "http://127.0.0.1:3911/mcp"},
	} {
		c := using(t, server)
		holds(t, c.run(t.Context(), "mcp__s__echo", `{"message": "héllo"}`).Output, "Echo: héllo")
		holds(t, c.run(t.Context(), "mcp__s__get-sum", `{"a": 2, "b": 40}`).Output, "42")
		equal(t, strings.Count(c.run(t.Context(), "mcp__s__get-structured-content", `{"location": "Chicago"}`).Output, "temperature"), 1)
		equal(t, len(c.run(t.Context(), "mcp__s__get-tiny-image", `{}`).Images), 1)
		equal(t, c.run(t.Context(), "mcp__s__get-sum", `{"a": "x"}`).Status, event.StatusError)
		equal(t, len(c.warnings), 0)
	}
}

func TestTheConformanceScenariosWithoutOAuthPass(t *testing.T) {
	program := testenv.Program(t, "conformance")
	if t.Parallel(); !testenv.Offline(t) {
		return
	}
	for _, scenario := range []string{"initialize", "tools_call", "elicitation-sep1034-client-defaults", "sse-retry"} {
		cmd := exec.Command(program, "client", "--command", os.Args[0]+" conform", "--scenario", scenario, "--timeout", "120000")
		cmd.Dir = t.TempDir()
		out, err := cmd.CombinedOutput()
		count := regexp.MustCompile(`Passed: [1-9]\d*/\d+, 0 failed`).Find(out)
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
	specs, _ := c.with(config.MCPServer{Name: "s", Endpoint: endpoint}).Offer(false)
	for _, spec := range specs {
		if result := c.run(ctx, spec.Name, `{"a": 1, "b": 2}`); result.Failed() {
			return errors.New(result.Output)
		}
	}
	if len(c.warnings) > 0 {
		return errors.New(<-c.warnings)
	}
	return nil
}
