package cli

import (
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/vtcode-go/vtcode/core/provider"
)

const (
	codexKeyVariable = "CODEX_API_KEY"
	// codexNoSandbox is Codex's name for the sandbox mode "off".
	codexNoSandbox = "danger-full-access"
)

// A codexKey is one of the keys that Codex takes with --config.
type codexKey struct {
	name string
	// sets begins the override that stands for it, which the value completes.
	sets string
	// words, if there are any, are the only values that can be honoured, each
	// with the override that it needs, if any.
	words map[string]string
}

func codexKeys() []codexKey {
	const noWeb = `permissions.deny=["web_fetch", "web_search"]`
	return []codexKey{
		{name: "model", sets: "agent.default_model="},
		{name: "model_reasoning_effort", sets: "agent.reasoning_effort="},
		{name: "openai_base_url", sets: "provider_overrides.openai.base_url="},
		{name: "sandbox_workspace_write.network_access", sets: "sandbox.network="},
		{name: "sandbox_workspace_write.writable_roots", sets: "sandbox.writable_roots="},
		{name: "sandbox_mode", words: map[string]string{
			"read-only": "sandbox.mode=read-only", "workspace-write": "sandbox.mode=workspace-write", codexNoSandbox: "sandbox.mode=off",
		}},
		// A call that needs approval is denied. With "untrusted", more calls would need it.
		{name: "approval_policy", words: map[string]string{"never": "", "on-request": "", "on-failure": ""}},
		{name: "web_search", words: map[string]string{"live": "", "cached": noWeb, "disabled": noWeb}},
		// These only change how replies read.
		{name: "hide_agent_reasoning"}, {name: "show_raw_agent_reasoning"}, {name: "model_reasoning_summary"}, {name: "model_verbosity"},
	}
}

// declareCodex adds the flags that Codex's SDK sends.
func (p *program) declareCodex(flags *pflag.FlagSet, o *execOptions) {
	var codex pflag.FlagSet
	codex.BoolVar(&o.sdk, "experimental-json", false, "")
	codex.StringVar(&p.flags.workspace, "cd", "", "")
	codex.Bool("skip-git-repo-check", false, "")
	codex.String("thread-source", "", "")
	codex.Func("cyber-access-program", "", func(program string) error {
		if program != "standard" {
			return usagef(`only "standard" is supported`)
		}
		return nil
	})
	codex.VisitAll(func(f *pflag.Flag) {
		f.Hidden = true
		flags.AddFlag(f)
	})
}

// fromCodex rewrites the overrides that have Codex's keys. From its SDK, which
// shows no warnings, an unknown key is an error, as it may be a restriction.
func fromCodex(overrides []string, sdk, hasKey bool) (ours []string, err error) {
	keys, hasURL := codexKeys(), false
	for _, override := range overrides {
		name, value, _ := strings.Cut(override, "=")
		name = strings.TrimSpace(name)
		hasURL = hasURL || name == "openai_base_url"
		if i := slices.IndexFunc(keys, func(k codexKey) bool { return k.name == name }); i >= 0 {
			if override, err = keys[i].override(value); err != nil {
				return nil, err
			}
		} else if sdk && setting(name) == nil {
			return nil, usagef("--config %.80s: vtcode has no such setting, so it cannot honour it; remove it", name)
		}
		if override != "" {
			ours = append(ours, override)
		}
	}
	// These come first, so that the caller's own address replaces OpenAI's, and
	// one in the user's settings never gets the key.
	var first []string
	if hasURL || sdk && hasKey {
		first = append(first, "agent.provider=openai")
	}
	if hasKey && (hasURL || sdk) {
		first = append(first, "provider_overrides.openai.api_key_env="+codexKeyVariable, "provider_overrides.openai.base_url="+openAIAddress())
	}
	return append(first, ours...), nil
}

func (k codexKey) override(value string) (string, error) {
	if k.sets != "" {
		return k.sets + value, nil
	}
	override, ok := k.words[strings.Trim(value, ` "'`)]
	if !ok && k.words != nil {
		choices := strings.Join(slices.Sorted(maps.Keys(k.words)), ", ")
		return "", usagef("--config %s=%.80s cannot be honoured; use one of %s", k.name, value, choices)
	}
	return override, nil
}

// openAIAddress is OpenAI's own, unless OPENAI_BASE_URL names another.
func openAIAddress() string {
	builtIn, _ := provider.Choice{Key: os.Getenv}.Providers() // only settings can make it fail
	return builtIn[slices.IndexFunc(builtIn, func(p provider.Provider) bool { return p.Name == "openai" })].BaseURL
}
