package permit

import (
	"slices"
	"testing"
)

func TestARuleLetsOutOnlyTheCommandsThatItNames(t *testing.T) {
	p := with(t, allowing("escalate(git push *)", "escalate(docker *)", "exec_command(make *)"), denying("escalate(docker run *)"))
	want(t, p, pass, escalated("git push"), escalated("git push -u origin x 2>&1 | tail -n 5"), escalated("docker ps && git push"), sh("docker run x"))
	nested := escalated("git push")
	nested.Effect.Dir = ws.Abs("vendor/x")
	want(t, p, ask, nested, escalated("cd vendor/x && git push"), escalated("make"), escalated("git push; cat notes"), escalated("git push | tail notes"),
		escalated("git push $(id)"), escalated("git push >../x"), escalated("GIT_SSH_COMMAND=x git push"), escalated("./git push"), escalated("tail"))
	want(t, p, deny, escalated("docker run x"), escalated("sudo docker run x"))
	want(t, with(t, off, allowing("escalate(make *)")), ask, sh("make"))
}

func TestLeavingSuggestsAPrefixButNeverAnInterpreter(t *testing.T) {
	for command, grants := range map[string][]string{
		"git push -u origin x": {"escalate(git push *)"}, "docker compose up | tail -3": {"escalate(docker *)"},
		"docker ps; docker top x": {"escalate(docker *)"},
		"python x.py":             nil, "sh -c 'git push'": nil, "git config a b": nil, "git push && curl x": nil,
	} {
		if got := with(t).Decide(escalated(command)); got.Action != ask || !slices.Equal(got.Grants, grants) {
			t.Errorf("%s: %+v", command, got)
		}
	}
}

func TestOnlyHeadAndTailLeaveWithoutARule(t *testing.T) {
	p := with(t, allowing("escalate(git push *)"))
	want(t, p, pass, escalated("git push | head -3"))
	want(t, p, ask, escalated("git push | sh"), escalated("git push; A=1"), escalated("git push && make x"))
}

func TestARuleLetsOtherProgramsThanGitOutInAnyFolder(t *testing.T) {
	nested := escalated("docker ps")
	nested.Effect.Dir = ws.Abs("sub")
	want(t, with(t, allowing("escalate(docker *)")), pass, nested)
}
