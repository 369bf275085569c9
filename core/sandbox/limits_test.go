//go:build unix

package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestLimitsForTheFileTools(t *testing.T) {
	s := newScratch(t)
	s.Hidden = append(s.Hidden, ".env", "**/*.pem", s.home+"/private/**")
	s.AddDirs = []string{"../added", "../state/inner"}
	s.host(newRepository + "ln -s ~/out dangling; ln -s .git/hooks hooks; ln -s loop loop")
	limits := NewLimits(s.Config)
	for path, want := range map[string]string{
		"project/new/file": "write", "added/x": "write", ".cache/x": "write", ".cargo/registry/x": "write", "project/.git/index": "write",
		"project/loop": "write", "project/.gitignore": "write", "project/vtcode.toml.example": "write",
		"project2/x": "read", ".bashrc": "read", ".cargo/bin/x": "read", "project/dangling": "read", "project/hooks/pre-commit": "read",
		"project/.git/config": "read", "project/vtcode.toml": "read", "added/.git/hooks/x": "read", ".config/vtcode/x": "read", "state/spools/1": "read",
		".ssh/id": "hide", "state/log": "hide", "state/inner/x": "hide", "project/.env": "hide", "project/a/b.pem": "hide", "project/b.pem/c": "hide", "private": "hide",
	} {
		path = filepath.Join(s.home, path)
		if limits.Writable(path) != (want == "write") || limits.Hidden(path) != (want == "hide") {
			t.Errorf("%s: writable %t, hidden %t, want %s", path, limits.Writable(path), limits.Hidden(path), want)
		}
	}
}

func TestRepositoryCannotMakeAnotherFolderWritable(t *testing.T) {
	for name, plant := range map[string]string{
		"git file":        `echo "gitdir: $HOME/victim/.git" >.git`,
		"git link":        `ln -s ~/victim/.git .git`,
		"others worktree": `cp ~/linked/.git .git`,
		"commondir":       `git init -q; echo ~/victim/.git >.git/commondir`,
		"inner worktree":  `mkdir -p worktrees/x; touch HEAD worktrees/x/HEAD; echo gitdir: worktrees/x >.git; echo $PWD/.git >worktrees/x/gitdir; echo ~/victim/.git >worktrees/x/commondir`,
		"cache link":      `ln -s ~/victim/.git cache`,
		"pipe":            `mkfifo .git`,
	} {
		t.Run(name, func(t *testing.T) {
			s := newScratch(t)
			s.Env = append(s.Env, "GOCACHE="+s.Workspace+"/cache")
			s.host("(mkdir ~/victim; cd ~/victim; " + newRepository + "git worktree add -q ../linked); " + plant)
			if NewLimits(s.Config).Writable(s.home + "/victim/.git/index") {
				t.Error("the other repository is writable")
			}
		})
	}
}

func TestCacheFromGosOwnSettingsIsWritable(t *testing.T) {
	s := newScratch(t)
	s.host("mkdir -p ~/.config/go; echo GOMODCACHE=$HOME/modules >~/.config/go/env")
	if !NewLimits(s.Config).Writable(s.home + "/modules/x") {
		t.Error("the module cache is not writable")
	}
}

func TestExplainBlamesTheSandboxOnlyWhenLikely(t *testing.T) {
	s := newScratch(t)
	limits := NewLimits(s.Config)
	for output, want := range map[string]string{
		"touch: cannot touch '/opt/my app/x': Read-only file system":                 "write to /opt/my app/x",
		"/bin/sh: 1: cannot create /opt/x: Read-only file system":                    "write to /opt/x",
		"Error: EROFS: read-only file system, mkdir '/opt/x'":                        "write to /opt/x",
		"open /opt/" + strings.Repeat("é", 200) + "/x: read-only file system":        "é/x",
		"failed: Read-only file system (os error 30)":                                "--add-dir",
		"fatal: unable to access 'https://a.example/': Could not resolve host":       "sandbox.network = true",
		"npm error code EAI_AGAIN":                                                   "sandbox.network = true",
		"sh: 1: ./build.sh: Permission denied":                                       "",
		"cat: /etc/shadow: Permission denied":                                        "",
		"cat: " + filepath.Join(s.home, ".ssh/none") + ": No such file or directory": "",
		"--- FAIL: TestValue (0.00s)":                                                "",
		"E   ModuleNotFoundError: No module named 'a'":                               "",
		"FileNotFoundError, after getaddrinfo ENOTFOUND a.example":                   "sandbox.network = true",
	} {
		got := limits.explain(output, true)
		if !strings.Contains(got, want) || want == "" && got != "" || utf8.RuneCountInString(got) > 300 {
			t.Errorf("%q is explained as %q, want %q", output, got, want)
		}
	}
}

func FuzzExplain(f *testing.F) {
	f.Add("mkdir: cannot create directory ‘/a\x1b’: Read-only file system\n'' eperm ~/")
	limits := NewLimits(Config{Workspace: os.TempDir(), Env: []string{"HOME=" + f.TempDir()}})
	f.Fuzz(func(t *testing.T, output string) {
		if got := limits.explain(output, false); utf8.RuneCountInString(got) > 300 || strings.ContainsAny(got, "\x1b\n") {
			t.Errorf("the explanation is %q", got)
		}
	})
}
