package app

import (
	"cmp"
	"slices"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/policy"
)

// state is what the screen shows of the session now, as opposed to its history,
// which is the transcript.
type state struct {
	// State is the session's own, as of the last frame. The rest is only for the screen.
	event.State

	// replayed is the Seq of the last entry from an earlier process.
	replayed int64
	seen     int64 // the Seq of the last stored entry
	activity

	segment event.SegmentStarted
	// openings has what the user typed to begin each of their turns. openingDue says
	// that the last is yet to come.
	openings   []string
	openingDue bool

	conversation
	marks event.Marks[conversation]
}

// activity is what only this process can have under way.
type activity struct {
	busy       bool // with a turn
	compacting bool
	started    time.Time
	phase      string    // what the model is doing
	retryAt    time.Time // when a failed request is sent again
	calls      []event.CallAdmitted
}

// conversation is what a rewind takes back.
type conversation struct {
	budget event.TokenBudget
	tokens int64 // in the context
	reply  string
}

// A request is a record that waits for the user's answer. The zero request is none.
type request struct {
	event.Record
	id string
}

// replaying reports whether more is to come from an earlier process.
func (s *state) replaying() bool { return 0 < s.seen && s.seen < s.replayed }

// observe takes in an entry, and reports whether it is from this process.
func (s *state) observe(e event.Entry) (live bool) {
	s.seen = max(s.seen, e.Seq)
	s.marks.Observe(e.Record, &s.conversation)
	s.observeHistory(e.Record)
	if live = e.Seq == 0 || e.Seq > s.replayed; live {
		if !s.working() {
			s.started = e.Time
		}
		s.observeWork(e.Record)
	}
	return live
}

func (s *state) observeHistory(record event.Record) {
	s.observeOpening(record)
	switch r := record.(type) {
	case event.TurnEnded:
		if r.Fallback {
			s.reply = r.Final
		}
	case event.SegmentStarted:
		s.segment = r
	case event.TokenBudget:
		s.budget, s.tokens = r, cmp.Or(int64(r.Total), s.tokens)
	case event.Reply:
		s.tokens, s.reply = cmp.Or(r.Usage.Input+r.Usage.Output, s.tokens), cmp.Or(r.Shown(), s.reply)
	case event.PlanProposed:
		s.reply = r.Text
	case event.Compacted:
		s.budget, s.tokens = r.After, int64(r.After.Estimate())
	case event.ContextReset:
		s.budget, s.tokens = event.TokenBudget{}, 0
	}
}

func (s *state) observeOpening(record event.Record) {
	if policy.StartsUserTurn(record) {
		s.openings = append(s.openings, "")
		s.openingDue = true
	}
	if _, opens := event.TurnTitle(record); opens && s.openingDue {
		message, _ := record.(event.UserMessage)
		s.openings[len(s.openings)-1] = message.Text
		s.openingDue = false
	}
}

// opening returns what the user said first in a turn, counted as for a rewind.
func (s *state) opening(turn int) string {
	if turn < 1 || turn > len(s.openings) {
		return ""
	}
	return s.openings[turn-1]
}

func (a *activity) observeWork(record event.Record) {
	switch r := record.(type) {
	case event.TurnStarted:
		a.busy, a.phase = true, "Thinking"
	case event.TurnEnded:
		a.busy, a.compacting, a.calls = false, false, nil
		a.retryAt = time.Time{}
	case event.TokenBudget:
		a.phase = "Thinking"
	case event.AttemptFailed:
		a.phase, a.retryAt = "Retrying", time.Now().Add(r.Wait)
	case event.Delta:
		if a.phase = "Writing"; r.Reasoning {
			a.phase = "Thinking"
		}
	case event.Reply:
		a.phase = "Working"
	case event.Compacting:
		a.compacting = true
	case event.Compacted, event.CompactionFailed:
		a.compacting, a.retryAt = false, time.Time{}
	case event.CallAdmitted:
		a.calls = append(a.calls, r)
	case event.CallFinished:
		a.calls = slices.DeleteFunc(a.calls, func(c event.CallAdmitted) bool { return c.CallID == r.CallID })
	}
}

// nextRequest returns the request to ask now. A plan waits for its turn to end, as
// the settings may yet decide it.
func nextRequest(s event.State) request {
	asks := func(q event.QuestionAsked) bool { return len(q.Questions) > 0 }
	switch i := slices.IndexFunc(s.Questions, asks); {
	case len(s.Approvals) > 0:
		return request{s.Approvals[0], s.Approvals[0].CallID}
	case i >= 0:
		return request{s.Questions[i], s.Questions[i].ID}
	case s.PlanOffered && !s.InTurn:
		return request{*s.Plan, s.Plan.Path}
	}
	return request{}
}

// working reports whether there is anything to cancel.
func (a *activity) working() bool { return a.busy || a.compacting || len(a.calls) > 0 }

// commanding reports whether a command is running in the foreground.
func (a *activity) commanding() bool {
	return slices.ContainsFunc(a.calls, func(c event.CallAdmitted) bool { return c.Effect.Command != "" })
}

// label says what the work is waiting for.
func (a *activity) label() string {
	switch wait := time.Until(a.retryAt).Round(time.Second); {
	case wait > 0:
		return "Retrying in " + wait.String()
	case a.compacting:
		return "Compacting the conversation"
	case len(a.calls) == 0:
		return a.phase
	}
	call := a.calls[len(a.calls)-1]
	if call.Effect.Command != "" {
		return "Running" // the transcript has the command
	}
	return cmp.Or(call.Effect.Title, call.Tool)
}
