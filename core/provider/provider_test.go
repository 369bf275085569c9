package provider_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/provider"
)

const unused = "http://corp.test/v1"

func refused(t *testing.T, c provider.Choice, pieces ...string) {
	t.Helper()
	m, _, err := provider.Open(t.Context(), c)
	if err == nil || m != nil {
		t.Fatalf("got no error for %+v", c.Settings)
	}
	expect(t, err.Error(), append(pieces, "!\n")...)
}

func TestBadSettingsNameTheirFix(t *testing.T) {
	type overrides = map[string]config.ProviderOverride
	for want, spoil := range map[string]func(*config.Settings, *config.CustomProvider){
		"set its name":          func(_ *config.Settings, p *config.CustomProvider) { p.Name = "" },
		`"openai": another`:     func(_ *config.Settings, p *config.CustomProvider) { p.Name = "openai" },
		`"corp": another`:       func(s *config.Settings, p *config.CustomProvider) { s.CustomProviders = append(s.CustomProviders, *p) },
		"set base_url":          func(_ *config.Settings, p *config.CustomProvider) { p.BaseURL = "localhost:8080" },
		"set model":             func(_ *config.Settings, p *config.CustomProvider) { p.Model = "" },
		"not the key itself":    func(_ *config.Settings, p *config.CustomProvider) { p.APIKeyEnv = testKey },
		"use openai-chat":       func(_ *config.Settings, p *config.CustomProvider) { p.APIFormat = "soap" },
		"context_window is 128": func(_ *config.Settings, p *config.CustomProvider) { p.ContextWindow = 128 },
		`profile "m": unknown`: func(_ *config.Settings, p *config.CustomProvider) {
			p.Profiles = map[string]config.Profile{"m": {APIFormat: "x"}}
		},
		"not a built-in": func(s *config.Settings, _ *config.CustomProvider) { s.ProviderOverrides = overrides{"corp": {}} },
		"xai: set base_url": func(s *config.Settings, _ *config.CustomProvider) {
			s.ProviderOverrides = overrides{"xai": {BaseURL: "x"}}
		},
		"llamacpp, corp": func(s *config.Settings, _ *config.CustomProvider) { s.Agent.Provider = "opnai" },
		"--model to one of m,": func(s *config.Settings, p *config.CustomProvider) {
			s.Agent.DefaultModel, p.Profiles = "n", map[string]config.Profile{"n": {}}
		},
	} {
		s := custom(unused, config.Profile{})
		spoil(&s, &s.CustomProviders[0])
		refused(t, choose(s), want, "!"+testKey)
	}
}

func TestTheProviderIsDetectedFromKeys(t *testing.T) {
	keys := map[string]string{"OPENAI_API_KEY": " \n", "GEMINI_API_KEY": "g", "ANTHROPIC_API_KEY": "a"}
	c := provider.Choice{Env: []string{}, Key: func(variable string) string { return keys[variable] }}
	for model, want := range map[string]string{
		"":               "using anthropic with claude-sonnet-5-5, since ANTHROPIC_API_KEY is set",
		"gemini-2.5-pro": "using gemini with gemini-2.5-pro",
		"flash":          "using gemini with gemini-",
	} {
		c.Settings.Agent.DefaultModel = model
		_, notes := open(t, c)
		expect(t, notes, want)
	}
	clear(keys)
	refused(t, c, "OPENAI_API_KEY", "--provider ollama")
}

func TestAKeyIsTrimmedOrRefusedBeforeAnyRequest(t *testing.T) {
	server := agenttest.NewServer(agenttest.Reply{Text: "ok", Forever: true})
	s := custom(serve(t, server), config.Profile{})
	with := func(key string) provider.Choice {
		return provider.Choice{Settings: s, Key: func(string) string { return key }}
	}
	refused(t, with(""), "no key for corp: set CORP_KEY")
	for _, key := range []string{"abc\ndef", "Bearer abc", "abc\u200b"} {
		refused(t, with(key), "CORP_KEY", "!abc")
	}
	k := newTalk(t, s)
	k.model, _ = open(t, with(" abc\r\n"))
	k.step()
	s.CustomProviders[0].APIKeyEnv = ""
	k.model, _ = open(t, with("abc"))
	k.step()
	if sent := server.Requests(); sent[0].Header.Get("Authorization") != "Bearer abc" || sent[1].Header["Authorization"] != nil {
		t.Errorf("sent %v, then %v", sent[0].Header, sent[1].Header)
	}
}

