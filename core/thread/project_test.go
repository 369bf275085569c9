package thread

import (
	"encoding/json"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
)

func write(w io.Writer, records ...event.Record) error {
	return Write(w, Thread{ID: "t", LogPath: "/log"}.Project(func(yield func(event.Entry) bool) {
		for i, r := range records {
			if !yield(event.Entry{Seq: int64(i + 1), Record: r}) {
				return
			}
		}
	}))
}

func calling(id, name, args string) event.Reply {
	return event.Reply{Parts: []event.Part{{Kind: event.PartCall, Call: event.Call{ID: id, Name: name, Args: args}}}}
}

func listed(status event.StepStatus) event.TrackerUpdated {
	return event.TrackerUpdated{Steps: []event.Step{{Text: "a", Status: status}}}
}

// stories are logs, each with a piece of every event that follows thread.started.
var stories = map[string]struct {
	log  []event.Record
	want []string
}{
	"a plan is proposed and approved": {
		[]event.Record{
			event.TurnStarted{}, event.PlanProposed{Text: "P", Path: "p.md"},
			event.PlanResolved{Path: "p.md", Decision: event.PlanFreshContext}, event.ContextReset{PreviousPercent: 40},
		},
		[]string{
			`"turn.started"`, `"plan.delta","turn_id":"turn_1","item_id":"item_2_0","delta":"P"`, `{"id":"item_2_0","type":"plan","text":"P"}`,
			`"plan.approval.requested","turn_id":"turn_1","plan_file":"p.md"}`, `"decision":"fresh_context","automatic":false}`,
			`"context.reset","trigger":"plan_approval","plan_preserved":true,"previous_context_usage_percent":40`,
		},
	},
	"the task list is one item that ends with its turn": {
		[]event.Record{listed(event.StepPending), listed(event.StepCompleted), event.TurnEnded{Outcome: event.Completed}},
		[]string{
			`"item.started","item":{"id":"item_1_0","type":"todo_list","items":[{"text":"a","completed":false}]`,
			`"item.updated","item":{"id":"item_1_0"`, `"item.completed","item":{"id":"item_1_0"`, `"turn.completed"`,
		},
	},
	"a turn that another follows has not failed": {
		[]event.Record{
			event.Refusals{Streak: 2}, event.TurnEnded{Outcome: event.Blocked, Reason: "stuck", Continues: true}, event.TurnStarted{Auto: true},
			event.AttemptFailed{Cause: "busy", Attempt: 1, Retries: 5}, event.TurnEnded{Outcome: event.Failed, Reason: "down"},
		},
		[]string{
			`"turn.blocked","message":"stuck","blocked_streak":2`, `"turn.started"`, `"continuation_started"`,
			`"type":"error","message":"busy; retry 1 of 5"`, `{"type":"error","message":"down"}`, `"turn.failed","error":{"message":"down"}`,
		},
	},
	"a compaction names both segments": {
		[]event.Record{event.SegmentStarted{}, event.Compacted{Trigger: event.TriggerAuto, Before: event.TokenBudget{Messages: 9}, After: event.TokenBudget{Messages: 3}}},
		[]string{`"original_message_count":9,"compacted_message_count":3,"history_artifact_path":"/log","previous_segment_id":"segment_1","new_segment_id":"segment_2"`},
	},
	"an approved MCP call fails": {
		[]event.Record{
			calling("c", "db_query", `{"q": 1}`), event.ApprovalRequested{CallID: "c", Tool: "db_query"}, event.ApprovalResolved{CallID: "c", Decision: event.AllowSession},
			event.CallAdmitted{CallID: "c", Effect: event.Effect{Server: "db", Remote: "query"}},
			event.CallFinished{CallID: "c", Result: event.Result{Status: event.StatusError, Output: "no"}},
		},
		[]string{
			`"permission.requested"`, `"tool_name":"db_query","tool_call_id":"c","decision":"allow"`, `"status":"in_progress"`,
			`"server":"db","tool":"query","arguments":{"q":1},"error":{"message":"no"},"status":"failed"`, `"tool_latency_recorded"`,
		},
	},
	"a blocked turn has its last tool, its own usage and a handoff": {
		[]event.Record{
			event.Reply{Usage: event.Usage{Input: 5}}, event.TurnStarted{}, event.Spent{Usage: event.Usage{Input: 7}},
			event.CallAdmitted{CallID: "c", Effect: event.Effect{Command: "make"}},
			event.CallFinished{CallID: "c", Tool: "run", Result: event.Result{Status: event.StatusSuccess, Process: &event.Process{SpoolPath: "/s"}}},
			event.TurnEnded{Outcome: event.Blocked, Reason: "stuck", Final: "Said already."}, event.HandoffWritten{Path: "/h"},
		},
		[]string{
			`"turn.started"`, `"item.started"`, `"spool_path":"/s"`, `"duration_ms":0`, `"turn.blocked","message":"stuck","last_tool":"run"`,
			`"turn.failed","error":{"message":"stuck"},"usage":{"input_tokens":7,`, `"blocked_handoff_written","message":"/h"`,
		},
	},
	"a turn is cancelled at an approval": {
		[]event.Record{event.ApprovalResolved{Decision: event.Unanswered}, event.TurnEnded{Outcome: event.Cancelled}},
		[]string{`"decision":"cancelled"`, `"turn.failed"`},
	},
	"checks and background work end": {
		[]event.Record{
			event.Receipt{Verification: event.VerificationFailed}, event.Receipt{Verification: event.Unverified}, event.Receipt{Verification: event.VerificationPassed},
			event.JobEnded{Job: event.Job{Foreground: true}}, event.JobEnded{Job: event.Job{ID: "1", ExitCode: new(3)}},
		},
		[]string{`"verification_failed"`, `"verification_passed"`, `"exit_code":3`},
	},
	"an MCP call succeeds": {
		[]event.Record{
			event.CallAdmitted{CallID: "c", Effect: event.Effect{Server: "db"}},
			event.CallFinished{CallID: "c", Result: event.Result{Status: event.StatusSuccess, Output: "rows"}},
		},
		[]string{`"item.started"`, `"result":{"content":[{"type":"text","text":"rows"}]},"status":"completed"`, `"tool_latency_recorded"`},
	},
	"a refused call with torn arguments starts and completes": {
		[]event.Record{calling("c", "x", `{"a`), event.CallFinished{CallID: "c", Result: event.Result{Status: event.StatusNoTool}}},
		[]string{`"item.started"`, `"arguments":"{\"a","output":"(no output)","status":"failed","outcome":"invalid_tool"`, `"tool_latency_recorded"`},
	},
}

