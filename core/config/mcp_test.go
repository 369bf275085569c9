package config

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func section(name, command string) string {
	return fmt.Sprintf("[[mcp.providers]]\nname = %q\ncommand = %q\n", name, command)
}

func serverList(l Loaded) string {
	var list []string
	for _, s := range l.Settings.MCP.Providers {
		list = append(list, s.Name+"="+s.Target())
	}
	return strings.Join(list, " ")
}

func TestWorkspaceServersWaitForApprovalAndReplaceNone(t *testing.T) {
	s := sources(t, section("a", "mine"), section("a", "theirs")+section("b", "toml"))
	write(t, s.serversFile(), "\uFEFF"+`{"mcpServers": {"a": {"command": "theirs"}, "b": {"command": "json"},
		"My server": {"type": "http", "url": "https://x.test"}, "off": {"command": "x", "disabled": true}}}`)
	l := load(t, s)
	if got := serverList(l); got != "a=mine" || len(l.Held.Lines) != 2 || len(l.Warnings) != 1 {
		t.Errorf("got %s, holding %q, with the warnings %q", got, l.Held.Lines, l.Warnings)
	}
	s.Approved, s.Overrides = l.Held.Digest, []string{`mcp.providers={name = "a", command = "typed"}`}
	if got := serverList(load(t, s)); got != "My_server=https://x.test b=toml a=typed" {
		t.Errorf("once approved, got %s", got)
	}
}

func TestApprovalShowsVariablesAndCoversWhatItHides(t *testing.T) {
	s := sources(t, "", "")
	const text = `{"mcpServers": {"a": {"command": "${BIN:-x}", "env": {"NODE_OPTIONS": "-r \u001b.js", "API_KEY": "literal-1"}},
		"b": {"url": "https://x.test/${TEAM}", "headers": {"X": "${SECRET}"}}}}`
	write(t, s.serversFile(), text)
	held := load(t, s).Held
	want := []string{
		`mcp.providers += {name = "a", command = "${BIN:-x}", env.API_KEY = "***", env.NODE_OPTIONS = "-r \u001B.js"} # is given your $BIN`,
		`mcp.providers += {name = "b", endpoint = "https://x.test/${TEAM}", headers.X = "***"} # is given your $SECRET, $TEAM`,
	}
	if !slices.Equal(held.Lines, want) {
		t.Errorf("got %q", held.Lines)
	}
	s.Approved = held.Digest
	write(t, s.serversFile(), strings.Replace(text, "literal-1", "literal-2", 1))
	if got := serverList(load(t, s)); got != "" {
		t.Errorf("after a change, got %s", got)
	}
}

func TestABadServerIsSkippedWithAWarning(t *testing.T) {
	var crowd strings.Builder
	for i := range maxJSONServers {
		fmt.Fprintf(&crowd, `, "%d": {}`, i)
	}
	for text, want := range map[string]string{
		`{"mcpServers": {"a": {}` + crowd.String() + "}}": "over 1000 servers",
		`{"mcpServers": `:                    "bad JSON",
		`{"mcpServers": []}`:                 "cannot hold a JSON array",
		`{"mcpServers": {"a": {"args": 1}}}`: "cannot hold a JSON number",
		`{"mcpServers": {"a": {}}}`:          "either a command or an endpoint",
		`{"mcpServers": {"a": {"command": "x", "headers": {"a": "b"}}}}`: "go with an endpoint",
		`{"mcpServers": {"a": {"url": "x"}}}`:                            "https://",
		`{"mcpServers": {"a": {"type": "ws", "url": "https://x.test"}}}`: "not supported",
	} {
		s := sources(t, section("ok", "x")+section("a__b", "x"), "")
		write(t, s.serversFile(), text)
		if l := load(t, s); serverList(l) != "ok=x" || len(l.Warnings) != 2 || !strings.Contains(l.Warnings[0], want) {
			t.Errorf("%s: got %s with the warnings %q", text, serverList(l), l.Warnings)
		}
	}
}

func TestShownSettingsHoldNoServersCredentials(t *testing.T) {
	l := load(t, sources(t, section("a", "x")+"env.DB = 'hunter2'\n[[mcp.providers]]\nname = 'b'\nendpoint = 'https://u:hunter2@x.test/?k=hunter2'\nheaders.X = 'hunter2'", ""))
	if shown := fmt.Sprint(l.Values()) + serverList(l); strings.Contains(shown, "hunter2") || !strings.Contains(shown, `env.DB = "***"`) {
		t.Error(shown)
	}
	if got := l.Settings.MCP.Providers[0].Env["DB"]; got != "hunter2" {
		t.Errorf("the setting became %q", got)
	}
}

