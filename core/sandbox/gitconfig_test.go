package sandbox

import "testing"

func TestOnlyHarmlessGitSettingsAreKept(t *testing.T) {
	const plain = "# note\r\n[Core]\r\n\tBare = false\r\n[remote \"origin\"]\n\turl = x\n"
	for text, want := range map[string]string{
		plain:                                   plain,
		"[core]\nfsmonitor = x\nbare = false\n": "[core]\nbare = false\n",
		"[core] pager = x\nbare = false\n":      "",
		"[user][core]\nname = x\n":              "",
		"[include]\npath = x":                   "[include]\n",
		// To Git the second header would be part of the name, and url a key of user.
		"[user]\nname = a\\\n[remote]\nurl = x\n": "[user]\n",
	} {
		if got := keep(text, setting.places); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestARiskyChangeIsNamedAndTakenOut(t *testing.T) {
	const alias, pager = "[alias]\n\tx = \"!a \\\n b\"\n", "[core]\n\tpager = less\n"
	const upstream = "[branch \"a\"]\n\tremote = origin\n"
	for _, c := range []struct{ before, after, risk, kept string }{
		{alias + pager, alias + pager + upstream, "", alias + pager + upstream},
		{"[core]\npager = less", "[core]\npager = less\n" + upstream, "", "[core]\npager = less\n" + upstream},
		{pager, "[core]\n\thooksPath = x\n\tpager = less\n" + upstream, "core.hookspath", pager + upstream},
		{pager, upstream, "core.pager", pager},
		{"", "[core]\nworktree = /home\n", "core.worktree", "[core]\n"},
		{"", "[remote \"a\"]\nurl = ext::sh\nurl = ssh://[::1]/x\n", "remote.url", "[remote \"a\"]\nurl = ssh://[::1]/x\n"},
		{"[includeIf \"gitdir:/a\"]\npath = x\n", "[includeIf \"gitdir:/\"]\npath = x\n", "includeif.path", "[includeIf \"gitdir:/a\"]\npath = x\n"},
		// To Git, what looks like a comment is the rest of the alias.
		{alias, "[alias]\n\tx = \"!a \\\n; run\"\n b\"\n", "a line that it cannot read", alias},
	} {
		if risk, kept := riskyChange(c.before, c.after), keepHarmlessChanges(c.before, c.after); risk != c.risk || kept != c.kept {
			t.Errorf("from %q to %q: the risk is %q, and %q is kept", c.before, c.after, risk, kept)
		}
	}
}

func FuzzKeepHarmless(f *testing.F) {
	f.Add("[core]\n\tbare = false\n\tpager = \"x\" \\\n[a \"]\"] b\n")
	f.Fuzz(func(t *testing.T, text string) {
		if kept := keepHarmlessChanges("", text); riskyChange("", kept) != "" {
			t.Errorf("%q still has harmful lines", kept)
		}
	})
}
