package permit

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/internal/system/shell"
	"github.com/vtcode-go/vtcode/core/policy"
	"github.com/vtcode-go/vtcode/core/tool"
)

const (
	pass, ask, deny = policy.Pass, policy.Ask, policy.Deny

	// The workspace's name would be a glob if it were taken for one.
	ws   = tool.Workspace("/nowhere/me/w[s]")
	home = "/nowhere/me"
)

type option func(*Config)

func untrust(c *Config)    { c.Trusted = false }
func auto(c *Config)       { c.Auto = true }
func unattended(c *Config) { c.Unattended = true }
func off(c *Config)        { c.Sandbox = Off }
func unenforced(c *Config) { c.Sandbox = Unenforced }
func readOnly(c *Config)   { c.ReadOnly = true }

func denying(rules ...string) option  { return func(c *Config) { c.Rules.Deny = rules } }
func asking(rules ...string) option   { return func(c *Config) { c.Rules.Ask = rules } }
func allowing(rules ...string) option { return func(c *Config) { c.Rules.Allow = rules } }

func configWith(options ...option) Config {
	c := Config{
		Workspace: ws, Home: home, Trusted: true, ConfigFiles: []string{ws.Abs("vtcode.toml")},
		Hidden: tool.Workspace(home + "/.ssh").Contains,
		WriteLimits: func() func(string) bool {
			return func(path string) bool {
				return ws.Contains(path) && path != ws.Abs(".mcp.json") || tool.Workspace("/nowhere/added").Contains(path)
			}
		},
	}
	for _, o := range options {
		o(&c)
	}
	return c
}

