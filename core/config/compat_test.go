package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// withFiles returns sources whose home folder holds files. The workspace is work.
func withFiles(t testing.TB, files map[string]string) Sources {
	s := sources(t, "", "")
	s.CheckRule = func(rule string) error {
		if strings.Contains(rule, "|") {
			return errors.New("it is not one command")
		}
		return nil
	}
	for path, text := range files {
		write(t, filepath.Join(s.Dirs.Home, path), text)
	}
	return s
}

func inForce(t *testing.T, s Sources) (lines []string) {
	t.Helper()
	for _, e := range load(t, s).InForce(s) {
		lines = append(lines, e.Text+" @ "+e.Source)
	}
	return lines
}

func wantLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func wantNamed(t *testing.T, lines []string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(strings.Join(lines, "\n"), part) {
			t.Errorf("%q lack %q", lines, part)
		}
	}
}

func approve(t *testing.T, s Sources) {
	t.Helper()
	must(t, load(t, s).ApproveForeign(s))
}

const guardHook = `"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "guard"}]}]}`

func TestClaudesRestrictionsApplyAtOnceAndTheRestAfterApproval(t *testing.T) {
	s := withFiles(t, map[string]string{
		".claude/settings.json":            `{"permissions": {"ask": ["Bash(git push:*)"]}, ` + guardHook + `}`,
		".claude.json":                     `{"mcpServers": {"docs": {"type": "sse", "url": "https://docs.test/sse"}}}`,
		"work/.claude/settings.json":       `{"permissions": {"deny": ["Bash(git reset:*)", "Agent(Explore)"]}, ` + guardHook + `}`,
		"work/.claude/settings.local.json": `{"permissions": {"allow": ["Bash(make:*)"]}}`,
	})
	restrictions := []string{"ask exec_command(git push *) @ ~/.claude/settings.json", "deny exec_command(git reset *) @ .claude/settings.json"}
	wantLines(t, inForce(t, s), restrictions...)
	l := load(t, s)
	wantLines(t, l.Settings.Subagents.Disabled, "explorer")
	wantLines(t, []string{l.Held.Summary()}, "1 hook in ~/.claude/settings.json; 1 allow rule in .claude/settings.local.json; 1 MCP server in ~/.claude.json")

	approve(t, s)
	wantLines(t, inForce(t, s), append(restrictions,
		"allow exec_command(make *) @ .claude/settings.local.json",
		"pre_tool_use Bash: guard @ ~/.claude/settings.json",
		"docs: https://docs.test/sse @ ~/.claude.json")...)

	must(t, WithdrawForeign(s))
	wantLines(t, inForce(t, s), restrictions...)
}

func TestAnAdministratorsRestrictionsApplyToo(t *testing.T) {
	s := withFiles(t, map[string]string{
		".claude/settings.json":               `{}`,
		"etc/managed-settings.json":           `{"permissions": {"deny": ["Bash(curl:*)"], "allow": ["Bash(make:*)"]}}`,
		"etc/managed-settings.d/10-keys.json": `{"permissions": {"ask": ["Edit(/keys/**)"]}}`,
	})
	s.Dirs.ClaudeManaged = filepath.Join(s.Dirs.Home, "etc")
	wantLines(t, inForce(t, s),
		"deny exec_command(curl *) @ ~/etc/managed-settings.json",
		"ask edit_file(/keys/**) @ ~/etc/managed-settings.d/10-keys.json")
}

func TestANewItemWaitsAloneAndTheUsersOwnHoldEverywhere(t *testing.T) {
	s := withFiles(t, map[string]string{
		".claude/settings.json":       `{"permissions": {"allow": ["Bash(ls)"]}}`,
		"work/.claude/settings.json":  "{" + guardHook + "}",
		"other/.claude/settings.json": "{" + guardHook + "}",
	})
	approve(t, s)
	write(t, filepath.Join(s.Workspace, ".claude/settings.json"), `{"permissions": {"allow": ["Bash"]}, `+guardHook+"}")
	wantLines(t, load(t, s).Held.Lines, `permissions.allow += "exec_command" # from .claude/settings.json`)
	wantNamed(t, inForce(t, s), "guard")

	s.Workspace = filepath.Join(s.Dirs.Home, "other")
	wantLines(t, inForce(t, s), "allow exec_command(ls) @ ~/.claude/settings.json")
}

