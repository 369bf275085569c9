package core_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/unstable"
)

const planText = `# Write notes
## Summary
Add a file.
## Implementation Steps
1. Write the notes -> files: [notes.md] -> verify: [cat notes.md]
## Test Cases and Validation
Read it.
## Assumptions and Defaults
English.`

func proposal(text string) agenttest.Reply {
	return agenttest.Say("Here it is.\n<proposed_plan>\n" + text + "\n</proposed_plan>")
}

// implementation carries out planText.
func implementation() []agenttest.Reply {
	return []agenttest.Reply{
		agenttest.Join(call("write_file", "path", "notes.md", "content", "notes"), completeStep("1")),
		agenttest.Say("Written."),
	}
}

func planBench(t *testing.T, replies ...agenttest.Reply) *bench {
	t.Helper()
	return newBench(t, replies...).set("default_primary_agent=plan")
}

// awaitRecord returns the first record of type R in the session's log that matches.
func awaitRecord[R event.Record](b *bench, match func(R) bool) (found R) {
	for e := range b.session.Events(b.Context(), 0) {
		if r, ok := e.Record.(R); ok && (match == nil || match(r)) {
			return r
		}
	}
	return found
}

func TestAHeadlessPlanWaitsForApprovalOnResume(t *testing.T) {
	b := newBench(t, call("write_file", "path", "early.md", "content", "x"), shell("touch early.md"), proposal(planText))
	b.set(`permissions.allow=["exec_command", "write_file"]`).say("/plan write notes")
	ended, records := b.close()
	plan := only[event.PlanProposed](records)[0]
	saved, _ := os.ReadFile(plan.Path)
	if ended.ExitCode != 0 || ended.Result != planText || string(saved) != planText+"\n" || b.read("early.md") != "(missing)" {
		t.Fatalf("ended %+v, saved %q, early.md %q", ended, saved, b.read("early.md"))
	}
	first := b.model.Requests()[0]
	if !strings.Contains(first.System, "# Plan mode") || strings.Contains(first.System, "request_user_input") ||
		slices.Contains(first.Tools, "write_file") || slices.Contains(first.Tools, "request_user_input") {
		t.Errorf("offered %v with the prompt:\n%s", first.Tools, first.System)
	}
	if shown := only[event.Reply](records)[2].Shown(); shown != "Here it is.\n" {
		t.Errorf("the reply shows %q", shown)
	}

	b.model.Add(implementation()...)
	b.say("lgtm")
	ended, records = b.close()
	want := []event.PlanResolved{{Path: plan.Path, Decision: event.PlanExecute}}
	if ended.ExitCode != 0 || ended.Turns != 1 || b.read("notes.md") != "notes" || !slices.Equal(only[event.PlanResolved](records), want) {
		t.Errorf("ended %+v, resolved %+v", ended, only[event.PlanResolved](records))
	}
	if first = b.model.Requests()[3]; strings.Contains(first.System, "# Plan mode") || !slices.Contains(first.Tools, "write_file") {
		t.Errorf("the implementation was offered %v", first.Tools)
	}
}

func TestWordsDoNotPutAnUnattendedRunInPlanMode(t *testing.T) {
	b := newBench(t, agenttest.Say("Step one."))
	if b.say("make a plan for the notes"); b.session.Status().Agent != "build" {
		t.Errorf("the agent is %s", b.session.Status().Agent)
	}
}

func TestEachChoiceFixesTheAgentAndTheContext(t *testing.T) {
	for decision, want := range map[event.PlanDecision]struct {
		agent    string
		messages int
	}{event.PlanExecute: {"build", 3}, event.PlanFreshContext: {"build", 1}, event.PlanSwitchAuto: {"auto", 3}} {
		t.Run(string(decision), func(t *testing.T) {
			b := newBench(t, append([]agenttest.Reply{proposal(planText)}, implementation()...)...).attended().set("default_primary_agent=auto")
			b.respond(func(r event.Record) core.Input {
				if _, ok := r.(event.PlanProposed); ok {
					return core.PlanChoice{Decision: decision}
				}
				return nil
			})
			b.say("Make a plan for the notes")
			awaitRecord(b, func(end event.TurnEnded) bool { return end.Final == "Written." })
			agent, request := b.session.Status().Agent, b.model.Requests()[1]
			ended, _ := b.close()
			if agent != want.agent || ended.Turns != 2 || len(request.Messages) != want.messages || !strings.Contains(request.LastUserText(), planText) {
				t.Errorf("agent %s, %d turns, messages %+v", agent, ended.Turns, request.Messages)
			}
		})
	}
}

