package app

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gdamore/tcell/v2"

	"github.com/vtcode-go/vtcode/core/event"
)

func TestDiffColoursFitTheTerminal(t *testing.T) {
	for _, c := range []struct {
		colours            int
		noColor, ink, tint bool
	}{{1 << 24, false, true, true}, {256, false, true, true}, {16, false, true, false}, {0, false, false, false}, {256, true, false, false}} {
		synctest.Test(t, func(t *testing.T) {
			screen := newFakeScreen(40, 20)
			screen.colours = c.colours
			s := newFakeSession(t)
			if c.noColor {
				s.setup.Options.Env = append(s.setup.Options.Env, "NO_COLOR=1")
			}
			u := start(t, screen, s)
			u.emit(edited(change("cart.go")))
			u.sees("10 -     return a - b", "10 +     return a + b")

			const contextRow, addedRow, sign, edge = 8, 10, 21, 39
			_, context, _ := screen.Get(sign, contextRow)
			_, span, _ := screen.Get(sign, addedRow)
			_, band, _ := screen.Get(edge, addedRow)
			ink, tint, _ := band.Decompose()
			if ink.Valid() != c.ink || tint.Valid() != c.tint || span == band || context != tcell.StyleDefault {
				t.Errorf("%+v: context %v, band %v, span %v", c, context, band, span)
			}
		})
	}
}

func TestHostileTextIsShownAsText(t *testing.T) {
	const text = "[red]a\x1b]0;title\ab\u202ec\xff"
	for _, record := range []event.Record{
		event.UserMessage{Text: text}, event.Delta{Text: text}, reply(text), reply("```go\n" + text), event.Note{Text: text},
		ran(text, 0, ""), ran("cat", 1, text), asking(text), edited(change(text)),
		edited(event.FileChange{Diff: "@@ -0,0 +1 @@\n+" + text}),
		event.MessageQueued{Message: event.UserMessage{Text: text}},
	} {
		session(t, func(u *user) {
			u.emit(record)
			u.sees("[red]a␛]0;title␇b<U+202E>c<FF>")
		})
	}
}

func TestHugeAndBinaryTextLeavesTheScreenInOrder(t *testing.T) {
	var binary []byte
	for i := range 1 << 20 {
		binary = append(binary, byte(i*i>>3))
	}
	for _, text := range []string{strings.Repeat("x", 1<<20), strings.Repeat("> [*", 1<<18), string(binary)} {
		for _, record := range []event.Record{
			event.UserMessage{Text: text}, reply(text), reply("```go\n" + text), ran(text, 1, text),
			edited(event.FileChange{Diff: "@@ -1 +1 @@\n-" + text + "\n+" + text}),
		} {
			synctest.Test(t, func(t *testing.T) {
				u := start(t, newFakeScreen(40, 12), newFakeSession(t))
				u.emit(record)
				u.press(tcell.KeyPgUp)
				u.write("hi")
				u.sees("─ vtcode build", "\n› hi\n", "0% context")
			})
		}
	}
}

func TestNoSizeOfWindowBreaksAnyScreen(t *testing.T) {
	for _, scene := range scenes() {
		session(t, func(u *user) {
			scene.play(u)
			resize := func(width, height int) {
				u.screen.SetSize(width, height)
				u.post(tcell.NewEventResize(width, height))
			}
			want, _, _ := strings.Cut(u.screen.text(), "\n")
			for _, size := range [][2]int{{0, 0}, {1, 1}, {3, 30}, {30, 3}, {9, 7}, {200, 100}, {80, 24}} {
				resize(size[0], size[1])
			}
			u.sees(want)
		}, scene.settings...)
	}
}

func TestTranscriptFollowsOutputUnlessScrolledUp(t *testing.T) {
	session(t, func(u *user) {
		for i := range 100 {
			u.emit(event.Delta{Text: fmt.Sprintf("line %d.\n", i)})
		}
		u.sees("line 99.")
		u.press(tcell.KeyPgUp)
		u.post(tcell.NewEventMouse(0, 0, tcell.WheelUp, 0))
		u.sees("line 79.", "↓ more below")
		scrolled := u.screen.text()
		u.emit(event.Delta{Text: "line 100.\n"})
		u.sees(scrolled)

		u.press(tcell.KeyPgDn, tcell.KeyPgDn)
		u.emit(event.Delta{Text: "line 101.\n"})
		u.sees("line 101.")
		u.misses("more below")
	})
}

func TestAWaitForTheProviderIsCountedDown(t *testing.T) {
	session(t, func(u *user) {
		u.emit(event.TurnStarted{}, event.AttemptFailed{Cause: "overloaded", Attempt: 6, Retries: 5, Wait: 30*time.Minute - time.Second})
		u.sees("Retry 6 in", "Retrying in 29m", "Esc cancels")
	})
}

func TestRetryVoidsWhatItsAttemptStreamed(t *testing.T) {
	session(t, func(u *user) {
		u.emit(event.TurnStarted{}, event.Delta{Text: "first try"})
		u.sees("first try", "Writing")
		u.emit(event.AttemptFailed{Cause: "cut off", Attempt: 1, Retries: 3})
		u.sees("Retrying")
		u.misses("first try")
		u.emit(event.Delta{Text: "second"}, reply("second try"), event.TurnEnded{Outcome: event.Completed, Final: "second try"})
		if screen := u.screen.text(); strings.Count(screen, "second") != 1 || strings.Contains(screen, "Esc cancels") {
			t.Errorf("want one reply and no activity:\n%s", screen)
		}
	})
}

func TestRunningCommandShowsItsLastLines(t *testing.T) {
	session(t, func(u *user) {
		u.emit(event.TurnStarted{}, event.CallAdmitted{CallID: "seq 12", Effect: event.Effect{Command: "seq 12"}})
		u.emit(event.CallProgress{CallID: "seq 12", Tail: "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n12\n"})
		u.sees("• Running seq 12\n  │ 8\n")
		u.alt('t')
		u.sees("• Running seq 12\n  │ 3\n", "│ 12\n")
		u.emit(ran("seq 12", 0, "1\n2\n"))
		u.sees("• Ran seq 12\n  │ 1\n  │ 2\n")
		u.misses("Running")
	})
}
