package permit

import (
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/policy"
)

// answer has the policy ask about a call, and see the user's decision.
func answer(t *testing.T, p *Policy, call policy.BeforeCall, d event.Decision) {
	t.Helper()
	want(t, p, ask, call)
	p.Observe(event.ApprovalRequested{CallID: "c", Tool: call.Call.Name, Effect: call.Effect, Grants: p.Decide(call).Grants})
	p.Observe(event.ApprovalResolved{CallID: "c", Decision: d})
}

func start(p *Policy, call policy.BeforeCall) {
	p.Observe(event.CallAdmitted{CallID: "c", Effect: call.Effect})
	p.Observe(event.CallFinished{CallID: "c", Result: event.Result{Process: &event.Process{Session: "1"}}})
}

func TestAlwaysSavesOnlyPrefixesThatNameATask(t *testing.T) {
	for cmd, prefixes := range map[string]string{
		"export A=1 && make x":           "make x",
		"git add . && git commit -m 'a'": "git add,git commit",
		"timeout 9 go test ./... | tail": "go test",
		"npm run dev":                    "npm run dev",
		"python -m pytest -q":            "python -m pytest",
		"./build.sh a && ./build.sh b":   "./build.sh",

		"bash": "", "bash x.sh": "", "python x.py": "", "env": "", "rm -rf x": "", "sudo make x": "", "npx thing": "",
		"go run .": "", "uv run python": "", "git -c a=b commit": "", "git config a b": "", "make": "", "make '*'": "",
		"./.venv/bin/python x": "", "PATH=. make x": "", "make x > f": "", "make x $(y)": "", "make x && rm y": "",
	} {
		var got []string
		for _, grant := range with(t, off).Decide(sh(cmd)).Grants {
			got = append(got, strings.TrimSuffix(strings.TrimPrefix(grant, "exec_command("), " *)"))
		}
		if strings.Join(got, ",") != prefixes {
			t.Errorf("%q grants %q, want %q", cmd, got, prefixes)
		}
	}
}

func TestNothingIsOfferedThatAnAllowRuleWouldNotSettle(t *testing.T) {
	for _, v := range []policy.Verdict{
		with(t, off).Decide(escalated("make x >log")),
		with(t, off, asking("exec_command(make *)")).Decide(sh("make x")),
		with(t, unenforced, untrust).Decide(sh("make x")),
	} {
		if v.Action != ask || v.Grants != nil {
			t.Errorf("got %+v", v)
		}
	}
}

func TestOnlyLastingAnswersAreRemembered(t *testing.T) {
	for decision, action := range map[event.Decision]policy.Action{
		event.AllowOnce: ask, event.Deny: ask, event.Unanswered: ask, event.AllowSession: pass, event.AllowAlways: pass,
	} {
		for _, call := range []policy.BeforeCall{sh("make x"), sh("rm x"), escalated("ls"), edits("a"), reads(".env"), mcp("mcp__a__b")} {
			p := with(t, untrust)
			answer(t, p, call, decision)
			want(t, p, action, call)
		}
	}
}

func TestAnApprovalCoversItsGrantsOrElseTheExactCommand(t *testing.T) {
	p := with(t, untrust, asking("exec_command(git commit --amend *)"))
	answer(t, p, sh("git commit -m a"), event.AllowSession)
	answer(t, p, sh("rm x"), event.AllowSession)
	elsewhere := sh("rm x")
	elsewhere.Effect.Dir = ws.Abs("sub")
	want(t, p, pass, sh("git commit -m b && ls"), sh("rm x"))
	want(t, p, ask, sh("git commit --amend"), sh("rm y"), elsewhere, escalated("rm x"), escalated("git commit -m a"), edits("a"))

	if err := p.Reconfigure(configWith(untrust, denying("exec_command(rm *)"))); err != nil {
		t.Fatal(err)
	}
	want(t, p, pass, sh("git commit"))
	want(t, p, deny, sh("rm x"))
}

func TestApprovingAnEditCoversOnlyOrdinaryEdits(t *testing.T) {
	p := with(t, untrust)
	answer(t, p, edits("../outside"), event.AllowSession)
	answer(t, p, edits("a"), event.AllowSession)
	want(t, p, pass, edits("b", "../outside"))
	want(t, p, ask, edits("b", ".git/config"), edits("vtcode.toml"), edits("../other"), sh("touch b"))
}

func TestTypingIsJudgedAsTheCommandThatItFeeds(t *testing.T) {
	p := with(t, off, allowing("exec_command(npm init *)"), denying("exec_command(git push *)"))
	want(t, p, ask, types("y\n"))
	start(p, sh("npm init"))
	want(t, p, pass, types("y\n"))

	start(p, sh("bash"))
	want(t, p, pass, types(""), types(interrupt))
	answer(t, p, types("rm x\n"), event.AllowSession)
	want(t, p, pass, types("rm y\n"))
	want(t, p, deny, types("git push\r"))

	p = with(t)
	start(p, sh("python"))
	want(t, p, pass, types("print(\n"))
	start(p, escalated("python"))
	want(t, p, ask, types("1\n"))
	if p.Observe(event.JobEnded{Job: event.Job{ID: "1"}}); len(p.memory.sessions) > 0 {
		t.Errorf("an ended command is remembered: %v", p.memory.sessions)
	}
}

func TestWithdrawnApprovalsAreAskedForAgain(t *testing.T) {
	p, calls := with(t, untrust), []policy.BeforeCall{sh("make x"), sh("rm x"), edits("a")}
	for _, call := range calls {
		answer(t, p, call, event.AllowSession)
	}
	p.Observe(event.ApprovalsWithdrawn{})
	want(t, p, ask, calls...)
}

func TestApprovingAProtectedFileLeavesOrdinaryEditsAsTheyWere(t *testing.T) {
	p := with(t, untrust)
	answer(t, p, edits("vtcode.toml"), event.AllowSession)
	want(t, p, ask, edits("a"))
	answer(t, p, edits("a"), event.AllowSession)
	answer(t, p, edits(".git/config"), event.AllowSession)
	want(t, p, pass, edits("b"))
}

func TestWaitingOnACommandDoesNotChangeWhatTypingFeeds(t *testing.T) {
	p := with(t)
	start(p, escalated("python"))
	start(p, calling("write_stdin", event.Effect{Command: "python", Session: "1"}))
	want(t, p, ask, types("1\n"))
}

func TestTypingIntoAnUnknownCommandAsksWhereNoSandboxHoldsIt(t *testing.T) {
	want(t, with(t), pass, types("y\n"))
	want(t, with(t, unenforced, auto), ask, types("y\n"))
}
