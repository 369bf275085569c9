package app

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gdamore/tcell/v2"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/ui/terminal"
)

func TestEnterSteersAndTabQueues(t *testing.T) {
	session(t, func(u *user) {
		u.write(" \r")
		u.press(tcell.KeyBackspace)
		u.write("one\t\ntwo\r")
		u.emit(event.TurnStarted{})
		u.write("later\tnow\r")
		u.submitted(core.Typed{Text: "one\ntwo", Steer: true}, core.Typed{Text: "later"}, core.Typed{Text: "now", Steer: true})

		message := event.UserMessage{Text: "later", QueueID: "q"}
		u.emit(event.MessageQueued{Message: message})
		u.sees("queued: later")
		u.emit(message)
		u.sees("› later")
		u.misses("queued")
	})
}

func TestRefusedInputKeepsTheDraft(t *testing.T) {
	session(t, func(u *user) {
		u.session.refusal = errors.New("there is no command /nope")
		u.write("/nope\r")
		u.sees("! there is no command /nope", "› /nope")
		u.press(tcell.KeyBackspace)
		u.misses("no command")
	})
}

func TestPasteNeverSends(t *testing.T) {
	large := strings.Repeat("a line\n", 500)
	for name, paste := range map[string]func(*user, string){
		"marked":   (*user).paste,
		"unmarked": func(u *user, text string) { u.post(keysOf(text)...) },
	} {
		for text, want := range map[string]string{"a\rb\r": "a\nb\n", "a\r\n\tb": "a\n\tb", "\ra": "\na", large: large} {
			t.Run(name, func(t *testing.T) {
				session(t, func(u *user) {
					u.emit(event.TurnStarted{})
					u.write("界")
					paste(u, text)
					u.submitted()
					u.write("\r")
					u.submitted(core.Typed{Text: "界" + want, Steer: true})
				})
			})
		}
	}
}

func TestKeysWorkAgainAfterAPasteThatNeverEnds(t *testing.T) {
	session(t, func(u *user) {
		u.post(append([]tcell.Event{tcell.NewEventPaste(true)}, keysOf("lost")...)...)
		pause(time.Minute)
		u.write("!")
		u.sees("› lost!")
	})
}

func TestHistoryHoldsSavedMessagesAndCanBeSearched(t *testing.T) {
	session(t, func(u *user) {
		u.write("/status\r")
		u.press(tcell.KeyUp, tcell.KeyUp, tcell.KeyEnter)
		u.submitted(typed("/status"), typed("add a discount"))

		u.write("draft")
		u.press(tcell.KeyCtrlR)
		u.write("crt\r\r")
		u.submitted(typed("fix the cart"))
		u.sees("› draft")
	})
}

func TestEscClosesTheHelpThenCancelsAndNeverExits(t *testing.T) {
	session(t, func(u *user) {
		u.emit(event.TurnStarted{})
		u.write("?")
		u.sees("queue for after it")
		u.press(tcell.KeyEsc)
		u.submitted()
		u.write("why?")
		u.press(tcell.KeyEsc, tcell.KeyEsc)
		u.submitted(core.Cancel{}, core.Cancel{})
		u.sees("› why?")
	})
}

func TestCtrlCExitsOnlyWhenPressedTwiceInASecond(t *testing.T) {
	session(t, func(u *user) {
		u.press(tcell.KeyCtrlC)
		u.submitted(core.Cancel{})
		u.sees("again to exit")
		pause(exitWindow)
		u.misses("again to exit")
		u.press(tcell.KeyCtrlC)
		u.sees("again to exit")
		u.press(tcell.KeyCtrlC)
		if err := u.left(); err != nil {
			t.Error(err)
		}
	})
}

func TestCtrlDDeletesBeforeItExits(t *testing.T) {
	session(t, func(u *user) {
		u.write("a")
		u.press(tcell.KeyHome, tcell.KeyCtrlD)
		u.sees("› Describe")
		u.press(tcell.KeyCtrlD)
		if err := u.left(); err != nil {
			t.Error(err)
		}
	})
}

func TestApprovalAnswers(t *testing.T) {
	for _, c := range []struct {
		grants   []string
		keys     string
		decision event.Decision
		message  string
	}{
		{nil, "\r", event.AllowOnce, ""},
		{nil, "\t\r", event.AllowSession, ""},
		{nil, "3\r", event.Deny, ""},
		{[]string{"Bash(make)"}, "3\r", event.AllowAlways, ""},
		{nil, "4\ruse 1 job\r", event.Deny, "use 1 job"},
		{nil, "no stop\r", event.Deny, "no stop"},
		{nil, "2 is wrong\r", event.Deny, "2 is wrong"},
		{nil, "12\r", event.Deny, "12"},
		{nil, " \rsee @go\t\r", event.Deny, " see @go"},
	} {
		session(t, func(u *user) {
			u.emit(asking("make", c.grants...))
			pause(noticed)
			if c.grants != nil {
				u.sees("Always allow `make` here")
			}
			u.write(c.keys)
			u.submitted(core.Answer{CallID: "c1", Decision: c.decision, Message: c.message})
			u.sees("› Describe a task")
		})
	}
}