func TestFullAutoApprovesAHeadlessPlanOnlyWithTrust(t *testing.T) {
	for _, trusted := range []bool{true, false} {
		b := newBench(t, proposal(planText)).set("automation.full_auto.enabled=true", "default_primary_agent=plan")
		if trusted {
			b.Env = append(b.Env, "VTCODE_TRUST_WORKSPACE=full-auto")
			b.model.Add(implementation()...)
		}
		b.say("write notes")
		agent := b.session.Status().Agent
		_, records := b.close()
		automatic := slices.ContainsFunc(only[event.PlanResolved](records), func(r event.PlanResolved) bool { return r.Automatic })
		if automatic != trusted || (agent == "auto") != trusted {
			t.Errorf("trusted %v: approved %v, agent %s", trusted, automatic, agent)
		}
	}
}

func TestAnApprovalSentBeforeThePlanApprovesNothing(t *testing.T) {
	for _, steer := range []bool{false, true} {
		b, early := planBench(t).attended(), proposal(planText)
		early.Hook = func(context.Context) { _ = b.session.Submit(core.Prompt{Text: "lgtm", Steer: steer}) }
		b.model.Add(early, agenttest.Say("Noted."))
		b.say("write notes")
		if _, records := b.close(); len(only[event.PlanResolved](records)) > 0 || b.lastSent() != "lgtm" {
			t.Errorf("steer %v: resolved %+v, and the model heard %q", steer, only[event.PlanResolved](records), b.lastSent())
		}
	}
}

func TestAChoiceDoesNotCarryOverToARevisedPlan(t *testing.T) {
	b, revised := planBench(t, proposal(planText)).attended(), proposal(strings.Replace(planText, "English", "French", 1))
	revised.Hook = func(context.Context) { _ = b.session.Submit(core.PlanChoice{Decision: event.PlanExecute}) }
	b.model.Add(revised)
	b.say("write notes")
	b.say("in French")
	awaitRecord(b, func(n event.Note) bool { return strings.Contains(n.Text, "choice was dropped") })
	if _, records := b.close(); len(only[event.PlanResolved](records)) > 0 {
		t.Errorf("resolved %+v", only[event.PlanResolved](records))
	}
}

func TestApprovalReadsTheFileAndCanBeRetried(t *testing.T) {
	b := planBench(t, proposal(planText))
	b.say("write notes")
	path := awaitRecord[event.PlanProposed](b, nil).Path
	b.must(os.WriteFile(path, []byte(planText+" TBD"), 0o600))
	if end := b.say("approve"); end.Outcome != event.Blocked || !strings.Contains(end.Reason, "TBD") || b.session.Status().Agent != "plan" {
		t.Fatalf("a spoilt plan ended %+v", end)
	}
	b.must(os.WriteFile(path, []byte("\ufeff"+strings.ReplaceAll(planText, "\n", "\r\n")+" Be brief."), 0o600))
	b.model.Add(implementation()...)
	b.say("approve")
	if b.close(); !strings.Contains(b.model.Requests()[1].LastUserText(), "Be brief.") {
		t.Errorf("the model was told %q", b.model.Requests()[1].LastUserText())
	}
}

func TestAPlanThatCannotBeSavedIsShownButNotReady(t *testing.T) {
	b := planBench(t, proposal(planText))
	setup, err := unstable.Load(b.Options)
	b.must(err)
	b.open()
	b.must(os.WriteFile(filepath.Join(string(setup.StateDir()), "plans"), nil, 0o600))
	if end := b.say("write notes"); end.Outcome != event.Blocked || !strings.Contains(end.Final, planText) {
		t.Errorf("ended %+v", end)
	}
	if err := b.session.Submit(core.PlanChoice{Decision: event.PlanExecute}); err == nil {
		t.Error("the plan could be approved")
	}
}

