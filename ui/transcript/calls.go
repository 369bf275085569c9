package transcript

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/ui/pager"
	"github.com/vtcode-go/vtcode/ui/styled"
	"github.com/vtcode-go/vtcode/ui/theme"
)

// longSubject is the size past which a whole command goes under its heading.
const longSubject = 200

// A heading is the first row of a call, as in "• Ran go test · exit 1". Only
// the subject gives way to a narrow screen.
type heading struct {
	tone          theme.Style
	verb, subject string
	facts         styled.Line
}

func (h heading) noting(fact string, style theme.Style) heading {
	h.facts = styled.Join(h.facts, styled.Text(" · ", theme.Muted), styled.Text(fact, style))
	return h
}

func (h heading) line(width int) styled.Line {
	start := styled.Join(styled.Text("• ", h.tone), styled.Summary(h.verb, theme.Bold))
	if h.subject != "" {
		start = styled.Join(start, styled.Spaces(1), styled.Summary(h.subject, theme.Plain))
	}
	return styled.Join(start.Truncate(width-h.facts.Width()), h.facts)
}

func (h heading) block() *pager.Block {
	return &pager.Block{
		Rows: func(width int) []styled.Line { return []styled.Line{h.line(width)} },
		Text: h.line(pager.MaxPiece).String() + "\n",
	}
}

// whole is the heading with none of its subject left out.
func (h heading) whole() pager.Blocks {
	if subject := strings.TrimSpace(h.subject); len(subject) > longSubject || strings.Contains(subject, "\n") {
		h.subject = ""
		return append(pager.Blocks{h.block()}, pager.Indented(theme.Plain, subject)...)
	}
	block := h.block()
	block.Rows = func(width int) []styled.Line {
		if line := h.line(pager.MaxPiece); line.Width() > width {
			return styled.Hang(line.Wrap(width-2), nil, styled.Spaces(2))
		}
		return []styled.Line{h.line(width)}
	}
	return pager.Blocks{block}
}

func titled(title string) heading {
	verb, subject, _ := strings.Cut(title, " ")
	return heading{tone: theme.Muted, verb: verb, subject: subject}
}

type runningCall struct {
	id      string
	heading heading
	block   *pager.Block
	// drawn says that a record of its own stands for the call, unless it fails.
	drawn bool
}

func newRunningCall(r event.CallAdmitted) runningCall {
	call := runningCall{id: r.CallID, heading: titled(cmp.Or(r.Effect.Title, r.Tool))}
	if r.Effect.Command != "" {
		call.heading = heading{tone: theme.Primary, verb: "Running", subject: r.Effect.Command}
	}
	call.show("")
	return call
}

// standIn says that the record in hand shows what the newest call did.
func (t *Transcript) standIn() {
	if n := len(t.running); n > 0 && t.running[n-1].heading.verb != "Running" {
		t.running[n-1].drawn = true
	}
}

func hasID(id string) func(runningCall) bool {
	return func(call runningCall) bool { return call.id == id }
}

func (c *runningCall) show(tail string) {
	h := c.heading
	c.block = &pager.Block{Rows: func(width int) []styled.Line {
		return append([]styled.Line{nil, h.line(width)}, lastRows(tail, tailRows, width)...)
	}}
}

// finished adds the rows of a call that has its result.
func (t *Transcript) finished(call event.CallFinished) {
	result, h := call.Result, describe(call)
	if event.IsCheckCall(call.CallID) {
		h.verb = "Checked with"
	}
	switch {
	case t.denied(call):
		t.addCall(append(pager.Blocks{h.block()}, pager.Indented(theme.Muted, t.answer.Message)...))
	case result.Status == event.StatusCancelled && result.Process == nil:
		t.addCall(pager.Blocks{h.block()})
	case isDirect(call.CallID):
		output := t.output(result)
		t.addOutput(h, result, output)
		t.addCompact(append(pager.Blocks{h.block()}, preview(output)...))
	case result.Failed() && (result.Process == nil || !result.Process.NoMatch):
		t.failed(h, result)
	case result.Process != nil || len(result.Changes) == 0:
		t.succeeded(h, result)
	}
	if len(result.Changes) > 0 {
		t.edited(result.Changes)
	}
}

