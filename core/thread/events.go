// Package thread projects a session's log onto the public JSON events, which
// are a superset of those that "codex exec --json" prints.
package thread

import (
	"encoding/json"

	"github.com/vtcode-go/vtcode/core/event"
)

// An Event is one JSON object of the stream, named by its Type.
type Event interface{ EventType() string }

// Kind is the "type" field that every event has. Alone, it is "turn.started".
type Kind struct {
	Type string `json:"type"`
}

// EventType implements [Event].
func (k Kind) EventType() string { return k.Type }

// Started is "thread.started".
type Started struct {
	Kind
	ThreadID string `json:"thread_id"`
}

// Completed is "thread.completed".
type Completed struct {
	Kind
	ThreadID    string        `json:"thread_id"`
	SessionID   string        `json:"session_id"`
	Subtype     event.Subtype `json:"subtype"`
	OutcomeCode int           `json:"outcome_code"`
	Result      string        `json:"result,omitempty"`
	Usage       event.Usage   `json:"usage"`
	TotalCost   float64       `json:"total_cost_usd"`
	NumTurns    int           `json:"num_turns"`
	// These are the receipt of the whole run.
	Verification event.Verification `json:"verification"`
	Verifier     string             `json:"verifier,omitempty"`
	Source       string             `json:"verifier_source,omitempty"`
	Reason       string             `json:"verification_reason,omitempty"`
	ChangedFiles []string           `json:"changed_files"`
	LostFiles    []string           `json:"lost_files,omitempty"`
	ChangedTests []string           `json:"changed_tests,omitempty"`
}

// TurnEnded is "turn.completed", or with an Error "turn.failed".
type TurnEnded struct {
	Kind
	Error *Problem    `json:"error,omitempty"`
	Usage event.Usage `json:"usage"`
}

// Problem says what went wrong.
type Problem struct {
	Message string `json:"message"`
}

// TurnBlocked is "turn.blocked".
type TurnBlocked struct {
	Kind
	Message  string `json:"message"`
	LastTool string `json:"last_tool,omitempty"`
	event.Refusals
}

// Error is "error", which precedes the end of a turn that failed.
type Error struct {
	Kind
	Problem
}

// Permission is "permission.requested", or with a Decision "permission.resolved".
type Permission struct {
	Kind
	ToolName string `json:"tool_name"`
	CallID   string `json:"tool_call_id"`
	Reason   string `json:"reason,omitempty"`
	// Decision is "allow", "deny" or "cancelled".
	Decision string `json:"decision,omitempty"`
}

// CompactBoundary is "thread.compact_boundary".
type CompactBoundary struct {
	Kind
	Trigger   event.Trigger        `json:"trigger"`
	Mode      event.CompactionMode `json:"mode"`
	Original  int                  `json:"original_message_count"`
	Compacted int                  `json:"compacted_message_count"`
	// HistoryPath is the log, which keeps all that was left out, if it is saved.
	HistoryPath     string `json:"history_artifact_path,omitempty"`
	PreviousSegment string `json:"previous_segment_id"`
	NewSegment      string `json:"new_segment_id"`
}

// PlanDelta is "plan.delta".
type PlanDelta struct {
	Kind
	TurnID string `json:"turn_id"`
	ItemID string `json:"item_id"`
	Delta  string `json:"delta"`
}

// PlanApproval is "plan.approval.requested", or with a Decision
// "plan.approval.resolved".
type PlanApproval struct {
	Kind
	TurnID    string             `json:"turn_id"`
	PlanFile  string             `json:"plan_file"`
	Decision  event.PlanDecision `json:"decision,omitempty"`
	Automatic *bool              `json:"automatic,omitempty"`
}

// ContextReset is "context.reset".
type ContextReset struct {
	Kind
	Trigger         string `json:"trigger"`
	PlanPreserved   bool   `json:"plan_preserved"`
	PreviousPercent int    `json:"previous_context_usage_percent"`
	ToolBudgetReset bool   `json:"tool_budget_reset"`
}

// ItemEvent is "item.started", "item.updated" or "item.completed".
type ItemEvent struct {
	Kind
	Item Item `json:"item"`
}

// An Item is something that happens within a turn, named by its Type.
type Item interface{ ItemType() string }

// Head holds the fields that every item has.
type Head struct {
	ID   string `json:"id"`
	Type string `json:"type"`
}

// ItemType implements [Item].
func (h Head) ItemType() string { return h.Type }

// Status is the state of an item that takes time.
type Status string

// The states.
const (
	StatusInProgress Status = "in_progress"
	StatusCompleted  Status = "completed"
	StatusFailed     Status = "failed"
)

// Text is "agent_message", "reasoning" or "plan".
type Text struct {
	Head
	Text string `json:"text"`
	// Stage is "diagnosis" for vtcode's own account of a failed call.
	Stage string `json:"stage,omitempty"`
}

// Warning is the item "error": a problem that does not end the turn.
type Warning struct {
	Head
	Problem
}

// Command is "command_execution".
type Command struct {
	Head
	Command string `json:"command"`
	Output  string `json:"aggregated_output"`
	// ExitCode is null while the command runs, which it can go on doing as Session.
	ExitCode  *int   `json:"exit_code"`
	Session   string `json:"session_id,omitempty"`
	SpoolPath string `json:"spool_path,omitempty"`
	Status    Status `json:"status"`
}

// FileChange is "file_change".
type FileChange struct {
	Head
	Changes []Change `json:"changes"`
	Status  Status   `json:"status"`
}

// Change is one file of a [FileChange].
type Change struct {
	Path string           `json:"path"`
	Kind event.ChangeKind `json:"kind"`
}

// MCPCall is "mcp_tool_call".
type MCPCall struct {
	Head
	Server    string          `json:"server"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	Result    *MCPResult      `json:"result,omitempty"`
	Error     *Problem        `json:"error,omitempty"`
	Status    Status          `json:"status"`
}

// MCPResult is what the model was shown of an MCP tool's result.
type MCPResult struct {
	Content []MCPContent `json:"content"`
}

// MCPContent is one block of an [MCPResult].
type MCPContent struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// TodoList is "todo_list".
type TodoList struct {
	Head
	Items []Todo `json:"items"`
}

// Todo is one step of a [TodoList].
type Todo struct {
	Text      string `json:"text"`
	Completed bool   `json:"completed"`
}

// Invocation is "tool_invocation": any other call, and any refused one.
type Invocation struct {
	Head
	ToolName string `json:"tool_name"`
	CallID   string `json:"tool_call_id"`
	// Arguments are a string if the model's were not JSON.
	Arguments json.RawMessage `json:"arguments"`
	Output    string          `json:"output,omitempty"`
	Status    Status          `json:"status"`
	Outcome   event.Status    `json:"outcome,omitempty"`
}

// Harness is "harness": something that vtcode did or measured, named by Event.
type Harness struct {
	Head
	Event    string `json:"event"`
	Message  string `json:"message"`
	ExitCode *int   `json:"exit_code,omitempty"`
	// DurationMS, CallID and Outcome come with "tool_latency_recorded".
	DurationMS *int64       `json:"duration_ms,omitempty"`
	CallID     string       `json:"tool_call_id,omitempty"`
	Outcome    event.Status `json:"outcome,omitempty"`
}
