package app

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/gdamore/tcell/v2"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/unstable"
)

func TestQuestionsAreAnsweredTogether(t *testing.T) {
	for keys, want := range map[string]map[string]event.Choice{
		"2\r\r":         {"store": {Selected: "Code"}, "stack": {Selected: "Yes"}},
		"3\rRedis\r2\r": {"store": {Other: "Redis"}, "stack": {Selected: "No"}},
		"2 files\r\r":   {"store": {Other: "2 files"}, "stack": {Selected: "Yes"}},
		"1\r":           nil,
	} {
		session(t, func(u *user) {
			u.emit(questions())
			pause(noticed)
			if u.write(keys); want == nil {
				u.press(tcell.KeyEsc)
			}
			u.submitted(core.Choices{ID: "q", Rule: "tool", Answers: want})
			u.misses("Stacking")
		})
	}
}

func TestLongListOfOptionsIsSearched(t *testing.T) {
	session(t, func(u *user) {
		q := event.Question{ID: "turn", Closed: true}
		for i := range 5000 {
			q.Options = append(q.Options, event.Option{Label: fmt.Sprint("Turn ", i), Description: fmt.Sprint("file", i*2)})
		}
		u.emit(event.QuestionAsked{ID: "q", Questions: []event.Question{q}})
		pause(noticed)
		u.press(tcell.KeyPgDn, tcell.KeyUp)
		u.sees("› Turn 9 ")
		u.write("zzz\r")
		u.sees("Nothing matches")
		u.press(tcell.KeyCtrlU)
		u.write("file9000\r")
		u.submitted(core.Choices{ID: "q", Answers: map[string]event.Choice{"turn": {Selected: "Turn 4500"}}})
	})
}

func TestPlanDecisions(t *testing.T) {
	for key, want := range map[string]event.PlanDecision{
		"1\r": event.PlanExecute, "2\r": event.PlanFreshContext, "3\r": event.PlanSwitchAuto, "4\r": event.PlanRevise, "": event.PlanRevise,
	} {
		session(t, func(u *user) {
			u.emit(planned()...)
			pause(noticed)
			if u.write(key); key == "" {
				u.press(tcell.KeyEsc)
			}
			u.submitted(core.PlanChoice{Decision: want})
			u.misses("Implement this plan?")
		})
	}
}

func TestTextTypedAtAPlanIsAMessage(t *testing.T) {
	for text, open := range map[string]bool{"no step 2 is wrong": false, "2 is wrong": false, "implement": false, "/status": true} {
		session(t, func(u *user) {
			u.emit(planned()...)
			pause(noticed)
			u.write(text)
			u.sees("› " + text)
			u.write("\r")
			u.submitted(typed(text))
			u.sees(map[bool]string{true: "Implement this plan?", false: "A plan is waiting"}[open])
		})
	}
}

func TestShellCommandTypedAtAPlanCarriesItsWarning(t *testing.T) {
	session(t, func(u *user) {
		u.emit(planned()...)
		u.write("!ls")
		u.sees("Implement this plan?", "outside the sandbox")
	})
}

func TestStrayTextChoosesNothing(t *testing.T) {
	session(t, func(u *user) {
		u.emit(event.QuestionAsked{Questions: []event.Question{{Closed: true, Options: []event.Option{{Label: "Go on"}, {Label: "Stop"}}}}})
		pause(noticed)
		u.write("2 more\r1\r")
		u.submitted()
		u.sees("› 2 more1", "That is not a choice")
		u.press(tcell.KeyCtrlU)
		u.sees("› 1. Go on")
	})
}