// denied reports whether the user refused a call.
func (t *Transcript) denied(call event.CallFinished) bool {
	return call.Result.Status == event.StatusRejected && t.answer.CallID == call.CallID && t.answer.Decision == event.Deny
}

// isDirect reports whether the user made a call, and so wants to see its output.
func isDirect(id string) bool { return strings.HasPrefix(id, event.DirectCall) }

func describe(call event.CallFinished) heading {
	h, process := titled(call.Title), call.Result.Process
	if process != nil {
		h = heading{tone: theme.Success, verb: "Ran", subject: process.Command}
	}
	ending := func(tone theme.Style, fact string) heading {
		h.tone = tone
		return h.noting(fact, tone)
	}
	switch status := call.Result.Status; {
	case status == event.StatusRejected:
		return ending(theme.Warning, "denied")
	case status == event.StatusCancelled:
		return ending(theme.Muted, "cancelled")
	case process != nil && process.NoMatch:
		h.verb = "Searched"
		return ending(theme.Muted, "no matches")
	case process != nil && process.ExitCode != nil && *process.ExitCode != 0:
		return ending(theme.Failure, fmt.Sprintf("exit %d", *process.ExitCode))
	case call.Result.Failed():
		return ending(theme.Failure, "failed")
	case process != nil && process.ExitCode == nil:
		h.verb = "Started"
		return ending(theme.Primary, "left running")
	}
	return h
}

func (t *Transcript) succeeded(h heading, result event.Result) {
	t.addOutput(h, result, t.output(result))

	var merged int32
	if h.tone == theme.Success && h.verb == "Ran" && len(result.Changes) == 0 {
		merged = t.commands + 1
	}
	if size := spooled(result); size != "" {
		h = h.noting("+"+size, theme.Muted)
	} else if lines := countLines(result.Output); lines > 0 && result.Process != nil {
		h = h.noting("+"+styled.Count(lines, "line"), theme.Muted)
	}
	if merged > 1 {
		h = heading{tone: theme.Success, verb: "Ran", subject: styled.Count(int(merged), "command")}
	}
	t.addCompact(pager.Blocks{h.block()})
	t.commands = merged
}

func (t *Transcript) failed(h heading, result event.Result) {
	var diagnosis pager.Blocks
	// For other tools, the diagnosis only repeats the error to the model.
	if result.Process != nil || result.Output == "" {
		diagnosis = pager.Indented(theme.Muted|theme.Italic, result.Diagnosis)
	}
	output := t.output(result)
	t.addOutput(h, result, output)
	t.added[expanded] = append(t.added[expanded], diagnosis...)

	if countLines(result.Output) > excerptRows || len(result.Output) > excerptBytes {
		output = pager.Blocks{excerpt(result)}
	}
	t.addCompact(slices.Concat(pager.Blocks{h.block()}, output, diagnosis))
}

// addOutput adds a call to the expanded mode, and notes where a file has more of it.
func (t *Transcript) addOutput(h heading, result event.Result, output pager.Blocks) {
	t.addExpanded(append(h.whole(), output...))
	if p := result.Process; p != nil && (p.SpoolPath != "" || p.Session != "") {
		end := t.past(expanded).Len() + len(t.added[expanded])
		t.previews = append(t.previews, outputPreview{end - len(output), end, p.SpoolPath, p.Session})
	}
}

// addCall adds a call that is the same in both modes.
func (t *Transcript) addCall(blocks pager.Blocks) {
	t.addCompact(blocks)
	t.addExpanded(blocks)
}

func (t *Transcript) addExpanded(blocks pager.Blocks) {
	t.added[expanded] = append(append(t.added[expanded], t.gap), blocks...)
}

// addCompact sets a call apart, except within a list of one-row calls.
func (t *Transcript) addCompact(blocks pager.Blocks) {
	if !t.listing || len(blocks) > 1 {
		t.added[compact] = append(t.added[compact], t.gap)
	}
	t.added[compact] = append(t.added[compact], blocks...)
	t.run = run{listing: len(blocks) == 1}
}