func TestPlanningThatGoesWrongReachesABoundedEnd(t *testing.T) {
	invalid, empty, notes := proposal("# Half"), agenttest.Reply{}, agenttest.Say("Some notes.")
	cutOff := agenttest.Reply{Text: "<proposed_plan># Long", Stop: event.StopLength}
	read := shell("ls")
	for name, c := range map[string]struct {
		replies []agenttest.Reply
		exit    int
		final   string
	}{
		"repaired":              {[]agenttest.Reply{invalid, invalid, proposal(planText)}, 0, planText},
		"never valid":           {[]agenttest.Reply{invalid, invalid, invalid}, event.ExitBlocked, `"## Summary" is missing`},
		"shortened":             {[]agenttest.Reply{cutOff, proposal(planText)}, 0, planText},
		"cut off twice":         {[]agenttest.Reply{cutOff, cutOff}, event.ExitBlocked, "cut off"},
		"silent, then a plan":   {[]agenttest.Reply{empty, empty, proposal(planText)}, 0, planText},
		"silent throughout":     {[]agenttest.Reply{empty, empty, empty}, event.ExitBlocked, "two empty replies"},
		"a limit, then a plan":  {[]agenttest.Reply{read, read, proposal(planText)}, 0, planText},
		"two limits, no draft":  {[]agenttest.Reply{read, read, notes, read, read, notes}, event.ExitBlocked, "keep planning"},
		"a plan beside a call":  {[]agenttest.Reply{agenttest.Join(proposal(planText), read), proposal(planText)}, 0, planText},
		"a draft earns a third": {[]agenttest.Reply{read, read, notes, read, read, invalid, proposal(planText)}, 0, planText},
	} {
		t.Run(name, func(t *testing.T) {
			b := planBench(t, c.replies...).set("agent.harness.max_tool_calls_per_turn=1")
			end := b.say("write notes")
			ended, records := b.close()
			if ended.ExitCode != c.exit || !strings.Contains(end.Final, c.final) || (len(only[event.PlanProposed](records)) == 1) != (c.exit == 0) {
				t.Errorf("exit %d after %+v", ended.ExitCode, end)
			}
		})
	}
}

func TestSilenceInPlanModeIsAskedForThePlanInTheSameTurn(t *testing.T) {
	b := planBench(t, agenttest.Reply{}, agenttest.Reply{}, proposal(planText))
	b.say("write notes")
	if ended, records := b.close(); ended.Turns != 1 || len(only[event.ToolsStopped](records)) != 1 {
		t.Errorf("%d turns, with the stops %+v", ended.Turns, only[event.ToolsStopped](records))
	}
}

func TestRewindingAnApprovalReturnsToTheWaitingPlan(t *testing.T) {
	b := newBench(t, agenttest.Say("Hello."), proposal(planText), agenttest.Say("Shall I?")).attended()
	for _, line := range []string{"hi", "make a plan for notes", "lgtm"} {
		b.say(line)
	}
	rewind := func(turn int, want string) {
		t.Helper()
		_, err := b.session.Rewind(unstable.Rewind{Turn: turn, Conversation: true})
		if agent := b.session.Status().Agent; err != nil || agent != want {
			t.Fatalf("before turn %d the agent is %s: %v", turn, agent, err)
		}
	}
	rewind(3, "plan")
	_, err := b.session.Run(b.Context(), core.PlanChoice{Decision: event.PlanRevise})
	b.must(err)
	rewind(2, "build")
}

func TestModeCommands(t *testing.T) {
	b := newBench(t).attended()
	busy := agenttest.Say("Hello.")
	busy.Hook = func(context.Context) {
		b.must(b.session.Submit(core.Typed{Text: "/mode"}))
		awaitRecord(b, func(n event.Note) bool { return strings.Contains(n.Text, "cannot change during a turn") })
	}
	b.model.Add(proposal(planText), proposal(planText), busy)
	for _, step := range [][2]string{
		{"/mode", "plan"}, {"/mode", "auto"}, {"/plan", "plan"}, {"/plan off", "auto"}, {"/mode", "build"},
		{"/plan notes", "plan"}, {"keep planning", "plan"}, {"cancel", "build"}, {"lgtm", "build"},
	} {
		if b.say(step[0]); b.session.Status().Agent != step[1] {
			t.Fatalf("%s left the agent %s", step[0], b.session.Status().Agent)
		}
	}
	_, records := b.close()
	resolved := only[event.PlanResolved](records)
	if len(resolved) != 2 || resolved[0].Decision != event.PlanRevise || resolved[1].Decision != event.PlanCancel {
		t.Fatalf("resolved %+v", resolved)
	}
	_, err := os.Stat(resolved[1].Path)
	b.must(err)
}

