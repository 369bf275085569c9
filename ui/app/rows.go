package app

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/ui/pager"
	"github.com/vtcode-go/vtcode/ui/styled"
	"github.com/vtcode-go/vtcode/ui/theme"
)

const (
	spinner     = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
	spinnerStep = 125 * time.Millisecond
)

// spin returns the spinner as it is after some time.
func spin(elapsed time.Duration) string {
	frames := []rune(spinner)
	return string(frames[int(elapsed/spinnerStep)%len(frames)])
}

// dotted joins the facts that are not empty.
func dotted(facts ...string) string {
	return strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), " · ")
}

// keeping returns left and right at the two ends of a row, cutting left to fit.
func keeping(left, right styled.Line, width int) styled.Line {
	return styled.Spread(left.Truncate(width-right.Width()-2), right, width)
}

func (u *ui) title() string {
	doing := "vtcode"
	switch {
	case u.request != nil:
		doing = "Needs an answer"
	case u.state.working():
		doing = "Working"
	case u.state.Blocked:
		doing = "Blocked"
	}
	return dotted(doing, filepath.Base(u.status.Workspace))
}

func (u *ui) header(width int) styled.Line {
	var badges styled.Line
	if u.state.Blocked {
		badges = styled.Text(" Blocked", theme.Warning|theme.Bold)
	}
	if u.editorFile != "" {
		badges = styled.Join(badges, styled.Spaces(1), styled.Summary("in "+u.editorFile, theme.Code).Truncate(width/3))
	}
	if u.status.Sandbox == "off" {
		badges = styled.Join(badges, styled.Text(" no sandbox", theme.Muted))
	}
	agent, style := u.state.Agent, theme.Muted
	if agent != event.AgentBuild {
		style = theme.Warning | theme.Bold
	}
	room := width - badges.Width()
	facts := styled.Join(styled.Text("vtcode ", theme.Primary|theme.Bold), styled.Text(string(agent), style))
	for _, fact := range []string{u.status.Model.Model, filepath.Base(u.status.Workspace)} {
		if longer := styled.Join(facts, styled.Text(" · "+fact, theme.Muted)); longer.Width()+3 <= room {
			facts = longer
		}
	}
	return styled.Join(styled.Rule(facts, room), badges)
}

// welcome is the top of every transcript.
func welcome() pager.Blocks {
	return slices.Concat(
		pager.Blocks{pager.Row(nil)},
		keyRow("/", "commands", theme.Muted),
		keyRow("@", "attach a file", theme.Muted),
		keyRow("!", "run a shell command", theme.Muted),
		keyRow("Shift+Tab", "plan before changing", theme.Muted),
	)
}

// activityRow is the row under the transcript.
func (u *ui) activityRow(scrolled bool, width int) styled.Line {
	var left styled.Line
	var hints []string // of which the first give way to a narrow screen
	if n := len(u.state.RunningJobs()); u.state.working() {
		elapsed := max(time.Since(u.state.started), 0)
		clock := styled.Text(" · "+elapsed.Truncate(time.Second).String(), theme.Muted)
		label := u.state.label()
		if slices.ContainsFunc(u.state.RunningJobs(), func(job event.Job) bool { return job.Foreground }) {
			label = "Waiting for subagents" // the transcript has their tasks
		}
		left = styled.Join(
			styled.Text(spin(elapsed)+" ", theme.Primary),
			styled.Summary(label, theme.Plain).Truncate(width-clock.Width()-3), clock,
		)
		if n > 0 {
			hints = append(hints, "Alt+S shows "+styled.Count(n, "job"))
		}
		if u.state.commanding() {
			hints = append(hints, "Ctrl+B backgrounds")
		}
		hints = append(hints, "Esc cancels")
	} else if n > 0 {
		// This does not spin, so that a server left running wakes nothing.
		hints = []string{"Alt+S shows " + styled.Count(n, "job")}
		left = styled.Join(styled.Text("• ", theme.Primary), styled.Summary("Running "+u.state.RunningJobs()[n-1].Title, theme.Muted))
		left = left.Truncate(width - len(hints[0]) - 3)
	}
	if scrolled {
		return keeping(left, styled.Text("↓ more below", theme.Primary), width-1)
	}
	for len(hints) > 1 && left.Width()+len(dotted(hints...))+3 > width {
		hints = hints[1:]
	}
	return styled.Spread(left, styled.Text(dotted(hints...), theme.Muted), width-1)
}

func queueRows(queue []event.MessageQueued, width, limit int) (rows []styled.Line) {
	for i, q := range queue[:min(len(queue), limit)] {
		label := "  queued: "
		if q.Steer {
			label = "  steering: "
		}
		row := styled.Join(styled.Text(label, theme.Muted), styled.Summary(q.Message.Text, theme.Italic))
		switch {
		case i == len(queue)-1:
			row = styled.Spread(row, styled.Text("Alt+Up edits", theme.Muted), width-1)
		case i == limit-1:
			row = keeping(row, styled.Text(fmt.Sprintf("+%d more", len(queue)-limit), theme.Muted), width-1)
		}
		rows = append(rows, row.Truncate(width))
	}
	return rows
}

// hintRow is what takes the place of the last row for a moment, or nil.
func (u *ui) hintRow() styled.Line {
	hint, style := u.hint, theme.Primary
	switch {
	case !u.exitBy.IsZero():
		hint, style = "Press Ctrl+C again to exit", theme.Warning
	case hint != "":
	case u.request != nil && u.dialog() != u.request:
		hint, style = "vtcode needs an answer: Esc shows the question", theme.Warning
	case (u.composing() || u.decidingPlan()) && u.draft.HasPrefix("!"):
		hint, style = "Runs as you, outside the sandbox", theme.Warning
	default:
		return nil
	}
	return styled.Join(styled.Spaces(2), styled.Summary(hint, style))
}
