// Package subagents runs a session's subagents, and is the agent tool.
//
// A subagent is a log of its own. Each time that it has work, a loop is
// assembled over that log, run, and taken down with all that it started.
package subagents

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/skills"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/system/crash"
	"github.com/vtcode-go/vtcode/core/runloop"
)

// Config joins a team to its session.
type Config struct {
	// Log is the session's. Folder takes the subagents' logs, unless it is empty.
	Log    *store.Log
	Folder store.Folder
	// Workspace is recorded in those logs, and Keys are kept out of them.
	Workspace string
	Keys      func() []string
	// These three return things as they now stand.
	Limits func() config.Subagents
	Custom func() []skills.Agent
	// Unused is told of the definitions that are not offered.
	Unused   func(texts ...string)
	Planning func() bool
	// Unattended says that no notice follows the end of a background subagent.
	Unattended bool
	// Assemble returns a subagent's loop, and the function that takes it down.
	Assemble func(context.Context, Role, *store.Log) (*runloop.Loop, func() error, error)
	// Started and Ended record a job. Started must not call the team.
	Started, Ended func(event.Job)
}

// A Team is all the subagents of a session, at any depth. It is safe for
// concurrent use.
type Team struct {
	Config
	ctx context.Context

	notices notices

	mu      sync.Mutex
	members map[string]*member
}

// A member is one subagent. The team's mutex guards it.
type member struct {
	job event.Job
	// log is nil while it is only on disk.
	log    *store.Log
	closed bool
	// calls are the titles of its latest, up to the entry numbered seen.
	calls []string
	seen  int64
	// run is the latest, or nil if an earlier process made that.
	run *run
}

// A run is a subagent's work on a message, and on any that come meanwhile.
type run struct {
	cancel context.CancelFunc
	// listening says that a message added to the log will still be read.
	listening bool
	done      chan struct{}
}

func (m *member) running() bool { return m.job.Status == event.JobRunning }

// New returns a team whose work ends with ctx.
func New(ctx context.Context, c Config) *Team {
	return &Team{Config: c, ctx: ctx, members: map[string]*member{}}
}

// recall takes in a record of an earlier process, whose subagents can be resumed.
func (t *Team) recall(record event.Record) {
	var job event.Job
	switch r := record.(type) {
	case event.JobStarted:
		job, job.Status = r.Job, event.JobStopped
	case event.JobEnded:
		job = r.Job
	}
	if !job.IsCommand() {
		t.members[job.ID] = &member{job: job}
	}
}

// room returns an error if no more subagents may run. The caller holds t.mu.
func (t *Team) room() error {
	var ids []string
	for id, m := range t.members {
		if m.running() {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	if len(ids) >= t.Limits().MaxConcurrent {
		return fmt.Errorf("no more subagents may run at once (subagents.max_concurrent); wait for or close one of %s", strings.Join(ids, ", "))
	}
	return t.ctx.Err()
}

// start sets a member to work on a message. In the foreground the work ends with
// ctx. The caller holds t.mu, and has made sure of room and of the log.
func (t *Team) start(ctx context.Context, m *member, role Role, message string, foreground bool) {
	if !foreground {
		ctx = t.ctx
	}
	ctx, cancel := context.WithCancel(ctx)
	r := &run{cancel: cancel, listening: true, done: make(chan struct{})}
	m.run, m.job.Status, m.job.Output, m.job.Foreground = r, event.JobRunning, "", foreground
	t.Started(m.job)
	log := m.log
	go func() {
		defer close(r.done)
		defer cancel()
		defer crash.Recover(ctx)
		end := event.TurnEnded{Outcome: event.Failed, Reason: "it crashed"}
		defer func() { t.finish(m, end) }()
		end = t.work(ctx, r, role, log, message)
	}()
}

func (t *Team) work(ctx context.Context, r *run, role Role, log *store.Log, message string) (end event.TurnEnded) {
	loop, takeDown, err := t.Assemble(ctx, role, log)
	if err != nil && ctx.Err() != nil {
		return event.TurnEnded{Outcome: event.Cancelled}
	} else if err != nil {
		return event.TurnEnded{Outcome: event.Failed, Reason: err.Error()}
	}
	defer func() {
		if err := takeDown(); err != nil {
			_ = t.Log.Append(event.Note{Text: "Subagent " + role.ID + ": " + err.Error(), Warning: true}) // the loop meets the same error
		}
	}()
	for opening := []event.Record{event.UserMessage{Text: message}}; opening != nil; {
		end = loop.Run(ctx, opening...)
		t.mu.Lock()
		opening = loop.Waiting()
		if ctx.Err() != nil || log.Err() != nil {
			opening = nil
		}
		r.listening = opening != nil
		t.mu.Unlock()
	}
	return end
}

func (t *Team) finish(m *member, end event.TurnEnded) {
	t.mu.Lock()
	job := m.job
	m.run.listening = false
	t.closeLog(m)
	t.mu.Unlock()

	job.Status, job.Output = event.JobFailed, end.Final
	switch {
	case end.Outcome == event.Completed:
		job.Status = event.JobCompleted
	case end.Outcome == event.Cancelled:
		job.Status = event.JobStopped
	case end.Reason != end.Final:
		job.Output = strings.TrimSpace(end.Reason + "\n" + end.Final)
	}
	// It counts as running until its end is in the log, ahead of whatever follows from it.
	t.Ended(job)
	t.mu.Lock()
	defer t.mu.Unlock()
	m.job = job
}

// Stop starts to end a subagent, and reports whether it was running.
func (t *Team) Stop(id string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	m := t.members[id]
	if m == nil || !m.running() {
		return false
	}
	m.run.cancel()
	return true
}

// StopAll ends every subagent, and returns when they have ended or ctx has.
func (t *Team) StopAll(ctx context.Context) {
	var ending []*member
	t.mu.Lock()
	for _, m := range t.members {
		if m.running() {
			m.run.cancel()
			ending = append(ending, m)
		}
	}
	t.mu.Unlock()
	t.await(ctx, ending, nil)
}

// Runtime returns inner, made to end the subagents before a reply that could
// end the turn is judged, so that none changes anything after the final check.
func (t *Team) Runtime(inner runloop.Runtime) runloop.Runtime { return runtime{inner, t} }

type runtime struct {
	runloop.Runtime
	team *Team
}

func (r runtime) Step(ctx context.Context, out runloop.Output) (event.Reply, error) {
	reply, err := r.Runtime.Step(ctx, out)
	if err == nil && len(reply.Calls()) == 0 {
		r.team.StopAll(ctx)
	}
	return reply, err
}
