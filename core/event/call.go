package event

import (
	"strings"
	"time"
)

// Call is a model's request to run a tool.
type Call struct {
	// ID is unique within the session.
	ID   string `json:"id"`
	Name string `json:"name"`
	// Args is the JSON text of the arguments as it arrived, so it may be empty
	// or malformed.
	Args string `json:"args"`
	// Freeform says that the model sent raw text, which Args holds as "input".
	Freeform bool `json:"freeform,omitempty"`
}

// DirectCall starts the ID of a call that the user made, not the model.
const DirectCall = "direct_"

// Class says what a call can do to the machine. It never grants a permission.
type Class string

// The classes of call.
const (
	Inspection Class = "inspection" // provably read-only
	Verifier   Class = "verifier"   // a test, build or lint run
	Mutation   Class = "mutation"   // anything else
)

// Effect is what a call would do, as its tool declares before it runs.
// Policies and front ends read this, never the tool's name.
type Effect struct {
	Class Class `json:"class"`
	// Title describes the call to a person in one line, such as "Read go.mod".
	Title string `json:"title,omitempty"`
	// Reads and Writes are absolute paths with links resolved. They list what
	// the tool itself opens, not what a command might.
	Reads  []string `json:"reads,omitempty"`
	Writes []string `json:"writes,omitempty"`
	// Command is the shell command that the call starts, in the folder Dir.
	Command string `json:"command,omitempty"`
	Dir     string `json:"dir,omitempty"`
	// Session is the running command that the call continues, and Input what
	// it types there.
	Session string `json:"session,omitempty"`
	Input   string `json:"input,omitempty"`
	// Host is the host on the network that the tool itself contacts.
	Host string `json:"host,omitempty"`
	// Server and Remote name an MCP server and its own name for the tool.
	Server string `json:"server,omitempty"`
	Remote string `json:"remote,omitempty"`
	// Search marks a call that looks for text in what it reads.
	Search bool `json:"search,omitempty"`
	// Waits marks a call that only waits, for the user or for a subagent.
	Waits bool `json:"waits,omitempty"`
	// Escalate is the model's reason for acting outside the sandbox.
	Escalate string `json:"escalate,omitempty"`
}

// ApprovalRequested asks the user whether a call may run.
type ApprovalRequested struct {
	CallID string `json:"call_id"`
	Tool   string `json:"tool"`
	Reason string `json:"reason"`
	Effect Effect `json:"effect"`
	// Changes are the edits that the call would make.
	Changes []FileChange `json:"changes,omitempty"`
	// Grants are the permission rules that [AllowAlways] would save. That
	// answer is on offer only where there are some.
	Grants []string `json:"grants,omitempty"`
}

// Decision is the answer to an [ApprovalRequested].
type Decision string

// The answers.
const (
	AllowOnce    Decision = "once"
	AllowSession Decision = "session"
	AllowAlways  Decision = "always"
	Deny         Decision = "deny"
	Unanswered   Decision = "cancelled" // the turn ended first
)

// Allows reports whether the call may run.
func (d Decision) Allows() bool { return d == AllowOnce || d == AllowSession || d == AllowAlways }

// ApprovalResolved answers an [ApprovalRequested].
type ApprovalResolved struct {
	CallID   string   `json:"call_id"`
	Decision Decision `json:"decision"`
	// Message is what the user told the model with a denial.
	Message string `json:"message,omitempty"`
}

// CallAdmitted says that a call passed every policy and is about to run. A
// refused call has only a [CallFinished].
type CallAdmitted struct {
	CallID string `json:"call_id"`
	Tool   string `json:"tool"`
	Effect Effect `json:"effect"`
}

// CallProgress holds the last lines that a running call has printed, and
// replaces the one before. It is delivered but not stored.
type CallProgress struct {
	CallID string
	Tail   string
}

// CallFinished holds the one result of a call.
type CallFinished struct {
	CallID string `json:"call_id"`
	Tool   string `json:"tool"`
	// Title is that of the call's [Effect], or else the tool's name.
	Title    string        `json:"title"`
	Result   Result        `json:"result"`
	Duration time.Duration `json:"duration_ns"`
}

// Status is how a call ended.
type Status string

