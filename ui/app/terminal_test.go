package app

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gdamore/tcell/v2"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/ui/panichook"
	"github.com/vtcode-go/vtcode/ui/terminal"
)

func TestEveryWayOutRestoresTheTerminal(t *testing.T) {
	for _, way := range []string{"context", "session", "hook", "hang-up"} {
		synctest.Test(t, func(t *testing.T) {
			var hook panichook.Hook
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			screen, s := newFakeScreen(80, 24), newFakeSession(t)
			u := sit(t, screen, s, func(context.Context) error {
				return Run(ctx, Options{Session: s, Terminal: terminal.Config{Hook: &hook, Screen: screen}})
			})
			map[string]func(){
				"context": cancel,
				"session": func() { close(u.session.entries) },
				"hook":    hook.Restore,
				"hang-up": func() { u.post(tcell.NewEventError(io.EOF)) },
			}[way]()
			if err := u.left(); (err != nil) != (way == "hang-up") {
				t.Errorf("%s: %v", way, err)
			}
		})
	}
}

type panickingSession struct{ *fakeSession }

func (panickingSession) Events(context.Context, int64) iter.Seq[event.Entry] { panic("boom") }

func TestPanicInAnyGoroutineIsReturned(t *testing.T) {
	for _, o := range []Options{
		{Session: panickingSession{newFakeSession(t)}},
		{Session: newFakeSession(t), FirstFrame: func() { panic("boom") }},
	} {
		synctest.Test(t, func(t *testing.T) {
			screen := newFakeScreen(80, 24)
			o.Terminal.Screen = screen
			err := sit(t, screen, nil, func(ctx context.Context) error { return Run(ctx, o) }).left()
			if p, ok := errors.AsType[*panichook.Error](err); !ok || p.Value != "boom" || !bytes.Contains(p.Stack, []byte("terminal_test.go")) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestFramesAreCoalescedAndStopWhenIdle(t *testing.T) {
	session(t, func(u *user) {
		u.emit(event.TurnStarted{})
		for range 1000 {
			u.session.entries <- event.Entry{Record: event.Delta{Text: "twenty bytes of text"}}
			pause(time.Millisecond)
		}
		u.emit(event.TurnEnded{Outcome: event.Completed})
		u.write("hi\r")
		pause(repoPause)
		frames, looks := u.screen.frames, u.session.looks.Load()
		pause(time.Hour)
		if frames < 15 || frames > 25 || u.screen.frames != frames || u.session.looks.Load() != looks {
			t.Errorf("drew %d frames for a second of text, and %d while idle", frames, u.screen.frames-frames)
		}
	})
}

// wire is the far end of a real tcell screen, for tests of the bytes themselves.
type wire struct {
	*io.PipeReader
	keyboard *io.PipeWriter
	mu       sync.Mutex
	written  bytes.Buffer
}

func (w *wire) Start() error        { return nil }
func (w *wire) Stop() error         { return nil }
func (w *wire) Drain() error        { return w.keyboard.Close() }
func (w *wire) NotifyResize(func()) {}

func (w *wire) WindowSize() (tcell.WindowSize, error) {
	return tcell.WindowSize{Width: 120, Height: 40}, nil
}

func (w *wire) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.written.Write(p)
}

// exchange types keys, and returns what has been written since the last exchange.
func (w *wire) exchange(keys string) string {
	_, _ = io.WriteString(w.keyboard, keys)
	pause(time.Second)
	w.mu.Lock()
	defer w.mu.Unlock()
	return string(w.written.Next(w.written.Len()))
}

func startOnWire(t *testing.T, hook *panichook.Hook, settings ...string) (*user, *wire) {
	for name, value := range map[string]string{"LC_ALL": "C.UTF-8", "TERM": "xterm-256color", "COLORTERM": "", "NO_COLOR": ""} {
		t.Setenv(name, value)
	}
	w, s := &wire{}, newFakeSession(t, settings...)
	w.PipeReader, w.keyboard = io.Pipe()
	return sit(t, nil, s, func(ctx context.Context) error {
		return Run(ctx, Options{Session: s, Terminal: terminal.Config{Hook: hook, Tty: w}})
	}), w
}

func TestThemeFollowsTheTerminalsReplyWhichIsNeverTyped(t *testing.T) {
	const darkPrimary, lightPrimary = "38;5;111", "38;5;25"
	synctest.Test(t, func(t *testing.T) {
		u, w := startOnWire(t, nil)
		if out := w.exchange("a\x1b]10;rgb:00/00/00\a\x1b]11;rgb:ff"); !strings.Contains(out, "\x1b]11;?\x1b\\\x1b]4;0;?") || !strings.Contains(out, darkPrimary) {
			t.Errorf("the start wrote %q", out)
		}
		if out := w.exchange("ff/ffff/ffff\x1b\\\x1b[?62;22cb"); !strings.Contains(out, lightPrimary) {
			t.Errorf("a white background gave %q", out)
		}
		w.exchange("\r")
		u.submitted(typed("ab"))
	})
}

func TestOnlyAWindowOutOfFocusIsNotified(t *testing.T) {
	for how, want := range map[string]string{"bell": "\a", "desktop": "\x1b]9;vtcode: Run this command?\a", "off": ""} {
		synctest.Test(t, func(t *testing.T) {
			u, w := startOnWire(t, nil, "ui.notifications="+how)
			u.emit(event.TurnStarted{}, event.TurnEnded{Outcome: event.Completed})
			if out := w.exchange("\x1b[O"); strings.Contains(out, "\a") {
				t.Errorf("%s: a window in focus got %q", how, out)
			}
			u.emit(asking("make"))
			if out := w.exchange(""); !strings.Contains(out, want) || strings.Count(out, "\a") != strings.Count(want, "\a") {
				t.Errorf("%s: got %q", how, out)
			}
		})
	}
}

func TestTitleIsWrittenOnlyWhenItChanges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		u, w := startOnWire(t, nil)
		u.emit(task()...)
		u.emit(event.TurnStarted{}, event.Delta{Text: "a"})
		u.emit(event.Delta{Text: "b"})
		u.emit(event.TurnEnded{})
		var titles []string
		for _, rest := range strings.Split(w.exchange("typing"), "\x1b]2;")[1:] {
			title, _, _ := strings.Cut(rest, "\x1b")
			titles = append(titles, title)
		}
		if last := titles[len(titles)-2:]; last[0] != "Working · shop" || last[1] != "vtcode · shop" || len(titles) != len(slices.Compact(titles)) {
			t.Errorf("wrote the titles %q", titles)
		}
	})
}

