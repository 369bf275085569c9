package transcript

import (
	"slices"
	"strings"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/ui/pager"
	"github.com/vtcode-go/vtcode/ui/styled"
	"github.com/vtcode-go/vtcode/ui/theme"
)

// A subagent is one that is running.
type subagent struct {
	event.Job
	started time.Time
	tokens  int64
	// callID is the call that started it, and doing the last thing that this reported.
	callID, doing string

	// block is nil once it is out of date, and shows the time elapsed.
	block   *pager.Block
	elapsed time.Duration
}

func (t *Transcript) observeSubagents(record event.Record) {
	switch r := record.(type) {
	case event.JobStarted:
		if !r.IsCommand() {
			t.subagentStarted(r.Job)
		}
	case event.Spent:
		if s := t.subagent(strings.TrimPrefix(r.Purpose, "subagent ")); s != nil {
			s.tokens += r.Usage.Input + r.Usage.Output
			s.block = nil
		}
	case event.CallProgress:
		for _, s := range t.subagents {
			if s.callID == r.CallID {
				s.doing, s.block = r.Tail, nil
			}
		}
	case event.JobEnded:
		t.subagents = slices.DeleteFunc(t.subagents, func(s *subagent) bool { return s.ID == r.ID })
	case event.SessionEnded:
		t.subagents = nil
	}
}

func (t *Transcript) subagentStarted(job event.Job) {
	s := &subagent{Job: job, started: t.now}
	// The title of the call that starts a subagent has its task, cut at another place.
	task := styled.Clip(job.Title, 40)
	if i := slices.IndexFunc(t.running, func(c runningCall) bool { return !c.delegated && strings.Contains(c.effect.Title, task) }); i >= 0 {
		t.running[i].delegated, s.callID = true, t.running[i].id
	}
	t.subagents = append(t.subagents, s)
}

// subagent returns the running one with an ID, or nil.
func (t *Transcript) subagent(id string) *subagent {
	if i := slices.IndexFunc(t.subagents, func(s *subagent) bool { return s.ID == id }); i >= 0 {
		return t.subagents[i]
	}
	return nil
}

// Ticking reports whether a row shows a clock, and so changes each second.
func (t *Transcript) Ticking() bool { return len(t.subagents) > 0 }

// withCost adds the time and tokens that the subagent has used to a heading.
func (s *subagent) withCost(h heading, elapsed time.Duration) heading {
	if elapsed > 0 {
		h = h.noting(styled.Duration(elapsed), theme.Muted)
	}
	if s.tokens > 0 {
		h = h.noting(styled.Quantity(s.tokens)+" tokens", theme.Muted)
	}
	return h
}

// rows returns the subagent as it is now.
func (s *subagent) rows() *pager.Block {
	if elapsed := time.Since(s.started).Truncate(time.Second); s.block == nil || elapsed != s.elapsed {
		h, doing := s.withCost(heading{tone: theme.Primary, verb: "Subagent", subject: s.Title}, elapsed), s.doing
		s.elapsed = elapsed
		s.block = &pager.Block{Rows: func(width int) []styled.Line {
			return append([]styled.Line{h.line(width)}, lastRows(doing, 1, width)...)
		}}
	}
	return s.block
}
