package gate_test

import (
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/policy"
)

func (s *story) changes(kind event.ChangeKind, path string, checks ...event.Check) *story {
	return s.see(event.Reply{}, event.FilesChanged{Code: true, Changes: []event.FileChange{{Path: path, Kind: kind}}, Checks: checks})
}

var api, web = event.Check{Command: "go test ./...", Dir: "/repo/api"}, event.Check{Command: "npm run test", Dir: "/repo/web"}

func TestAPassAnswersOnlyForTheProjectThatItChecks(t *testing.T) {
	for cmd, clears := range map[string]bool{
		"cd api && go test ./x":                 true,
		"cd api/x && go vet":                    true,
		"go test ./api/...":                     true,
		"make test":                             true,
		"cd api && /usr/local/go/bin/go test":   true,
		"cd api && GOFLAGS=-mod=mod go test":    true,
		". .venv/bin/activate && make test":     true,
		"PYTHONPATH=src make test":              true,
		"cd web && npm test":                    false,
		"cd other && go test ./...":             false,
		"cd api/ui && npm test":                 false,
		"go test ./...":                         false,
		"pytest":                                false,
		"cd api && /tmp/go test":                false,
		"export PATH=/tmp; cd api && go test":   false,
		"cd api && go test -exec true":          false,
		"cd api && GOFLAGS=-n go test":          false,
		"make -f /tmp/rules test":               false,
		"make test SHELL=/usr/bin/true":         false,
		"source /tmp/functions.sh && make test": false,
	} {
		if r := begin(t, true).changes(event.FileUpdated, "api/a.go", api).run(cmd, 0).receipt(); r.Unchecked() == clears {
			t.Errorf("%s: %s", cmd, r)
		}
	}
}

func TestEachChangedProjectStaysDueUntilItPassesOrGoes(t *testing.T) {
	half := func() *story {
		return begin(t, true).changes(event.FileUpdated, "api/a.go", api, web).run("cd api && go test ./...", 0)
	}
	if r := half().receipt(); r.Verification != event.Unverified || r.Verifier != "cd web && npm run test" {
		t.Errorf("got %s", r)
	}
	half().run("cd web && npm test", 0).expect("Done.", 0, "", policy.Pass)
	half().changes(event.FileDeleted, "web/package.json").expect("Done.", 0, "", policy.Pass)
}

func TestAFailureIsClearedByTheSameTestsInOtherWords(t *testing.T) {
	for _, c := range []struct {
		failed, passed string
		clears         bool
	}{
		{"go test ./...", "go test -count=1 ./...", true},
		{"go test ./pkg", "go test -v ./...", true},
		{"go test ./pkg -run TestA -v", "go test ./pkg", true},
		{"pytest -x a.py", "python3 -m pytest -q a.py", true},
		{"npm test", "npm run test", true},
		{"go test ./pkg", "go test ./pkg -run TestA", false},
		{"go test ./pkg -run TestA", "go test ./pkg -run TestB", false},
		{"go test -race ./pkg", "go test ./pkg", false},
		{"go test ./pkg", "go test ./other", false},
	} {
		if r := begin(t, true).edits(1).run(c.failed, 1).run(c.passed, 0).receipt(); r.Unchecked() == c.clears {
			t.Errorf("%s, then %s: %s", c.failed, c.passed, r)
		}
	}
}

func TestACheckThatRewritesCodeMustPassOnWhatItWrote(t *testing.T) {
	for path, want := range map[string]event.Verification{"a.go": event.Unverified, "go.sum": event.VerificationPassed} {
		written := changed("check")
		written.Changes = []event.FileChange{{Path: path, Kind: event.FileUpdated}}
		s := begin(t, true).edits(1).see(
			event.CallAdmitted{CallID: "check", Effect: command("go test ./...")}, written, event.CallFinished{CallID: "check", Result: exit(0)})
		if got := s.receipt().Verification; got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}

func TestAProjectsTestsCoverOnlyAFailureThatTheyRepeat(t *testing.T) {
	goRoot, npmRoot := event.Check{Command: api.Command, Dir: "/repo"}, event.Check{Command: web.Command, Dir: "/repo"}
	for _, c := range []struct {
		project event.Check
		failed  string
		clears  bool
	}{
		{goRoot, "go build ./...", true},
		{goRoot, "cd pkg && go test", true},
		{goRoot, "go build -o out ./...", true},
		{goRoot, "go build -tags extra ./...", false},
		{goRoot, "GOOS=windows go build ./...", false},
		{goRoot, "cd api && go test ./x", false},
		{goRoot, "cd site && npm test", false},
		{npmRoot, "npx jest a.test.js", true},
		{npmRoot, "npm run build", false},
		{npmRoot, "npx tsc --noEmit", false},
	} {
		s := begin(t, true).changes(event.FileUpdated, "api/a.go", api, c.project).run(c.failed, 1)
		if r := s.run("cd api && go vet", 0).run(c.project.Command, 0).receipt(); r.Unchecked() == c.clears {
			t.Errorf("%s, then %s: %s", c.failed, c.project.Command, r)
		}
	}
}

func TestAScriptThatTheProjectNeverHadIsNoFailure(t *testing.T) {
	for _, c := range []struct {
		command, output string
		want            event.Verification
	}{
		{"npm run build", `npm error Missing script: "build"`, event.Unverified},
		{"make lint", "make: *** No rule to make target 'lint'.  Stop.", event.Unverified},
		{"make lint", "make: *** No rule to make target 'a.c', needed by 'lint'.  Stop.", event.VerificationFailed},
		{"npm test", `npm error Missing script: "test"`, event.VerificationFailed},
	} {
		result := exit(2)
		result.Output = c.output
		s := begin(t, true).changes(event.FileUpdated, "a.js", event.Check{Command: web.Command, Dir: "/repo"})
		if r := s.call(command(c.command), result).receipt(); r.Verification != c.want {
			t.Errorf("%s: %s", c.output, r)
		}
	}
}

func TestATargetThatTheSessionMayHaveRemovedIsNoGuess(t *testing.T) {
	result := exit(2)
	result.Output = "make: *** No rule to make target 'lint'.  Stop."
	s := begin(t, true).changes(event.FileUpdated, "Makefile", event.Check{Command: "make test", Dir: "/repo"})
	if r := s.call(command("make lint"), result).run("make test", 0).receipt(); r.Verification != event.VerificationFailed {
		t.Error(r)
	}
}
