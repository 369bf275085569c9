package app

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gdamore/tcell/v2"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/event"
)

func TestCompletion(t *testing.T) {
	for keys, want := range map[string]string{
		"/cop\r":              "",
		"/veri\r":             "/verify ",
		"/veri\toff\r":        "/verify off",
		"/mode\r":             "/mode",
		"/model x high\r":     "/model x high",
		"/nope\r":             "/nope",
		"/vrfy\r":             "",
		"/etc/hosts is odd\r": "/etc/hosts is odd",
		"see @crtst\r\r":      "see @cart/cart_test.go ",
		"@price\tx\r":         `@"docs/price list.md" x`,
		"@go.mod\r":           "@go.mod",
		"ada@go\r":            "ada@go",
	} {
		session(t, func(u *user) {
			if u.write(keys); want == "" {
				u.submitted()
			} else {
				u.submitted(typed(want))
			}
		})
	}
}

func TestEscClosesTheListBeforeItCancels(t *testing.T) {
	session(t, func(u *user) {
		u.emit(event.TurnStarted{})
		u.write("@cart")
		u.press(tcell.KeyDown)
		u.sees("› cart/cart_test.go")
		u.press(tcell.KeyEsc)
		u.misses("cart_test.go")
		u.write("\r")
		u.submitted(typed("@cart"))
	})
}

func TestTwoEscapesClearTheCursorsLine(t *testing.T) {
	session(t, func(u *user) {
		u.write("keep\ndrop")
		u.press(tcell.KeyEsc)
		pause(rewindWindow)
		u.press(tcell.KeyEsc)
		u.sees("drop")
		u.press(tcell.KeyEsc)
		u.sees("› keep")
		u.misses("drop")
	})
}

func TestQueuedMessageComesBackAheadOfTheDraft(t *testing.T) {
	session(t, func(u *user) {
		u.emit(event.TurnStarted{}, event.MessageQueued{Message: event.UserMessage{Text: "queued", QueueID: "1"}})
		u.write("draft")
		u.post(tcell.NewEventKey(tcell.KeyUp, 0, tcell.ModAlt))
		u.emit(event.MessageWithdrawn{QueueID: "1"})
		u.sees("› queued\n  draft")
		u.misses("queued:")
	})
}

func TestShiftTabChangesTheAgentAndKeepsTheDraft(t *testing.T) {
	session(t, func(u *user) {
		u.write("draft")
		u.press(tcell.KeyBacktab)
		u.submitted(core.Typed{Text: "/mode"})
		u.emit(event.AgentChanged{Agent: event.AgentPlan})
		u.sees("vtcode plan", "› draft")
	})
}

func TestNoticeGoesWithTheNextMessageButProgressStays(t *testing.T) {
	session(t, func(u *user) {
		u.session.notices <- Notice{Text: "Version 2 is out"}
		u.write("hi")
		u.sees("Version 2 is out")
		u.write("\r")
		u.misses("Version 2")
		u.session.notices <- Notice{Text: "Downloading", Progress: true}
		close(u.session.notices)
		u.write("hi\r")
		u.sees("Downloading")
	})
}

func TestEditorIsToldTheLineInItsOwnWay(t *testing.T) {
	u := &ui{status: core.Status{Workspace: t.TempDir()}}
	path, line := u.locate("a b.go:12:5")
	for editor, want := range map[string]string{"/bin/vim": "+12", "code --wait": path + ":12", "ed": path} {
		if args := editorArgs(editor, path, line); !slices.Contains(args, want) || filepath.Base(path) != "a b.go" {
			t.Errorf("%s got %q", editor, args)
		}
	}
}

func TestVimKeysEditTheDraftAndEscStillCancels(t *testing.T) {
	session(t, func(u *user) {
		u.write("/vim\r")
		pause(noticed)
		u.emit(event.TurnStarted{})
		u.write("one two")
		u.press(tcell.KeyEsc)
		u.write("bD")
		u.sees("› one\n─ NORMAL")
		u.write("\r")
		u.sees("INSERT")
		u.press(tcell.KeyEsc)
		u.submitted(typed("one "), core.Cancel{})
	})
}

func TestPastedPathOfAnImageBecomesAMention(t *testing.T) {
	for paste, want := range map[string]string{
		"DIR/a.png":                          "@DIR/a.png ",
		"DIR/Screen Shot.PNG\n":              `@"DIR/Screen Shot.PNG" `,
		"'DIR/Screen Shot.PNG' a.png ":       `@"DIR/Screen Shot.PNG" @a.png `,
		`DIR/Screen\ Shot.PNG `:              `@"DIR/Screen Shot.PNG" `,
		"file://DIR/Screen%20Shot.PNG":       `@"DIR/Screen Shot.PNG" `,
		"cannot open DIR/a.png: it is large": "",
		"DIR/absent.png":                     "",
	} {
		if runtime.GOOS == "windows" {
			t.Skip("these are the paths of Unix")
		}
		session(t, func(u *user) {
			for _, name := range []string{"a.png", "Screen Shot.PNG"} {
				if err := os.WriteFile(filepath.Join(u.session.workspace, name), nil, 0o600); err != nil {
					t.Fatal(err)
				}
			}
			u.paste(strings.ReplaceAll(paste, "DIR", u.session.workspace))
			u.write("\r")
			u.submitted(typed(strings.ReplaceAll(cmp.Or(want, paste), "DIR", u.session.workspace)))
		})
	}
}

func TestAnotherSpellingOfACommandIsSentAsTyped(t *testing.T) {
	session(t, func(u *user) {
		u.write("/cost\r")
		u.submitted(typed("/cost"))
	})
}