func TestRecordsBecomeTheDocumentedEvents(t *testing.T) {
	page, err := os.ReadFile("../../docs/events.md")
	if err != nil {
		t.Fatal(err)
	}
	for name, story := range stories {
		var out strings.Builder
		err := write(&out, story.log...)
		lines := strings.Split(strings.TrimSpace(out.String()), "\n")[1:]
		if err != nil || len(lines) != len(story.want) {
			t.Fatalf("%s: %v\n%s", name, err, &out)
		}
		for i, line := range lines {
			var fields map[string]json.RawMessage
			if err := json.Unmarshal([]byte(line), &fields); err != nil || !strings.Contains(line, story.want[i]) {
				t.Errorf("%s: want %s in %s", name, story.want[i], line)
			}
			for field := range fields {
				if !strings.Contains(string(page), "`"+field) {
					t.Errorf("the page does not name the field %s of %s", field, fields["type"])
				}
			}
		}
	}
}

func BenchmarkAThousandCalls(b *testing.B) {
	var log []event.Record
	for range 1000 {
		log = append(log, calling("c", "read_file", `{"path": "a"}`), event.CallAdmitted{CallID: "c"},
			event.CallFinished{CallID: "c", Result: event.Result{Output: strings.Repeat("a line\n", 200)}})
	}
	for b.Loop() {
		if err := write(io.Discard, log...); err != nil {
			b.Fatal(err)
		}
	}
}

func TestControlCharactersAreEscaped(t *testing.T) {
	var out strings.Builder
	err := write(&out, event.Reply{Parts: []event.Part{{Kind: event.PartText, Text: "£\x1b\u009b2J"}}})
	if err != nil || !strings.Contains(out.String(), `"£\u001b\u009b2J"`) {
		t.Errorf("got %q, %v", &out, err)
	}
}
