package exec

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/crash"
	"github.com/vtcode-go/vtcode/core/internal/text/plain"
)

// excerptLines is how much of a failed call's output progress shows.
const excerptLines = 8

// printer turns records into text for a person or a script.
type printer struct {
	Output
	// held is the last text reply, until it is known whether it is the answer.
	held     string
	streamed strings.Builder // what Stream has printed of the current reply
	last     event.TurnEnded
	handoff  string
	err      error // from Stdout
}

func (p *printer) print(r event.Record) {
	switch r := r.(type) {
	case event.Delta:
		if p.Stream && !r.Reasoning {
			p.streamed.WriteString(r.Text)
			p.answer(r.Text)
		}
	case event.TokenBudget:
		p.release()
	case event.AttemptFailed:
		p.release()
		p.problem("warning: %s; retry %s in %v", r.Cause, r.Count(), r.Wait.Round(100*time.Millisecond))
	case event.Reply:
		p.held = r.Shown()
		if len(r.Calls()) > 0 {
			p.release()
		}
	case event.CallAdmitted:
		if r.Effect.Command != "" && r.Effect.Session == "" {
			p.progress("$ %s", r.Effect.Command)
		}
	case event.CallFinished:
		p.call(r)
	case event.Note:
		if r.Warning {
			p.problem("warning: %s", r.Text)
		} else {
			p.progress("%s", r.Text)
		}
	case event.ToolsStopped:
		p.problem("warning: the turn is wrapping up because %s", r.Cause)
	case event.PlanProposed:
		p.held = ""
		p.progress("The plan is saved in %s", r.Path)
	case event.Compacted:
		p.progress("Compacted the conversation from about %d tokens to %d", r.Before.Total, r.After.Total)
	case event.HandoffWritten:
		p.handoff = r.Path
	case event.TurnEnded:
		p.last = r
		if !r.Continues && strings.TrimSpace(p.held) == strings.TrimSpace(r.Final) {
			p.held = ""
		}
	case event.SessionEnded:
		p.conclude()
		p.receipt(r.Receipt)
	}
}

// release shows a reply that turned out not to be the answer.
func (p *printer) release() {
	if p.streamed.Len() > 0 {
		p.answer("\n")
	} else if text := strings.TrimSpace(p.held); text != "" {
		p.progress("%s", text)
	}
	p.held = ""
	p.streamed.Reset()
}

func (p *printer) call(c event.CallFinished) {
	result, proc := c.Result, c.Result.Process
	switch {
	case len(result.Changes) > 0:
		for _, change := range result.Changes {
			p.progress("%s %s (+%d -%d)", change.Kind.Verb(), change.Path, change.Added, change.Removed)
		}
	case proc == nil:
		p.progress("%s", c.Title)
	case proc.NoMatch:
		p.progress("  no match")
	case proc.ExitCode == nil && !result.Failed():
		p.progress("  still running as session %s", proc.Session)
	case proc.ExitCode != nil && (result.Failed() || proc.Session != ""):
		p.progress("  exit code %d", *proc.ExitCode)
	}
	if result.Failed() && (proc == nil || !proc.NoMatch) {
		lines := strings.Split(strings.TrimSpace(result.Output), "\n")
		for _, line := range lines[max(len(lines)-excerptLines, 0):] {
			if line != "" {
				p.progress("  %.300s", line)
			}
		}
		if result.Advise {
			p.progress("  %s", result.Diagnosis)
		}
	}
}

// conclude prints the last turn's answer, and why it did not complete.
func (p *printer) conclude() {
	if p.streamed.Len() == 0 {
		p.release()
	}
	streamed := p.streamed.String()
	rest, _ := strings.CutPrefix(p.last.Final, streamed)
	if strings.TrimSpace(streamed) == strings.TrimSpace(p.last.Final) {
		rest = ""
	}
	if p.last.Final != "" || streamed != "" {
		p.answer(strings.TrimRight(rest, "\n") + "\n")
	}
	switch p.last.Outcome {
	case event.Blocked:
		p.problem("vtcode: blocked: %s", p.last.Reason)
		if p.handoff != "" {
			p.progress("How to carry on is in %s", p.handoff)
		}
	case event.Failed, event.Cancelled:
		p.problem("vtcode: %s", p.last.Reason)
	}
}

// reported says whether conclude has printed err, as it has a failure of the log
// that ended the turn. A panic's stack is still to be saved.
func (p *printer) reported(err error) bool {
	return err != nil && err.Error() == p.last.Reason && !errors.As(err, new(*crash.Error))
}

// receipt prints what the run really did. One that makes it fail is an error.
func (p *printer) receipt(r event.Receipt) {
	if r.Unchecked() {
		p.problem("%s", r)
	} else if r.Verification != "" {
		p.progress("%s", r)
	}
}

func (p *printer) answer(text string) {
	if !p.JSON && p.err == nil {
		_, p.err = io.WriteString(p.Stdout, plain.Text(text))
	}
}

func (p *printer) progress(format string, args ...any) {
	if !p.Quiet && !p.JSON {
		p.problem(format, args...)
	}
}

func (p *printer) problem(format string, args ...any) {
	fmt.Fprintln(p.Stderr, plain.Text(fmt.Sprintf(format, args...)))
}