func TestAutoNeedsTrust(t *testing.T) {
	b := planBench(t, proposal(planText))
	b.say("write notes")
	for _, in := range []core.Input{core.PlanChoice{Decision: event.PlanSwitchAuto}, core.Typed{Text: "/mode auto"}} {
		if _, err := b.session.Run(t.Context(), in); err == nil || !strings.Contains(err.Error(), "full-auto") {
			t.Errorf("%+v: %v", in, err)
		}
	}
	if b.say("/mode"); b.session.Status().Agent != "build" {
		t.Errorf("cycling reached %s", b.session.Status().Agent)
	}
}

func TestTestsRunInPlanModeOnlyWhereTheyCannotWrite(t *testing.T) {
	b := planBench(t, shell("make test"), proposal(planText))
	b.write("Makefile", "test:\n\t@echo ran; touch written\n")
	b.attended().set("sandbox.mode=workspace-write").say("write notes")
	_, records := b.close()
	result := only[event.CallFinished](records)[0].Result
	if b.read("written") != "(missing)" || result.Status != event.StatusRejected && !strings.Contains(result.Output, "ran") {
		t.Errorf("got %+v", result)
	}
}

func askModel(questions string) agenttest.Reply {
	return agenttest.Call("request_user_input", `{"questions": [`+questions+`]}`)
}

const storeQuestion = `{"id": "db", "header": "Store", "question": "Which?", "options": [{"label": "A"}, {"label": "B"}]}`

func TestAnswersReachTheModel(t *testing.T) {
	for name, c := range map[string]struct {
		asks   []agenttest.Reply
		answer string
		want   string
	}{
		"chosen":             {[]agenttest.Reply{askModel(storeQuestion)}, "B", `{"answers":{"db":{"selected":"B"}}}`},
		"dismissed":          {[]agenttest.Reply{askModel(storeQuestion)}, "", `{"cancelled":true}`},
		"no questions":       {[]agenttest.Reply{askModel("")}, "", "1 to 3 questions"},
		"the same ID twice":  {[]agenttest.Reply{askModel(storeQuestion + "," + storeQuestion)}, "", "two questions"},
		"one option":         {[]agenttest.Reply{askModel(strings.Replace(storeQuestion, `{"label": "A"},`, "", 1))}, "", "2 or 3 options"},
		"the fixed question": {[]agenttest.Reply{shell("ls"), agenttest.Say("Notes.")}, "By risk", "answered: By risk"},
	} {
		t.Run(name, func(t *testing.T) {
			b := planBench(t, append(c.asks, proposal(planText))...).attended()
			b.respond(func(r event.Record) core.Input {
				q, ok := r.(event.QuestionAsked)
				if !ok {
					return nil
				} else if c.answer == "" {
					return core.Choices{ID: q.ID}
				}
				return core.Choices{ID: q.ID, Answers: map[string]event.Choice{q.Questions[0].ID: {Selected: c.answer}}}
			})
			b.say("write notes")
			if b.close(); !strings.Contains(b.lastSent(), c.want) {
				t.Errorf("the model heard %q", b.lastSent())
			}
		})
	}
}

func TestADeniedQuestionWithdrawsTheTool(t *testing.T) {
	b := planBench(t, shell("ls"), askModel(storeQuestion), agenttest.Say("Notes.")).attended().set(`permissions.deny=["request_user_input"]`)
	b.say("write notes")
	b.close()
	for i, request := range b.model.Requests() {
		if want := i < 2; slices.Contains(request.Tools, "request_user_input") != want || strings.Contains(request.System, "request_user_input") != want {
			t.Errorf("request %d offers %v", i, request.Tools)
		}
	}
}