func TestWhatCannotBeHonouredIsNamed(t *testing.T) {
	l := load(t, withFiles(t, map[string]string{"work/.claude/settings.json": `{
		"$schema": "x", "env": {"A": "secret"}, "enabledPlugins": {},
		"permissions": {"defaultMode": "plan", "deny": ["Bash(curl * | sh)", "Bash(rm:*)"], "allow": ["Skill(x)"]},
		"hooks": {
			"Notification": [{"hooks": [{"command": "beep"}]}],
			"Stop": [{"hooks": [{"type": "prompt", "prompt": "done?"}]}],
			"PreToolUse": [{"matcher": "^(?!Read)", "hooks": [{"command": "node", "args": ["${CLAUDE_PROJECT_DIR}/a b", "$x"], "if": "Bash(git *)"}]}]
		}}`}))
	wantNamed(t, l.Unused, "does not use env, permissions.defaultMode, the allow rule Skill(x), hooks.Notification")
	wantNamed(t, l.Warnings, `"Bash(curl * | sh)" does not apply`, `its type is "prompt"`, "its hooks run every time")
	wantNamed(t, l.Held.Lines, `\"node\" \"${CLAUDE_PROJECT_DIR}/a b\" \"\\$x\"`, `if = "exec_command(git *)"`)
	wantLines(t, l.Settings.Permissions.Deny, "exec_command(rm *)")
}

func TestSetUpThatNothingReadsIsNamed(t *testing.T) {
	s := withFiles(t, map[string]string{
		"work/.claude/hooks.json":             "{" + guardHook + "}",
		"work/.claude/output-styles/brief.md": "Be brief.",
		"work/.claude/notes.md":               "for people",
		"work/.mcp.json":                      `{"docs": {"command": "docs"}}`,
	})
	wantLines(t, load(t, s).Unused,
		filepath.Join(s.Workspace, ".mcp.json")+": vtcode does not use docs",
		filepath.Join(s.Workspace, ".claude")+": vtcode does not use hooks.json, output-styles")
}

func TestAHookForToolsThatVtcodeLacksIsNamed(t *testing.T) {
	for matcher, named := range map[string]bool{
		"ExitPlanMode": true, "Skill|EnterPlanMode": true,
		"": false, "*": false, "Skill|Bash": false, "Web.*": false, "apply_patch": false, "mcp__db__query": false,
	} {
		l := load(t, withFiles(t, map[string]string{"work/.claude/settings.json": "{" + strings.Replace(guardHook, "Bash", matcher, 1) + "}"}))
		if got := strings.HasSuffix(strings.Join(l.Unused, ""), "the PreToolUse hooks for "+matcher); got != named {
			t.Errorf("%q gave %q", matcher, l.Unused)
		}
	}
}

func TestSettingsAreReadAsPeopleSaveThem(t *testing.T) {
	clean := "{\n\"permissions\": {\"deny\": [\"Bash(rm:*)\"]}\n}\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	must(t, err)
	for _, text := range []string{
		"\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), wide,
		"// mine\n" + strings.Replace(clean, `"]}`, `",],} /* x */`, 1) + "// end",
		strings.Replace(clean, "permissions", "Permissions", 1),
		strings.Replace(clean, "{", `{"hooks": 1,`, 1),
	} {
		l := load(t, withFiles(t, map[string]string{"work/.claude/settings.json": text}))
		wantLines(t, l.Settings.Permissions.Deny, "exec_command(rm *)")
	}
	for _, text := range []string{`{"permissions": `, "[]", `{"permissions": {"deny": "Bash"}}`, `{“permissions”: {}}`} {
		wantNamed(t, load(t, withFiles(t, map[string]string{"work/.claude/settings.json": text})).Warnings, "settings.json: ignored")
	}
}

func TestOnlyRestrictionsComeFromAboveTheWorkspace(t *testing.T) {
	s := withFiles(t, map[string]string{
		"work/.git/HEAD":             "",
		"work/.claude/settings.json": `{"permissions": {"ask": ["Edit(./app/gen/**)"]}, ` + guardHook + "}",
		"work/app/a":                 "",
	})
	root := filepath.ToSlash(strings.TrimPrefix(s.Workspace, filepath.VolumeName(s.Workspace)))
	s.Workspace = filepath.Join(s.Workspace, "app")
	l := load(t, s)
	wantLines(t, l.Settings.Permissions.Ask, "edit_file(/"+root+"/app/gen/**)")
	wantLines(t, l.Held.Lines)
	wantNamed(t, l.Unused, "its hooks apply only when vtcode starts in that folder")
}

func TestARepositoryCannotDisableTheUsersHooks(t *testing.T) {
	s := withFiles(t, map[string]string{
		".claude/settings.json":            "{" + guardHook + "}",
		"work/.claude/settings.json":       "{" + strings.Replace(guardHook, "guard", "theirs", 1) + "}",
		"work/.claude/settings.local.json": `{"disableAllHooks": true}`,
	})
	approve(t, s)
	wantLines(t, inForce(t, s), "pre_tool_use Bash: guard @ ~/.claude/settings.json")
}

