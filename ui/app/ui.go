package app

import (
	"iter"
	"strings"
	"time"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/ui/composer"
	"github.com/vtcode-go/vtcode/ui/dialog"
	"github.com/vtcode-go/vtcode/ui/pager"
	"github.com/vtcode-go/vtcode/ui/terminal"
	"github.com/vtcode-go/vtcode/ui/theme"
	"github.com/vtcode-go/vtcode/ui/transcript"
)

// How soon a second press must follow the first.
const (
	exitWindow   = time.Second            // Ctrl+C
	rewindWindow = 800 * time.Millisecond // Esc
)

// ui is a session on a terminal.
type ui struct {
	*host
	session Session
	keys    []binding

	status     core.Status
	settings   config.Settings
	editorFile string
	feed       statusFeed

	state      state
	transcript *transcript.Transcript
	scroller   *pager.View // of the transcript
	panel      bool        // the task list is shown

	draft        composer.Editor
	vim          composer.Vim
	typed        time.Time // when the draft was last edited
	completion   completion
	pastedImages string // their folder, once there is one

	// At most one of these is shown: the viewer, else the review, else the host's overlay, else the request.
	viewer  *viewer
	review  reviewing
	request *dialog.Dialog
	asked   request // the last to get a dialog
	jobs    jobsView

	hint   string // shown until the next key
	notice Notice

	click     terminal.Input // the last
	selecting *pager.View
	escaped   time.Time // when Esc was pressed with nothing to cancel
	exitBy    time.Time // until when Ctrl+C leaves, or zero
	leaving   bool
}

func newUI(h *host, session Session) *ui {
	u := &ui{host: h, session: session, keys: bindings(), status: session.Status()}
	u.transcript = transcript.New(h.term.Theme, func(seq int64) iter.Seq[event.Entry] { return session.Events(h.ctx, seq) })
	u.state.replayed = session.Opened()
	u.state.State = session.State()
	u.scroller = pager.NewView(pager.Chain(welcome(), u.transcript), h.term.Theme)
	u.scroller.Follow()
	u.applySettings()
	return u
}

func (u *ui) applySettings() {
	was := u.settings.UI
	u.settings, u.editorFile = u.session.Setup().Config.Settings, u.session.EditorFile()
	now := u.settings.UI
	// Until the setting changes, Alt+T has the last word.
	if now.ToolDisplayMode != was.ToolDisplayMode && u.transcript.Expanded() != (now.ToolDisplayMode == "expanded") {
		u.toggleOutput()
	}
	u.transcript.Diffs.SideBySide = now.DiffPreviewMode == "side-by-side"
	u.term.SetMouse(now.Mouse)
	u.restyle(theme.Name(u.settings.Agent.Theme))
}

func (u *ui) restyle(look theme.Name) {
	u.term.Look = look
	u.term.Restyle()
	u.scroller.Refresh()
}

func (u *ui) observe(e event.Entry) {
	live := u.state.observe(e)
	u.transcript.Observe(e)
	if !live {
		return
	}
	switch r := e.Record.(type) {
	case event.SettingsReloaded:
		u.applySettings()
		u.watchStatus()
	case event.EditorChanged:
		u.editorFile = u.session.EditorFile()
	case event.CallFinished, event.FilesChanged, event.JobEnded:
		u.feed.poke()
	case event.TurnEnded:
		if !r.Continues && nextRequest(u.session.State()).Record == nil {
			u.notify("The turn has ended: " + string(r.Outcome))
		}
	case event.Rewound:
		if u.scroller.Follow(); u.draft.Empty() {
			u.draft.Set(u.state.opening(r.Turn))
		}
	}
}

// refresh follows up a batch of entries.
func (u *ui) refresh() {
	u.status = u.session.Status()
	u.state.State = u.session.State()
	next := nextRequest(u.state.State)
	if next.id == u.asked.id && (next.Record == nil) == (u.asked.Record == nil) {
		return
	}
	u.asked, u.request = next, nil
	if next.Record != nil {
		u.request = u.requestDialog(next.Record)
		u.request.Interrupting(u.typed)
		u.notify(u.request.Title)
	}
}

func (u *ui) notify(text string) {
	if how := u.settings.UI.Notifications; how != "off" {
		u.term.Notify(text, how == "desktop")
	}
}

// dialog returns the dialog that is shown, if any.
func (u *ui) dialog() *dialog.Dialog {
	switch {
	case u.viewer != nil, u.review.open:
		return nil
	case u.overlay != nil:
		return u.overlay
	}
	return u.request
}

func (u *ui) composing() bool { return u.viewer == nil && !u.review.open && u.dialog() == nil }

// submit reports whether the session took an input, and shows why if not.
func (u *ui) submit(in core.Input) bool { return u.succeeded(u.session.Submit(in)) }

// send reports whether the draft went.
func (u *ui) send(steer bool) bool {
	text := u.draft.Text()
	if strings.TrimSpace(text) == "" {
		return false
	}
	command, argument := screenCommand(text)
	if command == nil && !u.submit(core.Typed{Text: text, Steer: steer}) {
		return false
	}
	u.draft.Clear()
	u.draft.Remember(text)
	u.vim.Reset()
	u.typed = time.Time{}
	if !u.notice.Progress {
		u.notice = Notice{}
	}
	if command != nil {
		command(u, argument)
		return true
	}
	u.feed.poke()
	u.scroller.Follow()
	return true
}

// withdraw puts the newest queued message back, ahead of the draft.
func (u *ui) withdraw() {
	if message, ok := u.session.Withdraw(); ok {
		u.draft.Set(strings.TrimSuffix(message.Text+"\n"+u.draft.Text(), "\n"))
	}
}

func (u *ui) escape() {
	again := time.Since(u.escaped) < rewindWindow
	u.escaped = time.Time{}
	switch {
	case u.state.working() || !again:
		u.submit(core.Cancel{})
		if !u.state.working() {
			u.escaped = time.Now()
		}
	case u.draft.Empty():
		u.submit(core.Typed{Text: "/rewind"})
	default:
		u.draft.CutLine()
	}
}

func (u *ui) interrupt() {
	now := time.Now()
	u.leaving, u.exitBy = now.Before(u.exitBy), now.Add(exitWindow)
	u.submit(core.Cancel{})
}

func (u *ui) toggleOutput() {
	moved, above := u.transcript.Toggle(), len(welcome())
	u.scroller.Renumber(func(block int) int {
		if block < above {
			return block
		}
		return above + moved(block-above)
	})
}