func TestOnlyChangedCellsAreWritten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		u, w := startOnWire(t, nil)
		u.emit(task()...)
		w.exchange("a")
		if out := w.exchange("b"); len(out) > 100 || !strings.Contains(out, "b") {
			t.Errorf("one key wrote %q", out)
		}
	})
}

func TestKeysAreUnderstoodAsTerminalsSendThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		u, w := startOnWire(t, nil)
		const altEnter, shiftEnter, altBackspace, ctrlLeft, ctrlK = "\x1b\r", "\x1b[13;2u", "\x1b\x7f", "\x1b[1;5D", "\x1b[107;5u"
		w.exchange("a" + altEnter + "b" + shiftEnter + "c d e" + altBackspace + ctrlLeft + ctrlK + "\x1b[200~x\ny\r\x1b[201~")
		w.exchange("z\r")
		u.submitted(core.Typed{Text: "a\nb\nc x\ny\nz", Steer: true})
	})
}

func TestTerminalModesAreRestoredDuringAFloodOfInput(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var hook panichook.Hook
		_, w := startOnWire(t, &hook)
		w.exchange("\x1b[200~")
		flowing := make(chan struct{})
		go func() {
			for i, err := 0, error(nil); err == nil; i++ {
				if _, err = w.keyboard.Write(bytes.Repeat([]byte("x"), 4096)); i == 2 {
					close(flowing)
				}
			}
		}()
		<-flowing
		hook.Restore()
		out := w.exchange("")
		for mode, sequence := range map[string]string{"screen": "?1049l", "cursor": "?25h", "paste": "?2004l", "mouse": "?1000l", "keys": "<u", "focus": "?1004l", "title": "23;2t"} {
			if !strings.Contains(out, "\x1b["+sequence) {
				t.Errorf("the %s mode was not restored by %q", mode, out)
			}
		}
	})
}