func TestSentenceGoesOnThroughAnApproval(t *testing.T) {
	const sentence = "my draft and 1 more and 1 more and 1 more and 1 more"
	for _, c := range []struct {
		keys  []tcell.Key
		want  core.Answer
		draft string
	}{
		{[]tcell.Key{tcell.KeyEnter}, core.Answer{Decision: event.Deny, Message: sentence}, "Describe"},
		{[]tcell.Key{tcell.KeyEsc}, core.Answer{Decision: event.Deny}, sentence},
		{[]tcell.Key{tcell.KeyDown, tcell.KeyEnter}, core.Answer{Decision: event.AllowOnce}, sentence},
		{[]tcell.Key{tcell.KeyUp, tcell.KeyUp, tcell.KeyEnter}, core.Answer{Decision: event.Deny}, sentence},
	} {
		session(t, func(u *user) {
			u.write(sentence[:8])
			early := tcell.NewEventKey(tcell.KeyEnter, 0, tcell.ModNone)
			u.emit(asking("make"))
			u.write(sentence[8:] + "\r")
			pause(noticed)
			u.post(early)
			u.submitted()
			u.sees("  1. Allow once", "› "+sentence, "Enter answers with this")

			u.press(c.keys...)
			c.want.CallID = "c1"
			u.submitted(c.want)
			u.sees("─\n› " + c.draft)
		})
	}
}

func TestPasteIntoAnApprovalIsAMessage(t *testing.T) {
	session(t, func(u *user) {
		u.emit(asking("make"))
		pause(noticed)
		u.paste("1\r2")
		u.write("\r")
		u.submitted(core.Answer{CallID: "c1", Decision: event.Deny, Message: "1\n2"})
	})
}

func TestApprovalClosesWhenItsTurnIsCancelled(t *testing.T) {
	session(t, func(u *user) {
		u.emit(asking("make"))
		u.press(tcell.KeyCtrlC)
		u.submitted(core.Cancel{})
		u.emit(event.ApprovalResolved{CallID: "c1", Decision: event.Unanswered})
		u.misses("Allow once")
	})
}

func TestApprovalHidesNoPartOfACommand(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		u := start(t, newFakeScreen(40, 12), newFakeSession(t))
		command, want := "ls\r\u00a0a\U000e0041"+strings.Repeat(" ", 300), []string{"ls␍<U+00A0>a<U+E0041>"}
		for i := range 30 {
			word := fmt.Sprintf("step%02d", i)
			command, want = command+"\n\n"+word, append(want, word)
		}
		u.emit(asking(command, "Bash(ls)"))
		pause(noticed)
		var seen strings.Builder
		for seen.WriteString(u.screen.text()); strings.Contains(u.screen.text(), "There is more"); seen.WriteString(u.screen.text()) {
			u.press(tcell.KeyPgDn)
		}
		for _, text := range append(want, "Always allow `ls`", "There is no sandbox.") {
			if !strings.Contains(seen.String(), text) {
				t.Errorf("%q was never shown", text)
			}
		}
	})
}

func TestChoose(t *testing.T) {
	for _, c := range []struct {
		keys  []tcell.Key
		index int
		err   error
	}{
		{[]tcell.Key{tcell.KeyEnter}, 0, nil},
		{[]tcell.Key{tcell.KeyDown, tcell.KeyEnter}, 1, nil},
		{[]tcell.Key{tcell.KeyEsc}, -1, ErrDeclined},
		{[]tcell.Key{tcell.KeyCtrlC}, -1, ErrDeclined},
	} {
		synctest.Test(t, func(t *testing.T) {
			var index int
			screen := newFakeScreen(40, 12)
			u := sit(t, screen, nil, func(ctx context.Context) (err error) {
				index, err = Choose(ctx, Question{
					Title: "Trust this folder?", Text: "Its settings can run commands.", Terminal: terminal.Config{Screen: screen},
					Options: []Option{{"Trust it", "Use the settings and hooks that it holds"}, {Label: "Not now"}},
				})
				return err
			})
			pause(noticed)
			golden(t, "choose", screen.text())
			u.press(c.keys...)
			if err := u.left(); index != c.index || !errors.Is(err, c.err) {
				t.Errorf("%v gave %d, %v", c.keys, index, err)
			}
		})
	}
}
