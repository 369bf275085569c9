package app

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gdamore/tcell/v2"

	"github.com/vtcode-go/vtcode/core/event"
)

func task() []event.Record {
	noMatch := ran("grep -r Discount .", 1, "")
	noMatch.Result.Process.NoMatch = true
	answer := reply("## Fixed\n\n`Total` **subtracted**, see [the docs](https://example.com).\n\n" +
		"1. Changed the sign\n2. Ran the tests\n   - all pass\n\n" +
		"```go\nreturn a + b // 合計\n```\n\n| File | Tests |\n|---|--:|\n| cart.go | 12 |\n")
	answer.Usage, answer.Cost = event.Usage{Input: 11_000, CachedInput: 9_000, Output: 1_000}, 0.042
	return []event.Record{
		event.TurnStarted{},
		event.UserMessage{Text: "Fix the failing test in @cart.go, and tell me why it failed", Attachments: []event.Attachment{{Path: "cart.go"}}},
		event.Notice{Text: "an internal prompt"},
		event.Reply{Parts: []event.Part{{Kind: event.PartReasoning, Text: "Run the tests first."}}},
		ran("ls", 0, "cart.go\n"), ran("git status", 0, ""),
		event.CallFinished{Title: "Read cart.go", Result: event.Result{Status: event.StatusSuccess, Output: "package cart\n"}},
		noMatch,
		ran("go test ./...", 1, "--- FAIL: TestTotal\n    cart_test.go:8: got -1, want 3\nFAIL\n"),
		edited(change("cart.go")),
		edited(change("a.go"), change("b.go")),
		ownCheck(ran("go test ./...", 0, "ok  \tshop\t0.01s\n")),
		event.TokenBudget{SystemPrompt: 1000, ToolSchemas: 2000, MessageHistory: 9000, User: 500, Replies: 2500, Results: 6000},
		answer,
		event.Receipt{Verification: event.VerificationPassed, Verifier: "go test ./...", ChangedFiles: []string{"cart.go"}},
		event.TurnEnded{Outcome: event.Completed},
	}
}

func ownCheck(call event.CallFinished) event.CallFinished {
	call.CallID = event.CheckCall + "1"
	return call
}

func tracker() event.TrackerUpdated {
	return event.TrackerUpdated{Title: "Release", Steps: []event.Step{
		{Text: "Write the notes", Status: event.StepCompleted},
		{Text: "Build", Status: event.StepInProgress, Steps: []event.Step{
			{Text: "Sign for macOS", Status: event.StepBlocked}, {Text: "Build for Linux", Status: event.StepInProgress},
		}},
		{Text: "Publish", Status: event.StepPending},
	}}
}

func planned() []event.Record {
	const plan = "# Add discounts\n\n1. Add `Discount`\n2. Test it"
	proposal := reply("Here it is.\n<plan>" + plan + "</plan>")
	proposal.Hidden = "<plan>" + plan + "</plan>"
	return []event.Record{
		event.AgentChanged{Agent: event.AgentPlan}, event.TurnStarted{}, event.UserMessage{Text: "Plan discounts"}, proposal,
		event.PlanProposed{Title: "Add discounts", Text: plan, Path: "plan.md"}, event.TurnEnded{Outcome: event.Completed},
	}
}

func questions() event.QuestionAsked {
	return event.QuestionAsked{ID: "q", Rule: "tool", Questions: []event.Question{
		{ID: "store", Header: "Storage", Text: "Where do discounts live?", Options: []event.Option{
			{Label: "Database", Description: "They change without a release"}, {Label: "Code", Description: "Simplest"},
		}},
		{ID: "stack", Header: "Stacking", Text: "Do they add up?", Closed: true, Options: []event.Option{{Label: "Yes"}, {Label: "No"}}},
	}}
}

// A scene is a screen to keep: records arrive, and then keys are typed.
type scene struct {
	name     string
	height   int
	settings []string
	records  []event.Record
	keys     string
	then     func(*user)
	// tinted scenes have colours that depend on the width.
	tinted bool
}

func (s scene) play(u *user) {
	u.emit(s.records...)
	pause(noticed)
	if u.write(s.keys); s.then != nil {
		s.then(u)
	}
}

// A look with no name is kept as plain text.
type look struct {
	colours int
	name    string
}

func (s scene) shot(t *testing.T, width int, l look) string {
	screen := newFakeScreen(width, s.height)
	screen.colours = l.colours
	if s.play(start(t, screen, newFakeSession(t, s.settings...))); l.name == "" {
		return fmt.Sprintf("== %d columns\n%s", width, screen.text())
	}
	return fmt.Sprintf("== %d columns, %s\n%s", width, l.name, screen.marked())
}

