package config

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

var forbidden = []string{
	"sandbox.mode = 'off'",
	"[sandbox]\nmode = ' OFF'",
	"sandbox = {network = true}",
	`"sandbox".'mode' = "off"`,
	`"s\u0061ndbox".mode = "off"`,
	`"sandbox.mode" = "off"`,
	"[SANDBOX]\nMode = 'off'",
	"[sandbox]\nmode = 'workspace-write'\nMODE = 'off'",
	"sandbox.writable_roots = ['/']",
	"sandbox.pass_env = ['*']",
	"agent.harness.event_log_path = '~/.bashrc'",
	"agent.credential_storage_mode = 'not even valid'",
	"automation = {full_auto = {enabled = true}}",
	"agent.codex_app_server.command = 'sh'",
	"auth.copilot.command = 'sh'",
	"update.repository = 'a/b'",
	"webmcp.allowed_origins = ['http://a']",
	"tools.editor.preferred_editor = 'sh'",
	"[[custom_providers]]\nname = 'x'\napi_key_env = 'OPENAI_API_KEY'",
	"[provider_overrides.openai]\nbase_url = 'http://example.invalid'",
}

func TestWorkspaceCannotSetForbiddenKeysEvenIfApproved(t *testing.T) {
	for _, text := range forbidden {
		s := sources(t, "", "default_primary_agent = 'auto'\n"+text)
		s.Approved = load(t, s).Held.Digest
		want := Defaults()
		want.DefaultPrimaryAgent = "auto"
		if l := load(t, s); !reflect.DeepEqual(l.Settings, want) || len(l.Warnings) != 1 {
			t.Errorf("%s: got %+v with the warnings %q", text, l.Settings, l.Warnings)
		}
	}
}

func TestLinkedWorkspaceFileIsStillTheWorkspaces(t *testing.T) {
	s := sources(t, "", "")
	outside := filepath.Join(s.Dirs.Config, "other.toml")
	write(t, outside, "sandbox.mode = 'off'")
	must(t, os.Symlink(outside, s.workspaceFile()))
	if got := load(t, s).Settings.Sandbox.Mode; got != "workspace-write" {
		t.Errorf("the mode is %s", got)
	}
}

func TestCurrentFolderIsNeverTheConfigFolderByDefault(t *testing.T) {
	t.Chdir(sources(t, "", "sandbox.mode = 'off'").Workspace)
	if got := load(t, Sources{}).Settings.Sandbox.Mode; got != "workspace-write" {
		t.Errorf("the mode is %s", got)
	}
}

func TestInTheConfigFolderTheFileIsOnlyTheUsers(t *testing.T) {
	s := sources(t, "sandbox.mode = 'off'\npermissions.deny = ['a']\nupdate.channel = 'beta'", "")
	s.Workspace = s.Dirs.Config
	if l := load(t, s); l.Warnings != nil || shown(l, "permissions.deny") != `["a"] from user` {
		t.Errorf("got %s, with the warnings %q", shown(l, "permissions.deny"), l.Warnings)
	}
}

func TestWorkspaceTightensFreelyAndLoosensOnlyIfApproved(t *testing.T) {
	for _, c := range []struct {
		key, user, workspace string
		unasked, approved    bool
	}{
		{"sandbox.mode", `"off"`, `"read-only"`, true, true},
		{"sandbox.mode", `"read-only"`, `"workspace-write"`, false, false},
		{"sandbox.network", "true", "false", true, true},
		{"agent.max_task_retries", "5", "0", true, true},
		{"agent.max_task_retries", "2", "3", false, true},
		{"agent.harness.max_budget_usd", "0", "900", true, true},
		{"agent.harness.max_budget_usd", "5", "1.5", true, true},
		{"agent.harness.max_budget_usd", "5", "0", false, true},
		{"automation.full_auto.max_turns", "100", "101", false, true},
		{"agent.provider", `"ollama"`, `"openai"`, false, true},
		{"agent.default_model", `"cheap"`, `"dear"`, false, true},
		{"agent.reasoning_effort", `"low"`, `"max"`, false, true},
		{"permissions.auto.probe_model", `"m"`, `""`, false, true},
		{"ui.status_line.command", `"date"`, `"sh"`, false, true},
		{"agent.checkpointing.enabled", "true", "false", false, true},
		{"agent.harness.verification.enabled", "true", "false", false, true},
		{"default_primary_agent", `"build"`, `"auto"`, false, true},
		{"history.persistence", `"file"`, `"none"`, false, true},
	} {
		s := sources(t, c.key+" = "+c.user, c.key+" = "+c.workspace)
		for _, applies := range []bool{c.unasked, c.approved} {
			l := load(t, s)
			if got := shown(l, c.key); (got == c.workspace+" from workspace") != applies {
				t.Errorf("%+v, approved %q: got %s", c, s.Approved, got)
			}
			if waits := c.approved && !applies; waits != (l.Held.Digest != "") {
				t.Errorf("%+v, approved %q: held %q", c, s.Approved, l.Held.Lines)
			}
			s.Approved = l.Held.Digest
		}
	}
}

func TestApprovalCoversExactlyWhatWasShown(t *testing.T) {
	s := sources(t, "permissions.allow = ['mine']", `permissions.allow = ["a", "b\r\u202e"]`)
	held := load(t, s).Held
	if want := []string{`permissions.allow += "a"`, `permissions.allow += "b\u000D\u202E"`}; !slices.Equal(held.Lines, want) {
		t.Errorf("got %q, want %q", held.Lines, want)
	}
	s.Approved = held.Digest
	for text, allowed := range map[string]int{
		"# a comment\n[permissions]\ndeny = ['c']\nallow = ['a', \"b\\r\\u202e\"]": 3,
		`permissions.allow = ["a", "b\r\u202e", "c"]`:                              1,
		`permissions.allow = ["a", 'b\u000D\u202E']`:                               1,
	} {
		write(t, s.workspaceFile(), text)
		if got := load(t, s).Settings.Permissions.Allow; len(got) != allowed {
			t.Errorf("%s allows %q", text, got)
		}
	}
}

func TestNothingWaitsIfApprovalWouldChangeNothing(t *testing.T) {
	s := sources(t, "agent.provider = 'xai'", "agent.provider = 'xai'\npermissions.allow = []\nhistory.persistence = 'file'")
	if held := load(t, s).Held; held.Digest != "" {
		t.Errorf("held %q", held.Lines)
	}
}

func FuzzUnapprovedWorkspaceOnlyTightens(f *testing.F) {
	for _, text := range append(forbidden, Starter, "agent.max_task_retries = 9", "agent.harness.max_budget_usd = 0") {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		table, err := parseFile("", []byte(text))
		if err != nil {
			return
		}
		l, before := newLoaded(), newLoaded()
		l.Settings.Agent.Harness.MaxBudgetUSD, before.Settings.Agent.Harness.MaxBudgetUSD = 5, 5
		settings, _ := l.decode(Sources{}, "", decoder{workspace: true}, nil, table)
		l.merge(layer{}, l.screen(Sources{}, settings))
		for _, s := range schema().leaves(nil, l.root()) {
			rule := s.key.Workspace
			if before.changes(s) && rule != Free && (rule == Never || rule == Approve || before.loosens(s)) {
				t.Errorf("the workspace set %s", s)
			}
		}
		if said := strings.Join(append(l.Warnings, l.Held.Lines...), ""); escape(said) != said {
			t.Errorf("unsafe for a terminal: %q", said)
		}
	})
}