func TestWaitingPlanStaysInSight(t *testing.T) {
	const asked, hinted, gone = "Implement this plan?", "A plan is waiting", "Describe a task"
	end, build := event.TurnEnded{Outcome: event.Completed}, event.AgentChanged{Agent: event.AgentBuild}
	for name, c := range map[string]struct {
		after []event.Record
		want  string
	}{
		"nothing":          {nil, asked},
		"a job's turn":     {[]event.Record{event.TurnStarted{Auto: true}, end}, asked},
		"the user's turn":  {[]event.Record{event.TurnStarted{}, end}, hinted},
		"staying":          {[]event.Record{event.PlanResolved{Decision: event.PlanRevise}}, hinted},
		"leaving":          {[]event.Record{build}, gone},
		"a rewind past it": {[]event.Record{event.Rewound{Turn: 1}}, "─\n› Plan discounts"},
	} {
		for _, resumed := range []bool{false, true} {
			t.Run(name, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					records, s, want := append(planned(), c.after...), newFakeSession(t), c.want
					if resumed {
						s.opened, want = int64(len(records)), strings.Replace(want, "Plan discounts", gone, 1)
					}
					u := start(t, newFakeScreen(80, 24), s)
					for i, r := range records {
						s.entries <- event.Entry{Seq: int64(i + 1), Record: r}
						pause(noticed)
					}
					u.sees(want)
				})
			})
		}
	}
}

func TestRefusedAnswerLeavesTheQuestionOpen(t *testing.T) {
	session(t, func(u *user) {
		u.session.refusal = errors.New("the auto agent needs trust")
		u.emit(planned()...)
		pause(noticed)
		u.write("3\r")
		u.sees("needs trust", "Implement this plan?")
	})
}

func TestPlanThatTheSettingsDecideIsNotAsked(t *testing.T) {
	session(t, func(u *user) {
		records := planned()
		u.emit(records[:len(records)-1]...)
		u.misses("Implement this plan?")
		u.emit(event.PlanResolved{Decision: event.PlanExecute, Automatic: true}, event.TurnEnded{Outcome: event.Completed})
		u.misses("Implement this plan?")
	})
}

func TestReplayOpensNoDialogAndRingsNoBell(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		records := append(planned(), event.Rewound{Turn: 1}, event.TurnStarted{}, event.UserMessage{Text: "Again"}, asking("make"), questions(), event.SessionEnded{})
		s := newFakeSession(t)
		s.opened = int64(len(records))
		for _, r := range records {
			s.fold.Observe(r)
		}
		s.folded = true
		u := start(t, newFakeScreen(80, 24), s)
		u.post(tcell.NewEventFocus(false))
		for i, r := range records {
			s.entries <- event.Entry{Seq: int64(i + 1), Record: r}
			pause(noticed)
			u.sees("› Describe a task")
		}
		u.sees("› Again")
		if u.screen.bells != 0 {
			t.Errorf("rang %d times", u.screen.bells)
		}
	})
}

func TestRequestWaitsBehindAnOverlay(t *testing.T) {
	session(t, func(u *user) {
		u.write("/help\r")
		u.emit(asking("make"))
		pause(noticed)
		u.sees("Commands", "needs an answer")
		u.press(tcell.KeyEsc, tcell.KeyEsc)
		u.sees("Allow once")
		u.submitted()
	})
}

func TestRewindTakesTheScreenBackAndOffersTheMessageAgain(t *testing.T) {
	session(t, func(u *user) {
		for i, text := range []string{"one", "two"} {
			answer := reply("about " + text)
			answer.Usage.Input = int64(i+1) * 10_000
			u.emit(event.TurnStarted{}, event.UserMessage{Text: text}, answer, event.TurnEnded{Outcome: event.Completed})
		}
		u.press(tcell.KeyEsc, tcell.KeyEsc)
		u.submitted(core.Cancel{}, core.Typed{Text: "/rewind"})
		u.emit(event.Rewound{Turn: 2})
		u.sees("about one", "─\n› two\n─", "10% context")
		u.misses("about two")
	})
}

func TestApprovalShowsItsStartAfterTheWindowShrinks(t *testing.T) {
	session(t, func(u *user) {
		u.emit(asking("rm -rf data\necho 1\necho 2\necho 3\necho 4\necho 5\necho 6"))
		pause(noticed)
		u.screen.SetSize(40, 12)
		u.post(tcell.NewEventResize(40, 12))
		u.sees("$ rm -rf data", "There is more")
		u.press(tcell.KeyPgDn)
		u.misses("rm -rf")
	})
}

func TestPlanStaysInSightOnTheSmallestScreen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		u := start(t, newFakeScreen(40, 12), newFakeSession(t))
		u.emit(event.AgentChanged{Agent: event.AgentPlan}, event.PlanProposed{Text: "Add a greeting."})
		u.sees("Add a greeting.", "1. Implement", "4. Stay in plan mode")
	})
}

