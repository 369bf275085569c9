package app

import (
	"slices"
	"strings"
	"time"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/ui/composer"
	"github.com/vtcode-go/vtcode/ui/pager"
	"github.com/vtcode-go/vtcode/ui/styled"
	"github.com/vtcode-go/vtcode/ui/terminal"
	"github.com/vtcode-go/vtcode/ui/theme"
)

// A binding is what a key does. The first one that applies takes a key, and a
// key that none takes goes to whatever has the cursor.
type binding struct {
	name, help string
	when       func(*ui) bool
	do         func(*ui)
}

func bindings() []binding {
	always := func(*ui) bool { return true }
	composing := (*ui).composing
	completing := func(u *ui) bool { return composing(u) && u.completion.open() }
	working := func(u *ui) bool { return composing(u) && u.state.working() }
	blank := func(u *ui) bool { return composing(u) && u.draft.Empty() }
	hasFile := func(u *ui) bool { return u.dialog() != nil && u.dialog().File != "" }
	stepping := func(step int) func(*ui) { return func(u *ui) { u.completion.list.Move(step) } }
	return []binding{
		{"Enter", "", completing, (*ui).completeAndSend},
		{"Tab", "", completing, (*ui).complete},
		{"Up", "", completing, stepping(-1)},
		{"Ctrl+P", "", completing, stepping(-1)},
		{"Down", "", completing, stepping(1)},
		{"Ctrl+N", "", completing, stepping(1)},
		{"Esc", "", completing, func(u *ui) { u.completion.dismiss() }},
		{"Esc", "", (*ui).vimTakesEsc, func(u *ui) { u.edit(terminal.Input{Name: "Esc"}) }},
		{"Ctrl+R", "", (*ui).normalMode, func(u *ui) { u.edit(terminal.Input{Name: "Ctrl+R"}) }},

		{"Enter", "Send; during a turn, steer it", composing, func(u *ui) { u.send(true) }},
		{"Tab", "Complete; during a turn, queue for after it", working, func(u *ui) { u.send(false) }},
		{"Alt+Up", "Take a queued message back", composing, (*ui).withdraw},
		{"Shift+Tab", "Next mode: build, plan, auto", composing, func(u *ui) { u.submit(core.Typed{Text: "/mode"}) }},
		{"Esc", "Cancel the turn; twice, rewind or clear the line", composing, (*ui).escape},
		{"Ctrl+C", "Cancel the turn; twice, exit", always, (*ui).interrupt},
		{"Ctrl+D", "Exit, if nothing is typed", blank, func(u *ui) { u.leaving = true }},
		{"?", "", blank, (*ui).showKeys},
		{"Ctrl+R", "Search earlier messages", composing, (*ui).searchHistory},
		{"Ctrl+V", "Attach the clipboard's image", composing, (*ui).pasteImage},
		{"Alt+V", "", composing, (*ui).pasteImage},
		{"Ctrl+G", "Edit the draft in your editor", composing, (*ui).editDraft},
		{"Ctrl+G", "", hasFile, func(u *ui) { u.openFile(u.dialog().File) }},
		{"Ctrl+T", "The whole transcript, with all output", always, (*ui).toggleViewer},
		{"Alt+T", "Show or hide tool output", always, (*ui).toggleOutput},
		{"Alt+G", "Show or hide the task list", always, func(u *ui) { u.panel = !u.panel }},
		{"Ctrl+B", "Move the running command to the background", composing, func(u *ui) { u.submit(core.Background{}) }},
		{"Alt+S", "", (*ui).watchingJobs, (*ui).close},
		{"Alt+S", "Subagents and background commands", composing, func(u *ui) { u.showJobs("") }},
		{"Ctrl+K", "", (*ui).watchingJobs, func(u *ui) { u.stopJob(false) }},
		{"Ctrl+X", "", (*ui).watchingJobs, func(u *ui) { u.stopJob(true) }},
		{"PgUp", "Scroll up, as the wheel does", always, func(u *ui) { u.scroll("PgUp") }},
		{"PgDn", "Scroll down", always, func(u *ui) { u.scroll("PgDn") }},
		{"Ctrl+Home", "Scroll to the start", composing, func(u *ui) { u.scroller.Top() }},
		{"Ctrl+End", "Scroll to the end", composing, func(u *ui) { u.scroller.Follow() }},
		{"Ctrl+L", "Redraw the screen", always, func(u *ui) { u.term.Screen.Sync() }},
		{"Ctrl+Z", "Suspend", always, func(u *ui) { u.background(func() error { return u.term.Suspend(u.ctx) }, func() {}) }},
	}
}

func (u *ui) press(in terminal.Input) {
	switch in.Name {
	case terminal.Redraw:
		u.term.Restyle()
	case terminal.Focus:
		u.feed.poke()
	case terminal.Click, terminal.Drag, terminal.Release:
		u.point(in)
	case "WheelUp", "WheelDown":
		u.scroll(in.Name)
	default:
		u.pressKey(in)
	}
}

func (u *ui) pressKey(in terminal.Input) {
	u.problem, u.hint = "", ""
	if u.selecting != nil {
		u.selecting.Deselect()
	}
	if in.Name != "Esc" {
		u.escaped = time.Time{}
	}
	covered := u.request != nil && u.dialog() != u.request

	i := slices.IndexFunc(u.keys, func(b binding) bool { return b.name == in.Name && b.when(u) })
	switch {
	case i >= 0:
		u.keys[i].do(u)
	case u.viewer != nil:
		u.pressInViewer(in)
	case u.inReview():
		u.review.screen.Press(in)
	case u.dialog() != nil:
		u.dialog().Press(in)
	case in.Name == "" && len(u.droppedImages(in.Text)) > 0:
		u.insertMentions(u.droppedImages(in.Text)...)
	case u.edit(in):
		u.typed = in.At
		// A recalled message opens no list, which would take the next Up.
		u.completion.wanted = in.Text != "" && in.Name != "" || in.Name == "Backspace"
	}
	u.completion.wanted = u.completion.wanted && u.composing() && !u.normalMode()
	u.suggest()

	if covered && u.request != nil && u.dialog() == u.request {
		u.request.Interrupting(time.Time{})
	}
}

// scroll moves what is in front, or if that all fits, the transcript.
func (u *ui) scroll(name string) {
	if u.viewer != nil {
		u.viewer.Press(name)
	} else if u.inReview() {
		u.review.screen.Press(terminal.Input{Name: name})
	} else if d := u.dialog(); d == nil || !d.Scroll(name) {
		u.scroller.Press(name)
	}
}

// keyRow lays out one line of help.
func keyRow(name, help string, style theme.Style) pager.Blocks {
	lead := styled.Text("  "+name, theme.Primary).Pad(15, theme.Plain)
	return pager.Format{Style: style, Lead: lead, Margin: styled.Spaces(lead.Width())}.Blocks(help)
}

func (u *ui) showKeys() {
	var rows pager.Blocks
	for _, b := range u.keys {
		rows = append(rows, keyRow(b.name, b.help, theme.Plain)...)
	}
	rows = append(rows, keyRow("Mouse", "Drag to copy; double-click a path to open it", theme.Plain)...)
	for _, key := range composer.Keys() {
		if others := key.Names[1:]; key.Help != "" && len(others) > 0 {
			key.Help += " (also " + strings.Join(others, ", ") + ")"
		}
		rows = append(rows, keyRow(key.Names[0], key.Help, theme.Plain)...)
	}
	u.open("Keys", rows...)
}
