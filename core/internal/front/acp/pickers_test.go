package acp

import (
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/coder/acp-go-sdk"

	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/internal/setup"
)

func TestAnEditorSignsInAndPicksAModelAndAMode(t *testing.T) {
	server := agenttest.NewServer(agenttest.Say("Hello."))
	listener := httptest.NewServer(server)
	defer listener.Close()
	e := newEditor(t)
	e.Model = nil
	e.Overrides = append(e.Overrides, "agent.provider=own", "agent.codex_app_server.command=absent", "auth.copilot.command=absent",
		`custom_providers=[{name="own", base_url="`+listener.URL+`/v1", api_key_env="OWN_KEY", model="small", models=["big:7b"]}]`)
	defer e.start().stop()

	hello, err := e.conn.Initialize(t.Context(), acp.InitializeRequest{ProtocolVersion: 1, ClientCapabilities: acp.ClientCapabilities{Auth: acp.AuthCapabilities{Terminal: true}}})
	e.must(err)
	if methods := hello.AuthMethods; len(methods) != 2 || !slices.Equal(methods[0].Terminal.Args, []string{"--login"}) {
		t.Fatalf("got %+v", methods)
	}
	signIn := acp.AuthenticateRequest{MethodId: hello.AuthMethods[1].Agent.Id}
	if _, err := e.conn.Authenticate(t.Context(), signIn); err == nil || !strings.Contains(err.Error(), "vtcode acp --login") {
		t.Errorf("got %v", err)
	}
	loaded, err := setup.Load(e.Options)
	e.must(err)
	e.must(loaded.SaveKey("own", "sk-0123456789"))
	_, err = e.conn.Authenticate(t.Context(), signIn)
	e.must(err)

	if models := e.open().ConfigOptions[1].Select; models.CurrentValue != "own:small" || len(*models.Options.Ungrouped) != 2 {
		t.Errorf("got %+v", models)
	}
	pick := func(id, value string) (string, error) {
		r, err := e.conn.SetSessionConfigOption(t.Context(), acp.SetSessionConfigOptionRequest{ValueId: &acp.SetSessionConfigOptionValueId{
			SessionId: e.id, ConfigId: acp.SessionConfigId(id), Value: acp.SessionConfigValueId(value),
		}})
		var current []string
		for _, option := range r.ConfigOptions {
			current = append(current, string(option.Select.CurrentValue))
		}
		return strings.Join(current, " "), err
	}
	for _, bad := range [][2]string{{"model", "nobody:x"}, {"model", "own"}, {"mode", "auto"}, {"colour", "red"}} {
		if _, err := pick(bad[0], bad[1]); err == nil {
			t.Errorf("%q was taken", bad)
		}
	}
	_, err = pick("model", "own:big:7b")
	e.must(err)
	_, err = e.send(acp.TextBlock("hi"))
	e.must(err)
	if now, err := pick("mode", "plan"); now != "plan own:big:7b" || server.Requests()[0].Model != "big:7b" {
		t.Errorf("got %q, %v", now, err)
	}
}
