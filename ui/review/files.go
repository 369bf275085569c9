package review

import (
	"fmt"
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/ui/diff"
	"github.com/vtcode-go/vtcode/ui/pager"
	"github.com/vtcode-go/vtcode/ui/styled"
	"github.com/vtcode-go/vtcode/ui/theme"
)

// A fileList is the part of the list of files that was last drawn.
type fileList struct {
	strip        *pager.Strip
	first, shown int
}

func (l fileList) fileAt(x, y int) (file int, ok bool) {
	if l.strip == nil || !l.strip.InRect(x, y) {
		return 0, false
	}
	_, top, _, _ := l.strip.GetRect()
	return l.first + y - top, y-top < l.shown
}

// layOutFiles fills height rows with the files around the open one, each followed by edge.
func (s *Screen) layOutFiles(width, height int, edge styled.Line) *pager.Strip {
	l := &s.list
	l.shown = min(height, len(s.changes))
	l.first = max(min(l.first, s.file-1, len(s.changes)-l.shown), min(s.file+2, len(s.changes))-l.shown, 0)
	l.first = min(l.first, s.file)
	l.strip = pager.NewStrip(s.theme)
	width -= edge.Width()
	for y := range height {
		var row styled.Line
		if y < l.shown {
			row = s.fileRow(l.first+y, width-1)
		}
		l.strip.Add(styled.Join(row.Pad(width, theme.Plain), edge))
	}
	return l.strip
}

func (s *Screen) fileRow(i, width int) styled.Line {
	change := s.changes[i]
	mark, style := "  ", theme.Plain
	if i == s.file {
		mark, style = "› ", theme.Primary|theme.Bold
	}
	left, right := styled.Join(styled.Text(mark, style), status(change), styled.Spaces(1)), diff.Counts(change)
	if slices.ContainsFunc(s.comments, func(c comment) bool { return c.path == change.Path }) {
		right = styled.Join(styled.Text(commentMark, theme.Warning), right)
	}
	name := styled.Text(change.Path, style).TruncateStart(width - left.Width() - right.Width() - 2)
	return styled.Spread(styled.Join(left, name), right, width)
}

// status returns the letter that Git has for a kind of change.
func status(change event.FileChange) styled.Line {
	switch {
	case change.From != "":
		return styled.Text("R", theme.Primary)
	case change.Kind == event.FileAdded:
		return styled.Text("A", theme.Success)
	case change.Kind == event.FileDeleted:
		return styled.Text("D", theme.Failure)
	}
	return styled.Text("M", theme.Warning)
}

// fileTitle names the open file, and says where the cursor is.
func (s *Screen) fileTitle(width int) styled.Line {
	change := s.change()
	name := change.Path
	if change.From != "" {
		name = change.From + " → " + name
	}
	where := fmt.Sprintf(" · file %d/%d", s.file+1, len(s.changes))
	if s.hunkStart(0) >= 0 {
		where += fmt.Sprintf(" · hunk %d/%d", s.hunk()+1, s.lastHunk()+1)
	}
	place := styled.Text(where, theme.Muted)
	return styled.Rule(styled.Join(styled.Text(name, theme.Bold).TruncateStart(width-place.Width()-4), place), width)
}
