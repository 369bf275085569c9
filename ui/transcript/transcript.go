// Package transcript folds a session's records into the rows that the user reads.
package transcript

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/ui/diff"
	"github.com/vtcode-go/vtcode/ui/markdown"
	"github.com/vtcode-go/vtcode/ui/pager"
	"github.com/vtcode-go/vtcode/ui/styled"
	"github.com/vtcode-go/vtcode/ui/theme"
)

// A Transcript is a [pager.Source].
type Transcript struct {
	// Diffs may be changed in place at any time.
	Diffs *diff.Format

	mode   mode
	theme  *theme.Theme
	gap    *pager.Block
	recall *recall

	settled
	marks event.Marks[settled]
	added look      // by the record in hand
	now   time.Time // when that was made

	thought   reasoning
	reply     markdown.Stream
	running   []runningCall
	subagents []*subagent
	unseen    unseen
	began     time.Time              // when the turn did, or the first of those that follow from each other
	answer    event.ApprovalResolved // the latest
	inTurn    bool
	questions []event.Question // the latest
	receipt   *event.Receipt   // of this turn
}

// settled is the part of a transcript that a rewind takes back.
type settled struct {
	passages []passage
	run
	previews []outputPreview
	tracker  event.TrackerUpdated
}

// New returns an empty transcript of a log.
func New(colours *theme.Theme, log Log) *Transcript {
	t := &Transcript{Diffs: &diff.Format{}, theme: colours, gap: pager.Row(nil)}
	t.dropStream()
	blank := *t
	t.recall = &recall{log: log, draw: func(record event.Record, after run) look {
		alone := blank
		alone.run = after
		alone.draw(record)
		return alone.added
	}}
	return t
}

func (t *Transcript) past(m mode) past { return past{t.passages, m, t.recall} }

// Expanded reports whether each call's output is shown.
func (t *Transcript) Expanded() bool { return t.mode == expanded }

// Toggle shows or hides the output of calls. It returns a function that gives
// the new place of a block, or failing that of the record which added it.
func (t *Transcript) Toggle() (moved func(block int) int) {
	before := t.past(t.mode)
	t.mode = expanded - t.mode
	return func(block int) int {
		if block >= before.Len() {
			return block - before.Len() + t.past(t.mode).Len()
		}
		p := before.find(block)
		if p.sizes[compact] == p.sizes[expanded] {
			return block + int(p.starts[t.mode]-p.starts[before.mode])
		}
		return int(p.starts[t.mode])
	}
}

// shown returns the passages, and then the blocks that are still changing.
func (t *Transcript) shown() (past, [3]pager.Blocks) {
	var tails pager.Blocks
	for _, call := range t.running {
		if call.visible(t.mode) {
			tails = append(tails, call.blocks[t.mode])
		}
	}
	for i, s := range t.subagents {
		if i == 0 {
			tails = append(tails, t.gap)
		}
		tails = append(tails, s.rows())
	}
	return t.past(t.mode), [3]pager.Blocks{t.streaming(), t.reply.Blocks(), tails}
}

// Len implements [pager.Source].
func (t *Transcript) Len() int {
	past, changing := t.shown()
	return past.Len() + len(changing[0]) + len(changing[1]) + len(changing[2])
}

// At implements [pager.Source].
func (t *Transcript) At(i int) *pager.Block {
	past, changing := t.shown()
	if i < past.Len() {
		return past.At(i)
	}
	n := 0
	for i -= past.Len(); i >= len(changing[n]); n++ {
		i -= len(changing[n])
	}
	return changing[n][i]
}

// Observe takes in the log's next entry.
func (t *Transcript) Observe(e event.Entry) {
	t.marks.Observe(e.Record, &t.settled)
	t.now = e.Time
	for _, next := range t.arrange(e) {
		t.addPassage(next)
	}
}

func (t *Transcript) addPassage(e event.Entry) {
	if call, ok := e.Record.(event.CallFinished); ok {
		t.alone = t.changes(call.CallID)
	}
	p := passage{seq: e.Seq, after: t.run}
	if t.draw(e.Record); len(t.added[expanded]) == 0 {
		return
	}
	for m := range modes {
		p.starts[m], p.sizes[m] = int32(t.past(m).Len()), int32(len(t.added[m]))
	}
	if t.commands > 1 { // its row takes the place of the one before
		p.starts[compact]--
	}
	if p.look, t.added = new(t.added), (look{}); e.Seq > 0 && t.standsAlone(e.Record) {
		t.recall.keep(e.Seq, p.look)
		p.look = nil
	}
	t.passages = append(t.passages, p)
}