func BenchmarkFrame(b *testing.B) {
	changes := map[string]func(u *ui, screen *fakeScreen, i int){
		"idle": func(*ui, *fakeScreen, int) {},
		"key": func(u *ui, _ *fakeScreen, i int) {
			u.press([]terminal.Input{{Name: "a", Text: "a"}, {Name: "Backspace"}}[i%2])
		},
		"page":   func(u *ui, _ *fakeScreen, i int) { u.press(terminal.Input{Name: []string{"PgUp", "PgDn"}[i%2]}) },
		"resize": func(_ *ui, screen *fakeScreen, i int) { screen.SetSize(120-i%2, 40) },
	}
	for _, name := range []string{"idle", "key", "page", "resize"} {
		for _, lines := range []int{100, 100_000} {
			b.Run(fmt.Sprintf("%s/%d", name, lines), func(b *testing.B) {
				onScreen(b, func(u *ui, screen *fakeScreen) {
					const tenLines = "## Part\n\nSome **bold** words and `code`.\n\n- one\n- two\n\n```go\nreturn n + 1 // next\n```\n"
					u.observe(event.Entry{Record: reply(strings.Repeat(tenLines, lines/10))})
					u.draw()
					for i := 0; b.Loop(); i++ {
						changes[name](u, screen, i)
						u.draw()
					}
				})
			})
		}
	}
}

func BenchmarkFrameAtTheEndOfADiff(b *testing.B) {
	for _, n := range []int{50, 500, 50_000} {
		b.Run(strconv.Itoa(2*n), func(b *testing.B) {
			onScreen(b, func(u *ui, _ *fakeScreen) {
				u.transcript.Diffs.SideBySide = true
				u.view("", u.transcript.Diffs.Blocks("", fmt.Sprintf("@@ -1,%d +1,%[1]d @@\n", n)+strings.Repeat("-old\n", n)+strings.Repeat("+new\n", n)))
				for u.viewer.Follow(); b.Loop(); {
					u.draw()
				}
			})
		})
	}
}

func BenchmarkOpenViewer(b *testing.B) {
	for _, size := range []int{2 << 10, 200 << 20} {
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			onScreen(b, func(u *ui, _ *fakeScreen) {
				u.observe(event.Entry{Record: spooled(b, strings.Repeat("ok  example.com/shop/cart 0.01s\n", size/32))})
				for b.Loop() {
					u.toggleViewer()
					u.draw()
					u.toggleViewer()
				}
			})
		})
	}
}

func onScreen(b *testing.B, measure func(*ui, *fakeScreen)) {
	screen := newFakeScreen(120, 40)
	err := terminal.Run(b.Context(), terminal.Config{Screen: screen}, func(ctx context.Context, term *terminal.Terminal) {
		measure(newUI(newHost(ctx, term), newFakeSession(b)), screen)
	})
	if err != nil {
		b.Fatal(err)
	}
}

func TestPastesKeepTheirTextAndTheirPlaceAmongKeys(t *testing.T) {
	large := strings.Repeat("a line of 界\n", 100_000)
	for want, writes := range map[string][]string{
		"a" + large + "b": {"a\x1b[200~" + large + "\x1b[201~b"},
		large:             {large},
		"1x2y3":           {"1\x1b[200~x\x1b[201~2\x1b[200~y\x1b[20", "1~3"},
		"x\ny":            {"\x1b[200~x\a\x1b[106;5uy\x1b[201~"},
		"lost!":           {"\x1b[200~lost", "", "", "", "!"},
	} {
		synctest.Test(t, func(t *testing.T) {
			u, w := startOnWire(t, nil)
			for _, keys := range append(writes, "\r") {
				if keys == "" {
					pause(time.Second)
				} else {
					w.exchange(keys)
				}
			}
			u.submitted(typed(want))
		})
	}
}
