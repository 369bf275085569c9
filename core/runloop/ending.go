package runloop

import (
	"cmp"
	"iter"
	"slices"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
)

// Unfinished returns the records that close the calls, question, compaction and turn
// which a panic or a killed process left open. The turn ends as cause says.
func Unfinished(entries iter.Seq[event.Entry], cause error) []event.Record {
	var calls []event.CallFinished
	var unanswered event.Record
	open, compacting := false, false
	index := func(id string) int {
		return slices.IndexFunc(calls, func(c event.CallFinished) bool { return c.CallID == id })
	}
	expect := func(id, tool, title, outcome, code string) {
		result := event.Result{Status: event.StatusCancelled, Code: code, Output: prompts.Text(outcome)}
		call := event.CallFinished{CallID: id, Tool: tool, Title: cmp.Or(title, tool), Result: result}
		if i := index(id); i >= 0 {
			calls[i] = call
		} else {
			calls = append(calls, call)
		}
	}
	for e := range entries {
		switch r := e.Record.(type) {
		case event.TurnStarted:
			open, calls = true, nil
		case event.TurnEnded:
			open, calls, unanswered = false, nil, nil
		case event.Reply:
			for _, call := range r.Calls() {
				expect(call.ID, call.Name, "", "call_skipped", "")
			}
		case event.ApprovalRequested:
			unanswered = event.ApprovalResolved{CallID: r.CallID, Decision: event.Unanswered}
			if i := index(r.CallID); i >= 0 {
				calls[i].Title = cmp.Or(r.Effect.Title, r.Tool)
			}
		case event.Compacting:
			compacting = true
		case event.Compacted, event.CompactionFailed:
			compacting = false
		case event.QuestionAsked:
			unanswered = event.QuestionAnswered{ID: r.ID, Rule: r.Rule}
		case event.ApprovalResolved, event.QuestionAnswered:
			unanswered = nil
		case event.CallAdmitted:
			expect(r.CallID, r.Tool, r.Effect.Title, "call_lost", event.CodeLost)
		case event.CallFinished:
			if i := index(r.CallID); i >= 0 {
				calls = slices.Delete(calls, i, i+1)
			}
		}
	}
	var records []event.Record
	if unanswered != nil {
		records = append(records, unanswered)
	}
	if compacting {
		records = append(records, notCompacted(interrupted(cause).Reason)...)
	}
	for _, call := range calls {
		records = append(records, call)
	}
	if !open {
		return records
	}
	return append(records, interrupted(cause))
}

// Conclude sums up the entries that one process appended to a session. In an
// unattended run, an answer that a limit forced and changes that no check
// passed are not a success, since nobody is there to notice.
func Conclude(entries iter.Seq[event.Entry], unattended bool) event.SessionEnded {
	var end event.SessionEnded
	last, cutShort := event.TurnEnded{Outcome: event.Completed}, false
	for e := range entries {
		usage, cost := event.Spending(e.Record)
		end.Usage, end.Cost = end.Usage.Add(usage), end.Cost+cost
		switch r := e.Record.(type) {
		case event.TurnStarted, event.PlanProposed:
			cutShort = false
		case event.ToolsStopped:
			cutShort = true
		case event.Receipt:
			end.Receipt = combine(end.Receipt, r)
		case event.TurnEnded:
			end.Turns++
			last = r
		}
	}
	switch {
	case last.Limit == event.LimitCost:
		end.Subtype, end.ExitCode = event.SubtypeMaxBudget, event.ExitBlocked
	case unattended && (last.Limit == event.LimitTurns || cutShort && last.Outcome == event.Completed):
		end.Subtype, end.ExitCode = event.SubtypeMaxTurns, event.ExitBlocked
	case last.Outcome == event.Cancelled:
		end.Subtype, end.ExitCode = event.SubtypeCancelled, event.ExitInterrupted
	case last.Outcome == event.Failed:
		end.Subtype, end.ExitCode = event.SubtypeError, event.ExitError
	case last.Outcome == event.Blocked || unattended && end.Receipt.Unchecked():
		end.Subtype, end.ExitCode = event.SubtypeError, event.ExitBlocked
	default:
		end.Subtype, end.Result = event.SubtypeSuccess, last.Final
	}
	return end
}

// combine returns the receipt of two runs of turns, one after the other.
func combine(earlier, later event.Receipt) event.Receipt {
	union := func(a, b []string) []string { return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b)))) }
	changed, lost := union(earlier.ChangedFiles, later.ChangedFiles), union(earlier.LostFiles, later.LostFiles)
	if later.Verification == event.NotNeeded && earlier.Verification != "" && !earlier.Unchecked() {
		later = earlier
	}
	later.ChangedFiles, later.LostFiles = changed, lost
	return later
}
