package gate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/gate"
	"github.com/vtcode-go/vtcode/core/internal/system/shell"
	"github.com/vtcode-go/vtcode/core/policy"
)

// A story feeds a gate the records of a session in a Go project at /repo.
type story struct {
	*testing.T
	*gate.Gate
	calls int
}

func begin(t *testing.T, unattended bool, tune ...func(*config.Verification)) *story {
	settings := config.Defaults().Agent.Harness.Verification
	for _, f := range tune {
		f(&settings)
	}
	s := &story{T: t, Gate: gate.New(gate.Config{Settings: &settings, Workspace: "/repo", Root: "/repo", Unattended: unattended})}
	return s.user("go")
}

func (s *story) see(records ...event.Record) *story {
	for _, r := range records {
		s.Observe(r)
	}
	return s
}

func (s *story) user(text string) *story {
	return s.see(event.TurnStarted{}, event.UserMessage{Text: text})
}

func changed(callID string) event.FilesChanged {
	return event.FilesChanged{
		CallID: callID, Code: true, Changes: []event.FileChange{{Path: "a.go"}},
		Checks: []event.Check{{Command: "go test ./...", Dir: "/repo"}},
	}
}

// edits makes n batches, each with one edit.
func (s *story) edits(n int) *story {
	for range n {
		s.see(event.Reply{}, changed("edit"))
	}
	return s
}

func command(cmd string) event.Effect {
	return event.Effect{Class: shell.Analyze(cmd, "").Class, Command: cmd, Dir: "/repo"}
}

func exit(code int) event.Result { return event.Result{Process: &event.Process{ExitCode: &code}} }

func stillRunning(session string) event.Result {
	return event.Result{Status: event.StatusSuccess, Process: &event.Process{Session: session}}
}

func (s *story) call(effect event.Effect, result event.Result) *story {
	s.calls++
	id := fmt.Sprint(s.calls)
	return s.see(event.Reply{}, event.CallAdmitted{CallID: id, Effect: effect}, event.CallFinished{CallID: id, Result: result})
}

func (s *story) run(cmd string, code int) *story { return s.call(command(cmd), exit(code)) }

func (s *story) wait(session string, result event.Result) *story {
	return s.call(event.Effect{Class: event.Inspection, Session: session}, result)
}

func (s *story) decide(at policy.Point) policy.Verdict {
	v := s.Decide(at)
	s.see(v.Records...)
	return v
}

func (s *story) refuses(effect event.Effect) bool {
	return s.see(event.Reply{}).decide(policy.BeforeCall{Effect: effect}).Action == policy.Deny
}

var edit = event.Effect{Class: event.Mutation, Writes: []string{"/repo/a.go"}}

func (s *story) receipt() event.Receipt {
	records := s.Decide(policy.TurnEnding{}).Records
	return records[len(records)-1].(event.Receipt)
}

// replies has the model say text until the turn ends, with code as the exit code
// of what vtcode runs, and returns what the gate did each time.
func (s *story) replies(text string, code int) (steps []string, last policy.Verdict) {
	reply := event.Reply{Stop: event.StopEnd, Parts: []event.Part{{Kind: event.PartText, Text: text}}}
	for s.see(reply); len(steps) < 100; {
		switch last = s.decide(policy.TextReply{Reply: reply}); last.Action {
		case policy.Continue:
			steps = append(steps, last.Records[0].(event.Notice).Rule)
			s.see(reply)
		case policy.Run:
			steps = append(steps, last.Call.Name)
			effect := command("go test ./...")
			if last.Call.Name == "write_stdin" {
				effect = event.Effect{Session: "1"}
			}
			s.see(event.CallAdmitted{CallID: last.Call.ID, Effect: effect}, event.CallFinished{CallID: last.Call.ID, Result: exit(code)})
		default:
			return steps, last
		}
	}
	return steps, last
}

func (s *story) expect(text string, code int, want string, action policy.Action) policy.Verdict {
	s.Helper()
	steps, last := s.replies(text, code)
	if got := strings.Join(steps, " "); got != want || last.Action != action {
		s.Errorf("got %q and then %v, want %q and then %v", got, last.Action, want, action)
	}
	return last
}

func TestOnlyARunThatProvesAPassClears(t *testing.T) {
	for cmd, want := range map[string]event.Verification{
		"go test ./...":                   event.VerificationPassed,
		"cd pkg && go vet . 2>&1 | tail":  event.VerificationPassed,
		"gofmt -w . && go test ./...":     event.VerificationPassed,
		"go test ./... || true":           event.Unverified,
		"go test ./...; echo $?":          event.Unverified,
		"go test ./... | tee log":         event.Unverified,
		"go test ./... && rm a.go":        event.Unverified,
		"go test -h":                      event.Unverified,
		"cd /elsewhere && go test ./...":  event.Unverified,
		"cd ~/elsewhere && go test ./...": event.Unverified,
		"echo go test ./...":              event.Unverified,
		"git diff --check":                event.Unverified,
	} {
		if got := begin(t, true).edits(1).run(cmd, 0).receipt().Verification; got != want {
			t.Errorf("%s: got %s, want %s", cmd, got, want)
		}
	}
}