func TestDigitFindsTheOptionThatHasThatNumber(t *testing.T) {
	for _, turns := range []int{3, 25} {
		session(t, func(u *user) {
			q := event.Question{ID: "turn"}
			for turn := turns; turn > 0; turn-- {
				q.Options = append(q.Options, event.Option{Label: fmt.Sprint(turn, ": fix it"), Description: "Jan 1"})
			}
			u.emit(event.QuestionAsked{Questions: []event.Question{q}})
			pause(noticed)
			u.write("1\r")
			u.submitted(core.Choices{Answers: map[string]event.Choice{"turn": {Selected: "1: fix it"}}})
		})
	}
}

func TestSearchThatFindsNothingAnswersAnOpenQuestion(t *testing.T) {
	for closed, want := range map[bool][]core.Input{false: {core.Choices{Answers: map[string]event.Choice{"": {Other: "77"}}}}, true: nil} {
		session(t, func(u *user) {
			u.emit(event.QuestionAsked{Questions: []event.Question{{Closed: closed, Options: []event.Option{{Label: "1: a"}}}}})
			pause(noticed)
			u.write("77\r")
			u.submitted(want...)
		})
	}
}

func TestYesAndNoAnswerAnApprovalButASentenceNeverApproves(t *testing.T) {
	allowed, denied := core.Answer{CallID: "c1", Decision: event.AllowOnce}, core.Answer{CallID: "c1", Decision: event.Deny}
	for text, want := range map[string]core.Answer{"y": allowed, "Yes": allowed, "n": denied, "no": denied, "yes, but later": {}, "y not": {}, "н": {}} {
		session(t, func(u *user) {
			u.emit(asking("make"))
			pause(noticed)
			u.write(text + "\r")
			if want.CallID == "" {
				want = core.Answer{CallID: "c1", Decision: event.Deny, Message: text}
			}
			u.submitted(want)
			u.sees("› Describe a task")
		})
	}
}

func TestYAnswersAQuestionAboutAHost(t *testing.T) {
	session(t, func(u *user) {
		options := []event.Option{{Label: "Deny"}, {Label: "Allow once"}}
		u.emit(event.QuestionAsked{ID: "q", Questions: []event.Question{{ID: "go.dev", Closed: true, Options: options}}})
		pause(noticed)
		u.write("y\r")
		u.submitted(core.Choices{ID: "q", Answers: map[string]event.Choice{"go.dev": {Selected: "Allow once"}}})
	})
}

func TestApprovalSaysWhatItsLastingAnswersAllow(t *testing.T) {
	for rule, want := range map[string]string{
		"escalate(git push *)":                        "Allow `git push *` for this session",
		"exec_command(npm run build:every-package *)": "2 and 3 allow exec_command(npm run build:every-package *)",
	} {
		session(t, func(u *user) {
			u.emit(asking("make", rule))
			u.sees(want)
		})
	}
}

func TestReasonForLeavingTheSandboxIsShownOnce(t *testing.T) {
	for _, reason := range []string{"the model wants to run this outside the sandbox: it needs Docker", "a hook asks"} {
		session(t, func(u *user) {
			u.emit(event.ApprovalRequested{Reason: reason, Effect: event.Effect{Command: "make", Escalate: "it needs Docker"}})
			if screen := u.screen.text(); strings.Count(screen, "it needs Docker") != 1 {
				t.Error(screen)
			}
		})
	}
}

func TestPlanOffersTheAutoAgentOnlyWhereItIsAllowed(t *testing.T) {
	session(t, func(u *user) {
		u.session.setup.Trust.Level = unstable.TrustToolsPolicy
		u.emit(planned()...)
		u.sees("3. Stay in plan mode")
		u.misses("Auto")
	})
}

func TestRequestWaitsBehindTheReviewAndCommentsOutlastIt(t *testing.T) {
	session(t, func(u *user) {
		u.write("/diff\rcwhy?\rry")
		u.sees("the file has changed")
		u.emit(asking("make"))
		u.write("y")
		u.sees("needs an answer")
		u.write("q")
		u.sees("Run this command?", "still has 1 comment")
		u.submitted()
	})
}