func TestAProfileBeatsItsProviderWhichBeatsTheDefault(t *testing.T) {
	s := custom(unused, config.Profile{SupportsImages: new(true)})
	s.CustomProviders[0].Models = []string{"n", "m"}
	s.CustomProviders[0].Profiles = map[string]config.Profile{"never": {}, "n": {
		APIFormat: "anthropic-messages", ContextWindow: 8000, SupportsTools: new(false), SupportsImages: new(false), SupportsReasoningEffort: new(true),
	}}
	list, err := provider.List(s)
	if err != nil {
		t.Fatal(err)
	}
	want := []llm.Info{
		{Source: event.Source{Provider: "corp", Model: "m", Format: event.FormatChat}, Window: 128000, Tools: true, Images: true},
		{Source: event.Source{Provider: "corp", Model: "n", Format: event.FormatMessages}, Window: 8000, MaxOutput: 2000,
			Efforts: []string{"low", "medium", "high", "xhigh", "max"}},
	}
	if got := list[len(list)-1].Models(); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestACustomModelIsAskedToReasonOnlyIfItCan(t *testing.T) {
	server := agenttest.NewServer(agenttest.Reply{Text: "ok", Forever: true})
	url := serve(t, server)
	for can, want := range map[bool]string{true: `"effort":"low"`, false: "!reasoning"} {
		s := custom(url, config.Profile{APIFormat: "openai-responses", SupportsReasoning: new(true), SupportsReasoningEffort: new(true)})
		s.CustomProviders[0].Profiles, s.Agent.ReasoningEffort = map[string]config.Profile{"m": {SupportsReasoning: &can}}, "low"
		newTalk(t, s).step()
		expect(t, string(server.Requests()[len(server.Requests())-1].Body), want)
	}
}

func TestAnOverrideChangesOnlyItsOwnList(t *testing.T) {
	changed, _ := provider.List(config.Settings{ProviderOverrides: map[string]config.ProviderOverride{
		"openai": {BaseURL: unused, APIKeyEnv: "WORK_KEY", ContextWindow: 40000, Models: []string{"tuned"}},
	}})
	p, models := changed[0], changed[0].Models()
	if p.BaseURL != unused || p.KeyVariable != "WORK_KEY" || models[0].Window != 40000 || models[0].MaxOutput != 10000 || models[1].Model != "tuned" {
		t.Errorf("got %+v with %+v", p, models[:2])
	}
	plain, _ := provider.List(config.Settings{})
	if plain[0].KeyVariable != "OPENAI_API_KEY" {
		t.Errorf("the table now has %+v", plain[0])
	}
	for _, p := range plain {
		for _, m := range p.Models() {
			if m.MaxOutput > m.Window/4 || m.Format == event.FormatMessages && m.MaxOutput == 0 {
				t.Errorf("bad output limit in %+v", m)
			}
		}
	}
}

func TestAnEffortThatTheModelLacksIsANoteOrAnError(t *testing.T) {
	c := choose(builtIn("deepseek", "", ""))
	for _, test := range []struct{ asked, used, note string }{{"", "high", "!effort"}, {"max", "max", "!effort"}, {"medium", "high", `effort "medium"`}} {
		c.Settings.Agent.ReasoningEffort = test.asked
		m, notes := open(t, c)
		if expect(t, notes, test.note); m.Info().Effort != test.used {
			t.Errorf("%+v: got %q", test, m.Info().Effort)
		}
	}
	c.EffortRequired = true
	refused(t, c, "low, high, max")
}

func TestEachProviderIsSpokenToInItsDialect(t *testing.T) {
	server := agenttest.NewServer(agenttest.Reply{Text: "ok", Forever: true})
	url := serve(t, server)
	for choice, want := range map[string][]string{
		"openai gpt-5.5 high":                  {`"reasoning":{"effort":"high","summary":"auto"}`, `"type":"custom"`, `"prompt_cache_key":"session"`, `"max_output_tokens":128000`},
		"openai gpt-4.1":                       {"!reasoning", "!custom"},
		"xai other":                            {"!custom", "encrypted_content", "!summary"},
		"anthropic claude-opus-4-8":            {`{"type":"adaptive","display":"summarized"}`, `"output_config":{"effort":"high"}`, "2026-10-21", "X-Api-Key", "!temperature"},
		"anthropic claude-sonnet-4-6":          {"adaptive", `"max_tokens":128000`},
		"anthropic claude-haiku-4-5":           {`"budget_tokens":16000`, "!effort"},
		"anthropic claude-opus-4-20250514 low": {"budget_tokens"},
		"minimax MiniMax-M2.7":                 {"Authorization:[Bearer", "2023-06-01", "!thinking"},
		"gemini gemini-3-pro-preview low":      {`{"includeThoughts":true,"thinkingLevel":"LOW"}`, "X-Goog-Api-Key"},
		"gemini gemini-2.5-pro":                {`{"includeThoughts":true}`},
		"deepseek deepseek-v4-pro":             {`"reasoning_effort":"high"`, `"max_tokens":250000`, "include_usage"},
		"mistral mistral-large-latest":         {"!stream_options", "!max_completion_tokens", "!effort", "prompt_cache_key"},
		"groq qwen/qwen3-32b":                  {"max_completion_tokens", "!max_tokens", "!prompt_cache_key"},
		"openrouter anthropic/claude-x high":   {`"reasoning":{"effort":"high"}`, `{"cache_control":{"type":"ephemeral"},`},
		"openrouter openai/gpt-5.5":            {"!cache_control", "!custom"},
		"vercel openai/gpt-5.5":                {`"caching":"auto"`},
	} {
		t.Run(choice, func(t *testing.T) {
			words := append(strings.Fields(choice), "")
			s := builtIn(words[0], words[1], url)
			s.Agent.ReasoningEffort = words[2]
			k := newTalk(t, s)
			k.req.Tools[0].Grammar = "start: /.+/"
			k.step()
			sent := server.Requests()[len(server.Requests())-1]
			expect(t, fmt.Sprint(sent.Header, string(sent.Body)), want...)
			if patches := strings.Contains(words[1], "gpt"); k.model.Info().Patches != patches {
				t.Errorf("Patches is %t", !patches)
			}
		})
	}
}

func TestAnotherModelsCallIsReplayedAsEachServerNeeds(t *testing.T) {
	server := agenttest.NewServer(agenttest.Reply{Text: "ok", Forever: true})
	url := serve(t, server)
	const between, placeholder, shortID = "I have the results", `"reasoning_content":" "`, "!call_of_another"
	call := event.Call{ID: "call_of_another", Name: "look", Args: "{}"}
	for choice, want := range map[string][]string{
		"mistral mistral-large-latest": {between, shortID}, "deepseek deepseek-v4-pro": {placeholder}, "moonshot kimi-k3": {placeholder},
		"ollama m": {between}, "lmstudio m": {between}, "llamacpp m": {between},
		"corp devstral": {between}, "corp gemini-3": {"skip_thought_signature"}, "corp m": {"!" + between, "!skip_", "!reasoning"},
	} {
		name, model, _ := strings.Cut(choice, " ")
		s := builtIn(name, model, url)
		if name == "corp" {
			s = custom(url, config.Profile{})
			s.CustomProviders[0].Model = model
		}
		k := newTalk(t, s)
		k.req.Messages = append(k.req.Messages,
			&llm.Message{Role: llm.Assistant, Parts: []event.Part{{Kind: event.PartCall, Call: call}}},
			&llm.Message{Role: llm.User, Results: []llm.Result{{Call: call, Text: "quiet"}}, Parts: k.req.Messages[0].Parts})
		k.step()
		expect(t, string(server.Requests()[len(server.Requests())-1].Body), want...)
	}
}

func TestAServerThatIgnoresToolChoiceIsSentNoToolsToForbidCalls(t *testing.T) {
	server := agenttest.NewServer(agenttest.Reply{Text: "ok", Forever: true})
	for i, name := range []string{"zai", "ollama"} {
		k := newTalk(t, builtIn(name, "m", serve(t, server)))
		k.req.NoTools = true
		k.step()
		expect(t, string(server.Requests()[i].Body), "!tool")
	}
}

func TestTheFirstListedModelIsTheDefaultIfNoneIsNamed(t *testing.T) {
	s := custom(unused, config.Profile{})
	s.CustomProviders[0].Model, s.CustomProviders[0].Models = "", []string{"b", "a"}
	if m, _ := open(t, choose(s)); m.Info().Model != "b" {
		t.Errorf("got %+v", m.Info())
	}
}

func TestABadlyDescribedProviderStillHasItsKeyGuarded(t *testing.T) {
	settings := config.Settings{CustomProviders: []config.CustomProvider{{APIKeyEnv: "CORP_KEY"}}}
	if got := provider.KeyVariables(settings); !slices.Contains(got, "CORP_KEY") || !slices.Contains(got, "OPENAI_API_KEY") || slices.Contains(got, "") {
		t.Errorf("got %q", got)
	}
}

func TestEveryDefaultModelHasAPrice(t *testing.T) {
	list, _ := provider.List(config.Settings{})
	for _, p := range list {
		if !p.Local && p.Models()[0].Price == (llm.Price{}) {
			t.Errorf("no budget can hold on %s with %s", p.Name, p.DefaultModel)
		}
	}
}