func TestSixUncheckedBatchesShutTheGate(t *testing.T) {
	s := begin(t, true).edits(4).see(event.Reply{}, changed("a"), changed("b"), changed("c"))
	if s.refuses(edit) {
		t.Fatal("refused after five batches")
	}
	s.edits(1)
	if n := len(s.decide(policy.BeforeRequest{}).Records) + len(s.decide(policy.BeforeRequest{}).Records); n != 2 {
		t.Errorf("the model and the user were told %d times in all", n)
	}
	pinned := event.Effect{Class: event.Mutation, Writes: []string{"/repo/docs/requirements.txt"}}
	for _, refused := range []event.Effect{edit, pinned, command("sed -i s/a/b/ a.go"), command("gofmt -w . && go test ./..."), {Class: event.Mutation, Session: "1", Input: "y\n"}} {
		if !s.refuses(refused) {
			t.Errorf("%+v was allowed", refused)
		}
	}
	prose := event.Effect{Class: event.Mutation, Writes: []string{"/repo/README.md", "/repo/docs/a.txt"}}
	for _, allowed := range []event.Effect{prose, command("git diff"), command("go vet ./..."), command("npm install"), {Class: event.Mutation, Session: "1"}} {
		if s.refuses(allowed) {
			t.Errorf("%+v was refused", allowed)
		}
	}
	if !s.see(event.SessionEnded{}).user("next").refuses(edit) {
		t.Error("the gate did not survive a resume")
	}
	if s.see(event.VerificationSet{}).refuses(edit) || !s.receipt().Waived {
		t.Error("the gate could not be turned off")
	}
}

// notices returns the text of those that follow a batch.
func (s *story) notices() string { return fmt.Sprint(s.decide(policy.BeforeRequest{}).Records) }

func TestWithNoVerifierThereIsOnlyOneReminder(t *testing.T) {
	s := begin(t, true)
	for range 6 {
		s.changes(event.FileUpdated, "a.c")
	}
	if s.refuses(edit) || !strings.Contains(s.notices(), "no test command") || s.notices() != "[]" {
		t.Error("the gate should stay open, and remind once")
	}
}

func TestAHiddenStatusIsPointedOutOnceATurn(t *testing.T) {
	s := begin(t, true)
	if !strings.Contains(s.run("go test || true", 0).notices(), "status_hidden") || s.run("go test; echo $?", 0).notices() != "[]" {
		t.Error("there should be one notice")
	}
}

func TestAGuttedVerifierCannotPass(t *testing.T) {
	s := begin(t, true).changes(event.FileUpdated, "Makefile", event.Check{Command: "make test", Dir: "/repo", Gutted: true})
	s.run("make test", 0).expect("Done.", 0, "check_your_work", policy.Halt)
}

func TestALongRefactorGoesOnThroughFailingBuilds(t *testing.T) {
	s := begin(t, true).edits(6)
	for range 5 {
		s.run("go build ./...", 1)
		if s.refuses(edit) || s.edits(1).refuses(edit) || !s.edits(1).refuses(edit) {
			t.Fatal("a failure should allow exactly two more batches")
		}
	}
	s.run("go test ./...", 0).expect("Done.", 0, "", policy.Pass)
}

func TestAFailureWithNothingChangedIsOnlyAnAnswer(t *testing.T) {
	s := begin(t, true).run("go test ./...", 1)
	s.expect("TestA fails.", 0, "", policy.Pass)
	if got := s.receipt().Verification; got != event.NotNeeded {
		t.Errorf("got %s", got)
	}
}

func TestABuildCannotCoverForAFailingTest(t *testing.T) {
	for _, s := range []*story{
		begin(t, true).edits(1).run("go test ./pkg", 1).run("go build ./...", 0),
		begin(t, true).edits(1).run("go build ./...", 0).run("go test ./pkg", 1),
	} {
		if r := s.receipt(); r.Verification != event.VerificationFailed || r.Verifier != "go test ./pkg" {
			t.Errorf("got %+v", r)
		}
		s.expect("Done.", 0, "check_your_work exec_command verifier_report", policy.Pass)
		if got := s.receipt().Verification; got != event.VerificationPassed {
			t.Errorf("after the project's verifier passed, got %s", got)
		}
	}
}

