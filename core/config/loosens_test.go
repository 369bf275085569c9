package config

import "testing"

func TestOnlyLiftingARestrictionLoosens(t *testing.T) {
	const denies = "[permissions]\ndeny = [\"web_fetch\"]\n"
	const hook = "[[hooks.lifecycle.pre_tool_use]]\nhooks = [{command = \"guard\"}]\n"
	for _, c := range []struct {
		before, after string
		want          bool
	}{
		{"# old\n", "\ufeff# new\r\n", false},
		{"", denies, false},
		{denies, "[permissions]\ndeny = [\"edit_file\", \"web_fetch\"]\nallow = [\"exec_command\"]\n", false},
		{denies, "[permissions]\ndeny = [\"edit_file\"]\n", true},
		{denies, "", true},
		{"agent.default_model = 'a'\nagent.theme = 'dark'", "agent.default_model = 'b'", false},
		{"sandbox.mode = 'workspace-write'", "sandbox.mode = 'read-only'", false},
		{"sandbox.mode = 'read-only'", "sandbox.mode = 'workspace-write'", true},
		{"agent.harness.max_budget_usd = 1", "agent.harness.max_budget_usd = 0", true},
		{hook, denies + hook, false},
		{hook, denies, true},
		{"", "not toml", true},
	} {
		if got := Loosens(c.before, c.after); got != c.want {
			t.Errorf("from %q to %q: got %t", c.before, c.after, got)
		}
	}
}
