package config

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// sources returns scratch folders holding a user's and a workspace's file. An
// empty text makes no file.
func sources(t testing.TB, user, workspace string) Sources {
	root := t.TempDir()
	s := Sources{
		Dirs: Dirs{
			Home: root, Config: filepath.Join(root, "config", "vtcode"), State: filepath.Join(root, "state", "vtcode"),
			Claude: filepath.Join(root, ".claude"), Codex: filepath.Join(root, ".codex"),
		},
		Workspace: filepath.Join(root, "work"),
	}
	must(t, os.Mkdir(s.Workspace, 0o755))
	for path, text := range map[string]string{s.userFile(): user, s.workspaceFile(): workspace} {
		if text != "" {
			write(t, path, text)
		}
	}
	return s
}

func write(t testing.TB, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o644))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func load(t testing.TB, s Sources) Loaded {
	t.Helper()
	l, err := Load(s)
	must(t, err)
	return l
}

// shown returns a key's value and layer.
func shown(l Loaded, key string) string {
	for _, v := range l.Values() {
		if v.Key == key {
			return v.Text + " from " + v.Layer
		}
	}
	return ""
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) || strings.ContainsAny(err.Error(), "\n\x1b") {
			t.Errorf("got error %q, want one plain line with %q", fmt.Sprint(err), part)
		}
	}
}

func TestHigherLayersWinAndTablesMerge(t *testing.T) {
	s := sources(t, `
agent = {max_task_retries = 4, reasoning_effort = "low", harness.max_parallel_tool_calls = 8}
permissions.deny = ["a"]
timeouts.long_running_command_ceiling_seconds = 60
[provider_overrides.openai]
base_url = "http://user"
models = ["m1"]
`, "agent.max_task_retries = 3\nagent.harness.max_parallel_tool_calls = 6\npermissions.deny = ['b']")
	s.Overrides = []string{"agent.max_task_retries=2", "agent.reasoning_effort=medium", "permissions.deny=c", `provider_overrides.openai.models=["m2"]`}
	s.Flags = []Flag{{"--reasoning-effort", "agent.reasoning_effort", "high"}}
	l := load(t, s)
	for key, want := range map[string]string{
		"sandbox.mode": `"workspace-write" from default`,
		"timeouts.long_running_command_ceiling_seconds": "60 from user",
		"agent.harness.max_parallel_tool_calls":         "6 from workspace",
		"agent.max_task_retries":                        "2 from -c",
		"agent.reasoning_effort":                        `"high" from --reasoning-effort`,
		"permissions.deny":                              `["a", "b", "c"] from user, workspace, -c`,
		"provider_overrides.openai.base_url":            `"http://user" from user`,
		"provider_overrides.openai.models":              `["m2"] from -c`,
		"provider_overrides.openai.context_window":      "",
	} {
		if got := shown(l, key); got != want {
			t.Errorf("%s is %s, want %s", key, got, want)
		}
	}
	if !l.FromFlag("agent.max_task_retries") || !l.FromFlag("agent.reasoning_effort") || l.FromFlag("agent.harness.max_parallel_tool_calls") {
		t.Error("FromFlag does not tell the command line from files")
	}
}

func TestCustomProviderKeepsAnExplicitFalse(t *testing.T) {
	l := load(t, sources(t, `
[[custom_providers]]
name = "corp"
api_format = "OpenAI-Chat"
[custom_providers.profiles."m.2"]
supports_tools = false
`, ""))
	want := []CustomProvider{{Name: "corp", Profile: Profile{APIFormat: "openai-chat"}, Profiles: map[string]Profile{"m.2": {SupportsTools: new(false)}}}}
	if !reflect.DeepEqual(l.Settings.CustomProviders, want) {
		t.Errorf("got %s", shown(l, "custom_providers"))
	}
}

func TestNamedFileIsTrustedInPlaceOfTheWorkspaces(t *testing.T) {
	s := sources(t, "", "agent.max_task_retries = 1")
	s.File = filepath.Join(s.Workspace, "ci.toml")
	_, err := Load(s)
	wantError(t, err, s.File, "does not exist")

	write(t, s.File, "sandbox.mode = 'off'")
	if l := load(t, s); l.Settings.Sandbox.Mode != "off" || l.Settings.Agent.MaxTaskRetries != 5 {
		t.Errorf("got %+v", l.Settings)
	}
}

