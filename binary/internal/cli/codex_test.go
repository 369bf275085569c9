package cli

import (
	"cmp"
	"slices"
	"testing"

	"github.com/vtcode-go/vtcode/core/config"
)

func TestCodexsKeyGoesOnlyToTheCallersHostOrOpenAIs(t *testing.T) {
	const users = "provider_overrides.openai.base_url=https://proxy.invalid/v1" // stands for the user's file
	for _, c := range []struct {
		overrides []string
		sdk       bool
		want      string
	}{
		{nil, false, ""},
		{nil, true, "https://api.openai.com/v1"},
		{[]string{`openai_base_url="https://named.invalid/v1"`}, true, "https://named.invalid/v1"},
		{[]string{`openai_base_url=https://named.invalid/v1`}, false, "https://named.invalid/v1"},
	} {
		ours, err := fromCodex(c.overrides, c.sdk, true)
		loaded, loadErr := config.Load(config.Sources{Workspace: t.TempDir(), Overrides: append([]string{users}, ours...)})
		if err := cmp.Or(err, loadErr); err != nil {
			t.Fatal(err)
		}
		got := ""
		if openai := loaded.Settings.ProviderOverrides["openai"]; openai.APIKeyEnv == codexKeyVariable {
			got = openai.BaseURL
		}
		if got != c.want {
			t.Errorf("%+v: the key goes to %q", c, got)
		}
	}
}

func TestCodexsSandboxKeysSetOurs(t *testing.T) {
	ours, err := fromCodex([]string{
		`sandbox_mode="read-only"`, `sandbox_workspace_write.network_access=true`, `sandbox_workspace_write.writable_roots=["/a", "/b"]`, `model="m"`,
	}, true, false)
	loaded, loadErr := config.Load(config.Sources{Workspace: t.TempDir(), Overrides: ours})
	s := loaded.Settings
	if cmp.Or(err, loadErr) != nil || s.Sandbox.Mode != "read-only" || !s.Sandbox.Network || len(s.Sandbox.WritableRoots) != 2 || s.Agent.DefaultModel != "m" {
		t.Errorf("%q gave %+v, %v, %v", ours, s.Sandbox, err, loadErr)
	}
}

func TestTurningOffCodexsWebSearchDeniesEveryWebTool(t *testing.T) {
	ours, err := fromCodex([]string{`web_search="disabled"`}, true, false)
	loaded, loadErr := config.Load(config.Sources{Workspace: t.TempDir(), Overrides: ours})
	if deny := loaded.Settings.Permissions.Deny; cmp.Or(err, loadErr) != nil || !slices.Equal(deny, []string{"web_fetch", "web_search"}) {
		t.Errorf("%q denies %q: %v, %v", ours, deny, err, loadErr)
	}
}
