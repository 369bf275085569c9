package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/ui/diff"
	"github.com/vtcode-go/vtcode/ui/pager"
	"github.com/vtcode-go/vtcode/ui/styled"
	"github.com/vtcode-go/vtcode/ui/theme"
)

// fileRows are rows as they were last drawn, and the file that a click on each opens.
type fileRows struct {
	strip *pager.Strip
	files []int
}

func (r *fileRows) add(file int, rows ...styled.Line) {
	r.strip.Add(rows...)
	r.files = append(r.files, slices.Repeat([]int{file}, len(rows))...)
}

func (r *fileRows) fileAt(x, y int) (file int, ok bool) {
	if r.strip == nil || !r.strip.InRect(x, y) {
		return 0, false
	}
	if _, top, _, _ := r.strip.GetRect(); y-top < len(r.files) {
		return r.files[y-top], true
	}
	return 0, false
}

// layOutFiles fills height rows with the files around the open one, each followed by edge.
func (s *Screen) layOutFiles(width, height int, edge styled.Line) *pager.Strip {
	shown := min(height, len(s.changes))
	first := max(min(s.firstListed, s.file-1, len(s.changes)-shown), min(s.file+2, len(s.changes))-shown, 0)
	s.firstListed = min(first, s.file)
	s.list = fileRows{strip: pager.NewStrip(s.theme)}
	width -= edge.Width()
	for i := s.firstListed; i < s.firstListed+shown; i++ {
		s.list.add(i, styled.Join(s.fileRow(i, width-1).Pad(width, theme.Plain), edge))
	}
	for range height - shown {
		s.list.strip.Add(styled.Join(styled.Spaces(width), edge))
	}
	return s.list.strip
}

// layOutFollowing fills the rows that a short diff leaves with the files after it.
func (s *Screen) layOutFollowing(width, height int) *pager.Strip {
	s.following = fileRows{strip: pager.NewStrip(s.theme)}
	room := func() int { return height - len(s.following.files) }
	for i := s.file + 1; i < len(s.changes) && room() > 2; i++ {
		change := s.changes[i]
		s.following.add(i, nil, styled.Rule(styled.Text(displayName(change), theme.Bold).TruncateStart(width-4), width))
		// Hunks' headers take no row, so twice the lines are enough to fill the room.
		for _, block := range s.format.Blocks(change.Path, firstLines(change.Diff, 2*room())) {
			if room() > 0 {
				s.following.add(i, block.Rows(width)...)
			}
		}
	}
	return s.following.strip
}

func firstLines(text string, n int) string {
	end := 0
	for line := range strings.Lines(text) {
		if n--; n < 0 {
			break
		}
		end += len(line)
	}
	return text[:end]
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

func displayName(change event.FileChange) string {
	if change.From != "" {
		return change.From + " → " + change.Path
	}
	return change.Path
}

// fileTitle names the open file, and says where the cursor is.
func (s *Screen) fileTitle(width int) styled.Line {
	name := displayName(s.change())
	where := fmt.Sprintf(" · file %d/%d", s.file+1, len(s.changes))
	if s.hunkStart(0) >= 0 {
		where += fmt.Sprintf(" · hunk %d/%d", s.hunk()+1, s.lastHunk()+1)
	}
	place := styled.Text(where, theme.Muted)
	return styled.Rule(styled.Join(styled.Text(name, theme.Bold).TruncateStart(width-place.Width()-4), place), width)
}
