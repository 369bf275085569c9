package event

import "encoding/json"

// SessionStarted is the first record of every log.
type SessionStarted struct {
	Format    int    `json:"format"`
	ID        string `json:"id"`
	Workspace string `json:"workspace"`
	// ForkOf lists the sessions that a fork descends from, the nearest last.
	ForkOf []string `json:"fork_of,omitempty"`
}

// SessionNamed gives the session a name, which lists show and which finds it as its ID does.
type SessionNamed struct {
	Name string `json:"name"`
}

// SegmentStarted fixes the prefix of the requests that follow. Until the next
// one, each request repeats the one before and appends to it.
type SegmentStarted struct {
	Source Source     `json:"source"`
	Effort string     `json:"effort,omitempty"`
	System string     `json:"system"`
	Tools  []ToolSpec `json:"tools,omitempty"`
}

// Source names a model and the way to it.
type Source struct {
	Provider string `json:"provider"`
	Model    string `json:"model"`
	Format   Format `json:"format,omitempty"`
}

// Format is a wire format.
type Format string

// The wire formats.
const (
	FormatChat      Format = "openai-chat"
	FormatResponses Format = "openai-responses"
	FormatMessages  Format = "anthropic-messages"
	FormatGemini    Format = "gemini"
)

// ToolSpec is what a model is told about a tool.
type ToolSpec struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Schema is the JSON Schema of the arguments, an object.
	Schema json.RawMessage `json:"schema"`
	// Grammar, in Lark, lets a model that takes freeform tools send raw text
	// in place of arguments. That text is the argument "input".
	Grammar string `json:"grammar,omitempty"`
	// Deferred lets a provider that searches tools itself keep this one out of
	// the model's context until a search finds it.
	Deferred bool `json:"deferred,omitempty"`
}

// TurnStarted opens a turn: requests and batches of calls, up to a [TurnEnded].
type TurnStarted struct {
	// Auto marks a turn that vtcode started by itself.
	Auto bool `json:"auto,omitempty"`
}

// Outcome is how a turn ended.
type Outcome string

// The outcomes of a turn.
const (
	Completed Outcome = "completed"
	Blocked   Outcome = "blocked" // unfinished, and can be resumed
	Cancelled Outcome = "cancelled"
	Failed    Outcome = "failed"
)

// Limit names something that only the user can get past. No turn follows by
// itself on one that met a limit.
type Limit string

// The limits.
const (
	LimitCost  Limit = "cost"
	LimitTurns Limit = "turns"
	LimitUser  Limit = "user" // a refusal, a denial or a declined offer
)

// ToolsStopped says that a limit of the turn has tripped. The next request
// forbids calls, and its reply ends the turn.
type ToolsStopped struct {
	// Cause names the limit and its value, to the user and the model alike.
	Cause string `json:"cause"`
	// Instruction ends that request, and no later one.
	Instruction string `json:"instruction"`
	// Declined says that the user chose not to raise the limit.
	Declined bool `json:"declined,omitempty"`
}

// Refusals counts the batches with a refused or invalid call, in a row and since
// the last progress, beside the caps on both. It precedes a blocked [TurnEnded].
type Refusals struct {
	Streak    int `json:"blocked_streak"`
	Total     int `json:"blocked_total"`
	StreakCap int `json:"consecutive_cap"`
	TotalCap  int `json:"total_cap"`
}

// HandoffWritten names the file that says how to carry on a blocked turn.
type HandoffWritten struct {
	Path string `json:"path"`
}

// TurnEnded closes a turn.
type TurnEnded struct {
	Outcome Outcome `json:"outcome"`
	// Final is the turn's final response. Completed and blocked turns have one.
	Final string `json:"final,omitempty"`
	// Fallback says that vtcode wrote Final, so no [Reply] has shown it.
	Fallback bool `json:"fallback,omitempty"`
	// Reason tells the user why the turn did not complete.
	Reason string `json:"reason,omitempty"`
	Limit  Limit  `json:"limit,omitempty"`
	// Continues says that vtcode starts another turn at once.
	Continues bool `json:"continues,omitempty"`
}

// Subtype is how a session ended.
type Subtype string

// The subtypes, in order of precedence.
const (
	SubtypeMaxBudget Subtype = "error_max_budget_usd"
	SubtypeMaxTurns  Subtype = "error_max_turns"
	SubtypeCancelled Subtype = "cancelled"
	SubtypeError     Subtype = "error_during_execution"
	SubtypeSuccess   Subtype = "success"
)

// The exit codes of a session that did not succeed.
const (
	ExitError       = 1
	ExitBlocked     = 3
	ExitInterrupted = 130
)

// SessionEnded is the last record that a process appends. A resumed session
// goes on after it.
type SessionEnded struct {
	Subtype Subtype `json:"subtype"`
	// ExitCode is what the command line exits with: 0, or one of the Exit constants.
	ExitCode int `json:"exit_code"`
	// Result is the last final response, on success only.
	Result string `json:"result,omitempty"`
	// Turns, Usage and Cost cover this process's part of the session.
	Turns int     `json:"turns"`
	Usage Usage   `json:"usage"`
	Cost  float64 `json:"cost_usd"`
	// Receipt covers the same turns.
	Receipt Receipt `json:"receipt,omitzero"`
}

// Note is a message from vtcode to the user. The model never sees it.
type Note struct {
	Text    string `json:"text"`
	Warning bool   `json:"warning,omitempty"`
	// Question is set if Text is the model's answer to a side question, in Markdown.
	Question string `json:"question,omitempty"`
}

// ApprovalsWithdrawn ends all that the user has allowed for the session.
type ApprovalsWithdrawn struct{}

// SettingsReloaded says that the settings have changed.
type SettingsReloaded struct{}

// EditorChanged says that the user's editor shows something else. It is
// delivered but not stored.
type EditorChanged struct{}