// standsAlone reports whether a record is one of those that make up the bulk of
// a session, and is drawn the same without the records before it.
func (t *Transcript) standsAlone(record event.Record) bool {
	switch r := record.(type) {
	case event.CallFinished:
		return !t.denied(r)
	case event.JobEnded:
		return r.IsCommand()
	case event.Reply, event.FilesChanged, event.TrackerUpdated:
		return true
	}
	return false
}

func (t *Transcript) draw(record event.Record) {
	t.observeTalk(record)
	t.observeCalls(record)
	t.observeSubagents(record)
	t.observeTurn(record)
}

func (t *Transcript) observeTalk(record event.Record) {
	switch r := record.(type) {
	case event.UserMessage:
		t.user(r)
	case event.Delta:
		if r.Reasoning {
			t.thought.write(r.Text)
		} else {
			t.reply.Write(r.Text)
		}
	case event.Reply:
		// A reader that lags misses deltas, so the stored text replaces them.
		t.dropStream()
		t.thought.write(r.Reasoning())
		t.reply.Write(r.Shown())
		t.keepStream()
	case event.TokenBudget, event.ReasoningDropped:
		t.dropStream()
	case event.AttemptFailed:
		t.dropStream()
		t.say("↻", theme.Warning, fmt.Sprintf("Retry %s in %v: %s", r.Count(), r.Wait.Round(100*time.Millisecond), r.Cause))
	case event.Note:
		t.note(r)
	}
}

func (t *Transcript) note(n event.Note) {
	switch {
	case n.Warning:
		t.say("!", theme.Warning, n.Text)
	case n.Question != "":
		var answer markdown.Stream
		answer.Write(n.Text)
		t.add(t.gap)
		t.add(heading{tone: theme.Primary, verb: "Side question:", subject: n.Question}.whole()...)
		t.add(finish(&answer)...)
	default:
		t.say(" ", theme.Muted, n.Text)
	}
}

func (t *Transcript) observeCalls(record event.Record) {
	switch r := record.(type) {
	case event.ApprovalResolved:
		t.answer = r
	case event.CallAdmitted:
		t.running = append(t.running, newRunningCall(r))
	case event.CallProgress:
		if i := slices.IndexFunc(t.running, hasID(r.CallID)); i >= 0 {
			t.running[i].show(r.Tail)
		}
	case event.CallFinished:
		if i := slices.IndexFunc(t.running, hasID(r.CallID)); i < 0 || t.running[i].needsRow(r.Result) {
			t.finished(r)
		}
		t.running = slices.DeleteFunc(t.running, hasID(r.CallID))
	case event.FilesChanged:
		t.changedOnDisk(r)
	case event.JobEnded:
		t.jobEnded(r.Job)
	}
}

func (t *Transcript) dropStream() {
	t.thought, t.reply = newReasoning(), markdown.Stream{}
}

func (t *Transcript) keepStream() {
	t.keepReasoning()
	t.add(finish(&t.reply)...)
	t.dropStream()
}

// finish ends a stream's last line, and returns its blocks.
func finish(stream *markdown.Stream) pager.Blocks {
	if blocks := stream.Blocks(); len(blocks) > 0 && !strings.HasSuffix(blocks[len(blocks)-1].Text, "\n") {
		stream.Write("\n")
	}
	return stream.Blocks()
}

// add appends blocks that are the same in both modes.
func (t *Transcript) add(blocks ...*pager.Block) {
	if len(blocks) > 0 {
		t.added, t.run = look{append(t.added[compact], blocks...), append(t.added[expanded], blocks...)}, run{}
	}
}

func (t *Transcript) user(m event.UserMessage) {
	t.add(t.gap)
	t.add(pager.Format{
		Style: theme.Prompt, Fill: true,
		Lead: styled.Text("› ", theme.Prompt|theme.Bold), Margin: styled.Text("  ", theme.Prompt),
	}.Blocks(m.Text)...)

	if m.Origin != "" {
		t.add(pager.Indented(theme.Warning, "└ from "+m.Origin)...)
	}
	var attached []string
	for _, a := range m.Attachments {
		attached = append(attached, a.Path)
	}
	if len(m.Images) > 0 {
		attached = append(attached, styled.Count(len(m.Images), "image"))
	}
	if len(attached) > 0 {
		t.add(pager.Indented(theme.Muted, "└ with "+strings.Join(attached, ", "))...)
	}
}

// say adds a message from vtcode itself, after a mark.
func (t *Transcript) say(mark string, style theme.Style, text string) {
	t.add(t.gap)
	t.add(pager.Format{Style: style, Lead: styled.Text(mark+" ", style), Margin: styled.Spaces(2)}.Blocks(text)...)
}
