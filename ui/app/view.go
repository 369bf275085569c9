package app

import (
	"github.com/rivo/tview"

	"github.com/vtcode-go/vtcode/ui/pager"
	"github.com/vtcode-go/vtcode/ui/styled"
	"github.com/vtcode-go/vtcode/ui/theme"
)

const (
	// roomy is the height from which a dialog leaves some of the transcript in sight.
	roomy          = 24
	suggestionRows = 8
	// planRows hold the choices about a plan, which itself is in the transcript.
	planRows = 7
)

// draw shows, from the top: the header, the transcript, the activity, and then
// either a dialog or the composer with all that goes with it.
func (u *ui) draw() {
	width, height := u.term.Screen.Size()
	if u.term.SetTitle(u.title()); u.viewer != nil {
		u.drawViewer(width, height)
		return
	}
	if u.inReview() {
		u.drawReview(width, height)
		return
	}
	if u.watchingJobs() {
		u.jobs.update()
	}
	t := u.term.Theme
	top, bottom := pager.NewStrip(t, u.header(width)), pager.NewStrip(t, nil)
	if u.composing() && (u.state.working() || len(u.state.RunningJobs()) > 0) && height >= roomy {
		bottom.Add(nil)
	}
	activity := len(bottom.Rows) - 1
	bottom.Add(u.problemRows(width, height/4)...)

	var dialog tview.Primitive
	dialogHeight := 0
	if d := u.dialog(); d == nil {
		u.addComposer(bottom, width, height)
	} else {
		room := height - 6
		if height < roomy {
			room = height
		}
		if u.decidingPlan() {
			room = min(room, max(height/2, planRows))
		}
		dialog, dialogHeight = d.Layout(width, room-len(bottom.Rows)+1, u.hintRow())
	}
	// On a short screen, the header and the activity give way first.
	for _, s := range []*pager.Strip{top, bottom} {
		if dialog != nil && len(top.Rows)+len(bottom.Rows)+dialogHeight > height {
			s.Rows = s.Rows[1:]
		}
	}

	middle := max(height-len(top.Rows)-len(bottom.Rows)-dialogHeight, 0)
	u.scroller.SetRect(0, len(top.Rows), width, middle)
	if _, below := u.scroller.More(); dialog == nil {
		bottom.Rows[activity] = u.activityRow(below, width)
	}

	screen := pager.NewStack()
	screen.Strip(top)
	screen.Fixed(u.scroller, middle)
	screen.Strip(bottom)
	if dialog != nil {
		screen.Fixed(dialog, dialogHeight)
	}
	u.term.Show(screen)
}

func (u *ui) addComposer(s *pager.Strip, width, height int) {
	placeholder := "Describe a task, or ask a question"
	if u.state.busy {
		placeholder = "Enter steers this turn, Tab queues"
	} else if u.state.Plan != nil {
		placeholder = `A plan is waiting: type "implement", or say what to change`
	}
	field, x, y := u.draft.Field(placeholder, width, height/3)
	status := u.statusRows(u.settings.UI.StatusLine.Mode, u.feed.line, width)
	if hint := u.hintRow(); hint != nil {
		status = []styled.Line{hint.Truncate(width)}
	}

	// What lies above the composer gets the rows that the header and the rules leave.
	const frame = 3
	above := u.aboveComposer(width, height)
	s.Add(above[:max(min(len(above), height-frame-len(s.Rows)-len(field)-len(status)), 0)]...)
	rule := styled.Repeat("─", width, theme.Border)
	s.Add(rule)
	s.AddField(field, x, y)
	s.Add(u.lowerRule(width))
	s.Add(status...)
}

func (u *ui) aboveComposer(width, height int) (rows []styled.Line) {
	if u.completion.open() {
		return u.completion.list.Rows(width, max(min(suggestionRows, height/3), 1))
	}
	if u.panel {
		rows = u.transcript.Panel(width, height/3)
	}
	if u.notice.Text != "" {
		rows = append(rows, styled.Join(styled.Spaces(2), styled.Summary(u.notice.Text, theme.Primary)).Truncate(width))
	}
	return append(rows, queueRows(u.state.Queue, width, max(height/8, 1))...)
}