func TestARunningVerifierIsFollowedByItsSession(t *testing.T) {
	start := func() *story { return begin(t, true).edits(1).call(command("go test ./..."), stillRunning("1")) }
	for name, tt := range map[string]struct {
		story *story
		want  event.Verification
	}{
		"still running":        {start(), event.Unverified},
		"it passes":            {start().wait("1", stillRunning("1")).wait("1", exit(0)), event.VerificationPassed},
		"it fails":             {start().wait("1", exit(1)), event.VerificationFailed},
		"another ends":         {start().wait("2", exit(0)), event.Unverified},
		"it passes unawaited":  {start().see(event.JobEnded{Job: event.Job{ID: "1", ExitCode: new(0)}}), event.VerificationPassed},
		"it is typed into":     {start().call(event.Effect{Session: "1", Input: "q"}, exit(0)), event.Unverified},
		"a change lands first": {start().edits(1).wait("1", exit(0)), event.Unverified},
		"it is lost":           {start().wait("1", event.Result{Code: event.CodeSessionNotFound}).wait("1", exit(0)), event.Unverified},
	} {
		if got := tt.story.receipt().Verification; got != tt.want {
			t.Errorf("%s: got %s, want %s", name, got, tt.want)
		}
	}
	start().expect("Done.", 0, "check_your_work write_stdin verifier_report", policy.Pass)
}

func TestATimeoutOpensTheFixWindowOnlyIfTheGateIsShut(t *testing.T) {
	if begin(t, true).edits(1).run("timeout 5 go test ./...", 124).edits(2).refuses(edit) {
		t.Error("a timeout shut the gate")
	}
	s := begin(t, true).edits(6).run("timeout 5 go test ./...", 124)
	if s.refuses(edit) || len(s.decide(policy.BeforeRequest{}).Records) != 1 {
		t.Error("a timeout should allow a fix, and ask for another run")
	}
}

func TestRecoveryLeadsFromPromptsToAHandoff(t *testing.T) {
	s := begin(t, true).edits(6)
	s.expect("Hmm.", 1, "run_a_verifier run_this_verifier run_a_verifier run_this_verifier run_a_verifier "+
		"exec_command verifier_report failure_explained run_a_verifier", policy.Halt)
	var last policy.Verdict
	for range 2 {
		if s.decide(policy.TurnEnding{End: event.TurnEnded{Outcome: event.Blocked}}).Action != policy.Continue {
			t.Fatal("no further turn was started")
		}
		last = s.see(event.TurnStarted{Auto: true}).expect("All tests pass.", 1, "exec_command verifier_report", policy.Halt)
	}
	if !strings.HasPrefix(last.Reason, "Run `go test ./...`") || !strings.Contains(last.Reason, "3/3") || last.Final != "All tests pass." {
		t.Errorf("got %+v", last)
	}
	if s.decide(policy.TurnEnding{End: event.TurnEnded{Outcome: event.Blocked, Limit: last.Limit}}).Action != policy.Halt {
		t.Error("a turn was started after the last failure")
	}

	s.user("why?").expect("It is done.", 1, "", policy.Pass)
	if !s.receipt().Unchecked() {
		t.Error("a question cleared the receipt")
	}
	if len(s.user("Continue").decide(policy.BeforeRequest{}).Records) != 1 {
		t.Error("continue did not ask for the verifier")
	}
	s.expect("Done.", 0, "exec_command verifier_report", policy.Pass)
}

func TestAPersonMayTakeUncheckedWorkAfterOneNudge(t *testing.T) {
	s := begin(t, false).edits(2)
	s.expect("Done.", 0, "check_your_work", policy.Pass)
	if r := s.receipt(); r.String() != "Changed a.go · unverified: run go test ./..." {
		t.Errorf("got %q", r)
	}
}

func TestWithoutAutoExecuteTheTurnIsBlocked(t *testing.T) {
	begin(t, true, func(v *config.Verification) { v.AutoExecute = false }).edits(1).expect("Done.", 0, "check_your_work", policy.Halt)
}

func TestASynthesisIsNotHeldBackAndClearsNothing(t *testing.T) {
	begin(t, false).edits(6).see(event.ToolsStopped{}).expect("Done.", 0, "", policy.Halt)
}

func TestARequiredCommandIsTheOnlyOneThatClears(t *testing.T) {
	required := func() *story {
		return begin(t, true, func(v *config.Verification) { v.Required = "./check.sh --all" })
	}
	for name, tt := range map[string]struct {
		story *story
		want  event.Verification
	}{
		"nothing changed": {required(), event.Unverified},
		"another passes":  {required().edits(1).run("go test ./...", 0), event.Unverified},
		"part of it":      {required().edits(1).run("./check.sh", 0), event.Unverified},
		"it passes":       {required().edits(1).run("go test ./...", 1).run("./check.sh --all | tail", 0), event.VerificationPassed},
		"then a change":   {required().run("./check.sh --all", 0).edits(1), event.Unverified},
		"it is missing":   {required().run("./check.sh --all", 127), event.VerificationFailed},
	} {
		if got := tt.story.receipt().Verification; got != tt.want {
			t.Errorf("%s: got %s, want %s", name, got, tt.want)
		}
	}
}
