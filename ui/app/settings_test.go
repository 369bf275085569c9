package app

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/gdamore/tcell/v2"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/ui/terminal"
)

// saved checks the user's file, or the workspace's, for each line. With none,
// it checks that the user's file is as it was.
func (u *user) saved(local bool, lines ...string) {
	u.Helper()
	data, _ := os.ReadFile(u.session.Setup().Sources.Target(local))
	if len(lines) == 0 && string(data) != userSettings {
		u.Fatalf("the settings changed:\n%s", data)
	}
	for _, line := range lines {
		if !strings.Contains(string(data), line) {
			u.Fatalf("%q is not in the settings:\n%s", line, data)
		}
	}
}

func TestModelPickerAsksForAnEffortOrAKeyWhereNeeded(t *testing.T) {
	session(t, func(u *user) {
		u.write("/model\racme:model-2\r")
		u.sees("Reasoning effort for model-2")
		u.press(tcell.KeyEsc)
		u.submitted()

		u.write("/model\racme:model-2\r1")
		if got := u.session.inputs[0].(core.Typed).Text; len(strings.Fields(got)) != 3 || !strings.HasPrefix(got, "/model acme:model-2 ") {
			t.Errorf("submitted %q", got)
		}
		u.session.inputs = nil

		u.write("/model\racmelocked\rsk-secret-123")
		u.misses("sk-secret")
		u.write("\r")
		u.submitted(core.Typed{Text: "/model acmelocked:model-3"})
		if key, _ := u.session.Setup().Keys.Find("LOCKED_KEY"); key != "sk-secret-123" {
			t.Errorf("saved the key %q", key)
		}
	})
}

func TestModelChosenDuringARequestIsPending(t *testing.T) {
	session(t, func(u *user) {
		segment := func(model string) event.Record {
			return event.SegmentStarted{Source: event.Source{Provider: "acme", Model: model}, Effort: "high"}
		}
		u.emit(event.TurnStarted{}, segment("model-1"))
		u.session.locked(func() { u.session.model = "model-2" })
		u.emit(event.Note{Text: "noted"})
		u.sees("model-2 · high (pending)")
		u.emit(segment("model-2"))
		u.misses("pending")
	})
}

func TestSettingsPaletteSavesOneKeyWithEffectAtOnce(t *testing.T) {
	session(t, func(u *user) {
		u.emit(edited(change("cart.go")))
		u.write("/config\rdiff_preview\r22")
		pause(noticed)
		u.saved(true, `diff_preview_mode = "side-by-side"`)
		u.saved(false)
		u.sees("│ 10 +")

		u.write("/config\rdiff_preview\r11")
		u.sees("Overridden by workspace")
	})
}

func TestSettingsPaletteRefusesABadValue(t *testing.T) {
	session(t, func(u *user) {
		u.write("/config\rmax_task_retries\rx\r1")
		u.sees("! ", "max_task_retries")
		u.saved(false)
	})
}

func TestThemeIsPreviewedAndSavedOnlyByEnter(t *testing.T) {
	session(t, func(u *user) {
		look := func() tcell.Style { _, style, _ := u.screen.Get(2, 0); return style }
		dark := look()
		u.write("/theme\r\t\t")
		light := look()
		u.press(tcell.KeyEsc)
		if u.saved(false); light == dark || look() != dark {
			t.Error("the preview was not shown, or not taken back")
		}
		u.write("/theme\r3")
		if u.saved(false, `theme = "light"`); look() != light {
			t.Error("the saved theme is not in use")
		}
	})
}

func TestStatusLineFormPreviewsAndWritesOnlyOnSave(t *testing.T) {
	session(t, func(u *user) {
		u.write("/statusline\r2echo sunny\r")
		u.sees("\n  sunny\n")
		u.press(tcell.KeyEsc)
		u.saved(false)

		u.session.locked(func() { u.session.printed = "\x1b[33msunny\x1b[m" })
		u.write("/statusline\r3x\r")
		u.sees("refresh_interval_ms takes")
		u.press(tcell.KeyEsc)
		u.write("2echo sunny\r5")
		pause(noticed)
		u.saved(false, `command = "echo sunny"`, `mode = "command"`)

		u.session.locked(func() { u.session.printed = "" })
		u.write("a")
		pause(5 * noticed)
		u.sees("─\n  sunny\n")
	})
}

func TestHeaderFollowsTheEditor(t *testing.T) {
	session(t, func(u *user) {
		u.session.locked(func() { u.session.file = "cart.go" })
		u.emit(event.EditorChanged{})
		u.sees("in cart.go")
	})
}

func TestOnboardingReturnsAllOrNothing(t *testing.T) {
	for _, finished := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			var got Start
			screen, s := newFakeScreen(80, 24), newFakeSession(t)
			u := sit(t, screen, s, func(ctx context.Context) (err error) {
				got, err = Onboard(ctx, terminal.Config{Screen: screen}, s.Setup())
				return err
			})
			pause(noticed)
			if u.write("acmelocked\r sk-1 \r2model-9"); finished {
				u.write("\r")
			} else {
				for _, earlier := range []string{"Another model", "Key for acmelocked", "Welcome to vtcode"} {
					u.press(tcell.KeyEsc)
					u.sees(earlier, "Esc goes back")
				}
				u.press(tcell.KeyEsc)
			}
			err := u.left()
			if u.saved(false); errors.Is(err, ErrDeclined) == finished || finished && got != (Start{"acmelocked", "sk-1", "model-9", ""}) {
				t.Errorf("got %+v, %v", got, err)
			}
		})
	}
}
