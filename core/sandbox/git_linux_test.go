package sandbox

import (
	"os/exec"
	"strings"
	"testing"
)

func TestConfinedGitWritesHarmlessSettings(t *testing.T) {
	s := newScratch(t)
	s.host(newRepository + `git config core.pager mine; git clone -q --bare . ../origin; git remote add origin "$HOME/origin"; git push -q origin HEAD:topic; mkdir sub`)
	s.works("git switch -q topic; cd sub; git config user.name b; git remote add other https://example.test/x; git branch -m renamed")
	if got := s.host("git config branch.renamed.remote; git config user.name; git config core.pager; git remote; ls .git/*.lock 2>/dev/null || true"); got != "origin\nb\nmine\norigin\nother\n" {
		t.Errorf("the settings are %q", got)
	}
	s.leaves("echo '[core] fsmonitor = x' >>.git/config", "cat .git/config")
	s.works("git sparse-checkout set sub")
	s.host("git config core.sparseCheckout")
}

func TestConfinedGitIsToldOfARefusedSettingWhateverTheExitCode(t *testing.T) {
	s := newScratch(t)
	s.host(newRepository)
	_, exit := s.run("git config core.hooksPath .husky 2>/dev/null || true; git config user.name b")
	if !strings.Contains(exit.Note, "core.hookspath") || !strings.Contains(exit.Note, "escalate") {
		t.Errorf("the command gave %+v", exit)
	}
	s.host(`test -z "$(git config core.hooksPath)"; git config user.name; test ! -e .git/config.lock`)
}

// branches makes the branch topic, on which change has been committed, and leaves
// the first branch checked out.
func branches(first, change string) string {
	return "git init -q -b main; echo a >a; " + first + "; git add -A; git commit -qm first; git switch -qc topic; " +
		change + "; git add -A; git commit -qm second; git switch -q main"
}

func TestConfinedGitChecksOutSettingsThatAreNoLooser(t *testing.T) {
	const old, changed = "echo '# old' >vtcode.toml", `echo 'permissions.deny = ["web_fetch"]' >vtcode.toml`
	for name, setup := range map[string]string{
		"changed": branches(old, changed), "added": branches("true", changed), "removed": branches(old, "rm vtcode.toml"),
	} {
		t.Run(name, func(t *testing.T) {
			s := newScratch(t)
			s.host(setup)
			_, exit := s.run("git switch -q topic; echo b >a; git add -A; git commit -qm work")
			if got := s.host("git show --format= --name-only; git status --short; git ls-files -v | grep -v ^H || true"); exit.Code != 0 || got != "a\n" {
				t.Errorf("the command gave %+v, and Git shows %q", exit, got)
			}
		})
	}
}

func TestConfinedGitHoldsBackWhatWouldRunAndFailsAloud(t *testing.T) {
	for path, setup := range map[string]string{
		"vtcode.toml":     branches(`echo 'permissions.deny = ["web_fetch"]' >vtcode.toml`, "echo '# none' >vtcode.toml"),
		"hooks/pre-push":  branches("mkdir hooks; echo old >hooks/pre-push; git config core.hooksPath hooks", "echo new >hooks/pre-push"),
		"hooks/post-push": branches("mkdir hooks; echo old >hooks/a; git config core.hooksPath hooks", "echo new >hooks/post-push"),
	} {
		t.Run(path, func(t *testing.T) {
			s := newScratch(t)
			// Git is to know a file by its size and time alone, as when an inode is reused.
			s.host(setup + "; git config core.checkStat minimal")
			content := "cat " + path + " 2>/dev/null || true"
			before := s.host(content)
			_, exit := s.run("git switch -q topic")
			s.discardCopies(exit.Note)
			_, finish, told := strings.Cut(exit.Note, "`")
			if exit.Code == 0 || !told || s.host(content) != before {
				t.Fatalf("the switch gave %+v, and the file holds %q", exit, s.host(content))
			}
			// Git compares content only while the index is no newer than the file.
			const later = "touch -d '5 seconds' .git/index; "
			s.works(later + "echo longer >a; git commit -qam work")
			if got := s.host("git show --format= --name-only"); got != "a\n" {
				t.Errorf("the next commit changed %q", got)
			}
			finish, _, _ = strings.Cut(finish, "`")
			if got := s.host(later + strings.Replace(finish, "&& ", "&& "+later, 1) + "; git status --short; git ls-files -v | grep -v ^H || true"); got != "" || s.host(content) == before {
				t.Errorf("after %s, Git shows %q", finish, got)
			}
		})
	}
}

func TestConfinedGitLeavesTheUsersOwnSettingsAlone(t *testing.T) {
	s := newScratch(t)
	s.host(branches("echo '# old' >vtcode.toml", "echo b >a") + "; echo '# mine' >vtcode.toml")
	s.works("git add -A; git reset -q; git switch -q topic")
	s.leaves("rm vtcode.toml", "cat vtcode.toml")
	s.host("git switch -q --orphan new 2>/dev/null || git rm -qf --cached vtcode.toml; git commit -qm untrack --allow-empty; echo '# only mine' >vtcode.toml")
	s.leaves("git clean -qfx", "cat vtcode.toml")
}

func TestConfinedGitSigningSaysWhyItFails(t *testing.T) {
	s := newScratch(t)
	s.host(newRepository + "mkdir ~/.ssh; echo key >~/.ssh/sign; git config gpg.format ssh; git config user.signingkey ~/.ssh/sign")
	if got := s.sandbox().Explain("error: gpg failed to sign the data\nfatal: failed to write commit object\n"); !strings.Contains(got, "signing keys") {
		t.Errorf("the explanation is %q", got)
	}
	if _, err := exec.LookPath("ssh-keygen"); err == nil {
		s.fails("git commit -S -m signed --allow-empty", "The sandbox hides")
	}
}
