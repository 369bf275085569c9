// Package jobs is a session's one table of background work: the commands that outlive
// their calls, and the subagents. It lists and stops them, and tells the model of their ends.
package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/feature/changes"
	"github.com/vtcode-go/vtcode/core/internal/tools/run"
	"github.com/vtcode-go/vtcode/core/policy"
)

// maxMoved is how many running commands keep the user from moving another.
const maxMoved = 3

// A Runner is a service that runs jobs other than commands.
type Runner interface {
	// Stop starts to end a job, and reports whether the runner had it running.
	Stop(id string) bool
	// Activity says what a running job has done lately.
	Activity(id string) string
}

// Feature makes a job of each command that outlives its call, and adds /jobs.
func Feature(h *feature.Host) (feature.Feature, error) {
	return feature.Feature{
		Policies: []policy.Policy{&lostJobs{}, &notices{state: h.State, unattended: !h.Attended()}},
		OnRecord: func(r event.Record) { followCommand(h, r) },
		Commands: feature.Commands(feature.Command{
			Name: "jobs", Usage: "[stop|kill ID]", Summary: "List subagents and background commands, or end one",
			Run: func(_ context.Context, argument string) error { return command(h, argument) },
		}),
	}, nil
}

// followCommand waits for a call's result, so the log never has a job's end ahead of it.
func followCommand(h *feature.Host, r event.Record) {
	call, ok := r.(event.CallFinished)
	if !ok || call.Result.Process == nil {
		return
	}
	if commands, ok := feature.Find[*run.Commands](h); ok {
		commands.Follow(call.Result.Process.Session, func(job event.Job) { Started(h, job) }, func(job event.Job) { Ended(h, job) })
	}
}

// Started records that a job is running.
func Started(h *feature.Host, job event.Job) { h.Record(event.JobStarted{Job: job}) }

// Ended records a job's end after its last changes, and has an idle session take it up.
func Ended(h *feature.Host, job event.Job) {
	if h.Context().Err() != nil {
		return // the end of the session says it all
	}
	if tracker, ok := feature.Find[*changes.Tracker](h); ok {
		tracker.Sweep(h.Context())
	}
	h.Record(event.JobEnded{Job: job})
	h.Wake()
}

// List returns the jobs since the session was opened, each with its output so far.
func List(h *feature.Host) []event.Job {
	list := slices.Clone(h.State().Jobs)
	commands, hasCommands := feature.Find[*run.Commands](h)
	runner, hasRunner := feature.Find[Runner](h)
	for i, job := range list {
		switch {
		case job.Status != event.JobRunning:
		case job.IsCommand() && hasCommands:
			list[i].Output = commands.Output(job.ID)
		case hasRunner:
			list[i].Output = runner.Activity(job.ID)
		}
	}
	return list
}

// Stop starts to end a job. A command has a second to end by itself, unless kill is set.
func Stop(h *feature.Host, id string, kill bool) error {
	if runner, ok := feature.Find[Runner](h); ok && runner.Stop(id) {
		return nil
	}
	commands, ok := feature.Find[*run.Commands](h)
	if !ok {
		return errors.New("this session has no jobs")
	}
	return commands.Stop(id, kill)
}

// MoveToBackground makes a job of the command that the session is waiting for.
func MoveToBackground(h *feature.Host) error {
	state := h.State()
	var awaited []string // the session of each, where it has one
	for _, call := range state.Calls {
		if call.Effect.Command != "" || call.Effect.Session != "" {
			awaited = append(awaited, call.Effect.Session)
		}
	}
	moved := 0
	for _, job := range state.RunningJobs() {
		if job.IsCommand() && !slices.Contains(awaited, job.ID) {
			moved++
		}
	}
	commands, ok := feature.Find[*run.Commands](h)
	switch {
	case !ok || len(awaited) == 0:
		return errors.New("no command is running in the foreground")
	case moved >= maxMoved:
		return fmt.Errorf("%d commands are already in the background; stop one in /jobs first", moved)
	}
	commands.Move()
	return nil
}

func command(h *feature.Host, argument string) error {
	switch words := strings.Fields(strings.ToLower(argument)); {
	case len(words) == 2 && (words[0] == "stop" || words[0] == "kill"):
		return Stop(h, words[1], words[0] == "kill")
	case len(words) > 0:
		return errors.New("usage: /jobs [stop|kill ID]")
	}
	var lines []string
	for _, job := range h.State().Jobs {
		lines = append(lines, job.String())
	}
	return h.Say("%s", cmp.Or(strings.Join(lines, "\n"), "There are no subagents or background commands."))
}
