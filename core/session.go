// Package core is vtcode without a front end: a [Session] has a model read,
// edit and run commands in a workspace until a task is done.
//
// A front end submits inputs, and reads events and the state. A program that uses
// the default sandbox calls sandbox.Main first thing in main.
package core

import (
	"context"
	"iter"
	"sync"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/feature/jobs"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/thread"
)

// A Session is one conversation in one workspace. Its methods are safe for
// concurrent use. All that it can do comes from its features.
type Session struct {
	host   *feature.Host
	owner  *owner
	thread thread.Thread

	stop  context.CancelCauseFunc // ends the host's context
	close func() (event.SessionEnded, error)

	mu     sync.Mutex
	panics error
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
	env := s.host.Env()
	return Status{
		ID:        s.host.ID,
		Workspace: env.Sources.Workspace,
		Agent:     string(env.Agent),
		Sandbox:   env.Config.Settings.Sandbox.Mode,
		Model:     env.Model.Info(),
	}
}

// State returns where the session stands: its queue, plan, jobs, spending and so on.
func (s *Session) State() event.State { return s.host.State() }

// Events yields the entries after the one numbered after, and waits for more
// until the session closes or ctx ends. A slow reader holds nothing up.
func (s *Session) Events(ctx context.Context, after int64) iter.Seq[event.Entry] {
	return s.host.Log.Follow(ctx, after)
}

// Opened returns the number of the last entry from before the session was
// opened, which is 0 unless it was resumed.
func (s *Session) Opened() int64 { return s.host.Opened }

// Thread returns what turns the entries after [Session.Opened] into JSON events.
func (s *Session) Thread() thread.Thread { return s.thread }

// Saved reports whether the session is on disk with something to resume.
func (s *Session) Saved() bool { return s.host.Log.Saved() }

// Jobs lists the subagents and background commands since the session was
// opened, each with its output so far, the latest to start last.
func (s *Session) Jobs() []event.Job { return jobs.List(s.host) }

// Commands lists the slash commands. Their Run is nil: submit a [Typed] line to run one.
func (s *Session) Commands() (list []Command) {
	for _, c := range s.host.Commands() {
		list = append(list, Command{Name: c.Name, Usage: c.Usage, Summary: c.Summary, Aliases: c.Aliases})
	}
	return list
}

// Successor returns the [Options.Resume] of the session to open once this one has
// closed, as /new, /resume and /fork ask. It reports false if there is none.
func (s *Session) Successor() (resume string, ok bool) { return s.owner.successor() }

// Host is the way in for vtcode's own front ends. It may change in any release.
func (s *Session) Host() *feature.Host { return s.host }
