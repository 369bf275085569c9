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
// the subject and the answer give way to a narrow screen.
type heading struct {
	tone          theme.Style
	verb, subject string
	facts         styled.Line
	// answer is a command's only line of output.
	answer styled.Line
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
	return styled.Join(styled.Join(start, h.answer).Truncate(width-h.facts.Width()), h.facts)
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
	effect  event.Effect
	// blocks show it in each mode.
	blocks [modes]*pager.Block
	// drawn says that a record of its own stands for the call, unless it fails, and
	// delegated that a subagent's row does in any case.
	drawn, delegated bool
}

func newRunningCall(r event.CallAdmitted) runningCall {
	call := runningCall{id: r.CallID, effect: r.Effect, heading: titled(cmp.Or(r.Effect.Title, r.Tool))}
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
	for m, rows := range [modes]int{compact: shortTailRows, expanded: tailRows} {
		c.blocks[m] = &pager.Block{Rows: func(width int) []styled.Line {
			return append([]styled.Line{nil, h.line(width)}, lastRows(tail, rows, width)...)
		}}
	}
}

// visible reports whether the call has rows while it runs. Other tools are over too
// soon for compact mode to show them.
func (c *runningCall) visible(m mode) bool {
	return !c.delegated && (m == expanded || c.effect.Command != "" || c.effect.Session != "")
}

// needsRow reports whether nothing else has shown what the call did.
func (c *runningCall) needsRow(result event.Result) bool {
	return !c.delegated && (!c.drawn || result.Failed())
}

// changes reports whether a call may have changed anything, as far as that is known.
func (t *Transcript) changes(callID string) bool {
	i := slices.IndexFunc(t.running, hasID(callID))
	return i >= 0 && t.running[i].effect.Class != event.Inspection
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
		t.addCompact(append(pager.Blocks{h.block()}, preview(output, previewLines)...))
	case result.Failed() && (result.Process == nil || !result.Process.NoMatch):
		t.failed(h, result)
	case result.Process != nil || len(result.Changes) == 0:
		t.succeeded(h, result)
	}
	t.edited(result.Changes, "")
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
	notes := observations(result)
	t.addOutput(h, result, t.output(result))
	t.added[expanded] = append(t.added[expanded], notes...)

	var merged run
	if h.tone == theme.Success && h.verb == "Ran" && len(result.Changes)+len(notes) == 0 && !t.alone {
		name := styled.Summary(h.subject, theme.Plain).String()
		merged = run{commands: t.commands + 1, names: t.names}
		if len(t.names) < longSubject {
			merged.names = strings.TrimPrefix(t.names+" · "+styled.Clip(name, longSubject), " · ")
		}
	}
	if size := spooled(result); size != "" {
		h = h.noting("+"+size, theme.Muted)
	} else if lines := countLines(result.Output); lines == 1 && result.Process != nil {
		h.answer = styled.Join(styled.Text(" · ", theme.Muted), styled.Summary(strings.Join(strings.Fields(result.Output), " "), theme.Muted))
	} else if lines > 1 && result.Process != nil {
		h = h.noting("+"+styled.Count(lines, "line"), theme.Muted)
	}
	if merged.commands > 1 {
		h = heading{tone: theme.Success, verb: "Ran", subject: styled.Count(int(merged.commands), "command") + ": " + merged.names}
	}
	t.addCompact(append(pager.Blocks{h.block()}, notes...))
	t.commands, t.names = merged.commands, merged.names
}

func (t *Transcript) failed(h heading, result event.Result) {
	cause := observations(result)
	output := t.output(result)
	t.addOutput(h, result, output)
	t.added[expanded] = append(t.added[expanded], cause...)

	if fault, ok := toolFault(result); ok {
		output = outputFormat().Blocks(fault)
	} else if countLines(result.Output) > excerptRows || len(result.Output) > excerptBytes {
		output = pager.Blocks{excerpt(result)}
	}
	t.addCompact(slices.Concat(pager.Blocks{h.block()}, output, cause))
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