func with(t testing.TB, options ...option) *Policy {
	t.Helper()
	p, err := New(configWith(options...))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func calling(name string, e event.Effect) policy.BeforeCall {
	return policy.BeforeCall{Call: event.Call{ID: "c", Name: name}, Effect: e}
}

func sh(cmd string) policy.BeforeCall {
	return calling("exec_command", event.Effect{Class: shell.Analyze(cmd, string(ws)).Class, Command: cmd, Dir: string(ws)})
}

func escalated(cmd string) policy.BeforeCall {
	call := sh(cmd)
	call.Effect.Escalate = "needs the network"
	return call
}

func reads(path string) policy.BeforeCall {
	return calling("read_file", event.Effect{Class: event.Inspection, Reads: []string{ws.Abs(path)}})
}

func edits(paths ...string) policy.BeforeCall {
	e := event.Effect{Class: event.Mutation}
	for _, path := range paths {
		e.Writes = append(e.Writes, ws.Abs(path))
	}
	return calling("edit_file", e)
}

func types(text string) policy.BeforeCall {
	return calling("write_stdin", event.Effect{Class: event.Mutation, Session: "1", Input: text})
}

func mcp(name string) policy.BeforeCall { return calling(name, event.Effect{Class: event.Mutation}) }

func want(t *testing.T, p *Policy, action policy.Action, calls ...policy.BeforeCall) {
	t.Helper()
	for _, call := range calls {
		if v := p.Decide(call); v.Action != action || (v.Reason == "") != (action == pass) {
			t.Errorf("%s %+v: got %+v, want action %d", call.Call.Name, call.Effect, v, action)
		}
	}
}

func TestDefaultsFollowAgentTrustAndSandbox(t *testing.T) {
	calls := []policy.BeforeCall{reads("/etc/hosts"), edits("a.go"), sh("ls"), sh("git status"), sh("go test"), sh("rm x"), mcp("mcp__a__b")}
	for name, tt := range map[string]struct {
		options []option
		want    string // for each call: pass, ask or deny
	}{
		"build":                {nil, "ppppppa"},
		"auto":                 {[]option{auto}, "ppppppp"},
		"untrusted":            {[]option{untrust}, "pappaaa"},
		"untrusted auto":       {[]option{untrust, auto}, "pappaaa"},
		"untrusted unattended": {[]option{untrust, unattended}, "ppppppa"},
		"off":                  {[]option{off}, "ppppaaa"},
		"off auto":             {[]option{off, auto}, "ppppppp"},
		"off untrusted":        {[]option{off, untrust}, "papaaaa"},
		"off unattended":       {[]option{off, untrust, unattended}, "ppppppa"},
		"unenforced":           {[]option{unenforced, auto, allowing("exec_command")}, "ppaaaap"},
		"read-only":            {[]option{readOnly, auto, allowing("edit_file")}, "pdppppa"},
	} {
		t.Run(name, func(t *testing.T) {
			for i, call := range calls {
				want(t, with(t, tt.options...), map[byte]policy.Action{'p': pass, 'a': ask, 'd': deny}[tt.want[i]], call)
			}
		})
	}
}

func TestSomeCallsNeedApprovalUnderAnyAgent(t *testing.T) {
	for _, sandbox := range []option{off, func(*Config) {}} {
		p := with(t, auto, unattended, sandbox, allowing("*", "apply_patch(/**)", "read_file"))
		want(t, p, ask, escalated("ls"), edits("a.go", "../x"), edits(".git/hooks/x"), edits("sub/.GIT/config"), edits("sub/.git"),
			edits("VTcode.toml"), edits(".mcp.json"), reads(".env"), reads("a/.env.local"), sh("echo x >> .git/config"))
		want(t, p, deny, reads("../.ssh/id"), edits("../.ssh/config"))
		want(t, p, pass, edits(".gitignore", ".github/a.yml", "/nowhere/added/a"), reads(".env.example"), sh("cat .env"))
	}
}

func TestOnlyAPathRuleReachesOutsideOrIntoDotenv(t *testing.T) {
	p := with(t, allowing("write_file(~/notes/**)", "read_file(/.env)"))
	want(t, p, pass, edits("../notes/a"), reads(".env"))
	want(t, p, ask, edits("../a"), reads("sub/.env"))
}

func TestWithNoSandboxInspectionsOfCredentialsAndStrangeRepositoriesAsk(t *testing.T) {
	risky := []policy.BeforeCall{
		sh("cat ~/.ssh/id"), sh("cd .. && cat .ssh/id"), sh("cat ~/.ss?/id"), sh("grep -r KEY ~"),
		sh("git -C ../other status"), sh("cd /tmp && git diff"), sh("env --chdir=.. git log"), sh("git -C $DIR log"),
	}
	want(t, with(t, off, allowing("exec_command(cat *)")), ask, risky...)
	want(t, with(t), pass, risky...)
	want(t, with(t, off), pass, sh("ls ~"), sh("ls /nowhere/lib/*"), sh("grep -r x src/*.go"), sh("cd sub && git log"))
}

func TestAnAllowedCommandDoesNotCarryGitIntoAStrangeRepository(t *testing.T) {
	p := with(t, off, allowing("exec_command(make x)"))
	want(t, p, pass, sh("make x && git status"))
	want(t, p, ask, sh("make x && git -C ../other status"))
}

func TestCommandRulesJudgeEachPart(t *testing.T) {
	p := with(t, off,
		allowing("exec_command(git commit *)", "exec_command(make x)", "exec_command(npm run test*)", "edit_file(/logs)", "exec_command(git push *)"),
		asking("exec_command(git commit --amend *)"), denying("exec_command(git push *)", "exec_command(rm -rf *)"))
	for action, cmds := range map[policy.Action][]string{
		pass: {
			"git commit", `git "commit" -m "a; b"`, "make x && git commit -m x | tail", "export A=1 && CI=true timeout 9 make x",
			"npm run test:unit -- -t x", "make x > logs/a 2>&1", "echo git push", "command -v rm",
		},
		ask: {
			"git commitx", "make x y", `"make x"`, "make x; touch y", "make x > a", "git commit -m $(ls)", "git commit -m 'a",
			"PATH=. make x", "BASH_ENV=1 make x", "export CC=sh; make x", "./make x", "sudo make x", "git -c a=b commit",
			"git commit --amend", "for PATH in .; do make x; done", "false && cd logs; make x > a", "echo x > logs/a",
		},
		deny: {"git push", "make x && git push -f", "echo $(git -C a push)", "ls | xargs /bin/rm -rf", "sh -c 'A=b git push'"},
	} {
		for _, cmd := range cmds {
			want(t, p, action, sh(cmd))
		}
	}
}

func TestAnUnparsedCommandCannotSlipPastRules(t *testing.T) {
	want(t, with(t, auto, denying("exec_command(git push *)")), ask, sh("git push\n("))
	want(t, with(t, auto), pass, sh("git push\n("))
}

func TestPathRulesCoverToolsAndCommandsAlike(t *testing.T) {
	p := with(t, denying("read_file(/secrets)", "read_file(*.pem)", "apply_patch(/gen/*.go)"), asking("read_file(//srv/**)", "write_file(docs/)"))
	search := calling("code_search", event.Effect{Class: event.Inspection, Reads: []string{ws.Abs("secrets")}})
	want(t, p, deny, reads("secrets/a/b"), reads("a/b.pem"), search, sh("cd secrets; ls"), sh("wc < a.pem"), sh("tool --key=a.pem"),
		edits("a", "gen/a.go"), sh("echo > gen/a.go"))
	want(t, p, ask, reads("/srv/a"), sh("ls /srv"), edits("a/docs/b"))
	want(t, p, pass, reads("secrets2"), reads("gen/a.go"), edits("gen/a/b.txt"), sh("echo a.pem"))

	for path, hidden := range map[string]bool{"secrets/a": true, "a.pem": true, "/srv/a": true, "../.ssh/id": true, ".env": true, "/proc/1": true, "a.go": false} {
		if p.Hides(ws.Abs(path)) != hidden {
			t.Errorf("Hides(%s) = %v", path, !hidden)
		}
	}
	if got := p.DeniedPaths(); !slices.Equal(got, []string{ws.Abs("secrets"), `/nowhere/me/w\[s\]/**/*.pem`}) {
		t.Errorf("DeniedPaths() = %q", got)
	}
}

func TestRulesWithoutAPatternCoverWholeTools(t *testing.T) {
	p := with(t, denying("apply_patch", "mcp__db__drop"), allowing("mcp__db__*"), asking("exec_command"))
	want(t, p, deny, edits("a"), sh("echo > a"), mcp("mcp__db__drop"))
	want(t, p, ask, sh("ls"), mcp("mcp__web__get"))
	want(t, p, pass, reads("a"), mcp("mcp__db__query"))
}

func TestPathsAreMatchedThroughLinks(t *testing.T) {
	dir := tool.Workspace(ws.Resolve(t.TempDir()))
	for link, target := range map[string]string{"alias": "secrets", "named": "real", "hook": ".git/hooks/x"} {
		if err := os.Symlink(target, filepath.Join(string(dir), link)); err != nil {
			t.Skip("cannot make links:", err)
		}
	}
	p, err := New(Config{Workspace: dir, Trusted: true, Rules: config.Permissions{Deny: []string{"read_file(/secrets/*)", "read_file(/named)"}}})
	if err != nil {
		t.Fatal(err)
	}
	for cmd, action := range map[string]policy.Action{"cat alias/a": deny, "cat real": deny, "echo > hook": ask, "cat a": pass} {
		want(t, p, action, calling("exec_command", event.Effect{Command: cmd}))
	}
}

func TestAMalformedRuleIsNamedAndChangesNothing(t *testing.T) {
	p := with(t, denying("edit_file"))
	for _, rule := range []string{
		"", "git status", "exec_command(ls", "exec_command()", "exec_command(a | b)", "exec_command(a 'b)", "exec_command(ls) x",
		"Bash(ls)", "read_file([a)", "(ls)",
	} {
		err := p.Reconfigure(configWith(allowing(rule)))
		if err == nil || !strings.Contains(err.Error(), `permissions.allow: bad rule "`+rule+`"`) || CheckRule(rule) == nil {
			t.Errorf("%q: %v", rule, err)
		}
	}
	want(t, p, deny, edits("a"))
}

func BenchmarkDecide(b *testing.B) {
	p, call := with(b, denying("exec_command(git push *)")), sh("go test ./...")
	for b.Loop() {
		p.Decide(call)
	}
}

func TestACallThatCannotBeShownWholeIsNotAskedAbout(t *testing.T) {
	p := with(t, untrust, func(c *Config) { c.Mask = secret.NewMask("rm -rf some/folder") })
	want(t, p, deny, sh("make; rm -rf some/folder"))
	want(t, p, pass, sh("echo rm -rf some/folder"))
}

func TestTheKernelsFilesAreLeftToCommands(t *testing.T) {
	want(t, with(t), deny, reads("/proc/version"), reads("/sys/kernel"))
}
