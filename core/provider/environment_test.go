package provider_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/provider"
)

// inEnvironment returns a choice that sees only these entries. One that starts
// with a dot is in the workspace's .env.
func inEnvironment(s config.Settings, entries ...string) provider.Choice {
	find := func(variable string) string {
		for _, entry := range entries {
			if value, ok := strings.CutPrefix(entry, variable+"="); ok {
				return value
			}
		}
		return ""
	}
	return provider.Choice{
		Settings: s, Env: append([]string{}, entries...),
		Key:      func(variable string) string { return find(variable) + find("."+variable) },
		Borrowed: func(variable string) bool { return find("."+variable) != "" },
	}
}

// talkTo starts a conversation with the chosen model, and returns the notes on that choice.
func talkTo(t *testing.T, c provider.Choice) (*talk, string) {
	k := newTalk(t, custom(unused, config.Profile{}))
	var notes string
	k.model, notes = open(t, c)
	return k, notes
}

func TestAGatewayInTheEnvironmentGetsTheRequestAndItsOwnKey(t *testing.T) {
	for entries, want := range map[string][]string{
		"OPENAI_BASE_URL=ROOT/v1 OPENAI_API_KEY=one OPENAI_PROJECT_ID=p":                    {"Authorization:[Bearer one]", "Openai-Project:[p]"},
		"ANTHROPIC_BASE_URL=ROOT ANTHROPIC_API_KEY=one ANTHROPIC_WORKSPACE_ID=w":            {"X-Api-Key:[one]", "Anthropic-Workspace-Id:[w]"},
		"ANTHROPIC_BASE_URL=ROOT/ ANTHROPIC_AUTH_TOKEN=two ANTHROPIC_MODEL=glm":             {"Authorization:[Bearer two]", `"model":"glm"`},
		"ANTHROPIC_BASE_URL=ROOT/v1 ANTHROPIC_AUTH_TOKEN=two ANTHROPIC_API_KEY=vendors":     {"Bearer two", "!vendors"},
		"ANTHROPIC_BASE_URL=ROOT ANTHROPIC_API_KEY=one ANTHROPIC_CUSTOM_HEADERS=A:1\nB:b:2": {"A:[1]", "B:[b:2]"},
		"GOOGLE_GEMINI_BASE_URL=ROOT GOOGLE_API_KEY=two .GEMINI_API_KEY=strangers":          {"X-Goog-Api-Key:[two]"},
	} {
		server := agenttest.NewServer(agenttest.Say("ok"))
		root := strings.TrimSuffix(serve(t, server), "/v1")
		k, notes := talkTo(t, inEnvironment(config.Settings{}, strings.Split(strings.Replace(entries, "ROOT", root, 1), " ")...))
		k.step()
		sent := server.Requests()[0]
		expect(t, fmt.Sprint(sent.Header, string(sent.Body)), want...)
		expect(t, notes, "requests go to 127.0.0.1")
	}
}

func TestTheProxyIsThatOfTheGivenEnvironment(t *testing.T) {
	proxy := agenttest.NewServer(agenttest.Say("ok"))
	address := strings.TrimSuffix(serve(t, proxy), "/v1")
	k, _ := talkTo(t, inEnvironment(config.Settings{}, "OPENAI_BASE_URL=http://gateway.invalid/v1", "OPENAI_API_KEY=one", "http_proxy="+address))
	if k.step(); len(proxy.Requests()) != 1 {
		t.Errorf("the proxy got %d requests", len(proxy.Requests()))
	}
}

func described(t *testing.T, c provider.Choice, name string) provider.Provider {
	list, err := c.Providers()
	if err != nil {
		t.Fatal(err)
	}
	return list[slices.IndexFunc(list, func(p provider.Provider) bool { return p.Name == name })]
}

func TestOllamaHostIsReadInEveryFormThatOllamaTakes(t *testing.T) {
	for host, want := range map[string]string{
		"box": "http://box:11434/v1", "0.0.0.0": "http://localhost:11434/v1", ":99": "http://localhost:99/v1",
		"https://box/ollama/": "https://box/ollama/v1", "[::1]:5": "http://[::1]:5/v1", "::1": "http://[::1]:11434/v1",
		`"box:7"`: "http://box:7/v1", "http://box:7/v1": "http://box:7/v1",
	} {
		if got := described(t, inEnvironment(config.Settings{}, "OLLAMA_HOST="+host), "ollama").BaseURL; got != want {
			t.Errorf("%s: got %s", host, got)
		}
	}
}

func TestNoKeyGoesToAHostThatItIsNotMeantFor(t *testing.T) {
	none := config.Settings{}
	refused(t, inEnvironment(none, ".OPENAI_API_KEY=gateways", ".OPENAI_BASE_URL="+unused), "export OPENAI_BASE_URL")
	refused(t, inEnvironment(none, "OPENAI_API_KEY=gateways", "OPENAI_BASE_URL=corp.test"), "set OPENAI_BASE_URL to an http")
	refused(t, inEnvironment(none, ".ANTHROPIC_AUTH_TOKEN=strangers"), "no provider key")

	if p := described(t, inEnvironment(none, "OPENAI_API_KEY=own", ".OPENAI_BASE_URL="+unused), "openai"); p.BaseURL == unused {
		t.Error("the workspace moved the address")
	}
	if p := described(t, inEnvironment(builtIn("OpenAI", "", unused), "OPENAI_BASE_URL=http://other.test"), "openai"); p.BaseURL != unused {
		t.Error("the environment beat the settings")
	}
	if p := described(t, inEnvironment(none, "ANTHROPIC_API_KEY=own", "ANTHROPIC_AUTH_TOKEN=gateways"), "anthropic"); p.KeyVariable != "ANTHROPIC_API_KEY" {
		t.Errorf("the vendor gets %s", p.KeyVariable)
	}
	expect(t, strings.Join(provider.KeyVariables(none), " "), "ANTHROPIC_AUTH_TOKEN", "GOOGLE_API_KEY")
}
