package terminal

import (
	"context"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/gdamore/tcell/v2"
)

// An Input is a key, a paste, a use of the mouse or a change in the terminal.
type Input struct {
	// Name is as the key tables have it, such as "a", "Ctrl+A" or "WheelUp".
	// A Cyrillic letter is named for the Latin one on its key. A paste has no name.
	Name string
	// Text is what the input types, if anything.
	Text string
	At   time.Time
	// X and Y are where the mouse is.
	X, Y int
}

// The names of the inputs that are not keys.
const (
	Redraw  = "Redraw" // the size or the colours have changed
	Focus   = "Focus"
	Click   = "Click"
	Drag    = "Drag"
	Release = "Release"
)

const (
	// Where the terminal does not mark pastes, keys are taken for one if they
	// come within burstGap of each other and either go on past a line break or
	// number more than longBurst.
	burstGap  = 10 * time.Millisecond
	longBurst = 1000
	// pasteGap is the silence after which a paste's end mark is taken as lost.
	pasteGap = 3 * time.Second
)

// A reader turns a screen's events into inputs.
type reader struct {
	*Terminal
	ctx   context.Context
	held  tcell.Event // read too far
	mouse Input       // the last with the button down, or zero
}

func (r *reader) send(in Input) {
	select {
	case r.Inputs <- in:
	case <-r.ctx.Done():
	}
}

// read fills t.Inputs until the screen is closed, and discards them once ctx ends.
func (t *Terminal) read(ctx context.Context) {
	r := reader{Terminal: t, ctx: ctx}
	for ev := r.next(); ev != nil; ev = r.next() {
		lost, ok := ev.(*tcell.EventError)
		if !ok {
			r.translate(ev)
			continue
		}
		if ctx.Err() == nil {
			t.fail(fmt.Errorf("the terminal was lost: %w", lost))
		}
		t.deaf <- struct{}{}
	}
}

func (r *reader) next() (ev tcell.Event) {
	if ev, r.held = r.held, nil; ev != nil {
		return ev
	}
	return r.Screen.PollEvent()
}

func (r *reader) translate(ev tcell.Event) {
	switch ev := ev.(type) {
	case *tcell.EventResize, *tcell.EventInterrupt:
		r.send(Input{Name: Redraw})
	case *tcell.EventFocus:
		if r.away.Store(!ev.Focused); ev.Focused {
			r.send(Input{Name: Focus})
		}
	case *tcell.EventMouse:
		r.point(ev)
	case *tcell.EventPaste:
		if ev.Start() {
			r.paste(ev.When())
		}
	case *tcell.EventKey:
		if _, ok := character(ev); ok {
			r.burst(ev)
			return
		}
		in := Input{Name: keyName(ev), At: ev.When()}
		if in.Name == "Alt+Esc" { // two presses, the second while tcell waited for more
			in.Name = "Esc"
			r.send(in)
		}
		r.send(in)
	}
}

func (r *reader) point(ev *tcell.EventMouse) {
	in, down := Input{At: ev.When()}, r.mouse.Name != ""
	in.X, in.Y = ev.Position()
	switch buttons := ev.Buttons(); {
	case buttons&tcell.WheelUp != 0:
		in.Name = "WheelUp"
	case buttons&tcell.WheelDown != 0:
		in.Name = "WheelDown"
	case buttons == tcell.Button1 && !down:
		in.Name = Click
		r.mouse = in
	case buttons == tcell.Button1 && (in.X != r.mouse.X || in.Y != r.mouse.Y):
		in.Name = Drag
		r.mouse = in
	case buttons == tcell.ButtonNone && down:
		in.Name, r.mouse = Release, Input{}
	default:
		return
	}
	r.send(in)
}

// paste reads up to the mark that ends a paste.
func (r *reader) paste(start time.Time) {
	var text strings.Builder
	defer func() { r.send(pasted(text.String(), start)) }()
	for last := start; ; {
		switch ev := r.next().(type) {
		case *tcell.EventKey:
			if ev.When().Sub(last) > pasteGap {
				r.held = ev
				return
			}
			r.write(&text, ev)
			last = ev.When()
		case *tcell.EventPaste, *tcell.EventError, nil:
			r.held = ev
			return
		default:
			r.translate(ev)
		}
	}
}

// burst reads the characters that came together with first.
func (r *reader) burst(first *tcell.EventKey) {
	var text strings.Builder
	var keys []*tcell.EventKey
	broken, paste := false, false
	for key := first; key != nil; key = r.nextCharacter(broken || paste) {
		c := r.write(&text, key)
		if paste = paste || broken || key.Key() == carriedKey || len(keys) >= longBurst; !paste {
			keys = append(keys, key)
		}
		broken = c < ' '
	}
	if paste {
		r.send(pasted(text.String(), first.When()))
		return
	}
	for _, key := range keys {
		in := Input{Name: keyName(key), At: key.When()}
		if key.Key() == tcell.KeyRune {
			in.Text = string(key.Rune())
		}
		r.send(in)
	}
}

// nextCharacter returns the next event if it is a character and is already
// here, or if patient, comes within burstGap.
func (r *reader) nextCharacter(patient bool) *tcell.EventKey {
	for since := time.Now(); patient && !r.Screen.HasPendingEvent() && time.Since(since) < burstGap; {
		time.Sleep(burstGap / 100)
	}
	if !r.Screen.HasPendingEvent() {
		return nil
	}
	ev := r.next()
	if key, ok := ev.(*tcell.EventKey); ok {
		if _, ok := character(key); ok {
			return key
		}
	}
	r.held = ev
	return nil
}

// write adds to text what a key stands for, and returns its [character].
func (r *reader) write(text *strings.Builder, key *tcell.EventKey) rune {
	c, ok := character(key)
	if key.Key() == carriedKey {
		text.WriteString(r.bulk.take())
	} else if ok {
		text.WriteRune(c)
	}
	return c
}

func pasted(text string, at time.Time) Input {
	return Input{Text: strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), At: at}
}

// character returns what a key is when it is part of a text.
func character(key *tcell.EventKey) (c rune, ok bool) {
	plain := key.Modifiers() == tcell.ModNone
	switch key.Key() {
	case tcell.KeyRune:
		return key.Rune(), plain
	case tcell.KeyEnter:
		return '\r', plain
	case tcell.KeyTab:
		return '\t', plain
	case tcell.KeyCtrlJ:
		return '\n', true
	case carriedKey:
		return unicode.ReplacementChar, true
	}
	return 0, false
}

func keyName(key *tcell.EventKey) string {
	name, held := tcell.KeyNames[key.Key()], key.Modifiers()
	switch {
	case key.Key() == tcell.KeyRune && held == tcell.ModNone:
		return string(latin(key.Rune()))
	case key.Key() == tcell.KeyRune && key.Rune() == 'm' && held == tcell.ModCtrl|tcell.ModAlt:
		return "Alt+Enter" // as most terminals send it
	case key.Key() == tcell.KeyBacktab:
		return "Shift+Tab"
	case key.Key() == tcell.KeyRune:
		name = string(unicode.ToUpper(key.Rune()))
	case strings.HasPrefix(name, "Ctrl-"):
		name, held = strings.TrimPrefix(name, "Ctrl-"), held|tcell.ModCtrl
	}
	for _, m := range []struct {
		mask tcell.ModMask
		name string
	}{{tcell.ModShift, "Shift+"}, {tcell.ModAlt | tcell.ModMeta, "Alt+"}, {tcell.ModCtrl, "Ctrl+"}} {
		if held&m.mask != 0 {
			name = m.name + name
		}
	}
	return name
}