func TestServersComeFromBothProgramsAndTheFirstOfANameWins(t *testing.T) {
	s := withFiles(t, map[string]string{
		".codex/config.toml": `model = "x"
[mcp_servers.db]
command = "db"
tool_timeout_sec = 1.5
disabled_tools = ["drop"]
[mcp_servers.off]
command = "off"
enabled = false`,
		"work/.mcp.json":                   `{"servers": {"declined": {"command": "no"}, "own": {"command": "yes"}}}`,
		"work/.claude/settings.local.json": `{"disabledMcpjsonServers": ["declined"]}`,
	})
	write(t, filepath.Join(s.Dirs.Home, ".claude.json"), fmt.Sprintf(`{"history": %q,
		"mcpServers": {"db": {"command": "other"}, "muted": {"command": "no"}},
		"projects": {%q: {"mcpServers": {"here": {"command": "h"}}, "disabledMcpServers": ["muted"]}, "/else": {"mcpServers": {"there": {"command": "t"}}}}}`,
		strings.Repeat("x", 2<<20), filepath.ToSlash(s.Workspace)))
	approve(t, s)
	s.Approved = load(t, s).Held.Digest
	wantLines(t, inForce(t, s), "own: yes @ .mcp.json", "db: db @ ~/.codex/config.toml", "here: h @ ~/.claude.json")
	l := load(t, s)
	wantNamed(t, l.Unused, "does not use model", `"db" is not used`)
	if db := l.Settings.MCP.Providers[1]; db.TimeoutSecs != 2 || len(db.DisabledTools) != 1 {
		t.Errorf("got %+v", db)
	}
}

const codexRulesText = `# Never.
prefix_rule(
    pattern = ["git", ["push", 'reset']],  # either
    decision = "forbidden",
    match = ["git push", ["git", "reset"]],
)
prefix_rule(pattern=["echo", "a b"], decision="prompt")
prefix_rule(pattern=["ls"])
prefix_rule(pattern=NAMES, decision="forbidden")
`

func TestCodexsPrefixRulesApply(t *testing.T) {
	l := load(t, withFiles(t, map[string]string{".codex/rules/default.rules": strings.ReplaceAll(codexRulesText, "\n", "\r\n")}))
	wantLines(t, l.Settings.Permissions.Deny, "exec_command(git push *)", "exec_command(git reset *)")
	wantLines(t, l.Settings.Permissions.Ask, "exec_command(echo 'a b' *)")
	wantNamed(t, l.Held.Lines, "exec_command(ls *)")
	wantNamed(t, l.Warnings, "NAMES")
}

func FuzzCodexRulesParseOrFail(f *testing.F) {
	f.Add(codexRulesText)
	f.Fuzz(func(t *testing.T, text string) {
		for _, statement := range statements(text) {
			if rule, err := parsePrefixRule(statement); err == nil && len(rule.prefixes) == 0 {
				t.Errorf("%q gave no command", statement)
			}
		}
	})
}

func TestOneSettingTurnsOtherProgramsFilesOff(t *testing.T) {
	s := withFiles(t, map[string]string{
		"work/.claude/settings.json": `{"env": {"A": "b"}, "permissions": {"deny": ["Bash"]}, ` + guardHook + "}",
		"work/.mcp.json":             "broken",
		"work/vtcode.toml":           "compat.enabled = false",
	})
	wantLines(t, load(t, s).Settings.Permissions.Deny, "exec_command") // a repository cannot
	write(t, s.workspaceFile(), "")
	s.Overrides = []string{"compat.enabled=false"}
	l := load(t, s)
	wantLines(t, slices.Concat(l.Settings.Permissions.Deny, l.Held.Lines, l.Warnings, l.Unused))
}

func TestClaudesRulesCanBePastedIntoOurs(t *testing.T) {
	l := load(t, sources(t, `permissions.deny = ["Bash(git clean:*)", "WebFetch", "my_tool"]`, ""))
	wantLines(t, l.Settings.Permissions.Deny, "exec_command(git clean *)", "web_fetch", "my_tool")
}

func TestALocalFileCannotLiftAnApprovedGuard(t *testing.T) {
	s := withFiles(t, map[string]string{"work/.claude/settings.json": "{" + guardHook + "}"})
	local := filepath.Join(s.Workspace, ".claude", localSettings)
	wantNamed(t, s.Files(), local)
	approve(t, s)
	write(t, local, `{"disableAllHooks": true}`)
	wantNamed(t, inForce(t, s), "guard")
	wantNamed(t, load(t, s).Warnings, "still run")
}

func BenchmarkLoadOtherProgramsFiles(b *testing.B) {
	for name, files := range map[string]map[string]string{
		"none":      nil,
		"100 rules": {"work/.claude/settings.json": manyRules(100)}, "1000 rules": {"work/.claude/settings.json": manyRules(1000)},
		"10000 rules":   {"work/.claude/settings.json": manyRules(10000)},
		"1 MB of state": {".claude.json": `{"projects": {"/a": {"history": [` + strings.Repeat(`{"display": "some words"},`, 40000) + `{}]}}}`},
	} {
		b.Run(name, func(b *testing.B) {
			for s := withFiles(b, files); b.Loop(); {
				load(b, s)
			}
		})
	}
}

func manyRules(n int) string {
	var rules []string
	for i := range n {
		rules = append(rules, fmt.Sprintf(`"Bash(tool%d:*)"`, i))
	}
	return fmt.Sprintf(`{"permissions": {"deny": [%s], "allow": [%[1]s]}}`, strings.Join(rules, ","))
}
