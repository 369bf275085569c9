// Package core is vtcode without a front end: a [Session] has a model read,
// edit and run commands in a workspace until a task is done.
//
// A front end submits inputs and reads events, and does nothing else. A program
// that uses the default sandbox calls sandbox.Main first thing in main.
package core

import (
	"context"
	"iter"
	"sync"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/changes"
	"github.com/vtcode-go/vtcode/core/internal/feature/subagents"
	"github.com/vtcode-go/vtcode/core/internal/feature/verify"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/policy"
	"github.com/vtcode-go/vtcode/core/runloop"
)

// A Session is one conversation in one workspace. Its methods are safe for
// concurrent use. It assembles parts and holds no rules.
type Session struct {
	id string
	// dir is empty if the log is not saved.
	dir, spoolDir string
	log           *store.Log
	opened        int64 // the Seq at which this process took the log over
	segment       int64 // the Seq at which the segment of that time began
	folds         folds
	loop          *runloop.Loop
	rig           *rig
	// intakes see the opening records of each episode, and return those to
	// open it with, or nil if they have dealt with it and no turn is needed.
	intakes []func(context.Context, []event.Record) []event.Record
	// tracker, team and the program's own policies also serve the subagents.
	tracker  *changes.Tracker
	verifier *verify.Verifier
	team     *subagents.Team
	policies []policy.Policy
	// childFeatures, set only in a subagent's session, are all that it is equipped with.
	childFeatures []func(*runloop.Config) error

	ctx  context.Context // ends when the session closes
	stop context.CancelCauseFunc

	mu      sync.Mutex
	episode *episode // nil while idle
	panic   error
	// successor, once set, is the session to open next.
	successor *string
	pages     pages
	warned    sync.Map // the texts that warnOnce has seen

	cleanups  []func() error // run in reverse before the log closes
	followers sync.WaitGroup // end after the log closes
	close     func() (event.SessionEnded, error)
}

// Status describes a session as it is now.
type Status struct {
	ID, Workspace string
	// Agent and Sandbox are the names that the settings use.
	Agent, Sandbox string
	Model          llm.Info
}

// Status describes the session.
func (s *Session) Status() Status {
	c := s.rig.current()
	return Status{ID: s.id, Workspace: c.Sources.Workspace, Agent: string(c.agent), Sandbox: c.Config.Settings.Sandbox.Mode, Model: c.model.Info()}
}

// Saved reports whether the session is on disk with something to resume.
func (s *Session) Saved() bool { return s.log.Saved() }

// Events yields the entries after the one numbered after, and waits for more
// until the session closes or ctx ends. A slow reader holds nothing up.
func (s *Session) Events(ctx context.Context, after int64) iter.Seq[event.Entry] {
	return s.log.Follow(ctx, after)
}

// Opened returns the number of the last entry from before the session was
// opened, which is 0 unless it was resumed.
func (s *Session) Opened() int64 { return s.opened }

// warn tells the user of something that does not stop the session.
func (s *Session) warn(text string) {
	_ = s.log.Append(event.Note{Text: text, Warning: true}) // the next turn meets the same error
}

func (s *Session) warnOnce(text string) {
	if _, seen := s.warned.LoadOrStore(text, true); !seen {
		s.warn(text)
	}
}

// ask puts one question to the user. The choice is zero if it was dismissed.
func (s *Session) ask(ctx context.Context, q event.Question) event.Choice {
	return s.loop.Ask(ctx, event.QuestionAsked{Rule: q.ID, Questions: []event.Question{q}}).Answers[q.ID]
}