func TestCommandLineValues(t *testing.T) {
	for override, want := range map[string]string{
		"agent.default_model=4.1":                   `"4.1"`,
		"agent.default_model = a=b #c":              `"a=b #c"`,
		`agent.default_model="q\tr"`:                `"q\u0009r"`,
		"agent.default_model='x'\nsandbox.mode='y'": `"'x'\u000Asandbox.mode='y'"`,
		"agent.reasoning_effort=":                   `""`,
		"sandbox.network=True":                      "true",
		"sandbox.mode=READ-ONLY":                    `"read-only"`,
		"agent.harness.max_budget_usd=2":            "2",
		"permissions.ask=exec_command(git *)":       `["exec_command(git *)"]`,
	} {
		key, _, _ := strings.Cut(override, "=")
		if got := shown(load(t, Sources{Workspace: t.TempDir(), Overrides: []string{override}}), strings.TrimSpace(key)); got != want+" from -c" {
			t.Errorf("%q gave %s, want %s", override, got, want)
		}
	}
}

func TestPathsBecomeAbsolute(t *testing.T) {
	s := sources(t, `sandbox.writable_roots = ["~/cache", "near"]`, "")
	s.Flags = []Flag{{"--add-dir", "sandbox.writable_roots", "[odd]"}}
	t.Chdir(s.Workspace)
	want := []string{filepath.Join(s.Dirs.Home, "cache"), filepath.Join(s.Dirs.Config, "near"), filepath.Join(s.Workspace, "[odd]")}
	if got := load(t, s).Settings.Sandbox.WritableRoots; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSavedModelStaysWithItsProvider(t *testing.T) {
	const saved = "agent = {provider = 'openai', default_model = 'saved'}"
	for _, c := range []struct {
		name, user, file, override, provider, want string
	}{
		{"another provider", saved, "", "", "groq", ""},
		{"same provider", saved, "", "", "OpenAI", "saved"},
		{"another by file", saved, "agent.provider = 'groq'", "", "", ""},
		{"another and back", saved, "agent.provider = 'groq'", "", "openai", "saved"},
		{"file sets both", saved, "agent = {provider = 'groq', default_model = 'own'}", "", "", "own"},
		{"typed model", saved, "", "agent.default_model=typed", "groq", "typed"},
		{"saved with no provider", "agent.default_model = 'saved'", "", "", "groq", "saved"},
	} {
		s := sources(t, c.user, c.file+"\n")
		s.File = s.workspaceFile()
		s.Overrides = strings.Fields(c.override)
		if c.provider != "" {
			s.Flags = []Flag{{"--provider", "agent.provider", c.provider}}
		}
		if got := load(t, s).Settings.Agent.DefaultModel; got != c.want {
			t.Errorf("%s: the model is %q, want %q", c.name, got, c.want)
		}
	}
}

func TestBadFileNamesItsLineOrKey(t *testing.T) {
	for text, want := range map[string]string{
		"\n[agent\n":                                "line 2",
		"[agent]\nprovider = openai":                "line 2",
		"[agent]\nprovider='a'\nprovider='b'":       "line 3",
		"a = \x1b":                                  "line 1",
		"\n[agent]\nprovider = “openai”":            "line 3: bad TOML: U+201C '“' cannot stand here",
		"agent = 3":                                 "agent must be a table, not 3",
		"sandbox.mode = \"\\u001b[2J\"":             "sandbox.mode must be one of read-only, workspace-write, off",
		"sandbox.mode = ''":                         "sandbox.mode must be one of",
		"sandbox.network = 'no'":                    "sandbox.network must be true or false",
		"agent.max_task_retries = -1":               "from 0 to 100, not -1",
		"agent.max_task_retries = 1.5":              "a whole number",
		"agent.harness.max_budget_usd = nan":        "max_budget_usd must be a number",
		"agent.harness.max_budget_usd = inf":        "max_budget_usd must be a number",
		"permissions.deny = 'x'":                    "a list of strings",
		"permissions.deny = [1]":                    "permissions.deny must be a string, not 1",
		"[custom_providers]\nname = 'x'":            "a list of tables, not a table",
		"[[custom_providers]]\napi_format = 'soap'": "custom_providers.api_format must be one of",
		strings.Repeat("a=1\n", maxEntries+1):       "over 20000 keys",
		strings.Repeat("#", 2<<20):                  "over 1 MiB",
	} {
		s := sources(t, text, "")
		_, err := Load(s)
		wantError(t, err, s.userFile(), want)
	}
}

func TestBadCommandLineNamesItsFlag(t *testing.T) {
	for want, s := range map[string]Sources{
		"--sandbox: sandbox.mode must be one of": {Flags: []Flag{{"--sandbox", "sandbox.mode", "none"}}},
		"-c: permissions.deny must be a list":    {Overrides: []string{`permissions.deny=["a",`}},
		"KEY=VALUE":                              {Overrides: []string{"sandbox.mode"}},
		"is not a key":                           {Overrides: []string{"a..b=1"}},
	} {
		s.Workspace = t.TempDir()
		_, err := Load(s)
		wantError(t, err, want)
	}
}

func TestUnknownKeyWarnsAndSuggests(t *testing.T) {
	for text, want := range map[string]string{
		"agent.provder = 'x'":                     "agent.provder (did you mean agent.provider?)",
		"provider = 'x'":                          "provider (did you mean agent.provider?)",
		"agent.model = 'x'":                       "agent.model (did you mean agent.default_model?)",
		"[Sandbox]\nmode = 'off'":                 "Sandbox (did you mean sandbox?)",
		"provider_overrides.xai.baseurl = 'x'":    "provider_overrides.xai.baseurl (did you mean provider_overrides.xai.base_url?)",
		"[[custom_providers]]\napi_key = 'sk-12'": "custom_providers.api_key (did you mean custom_providers.api_key_env?)",
		`"zebra\u001b[0m" = 1`:                    `"zebra\u001B[0m"`,
	} {
		s := sources(t, text, "")
		if got := load(t, s).Warnings; !slices.Equal(got, []string{s.userFile() + ": unknown key " + want}) {
			t.Errorf("%s: got %q, want %s", text, got, want)
		}
	}
}

func TestManyUnknownKeysGiveFewWarnings(t *testing.T) {
	var text strings.Builder
	for i := range 500 {
		fmt.Fprintf(&text, "k%d = 1\n", i)
	}
	if got := load(t, sources(t, "", text.String())).Warnings; len(got) != maxUnknown+1 {
		t.Errorf("got %d warnings", len(got))
	}
}

func TestFilesLoadAsEditorsSaveThem(t *testing.T) {
	const text = "[sandbox]\r\nmode = 'Read-Only'\r\n"
	utf16 := "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"
	for _, saved := range []string{text, "\uFEFF" + text, utf16} {
		if got := load(t, sources(t, saved, "")).Settings.Sandbox.Mode; got != "read-only" {
			t.Errorf("%q gave %s", saved, got)
		}
	}
}

func TestStarterSetsNothingUntilUncommented(t *testing.T) {
	s := sources(t, "", Starter)
	if l := load(t, s); !reflect.DeepEqual(l.Settings, Defaults()) || l.Warnings != nil || l.Held.Lines != nil {
		t.Errorf("got %+v", l)
	}
	write(t, s.workspaceFile(), regexp.MustCompile(`(?m)^# (\w+ = )`).ReplaceAllString(Starter, "$1"))
	if l := load(t, s); l.Warnings != nil || l.Settings.Sandbox.Mode != "read-only" {
		t.Errorf("got %+v", l)
	}
}

// A slip in a tag would otherwise show only when a user sets that key.
func TestEveryKeyIsDeclaredSoundly(t *testing.T) {
	var check func(k *Key, list *Key)
	check = func(k *Key, list *Key) {
		ordered := k.typ.Kind() != reflect.Pointer && k.Default != "" && k.Kind < List && (k.Kind != String || len(k.OneOf) > 0)
		for problem, is := range map[string]bool{
			"has no name or doc":                   k.Name == "" || !strings.HasSuffix(k.Doc, "."),
			"has an unknown rule":                  !slices.Contains([]Rule{Never, Free, Tighten, Lower, Approve}, k.Workspace),
			"needs a default and ordered values":   (k.Workspace == Tighten || k.Workspace == Lower) && k.Kind != Table && !ordered,
			"adds up but is no list":               k.Adds && k.Kind != List,
			"lets a workspace name a path unasked": k.IsPath && k.Workspace != Never && k.Workspace != Approve,
			"has a rule that its list's overrides": list != nil && k.Workspace != list.Workspace,
		} {
			if is {
				t.Errorf("%s %s", k.Name, problem)
			}
		}
		if k.Kind == List {
			list = k
		}
		if k.Elem != nil {
			k = k.Elem
		}
		k.fresh() // panics at a bad default
		for _, field := range k.Fields {
			check(field, list)
		}
	}
	for _, k := range Schema().Fields {
		check(k, nil)
	}
}

func BenchmarkLoad(b *testing.B) {
	for name, user := range map[string]string{"none": "", "small": "[agent]\nprovider = 'openai'\ndefault_model = 'm'\n[permissions]\ndeny = ['a']\n"} {
		b.Run(name, func(b *testing.B) {
			s := sources(b, user, "")
			for b.Loop() {
				load(b, s)
			}
		})
	}
}
