// Package terminal takes the terminal over, reads its input and always gives it back.
package terminal

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gdamore/tcell/v2"
	"github.com/gdamore/tcell/v2/terminfo"
	"github.com/rivo/tview"

	"github.com/vtcode-go/vtcode/ui/panichook"
	"github.com/vtcode-go/vtcode/ui/theme"
)

// Config says how to take the terminal over.
type Config struct {
	// NoColor turns colour off, as NO_COLOR does.
	NoColor bool
	// Look is the theme to start with. If empty, it is [theme.Auto].
	Look theme.Name
	// Getenv reads the environment, which is empty without it.
	Getenv func(string) string
	// Hook is set to restore the terminal, which also ends [Run].
	Hook *panichook.Hook
	// Screen or Tty takes the place of the real terminal.
	Screen tcell.Screen
	Tty    tcell.Tty
}

// A Terminal is a screen in use. It stands in for [tview.Application], which
// clears the screen for each key, so that every cell is sent again.
type Terminal struct {
	Config
	// Theme is changed in place, by [Terminal.Restyle].
	Theme  *theme.Theme
	Inputs chan Input

	width, height int // of the last frame
	title         string
	bulk          bulk
	probe         *probe      // nil if the terminal was not asked
	away          atomic.Bool // the window is known to have lost the focus

	stop       context.CancelFunc
	goroutines sync.WaitGroup
	deaf       chan struct{} // gets a value when the terminal can no longer be read

	lending        sync.Mutex // held while another program has the terminal
	mu             sync.Mutex
	lent, restored bool

	failOnce sync.Once
	failure  error
}

// Run calls show with the terminal taken over, and with a context that ends if
// the terminal is lost or a goroutine panics. Those are the errors.
func Run(ctx context.Context, c Config, show func(context.Context, *Terminal)) error {
	if c.Getenv == nil {
		c.Getenv = func(string) string { return "" }
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	t := &Terminal{Config: c, Theme: &theme.Theme{}, Inputs: make(chan Input, 64), stop: stop, deaf: make(chan struct{}, 1)}
	if err := t.open(); err != nil {
		return fmt.Errorf(`cannot use the terminal: %w; check TERM, or use "vtcode exec"`, err)
	}
	restore := sync.OnceFunc(t.restore)
	if c.Hook != nil {
		c.Hook.Set(restore)
	}

	t.guard(func() {
		t.Go(func() { t.read(ctx) })
		show(ctx, t)
	})
	restore()
	t.goroutines.Wait()
	return t.failure
}

func (t *Terminal) open() (err error) {
	if t.Screen == nil {
		if t.Tty == nil {
			if t.Tty, err = tcell.NewDevTty(); err != nil {
				return err
			}
		}
		t.bulk.Tty = t.Tty
		t.probe = newProbe(keyboard{&t.bulk}, theme.Paper(t.Getenv("COLORFGBG")), func() { _ = t.Screen.PostEvent(tcell.NewEventInterrupt(nil)) }) // a full queue causes a frame too
		if t.Screen, err = tcell.NewTerminfoScreenFromTtyTerminfo(t.probe, sizeless(t.Getenv("TERM"))); err != nil {
			return err
		}
	}
	if err := t.Screen.Init(); err != nil {
		return err
	}
	t.Screen.EnablePaste()
	t.Screen.EnableFocus()
	t.probe.ask(t.Getenv("TERM"))
	for r, ascii := range map[rune]string{
		'›': ">", '•': "*", '■': "#", '…': "~", '⋮': ":", '↳': ">", '↻': "!", '✓': "+", '✗': "x", '▶': ">", '█': "#", '▓': "=", '▒': "-", '░': ".",
	} {
		t.Screen.RegisterRuneFallback(r, ascii)
	}
	t.width, t.height = t.Screen.Size()
	return nil
}

// sizeless describes a terminal without its nominal size, for which tcell would
// fill 360 KB of cells just before it asks for the real one. If the name is
// unknown it returns nil, and tcell says what is wrong.
func sizeless(name string) *terminfo.Terminfo {
	known, err := terminfo.LookupTerminfo(name)
	if err != nil {
		return nil
	}
	info := *known
	info.Columns, info.Lines = 0, 0
	// Each change of style would also reset the character set, which tcell restores by itself.
	info.AttrOff = strings.TrimPrefix(info.AttrOff, "\x1b(B")
	return &info
}

// Restyle fits Look to the terminal, as far as that is known by now.
func (t *Terminal) Restyle() {
	name := cmp.Or(t.Look, theme.Auto)
	switch {
	case t.NoColor || t.Getenv("NO_COLOR") != "":
		name = theme.Mono
	case name == theme.Auto:
		name = t.probe.suited(theme.Guess(t.Getenv("COLORFGBG")))
	}
	*t.Theme = *theme.New(name, t.Screen.Colors())
}

// Go runs f on a goroutine that [Run] waits for, and whose panic it returns.
func (t *Terminal) Go(f func()) { t.goroutines.Go(func() { t.guard(f) }) }

func (t *Terminal) guard(f func()) {
	defer panichook.Recover(t.fail)
	f()
}

func (t *Terminal) fail(err error) {
	t.failOnce.Do(func() { t.failure = err })
	t.stop()
}

// Show draws a frame. Only the cells that changed reach the terminal.
func (t *Terminal) Show(root tview.Primitive) {
	t.write(func() {
		width, height := t.Screen.Size()
		if width != t.width || height != t.height {
			// A terminal may leave anything in a resized window, so blanks are sent too.
			t.width, t.height = width, height
			t.Screen.Clear()
		}
		root.SetRect(0, 0, width, height)
		t.Screen.HideCursor()
		root.Draw(t.Screen)
		t.Screen.Show()
	})
}

// write calls send unless something else has the terminal.
func (t *Terminal) write(send func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.lent && !t.restored {
		send()
	}
}

func (t *Terminal) set(flag *bool, to bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	*flag = to
}

func (t *Terminal) restore() {
	t.stop()
	t.lending.Lock()
	defer t.lending.Unlock()
	t.set(&t.restored, true)
	t.probe.wait()

	// Fini alone hangs if input is flooding in, as it waits for goroutines whose
	// queues nobody empties any more. So reading stops first, and then the
	// terminal is given back while events are still being discarded.
	if tty, ok := t.Screen.Tty(); ok && runtime.GOOS != "windows" && tty.Drain() == nil {
		select {
		case <-t.deaf:
		case <-time.After(250 * time.Millisecond):
		}
	}
	_ = t.Screen.Suspend() // Fini does the same if this could not
	t.Screen.Fini()
}
