package unstable

import (
	"context"
	"iter"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/changes"
	"github.com/vtcode-go/vtcode/core/internal/feature/rewind"
	"github.com/vtcode-go/vtcode/core/internal/feature/sessions"
	"github.com/vtcode-go/vtcode/core/internal/log/export"
)

type (
	// An Archive is a workspace's saved sessions.
	Archive = sessions.Archive
	// A Trajectory sums up where a session's calls and tokens went.
	Trajectory = export.Trajectory
	// ToolUse sums up the calls of one tool.
	ToolUse = export.ToolUse

	// A Checkpoint is the moment just before one of the user's turns.
	Checkpoint = changes.Checkpoint
	// SessionCheckpoints are the checkpoints of one saved session.
	SessionCheckpoints = rewind.SessionCheckpoints
	// A Rewind says what to take back to a checkpoint.
	Rewind = changes.Rewind
	// A RewindPreview is what restoring files would do.
	RewindPreview = changes.Preview
)

// These take the place of a turn in a [Rewind].
const (
	UndoRestore = changes.Undo
	RedoRestore = changes.Redo
)

// ErrIncompleteRewind says that a rewind did all that it could, and left some files as they were.
var ErrIncompleteRewind = changes.ErrIncomplete

// ArchiveOf returns a workspace's saved sessions.
func ArchiveOf(s *Setup) Archive { return sessions.ArchiveOf(s) }

// Markdown returns a log's conversation as a document.
func Markdown(entries iter.Seq[event.Entry]) string { return export.Markdown(entries) }

// LastAnswer returns the model's newest answer in a log, or "".
func LastAnswer(entries iter.Seq[event.Entry]) string { return export.LastAnswer(entries) }

// Trace returns the trajectory of a log.
func Trace(entries iter.Seq[event.Entry]) Trajectory { return export.Trace(entries) }

// Snapshots lists the saved sessions that have snapshots, oldest first.
func Snapshots(s *Setup) []SessionCheckpoints { return rewind.Snapshots(s) }

// Revert restores the files of a saved session to before a turn, once confirm has
// seen what would happen.
func Revert(ctx context.Context, s *Setup, session string, turn int, confirm func(RewindPreview, *Rewind) error) (restored []string, err error) {
	return rewind.Revert(ctx, s, session, turn, confirm)
}

// ATIF returns a log in the Agent Trajectory Interchange Format.
func ATIF(entries iter.Seq[event.Entry], version string) export.ATIF {
	return export.ToATIF(entries, version)
}

// OpenResponses returns a log as the body of an Open Responses request.
func OpenResponses(entries iter.Seq[event.Entry]) export.OpenResponses {
	return export.ToOpenResponses(entries)
}
