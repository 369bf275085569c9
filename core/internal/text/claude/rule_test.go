package claude

import (
	"strings"
	"testing"
)

func TestARuleIsTranslated(t *testing.T) {
	for _, c := range []struct {
		list       List
		rule, want string
	}{
		{Deny, "Bash", "exec_command"},
		{Deny, " Bash(*) ", "exec_command"},
		{Deny, "Bash(git reset:*)", "exec_command(git reset *)"},
		{Deny, "Bash(git\u00a0reset)", "exec_command(git reset)"},
		{Allow, "Bash(git * main)", "exec_command(git * main)"},
		{Allow, `Bash(echo "\(a\)")`, `exec_command(echo "(a)")`},
		{Deny, "Read(./private/**)", "read_file(**/private/**); edit_file(**/private/**)"},
		{Ask, "Read(./.env)", "read_file(.env)"},
		{Allow, "Edit(src/**)", "edit_file(src/**)"},
		{Ask, "Edit(a/b/**)", "edit_file(a/b/**)"},
		{Ask, "Edit(../**)", "edit_file(../**)"},
		{Ask, "Write(/x)", `edit_file(//home/\[me\]/x)`},
		{Ask, "Read(//etc/**)", "read_file(//etc/**)"},
		{Ask, "Read(~/x/**)", "read_file(~/x/**)"},
		{Deny, "NotebookEdit", "edit_file(*.ipynb)"},
		{Deny, "Grep", "code_search"},
		{Allow, "WebFetch(domain:go.dev)", "web_fetch(go.dev)"},
		{Deny, "WebFetch(domain:*)", "web_fetch"},
		{Allow, "mcp__docs", "mcp__docs__*"},
		{Allow, "mcp__docs__get_*", "mcp__docs__get_*"},
		{Deny, "mcp__*", "mcp__*"},
		{Deny, "Task", "agent"},
		{Allow, "mcp__*", "error"},
		{Allow, "*", "error"},
		{Deny, "Read(!a)", "error"},
		{Deny, "MultiEdit", "error"},
		{Deny, "Skill(x)", "error"},
		{Deny, "Bash(ls", "error"},
	} {
		rules, err := ParseRule(c.rule).Translate(c.list, "/home/[me]")
		got := strings.Join(rules, "; ")
		if err != nil {
			got = "error"
		}
		if got != c.want {
			t.Errorf("%s gave %s (%v), want %s", c.rule, got, err, c.want)
		}
	}
}

func FuzzARuleIsTranslatedOrRefused(f *testing.F) {
	f.Add("Read(./a/**)", 2)
	f.Add("mcp__a", 0)
	f.Fuzz(func(t *testing.T, text string, list int) {
		if rules, err := ParseRule(text).Translate(List(list), "/a"); (err == nil) == (len(rules) == 0) {
			t.Errorf("got %q and %v", rules, err)
		}
	})
}
