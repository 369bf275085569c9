package unstable

import (
	"context"
	"errors"
	"slices"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/feature/attach"
	"github.com/vtcode-go/vtcode/core/internal/feature/attempts"
	"github.com/vtcode-go/vtcode/core/internal/feature/diffs"
	"github.com/vtcode-go/vtcode/core/internal/feature/mcp"
	"github.com/vtcode-go/vtcode/core/internal/feature/models"
	"github.com/vtcode-go/vtcode/core/internal/feature/rewind"
	"github.com/vtcode-go/vtcode/core/internal/feature/sessions"
	"github.com/vtcode-go/vtcode/core/internal/feature/settings"
	"github.com/vtcode-go/vtcode/core/internal/front/workspace"
)

// A Session is a [core.Session] with what a screen needs of its features.
type Session struct{ *core.Session }

// Repo is the state of the workspace's Git repository. It is zero outside one.
type Repo = workspace.Repo

// Open opens a session, which the caller must close.
func Open(ctx context.Context, s *Setup) (*Session, error) {
	opened, err := core.OpenLoaded(ctx, s)
	if err != nil {
		return nil, err
	}
	return &Session{opened}, nil
}

// Setup returns a copy of the session's settings, trust and keys as they now stand.
func (s *Session) Setup() *Setup { return new(s.Host().Env().Setup) }

// Set changes one setting in the user's file, or if local in the workspace's, with
// effect on this session. It returns the file's path.
func (s *Session) Set(key, value string, local bool) (path string, err error) {
	return settings.Set(s.Host(), key, value, local)
}

// SaveKey puts a provider's key in the secret store, and has it serve the next request.
func (s *Session) SaveKey(provider, key string) error { return models.SaveKey(s.Host(), provider, key) }

// PastPrompts returns the lines last typed in this workspace, oldest first.
func (s *Session) PastPrompts() []string { return sessions.PastLines(s.Host().Env().StateDir()) }

// HandOver closes an idle session and names the one to open in its place: a saved
// session's ID, which may be its own, or "" for a new one.
func (s *Session) HandOver(resume string) error {
	if s.Host().Working() {
		return errors.New("this session is still working; wait for it, or use /stop first")
	}
	s.Host().HandOver(resume)
	return nil
}

// Files lists what @ can attach: the workspace's files that are neither ignored nor
// hidden from the model, and then the resources of MCP servers.
func (s *Session) Files(ctx context.Context) ([]string, error) {
	files, err := workspace.Files(ctx, s.Host())
	if pool, ok := feature.Find[*mcp.Pool](s.Host()); ok {
		files = append(files, pool.Resources()...)
	}
	return files, err
}

// Repo asks Git for the branch, and whether anything is uncommitted.
func (s *Session) Repo(ctx context.Context) Repo { return workspace.RepoOf(ctx, s.Host()) }

// Scopes names the earlier states that the workspace can be compared with, the usual one first.
func (s *Session) Scopes() (names []string) {
	for _, scope := range diffs.Scopes(s.Host()) {
		names = append(names, string(scope))
	}
	return names
}

// Changes returns the files that differ from one of the [Session.Scopes].
func (s *Session) Changes(ctx context.Context, scope string) ([]event.FileChange, error) {
	return diffs.Changes(ctx, s.Host(), diffs.Scope(scope))
}

// RevertChange takes back a hunk of one of the [Session.Changes], counted from 0, or
// for -1 all of it. The session must be idle.
func (s *Session) RevertChange(scope string, shown event.FileChange, hunk int) error {
	return diffs.Revert(s.Host(), diffs.Scope(scope), shown, hunk)
}

// Rename gives the session a name.
func (s *Session) Rename(name string) error { return sessions.Rename(s.Host(), name) }

// StatusLine runs the command of a status line, and returns its first line.
func (s *Session) StatusLine(ctx context.Context, line config.StatusLine) (string, error) {
	return workspace.StatusLine(ctx, s.Host(), line)
}

// EditorFile returns the file that is active in the user's editor, or "".
func (s *Session) EditorFile() string { return attach.EditorFile(s.Host()) }

// Checkpoints lists the user's turns, oldest first.
func (s *Session) Checkpoints() []Checkpoint { return rewind.Timeline(s.Host()).Checkpoints }

// PreviewRewind says what restoring the files from before a turn would do.
func (s *Session) PreviewRewind(turn int) (RewindPreview, error) {
	return rewind.Preview(s.Host(), turn)
}

// Rewind takes the conversation, the files or both back, and returns the files that it
// changed. The session must be idle.
func (s *Session) Rewind(r Rewind) (restored []string, err error) { return rewind.Now(s.Host(), r) }

// Expand puts the text of a skill or custom command in place of a leading /NAME, and
// leaves any other prompt as it is. It is for front ends that take no typed lines.
func (s *Session) Expand(p core.Prompt) core.Prompt {
	if name, argument, ok := feature.ParseCommand(p.Text); ok {
		if command, err := s.Host().FindCommand(name); err == nil && command.UserDefined && command.Expand != nil {
			draft := command.Expand(argument)
			p.Text, p.Files, p.Commands = draft.Text, slices.Concat(p.Files, draft.Files), draft.Commands
		}
	}
	return p
}

// Attempts has the next message tried count times, with the models in turn if there are any.
func (s *Session) Attempts(count int, models []string) error {
	return attempts.Order(s.Host(), count, models)
}
