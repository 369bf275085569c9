package app

import (
	"cmp"
	"fmt"

	"github.com/vtcode-go/vtcode/ui/pager"
	"github.com/vtcode-go/vtcode/ui/styled"
	"github.com/vtcode-go/vtcode/ui/theme"
)

// A share is one kind of thing in the context window.
type share struct {
	name   string
	tokens int64
	style  theme.Style
	mark   string // stands in for the colour where there is none
}

// window returns the size of the context window in tokens, or 0.
func (u *ui) window() int64 {
	if u.state.segment.Source == u.status.Model.Source {
		return int64(cmp.Or(u.state.budget.Window, u.status.Model.Window))
	}
	return int64(u.status.Model.Window)
}

// shares scales the last request's estimates to what the provider counted.
func (u *ui) shares() (shares []share) {
	b := u.state.budget
	for _, s := range []share{
		{"System prompt", int64(b.SystemPrompt), theme.Primary, "#"},
		{"Tools", int64(b.ToolSchemas), theme.Keyword, "="},
		{"Summary", int64(b.Summary), theme.Literal, "%"},
		{"Your messages", int64(b.User), theme.Success, "+"},
		{"Replies", int64(b.Replies), theme.Code, "*"},
		{"Tool results", int64(b.Results), theme.Warning, "o"},
	} {
		if s.tokens > 0 {
			s.tokens = s.tokens * u.state.tokens / int64(max(b.Estimate(), 1))
			if !u.term.Theme.Colourless {
				s.mark = "█"
			}
			shares = append(shares, s)
		}
	}
	return shares
}

func (u *ui) showContext(string) {
	used, usage := u.state.tokens, u.state.Usage
	window, shares := max(u.window(), used, 1), u.shares()
	body := append(prose(fmt.Sprintf("%s of %s tokens (%d%%)", styled.Quantity(used), styled.Quantity(window), 100*used/window)),
		&pager.Block{Rows: func(width int) []styled.Line { return []styled.Line{bar(shares, window, min(width-4, 100)), nil} }})
	for _, s := range append(shares, share{"Free", window - used, theme.Border, "░"}) {
		figures := fmt.Sprintf(" %-14s %6s %5.1f%%", s.name, styled.Quantity(s.tokens), 100*float64(s.tokens)/float64(window))
		body = append(body, pager.Row(styled.Join(styled.Spaces(2), styled.Text(s.mark, s.style), styled.Text(figures, theme.Plain))))
	}
	if usage.Input > 0 {
		totals := fmt.Sprintf("This session: %s in, %d%% from the cache · %s out",
			styled.Quantity(usage.Input), 100*usage.CachedInput/usage.Input, styled.Quantity(usage.Output))
		body = append(append(body, pager.Row(nil)), pager.Indented(theme.Muted, dotted(totals, dollars(u.state.Cost)))...)
	}
	u.open("Context", body...)
}

// bar draws shares of a window in cells, with at least one for each.
func bar(shares []share, window int64, cells int) (line styled.Line) {
	for _, s := range shares {
		n := min(max(int(s.tokens*int64(cells)/window), 1), cells-line.Width())
		line = styled.Join(line, styled.Repeat(s.mark, n, s.style))
	}
	return styled.Join(styled.Spaces(2), line, styled.Repeat("░", cells-line.Width(), theme.Border))
}
