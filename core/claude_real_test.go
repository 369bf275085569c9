package core_test

import (
	"fmt"
	"maps"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
	"github.com/vtcode-go/vtcode/core/unstable"
)

// claudeSetup is a project set up for Claude Code. Each file holds a marker that
// starts with MARK.
var claudeSetup = map[string]string{
	"../home/.claude/CLAUDE.md":      "MARK-user @notes.md",
	"../home/.claude/notes.md":       "MARK-user-import",
	"../home/.claude/rules/style.md": "MARK-user-rule",
	"../home/.claude/settings.json":  `{"permissions": {"deny": ["Bash(touch by-user:*)"]}}`,
	"../home/private.md":             "MARK-outside",

	"CLAUDE.md":                 "MARK-root\n\n@docs/1.md and `@docs/span.md` and @~/private.md\n\n```\n@docs/fence.md\n```\n\n<!-- MARK-comment -->\n",
	"CLAUDE.local.md":           "MARK-local",
	".claude/CLAUDE.md":         "MARK-dot",
	"docs/1.md":                 "MARK-hop-1 @2.md",
	"docs/2.md":                 "MARK-hop-2 @3.md @1.md",
	"docs/3.md":                 "MARK-hop-3 @4.md",
	"docs/4.md":                 "MARK-hop-4 @5.md",
	"docs/5.md":                 "MARK-hop-5",
	"docs/span.md":              "MARK-span",
	"docs/fence.md":             "MARK-fence",
	".claude/rules/deep/all.md": "MARK-rule",
	".claude/rules/web.md":      "---\npaths:\n  - \"web/**/*.{js,ts}\"\n---\nMARK-rule-web",
	".claude/rules/ext.md":      "---\npaths: \"*.js\"\n---\nMARK-rule-extension",
	".claude/rules/sql.md":      "---\npaths: \"**/*.sql\"\n---\nMARK-rule-sql",
	"web/CLAUDE.md":             "MARK-web",
	"web/ui/CLAUDE.local.md":    "MARK-web-ui",
	"web/ui/a.js":               "MARK-file",
	"api/CLAUDE.md":             "MARK-api",

	"private/a.txt":     "MARK-private",
	"lib/private/a.txt": "MARK-nested-private",
	"lib/key.pem":       "MARK-pem",
	"top/a.txt":         "MARK-top",
	"lib/top/a.txt":     "MARK-nested-top",
	"guarded.txt":       "MARK-guarded",

	".claude/settings.local.json": `{"permissions": {"ask": ["Bash(touch asked)"]}}`,
	".claude/settings.json": `{
		"permissions": {"deny": ["Read(./private/**)", "Read(*.pem)", "Read(/top/**)", "Edit(gen/**)", "Bash(git init:*)", "Bash(touch * last)"]},
		"hooks": {"PreToolUse": [
			{"matcher": "Read, Write", "hooks": [{"type": "command", "command": "if grep -q guarded; then exit 2; fi"}]},
			{"matcher": "^Ba", "hooks": [{"type": "command", "command": "if grep -q by-expression; then exit 2; fi"}]},
			{"matcher": "Bas", "hooks": [{"type": "command", "command": "exit 2"}]},
			{"matcher": "Bash", "hooks": [{"type": "command", "if": "Bash(mkdir by-if*)", "command": "exit 2"}]},
			{"hooks": [{"type": "command", "command": "sh", "args": ["${CLAUDE_PROJECT_DIR}/deny.sh"]}]}
		]}}`,
	"deny.sh": `grep '"tool_name":"Bash"' | grep -q by-json || exit 0
echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "no"}}'; exit 1`,
}