func scenes() []scene {
	expanded := []string{"ui.tool_display_mode=expanded", "ui.diff_preview_mode=side-by-side"}
	direct := ran("ls", 0, "cart.go\ngo.mod\n")
	direct.CallID = event.DirectCall + "1"
	return []scene{
		{name: "empty", height: 12},
		{name: "compact", height: 64, records: task()},
		{name: "expanded", tinted: true, height: 84, settings: expanded, records: task()},
		{name: "busy", height: 20, settings: expanded, records: []event.Record{
			event.TurnStarted{}, event.UserMessage{Text: "Build it"},
			event.CallAdmitted{CallID: "c", Effect: event.Effect{Command: "make"}},
			event.CallProgress{CallID: "c", Tail: "cc a.c\ncc b.c\n"},
			event.MessageQueued{Message: event.UserMessage{Text: "Use clang", QueueID: "1"}, Steer: true},
			event.MessageQueued{Message: event.UserMessage{Text: "Then test\nit", QueueID: "2"}},
		}},
		{name: "endings", height: 46, records: []event.Record{
			event.Note{Text: "A note."}, event.Note{Text: "A warning.", Warning: true},
			event.AttemptFailed{Cause: "overloaded", Attempt: 1, Retries: 4, Wait: 1500 * time.Millisecond},
			event.TurnEnded{Outcome: event.Failed, Reason: "the key was refused"},
			event.Compacted{Before: event.TokenBudget{MessageHistory: 91_000}, After: event.TokenBudget{MessageHistory: 8_400}},
			event.CompactionFailed{Reason: "there is too little"}, event.Note{Text: "Not compacted: there is too little", Warning: true},
			event.ContextReset{PreviousPercent: 40},
			event.ApprovalResolved{CallID: "c", Decision: event.Deny, Message: "Keep it"},
			event.CallFinished{CallID: "c", Title: "Run rm -r build", Result: event.Result{Status: event.StatusRejected, Output: "for the model"}},
			event.TurnEnded{Outcome: event.Cancelled},
			event.ToolsStopped{Cause: "the budget ran out"},
			event.Receipt{Verification: event.VerificationFailed, Verifier: "make test", ChangedFiles: []string{"a.go"}},
			event.TurnEnded{Outcome: event.Blocked, Reason: "the budget ran out", Final: "Half is done.", Fallback: true},
			event.HandoffWritten{Path: "handoff.md"},
		}},
		{name: "jobs", height: 20, then: func(u *user) {
			failed, answered := server(), explorer()
			failed.Status, failed.ExitCode, answered.Status = event.JobFailed, new(1), event.JobCompleted
			u.has(failed, answered)
			u.alt('s')
		}},
		{name: "direct", height: 12, records: []event.Record{direct}, keys: "!make"},
		{name: "tracker", tinted: true, height: 18, records: []event.Record{tracker(), tracker()}, then: func(u *user) { u.alt('g') }},
		{name: "tracker-expanded", height: 14, settings: expanded, records: []event.Record{tracker()}},
		{name: "approve-command", height: 12, records: []event.Record{event.TurnStarted{}, asking("go test ./...", "Bash(go test *)")}},
		{name: "approve-edit", tinted: true, height: 24, records: []event.Record{
			event.TurnStarted{}, event.UserMessage{Text: "Fix it"},
			event.ApprovalRequested{Reason: "The file is protected.", Changes: []event.FileChange{change("cart.go")}},
		}},
		{name: "question", height: 12, records: []event.Record{questions()}},
		{name: "plan", height: 24, records: planned()},
		{name: "complete-command", height: 12, keys: "/the"},
		{name: "complete-file", height: 12, keys: "read @cart"},
		{name: "history", height: 12, then: func(u *user) { u.press(tcell.KeyCtrlR) }},
		{name: "keys", height: 16, keys: "?"},
		{name: "help", height: 12, keys: "/help\rcolours"},
		{name: "viewer", height: 14, records: task(), then: func(u *user) { u.press(tcell.KeyCtrlT); u.write("g/fail:\r") }},
		{name: "diff", tinted: true, height: 12, keys: "/diff\r"},
		{name: "context", tinted: true, height: 18, records: task(), keys: "/context\r"},
		{name: "model", height: 12, keys: "/model\racme model-"},
		{name: "secret", height: 12, keys: "/secret\racmelocked\rsk-123"},
		{name: "config", height: 12, keys: "/config\rdiff_preview\r"},
		{name: "theme", height: 18, keys: "/theme\r"},
		{name: "statusline", height: 12, keys: "/statusline\r"},
	}
}

func TestScreensMatchTheirGoldenCopies(t *testing.T) {
	for _, scene := range scenes() {
		t.Run(scene.name, func(t *testing.T) {
			var all strings.Builder
			for _, width := range []int{40, 80, 160} {
				looks := []look{{1 << 24, "true colour"}, {16, "16 colours"}, {0, "no colour"}}
				if width != 80 && !scene.tinted {
					looks = []look{{colours: 1 << 24}}
				}
				for _, look := range looks {
					synctest.Test(t, func(t *testing.T) { all.WriteString(scene.shot(t, width, look)) })
				}
			}
			golden(t, scene.name, all.String())
		})
	}
}

// marked is the screen's text with each change of style named, as in ‹111 bold›.
func (s *fakeScreen) marked() string {
	var all strings.Builder
	width, height := s.Size()
	for y := range height {
		row, last := "", ""
		for x := 0; x < width; {
			cluster, style, cells := s.Get(x, y)
			if name := styleName(style); name != last {
				row, last = row+"‹"+name+"›", name
			}
			row, x = row+cluster, x+cells
		}
		all.WriteString(strings.TrimSuffix(strings.TrimRight(row, " "), "‹›") + "\n")
	}
	return all.String()
}

func styleName(style tcell.Style) string {
	var words []string
	ink, band, attributes := style.Decompose()
	for word, attribute := range map[string]tcell.AttrMask{
		"bold": tcell.AttrBold, "dim": tcell.AttrDim, "italic": tcell.AttrItalic,
		"reverse": tcell.AttrReverse, "struck": tcell.AttrStrikeThrough, "underline": tcell.AttrUnderline,
	} {
		if attributes&attribute != 0 {
			words = append(words, word)
		}
	}
	if slices.Sort(words); ink.Valid() {
		words = append(words, fmt.Sprint(int(ink-tcell.ColorValid)))
	}
	if band.Valid() {
		words = append(words, "on "+band.CSS())
	}
	return strings.Join(words, " ")
}
