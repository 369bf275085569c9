package thread

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
)

// A Thread is a session, as its events name it.
type Thread struct {
	ID string
	// LogPath is empty if the session is not saved.
	LogPath string
	// Segment is the Seq of the record that began the current segment.
	Segment int64
}

// Project turns the thread's further entries into its public events.
func (t Thread) Project(entries iter.Seq[event.Entry]) iter.Seq[Event] {
	return func(yield func(Event) bool) {
		p := projection{Thread: t, calls: map[string]*call{}}
		if !yield(Started{Kind{"thread.started"}, t.ID}) {
			return
		}
		for e := range entries {
			p.out, p.seq = p.out[:0], e.Seq
			p.add(e.Record)
			for _, ev := range p.out {
				if !yield(ev) {
					return
				}
			}
		}
	}
}

// Write prints each event as one line of JSON, until the first error.
func Write(w io.Writer, events iter.Seq[Event]) error {
	var line bytes.Buffer
	enc := json.NewEncoder(&line)
	enc.SetEscapeHTML(false)
	for ev := range events {
		line.Reset()
		if err := enc.Encode(ev); err != nil {
			return err
		}
		if _, err := w.Write(escapeC1(line.Bytes())); err != nil {
			return err
		}
	}
	return nil
}

// escapeC1 escapes the control characters U+0080 to U+009F, which JSON allows as
// they are and a terminal would obey.
func escapeC1(line []byte) []byte {
	const firstByte = 0xc2 // of each in UTF-8
	if bytes.IndexByte(line, firstByte) < 0 {
		return line
	}
	for c := rune(0x80); c <= 0x9f; c++ {
		line = bytes.ReplaceAll(line, []byte(string(c)), fmt.Appendf(nil, `\u%04x`, c))
	}
	return line
}

type projection struct {
	Thread
	calls    map[string]*call // those with no result yet
	usage    event.Usage      // of this turn
	lastTool string
	askedFor string // the tool of the last approval, as they come one at a time
	refusals event.Refusals
	turnID   string
	todos    *TodoList // started in this turn

	seq int64   // of the entry being projected
	out []Event // what it has given so far
}

func (p *projection) add(r event.Record) {
	usage, _ := event.Spending(r)
	p.usage = p.usage.Add(usage)
	switch r := r.(type) {
	case event.TurnStarted:
		p.usage, p.lastTool, p.turnID = event.Usage{}, "", fmt.Sprint("turn_", p.seq)
		p.emit(Kind{"turn.started"})
		if r.Auto {
			p.harness("continuation_started", "vtcode started another turn")
		}
	case event.Reply:
		p.reply(r)
	case event.ApprovalRequested:
		p.emit(Permission{Kind: Kind{"permission.requested"}, ToolName: r.Tool, CallID: r.CallID, Reason: r.Reason})
		p.askedFor = r.Tool
	case event.ApprovalResolved:
		decision := string(r.Decision)
		if r.Decision.Allows() {
			decision = "allow"
		}
		p.emit(Permission{Kind: Kind{"permission.resolved"}, ToolName: p.askedFor, CallID: r.CallID, Decision: decision})
	case event.CallAdmitted:
		p.admitted(r)
	case event.CallFinished:
		p.finished(r)
	case event.AttemptFailed:
		p.complete(Warning{p.head("error"), Problem{fmt.Sprintf("%s; retry %s", r.Cause, r.Count())}})
	case event.Note:
		if r.Warning {
			p.complete(Warning{p.head("error"), Problem{r.Text}})
		}
	case event.SegmentStarted:
		p.Segment = p.seq
	case event.Compacted:
		p.emit(CompactBoundary{Kind{"thread.compact_boundary"}, r.Trigger, r.Mode, r.Before.Messages, r.After.Messages,
			p.LogPath, fmt.Sprint("segment_", p.Segment), fmt.Sprint("segment_", p.seq)})
		p.Segment = p.seq
	case event.ToolsStopped:
		p.complete(Warning{p.head("error"), Problem{"The turn is wrapping up because " + r.Cause}})
	case event.Refusals:
		p.refusals = r
	case event.Receipt:
		switch r.Verification {
		case event.VerificationPassed:
			p.harness("verification_passed", r.String())
		case event.VerificationFailed, event.FailedBefore, event.TestsChanged:
			p.harness("verification_failed", r.String())
		}
	case event.JobEnded:
		if !r.Foreground {
			p.complete(Harness{Head: p.head("harness"), Event: "background_subprocess_completed", Message: r.String(), ExitCode: r.ExitCode})
		}
	case event.HandoffWritten:
		p.harness("blocked_handoff_written", r.Path)
	case event.TurnEnded:
		p.turnEnded(r)
	case event.SessionEnded:
		p.emit(Completed{
			Kind: Kind{"thread.completed"}, ThreadID: p.ID, SessionID: p.ID, Subtype: r.Subtype, OutcomeCode: r.ExitCode,
			Result: r.Result, Usage: r.Usage, TotalCost: r.Cost, NumTurns: r.Turns,
			Verification: cmp.Or(r.Receipt.Verification, event.NotNeeded), Verifier: r.Receipt.Verifier,
			Source: r.Receipt.Source, Reason: r.Receipt.Reason,
			ChangedFiles: append([]string{}, r.Receipt.ChangedFiles...), ChangedTests: r.Receipt.ChangedTests,
			LostFiles: r.Receipt.LostFiles,
		})
	default:
		p.planning(r)
	}
}

func (p *projection) reply(r event.Reply) {
	p.text("reasoning", r.Reasoning())
	p.text("agent_message", r.Shown())
	for _, c := range r.Calls() {
		p.calls[c.ID] = &call{Call: c}
	}
}

func (p *projection) turnEnded(r event.TurnEnded) {
	if p.todos != nil {
		p.complete(*p.todos)
		p.todos = nil
	}
	if r.Fallback {
		p.text("agent_message", r.Final)
	}
	switch r.Outcome {
	case event.Completed:
		p.emit(TurnEnded{Kind: Kind{"turn.completed"}, Usage: p.usage})
		return
	case event.Blocked:
		p.emit(TurnBlocked{Kind{"turn.blocked"}, r.Reason, p.lastTool, p.refusals})
	case event.Failed:
		p.emit(Error{Kind{"error"}, Problem{r.Reason}})
	}
	// Codex's clients take turn.failed as the end of the run.
	if !r.Continues {
		p.emit(TurnEnded{Kind{"turn.failed"}, &Problem{r.Reason}, p.usage})
	}
}

func (p *projection) text(kind, text string) {
	if strings.TrimSpace(text) != "" {
		p.complete(Text{Head: p.head(kind), Text: text})
	}
}

func (p *projection) harness(name, message string) {
	p.complete(Harness{Head: p.head("harness"), Event: name, Message: message})
}

// head names an item by its place in the log, so a replay gives the same IDs.
func (p *projection) head(kind string) Head {
	return Head{fmt.Sprintf("item_%d_%d", p.seq, len(p.out)), kind}
}

func (p *projection) complete(item Item) { p.emit(ItemEvent{Kind{"item.completed"}, item}) }

func (p *projection) emit(ev Event) { p.out = append(p.out, ev) }