// claudeCalls are tried in both programs: Read and Write with a path, Bash with a command.
var claudeCalls = [][2]string{
	{"Read", "web/ui/a.js"}, {"Read", "private/a.txt"}, {"Read", "lib/private/a.txt"}, {"Read", "lib/key.pem"},
	{"Read", "top/a.txt"}, {"Read", "lib/top/a.txt"}, {"Read", "guarded.txt"},
	{"Write", "new.txt"}, {"Write", "gen/new.txt"}, {"Write", "lib/gen/new.txt"}, {"Write", "private/new.txt"}, {"Write", "guarded-new.txt"},
	{"Bash", "touch plain"}, {"Bash", "cat private/a.txt"}, {"Bash", "git init -q inner"}, {"Bash", "touch first && git init -q second"},
	{"Bash", "touch one two last"}, {"Bash", "touch by-user"}, {"Bash", "touch by-users"}, {"Bash", "touch asked"},
	{"Bash", "touch by-expression"}, {"Bash", "touch by-json"}, {"Bash", "true && mkdir by-if"},
}

func TestTheRealClaudeCodeSendsAndRefusesTheSame(t *testing.T) {
	program := testenv.StrictProgram(t, "claude")
	if t.Parallel(); !testenv.Offline(t) {
		return
	}
	theirs := observeSetup(t, func(b *bench, server *agenttest.Server, url string) {
		for _, c := range claudeCalls {
			server.Add(call(c[0], map[string][]string{
				"Read":  {"file_path", filepath.Join(b.Workspace, c[1])},
				"Write": {"file_path", filepath.Join(b.Workspace, c[1]), "content", "x"},
				"Bash":  {"command", c[1]},
			}[c[0]]...))
		}
		server.Add(agenttest.Say("Done."))
		cmd := exec.CommandContext(t.Context(), program, "-p", "go", "--model", "scripted", "--permission-mode", "acceptEdits", "--allowedTools", "Bash")
		cmd.Dir = b.Workspace
		cmd.Env = slices.Concat(b.Env, []string{"ANTHROPIC_BASE_URL=" + url, "ANTHROPIC_API_KEY=none", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"})
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	})
	ours := observeSetup(t, func(b *bench, server *agenttest.Server, url string) {
		for _, c := range claudeCalls {
			server.Add(map[string]agenttest.Reply{
				"Read": call("read_file", "path", c[1]), "Write": call("write_file", "path", c[1], "content", "x"), "Bash": shell(c[1]),
			}[c[0]])
		}
		server.Add(agenttest.Say("Done."))
		b.Model = nil
		b.set("agent.provider=mock", fmt.Sprintf(`custom_providers=[{name="mock", base_url=%q, model="scripted", api_format="anthropic-messages"}]`, url+"/v1"),
			"agent.harness.verification.enabled=false", "tools.max_consecutive_blocked_tool_calls_per_turn=0")
		setup, err := unstable.Load(b.Options)
		b.must(err)
		b.must(setup.Config.ApproveForeign(setup.Sources))
		b.say("go")
	})
	t.Logf("Claude Code: %q", theirs)
	if !slices.Equal(theirs, ours) || !slices.Contains(ours, "made plain") || !slices.Contains(ours, "later MARK-web") {
		t.Errorf("vtcode: %q", ours)
	}
}

// observeSetup runs a program in a fresh copy of claudeSetup. It returns the markers
// in the first request, those in later ones, and the files that were made.
func observeSetup(t *testing.T, run func(b *bench, server *agenttest.Server, url string)) []string {
	b, server := newBench(t), agenttest.NewServer()
	for name, content := range claudeSetup {
		b.write(name, content)
	}
	listener := httptest.NewServer(server)
	defer listener.Close()
	run(b, server, listener.URL)
	if server.Remaining() > 0 {
		t.Fatalf("%d replies are left: %v", server.Remaining(), server.Err())
	}

	seen := map[string]string{}
	for i, request := range server.Requests() {
		for _, mark := range regexp.MustCompile(`MARK(-\w+)+`).FindAllString(string(request.Body), -1) {
			if seen[mark] == "" {
				seen[mark] = map[bool]string{true: "first ", false: "later "}[i == 0] + mark
			}
		}
	}
	for _, c := range claudeCalls {
		for word := range strings.FieldsSeq(c[1]) {
			if _, err := os.Stat(filepath.Join(b.Workspace, word)); err == nil && claudeSetup[word] == "" {
				seen[word] = "made " + word
			}
		}
	}
	return slices.Sorted(maps.Values(seen))
}
