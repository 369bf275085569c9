package app

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/unstable"
	"github.com/vtcode-go/vtcode/ui/dialog"
	"github.com/vtcode-go/vtcode/ui/pager"
	"github.com/vtcode-go/vtcode/ui/styled"
	"github.com/vtcode-go/vtcode/ui/theme"
)

const (
	// crowded is the share of the context, in percent, that earns a warning.
	crowded = 80
	// repoPause is the least time between two looks at the repository.
	repoPause = 2 * time.Second
)

// A statusFeed holds what other programs tell the status line.
type statusFeed struct {
	repo unstable.Repo
	line string // the last good one from the user's command

	pokes chan struct{}
	stop  context.CancelFunc
}

// poke says that the repository may have changed. Nothing polls it, so that an
// idle session sleeps.
func (f *statusFeed) poke() {
	select {
	case f.pokes <- struct{}{}:
	default:
	}
}

// watchStatus starts the feed that the settings ask for, in place of the last.
func (u *ui) watchStatus() {
	if u.feed.stop != nil {
		u.feed.stop()
	}
	ctx, stop := context.WithCancel(u.ctx)
	pokes := make(chan struct{}, 1)
	u.feed.stop, u.feed.pokes = stop, pokes
	switch settings := u.settings.UI.StatusLine; settings.Mode {
	case "auto":
		u.term.Go(func() { u.watchRepo(ctx, pokes) })
	case "command":
		u.term.Go(func() { u.watchCommand(ctx, settings) })
	}
}

func (u *ui) watchRepo(ctx context.Context, pokes <-chan struct{}) {
	for last := (*unstable.Repo)(nil); ; {
		if repo := u.session.Repo(ctx); ctx.Err() == nil && (last == nil || repo != *last) {
			last = &repo
			u.post(func() { u.feed.repo = repo })
		}
		due := time.Now().Add(repoPause)
		if !receive(ctx, pokes) || !receive(ctx, time.After(time.Until(due))) {
			return
		}
	}
}

func (u *ui) watchCommand(ctx context.Context, settings config.StatusLine) {
	interval := time.Duration(settings.RefreshIntervalMS) * time.Millisecond
	for last, more := "\n", true; more; more = receive(ctx, time.After(interval)) {
		if line, err := u.session.StatusLine(ctx, settings); err == nil && line != last {
			last = line
			u.post(func() { u.feed.line = line })
		}
	}
}

// receive waits for a value, and reports whether it came before ctx ended.
func receive[T any](ctx context.Context, from <-chan T) bool {
	select {
	case <-from:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// statusRows returns the status line, or no row if it is hidden.
func (u *ui) statusRows(mode, printed string, width int) []styled.Line {
	switch mode {
	case "hidden":
		return nil
	case "command":
		return []styled.Line{styled.Join(styled.Spaces(2), styled.Summary(ansi.Strip(styled.Clip(printed, pager.MaxPiece)), theme.Muted)).Truncate(width)}
	}
	var usage styled.Line
	if window := u.window(); window > 0 {
		used, style := min(u.state.tokens, window)*100/window, theme.Muted
		if used >= crowded {
			style = theme.Warning
		}
		usage = styled.Join(styled.Text(" · ", theme.Muted), styled.Text(fmt.Sprintf("%d%% context", used), style))
	}
	if cost := dollars(u.state.Cost); cost != "" {
		usage = styled.Join(usage, styled.Text(" · "+cost, theme.Muted))
	}
	branch, model, inUse := u.feed.repo.Branch, u.status.Model, u.state.segment
	if u.feed.repo.Dirty {
		branch += "*"
	}
	facts := dotted(branch, model.Model, model.Effort)
	if u.state.busy && inUse.Source.Model != "" && (inUse.Source != model.Source || inUse.Effort != model.Effort) {
		facts += " (pending)"
	}
	left := styled.Join(styled.Text("  "+facts, theme.Muted).Truncate(width-1-usage.Width()), usage)
	return []styled.Line{styled.Spread(left, styled.Text("? keys", theme.Muted), width-1)}
}

// dollars is empty for a cost that is not known.
func dollars(cost float64) string {
	switch {
	case cost <= 0:
		return ""
	case cost < 0.01:
		return "<$0.01"
	}
	return fmt.Sprintf("$%.2f", cost)
}

func (u *ui) editStatusLine(string) { u.statusLineForm(u.settings.UI.StatusLine, "") }

// statusLineForm shows unsaved settings and what they would look like, with one field selected.
func (u *ui) statusLineForm(draft config.StatusLine, selected string) {
	printed := "…"
	d := u.open("Status line", &pager.Block{Rows: func(width int) []styled.Line {
		return u.statusRows(draft.Mode, printed, width)
	}})
	if draft.Mode == "command" {
		u.term.Go(func() {
			line, err := u.session.StatusLine(u.ctx, draft)
			if err != nil {
				line = "The command failed: " + err.Error()
			}
			u.post(func() { printed = line; d.Body.Refresh() })
		})
	}

	// Each change goes to a copy, since the preview may still be reading draft.
	next := draft
	field := func(label, value string, set func(string) error) dialog.Choice {
		return dialog.Choice{Label: label, Detail: value, Pick: func() {
			d.Decline = func() { u.statusLineForm(draft, label) }
			d.Ask(label, func(text string) {
				if u.succeeded(set(text)) {
					u.statusLineForm(next, label)
				}
			}).Set(value)
		}}
	}
	number := func(label, key string, to *int) dialog.Choice {
		return field(label, strconv.Itoa(*to), func(text string) (err error) {
			key := describeKey(statusLineKeys + key)
			if *to, err = strconv.Atoi(text); err != nil || float64(*to) < *key.Min || float64(*to) > *key.Max {
				return fmt.Errorf("%s takes %s", key.Name, key.Allowed())
			}
			return nil
		})
	}
	d.Offer(
		dialog.Choice{Label: "Mode", Detail: draft.Mode, Pick: func() {
			modes := describeKey(statusLineKeys + "mode").OneOf
			next.Mode = modes[(slices.Index(modes, draft.Mode)+1)%len(modes)]
			u.statusLineForm(next, "Mode")
		}},
		field("Command", draft.Command, func(text string) error { next.Command, next.Mode = text, "command"; return nil }),
		number("Interval in ms", "refresh_interval_ms", &next.RefreshIntervalMS),
		number("Time limit in ms", "command_timeout_ms", &next.CommandTimeoutMS),
		dialog.Choice{Label: "Save", Pick: func() { u.saveStatusLine(draft) }},
	).Select(selected)
}

const statusLineKeys = "ui.status_line."

// saveStatusLine writes only what changed, so that no other layer's value is copied.
func (u *ui) saveStatusLine(draft config.StatusLine) {
	list := func(s config.StatusLine) []setting {
		return []setting{
			{statusLineKeys + "command", strconv.Quote(s.Command)},
			{statusLineKeys + "refresh_interval_ms", strconv.Itoa(s.RefreshIntervalMS)},
			{statusLineKeys + "command_timeout_ms", strconv.Itoa(s.CommandTimeoutMS)},
			{statusLineKeys + "mode", s.Mode},
		}
	}
	saved := list(u.settings.UI.StatusLine)
	u.save(false, slices.DeleteFunc(list(draft), func(s setting) bool { return slices.Contains(saved, s) })...)
}