func TestAProvidersAddressIsShownWithoutCredentialsAndNotSavedSo(t *testing.T) {
	s := sources(t, "custom_providers = [{base_url = 'https://u:hunter2@x.test'}]\nprovider_overrides.xai.base_url = 'https://x.test?key=hunter2'", "")
	l := load(t, s)
	for _, v := range l.Values() {
		if strings.Contains(v.Text, "x.test") {
			if _, err := Set(s, false, v.Key, v.Text); err == nil || strings.Contains(v.Text, "hunter2") {
				t.Errorf("%+v: got %v", v, err)
			}
		}
	}
	if kept := fmt.Sprint(l.Settings); strings.Count(kept, "hunter2") != 2 {
		t.Errorf("the settings became %s", kept)
	}
}

func TestVariablesAreExpandedOnceAndOnlyCredentialsAreSecret(t *testing.T) {
	env := map[string]string{"A": "${B}", "PLAIN": "bearer1\n", "DB_PASSWORD": "pw", "HOME": "/home/me"}
	getenv := func(name string) string { return env[name] }
	local := MCPServer{
		Command: "${A} $A ${B:-b} ${B:-} ${1 2} ${A", Args: []string{"db://${DB_PASSWORD}@x"},
		Env: map[string]string{"API_KEY": "literal", "REGION": "eu-west-1", "SSH_KEY": "${HOME}/key"},
	}
	if got, err := local.Expand(getenv); got.Command != "${B} $A b  ${1 2} ${A" || err != nil {
		t.Errorf("got %q, %v", got.Command, err)
	}
	remote := MCPServer{Endpoint: "https://x.test/?apiKey=query&v=${C}${B}", BearerTokenEnv: "PLAIN"}
	if _, err := remote.Expand(getenv); err == nil || !strings.Contains(err.Error(), "B and C") {
		t.Errorf("got %v", err)
	}
	if got := (MCP{[]MCPServer{local, remote}}).Secrets(getenv); !slices.Equal(got, []string{"pw", "literal", "bearer1", "query"}) {
		t.Errorf("got %q", got)
	}
}

func FuzzTextWithoutAVariableIsNotExpanded(f *testing.F) {
	f.Add("a ${B:-c} ${ $D }")
	f.Fuzz(func(t *testing.T, text string) {
		got := expand(text, func(name, fallback string, optional bool) string {
			if optional {
				name += ":-" + fallback
			}
			return "${" + name + "}"
		})
		if got != text {
			t.Errorf("%q became %q", text, got)
		}
	})
}

var serverFiles = []string{
	"",
	"# mine\r\n[agent]\r\nprovider = 'x' # why\r\n",
	"# first\n" + section("a", "x") + "future = 1\n[mcp.providers.env]\nA = '''\n[[mcp.providers]]\n'''\n\n# last\n[agent]\n",
	"mcp.providers = [{name = \"a\", command = \"x\"}] # inline\n",
}

func TestAddingAndRemovingAServerLeavesTheFileAsItWas(t *testing.T) {
	server := MCPServer{Name: "new", Command: "x", Args: []string{`"`, ""}, Env: map[string]string{"A.B": "c", "EMPTY": ""}}
	for _, text := range serverFiles {
		s := sources(t, text, "")
		_, err := AddServer(s, false, server)
		must(t, err)
		if got := load(t, s).Settings.MCP.Providers; !reflect.DeepEqual(got[len(got)-1], server) {
			t.Errorf("%q: got %+v", text, got)
		}
		for _, local := range []bool{false, true} {
			if _, err := AddServer(s, local, server); err == nil {
				t.Errorf("%q: it was added twice", text)
			}
		}
		_, err = RemoveServer(s, false, "new")
		must(t, err)
		if got, _ := os.ReadFile(s.userFile()); string(got) != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestRemovingAServerTakesItsTablesAndKeepsComments(t *testing.T) {
	s := sources(t, serverFiles[2]+section("b", "y"), "")
	_, err := RemoveServer(s, false, "a")
	must(t, err)
	if got, _ := os.ReadFile(s.userFile()); string(got) != "# first\n\n# last\n[agent]\n"+section("b", "y") {
		t.Errorf("got %q", got)
	}
}

func FuzzCuttingASectionKeepsValidTOML(f *testing.F) {
	for _, text := range serverFiles {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, _, err := splitServers(new(decoder), "", []byte(text)); err != nil {
			return
		}
		if _, err := parseFile("", cutSection([]byte(text), 0)); err != nil {
			t.Error(err)
		}
	})
}

func TestAServerWithNoArgumentsGetsASectionLikeAnyOther(t *testing.T) {
	s := Sources{Dirs: Dirs{Config: t.TempDir(), State: t.TempDir()}, Workspace: t.TempDir()}
	for i, name := range []string{"a", "b"} {
		path, err := AddServer(s, false, MCPServer{Name: name, Command: name, Args: []string{}})
		if text, _ := os.ReadFile(path); err != nil || strings.Count(string(text), "[[mcp.providers]]") != i+1 {
			t.Fatalf("%v, and the file has %q", err, text)
		}
	}
}