// The ways for a call to end.
const (
	StatusSuccess    Status = "success"
	StatusError      Status = "error" // bad arguments, a fault, a timeout or a non-zero exit
	StatusRejected   Status = "permission_rejected"
	StatusHookDenied Status = "hook_denied"
	StatusNoTool     Status = "invalid_tool"
	StatusCancelled  Status = "cancelled"
)

// The values of [Result.Code].
const (
	CodeSessionNotFound = "session_not_found" // no command has that session
	CodeLost            = "lost"              // the call ran, but its process ended before the result was saved
)

// Result is what a call produced.
type Result struct {
	Status Status `json:"status"`
	// Code names a failure that a policy must be able to recognise.
	Code string `json:"code,omitempty"`
	// Header holds short facts for the model, such as "exit_code: 0".
	Header string  `json:"header,omitempty"`
	Output string  `json:"output,omitempty"`
	Images []Image `json:"images,omitempty"`
	// Partial says that Output was cut off.
	Partial bool `json:"partial,omitempty"`
	// Diagnosis says, for a failure, what was observed, its likely cause and
	// the next action. The model sees it only if Advise is set.
	Diagnosis string `json:"diagnosis,omitempty"`
	Advise    bool   `json:"advise,omitempty"`

	Process *Process     `json:"process,omitempty"`
	Changes []FileChange `json:"changes,omitempty"`
	// Seen lists the files whose present content the model now knows.
	Seen []FileVersion `json:"seen,omitempty"`
}

// Failed reports whether the call did anything but succeed.
func (r Result) Failed() bool { return r.Status != StatusSuccess }

// Empty reports whether the call worked and had nothing to show.
func (r Result) Empty() bool {
	return r.Process != nil && r.Process.NoMatch ||
		!r.Failed() && len(r.Images) == 0 && strings.TrimSpace(r.Output) == ""
}

// Text returns the result as the model reads it, which is never blank.
func (r Result) Text() string {
	advice := ""
	if r.Advise {
		advice = r.Diagnosis
	}
	text := ""
	for _, section := range []string{r.Header, r.Output, advice} {
		if section != "" && text != "" && !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
		text += section
	}
	if strings.TrimSpace(text) == "" {
		return "(no output)"
	}
	return text
}

// Process is the state of a command when its call returned.
type Process struct {
	Command string `json:"command"`
	// ExitCode is nil while the command runs.
	ExitCode *int `json:"exit_code,omitempty"`
	// Session identifies a command that outlived the call that started it.
	Session string `json:"session,omitempty"`
	// SpoolPath is the file with the whole output, where Output is a preview.
	SpoolPath string `json:"spool_path,omitempty"`
	// NoMatch marks a plain search that ended with exit code 1 and no output.
	NoMatch bool `json:"no_match,omitempty"`
	// Notes say what the sandbox refused or undid. The first sentence of each is the
	// fact, and any more is advice for the model.
	Notes []string `json:"notes,omitempty"`
}

// ChangeKind is what happened to a file.
type ChangeKind string

// The kinds of change. A move is a deletion and an addition.
const (
	FileAdded   ChangeKind = "add"
	FileUpdated ChangeKind = "update"
	FileDeleted ChangeKind = "delete"
)

// Verb names the change for a person.
func (k ChangeKind) Verb() string {
	switch k {
	case FileAdded:
		return "Added"
	case FileDeleted:
		return "Deleted"
	default:
		return "Edited"
	}
}

// FileChange is one file that a call changed or would change.
type FileChange struct {
	// Path is relative to the workspace if it is inside, else absolute.
	Path string     `json:"path"`
	Kind ChangeKind `json:"kind"`
	// From is the path that the file had, in a comparison that Git found a rename in.
	From    string `json:"from,omitempty"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	// Diff holds unified hunks, starting at the first "@@" line. It is for
	// people to read, and is empty for a binary file.
	Diff string `json:"diff,omitempty"`
}

// FileVersion identifies the content of a file.
type FileVersion struct {
	// Path is absolute, with links resolved.
	Path string `json:"path"`
	// Digest is the file tools' own, and also says which lines were read.
	Digest string `json:"digest"`
}
