package review

import (
	"github.com/rivo/tview"

	"github.com/vtcode-go/vtcode/ui/dialog"
	"github.com/vtcode-go/vtcode/ui/diff"
	"github.com/vtcode-go/vtcode/ui/pager"
	"github.com/vtcode-go/vtcode/ui/styled"
	"github.com/vtcode-go/vtcode/ui/theme"
)

const (
	// From wideScreen columns on, the files are beside the diff and not above it.
	wideScreen   = 110
	maxListWidth = 44
	// marginWidth is the room for the cursor, and scrollMargin the rows kept in sight around it.
	marginWidth  = 2
	scrollMargin = 3
	commentMark  = "■ "
)

// redraw makes the block of a line anew, with the cursor and the comment that it now has.
func (s *Screen) redraw(i int) {
	if i >= len(s.lines) {
		return
	}
	line, margin := s.lines[i], styled.Spaces(marginWidth).Gutter()
	lead := margin
	if i == s.cursor {
		lead = styled.Text("▶ ", theme.Primary|theme.Bold).Gutter()
	}
	var note pager.Blocks
	if at := s.commentAt(s.placeOf(i)); at >= 0 && (line.Old+line.New > 0 || i == s.cursor) {
		format := pager.Format{Style: theme.Warning, Lead: styled.Text("    "+commentMark, theme.Warning), Margin: styled.Spaces(6)}
		note = format.Blocks(s.comments[at].text)
	}
	s.blocks[i] = &pager.Block{Text: line.Text, Rows: func(width int) []styled.Line {
		return append(styled.Hang(line.Rows(width-marginWidth), lead, margin), note.Joined().Rows(width)...)
	}}
}

// Layout returns the whole screen. A notice replaces the rows of hints.
func (s *Screen) Layout(width, height int, notice ...styled.Line) tview.Primitive {
	foot := s.foot(width, height, notice)
	screen := pager.NewStack()
	screen.Strip(pager.NewStrip(s.theme, s.title(width)))
	if len(s.changes) == 0 {
		s.list, s.following = fileRows{}, fileRows{}
		screen.Rest(pager.NewView(append(pager.Blocks{pager.Row(nil)}, pager.Indented(theme.Muted, s.empty)...), s.theme))
	} else {
		screen.Rest(s.middle(width, max(height-1-len(foot.Rows), 0)))
	}
	screen.Strip(foot)
	return screen
}

// middle returns the list of files, the open one's diff and what fits of those after it.
func (s *Screen) middle(width, height int) tview.Primitive {
	whole, file := tview.NewFlex(), pager.NewStack()
	if width >= wideScreen {
		listWidth := min(width/4, maxListWidth)
		whole.AddItem(s.layOutFiles(listWidth, height, styled.Text("│", theme.Border)), listWidth, 0, false)
		width -= listWidth
	} else {
		rows := min(len(s.changes), height/4)
		file.Strip(s.layOutFiles(width, rows, nil))
		height -= rows
	}
	file.Strip(pager.NewStrip(s.theme, s.fileTitle(width)))
	height = max(height-1, 0)
	used := s.Body.Height(width, height)
	file.Fixed(s.Body, used)
	file.Rest(s.layOutFollowing(width, height-used))

	s.width = width
	s.Body.SetRect(0, 0, width, used)
	if s.moved && len(s.lines) > 0 {
		s.Body.Keep(s.cursor, scrollMargin)
	}
	s.moved = false
	return whole.AddItem(file, 0, 1, false)
}

// title has the scopes, or on a narrow screen the selected one, and the totals.
func (s *Screen) title(width int) styled.Line {
	var totals styled.Line
	if len(s.changes) > 0 {
		totals = styled.Join(styled.Text(" "+styled.Count(len(s.changes), "file"), theme.Muted), diff.Totals(diff.Sum(s.changes)))
	}
	name := styled.Text("Changes ", theme.Primary|theme.Bold)
	selected := styled.Text(" "+s.scope+" ", theme.Primary|theme.Reverse)
	tabs := name
	for _, scope := range s.scopes {
		if scope == s.scope {
			tabs = styled.Join(tabs, selected)
		} else {
			tabs = styled.Join(tabs, styled.Text(" "+scope+" ", theme.Muted))
		}
	}
	room := width - totals.Width()
	if tabs.Width()+3 > room {
		tabs = selected
	}
	return styled.Join(styled.Rule(tabs, room), totals)
}

func (s *Screen) foot(width, height int, notice []styled.Line) *pager.Strip {
	foot := pager.NewStrip(s.theme, styled.Repeat("─", width, theme.Border))
	acts := "c comments · r reverts the hunk, R the file · e edits · / searches"
	if n := len(s.comments); n > 0 {
		acts = "s sends " + styled.Count(n, "comment") + " · " + acts
	}
	switch p := s.prompt; {
	case p != nil && p.field != nil:
		foot.AddField(p.field.Field(p.label, width, height/3))
		foot.Add(dialog.HintRow("Enter confirms · Esc cancels", width))
	case p != nil:
		foot.Add(styled.Hang(styled.Text(p.label, theme.Warning|theme.Bold).Wrap(width-2), styled.Spaces(2), styled.Spaces(2))...)
		foot.Add(dialog.HintRow("y reverts · any other key cancels", width))
	case len(notice) > 0:
		foot.Add(notice...)
	case s.hint != "":
		foot.Add(styled.Join(styled.Spaces(2), styled.Summary(s.hint, theme.Primary)).Truncate(width))
	default:
		foot.Add(dialog.HintRow(acts, width))
	}
	if s.prompt == nil {
		foot.Add(dialog.HintRow("q closes · ←→ file · n p hunk · ↑↓ line · Tab scope", width))
	}
	return foot
}
